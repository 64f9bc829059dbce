//! A server that cannot keep its rate: it says so, and holds that against no client.

use tickwright_core::math;

use super::Server;
use super::member::Presence;
use crate::lateness::{Lateness, MEMORY_SECONDS};
use crate::limits;

/// A longer time between two turns is a stall, unless ticks are that far apart.
const STALL_SECONDS: f64 = 0.5;
/// A link's bursts are too short for turns that are further apart than this.
const BURST_SECONDS: f64 = 0.1;

#[derive(Default)]
pub struct Strain {
    pub lateness: Lateness,
    /// Until this time on the server's clock it has more to send than it has had turns for.
    backlogged_until: f64,
}

impl Server {
    pub(super) fn is_behind(&self) -> bool {
        self.strain.lateness.is_behind(self.now)
    }

    pub(super) fn fall_behind(&mut self) {
        self.strain.lateness.fall_behind(self.now);
        if self.strain.lateness.is_time_to_log(self.now) {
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
