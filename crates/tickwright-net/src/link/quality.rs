//! Measuring a link: its round trip, and its loss.

use tickwright_core::{Result, math};

use crate::protocol::wire::{Reader, put};

/// Each packet says when it was sent, and echoes that of the latest one to come.
#[derive(Default)]
pub struct Quality {
    /// In seconds: smoothed, the least ever seen, and the mean deviation.
    pub round_trip: f64,
    least_round_trip: Option<f64>,
    pub jitter: f64,
    /// The share of our packets that the peer says it does not get.
    pub loss: f64,
    sent: u64,
    /// The highest number to have come, with its time by the peer's clock and by ours.
    latest: Option<(u64, u16, f64)>,
    /// Recent packets that the peer sent, and those that came. Both fade with each packet.
    expected: f64,
    arrived: f64,
}

/// A time in milliseconds, which wraps after about a minute.
fn stamp(seconds: f64) -> u16 {
    (seconds * 1e3).round() as u64 as u16
}

impl Quality {
    pub const HEADER_BYTES: usize = 18;

    /// Whether packets are queueing up somewhere on the way.
    pub fn is_congested(&self) -> bool {
        self.least_round_trip.is_some_and(|least| self.round_trip > 2.0 * least + 0.25)
    }

    pub fn write_header(&mut self, now: f64, out: &mut Vec<u8>) {
        self.sent += 1;
        put(out, self.sent);
        out.extend(stamp(now).to_le_bytes());
        let loss = if self.expected > 0.0 { 1.0 - self.arrived / self.expected } else { 0.0 };
        out.push((255.0 * loss) as u8);
        // The echo is moved on by the time that it was held, so that only the journey is left.
        let echo = self.latest.map(|(_, theirs, came)| theirs.wrapping_add(stamp(now - came)));
        put(out, echo.map_or(0, |echo| u64::from(echo) + 1));
    }

    /// Says whether the packet is the latest so far.
    pub fn read_header(&mut self, now: f64, input: &mut Reader<'_>) -> Result<bool> {
        /// A longer run of losses is an outage, and says little of the packets to come.
        const LONGEST_RUN: u64 = 8;
        const MEMORY: f64 = 0.99;
        let (number, theirs) = (input.number()?, u16::from_le_bytes(input.array()?));
        let (loss, echo) = (input.byte()?, input.number()?.checked_sub(1));
        let gap = number.saturating_sub(self.latest.map_or(0, |(highest, ..)| highest));
        self.expected = self.expected * MEMORY + gap.min(LONGEST_RUN) as f64;
        self.arrived = self.arrived * MEMORY + 1.0;
        if gap > 0 {
            self.latest = Some((number, theirs, now));
            self.loss = f64::from(loss) / 255.0;
        }
        if let Some(echo) = echo {
            self.sample(f64::from(stamp(now).wrapping_sub(echo as u16).cast_signed().max(0)) / 1e3);
        }
        Ok(gap > 0)
    }

    /// Panics if its estimates make no sense.
    pub fn validate(&self) {
        assert!((0.0..=1.0).contains(&self.loss), "the loss is not a share");
        assert!(self.jitter >= 0.0, "the jitter is negative");
        let least = self.least_round_trip.unwrap_or(0.0);
        assert!(self.round_trip >= least, "the round trip is below every sample");
    }

    fn sample(&mut self, seconds: f64) {
        if self.least_round_trip.is_none() {
            self.round_trip = seconds;
        }
        self.least_round_trip = Some(math::min(self.least_round_trip.unwrap_or(seconds), seconds));
        self.jitter += ((seconds - self.round_trip).abs() - self.jitter) / 16.0;
        self.round_trip += (seconds - self.round_trip) / 16.0;
    }
}
