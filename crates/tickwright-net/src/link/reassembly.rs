//! The receiving end of the reliable stream: putting segments back in order, and finding the messages.
//!
//! Segments may come late, twice or out of order. One that comes after a gap is held until the gap is
//! filled, and one that has come before is ignored. The segments that are in order make a stream of
//! bytes, in which each message follows its length. A message may span many segments.

use std::collections::BTreeMap;

use tickwright_core::Result;

use super::ack::{Ack, WINDOW_SEGMENTS};
use crate::error::malformed;
use crate::protocol::wire::Reader;

/// The memory that an empty buffer keeps. One message may have been a whole world.
const IDLE_CAPACITY_BYTES: usize = 4096;

#[derive(Default)]
pub struct ReceiveBuffer {
    first_missing: u64,
    /// The segments that came after a gap, by number.
    early: BTreeMap<u64, Vec<u8>>,
    /// What has come in order, of which the first `read_bytes` have been given out.
    stream: Vec<u8>,
    read_bytes: usize,
}

impl ReceiveBuffer {
    pub fn insert(&mut self, number: u64, bytes: &[u8]) -> Result {
        if number < self.first_missing {
            return Ok(());
        }
        if number - self.first_missing >= WINDOW_SEGMENTS as u64 {
            return Err(malformed("a segment is beyond the window"));
        }
        self.early.insert(number, bytes.to_vec());
        while let Some(next) = self.early.remove(&self.first_missing) {
            self.stream.extend(next);
            self.first_missing += 1;
        }
        Ok(())
    }

    /// The next message, if it is whole. One that says it is longer than `most_bytes` is an error at once,
    /// so that a peer cannot have it buffered.
    pub fn next_message(&mut self, most_bytes: usize) -> Result<Option<Vec<u8>>> {
        let mut input = Reader(&self.stream[self.read_bytes..]);
        if input.has_whole_number() {
            let length = input.size(most_bytes, "a message")?;
            if let Some(message) = input.0.split_off(..length) {
                self.read_bytes = self.stream.len() - input.0.len();
                return Ok(Some(message.to_vec()));
            }
        }
        // What has been read is dropped only now, so that a run of messages moves the rest once.
        self.stream.drain(..self.read_bytes);
        self.read_bytes = 0;
        if self.stream.is_empty() {
            self.stream.shrink_to(IDLE_CAPACITY_BYTES);
        }
        Ok(None)
    }

    pub fn write_ack(&self, out: &mut Vec<u8>) {
        Ack::write(self.first_missing, self.early.keys().copied(), out);
    }

    /// Panics if its bookkeeping is wrong.
    pub fn validate(&self) {
        let window = self.first_missing + 1..self.first_missing + WINDOW_SEGMENTS as u64;
        let are_early = self.early.keys().all(|number| window.contains(number));
        assert!(are_early, "a segment is held that is due, or is beyond the window");
        assert!(self.read_bytes <= self.stream.len(), "more was read than has come");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "a segment is held that is due"]
    fn validation_finds_a_segment_that_was_passed_over() {
        let mut buffer = ReceiveBuffer::default();
        buffer.insert(1, &[7]).unwrap();
        buffer.first_missing = 1;
        buffer.validate();
    }
}
