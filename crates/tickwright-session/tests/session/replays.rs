//! Watching a replay.

use tickwright_core::*;
use tickwright_files::{Recording, Replay};
use tickwright_session::*;

use crate::{TICK, assert_refused, coins, level, pay_each_tick, rules};

fn replay_of(ticks: u64, folder: &tempfile::TempDir) -> Result<Session> {
    let path = folder.path().join("bank.replay");
    let mut session = Session::alone(level("bank"));
    session.assign(Seat(0), pay_each_tick)?;
    session.record(Recording::new(), &path)?;
    session.run_ticks(ticks)?;
    session.leave()?;
    Session::replay(Replay::open(&path)?, rules())
}

#[test]
fn it_plays_steps_and_seeks_and_cannot_be_changed() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let mut session = replay_of(100, &folder)?;
    assert_eq!(session.advance(2.0 * TICK)?, 2);
    session.step(3)?;
    assert_eq!(coins(&session), 5);
    session.seek(90)?;
    session.seek(40)?;
    assert_eq!((coins(&session), session.past()?.ticks()), (40, 0..=100));

    assert_eq!(
        (session.role(), session.can_edit(), session.local_seats()),
        (Role::Replay, false, vec![])
    );
    assert_refused(session.rewind(1), "only local play");
    assert_refused(session.assign(Seat(0), pay_each_tick), "seats to assign");
    assert_refused(session.change_level(level("branch")), "can change level");
    assert_refused(session.record(Recording::new(), folder.path().join("copy")), "cannot record");
    Ok(())
}

#[test]
fn on_the_clock_it_runs_to_its_end() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let mut session = replay_of(3, &folder)?;
    session.run()?;
    assert_eq!(coins(&session), 3);
    Ok(())
}
