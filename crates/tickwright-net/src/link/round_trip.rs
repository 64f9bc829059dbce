//! Estimating a link's round-trip time, and how much that varies.
//!
//! Every packet gives a sample, by its receipt. The samples are smoothed as in RFC 6298, into a mean and a
//! mean deviation. The gain is lower than TCP's, since samples come with every packet and not once in a
//! round trip.

/// Each sample moves an estimate by one part in so many.
const SMOOTHING: f64 = 16.0;

#[derive(Default)]
pub struct RoundTripEstimator {
    smoothed_seconds: Option<f64>,
    jitter_seconds: f64,
}

impl RoundTripEstimator {
    /// It is 0 until there is a sample.
    pub fn smoothed_seconds(&self) -> f64 {
        self.smoothed_seconds.unwrap_or(0.0)
    }

    /// The mean deviation of the samples.
    pub fn jitter_seconds(&self) -> f64 {
        self.jitter_seconds
    }

    pub fn sample(&mut self, seconds: f64) {
        debug_assert!(seconds >= 0.0, "a round trip is negative");
        let smoothed_seconds = self.smoothed_seconds.get_or_insert(seconds);
        let error_seconds = seconds - *smoothed_seconds;
        self.jitter_seconds += (error_seconds.abs() - self.jitter_seconds) / SMOOTHING;
        *smoothed_seconds += error_seconds / SMOOTHING;
    }
}
