//! Whether a machine, a server or a client, is overloaded, and so is behind its match.
//!
//! The signs of overload come in single moments: a stall, or ticks left undone. So that what players are
//! shown does not flicker, a machine counts as behind for a second after each sign. An overload can
//! last for hours, so it is logged only now and then.

/// For how long after the last sign of it a machine counts as behind.
pub const MEMORY_SECONDS: f64 = 1.0;
const LOG_EVERY_SECONDS: f64 = 30.0;

/// One machine's recent overload. Its times are in seconds, on its owner's clock.
#[derive(Default)]
pub struct Overload {
    behind_until: f64,
    next_log_at: f64,
}

impl Overload {
    pub fn is_behind(&self, now: f64) -> bool {
        now < self.behind_until
    }

    /// Notes a sign of overload.
    pub fn fall_behind(&mut self, now: f64) {
        self.behind_until = now + MEMORY_SECONDS;
    }

    /// Whether to log it now. After a yes, the answer is no for half a minute.
    pub fn is_time_to_log(&mut self, now: f64) -> bool {
        let is_time = now >= self.next_log_at;
        if is_time {
            self.next_log_at = now + LOG_EVERY_SECONDS;
        }
        is_time
    }
}
