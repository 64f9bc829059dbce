//! Keeping to a limit on the rate, by a leaky bucket.
//!
//! The pacer keeps count of the bytes that would still be on their way out through a pipe as narrow as the
//! limit: the link's *debt*. Unreliable messages never wait, since they are of no use late. Whoever makes
//! them asks how much room there is. Segments wait while there is more debt than will leak away by the next
//! flush.
//!
//! Some unreliable messages, such as inputs, go whether or not there is room, and could keep the link in debt
//! for good. So segments also have a bucket of their own, which guarantees them a share of the limit.

use tickwright_core::math;

/// The time until the next flush is taken to be that since the last, within these bounds.
const LEAST_INTERVAL_SECONDS: f64 = 0.005;
const MOST_INTERVAL_SECONDS: f64 = 0.25;
/// More debt than this is forgiven. What has been sent so far over the limit has been dropped on the way.
const MOST_DEBT_SECONDS: f64 = 1.0;
/// The share of the limit that segments may take, however much else is sent.
const GUARANTEED_SHARE: f64 = 0.25;

#[derive(Default)]
pub struct Pacer {
    /// In bytes a second.
    limit: Option<f64>,
    debt_bytes: f64,
    /// The debt of segments alone, in a pipe as narrow as their guaranteed share.
    segment_debt_bytes: f64,
    leaked_at: f64,
    interval_seconds: f64,
}

impl Pacer {
    /// Moves on to the time of a flush, from which on there is this limit.
    pub fn advance(&mut self, now: f64, limit: Option<f64>) {
        if now > self.leaked_at {
            self.interval_seconds = now - self.leaked_at;
        }
        self.debt_bytes = self.left_at(now, self.debt_bytes, 1.0);
        self.segment_debt_bytes = self.left_at(now, self.segment_debt_bytes, GUARANTEED_SHARE);
        self.leaked_at = now;
        self.limit = limit;
    }

    /// What is left of a debt that leaks at this share of the limit.
    fn left_at(&self, now: f64, debt_bytes: f64, share: f64) -> f64 {
        let Some(limit) = self.limit else { return 0.0 };
        let rate = share * limit;
        let debt_bytes = math::min(debt_bytes, rate * MOST_DEBT_SECONDS);
        math::max(debt_bytes - rate * (now - self.leaked_at), 0.0)
    }

    /// How many more bytes can go in so many seconds from `now`, if there is a limit. It may be negative.
    pub fn room_bytes(&self, now: f64, seconds: f64) -> Option<f64> {
        Some(self.limit? * seconds - self.left_at(now, self.debt_bytes, 1.0))
    }

    /// The bytes of segments that may be begun in this flush.
    pub fn segment_bytes(&self) -> f64 {
        let Some(limit) = self.limit else { return f64::INFINITY };
        let seconds = self.interval_seconds.clamp(LEAST_INTERVAL_SECONDS, MOST_INTERVAL_SECONDS);
        let room_bytes = limit * seconds - self.debt_bytes;
        let guaranteed_bytes = GUARANTEED_SHARE * limit * seconds - self.segment_debt_bytes;
        math::max(room_bytes, guaranteed_bytes)
    }

    /// Whether it is so far in debt that segments have only their guaranteed share, however long the interval.
    pub fn is_overdrawn(&self) -> bool {
        self.limit.is_some_and(|limit| self.debt_bytes > limit * MOST_INTERVAL_SECONDS)
    }

    /// Counts a packet that has been sent.
    pub fn charge(&mut self, bytes: usize) {
        self.debt_bytes += bytes as f64;
    }

    /// Counts segments against their guaranteed share. Their packets are charged as well.
    pub fn charge_segments(&mut self, bytes: usize) {
        self.segment_debt_bytes += bytes as f64;
    }
}
