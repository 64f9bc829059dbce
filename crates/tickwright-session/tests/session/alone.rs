//! Play on one machine.

use tickwright_core::*;
use tickwright_files::{Ending, Recording, Replay};
use tickwright_session::*;

use crate::{Coins, TICK, assert_refused, coins, level, pay_each_tick, rules};

fn paying() -> Session {
    let mut session = Session::alone(level("bank"));
    session.assign(Seat(0), pay_each_tick).unwrap();
    session
}

#[test]
fn it_can_be_run_on_another_thread() -> Result {
    let mut session = paying();
    let runner = std::thread::spawn(move || session.run_ticks(5).map(|_| session));
    assert_eq!(coins(&runner.join().unwrap()?), 5);
    Ok(())
}

#[test]
fn time_passes_by_the_speed_and_the_scale_and_not_in_a_pause() -> Result {
    let mut session = paying();
    assert_eq!(session.advance(2.0 * TICK)?, 2);
    session.pause();
    assert_eq!(session.advance(9.0)?, 0);
    session.resume();
    session.set_speed(4.0)?;
    assert_eq!(session.advance(TICK)?, 4);
    session.set_time_scale(0.5)?;
    assert_eq!(session.advance(TICK)?, 2);
    assert_eq!((session.speed(), coins(&session), session.stats().ticks_played), (Some(4.0), 8, 8));

    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        assert_refused(session.advance(bad), "elapsed time");
        assert_refused(session.set_time_scale(bad), "time scale");
        assert_refused(session.set_speed(bad), "warp");
    }
    assert_refused(session.open_lobby(), "only a server");
    Ok(())
}

#[test]
fn it_is_closed_once_it_is_left_and_then_runs_no_more() -> Result {
    let mut session = paying();
    assert!(!session.is_closed() && !session.is_finished());
    session.leave()?;
    assert!(session.is_closed() && session.is_finished() && session.advance(1.0)? == 0);
    Ok(())
}

#[test]
fn a_run_of_ticks_stops_when_it_is_told_to() -> Result {
    let mut session = paying();
    let asked = std::cell::Cell::new(0);
    assert_eq!(session.run_ticks_while(100, || asked.replace(asked.get() + 1) < 3)?, 3);
    Ok(())
}

#[test]
fn it_steps_rewinds_and_seeks_and_only_what_is_played_counts() -> Result {
    let mut session = paying();
    assert_refused(session.seek(0), "keep_timeline");
    assert!(!session.is_paused());
    assert!(session.keep_timeline() && !session.keep_timeline());

    session.step(500)?;
    assert!(session.is_paused());
    session.rewind(2)?;
    assert_eq!(coins(&session), 498);
    session.seek(10)?;
    assert_eq!((coins(&session), session.stats().ticks_played), (10, 500));

    // A timeline is of one level.
    session.change_level(level("branch"))?;
    assert_refused(session.past(), "keep_timeline");
    assert!(session.keep_timeline());
    assert_eq!(session.past()?.ticks(), 0..=0);
    Ok(())
}

#[test]
fn it_says_who_is_in_which_seat() -> Result {
    let rules = rules().join_data::<Coins>();
    let mut driver = Local::new();
    driver.assign(Seat(2), pay_each_tick.joins_as(Coins(0)));
    driver.assign_as(Seat(0), Occupant::FillerBot, pay_each_tick.joins_as(Coins(0)));
    let mut session = Session::new(Simulation::new("bank", TickRate::hz(20), rules)?, driver);
    session.run_ticks(2)?;

    let seats: Vec<_> =
        session.seats().iter().map(|info| (info.seat, info.occupant, info.is_local)).collect();
    assert_eq!(seats, [(Seat(0), Occupant::FillerBot, false), (Seat(2), Occupant::Person, true)]);
    assert_eq!((session.role(), session.local_seats()), (Role::Alone, vec![Seat(2)]));
    Ok(())
}

#[test]
fn feeds_and_a_recording_go_on_through_levels_and_saves() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bank.replay");
    let mut session = paying();
    session.record(Recording::new(), &path)?;
    session.run_ticks(3)?;
    let save = session.save()?;
    session.change_level(level("branch"))?;
    session.run_ticks(5)?;
    let branch = session.swap_simulation(save.restore(rules())?)?;
    session.run_ticks(7)?;
    session.leave()?;
    assert_eq!((branch.tick(), coins(&session), session.is_closed()), (5, 10, true));

    let replay = Replay::open(&path)?;
    assert!(matches!(replay.ending(), Ending::Complete));
    let mut watched = Session::replay(replay, rules())?;
    assert_eq!(watched.run_ticks(100)?, 15);
    assert_eq!(watched.simulation_mut().hash(), session.simulation_mut().hash());
    Ok(())
}
