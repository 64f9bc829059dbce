//! A host and a guest over real UDP. The time is made up, so a slow machine changes nothing.

use std::net::{Ipv4Addr, SocketAddrV4};
use std::sync::mpsc::channel;

use duel::game::Game;
use duel::rules::{Fighter, Hit, Pad};
use duel::udp::Udp;
use tickwright_core::{Controls, Event, Feed, Random, Result};
use tickwright_net::{Conditions, Reason};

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

fn run_until(games: &mut [Game; 2], is_done: impl Fn(&mut Game) -> bool) -> Result {
    for _ in 0..100_000 {
        games.iter_mut().try_for_each(|game| game.advance(1.0 / 60.0).map(drop))?;
        if games.iter_mut().all(&is_done) {
            return Ok(());
        }
    }
    Err("the games never got there".into())
}

#[test]
fn two_peers_roll_back_and_end_on_the_same_hash() -> Result {
    let udp = Udp::listen(SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0))?;
    let bad = Conditions::new().delay(0.06).jitter(0.02).loss(0.1).duplication(0.05);
    let guest = Game::join(udp.address()?, masher("guest"), bad)?;
    let mut games = [Game::host(udp, masher("host"))?, guest];
    let hits = games.each_ref().map(|game| {
        let (ear, heard) = channel();
        game.simulation.bus().subscribe(move |hit: &Event<Hit>| _ = ear.send(hit.data.at));
        heard
    });

    run_until(&mut games, |game| game.client().unwrap().stats().confirmed_tick >= 2000)?;
    games[0].close()?;
    run_until(&mut games, |game| game.client().unwrap().farewell().is_some())?;

    for game in &mut games {
        let client = game.client().unwrap();
        assert_eq!(client.farewell().unwrap().reason, Reason::Stopped);
        assert!(client.stats().rollbacks > 100 && client.stats().desyncs == 0);
    }
    let [host, guest] = games.each_mut().map(|game| &mut game.simulation);
    let [hosts, guests] = hits.map(|heard| Vec::from_iter(heard.try_iter()));
    assert!(hosts.len() > 10 && hosts == guests, "{hosts:?} and {guests:?}");
    assert_eq!((host.tick(), host.hash()), (guest.tick(), guest.hash()));
    Ok(())
}
