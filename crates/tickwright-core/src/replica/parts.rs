//! The form of a record: a header of one word, and then parts.
//!
//! A part is a column's place, a length, and that many canonical bytes, padded to whole words. So a
//! float is at the same word from tick to tick, which is what makes records cheap to send as
//! differences.

use std::ops::Range;

use crate::error::error;
use crate::{Field, Result};

/// The bytes before a record's first part.
pub const HEADER_BYTES: usize = 4;
/// Where the origin is in an entity's record, of which it is the first part.
pub const ORIGIN_BYTES: Range<usize> = 8..16;
/// A part's length is written in a word of its own from this on.
pub(super) const LONG: usize = u16::MAX as usize;

/// Where one part is in its record.
#[derive(Clone)]
pub struct Part {
    /// Its column's place in the layout.
    pub place: u16,
    /// Its value, without the padding.
    pub bytes: Range<usize>,
}

/// The parts of a record, in order. They end early if it is malformed.
#[derive(Clone)]
pub struct Parts<'a> {
    record: &'a [u8],
    next: usize,
}

impl<'a> Parts<'a> {
    /// From the first.
    #[inline]
    pub fn of(record: &'a [u8]) -> Self {
        Self { record, next: HEADER_BYTES }
    }

    /// It is an error if they have ended before the record has.
    #[inline]
    pub(super) fn finish(self) -> Result {
        if self.next == self.record.len() {
            return Ok(());
        }
        Err(error!(Data, "a record ends in the middle of a part"))
    }

    #[inline]
    fn word_at(&self, at: usize) -> Option<u32> {
        self.record.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
    }
}

impl Iterator for Parts<'_> {
    type Item = Part;

    #[inline]
    fn next(&mut self) -> Option<Part> {
        let word = self.word_at(self.next)?;
        let mut start = self.next + 4;
        let mut length = (word >> 16) as usize;
        if length == LONG {
            length = self.word_at(start)? as usize;
            start += 4;
        }
        let end = start.checked_add(length).filter(|end| *end <= self.record.len())?;
        self.next = end.next_multiple_of(4);
        Some(Part { place: word as u16, bytes: start..end })
    }
}

/// Adds a part to a record, unless `write` says that there is none.
pub fn put_part(place: u16, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>) -> bool) {
    let start = out.len();
    (place, 0u16).encode(out);
    if !write(out) {
        return out.truncate(start);
    }
    let length = out.len() - start - 4;
    out[start + 2..start + 4].copy_from_slice(&(length.min(LONG) as u16).to_le_bytes());
    if length >= LONG {
        out.splice(start + 4..start + 4, (length as u32).to_le_bytes());
    }
    out.resize(out.len().next_multiple_of(4), 0);
}
