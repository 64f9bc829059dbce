//! How often a page tries to connect.
//!
//! Chromium holds each handshake back by 10 ms, doubled for each one that has failed in that page in
//! the last five minutes, to whatever server. A page that tries again at once has soon earned a
//! minute's wait. So attempts are spaced to keep that delay shorter than the wait between them.

use std::time::Duration;

/// For how long a failure counts against a page.
pub const MEMORY: Duration = Duration::from_mins(5);

/// The time from the start of an attempt that failed to the start of the next.
pub fn interval(recent_failures: u32) -> Duration {
    const SHORTEST: Duration = Duration::from_secs(3);
    const LONGEST: Duration = Duration::from_secs(60);
    let penalty = Duration::from_millis(10).saturating_mul(2u32.saturating_pow(recent_failures));
    SHORTEST.saturating_add(penalty).min(LONGEST)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How long after an outage a page connects, if Chromium is at its slowest and each attempt fails at once.
    fn lateness(outage: Duration) -> Duration {
        let mut failures: Vec<Duration> = Vec::new();
        let mut start = Duration::ZERO;
        loop {
            failures.retain(|then| start.saturating_sub(*then) < MEMORY);
            let delay = Duration::from_micros(7500) * 2u32.pow(failures.len() as u32);
            let handshake = start + delay.min(Duration::from_secs(90));
            if handshake >= outage {
                return handshake - outage;
            }
            failures.push(handshake);
            start = handshake.max(start + interval(failures.len() as u32));
        }
    }

    #[test]
    fn a_page_is_back_within_seconds_of_a_short_outage_and_soon_after_a_long_one() {
        for (longest_outage, latest) in [(20, 6), (30, 12), (60, 35), (1000, 120)] {
            for outage in 0..=longest_outage {
                let lateness = lateness(Duration::from_secs(outage));
                assert!(lateness.as_secs() < latest, "{lateness:?} after {outage} s");
            }
        }
    }
}
