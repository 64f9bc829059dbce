//! Noticing that packets are waiting in a queue.
//!
//! Packets are judged in *rounds* of a fifth of a second or more. Jitter and the bursts of a tick delay only
//! some of a round's packets, and a standing queue delays them all. So, as in CoDel (RFC 8289), what counts
//! is the round's shortest round trip. The queue is how far that is above the *base*, which is the shortest
//! of the last ten to twenty seconds.
//!
//! While there is a queue the path is busy, so the rate at which bytes come is its capacity.

use tickwright_core::math;

use super::{USED_SHARE, Verdict};
use crate::link::receipt::{Delivery, Feedback};

/// A round has at least so much time, and so many receipts that bring news.
const ROUND_SECONDS: f64 = 0.2;
const ROUND_RECEIPTS: u32 = 4;
/// A queue is tolerated up to this, besides what noise can explain.
const TOLERATED_SECONDS: f64 = 0.02;
/// The base is the shorter of the shortest round trips in this period and in the one before.
const BASE_PERIOD_SECONDS: f64 = 10.0;
/// Each receipt moves the estimate of noise by one part in so many.
const SMOOTHING: f64 = 8.0;

/// A cut aims to drain the queue in this time, by sending a share of the capacity within these bounds.
const DRAIN_SECONDS: f64 = 0.5;
const LEAST_SHARE: f64 = 0.5;
const MOST_SHARE: f64 = 0.8;
/// A cut has failed if the queue is no shorter for the packets of so long a time.
const PATIENCE_SECONDS: f64 = 0.6;
/// It is made again, so many times at most, if the queue still grows.
const MOST_CUTS: u32 = 3;
/// With this share of the bytes lost, a short queue may be overflowing, and the round is not clear.
const OVERFLOWING_SHARE: f64 = 0.1;

#[derive(Default)]
pub struct QueueDetector {
    round: Round,
    base: Base,
    /// The mean difference between one round trip and the next. A queue that grows adds little to it.
    noise_seconds: f64,
    last_round_trip_seconds: Option<f64>,
    drain: Option<Drain>,
}

#[derive(Default)]
struct Round {
    delivery: Delivery,
    receipts: u32,
    least_seconds: Option<f64>,
    /// When its last packet was sent.
    sent_until: f64,
}

#[derive(Default)]
struct Base {
    this_period_seconds: Option<f64>,
    last_period_seconds: Option<f64>,
    period_began_at: f64,
}

/// The time from a cut until the queue has gone.
struct Drain {
    /// In bytes a second.
    capacity: f64,
    cuts: u32,
    /// The round trip that has to be bettered, and the time of sending from which on it has not been.
    mark_seconds: f64,
    marked_at: f64,
}

/// What a finished round shows.
struct RoundSample {
    delivery: Delivery,
    round_trip_seconds: f64,
    queue_seconds: f64,
    tolerated_seconds: f64,
    sent_until: f64,
}

impl QueueDetector {
    pub fn is_draining(&self) -> bool {
        self.drain.is_some()
    }

    pub fn add_round_trip(&mut self, seconds: f64) {
        lower(&mut self.round.least_seconds, seconds);
        lower(&mut self.base.this_period_seconds, seconds);
    }

    pub fn add_delivery(&mut self, delivery: &Delivery, feedback: &Feedback) {
        self.round.delivery.add(delivery);
        self.round.receipts += 1;
        self.round.sent_until = feedback.sent_at;
        if let Some(last) = self.last_round_trip_seconds.replace(feedback.round_trip_seconds) {
            let change_seconds = (feedback.round_trip_seconds - last).abs();
            self.noise_seconds += (change_seconds - self.noise_seconds) / SMOOTHING;
        }
    }

