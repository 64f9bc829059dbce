//! WebTransport, over loopback.

use std::time::Duration;

use crate::table::*;

fn listen_at(port: u16, certificate: Certificate) -> WebHost {
    WebHost::listen(([127, 0, 0, 1], port).into(), certificate).unwrap()
}

/// Takes turns at them in real time, until the client fails or is as wanted.
fn play(
    server: &mut Server,
    (client, sim): &mut (Client, Simulation),
    is_done: impl Fn(&Client) -> bool,
) -> Result {
    for _ in 0..12_000 {
        std::thread::sleep(Duration::from_millis(5));
        server.advance(0.005).and(client.advance(sim, 0.005))?;
        if is_done(client) {
            return Ok(());
        }
    }
    panic!("it did not happen in a minute")
}

fn connect(address: &str) -> Result<(Client, Simulation)> {
    Joining::new(rules()).feed(wanderer(1)).connect(WebClient::connect(&address.parse()?)?)
}

#[test]
fn a_client_finds_a_server_that_starts_after_it_and_again_after_a_restart() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let certificate = || Certificate::kept_in(folder.path().join("own.pem")).unwrap();
    let address = listen_at(0, certificate()).address().to_string();
    let port = address.split([':', '/']).nth(4).unwrap().parse().unwrap();
    let mut guest = connect(&address)?;
    for _ in 0..2 {
        let host = listen_at(port, certificate());
        assert_eq!(host.address().to_string(), address);
        let mut server =
            Hosting::new().mode(Mode::Inputs).waive_hiding().start(start(rules(), 2000), host)?;
        let remote = server.remote();
        play(&mut server, &mut guest, |client| {
            !remote.stats().players.is_empty()
                && client.is_playing()
                && client.stats().confirmed_tick + 3 > remote.tick()
                && remote.tick() > 20
        })?;
        assert_eq!(guest.0.stats().desyncs, 0);
    }
    Ok(())
}

#[test]
fn a_server_that_is_not_the_pinned_one_or_that_nobody_vouches_for_is_an_error() -> Result {
    let host = listen_at(0, Certificate::new()?);
    let address = host.address().to_string();
    let (place, _) = address.split_once('#').unwrap();
    let mut server = Server::new(rules(), host)?;
    for (address, words) in [
        (format!("{place}#{}", "0".repeat(64)), "not the one in the join address"),
        (place.into(), "not trusted"),
    ] {
        assert_says(play(&mut server, &mut connect(&address)?, Client::is_playing), &[words]);
    }
    Ok(())
}

#[test]
fn pem_files_are_taken_and_wrong_ones_named() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let [a, b, text] = ["a.pem", "b.pem", "notes.txt"].map(|name| folder.path().join(name));
    Certificate::kept_in(&a).and(Certificate::kept_in(&b))?;
    std::fs::write(&text, "my notes").unwrap();
    assert!(!listen_at(0, Certificate::from_pem(&a, &a)?).address().to_string().contains('#'));
    assert_says(
        WebHost::listen(([127, 0, 0, 1], 0).into(), Certificate::from_pem(&a, &b)?),
        &["cannot be used"],
    );
    assert_says(Certificate::from_pem(&text, &a), &["notes.txt", "no certificate"]);
    assert_says(Certificate::kept_in(&text), &["another file"]);
    Ok(())
}

#[test]
fn a_join_address_reads_as_people_paste_it() -> Result {
    let pin = "ab".repeat(32);
    for text in [format!("https://[::1]:9/#{pin}"), format!(" [::1]:9#{}\n", pin.to_uppercase())] {
        assert_eq!(
            text.parse::<JoinAddress>()?.at_host("::1")?.to_string(),
            format!("https://[::1]:9/#{pin}")
        );
    }
    for (text, words) in [
        ("example.org", "a port"),
        ("http://a:1", "https://"),
        ("a:1#abc", "all 64"),
        ("a b:1", "a name"),
    ] {
        assert_says(text.parse::<JoinAddress>(), &[words]);
    }
    Ok(())
}

/// Starts a server, and plays on it at this address.
fn join_at(address: &JoinAddress, host: WebHost) -> Result {
    let mut server = Hosting::new().waive_hiding().start(start(rules(), 0), host)?;
    play(&mut server, &mut connect(&address.to_string())?, Client::is_playing)
}

#[test]
fn a_certificate_from_an_old_backup_admits_players_and_keeps_its_address() -> Result {
    use wtransport::tls::self_signed::time::OffsetDateTime;

    let long_ago = OffsetDateTime::now_utc() - Duration::from_hours(100 * 24);
    let names = wtransport::Identity::self_signed_builder().subject_alt_names(["localhost"]);
    let expired = names.not_before(long_ago).validity_days(14).build().unwrap();
    let text = [
        "A Tickwright server's own certificate, and its secret key.\n".into(),
        expired.certificate_chain().as_slice()[0].to_pem(),
        expired.private_key().to_secret_pem(),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("own.pem");
    std::fs::write(&path, text.concat()).unwrap();
    let pin = |host: &WebHost| host.address().to_string().split_once('#').unwrap().1.to_owned();

    let copied_today = listen_at(0, Certificate::kept_in(&path)?);
    let first_pin = pin(&copied_today);
    join_at(&copied_today.address().clone(), copied_today)?;

    let file = std::fs::File::options().write(true).open(&path).unwrap();
    file.set_modified(long_ago.into()).unwrap();
    assert_eq!(pin(&listen_at(0, Certificate::kept_in(&path)?)), first_pin);
    Ok(())
}

#[test]
fn a_server_takes_up_pem_files_that_are_renewed() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let [chain, key] = ["chain.pem", "key.pem"].map(|name| folder.path().join(name));
    // It gives the digest of the new certificate, which can stand in for an authority.
    let renew = || {
        let identity = wtransport::Identity::self_signed(["localhost"]).unwrap();
        let certificate = &identity.certificate_chain().as_slice()[0];
        std::fs::write(&chain, certificate.to_pem()).unwrap();
        std::fs::write(&key, identity.private_key().to_secret_pem()).unwrap();
        hex::encode(certificate.hash().as_ref())
    };
    renew();
    let host = listen_at(0, Certificate::from_pem(&chain, &key)?);
    let address = format!("{}#{}", host.address(), renew());
    join_at(&address.parse()?, host)
}
