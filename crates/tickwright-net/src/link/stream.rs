//! The reliable half of a link: messages end to end, cut into numbered segments that are sent until
//! they are acknowledged.

use std::collections::{BTreeMap, VecDeque};

use tickwright_core::Result;

use crate::error::malformed;
use crate::protocol::wire::{Reader, put};

/// How many segments may be unacknowledged.
const WINDOW: usize = 512;
/// The most bytes in an acknowledgement.
pub const ACK_BYTES: usize = 11 + WINDOW / 8;

pub struct Segment {
    pub bytes: Vec<u8>,
    pub sent_at: Option<f64>,
    is_acknowledged: bool,
}

#[derive(Default)]
pub struct Outgoing {
    /// What has yet to be cut into segments.
    waiting: VecDeque<u8>,
    /// The longest message since nothing was.
    pub longest: usize,
    /// From the number `first` on.
    segments: VecDeque<Segment>,
    first: u64,
    /// The bytes that have ever been pushed, and those of the segments before `first`.
    pushed_bytes: u64,
    delivered_bytes: u64,
}

impl Outgoing {
    pub fn push(&mut self, message: &[u8]) {
        let mut length = Vec::new();
        put(&mut length, message.len() as u64);
        self.longest = self.longest.max(message.len());
        self.pushed_bytes += (length.len() + message.len()) as u64;
        self.waiting.extend(length);
        self.waiting.extend(message);
    }

    /// The bytes that have yet to be sent for the first time.
    pub fn backlog(&self) -> usize {
        self.waiting.len()
    }

    pub fn is_delivered(&self) -> bool {
        self.waiting.is_empty() && self.segments.is_empty()
    }

    /// Whether at least half of the window is free.
    pub fn is_window_open(&self) -> bool {
        self.segments.len() <= WINDOW / 2
    }

    /// Panics if its bookkeeping is wrong. No segment is longer than `size`.
    pub fn validate(&self, size: usize) {
        assert!(self.segments.len() <= WINDOW, "more segments are in flight than the window holds");
        let mut held_bytes = self.waiting.len();
        for segment in &self.segments {
            assert!((1..=size).contains(&segment.bytes.len()), "a segment is empty or too long");
            held_bytes += segment.bytes.len();
        }
        let accounted = self.delivered_bytes + held_bytes as u64;
        assert_eq!(accounted, self.pushed_bytes, "bytes of messages were lost or made up");
    }

    /// Cuts segments of this size, for as long as there is room and `may` allows their bytes.
    pub fn cut(&mut self, size: usize, mut may: impl FnMut(usize) -> bool) {
        while !self.waiting.is_empty()
            && self.segments.len() < WINDOW
            && may(size.min(self.waiting.len()))
        {
            let bytes = self.waiting.drain(..size.min(self.waiting.len())).collect();
            self.segments.push_back(Segment { bytes, sent_at: None, is_acknowledged: false });
        }
        if self.waiting.is_empty() {
            self.waiting.shrink_to(4096);
            self.longest = 0;
        }
    }

    /// Each with its number, oldest first.
    pub fn unacknowledged(&mut self) -> impl DoubleEndedIterator<Item = (u64, &mut Segment)> {
        let numbered =
            self.segments.iter_mut().enumerate().map(|(at, own)| (self.first + at as u64, own));
        numbered.filter(|(_, segment)| !segment.is_acknowledged)
    }

    pub fn read_ack(&mut self, input: &mut Reader<'_>) -> Result {
        let (wanted, length) = (input.number()?, input.size(WINDOW / 8, "an acknowledgement")?);
        let beyond = input.take(length)?;
        if wanted > self.first + self.segments.len() as u64 {
            return Err(malformed("it acknowledged what was never sent"));
        }
        for (number, segment) in self.unacknowledged() {
            let has_bit =
                |at: u64| beyond.get(at as usize / 8).is_some_and(|byte| byte >> (at % 8) & 1 != 0);
            segment.is_acknowledged = number.checked_sub(wanted).is_none_or(has_bit);
        }
        while self.first < wanted
            && let Some(segment) = self.segments.pop_front()
        {
            debug_assert!(segment.is_acknowledged, "a segment was let go before it had arrived");
            self.delivered_bytes += segment.bytes.len() as u64;
            self.first += 1;
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Incoming {
    /// The number of the segment that is wanted next, and those that have come before their turn.
    wanted: u64,
    early: BTreeMap<u64, Vec<u8>>,
    /// What has come in order, of which the first `read` bytes have been given out.
    bytes: Vec<u8>,
    read: usize,
}

impl Incoming {
    pub fn insert(&mut self, number: u64, bytes: &[u8]) -> Result {
        match number.checked_sub(self.wanted) {
            None => {}
            Some(ahead) if ahead < WINDOW as u64 => _ = self.early.insert(number, bytes.to_vec()),
            Some(_) => return Err(malformed("a segment is beyond the window")),
        }
        while let Some(next) = self.early.remove(&self.wanted) {
            self.bytes.extend(next);
            self.wanted += 1;
        }
        Ok(())
    }

    /// The next message, if it is whole. One that says it is longer than `most` is an error at once.
    pub fn next(&mut self, most: usize) -> Result<Option<Vec<u8>>> {
        let mut input = Reader(&self.bytes[self.read..]);
        let has_length = input.0.len() >= 10 || input.0.iter().any(|byte| *byte < 0x80);
        let length = has_length.then(|| input.size(most, "a message")).transpose()?;
        let Some(message) = length.and_then(|length| input.0.split_off(..length)) else {
            self.bytes.drain(..std::mem::take(&mut self.read));
            if self.bytes.is_empty() {
                self.bytes.shrink_to(4096);
            }
            return Ok(None);
        };
        self.read = self.bytes.len() - input.0.len();
        Ok(Some(message.to_vec()))
    }

    /// Panics if its bookkeeping is wrong.
    pub fn validate(&self) {
        let window = self.wanted + 1..self.wanted + WINDOW as u64;
        let are_early = self.early.keys().all(|number| window.contains(number));
        assert!(are_early, "a segment is held that is due, or is beyond the window");
        assert!(self.read <= self.bytes.len(), "more was read than has come");
    }

    /// The segment that is wanted, and a bit for each from there on that has come.
    pub fn write_ack(&self, out: &mut Vec<u8>) {
        let length =
            self.early.last_key_value().map_or(0, |(last, _)| (last - self.wanted) / 8 + 1);
        put(out, self.wanted);
        put(out, length);
        let start = out.len();
        out.resize(start + length as usize, 0);
        for at in self.early.keys().map(|number| (number - self.wanted) as usize) {
            out[start + at / 8] |= 1 << (at % 8);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "lost or made up"]
    fn validation_finds_a_segment_that_has_gone_missing() {
        let mut outgoing = Outgoing::default();
        outgoing.push(&[7; 250]);
        outgoing.cut(100, |_| true);
        outgoing.segments.pop_back();
        outgoing.validate(100);
    }

    #[test]
    #[should_panic = "a segment is held that is due"]
    fn validation_finds_a_segment_that_was_passed_over() {
        let mut incoming = Incoming::default();
        incoming.insert(1, &[7]).unwrap();
        incoming.wanted = 1;
        incoming.validate();
    }
}
