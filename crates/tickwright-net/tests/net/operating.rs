//! Replays, checkpoints and metrics.

use tickwright_files::{Recording, Replay, Save};

use crate::table::*;

#[test]
fn a_servers_replay_verifies_through_a_change_of_level() -> Result {
    let folder = tempfile::tempdir().unwrap();
    for mode in MODES {
        let (mut table, path) = (Table::yard(mode, 0.05), folder.path().join("match.replay"));
        table.server.record(Recording::new(), &path)?;
        table.seat(table.joining().feed(wanderer(1)));
        table.guests[0].send(Act::Panic);
        table.run(1.0);
        table.server.switch(start(rules(), 3), false)?;
        assert_says(table.server.switch(start(rules().version(2), 3), false), &["other rules"]);
        table.run(2.0);
        table.finish(mode);
        let (mut playback, mut sim) = Replay::open(&path)?.play(rules())?;
        playback.run_ticks(&mut sim, u64::MAX)?;
        assert_eq!((playback.segment(), sim.hash()), (1, table.server.simulation_mut().hash()));
    }
    Ok(())
}

#[test]
fn after_a_kill_players_get_their_seats_back_from_the_last_checkpoint() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.save");
    let mut table = Table::new(hosting(Mode::Inputs).checkpoints(&path, 0.5), start(rules(), 20));
    [(); 2].into_iter().for_each(|()| _ = table.seat(table.joining().feed(wanderer(1))));
    // They are written on another thread, which a virtual clock leaves behind.
    while Save::read(&path)
        .map_or(true, |save| save.restore(rules()).unwrap().world().seats().count() < 2)
    {
        table.frame();
    }
    let walkers = [0, 1].map(|seat| walker(table.world(), Seat(seat)));
    drop(std::mem::replace(&mut table.server, Server::new(Rules::new(), in_process().0)?));

    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0);
    let checkpoint = Save::read(&path)?;
    let hosting = hosting(Mode::Inputs).keys(Secrets::with_key([8; 32])).resume(&checkpoint);
    table.server = hosting.start(checkpoint.restore(rules())?, table.network.server())?;
    let newcomer = table.seat(table.joining());
    assert_eq!([0, 1, newcomer].map(|guest| table.guests[guest].seat().0), [0, 1, 2]);
    assert_eq!([0, 1].map(|seat| walker(table.world(), Seat(seat))), walkers);
    table.finish(Mode::Inputs);
    Ok(())
}

#[test]
fn a_checkpoint_of_each_version_gives_its_player_their_seat() -> Result {
    for version in [1, 2, 3] {
        let path = format!("{}/tests/stored/checkpoint-{version}.save", env!("CARGO_MANIFEST_DIR"));
        assert_keeps_the_seat(&Save::read(path)?)?;
    }
    Ok(())
}

fn assert_keeps_the_seat(checkpoint: &Save) -> Result {
    let mut table = Table::new(
        hosting(Mode::State).keys(Secrets::with_key([8; 32])).resume(checkpoint),
        checkpoint.restore(rules())?,
    );
    table.seat(table.joining());
    assert_eq!(
        (table.guests[0].seat(), table.world().join_data(Seat(0))),
        (Seat(1), Some(Name("Ada".into())))
    );
    table.run(30.0);
    assert_eq!(walker(table.world(), Seat(0)), None);
    Ok(())
}

#[test]
fn after_a_failed_tick_the_last_boundary_is_saved_and_the_clients_are_told() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let (path, rules) = (
        folder.path().join("match.save"),
        rules().system(|tick: Tick| assert!(tick.number() < 70)),
    );
    let mut table =
        Table::new(hosting(Mode::State).checkpoints(&path, 1000.0), start(rules.clone(), 20));
    table.seat(table.joining());
    assert_says((0..100).try_for_each(|_| table.server.step().map(drop)), &["tick 70", "panicked"]);
    assert_eq!(Save::read(&path)?.restore(rules)?.hash(), table.server.simulation_mut().hash());
    table.until(|table| table.server.is_closed());
    assert_eq!(table.guests[0].reason(), Some(Reason::Failed));
    Ok(())
}

#[test]
#[cfg(feature = "metrics")]
fn health_and_metrics_are_served_on_request() -> Result {
    use std::io::{Read, Write};

    let mut table = Table::yard(Mode::State, 0.05);
    let page = MetricsPage::listen("127.0.0.1:0".parse().unwrap(), table.server.remote())?;
    let address = page.address();
    let get = move |path: &str| {
        let (mut stream, mut text) =
            (std::net::TcpStream::connect(address).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.1\r\nHost: test\r\n\r\n")
            .and_then(|()| stream.read_to_string(&mut text))
            .unwrap();
        text
    };
    table.seat(table.joining());
    let metrics = get("/metrics");
    for line in [
        "tickwright_players 1\n",
        "tickwright_desyncs_total 0\n",
        "tickwright_tick_seconds_count",
        "tickwright_sent_bytes_total",
    ] {
        assert!(metrics.contains(line), "no {line:?} in {metrics}");
    }
    let of_the_seat = "tickwright_round_trip_seconds{seat=\"0\"} ";
    let round_trip = metrics.lines().find_map(|line| line.strip_prefix(of_the_seat)).unwrap();
    assert!((0.095..0.15).contains(&round_trip.parse::<f64>().unwrap()), "{round_trip}");
    assert!(get("/health").starts_with("HTTP/1.1 503") && get("/").starts_with("HTTP/1.1 404"));
    let health = std::thread::spawn(move || get("/health"));
    while !health.is_finished() {
        table.frame();
    }
    assert!(health.join().unwrap().starts_with("HTTP/1.1 200"));
    Ok(())
}

#[test]
fn a_client_that_has_stalled_costs_the_server_a_bounded_amount() {
    let mut table = Table::new(hosting(Mode::State).timeout(1000.0), start(open_rules(), 1000));
    table.seat(table.joining());
    table.guests.clear();
    table.seat(table.joining());
    table.network.set_conditions(Conditions::partition());
    let grown = [10.0, 20.0]
        .map(|seconds| allocation_counter::measure(|| table.run(seconds)).bytes_current);
    assert!(grown[0] < 16 << 20 && grown[1] < 200_000, "{grown:?}");
}

#[test]
#[ignore = "it adds the checkpoint of a new version of the roster, and is run once for each"]
fn write_the_checkpoint_of_this_version() -> Result {
    let mut table = Table::yard(Mode::State, 0.0);
    table.seat(table.joining().join_data(Name("Ada".into())).token("a token"));
    let checkpoint = table.server.checkpoint();
    // The roster is in hexadecimal, and starts with the low byte of its version.
    let roster = &checkpoint.header().custom["tickwright.roster"];
    let version = u8::from_str_radix(&roster[..2], 16).unwrap();
    let path = format!("{}/tests/stored/checkpoint-{version}.save", env!("CARGO_MANIFEST_DIR"));
    assert!(!std::fs::exists(&path).unwrap(), "{path} is never written again");
    checkpoint.write(path)
}
