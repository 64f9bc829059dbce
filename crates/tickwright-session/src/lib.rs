//! One running match, whichever way it is played. Games use it as `tickwright::Session`.
//!
//! A [`Session`] owns a simulation and the driver that moves it on. Whatever shows or runs a game
//! talks to the session, and so works the same alone, hosting, joined and watching a replay. It is
//! headless and `Send`, and only [`Session::run`] reads a clock.
//!
//! ```
//! # use tickwright_core::*;
//! use tickwright_session::Session;
//!
//! let simulation = Simulation::new("yard", TickRate::hz(60), Rules::new())?;
//! let mut session = Session::alone(simulation);
//! session.assign(Seat(0), |_: &mut Controls| Ok(()))?;
//!
//! session.advance(0.05)?;
//! session.pause();
//! session.advance(0.05)?;
//! assert_eq!(session.simulation().tick(), 3);
//! session.leave()?;
//! # Ok::<(), Error>(())
//! ```
//!
//! | File | Has |
//! |---|---|
//! | `session` | the type, and the ways to begin a match |
//! | `driver` | the one place that tells the drivers apart |
//! | `clock` | elapsed time, pausing and speed |
//! | `lobby` | starting a hosted match, who is in it, and chat |
//! | `timeline` | stepping, rewinding and seeking |
//! | `seats` | who is in which seat |
//! | `status` | statistics and news |
//! | `levels` | saving, recording and changing level |
//! | `leaving` | ending a match |
//! | `run` | running on the system's clock |

mod clock;
mod driver;
mod leaving;
mod levels;
mod lobby;
#[cfg(not(target_family = "wasm"))]
mod run;
mod seats;
mod session;
mod status;
mod timeline;

pub use driver::AnyDriver;
pub use seats::SeatInfo;
pub use session::{Role, Session};
pub use status::SessionStats;
use tickwright_core::{Error, ErrorKind};
// What its statistics are made of, so that a tool needs no other crate to show them.
pub use tickwright_net::{ClientStats, ServerStats};

/// The error for something that this kind of match cannot do.
fn refusal(why: &str) -> Error {
    Error::new(ErrorKind::Argument, why)
}
