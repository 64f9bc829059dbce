//! The tick rate, which fixes the timestep.

use crate::error::{Result, error};

/// How long a tick is. It is fixed for a simulation's life, and must be finite and above zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TickRate {
    seconds: f64,
}

impl TickRate {
    /// This many ticks a second.
    pub fn hz(per_second: impl Into<f64>) -> Self {
        Self { seconds: 1.0 / per_second.into() }
    }

    /// Ticks of this many seconds each.
    pub const fn from_tick_seconds(seconds: f64) -> Self {
        Self { seconds }
    }

    /// The length of a tick.
    #[inline]
    pub const fn tick_seconds(self) -> f64 {
        self.seconds
    }

    /// The whole number of ticks that is nearest to a time.
    pub fn ticks_in(self, seconds: impl Into<f64>) -> u64 {
        (seconds.into() / self.seconds).round() as u64
    }

    pub(crate) fn validate(self) -> Result {
        let seconds = self.seconds;
        if seconds.is_finite() && seconds > 0.0 {
            return Ok(());
        }
        Err(error!(Argument, "a tick must last a finite time above zero, not {seconds} s"))
    }
}
