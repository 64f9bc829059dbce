//! Time warp: many ticks in the time of one, of which the clients hear as one.

use tickwright_core::{Result, math};

use super::Server;
use super::tick::Taking;
use crate::limits;

impl Server {
    pub(super) fn is_leaping(&self) -> bool {
        self.speed > limits::PREDICTED_SPEED
    }

    /// Leaps once in a tick's time, and says how many ticks have passed.
    pub(super) fn leap(&mut self, seconds: f64) -> Result<u64> {
        self.owed = math::min(self.owed + seconds / self.period(), limits::LEAPS_OWED);
        let periods = (self.owed + Self::SLACK).floor();
        let due =
            ((periods * self.speed).round() as u64).min(self.hosting.ticks.unwrap_or(u64::MAX));
        self.owed = math::max(self.owed - periods, 0.0);

        let (mut passed, mut relayed, mut journals) = (0, 0, 0);
        for step in 0..limits::LEAP_STEPS {
            if passed == due || journals == limits::LEAP_JOURNALS || !self.is_running() {
                break;
            }
            passed += self.run_step(
                due - passed,
                if step == 0 { Taking::Everything } else { Taking::TheHostsOwn },
            )?;
            if self
                .simulation
                .journal(self.simulation.tick() - 1)
                .is_some_and(|journal| !journal.is_empty())
            {
                self.relay(passed - 1 - std::mem::replace(&mut relayed, passed));
                journals += 1;
            }
        }
        if passed > relayed {
            self.relay(passed - 1 - relayed);
        }
        if passed > 0 {
            self.achieved_speed = passed as f64 / periods;
        }
        Ok(passed)
    }
}
