//! Time warp: many ticks in the time of one.
//!
//! Above a speed of 8 the server takes a *batch* of ticks once in each tick's time. It gets through the
//! batch in *steps*, each of which runs one tick or skips a stretch of idle ones. Clients' commands go
//! into the first step, and after that only the host and its bots have a say.
//!
//! In state sync the clients are sent the state that the batch ends in. In input sync they are sent only
//! the ticks that had something from outside, each with the count of empty ones before it. A batch that
//! would take too many steps, too long or too many bytes is cut short, and the match runs more slowly.

use tickwright_core::Result;

use super::pacing::TickLimit;
use super::tick::Senders;
use crate::{Server, limits};

impl Server {
    /// Runs the batch that is due after so many more seconds, and gives how many ticks have passed.
    pub(super) fn run_warp_batch(&mut self, seconds: f64, limit: TickLimit<'_>) -> Result<u64> {
        let batch = self.clock.take_warp_batch(seconds, self.simulation.rate());
        let due = batch.ticks.min(self.clock.ticks_left());
        let (_, out) = self.outbound();
        let mut bytes_left = out.relay_budget_bytes() * batch.periods;
        let mut passed = 0;
        let mut relayed = 0;
        let mut why_short = "too few of its ticks are idle";
        for step in 0..limits::WARP_BATCH_STEPS {
            if passed == due || !self.is_running() {
                break;
            }
            if bytes_left <= 0.0 {
                why_short = "more ticks with input would not fit the bandwidth";
                break;
            }
            if step > 0 && matches!(limit, TickLimit::While(has_time) if !has_time()) {
                why_short = "its ticks take too long";
                break;
            }
            let senders = if step == 0 { Senders::Everyone } else { Senders::HostAndBots };
            passed += self.run_step(due - passed, senders)?;
            if self.epoch.has_ended(&self.simulation) {
                return Ok(passed);
            }
            if self.last_tick_had_a_journal() {
                bytes_left -= self.relay_tick(passed - 1 - relayed) as f64;
                relayed = passed;
            }
        }
        if passed > relayed {
            self.relay_tick(passed - 1 - relayed);
        }
        self.clock.finish_warp_batch(&batch, passed);
        if passed < due && self.is_running() {
            self.log_short_batch(why_short);
        }
        Ok(passed)
    }

    /// Whether anything from outside went into the last tick.
    fn last_tick_had_a_journal(&self) -> bool {
        let journal = self.simulation.journal(self.simulation.tick() - 1);
        journal.is_some_and(|journal| !journal.is_empty())
    }

    fn log_short_batch(&mut self, why: &str) {
        if self.clock.is_time_to_log_overload() {
            let achieved = self.clock.achieved_speed();
            let asked = self.clock.speed();
            tracing::warn!("the server runs at a speed of {achieved:.0}, not {asked}: {why}");
        }
    }
}
