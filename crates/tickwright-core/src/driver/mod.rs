//! What moves a simulation on, and what feeds its seats.

mod controls;
mod feed;
mod local;
mod shared;

pub use controls::Controls;
pub use feed::{Feed, Seated};
pub use local::Local;
pub use shared::Shared;

use crate::{Result, Seat, Simulation};

/// Decides which ticks a simulation runs as time passes, and with what from outside: local play, a
/// replay, a host or a network client.
pub trait Driver {
    /// Moves the simulation on by elapsed seconds, and returns the ticks run.
    fn advance(&mut self, simulation: &mut Simulation, seconds: f64) -> Result<u64>;

    /// Is told how fast its caller would have time pass, and gives what to multiply the seconds by.
    /// One that shares a clock with other machines needs real seconds, and so gives 1.
    fn scale_time(&mut self, scale: f64) -> f64 {
        scale
    }

    /// Is called in place of [`advance`](Self::advance) while its caller is paused, with real seconds.
    /// One that has connections keeps them alive here.
    fn wait(&mut self, _simulation: &mut Simulation, _seconds: f64) -> Result {
        Ok(())
    }

    /// The seats of the players at this machine, whose view is the one to draw.
    fn local_seats(&self) -> Vec<Seat> {
        Vec::new()
    }

    /// Is called when its player leaves the match. One that has connections says goodbye here. It
    /// may be called again.
    fn leave(&mut self, _simulation: &mut Simulation) -> Result {
        Ok(())
    }

    /// Whether, having left, it still has other machines to tell, and so is to be advanced some more.
    fn is_lingering(&self) -> bool {
        false
    }
}
