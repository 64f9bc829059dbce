//! Running a server on the system's clock, which nothing else in a server reads.
//!
//! The loop measures the time since its last pass, makes another, and sleeps until the next tick is due.
//! A transport cannot wake it, so it never sleeps for more than a few milliseconds. The server's clock is
//! the sum of what was measured, so a sleep that ends late causes no drift.

#![expect(clippy::disallowed_types, reason = "the clock paces the ticks from outside them")]

use std::time::{Duration, Instant};

use tickwright_core::{Result, math};

use super::pacing::TickLimit;
use crate::Server;

/// A server that is behind stops running ticks after so long, to hear its clients and to answer them.
const LONGEST_PASS: Duration = Duration::from_millis(50);
/// Even a server that is behind lets other threads run.
const SHORTEST_SLEEP: Duration = Duration::from_micros(100);

/// Running.
impl Server {
    /// Keeps the simulation's rate, without drift, until the game is over or it is
    /// [stopped](crate::Remote::stop). Then it [closes](Self::close).
    pub fn run(&mut self) -> Result {
        let mut last_started = Instant::now();
        let mut outcome = Ok(());
        while !self.is_closed() {
            let started = Instant::now();
            let seconds = (started - last_started).as_secs_f64();
            last_started = started;

            match self.run_timed_pass(seconds) {
                Ok(()) => {}
                // After one error it goes on, to tell its clients. After a second it gives that up.
                Err(error) if outcome.is_ok() => outcome = Err(error),
                Err(_) => break,
            }

            let idle_seconds = math::min(self.seconds_until_due(), self.sync.poll_seconds());
            let sleep = Duration::from_secs_f64(idle_seconds).saturating_sub(started.elapsed());
            std::thread::sleep(sleep.max(SHORTEST_SLEEP));
        }
        outcome
    }

    /// For a server that shares its thread. It looks between ticks only if they wait for what comes.
    pub(in crate::server) fn seconds_until_next_pass(&self) -> f64 {
        /// A slow game still has to keep its links alive, and to answer newcomers.
        const LONGEST_SECONDS: f64 = 0.05;
        let is_waiting_for_inputs = self.is_running() && self.clock.is_tick_due();
        let longest =
            if is_waiting_for_inputs { self.sync.poll_seconds() } else { LONGEST_SECONDS };
        math::min(self.seconds_until_due(), longest)
    }

    /// Makes a pass that takes no longer than it may, times its ticks, and closes if the game is over.
    pub(in crate::server) fn run_timed_pass(&mut self, seconds: f64) -> Result {
        let started = Instant::now();
        let has_time = || started.elapsed() < LONGEST_PASS;
        let ticks = self.run_pass(seconds, TickLimit::While(&has_time))?;
        if ticks > 0 {
            self.stats.tick_times.add(started.elapsed().as_secs_f64() / ticks as f64, ticks);
        }
        if self.simulation.is_over() { self.close() } else { Ok(()) }
    }
}
