//! A host and a guest over real UDP. The time is made up, so a slow machine changes nothing.

use std::net::{Ipv4Addr, SocketAddrV4};

use duel::matches;
use duel::rules::{Fighter, Hit, Pad};
use duel::udp::Udp;
use tickwright_core::{Controls, Feed, Random, Result};
use tickwright_net::{Conditions, Reason};
use tickwright_session::Session;

/// It walks at its foe and mashes the buttons, which nobody can predict.
fn masher(seed: &str) -> impl Feed + use<> {
    let mut random = Random::new(seed);
    move |controls: &mut Controls| {
        let fighters = controls.world().query::<&Fighter, ()>()?;
        let right = fighters.iter().any(|(_, me)| me.seat == controls.seat() && me.facing > 0.0);
        let [block, jump, punch] = [0.2, 0.01, 0.05].map(|chance| random.float() < chance);
        controls.set_input(Pad { left: !right, right, block, jump, punch })
    }
}

fn run_until(games: &mut [Session; 2], is_done: impl Fn(&Session) -> bool) -> Result {
    for _ in 0..100_000 {
        games.iter_mut().try_for_each(|game| game.advance(1.0 / 60.0).map(drop))?;
        if games.iter().all(&is_done) {
            return Ok(());
        }
    }
    Err("the games never got there".into())
}

#[test]
fn two_peers_roll_back_and_end_on_the_same_hash() -> Result {
    let udp = Udp::listen(SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0))?;
    let bad = Conditions::new().delay(0.06).jitter(0.02).loss(0.1).duplication(0.05);
    let guest = matches::join(udp.address()?, masher("guest"), bad)?;
    let mut games = [matches::host(udp, masher("host"))?, guest];
    let hits = games.each_ref().map(|game| game.simulation().bus().inbox::<Hit>());

    run_until(&mut games, |game| game.stats().ticks_played >= 2000)?;
    games[0].close_server()?;
    run_until(&mut games, |game| game.farewell().is_some())?;

    for game in &games {
        let stats = game.stats().client.unwrap();
        assert_eq!(game.farewell().unwrap().reason, Reason::Stopped);
        assert!(stats.rollbacks > 100 && stats.desyncs == 0);
    }
    let [host, guest] = games.each_mut().map(Session::simulation_mut);
    let [hosts, guests] = hits.map(|hits| Vec::from_iter(hits.take().iter().map(|hit| hit.at)));
    assert!(hosts.len() > 10 && hosts == guests, "{hosts:?} and {guests:?}");
    assert_eq!((host.tick(), host.hash()), (guest.tick(), guest.hash()));
    Ok(())
}
