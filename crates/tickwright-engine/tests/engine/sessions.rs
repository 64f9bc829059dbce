//! The engine's session.

use tickwright_session::{Role, Session};

use crate::rig::*;

#[test]
fn the_sessions_pause_and_time_scale_are_the_engines() -> Result {
    let engine = playing(Rules::new());
    let pauses = engine.bus().inbox::<Paused>();
    engine.with_session(Session::pause)?;
    engine.frame(TICK)?;
    assert_eq!((engine.is_paused(), tick(&engine), pauses.take().len()), (true, 0, 1));

    engine.resume("a test");
    assert!(!engine.with_session(|session| session.is_paused())?);
    engine.with_session(|session| session.set_time_scale(2.0))??;
    engine.frame(TICK)?;
    assert_eq!((engine.time_scale(), tick(&engine)), (2.0, 2));

    // What is asked of the engine while the session is lent is not undone as that comes back.
    engine.with_session(|_| engine.pause("a test"))?;
    assert!(engine.is_paused());
    Ok(())
}

#[test]
fn a_session_comes_back_with_its_driver_and_the_next_brings_its_own() -> Result {
    let engine = playing(Rules::new());
    let idle = |_: &mut Controls| Ok(());
    engine.with_driver(|local: &mut Local| local.assign(Seat(1), idle))?;
    let mut next = Session::alone(engine.setup(None).build("field")?);
    next.assign(Seat(2), idle)?;
    next.pause();

    let old = engine.set_session(next)?.unwrap();
    assert_eq!((old.local_seats(), old.simulation().is_attached()), (vec![Seat(1)], false));
    assert_eq!(engine.with_session(|session| session.local_seats())?, [Seat(2)]);
    assert!(engine.is_paused());
    assert_eq!(engine.set_session(None)?.unwrap().role(), Role::Alone);
    assert_says(engine.with_session(|_| ()), &["no simulation"]);
    Ok(())
}

#[test]
fn the_simulation_and_the_driver_can_be_lent_at_once_in_either_order() -> Result {
    let engine = playing(Rules::new());
    engine.with_simulation(|sim| {
        engine.with_driver(|local: &mut Local| local.run_ticks(sim, 1))
    })???;
    engine.with_driver(|local: &mut Local| {
        engine.with_simulation(|sim| local.run_ticks(sim, 1))
    })???;
    assert_eq!(tick(&engine), 2);
    assert_says(
        engine.with_driver(|_: &mut Local| engine.with_session(|_| ()))?,
        &["in use already"],
    );
    Ok(())
}

#[test]
fn a_panic_while_the_session_is_lent_costs_it_no_driver() -> Result {
    let engine = playing(Rules::new());
    engine.with_driver(|local: &mut Local| local.assign(Seat(1), |_: &mut Controls| Ok(())))?;
    engine.on_frame(|engine, _| engine.with_session(|_| std::panic::resume_unwind(Box::new("no"))));
    engine.frame(TICK)?;
    assert_eq!(engine.with_driver(|local: &mut Local| local.local_seats())?, [Seat(1)]);
    Ok(())
}

#[test]
fn a_pause_and_a_time_scale_go_out_with_a_session_and_come_back_with_it() -> Result {
    let engine = playing(Rules::new());
    engine.pause("a test");
    engine.set_time_scale(0.25)?;
    let first = engine.set_session(Session::alone(engine.setup(None).build("field")?))?;
    assert_eq!((engine.is_paused(), engine.time_scale()), (false, 1.0));
    engine.set_session(first)?;
    assert_eq!((engine.is_paused(), engine.time_scale()), (true, 0.25));
    Ok(())
}

#[test]
fn a_stop_leaves_the_match_and_so_finishes_a_servers_recording() -> Result {
    use tickwright_files::{Ending, Recording, Replay};

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("yard.replay");
    let engine = playing(Rules::new());
    let server = tickwright_net::Server::new(Rules::new(), tickwright_net::in_process().0)?;
    let mut session = Session::serve(server);
    session.record(Recording::new(), &path)?;
    engine.set_session(session)?;
    engine.frame(0.1)?;
    assert_says(engine.set_driver(Local::new()), &["no driver"]);
    assert_says(engine.bind(engine.setup(None).build("field")?), &["its own simulation"]);

    block_on(engine.stop())?;
    assert!(matches!(Replay::open(&path)?.ending(), Ending::Complete));
    Ok(())
}
