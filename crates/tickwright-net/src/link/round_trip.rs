//! Estimating a link's round-trip time, and how much that varies.
//!
//! Each packet says when it was sent, by its sender's clock. The receiver echoes the latest such time in
//! its own packets, moved on by however long it has held it. The present less an echo is then the time of
//! the two journeys alone, and the clocks need not agree. So every packet gives a sample, as with TCP's
//! timestamps (RFC 7323).
//!
//! The samples are smoothed as in RFC 6298, into a mean and a mean deviation. The gain is lower than
//! TCP's, since samples come with every packet and not once in a round trip.

use tickwright_core::math;

/// Each sample moves an estimate by one part in so many.
const SMOOTHING: f64 = 16.0;

/// A time that wraps after about a minute. Only the difference between two of them means anything.
#[derive(Clone, Copy)]
pub struct Timestamp {
    pub milliseconds: u16,
}

impl Timestamp {
    pub fn from_seconds(seconds: f64) -> Self {
        Self { milliseconds: (seconds * 1e3).round() as u64 as u16 }
    }

    fn plus_seconds(self, seconds: f64) -> Self {
        let later = self.milliseconds.wrapping_add(Self::from_seconds(seconds).milliseconds);
        Self { milliseconds: later }
    }

    /// Rounding, or a peer's fast clock, can put `earlier` just after this. That counts as no time.
    fn seconds_since(self, earlier: Self) -> f64 {
        let milliseconds = self.milliseconds.wrapping_sub(earlier.milliseconds).cast_signed();
        f64::from(milliseconds.max(0)) / 1e3
    }
}

#[derive(Default)]
pub struct RoundTripEstimator {
    smoothed_seconds: f64,
    jitter_seconds: f64,
    /// The shortest sample, which is taken for the path with no queue on it.
    least_seconds: Option<f64>,
    to_echo: Option<HeldTimestamp>,
}

/// The time in the peer's latest packet.
struct HeldTimestamp {
    /// By the peer's clock.
    sent_at: Timestamp,
    /// By ours.
    received_at: f64,
}

impl RoundTripEstimator {
    /// It is 0 until there is a sample.
    pub fn smoothed_seconds(&self) -> f64 {
        self.smoothed_seconds
    }

    /// The mean deviation of the samples.
    pub fn jitter_seconds(&self) -> f64 {
        self.jitter_seconds
    }

    /// Whether the round trip is so far above its best that packets must be queueing on the way.
    pub fn is_congested(&self) -> bool {
        self.least_seconds.is_some_and(|least| self.smoothed_seconds > 2.0 * least + 0.25)
    }

    /// Keeps the time of the peer's latest packet, which has come `now`.
    pub fn hold_for_echo(&mut self, sent_at: Timestamp, now: f64) {
        self.to_echo = Some(HeldTimestamp { sent_at, received_at: now });
    }

    /// The echo for a packet that goes `now`.
    pub fn echo(&self, now: f64) -> Option<Timestamp> {
        let held = self.to_echo.as_ref()?;
        Some(held.sent_at.plus_seconds(now - held.received_at))
    }

    /// Takes a sample from an echo of our own time, which has come `now`.
    pub fn sample(&mut self, echo: Timestamp, now: f64) {
        let sample_seconds = Timestamp::from_seconds(now).seconds_since(echo);
        match self.least_seconds {
            Some(least) => self.least_seconds = Some(math::min(least, sample_seconds)),
            None => {
                self.least_seconds = Some(sample_seconds);
                self.smoothed_seconds = sample_seconds;
            }
        }
        let error_seconds = sample_seconds - self.smoothed_seconds;
        self.jitter_seconds += (error_seconds.abs() - self.jitter_seconds) / SMOOTHING;
        self.smoothed_seconds += error_seconds / SMOOTHING;
    }

    /// Panics if its estimates make no sense.
    pub fn validate(&self) {
        assert!(self.jitter_seconds >= 0.0, "the jitter is negative");
        let least = self.least_seconds.unwrap_or(0.0);
        assert!(self.smoothed_seconds >= least, "the round trip is below every sample");
    }
}
