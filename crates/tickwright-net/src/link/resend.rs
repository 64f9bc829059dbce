//! The sending end of the reliable stream: segments are kept, and resent, until they are acknowledged.
//!
//! Messages are laid end to end, each after its length. As the pace allows, the front of that stream is
//! cut into numbered segments, each of which fits a packet. A lost segment is made good in two ways:
//!
//! - It is *resent* when the peer has had a later packet, and has not acknowledged it in the time that the
//!   round trip can explain. So nothing is resent into a link that is down, or behind itself in a queue. For
//!   a segment that keeps being lost the time doubles.
//! - Before that it may be *repeated*, in the spare room of a packet that is going anyway. A lost command
//!   or tick is small, so it mostly arrives with the next packet, and not a round trip later. The more a
//!   link loses, the more often a segment is repeated.

use std::collections::VecDeque;

use tickwright_core::{Result, math};

use super::ACK_DELAY_SECONDS;
use super::ack::{Ack, WINDOW_SEGMENTS};
use super::packet::{Frame, Packer};
use super::round_trip::RoundTripEstimator;
use crate::error::malformed;
use crate::protocol::wire::put;
use crate::rate_limit::TokenBucket;

/// The most bytes of a packet that go on repeats.
const REPEATED_BYTES: usize = 256;
/// The memory that an empty buffer keeps. One message may have been a whole world.
const IDLE_CAPACITY_BYTES: usize = 4096;

/// A segment is repeated until there is no more than this chance that every copy is lost, within bounds.
const ACCEPTED_LOSS: f64 = 0.001;
const MOST_REPEATS: u32 = 6;
/// So many resends of a segment are put down to chance. Each one after them doubles its timeout, up to a bound.
const PROMPT_RESENDS: u32 = 2;
const LONGEST_BACKOFF_SECONDS: f64 = 2.0;

/// How long a segment goes unacknowledged before it is resent. It is the retransmission timeout of RFC
/// 6298, plus time for the peer to hold its acknowledgement back and for both sides' frames to come round.
pub fn timeout_seconds(round_trip: &RoundTripEstimator) -> f64 {
    round_trip.smoothed_seconds() + 4.0 * round_trip.jitter_seconds() + 3.0 * ACK_DELAY_SECONDS
}

/// How often to repeat a segment, on a link that loses this share of its packets.
fn repeats_needed(loss: f64) -> u32 {
    let mut repeats = 1;
    let mut chance_of_loss = loss * loss;
    while chance_of_loss > ACCEPTED_LOSS && repeats < MOST_REPEATS {
        repeats += 1;
        chance_of_loss *= loss;
    }
    repeats
}

/// What the segments of one flush may take.
pub struct Allowance<'a> {
    pub now: f64,
    /// The owner's limit on reliable messages.
    pub pace: &'a mut TokenBucket,
    /// What congestion leaves. A segment goes whole, so the last may overdraw it.
    pub most_bytes: f64,
    pub spent_bytes: usize,
}

impl Allowance<'_> {
    fn spend(&mut self, bytes: usize) -> bool {
        let has_room = (self.spent_bytes as f64) < self.most_bytes;
        let may_go = has_room && self.pace.spend(self.now, bytes as f64);
        if may_go {
            self.spent_bytes += bytes;
        }
        may_go
    }
}

#[derive(Default)]
pub struct SendBuffer {
    /// The part of the stream that has yet to be cut into segments.
    unsent: VecDeque<u8>,
    /// The longest message that has been pushed since `unsent` was last empty.
    longest_message_bytes: usize,
    /// The segments from the oldest unacknowledged one on. Their numbers run on without a gap.
    in_flight: VecDeque<Segment>,
    next_number: u64,
    /// For [`validate`](Self::validate): the bytes ever pushed, and those that have left `in_flight`.
    pushed_bytes: u64,
    delivered_bytes: u64,
}

struct Segment {
    number: u64,
    bytes: Vec<u8>,
    /// When it was last sent or resent. A repeat does not count.
    sent_at: f64,
    resends: u32,
    /// Since it was last sent or resent.
    repeats: u32,
    is_acknowledged: bool,
}

impl Segment {
    /// Its own timeout, on a link that has this one.
    fn backed_off_seconds(&self, timeout_seconds: f64) -> f64 {
        let doublings = self.resends.saturating_sub(PROMPT_RESENDS).min(16);
        let doubled = timeout_seconds * f64::from(1 << doublings);
        math::max(math::min(doubled, LONGEST_BACKOFF_SECONDS), timeout_seconds)
    }

    /// Whether it is due to be resent. The peer is known to have had a packet sent at `confirmed_until`.
    fn is_lost(&self, now: f64, confirmed_until: f64, timeout_seconds: f64) -> bool {
        let is_passed_over = !self.is_acknowledged && self.sent_at < confirmed_until;
        is_passed_over && now - self.sent_at > self.backed_off_seconds(timeout_seconds)
    }

    fn frame(&self) -> Frame<'_> {
        Frame::Segment { number: self.number, bytes: &self.bytes }
    }
}

impl SendBuffer {
    pub fn push(&mut self, message: &[u8]) {
        let mut length = Vec::new();
        put(&mut length, message.len() as u64);
        self.longest_message_bytes = self.longest_message_bytes.max(message.len());
        self.pushed_bytes += (length.len() + message.len()) as u64;
        self.unsent.extend(length);
        self.unsent.extend(message);
    }

