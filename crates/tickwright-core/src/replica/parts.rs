//! The form of a record: a header of one word, and then parts.
//!
//! A part is a column's place, a length, and that many canonical bytes, padded to whole words. So a
//! float is at the same word from tick to tick, which is what makes records cheap to send as
//! differences.

use std::ops::Range;

use crate::Field;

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

    #[inline]
    fn word(&mut self) -> Option<u32> {
        let word = self.record.get(self.next..)?.first_chunk()?;
        self.next += word.len();
        Some(u32::from_le_bytes(*word))
    }
}

impl Iterator for Parts<'_> {
    type Item = Part;

    #[inline]
    fn next(&mut self) -> Option<Part> {
        let word = self.word()?;
        let mut length = (word >> 16) as usize;
        if length == LONG {
            length = self.word()? as usize;
        }
        let start = self.next;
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
