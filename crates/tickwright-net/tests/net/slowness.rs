//! A server or a client that is behind says so of itself, and nobody else is dropped for it.

use std::sync::{Arc, Mutex};

use crate::table::*;

/// Each of its ticks takes longer than it should, so it has a turn only once in so many seconds.
fn slow_turn(table: &mut Table, seconds: f64) {
    (0..(seconds / FRAME).round() as u32).for_each(|_| table.frame_without_server());
    table.server.advance(seconds).unwrap();
}

#[derive(State, Clone)]
struct Noise(u64, Vec<u32>);

/// A game with so many bytes of events in each tick, which do not compress.
fn noisy(bytes: usize) -> Simulation {
    let shout = move |world: &mut World| {
        let words = (0..bytes / 4).map(|_| world.random().word()).collect();
        world.emit(Noise(world.tick().number(), words))
    };
    Simulation::new("din", TickRate::hz(20), Rules::new().system(shout).event::<Noise>()).unwrap()
}

#[test]
fn a_slow_server_with_many_events_drops_nobody_and_loses_none() {
    let mut table = Table::new(hosting(Mode::State), noisy(45_000));
    table.seat(table.joining());
    let heard = listen::<Noise>(&table.guests[0].sim);
    (0..40).for_each(|_| slow_turn(&mut table, 1.0));
    table.run(3.0);
    assert_eq!(table.server.remote().stats().dropped, 0);
    let heard = taken(&heard);
    assert!(heard.len() > 300 && heard.array_windows().all(|[a, b]| a.0 + 1 == b.0));
}

#[test]
fn nor_does_a_server_whose_events_are_more_than_the_bandwidth() {
    let mut table = Table::new(hosting(Mode::State), noisy(150_000));
    table.seat(table.joining());
    table.run(6.0);
    assert_eq!(table.server.remote().stats().dropped, 0);
}

#[test]
fn what_piles_up_while_a_server_stalls_is_not_sent_too_fast() {
    let sim = Simulation::new("duel", TickRate::hz(240), Rules::new().input::<Stick>()).unwrap();
    let mut table = Table::new(hosting(Mode::Fair), sim);
    table.seat(table.joining().feed(wanderer(1)));
    let Guest { client, sim, .. } = &mut table.guests[0];
    (0..9 * 240).for_each(|_| _ = client.advance(sim, 1.01 / 240.0).unwrap());
    table.server.advance(9.1).unwrap();
    table.run(2.0);
    assert_eq!(table.server.remote().stats().dropped, 0);
}

#[test]
fn a_servers_stall_is_not_taken_from_a_players_grace() {
    let mut table = Table::yard(Mode::State, 0.02);
    table.seat(table.joining());
    let own = walker(table.world(), Seat(0));
    table.network.set_conditions(Conditions::partition());
    table.run(12.0);
    table.network.set_conditions(Conditions::new().delay(0.02));
    slow_turn(&mut table, 35.0);
    table.run(2.0);
    assert!(table.guests[0].client.is_playing() && walker(table.world(), Seat(0)) == own);
}

#[test]
fn a_slow_server_says_so_and_takes_nobody_to_be_away() {
    for mode in MODES {
        let mut table = Table::yard(mode, 0.02);
        table.seat(table.joining().feed(wanderer(1)));
        for _ in 0..60 {
            slow_turn(&mut table, 2.0);
            assert!(!table.world().is_away(Seat(0)), "{mode:?}");
        }
        table.run(0.2);
        assert_eq!(table.guests[0].client.waiting(), Some(Waiting::ServerBehind), "{mode:?}");
        assert!(table.server.remote().stats().is_behind);
        table.run(3.0);
        assert_eq!((table.server.waiting(), table.guests[0].client.waiting()), (None, None));
        assert_eq!(table.server.remote().stats().dropped, 0);
    }
}

#[test]
fn a_slow_client_says_so_and_the_others_notice_nothing() -> Result {
    for mode in [Mode::State, Mode::Inputs] {
        let mut table = Table::yard(mode, 0.02);
        (0..2).for_each(|_| _ = table.seat(table.joining()));
        let mut slow = table.guests.remove(0);
        for _ in 0..5 {
            table.run(0.4);
            slow.client.advance(&mut slow.sim, 0.4)?;
        }
        assert_eq!(slow.client.waiting(), Some(Waiting::ClientBehind));
        assert_eq!((table.server.waiting(), table.guests[0].client.waiting()), (None, None));
        table.guests.push(slow);
        table.run(2.0);
        assert_eq!(table.guests[1].client.waiting(), None);
    }
    Ok(())
}

#[test]
fn a_client_that_takes_longer_than_the_timeout_to_catch_up_keeps_its_link() -> Result {
    // Each tick on the client takes a quarter of a second, for which the server goes on.
    let waiting: Arc<Mutex<Option<Server>>> = Arc::default();
    let machine = |server: Arc<Mutex<Option<Server>>>| {
        Rules::new().system(move |_: Tick| match &mut *server.lock().unwrap() {
            Some(server) => server.advance(0.25).map(drop),
            None => Ok(()),
        })
    };
    let sim = Simulation::new("slog", TickRate::hz(20), machine(Arc::default()))?;
    let mut table = Table::new(hosting(Mode::Inputs), sim);
    table.seat(Joining::new(machine(waiting.clone())));
    let mut slow = table.guests.remove(0);
    table.run(5.0);

    let (remote, tick) = (table.server.remote(), slow.sim.tick());
    *waiting.lock().unwrap() = Some(table.server);
    slow.client.advance(&mut slow.sim, 5.0)?;
    assert!(slow.sim.tick() - tick > 90);
    assert_eq!(remote.stats().dropped, 0);
    Ok(())
}

#[test]
fn a_leap_is_as_fast_as_was_asked_though_every_tick_has_an_input() -> Result {
    for mode in [Mode::State, Mode::Inputs] {
        let sim = Simulation::new("rush", TickRate::hz(20), Rules::new().input::<Stick>())?;
        let mut table = Table::new(hosting(mode).bots(|_| vec![(Seat(1), wanderer(1))]), sim);
        table.seat(table.joining());
        table.server.set_speed(1000.0)?;
        let before = table.server.simulation().tick();
        table.run(1.0);
        let tick = table.server.simulation().tick();
        assert!(tick - before >= 19_000, "{mode:?}: {} ticks", tick - before);
        let client = &table.guests[0].client;
        assert!(tick - client.stats().confirmed_tick <= 2000 && client.speed() == 1000.0);
    }
    Ok(())
}

#[test]
fn a_leap_that_the_bandwidth_cannot_carry_is_slower_and_says_by_how_much() -> Result {
    let sim = Simulation::new("rush", TickRate::hz(20), Rules::new().input::<Stick>())?;
    let hosting = hosting(Mode::Inputs).bandwidth(50_000).bots(|_| vec![(Seat(1), wanderer(1))]);
    let mut table = Table::new(hosting, sim);
    table.seat(table.joining());
    table.server.set_speed(1000.0)?;
    table.run(5.0);
    let client = &table.guests[0].client;
    assert!(
        [table.server.achieved_speed(), client.speed()]
            .iter()
            .all(|own| (50.0..150.0).contains(own))
    );
    assert!(table.server.simulation().tick() - client.stats().confirmed_tick < 1000);
    Ok(())
}
