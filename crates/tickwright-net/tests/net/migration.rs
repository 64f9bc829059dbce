//! A room whose host leaves, is killed or is cut off. `migration_faults.rs` does those at random.

use crate::party::*;
use crate::table::*;

/// Has the first host go while every guest keeps signing, and gives the seconds for which no tick was confirmed.
fn lose_the_host(guests: usize, lose: fn(&mut Member)) -> f64 {
    let mut party = Party::playing(guests);
    let code = party.code();
    let chimes = listen::<Chime>(&party[1].sim);
    let (mut longest_pause, mut last_tick, mut last_tick_at) = (0.0, 0, party.now);
    for count in 0..200 {
        if count == 20 {
            lose(&mut party[0]);
        }
        for guest in 1..=guests {
            party[guest].send(Act::Sign(guest as u32, count));
        }
        party.run(0.05);
        let tick = party[1].confirmed_tick();
        assert!(tick >= last_tick, "tick {last_tick} was taken back");
        if tick > last_tick {
            longest_pause = math::max(longest_pause, party.now - last_tick_at);
            last_tick = tick;
            last_tick_at = party.now;
        }
    }
    party.until_playing();
    party.run(1.0);
    party.finish();

    let ran = signatures(party[1].sim.world());
    for guest in 1..=guests {
        let own = ran.iter().filter(|own| own.0 == guest as u32).map(|own| own.1);
        assert_eq!(Vec::from_iter(own), Vec::from_iter(0..200), "guest {guest}");
        assert_eq!(party[guest].seat(), Seat(guest as u16));
        assert_eq!((party[guest].room.code(), party[guest].room.migrations()), (Some(code), 1));
    }
    assert!(taken(&chimes).array_windows().all(|[one, next]| one.0 + 3 == next.0));
    longest_pause
}

#[test]
fn the_guests_carry_on_at_once_when_the_host_leaves() {
    for guests in [1, 2, 5] {
        let pause = lose_the_host(guests, Member::leave);
        assert!(pause < 1.0, "{guests} guests waited {pause} s");
    }
}

#[test]
fn the_guests_carry_on_within_five_seconds_when_the_host_is_killed_or_unplugged() {
    for lose in [Member::kill, Member::unplug] {
        for guests in [1, 2, 5] {
            let pause = lose_the_host(guests, lose);
            assert!(pause < 5.0, "{guests} guests waited {pause} s");
        }
    }
}

#[test]
fn a_new_host_does_not_wait_for_a_player_who_was_away_already() {
    let mut party = Party::playing(3);
    party[3].kill();
    party.run(3.0);
    let before = party[1].confirmed_tick();
    party[0].leave();
    let pause = party.until(|party| {
        assert!(party.present().all(|own| own.room.waiting() != Some(Waiting::CutOff)));
        party[1].confirmed_tick() > before + 5
    });
    assert!(pause < 1.0, "{pause} s");
}

#[test]
fn a_host_that_has_lost_its_guest_and_the_hub_goes_on_if_the_hub_is_back_within_a_minute() {
    for seconds_down in [3.0, 55.0] {
        let mut party = Party::playing(1);
        party.hub.stop();
        party[1].kill();
        party.run(seconds_down);
        let stopped_at = party[0].confirmed_tick();
        party.hub.start();
        party.run(40.0);
        assert!(
            party[0].is_present() && party[0].confirmed_tick() > stopped_at,
            "{seconds_down} s"
        );
    }
}

#[test]
fn the_code_leads_to_the_new_host_and_the_last_player_plays_on_alone() {
    let mut party = Party::playing(2);
    for _ in 0..3 {
        let host = party.hosts()[0];
        party[host].kill();
        party.run(5.0);
        party.until_playing();
        if party.members.len() == 3 {
            party.join(options("late"));
            party.until_playing();
        }
        party.run(1.0);
    }
    assert_eq!(Vec::from_iter(party.present().map(|own| own.room.migrations())), [3]);
    party.finish();
}

