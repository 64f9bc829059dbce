//! Running a server on the system's clock. Nothing else in a server reads one.

#![expect(clippy::disallowed_types, reason = "the clock paces the ticks from outside them")]

use std::time::{Duration, Instant};

use tickwright_core::{Result, math};

use super::pacing::Stride;
use super::stats::Histogram;
use super::{Mode, Server};

/// A server that is behind stops running ticks after so long, to hear its clients and to answer them.
const LONGEST_TURN: Duration = Duration::from_millis(50);

/// Running.
impl Server {
    /// Keeps the simulation's rate, without drift, until the game is over or it is
    /// [stopped](crate::Remote::stop). Then it [closes](Self::close).
    pub fn run(&mut self) -> Result {
        // In fair mode a tick waits for an input, and so should not wait for a poll as well.
        let poll_seconds = if self.hosting.mode == Mode::Fair { 0.001 } else { 0.005 };
        let (mut last, mut outcome) = (Instant::now(), Ok(()));
        while !self.is_closed() {
            let now = Instant::now();
            let seconds = (now - std::mem::replace(&mut last, now)).as_secs_f64();
            match self.advance_by(seconds, Stride::While(&|| now.elapsed() < LONGEST_TURN)) {
                Ok(0) => {}
                Ok(ran) => self.counts.times.add(now.elapsed().as_secs_f64() / ran as f64, ran),
                Err(error) if outcome.is_ok() => outcome = Err(error),
                Err(_) => break,
            }
            if self.simulation.is_over() {
                outcome = outcome.and(self.close());
            }
            let pause = Duration::from_secs_f64(math::min(self.seconds_until_due(), poll_seconds));
            std::thread::sleep(pause.saturating_sub(now.elapsed()).max(Duration::from_micros(100)));
        }
        outcome
    }
}

impl Histogram {
    fn add(&mut self, seconds: f64, count: u64) {
        let first = Self::BOUNDS.partition_point(|bound| *bound < seconds);
        self.counts[first..].iter_mut().for_each(|within| *within += count);
        self.seconds += seconds * count as f64;
    }
}
