//! The selective acknowledgement, which tells a sender which segments have arrived.
//!
//! It names the first segment that is missing, so all before that have arrived. A bitmap then has a bit
//! for each segment from there on, set for those that came early. Every packet carries the whole of it, so
//! a lost acknowledgement is made good by the next.

use tickwright_core::Result;

use crate::protocol::wire::{Reader, put};

/// How many segments may be in flight from the first unacknowledged one. It bounds the bitmap, and what
/// a receiver has to hold out of order.
pub const WINDOW_SEGMENTS: usize = 512;

pub struct Ack<'a> {
    pub first_missing: u64,
    /// Bit 0 of byte 0 is for `first_missing`. Zeros at the end are left out.
    bitmap: &'a [u8],
}

impl<'a> Ack<'a> {
    /// A number, the bitmap's length, and the bitmap.
    pub const MOST_BYTES: usize = 11 + WINDOW_SEGMENTS / 8;

    /// `early` has the numbers of the segments that came after a gap, in rising order.
    pub fn write(
        first_missing: u64,
        early: impl DoubleEndedIterator<Item = u64> + Clone,
        out: &mut Vec<u8>,
    ) {
        let bitmap_bytes = match early.clone().next_back() {
            Some(last) => (last - first_missing) / 8 + 1,
            None => 0,
        };
        put(out, first_missing);
        put(out, bitmap_bytes);
        let start = out.len();
        out.resize(start + bitmap_bytes as usize, 0);
        for number in early {
            let bit = (number - first_missing) as usize;
            out[start + bit / 8] |= 1 << (bit % 8);
        }
    }

    pub fn read(input: &mut Reader<'a>) -> Result<Self> {
        let first_missing = input.number()?;
        let bitmap_bytes = input.size(WINDOW_SEGMENTS / 8, "an acknowledgement")?;
        Ok(Self { first_missing, bitmap: input.take(bitmap_bytes)? })
    }

    /// Whether it says that this segment has arrived.
    pub fn covers(&self, number: u64) -> bool {
        let Some(bit) = number.checked_sub(self.first_missing) else { return true };
        let byte = self.bitmap.get(bit as usize / 8);
        byte.is_some_and(|byte| byte >> (bit % 8) & 1 != 0)
    }
}