#[test]
fn a_host_that_is_cut_off_stops_and_comes_back_as_a_guest_in_its_seat() {
    let mut party = Party::playing(2);
    party[0].machine.move_to_island(1);
    party.run(2.2);
    assert_eq!(party[0].room.waiting(), Some(Waiting::CutOff));
    assert_eq!(party.hosts(), [0]);
    let stopped_at = party[0].confirmed_tick();
    party.run(8.0);
    assert_eq!(party.hosts().len(), 2);
    assert_eq!(party[0].confirmed_tick(), stopped_at);

    party[0].machine.move_to_island(0);
    party.until_playing();
    assert_ne!(party.hosts(), [0]);
    assert_eq!(party[0].seat(), Seat(0));
    party.run(1.0);
    party.finish();
}

#[test]
fn a_guest_that_is_cut_off_deposes_nobody_and_holds_up_nobody() {
    for guests in [1, 2, 3] {
        let mut party = Party::playing(guests);
        let before = party[0].confirmed_tick();
        party[1].machine.move_to_island(1);
        party.run(10.0);
        assert!(party[0].confirmed_tick() - before >= 199);
        party[1].machine.move_to_island(0);
        party.until_playing();
        assert_eq!((party.hosts(), party[1].room.migrations()), (vec![0], 0));
        party.finish();
    }
}

#[test]
fn a_host_that_only_loads_for_a_while_stays_the_host_and_one_that_hangs_does_not() {
    let mut party = Party::playing(2);
    for (frozen_seconds, migrations) in [(8.0, 0), (20.0, 1)] {
        party[0].is_frozen = true;
        party.run(frozen_seconds);
        party[0].is_frozen = false;
        party.run(1.0);
        party.until_playing();
        party.run(1.0);
        assert!(party.members.iter().all(|own| own.room.migrations() == migrations));
    }
    assert_eq!(party.present().count(), 3);
    party.finish();
}

#[test]
fn in_state_sync_or_without_migration_the_guests_are_told_that_the_match_has_ended() {
    let in_state_sync = |name: &str| options(name).hosting(|hosting| hosting.mode(Mode::State));
    let without_migration = |name: &str| options(name).without_migration();
    for options in [in_state_sync as fn(&str) -> _, without_migration] {
        for (lose, words, most_seconds) in [
            (Member::leave as fn(&mut _), "the match cannot go on without them", 1.0),
            (Member::kill, "the match has ended", 5.0),
            (Member::unplug, "the match has ended", 20.0),
        ] {
            let mut party = Party::playing_with(2, options);
            assert!(!party[1].room.migrates());
            lose(&mut party[0]);
            let seconds = party.until(|party| party.present().count() == 0);
            assert!(seconds < most_seconds, "{words}, after {seconds} s");
            let farewell = party[1].room.client().farewell().unwrap().to_string();
            assert!(farewell.contains(words), "{farewell}");
        }
    }
}

#[test]
fn rules_that_hide_something_are_hosted_in_state_sync() {
    let mut party = Party::new(0);
    party.host(RoomOptions::new(Joining::new(rules())), start(rules(), 20));
    party.join(RoomOptions::new(Joining::new(rules())));
    party.until_playing();
    assert_eq!(party[1].room.client().mode(), Some(Mode::State));
    assert!(!party[1].room.migrates());
}

#[test]
fn a_bot_stands_in_for_a_player_who_is_away_until_they_are_back() {
    let walks_north =
        |controls: &mut Controls<'_>| controls.set_input(Stick { way: [0, 1], ..Stick::default() });
    let mut party = Party::playing_with(2, |name| {
        let bots = move |_: &World| vec![(Seat(0), walks_north), (Seat(1), walks_north)];
        options(name).hosting(move |hosting| hosting.bots(bots).stand_in_after(1.0))
    });
    // How far a seat's walker goes in a second.
    let pace = |party: &mut Party, seat: u16| {
        let north = |party: &mut Party| {
            let world = party.server().simulation().world();
            world.get::<Transform>(walker(world, Seat(seat)).unwrap()).unwrap().translation.y
        };
        let before = north(party);
        party.run(1.0);
        north(party) - before
    };
    assert_eq!(pace(&mut party, 1), 0.0);
    party[1].machine.move_to_island(1);
    party.run(4.0);
    assert_eq!(pace(&mut party, 1), 20.0);
    party[1].machine.move_to_island(0);
    party.until_playing();
    party.run(1.0);
    assert_eq!(pace(&mut party, 1), 0.0);

    // The next host has one stand in for the last.
    party[0].kill();
    party.run(8.0);
    assert_eq!(pace(&mut party, 0), 20.0);
    party.finish();
}
