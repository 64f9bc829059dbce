//! Hosting, joining and serving.

use tickwright_core::*;
use tickwright_net::{Hosting, Joining, Mode, News, Reason, SimulatedNetwork, Waiting};
use tickwright_session::*;

use crate::{Pair, TICK, Vault, assert_refused, coins, level, pay_each_tick, rules};

const MODES: [Mode; 3] = [Mode::State, Mode::Inputs, Mode::Fair];

#[test]
fn both_know_who_is_in_which_seat_and_count_the_servers_ticks() -> Result {
    for mode in MODES {
        let mut pair = Pair::playing(mode)?;
        let seat = pair.guest.local_seats()[0];
        assert!(matches!(pair.guest.poll(), Some(News::Joined(seats)) if seats == [seat]));
        pair.guest.assign(seat, pay_each_tick)?;
        pair.run(20)?;
        assert!(coins(&pair.host) > 10, "{mode:?}");

        for info in pair.host.seats() {
            assert!(info.is_local == (info.seat != seat) && info.round_trip_seconds.is_some());
        }
        let seen_by_guest = pair.guest.seats();
        assert_eq!(seen_by_guest.len(), 2);
        for info in seen_by_guest {
            assert_eq!(
                (info.is_local, info.round_trip_seconds.is_some()),
                (info.seat == seat, info.seat == seat)
            );
        }
        let stats = pair.guest.stats();
        assert_eq!(stats.ticks_played, stats.client.unwrap().confirmed_tick, "{mode:?}");
        assert_eq!((pair.host.role(), pair.guest.role()), (Role::Host, Role::Guest));
    }
    Ok(())
}

#[test]
fn a_lobby_runs_no_tick_until_it_is_started() -> Result {
    let mut pair = Pair::new(Mode::State)?;
    pair.host.open_lobby()?;
    pair.run(40)?;
    assert!(pair.host.is_in_lobby() && pair.guest.is_playing() && pair.server_tick() == 0);
    pair.host.start();
    pair.run(10)?;
    assert!(!pair.host.is_in_lobby() && pair.server_tick() > 0);
    Ok(())
}

#[test]
fn a_hosts_pause_is_everyones_a_guests_is_its_own_and_connections_outlast_both() -> Result {
    for mode in MODES {
        let mut pair = Pair::playing(mode)?;
        pair.host.pause();
        pair.run(2)?;
        let paused_at = pair.server_tick();
        // Longer than a silent peer is kept.
        pair.run(400)?;
        assert_eq!((pair.server_tick(), pair.guest.waiting()), (paused_at, Some(Waiting::Paused)));

        pair.host.resume();
        pair.guest.pause();
        pair.run(400)?;
        assert!(pair.server_tick() > paused_at + 300, "{mode:?}");
        assert!(pair.host.seats().iter().all(|info| info.is_away != info.is_local));
        assert!(pair.guest.is_playing() && !pair.guest.is_interrupted());
    }
    Ok(())
}

#[test]
fn speed_levels_and_saves_are_the_hosts() -> Result {
    let mut pair = Pair::playing(Mode::State)?;
    assert_refused(pair.guest.set_speed(2.0), "the host's");
    assert_refused(pair.guest.change_level(level("branch")), "can change level");
    assert_refused(pair.guest.save(), "only the host can save");
    for session in [&mut pair.host, &mut pair.guest] {
        assert_refused(session.step(1), "only local play and replays");
        assert_refused(session.seek(0), "only local play and replays");
        assert!(!session.is_paused() && !session.keep_timeline());
    }

    pair.host.set_speed(2.0)?;
    pair.host.change_level(level("branch"))?;
    pair.run(40)?;
    assert_eq!(
        (pair.host.speed(), pair.guest.speed(), pair.guest.achieved_speed()),
        (Some(2.0), None, 2.0)
    );
    assert_eq!(pair.guest.simulation().name(), "branch");

    // The host's own player is not sent the vault, and the save has it all the same.
    let has_vault = |world: &World| world.get::<Vault>(world.find("vault").unwrap()).is_some();
    assert!(!has_vault(pair.host.simulation().world()));
    assert!(has_vault(pair.host.save()?.restore(rules())?.world()));
    Ok(())
}

#[test]
fn a_guest_who_leaves_frees_the_seat_and_a_host_who_leaves_ends_the_match() -> Result {
    let mut pair = Pair::playing(Mode::Inputs)?;
    assert!(!pair.guest.is_closed());
    pair.guest.leave()?;
    assert!(pair.guest.is_closed());
    pair.run(10)?;
    assert_eq!(pair.host.seats().len(), 1);

    let mut pair = Pair::playing(Mode::Inputs)?;
    pair.host.leave()?;
    pair.run(10)?;
    assert_eq!(pair.guest.farewell().map(|farewell| farewell.reason), Some(Reason::Stopped));
    assert!(pair.host.is_closed());
    Ok(())
}

#[test]
fn a_guest_that_is_suspended_comes_back_to_its_seat_with_its_ticket() -> Result {
    let mut pair = Pair::playing(Mode::State)?;
    let (seats, ticket) = (pair.guest.local_seats(), pair.guest.ticket().unwrap());
    let stranger = Session::join(Joining::new(rules()), pair.network.client())?;
    std::mem::replace(&mut pair.guest, stranger).suspend()?;
    pair.run(20)?;
    assert_ne!(pair.guest.local_seats(), seats);
    pair.guest = Session::join(Joining::new(rules()).ticket(ticket), pair.network.client())?;
    pair.run(20)?;
    assert_eq!(pair.guest.local_seats(), seats);
    Ok(())
}

#[test]
fn being_cut_off_is_a_farewell_and_no_error() -> Result {
    let mut pair = Pair::playing(Mode::State)?;
    let seat = pair.guest.local_seats()[0];
    pair.host.server_mut().unwrap().remove(seat, "for cheating")?;
    pair.run(10)?;
    assert_eq!(pair.guest.farewell().map(|farewell| farewell.reason), Some(Reason::Refused));
    assert!(pair.guest.is_closed() && !pair.guest.is_playing());
    Ok(())
}

#[test]
fn a_dedicated_server_is_a_session_too() -> Result {
    let network = SimulatedNetwork::new("a seed");
    let server = Hosting::new().stop_after(3).start(level("bank"), network.server())?;
    let mut session = Session::serve(server);
    session.open_lobby()?;
    session.pause();
    session.start();
    assert_eq!((session.advance(TICK)?, session.waiting()), (0, Some(Waiting::Paused)));
    session.resume();
    assert_eq!(session.advance(TICK)?, 1);
    assert_refused(session.swap_simulation(level("branch")), "change its level");
    session.run()?;
    assert_eq!(
        (session.role(), session.simulation().tick(), session.is_closed()),
        (Role::Server, 3, true)
    );
    Ok(())
}

#[test]
fn the_ticks_that_a_loaded_save_begins_with_are_not_counted_as_played() -> Result {
    for mode in MODES {
        let mut pair = Pair::playing(mode)?;
        let mut old_save = level("branch");
        old_save.run_ticks(10_000)?;
        pair.host.change_level(old_save)?;
        pair.run(40)?;
        assert!(pair.guest.simulation().tick() > 10_000);
        assert!((40..=80).contains(&pair.guest.stats().ticks_played), "{mode:?}");
    }
    Ok(())
}
