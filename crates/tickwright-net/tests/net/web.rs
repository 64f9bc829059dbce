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
