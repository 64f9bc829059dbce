//! The speed of a match, as a multiple of its tick rate.
//!
//! It is the product of what `Server::set_speed` was given and the time scale of a player who hosts. Up
//! to [`limits::PREDICTED_SPEED`] ticks simply come closer together. Above that the server *warps*: once
//! in each tick's time it takes a [`WarpBatch`] of as many ticks as the speed. A speed need not be whole,
//! so the fraction is carried to the next batch. A batch can fall short, and so the speed that was
//! achieved is kept beside the one that was asked for.

use tickwright_core::{Result, math};

use super::ROUNDING_TICKS;
use crate::error::error;
use crate::limits;

pub struct Speed {
    /// The two factors are kept apart, so that a product which meets a limit changes neither.
    base: f64,
    time_scale: f64,
    most: f64,
    /// The fraction of a tick that the batches so far have left over.
    carried_ticks: f64,
    /// What the last batch came to.
    achieved_warp: f64,
}

/// The ticks that time warp is to get through at once.
pub struct WarpBatch {
    /// How many ticks' worth of real time it stands for. It is over 1 after a stall.
    pub periods: f64,
    pub ticks: u64,
}

impl Speed {
    pub fn new(most: f64) -> Self {
        Self { base: 1.0, time_scale: 1.0, most, carried_ticks: 0.0, achieved_warp: 1.0 }
    }

    pub fn set_base(&mut self, speed: f64) -> Result {
        let most = self.most;
        if !(limits::LEAST_SPEED..=most).contains(&speed) {
            return Err(error!(Argument, "a speed is from 1/16 to {most}, not {speed}"));
        }
        self.base = speed;
        Ok(())
    }

    pub fn base(&self) -> f64 {
        self.base
    }

    pub fn set_time_scale(&mut self, scale: f64) {
        self.time_scale = scale;
    }

    pub fn asked(&self) -> f64 {
        (self.base * self.time_scale).clamp(limits::LEAST_SPEED, self.most)
    }

    pub fn achieved(&self) -> f64 {
        if self.is_warping() { self.achieved_warp } else { self.asked() }
    }

    pub fn is_warping(&self) -> bool {
        self.asked() > limits::PREDICTED_SPEED
    }

    /// The batch for so many ticks' worth of real time.
    pub fn plan_batch(&mut self, periods: f64) -> WarpBatch {
        let ticks = periods * self.asked() + self.carried_ticks;
        let whole_ticks = (ticks + ROUNDING_TICKS).floor();
        self.carried_ticks = math::max(ticks - whole_ticks, 0.0);
        WarpBatch { periods, ticks: whole_ticks as u64 }
    }

    pub fn finish_batch(&mut self, batch: &WarpBatch, ticks_passed: u64) {
        if ticks_passed == 0 {
            return;
        }
        let is_whole = ticks_passed == batch.ticks;
        self.achieved_warp =
            if is_whole { self.asked() } else { ticks_passed as f64 / batch.periods };
    }
}
