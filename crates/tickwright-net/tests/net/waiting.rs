//! Everyone can tell what a match waits for, and no wait is longer than its limit.

use crate::table::*;

fn fair_table(players: u32, delay: f64) -> Table {
    let sim = Simulation::new("duel", TickRate::hz(60), Rules::new().input::<Stick>()).unwrap();
    let mut table = Table::new(hosting(Mode::Fair), sim);
    table.network.set_conditions(Conditions::new().delay(delay));
    (0..players).for_each(|seed| _ = table.seat(table.joining().feed(wanderer(seed))));
    table
}

fn cut(table: &mut Table, guest: usize) {
    table.network.set_conditions_of(table.guests[guest].peer, Conditions::partition());
}

/// The longest that the server goes without a tick, in so many seconds.
fn longest_freeze(table: &mut Table, seconds: u32) -> f64 {
    let (mut longest, mut frames) = (0, 0);
    for _ in 0..seconds * 60 {
        let before = table.server.simulation().tick();
        table.frame();
        frames = if table.server.simulation().tick() == before { frames + 1 } else { 0 };
        longest = longest.max(frames);
    }
    f64::from(longest) * FRAME
}

#[test]
fn a_fair_match_waits_20_seconds_in_all_for_those_who_vanish_and_keeps_their_seats() {
    let mut table = fair_table(3, 0.03);
    cut(&mut table, 1);
    table.run(0.1);
    cut(&mut table, 2);
    let tick = table.server.simulation().tick();
    let freeze = longest_freeze(&mut table, 25);
    assert!((19.0..=20.0).contains(&freeze), "it stood for {freeze} s");
    assert!(table.server.simulation().tick() - tick > 4 * 60);

    table.network.set_conditions(Conditions::new().delay(0.03));
    table.run(3.0);
    assert_eq!([1, 2].map(|guest| table.guests[guest].seat()), [Seat(1), Seat(2)]);
    let sticks = table.world().inputs::<Stick>().unwrap();
    assert_eq!(sticks.iter().filter(|stick| stick.is_real).count(), 3);
}

#[test]
fn a_fair_match_over_a_sound_link_drops_nobody_however_long_it_lasts() {
    let mut table = fair_table(2, 0.08);
    assert!(longest_freeze(&mut table, 150) < 0.1);
    assert!(table.guests.iter().all(|guest| guest.client.is_playing()));
}

#[test]
fn the_others_are_told_at_once_whom_a_fair_match_waits_for_and_for_as_long_as_it_does() {
    let mut table = fair_table(2, 0.08);
    for _ in 0..300 {
        table.frame();
        assert_eq!(table.guests[0].client.waiting(), None);
    }
    cut(&mut table, 1);
    table.run(0.5);
    for _ in 0..19 * 60 {
        assert_eq!(table.guests[0].client.waiting(), Some(Waiting::Inputs(vec![Seat(1)])));
        table.frame();
    }
    assert_eq!(table.server.waiting().unwrap().to_string(), "Waiting for seat 1");
    table.run(2.0);
    assert_eq!(table.guests[0].client.waiting(), None);
}

#[test]
fn a_client_says_what_it_waits_for_from_its_first_request_to_a_lost_server() -> Result {
    let mut table = Table::new(hosting(Mode::State).wait_for(2), start(rules(), 0));
    let after = |table: &mut Table, seconds| {
        table.run(seconds);
        table.guests[0].client.waiting()
    };
    table.invite(table.joining());
    assert_eq!(after(&mut table, 0.0), Some(Waiting::Connecting));
    assert_eq!(after(&mut table, 1.0), Some(Waiting::MorePlayers(1)));
    table.invite(table.joining().load_by_hand());
    assert_eq!(after(&mut table, 1.0), Some(Waiting::PlayersLoading(vec![Seat(1)])));
    table.guests[1].client.finish_loading();
    assert_eq!(after(&mut table, 1.0), None);
    table.server.set_paused(true);
    assert_eq!(after(&mut table, 0.1), Some(Waiting::Paused));
    table.server.set_paused(false);

    // Only 64 of them run in a tick.
    (0..1000).for_each(|count| table.guests[0].send(Act::Sign(0, count)));
    assert_eq!(after(&mut table, 0.3), None);
    assert!(matches!(after(&mut table, 0.4), Some(Waiting::Commands(1..500))));
    assert_eq!(after(&mut table, 1.0), None);

    cut(&mut table, 0);
    assert_eq!(after(&mut table, 1.1), Some(Waiting::SilentServer));
    assert_eq!(after(&mut table, 10.0), Some(Waiting::Reconnecting));
    let Guest { client, sim, .. } = &mut table.guests[0];
    client.leave(sim)?;
    assert!(client.waiting().is_none() && client.is_interrupted());
    Ok(())
}
