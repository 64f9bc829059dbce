//! A server with very many players, and with many threads.

use crate::table::*;

/// All that each guest of a busy match on a bad network is sent.
fn bytes_sent(mode: Mode, threads: usize, guests: u32) -> Vec<Vec<u8>> {
    let hosting = hosting(mode).threads(threads).bandwidth(20_000);
    let mut table = Table::seeded(3, hosting, start(rules(), 100));
    table.network.set_conditions(Conditions::new().delay(0.03).jitter(0.02).loss(0.05));
    for seed in 0..guests {
        table.invite(table.joining().feed(wanderer(seed)));
    }
    table.run(1.5);
    assert!(table.guests.iter().any(|guest| guest.client.is_playing()));
    table.guests.iter().map(|guest| taken(&guest.received)).collect()
}

#[test]
fn the_same_bytes_are_sent_whatever_the_number_of_threads() {
    // Input sync shares out only its packets, and takes more clients to do so.
    for (mode, guests) in [(Mode::State, 40), (Mode::Inputs, 130)] {
        assert!(bytes_sent(mode, 1, guests) == bytes_sent(mode, 4, guests), "{mode:?}");
    }
}

#[test]
fn a_panic_in_a_games_rule_on_any_thread_closes_the_server() {
    let rules = open_rules().visible_if(|world, seat, _| {
        assert!(world.tick().number() < 10 || seat != Seat(30), "not that seat");
        true
    });
    let mut table = Table::new(hosting(Mode::State).threads(4), start(rules, 5));
    (0..40).for_each(|_| _ = table.invite(table.joining()));
    let failure = (0..60).find_map(|_| {
        table.frame_without_server();
        table.server.advance(FRAME).err()
    });
    assert_says::<()>(Err(failure.expect("it fails")), &["not that seat"]);
    assert!(table.server.remote().stats().is_closing);
}

#[test]
fn threads_are_from_1_to_256() {
    for threads in [0, 257] {
        let started =
            hosting(Mode::State).threads(threads).start(start(rules(), 0), in_process().0);
        assert_says(started, &["from 1 to 256"]);
    }
}

#[test]
fn a_thousand_players_who_come_at_once_are_all_seated_and_sent_little_meanwhile() -> Result {
    for mode in [Mode::State, Mode::Inputs] {
        let sim = Simulation::new("hall", TickRate::hz(20), Rules::new())?;
        let mut table = Table::new(hosting(mode).wait_for(1000), sim);
        table.network.set_conditions(Conditions::new().delay(0.03).jitter(0.03));
        (0..1000).for_each(|_| _ = table.invite(table.joining()));
        let mut frames = 0;
        while table.server.waiting().is_some() {
            table.frame();
            frames += 1;
            assert!(frames < 5 * 60, "{mode:?}: {:?}", table.server.waiting());
        }
        let stats = table.server.remote().stats();
        assert_eq!((stats.players.len(), stats.dropped), (1000, 0));
        assert!(stats.bytes_out < 1000 * 5000, "{mode:?}: {} bytes", stats.bytes_out);
        table.server.step()?;
        assert_eq!(table.world().seats().count(), 1000);
    }
    Ok(())
}

#[test]
fn of_a_crowds_events_each_client_hears_just_those_that_it_sees() -> Result {
    #[derive(State, Clone)]
    struct Shout(Entity);

    let shout = |world: &mut World| {
        let everything: Vec<_> = world.entities().collect();
        everything.into_iter().rev().try_for_each(|entity| world.emit(Shout(entity)))
    };
    let mut table =
        Table::new(hosting(Mode::State), start(rules().system(shout).event::<Shout>(), 0));
    for x in 0..200 {
        table.edit().spawn(at(f64::from(x) * SIGHT / 10.5, 0.0))?;
    }
    table.seat(table.joining());
    let heard = listen::<Shout>(&table.guests[0].sim);
    table.run(0.05);
    let heard: Vec<_> = taken(&heard).iter().rev().map(|shout| shout.0).collect();
    let seen: Vec<_> = table.guests[0].sim.world().entities().collect();
    assert!((5..50).contains(&seen.len()));
    assert_eq!(heard, seen);
    Ok(())
}