    /// The bytes that have yet to be sent for the first time.
    pub fn backlog(&self) -> usize {
        self.unsent.len()
    }

    pub fn backlog_besides_longest(&self) -> usize {
        self.unsent.len().saturating_sub(self.longest_message_bytes)
    }

    pub fn is_delivered(&self) -> bool {
        self.unsent.is_empty() && self.in_flight.is_empty()
    }

    /// Whether at least half of the window is free.
    pub fn is_window_open(&self) -> bool {
        self.in_flight.len() <= WINDOW_SEGMENTS / 2
    }

    /// The bytes that [`resend_lost`](Self::resend_lost) would send, if it were allowed to.
    pub fn lost_bytes(&self, now: f64, confirmed_until: f64, timeout_seconds: f64) -> usize {
        let is_lost = |segment: &&Segment| segment.is_lost(now, confirmed_until, timeout_seconds);
        self.in_flight.iter().filter(is_lost).map(|segment| segment.bytes.len()).sum()
    }

    /// Resends the segments that are lost, oldest first, as far as is allowed. The peer is known to have had
    /// a packet that was sent at `confirmed_until`.
    pub fn resend_lost(
        &mut self,
        confirmed_until: f64,
        timeout_seconds: f64,
        allowance: &mut Allowance<'_>,
        packer: &mut Packer,
    ) {
        let now = allowance.now;
        for segment in &mut self.in_flight {
            let is_lost = segment.is_lost(now, confirmed_until, timeout_seconds);
            if is_lost && allowance.spend(segment.bytes.len()) {
                segment.sent_at = now;
                segment.resends += 1;
                segment.repeats = 0;
                packer.add(segment.frame());
            }
        }
    }

    /// Cuts new segments of up to `most_bytes` and sends them, as far as the window and the allowance go.
    pub fn send_new(
        &mut self,
        most_bytes: usize,
        allowance: &mut Allowance<'_>,
        packer: &mut Packer,
    ) {
        while !self.unsent.is_empty() && self.in_flight.len() < WINDOW_SEGMENTS {
            let length = most_bytes.min(self.unsent.len());
            if !allowance.spend(length) {
                break;
            }
            let segment = Segment {
                number: self.next_number,
                bytes: self.unsent.drain(..length).collect(),
                sent_at: allowance.now,
                resends: 0,
                repeats: 0,
                is_acknowledged: false,
            };
            packer.add(segment.frame());
            self.in_flight.push_back(segment);
            self.next_number += 1;
        }
        if self.unsent.is_empty() {
            self.unsent.shrink_to(IDLE_CAPACITY_BYTES);
            self.longest_message_bytes = 0;
        }
    }

    /// Repeats unacknowledged segments in the last packet, newest first, for a link that loses this share of
    /// its packets. It never causes a packet, and so is not charged to the pace.
    pub fn repeat_in_spare_room(&mut self, now: f64, loss: f64, packer: &mut Packer) {
        let Some(spare_bytes) = packer.spare_bytes() else { return };
        let mut spare_bytes = spare_bytes.min(REPEATED_BYTES);
        let repeats = repeats_needed(loss);
        for segment in self.in_flight.iter_mut().rev() {
            let has_just_gone = segment.sent_at == now;
            if segment.is_acknowledged || has_just_gone || segment.repeats >= repeats {
                continue;
            }
            let frame = segment.frame();
            if frame.most_bytes() > spare_bytes {
                break;
            }
            spare_bytes -= frame.most_bytes();
            packer.add(frame);
            segment.repeats += 1;
        }
    }

    /// Takes the peer's word on what has arrived. An old acknowledgement takes nothing back.
    pub fn acknowledge(&mut self, ack: &Ack<'_>) -> Result {
        if ack.first_missing > self.next_number {
            return Err(malformed("it acknowledged what was never sent"));
        }
        for segment in &mut self.in_flight {
            if ack.covers(segment.number) {
                segment.is_acknowledged = true;
            }
        }
        // The window moves only up to the first gap, since the peer's does.
        while let Some(oldest) = self.in_flight.pop_front_if(|old| old.number < ack.first_missing) {
            debug_assert!(oldest.is_acknowledged, "a segment was let go before it had arrived");
            self.delivered_bytes += oldest.bytes.len() as u64;
        }
        Ok(())
    }

    /// Panics if its bookkeeping is wrong. No segment may be longer than `most_bytes`.
    pub fn validate(&self, most_bytes: usize) {
        let in_flight = self.in_flight.len();
        assert!(in_flight <= WINDOW_SEGMENTS, "more segments are in flight than the window holds");
        let mut held_bytes = self.unsent.len();
        for Segment { bytes, .. } in &self.in_flight {
            assert!((1..=most_bytes).contains(&bytes.len()), "a segment is empty or too long");
            held_bytes += bytes.len();
        }
        let accounted = self.delivered_bytes + held_bytes as u64;
        assert_eq!(accounted, self.pushed_bytes, "bytes of messages were lost or made up");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "lost or made up"]
    fn validation_finds_a_segment_that_has_gone_missing() {
        let mut buffer = SendBuffer::default();
        buffer.push(&[7; 250]);
        let pace = &mut TokenBucket::new(1e6, 1e6);
        let mut allowance = Allowance { now: 0.0, pace, most_bytes: 1e6, spent_bytes: 0 };
        buffer.send_new(100, &mut allowance, &mut Packer::new(1000));
        buffer.in_flight.pop_back();
        buffer.validate(100);
    }
}
