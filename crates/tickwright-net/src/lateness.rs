//! Whether a machine, a server or a client, is behind its match.

/// For how long after the last sign of it a machine counts as behind.
pub const MEMORY_SECONDS: f64 = 1.0;
const LOG_EVERY_SECONDS: f64 = 30.0;

/// Its times are on its owner's clock.
#[derive(Default)]
pub struct Lateness {
    behind_until: f64,
    quiet_until: f64,
}

impl Lateness {
    pub fn is_behind(&self, now: f64) -> bool {
        now < self.behind_until
    }

    pub fn fall_behind(&mut self, now: f64) {
        self.behind_until = now + MEMORY_SECONDS;
    }

    /// Whether to log it, which is done now and then for as long as it lasts.
    pub fn is_time_to_log(&mut self, now: f64) -> bool {
        let is_time = now >= self.quiet_until;
        if is_time {
            self.quiet_until = now + LOG_EVERY_SECONDS;
        }
        is_time
    }
}
