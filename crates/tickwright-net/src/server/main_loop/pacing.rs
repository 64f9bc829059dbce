//! Pacing: how many of the ticks that are due one pass runs.
//!
//! The clock says how many are owed, and a pass normally runs them all. It stops early if fair mode lacks
//! an input, if its caller has no more time, or if the server is behind and its links need passes to
//! drain. What is left stays owed for the next pass.

use tickwright_core::Result;

use super::tick::Senders;
use crate::Server;
use crate::server::sync::BlockedPass;

/// How many ticks a pass's caller has time for.
#[derive(Clone, Copy)]
pub enum TickLimit<'a> {
    /// One tick, or one whole batch of time warp.
    One,
    /// One tick, and more for as long as this says that there is time.
    While(&'a dyn Fn() -> bool),
}

impl Server {
    /// Runs what is due after so many more seconds, and gives how many ticks have passed.
    pub(super) fn run_due_ticks(&mut self, seconds: f64, limit: TickLimit<'_>) -> Result<u64> {
        if !self.is_running() {
            self.sync.end_wait();
            self.roster.poll_ready_check(self.clock.now());
            return Ok(0);
        }
        if self.clock.is_warping() {
            return self.run_warp_batch(seconds, limit);
        }
        let rate = self.simulation.rate();
        let lost_seconds = self.clock.accrue_ticks(seconds, rate);
        let most_ticks = self.most_ticks_for_backlog();
        let mut ticks_run = 0;
        while self.clock.is_tick_due() && self.is_running() {
            if self.sync.lacks_inputs(&self.roster, self.simulation.tick()) {
                self.wait_for_inputs(seconds, lost_seconds);
                break;
            }
            self.sync.end_wait();
            let has_time = match limit {
                _ if ticks_run == 0 => true,
                TickLimit::One => break,
                TickLimit::While(has_time) => has_time(),
            };
            if !has_time || ticks_run == most_ticks {
                self.clock.leave_ticks_undone(lost_seconds, rate);
                break;
            }
            self.run_step(1, Senders::Everyone)?;
            ticks_run += 1;
            // After a rewind the clients start again, and have no use for this tick.
            if self.epoch.has_ended(&self.simulation) {
                break;
            }
            self.relay_tick(0);
            self.clock.pay_tick();
        }
        Ok(ticks_run)
    }

    fn most_ticks_for_backlog(&mut self) -> u64 {
        if !self.clock.is_behind() {
            return u64::MAX;
        }
        self.clock.ticks_allowed_with_backlog(self.endpoint.backlog_of_healthy_links())
    }

    fn wait_for_inputs(&mut self, seconds: f64, lost_seconds: f64) {
        let pass = BlockedPass {
            tick: self.simulation.tick(),
            now: self.clock.now(),
            seconds,
            lost_seconds,
            is_server_behind: self.clock.is_behind(),
        };
        for (peer, farewell) in self.sync.wait_for_inputs(&self.roster, &pass) {
            self.disconnect(peer, farewell);
        }
    }
}
