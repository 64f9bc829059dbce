//! Keeping to a limit on the rate, by a leaky bucket.
//!
//! The pacer keeps count of the bytes that would still be on their way out through a pipe as narrow as the
//! limit: the link's *debt*. Unreliable messages never wait, since they are of no use late. Whoever makes
//! them asks how much room there is. Segments wait while there is more debt than will leak away by the next
//! flush.

use tickwright_core::math;

/// The time until the next flush is taken to be that since the last, within these bounds.
const LEAST_INTERVAL_SECONDS: f64 = 0.005;
const MOST_INTERVAL_SECONDS: f64 = 0.25;
/// More debt than this is forgiven. What has been sent so far over the limit has been dropped on the way.
const MOST_DEBT_SECONDS: f64 = 1.0;

#[derive(Default)]
pub struct Pacer {
    /// In bytes a second.
    limit: Option<f64>,
    debt_bytes: f64,
    leaked_at: f64,
    interval_seconds: f64,
}

impl Pacer {
    /// Moves on to the time of a flush, from which on there is this limit.
    pub fn advance(&mut self, now: f64, limit: Option<f64>) {
        if now > self.leaked_at {
            self.interval_seconds = now - self.leaked_at;
        }
        self.debt_bytes = self.debt_bytes_at(now);
        self.leaked_at = now;
        self.limit = limit;
    }

    fn debt_bytes_at(&self, now: f64) -> f64 {
        let Some(limit) = self.limit else { return 0.0 };
        let debt_bytes = math::min(self.debt_bytes, limit * MOST_DEBT_SECONDS);
        math::max(debt_bytes - limit * (now - self.leaked_at), 0.0)
    }

    /// How many more bytes can go in so many seconds from `now`, if there is a limit. It may be negative.
    pub fn room_bytes(&self, now: f64, seconds: f64) -> Option<f64> {
        Some(self.limit? * seconds - self.debt_bytes_at(now))
    }

    /// The bytes of segments that may be begun in this flush.
    pub fn segment_bytes(&self) -> f64 {
        let seconds = self.interval_seconds.clamp(LEAST_INTERVAL_SECONDS, MOST_INTERVAL_SECONDS);
        self.room_bytes(self.leaked_at, seconds).unwrap_or(f64::INFINITY)
    }

    pub fn charge(&mut self, bytes: usize) {
        self.debt_bytes += bytes as f64;
    }
}
