//! Time warp: many ticks in the time of one, of which the clients hear as one.

use tickwright_core::{Result, math};

use super::Server;
use super::pacing::Stride;
use super::tick::Taking;
use crate::limits;

impl Server {
    pub(super) fn is_leaping(&self) -> bool {
        self.speed > limits::PREDICTED_SPEED
    }

    /// Leaps once in a tick's time, and says how many ticks have passed.
    pub(super) fn leap(&mut self, seconds: f64, stride: Stride<'_>) -> Result<u64> {
        self.owed = math::min(self.owed + seconds / self.period(), limits::LEAPS_OWED);
        let periods = (self.owed + Self::SLACK).floor();
        let ticks = periods * self.speed + self.leap_remainder;
        let whole_ticks = (ticks + Self::SLACK).floor();
        self.leap_remainder = math::max(ticks - whole_ticks, 0.0);
        let due = (whole_ticks as u64).min(self.hosting.ticks.unwrap_or(u64::MAX));
        self.owed = math::max(self.owed - periods, 0.0);

        let (mut passed, mut relayed) = (0, 0);
        let mut bytes_left = self.budget() * periods;
        let mut limit = "too few of its ticks are idle";
        for step in 0..limits::LEAP_STEPS {
            if passed == due || !self.is_running() {
                break;
            }
            if bytes_left <= 0.0 {
                limit = "more ticks with input would not fit the bandwidth";
                break;
            }
            if step > 0 && matches!(stride, Stride::While(has_time) if !has_time()) {
                limit = "its ticks take too long";
                break;
            }
            passed += self.run_step(
                due - passed,
                if step == 0 { Taking::Everything } else { Taking::TheHostsOwn },
            )?;
            if self.has_left_the_round() {
                return Ok(passed);
            }
            if self
                .simulation
                .journal(self.simulation.tick() - 1)
                .is_some_and(|journal| !journal.is_empty())
            {
                bytes_left -= self.relay(passed - 1 - relayed) as f64;
                relayed = passed;
            }
        }
        if passed > relayed {
            self.relay(passed - 1 - relayed);
        }
        if passed > 0 {
            let is_on_time = passed == whole_ticks as u64;
            self.achieved_speed = if is_on_time { self.speed } else { passed as f64 / periods };
        }
        if passed < due && self.is_running() && self.strain.lateness.is_time_to_log(self.now) {
            let (achieved, asked) = (self.achieved_speed, self.speed);
            tracing::warn!("the server runs at a speed of {achieved:.0}, not {asked}: {limit}");
        }
        Ok(passed)
    }
}
