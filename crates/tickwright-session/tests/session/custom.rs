//! A driver of a game's own.

use tickwright_core::*;
use tickwright_session::*;

use crate::{assert_refused, level};

#[derive(Default)]
struct Diary(Vec<String>);

impl Driver for Diary {
    fn advance(&mut self, _: &mut Simulation, seconds: f64) -> Result<u64> {
        self.0.push(format!("advance {seconds}"));
        Ok(0)
    }

    fn wait(&mut self, _: &mut Simulation, seconds: f64) -> Result {
        self.0.push(format!("wait {seconds}"));
        Ok(())
    }

    fn local_seats(&self) -> Vec<Seat> {
        vec![Seat(4)]
    }

    fn leave(&mut self, _: &mut Simulation) -> Result {
        self.0.push("leave".into());
        Ok(())
    }

    /// It takes one more turn to say goodbye.
    fn is_lingering(&self) -> bool {
        self.0.last().is_some_and(|entry| entry == "leave")
    }
}

#[test]
fn it_is_advanced_paused_asked_and_left_as_ours_are() -> Result {
    let mut session = Session::new(level("bank"), Diary::default());
    session.set_time_scale(0.5)?;
    session.advance(2.0)?;
    session.pause();
    session.advance(2.0)?;
    assert_eq!((session.role(), session.local_seats()), (Role::Custom, vec![Seat(4)]));
    // It may share its clock with other machines.
    assert_refused(session.step(1), "only local play and replays");
    assert_refused(session.change_level(level("branch")), "can change level");
    session.leave()?;
    assert!(!session.is_closed());
    session.advance(3.0)?;
    session.advance(4.0)?;
    assert!(session.is_closed());

    let driver = session.driver_mut().unwrap();
    assert!(driver.take::<Local>().is_none());
    assert_eq!(driver.take::<Diary>().unwrap().0, ["advance 1", "wait 2", "leave", "wait 3"]);
    assert_eq!(session.role(), Role::Alone);
    Ok(())
}
