//! Turning elapsed time into ticks.

use super::Simulation;
use super::warp::Warp;
use crate::error::{Result, error};

/// Time that has passed and is not yet a tick. It counts in ticks and not in seconds, so that a
/// frame of one tick's length is exactly 1, whatever that length is.
pub struct Accumulator {
    fraction: f64,
    most: u32,
    pub(super) warp: Warp,
}

impl Accumulator {
    /// A sum that rounding leaves this near to a whole tick is one.
    const SLACK: f64 = 1e-9;

    pub fn new(most: u32, warp: Warp) -> Result<Self> {
        match most {
            0 => Err(error!(Argument, "a simulation that may catch up by 0 ticks would never run")),
            _ => Ok(Self { fraction: 0.0, most, warp }),
        }
    }

    pub fn most(&self) -> u32 {
        self.most
    }

    pub fn set_fraction(&mut self, fraction: f64) {
        self.fraction = fraction;
    }

    fn add(&mut self, ticks: f64) -> u64 {
        let sum = self.fraction + ticks * self.warp.factor();
        let whole = (sum + Self::SLACK).floor();
        self.fraction = if sum > whole { sum - whole } else { 0.0 };
        self.warp.admit(whole as u64, self.most)
    }
}

/// Elapsed time.
impl Simulation {
    /// Runs one tick for each whole tick length that has passed, at the [warp](Self::set_warp), and
    /// returns the ticks run.
    ///
    /// The remainder is kept for the next call. Whole ticks beyond [`Setup::catch_up`](crate::Setup::catch_up)
    /// are dropped, so that a long stall does not cause a longer one.
    pub fn advance(&mut self, seconds: f64) -> Result<u64> {
        let due = self.accumulate(seconds)?;
        if self.warp() > 1.0 {
            self.run_within_budget(due, Self::step)
        } else {
            self.run_ticks(due)
        }
    }

    /// The first half of [`advance`](Self::advance), for a [`Driver`](crate::Driver): takes in the
    /// time, and returns how many ticks are due.
    pub fn accumulate(&mut self, seconds: f64) -> Result<u64> {
        if !(seconds.is_finite() && seconds >= 0.0) {
            return Err(error!(
                Argument,
                "elapsed time must be finite and not negative, not {seconds}"
            ));
        }
        self.check_running()?;
        Ok(self.accumulator.add(seconds / self.rate().tick_seconds()))
    }

    /// Makes the [step fraction](Self::step_fraction) all but 1, so that a game that is paused is drawn
    /// as its world is, and not on the way there.
    pub fn show_present(&mut self) {
        self.accumulator.fraction = 1.0 - 1e3 * Accumulator::SLACK;
    }

    /// How far the time handed in has gone into the next tick, from 0 up to but not including 1.
    /// It is for drawing, and is not state.
    pub fn step_fraction(&self) -> f64 {
        self.accumulator.fraction
    }
}