    /// Ends the round if it is long enough, and says what follows from it, if anything does.
    pub(super) fn judge(&mut self, now: f64) -> Option<Verdict> {
        let round = self.finish_round(now)?;
        match self.drain.take() {
            Some(drain) => self.judge_drain(drain, &round, now),
            None if round.queue_seconds > round.tolerated_seconds => Some(self.cut(&round, 1, now)),
            None if round.delivery.lost_share() > OVERFLOWING_SHARE => None,
            None => Some(Verdict::Clear {
                delivered: round.delivery.bytes_per_second(),
                sent: round.delivery.sent_bytes_per_second(),
            }),
        }
    }

    fn finish_round(&mut self, now: f64) -> Option<RoundSample> {
        if self.round.receipts < ROUND_RECEIPTS || self.round.delivery.seconds < ROUND_SECONDS {
            return None;
        }
        let Round { delivery, least_seconds, sent_until, .. } = std::mem::take(&mut self.round);
        let round_trip_seconds = least_seconds?;
        // On a narrow path a packet's own length is a delay, of up to the time between two packets.
        let packet_seconds = delivery.seconds / delivery.packets as f64;
        Some(RoundSample {
            delivery,
            round_trip_seconds,
            queue_seconds: round_trip_seconds - self.base.seconds(round_trip_seconds, now),
            tolerated_seconds: TOLERATED_SECONDS + 2.0 * self.noise_seconds + packet_seconds,
            sent_until,
        })
    }

    fn cut(&mut self, round: &RoundSample, cuts: u32, now: f64) -> Verdict {
        let capacity = round.delivery.bytes_per_second();
        self.drain =
            Some(Drain { capacity, cuts, mark_seconds: round.round_trip_seconds, marked_at: now });
        round.congested(capacity)
    }

    fn judge_drain(&mut self, mut drain: Drain, round: &RoundSample, now: f64) -> Option<Verdict> {
        if round.queue_seconds < round.tolerated_seconds / 2.0 {
            return Some(Verdict::Drained { capacity: drain.capacity });
        }
        // A sender that has fallen quiet adds nothing to the queue, and does not measure the capacity.
        let is_quiet = round.delivery.sent_bytes_per_second() < USED_SHARE * drain.capacity;
        // Packets from before the cut go on filling the queue, and measure the capacity once more.
        if round.sent_until <= drain.marked_at {
            if !is_quiet {
                drain.capacity = (drain.capacity + round.delivery.bytes_per_second()) / 2.0;
            }
            drain.mark_seconds = round.round_trip_seconds;
            let verdict = round.congested(drain.capacity);
            self.drain = Some(drain);
            return Some(verdict);
        }
        let fall_seconds = drain.mark_seconds - round.round_trip_seconds;
        if fall_seconds > round.tolerated_seconds / 2.0 {
            drain.mark_seconds = round.round_trip_seconds;
            drain.marked_at = round.sent_until;
        }
        if round.sent_until - drain.marked_at < PATIENCE_SECONDS {
            self.drain = Some(drain);
            return None;
        }
        let is_growing = -fall_seconds > round.tolerated_seconds / 2.0;
        if is_growing && !is_quiet && drain.cuts < MOST_CUTS {
            return Some(self.cut(round, drain.cuts + 1, now));
        }
        self.base = Base { period_began_at: now, ..Base::default() };
        Some(Verdict::Mistaken)
    }
}

impl RoundSample {
    fn congested(&self, capacity: f64) -> Verdict {
        let share = (1.0 - self.queue_seconds / DRAIN_SECONDS).clamp(LEAST_SHARE, MOST_SHARE);
        Verdict::Congested { capacity, share, sent: self.delivery.sent_bytes_per_second() }
    }
}

impl Base {
    /// The base, as of a round with this shortest round trip.
    fn seconds(&mut self, round_trip_seconds: f64, now: f64) -> f64 {
        if now - self.period_began_at > BASE_PERIOD_SECONDS {
            self.last_period_seconds = self.this_period_seconds.take();
            self.period_began_at = now;
        }
        let periods = self.this_period_seconds.into_iter().chain(self.last_period_seconds);
        periods.fold(round_trip_seconds, math::min)
    }
}

fn lower(least: &mut Option<f64>, sample: f64) {
    *least = Some(least.map_or(sample, |least| math::min(least, sample)));
}
