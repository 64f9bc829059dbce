//! A server that cannot keep its rate: it says so, and holds that against no client.

use tickwright_core::math;

use super::Server;
use super::member::Presence;
use crate::limits;

/// A longer time between two turns is a stall, unless ticks are that far apart.
const STALL_SECONDS: f64 = 0.5;
/// A link's bursts are too short for turns that are further apart than this.
const BURST_SECONDS: f64 = 0.1;
/// For how long after the last sign of it a server counts as behind.
const MEMORY_SECONDS: f64 = 1.0;
const LOG_EVERY_SECONDS: f64 = 30.0;

/// Each is a time on the server's clock.
#[derive(Default)]
pub struct Strain {
    behind_until: f64,
    /// Until then it has more to send than it has had turns for.
    backlogged_until: f64,
    quiet_until: f64,
}

impl Strain {
    /// Whether to log it, which is done now and then for as long as it lasts.
    pub fn is_time_to_log(&mut self, now: f64) -> bool {
        let is_time = now >= self.quiet_until;
        if is_time {
            self.quiet_until = now + LOG_EVERY_SECONDS;
        }
        is_time
    }
}

impl Server {
    pub(super) fn is_behind(&self) -> bool {
        self.now < self.strain.behind_until
    }

    pub(super) fn fall_behind(&mut self) {
        self.strain.behind_until = self.now + MEMORY_SECONDS;
        if self.strain.is_time_to_log(self.now) {
            let rate = 1.0 / self.period();
            tracing::warn!("the server is behind: it cannot run {rate:.0} ticks a second");
        }
    }

    /// Begins a turn that comes so many seconds after the last. Nobody could be heard or answered in
    /// a stall, so every client's time is made longer by it.
    pub(super) fn make_up_for(&mut self, seconds: f64) {
        if seconds > BURST_SECONDS {
            self.gate.allow_for(seconds);
        }
        let stall = seconds - math::max(STALL_SECONDS, 2.0 * self.period());
        if stall <= 0.0 {
            return;
        }
        self.fall_behind();
        self.gate.excuse(stall);
        self.input_wait.excuse(stall);
        self.inherited.1 += stall;
        if let Some(gathering) = &mut self.gathering {
            gathering.until += stall;
        }
        for member in self.members.values_mut() {
            member.heard_at += stall;
            if let Presence::Away(until) = &mut member.presence {
                *until += stall;
            }
        }
    }

    /// How many ticks this turn may run. A link carries only so much for each turn, so a server that
    /// is behind, and has much to send to clients that keep up, takes more turns for its ticks.
    pub(super) fn ticks_allowed(&mut self) -> u64 {
        if !self.is_behind() {
            return u64::MAX;
        }
        let backlog = self.gate.own_backlog();
        if backlog > limits::HURRIED_BACKLOG_BYTES {
            self.strain.backlogged_until = self.now + MEMORY_SECONDS;
        }
        if backlog > limits::BACKLOG_BYTES / 2 {
            0
        } else if self.now < self.strain.backlogged_until {
            1
        } else {
            u64::MAX
        }
    }
}
