//! Making time pass faster. That decides how many ticks run, and nothing about what they do.

use super::Simulation;
use crate::error::{Result, error};

/// The most that a call runs at a warp of 1 or less.
const CATCH_UP: u32 = 8;

pub struct Warp {
    factor: Option<f64>,
    /// How many ticks a call may run above a warp of 1, and how many skips it may make besides.
    pub budget: u32,
    /// The share of the last ticks to be due that did run.
    share: f64,
}

impl Warp {
    pub fn new(budget: u32) -> Result<Self> {
        match budget {
            0 => Err(error!(Argument, "a simulation with a warp budget of 0 would never run")),
            _ => Ok(Self { factor: None, budget, share: 1.0 }),
        }
    }

    pub fn factor(&self) -> f64 {
        self.factor.unwrap_or(1.0)
    }

    /// How many of the ticks that have fallen due are to be tried.
    pub fn admit(&mut self, due: u64, catch_up: u32) -> u64 {
        let admitted = match self.factor {
            None => due.min(catch_up.into()),
            Some(..=1.0) => due.min(CATCH_UP.into()),
            Some(_) => due,
        };
        self.note(admitted, due);
        admitted
    }

    fn note(&mut self, ran: u64, due: u64) {
        if due > 0 {
            self.share = ran as f64 / due as f64;
        }
    }
}

/// Time warp.
impl Simulation {
    /// The highest warp.
    pub const MAX_WARP: f64 = 1e6;

    /// Makes each second that is handed in count as this many, from 0 to 1,000,000. It is not state.
    ///
    /// From then on a call of [`advance`](Self::advance) runs at most 8 ticks at a warp of 1 or less.
    /// Above that it runs as many as [`Setup::warp_budget`](crate::Setup::warp_budget) allows, and makes
    /// as many skips, each of any length. Those that are left over are dropped, so time passes more slowly than was asked.
    pub fn set_warp(&mut self, warp: f64) -> Result {
        if !(0.0..=Self::MAX_WARP).contains(&warp) {
            return Err(error!(Argument, "a warp is from 0 to 1,000,000, not {warp}"));
        }
        self.accumulator.warp.factor = Some(warp);
        Ok(())
    }

    /// The warp that was asked for. It starts at 1.
    pub fn warp(&self) -> f64 {
        self.accumulator.warp.factor()
    }

    /// The warp that the last ticks to be due came to.
    pub fn achieved_warp(&self) -> f64 {
        self.warp() * self.accumulator.warp.share
    }

    /// The second half of [`advance`](Self::advance) above a warp of 1, for a [`Driver`](crate::Driver).
    /// `step` runs one tick, or skips at most as many as it is told, and says how many have passed. It
    /// is called until all that are due have, the budget is spent, or none does.
    pub fn run_within_budget(
        &mut self,
        due: u64,
        mut step: impl FnMut(&mut Self, u64) -> Result<u64>,
    ) -> Result<u64> {
        let budget = self.accumulator.warp.budget;
        let (mut passed, mut single_ticks, mut skips) = (0, 0, 0);
        while passed < due && single_ticks < budget && skips < budget && !self.is_over() {
            let ticks = step(self, due - passed)?;
            if ticks == 0 {
                break;
            }
            passed += ticks;
            // A skip is cheap, but not free: a feed that is never idle for long makes very many.
            if ticks == 1 {
                single_ticks += 1;
            } else {
                skips += 1;
            }
        }
        self.accumulator.warp.note(passed, due);
        Ok(passed)
    }
}
