//! Encoding plain data in bulk.

use super::Field;

/// Whether a type always encodes to the same number of bytes, and where its floats can lie.
#[derive(Clone, Copy)]
pub struct Plain {
    size: Option<usize>,
    /// Whether there is an `f32`, and whether there is an `f64`.
    floats: [bool; 2],
    /// Whether every float starts on a multiple of four bytes.
    aligned: bool,
}

impl Plain {
    /// A type whose size varies.
    pub const NO: Self = Self { size: None, ..Self::EMPTY };
    /// A type with no fields.
    pub const EMPTY: Self = Self { size: Some(0), floats: [false; 2], aligned: true };

    pub(super) const fn integer(size: usize) -> Self {
        Self { size: Some(size), ..Self::EMPTY }
    }

    pub(super) const fn float(size: usize) -> Self {
        Self { size: Some(size), floats: [size == 4, size == 8], aligned: true }
    }

    /// This, followed by `next`.
    pub const fn and(self, next: Self) -> Self {
        let (Some(size), Some(more)) = (self.size, next.size) else { return Self::NO };
        Self {
            size: Some(size + more),
            floats: [self.floats[0] || next.floats[0], self.floats[1] || next.floats[1]],
            aligned: self.aligned && next.aligned && (size % 4 == 0 || !next.has_floats()),
        }
    }

    pub(super) const fn times(self, count: usize) -> Self {
        let Some(size) = self.size else { return Self::NO };
        let aligned = self.aligned && (size % 4 == 0 || !self.has_floats());
        Self { size: Some(size * count), floats: self.floats, aligned }
    }

    const fn has_floats(self) -> bool {
        self.floats[0] || self.floats[1]
    }
}

/// The canonical bytes of `values`, one after another, built in `buffer`.
///
/// Plain data is copied as it is, which compiles to a block copy, and then searched for NaNs as a
/// flat run of words, which vectorises. Only a page that may hold one goes field by field.
pub(crate) fn encode_all<'b, T: Field>(values: &[T], buffer: &'b mut Vec<u8>) -> &'b [u8] {
    if let Plain { size: Some(size), floats, aligned: true } = T::PLAIN.times(1) {
        let length = size * values.len();
        if buffer.len() < length {
            buffer.resize(length, 0);
        }
        if size > 0 {
            for (value, mut out) in values.iter().zip(buffer[..length].chunks_exact_mut(size)) {
                value.put_plain(&mut out);
            }
        }
        if !may_hold_nan(&buffer[..length], floats) {
            return &buffer[..length];
        }
    }
    buffer.clear();
    values.iter().for_each(|value| value.encode(buffer));
    buffer
}

/// An integer that looks like a NaN only costs time.
#[inline]
fn may_hold_nan(bytes: &[u8], floats: [bool; 2]) -> bool {
    // The exponent of an `f64` lies in its upper word, and covers that of an `f32`.
    let least = match floats {
        [false, false] => return false,
        [true, _] => 0x7f80_0001,
        [false, true] => 0x7ff0_0000,
    };
    let (words, _) = bytes.as_chunks();
    // Adding the distance to the sign bit carries into it for exactly the words from `least` up.
    let carry = |word: &[u8; 4]| (u32::from_le_bytes(*word) & 0x7fff_ffff) + (0x8000_0000 - least);
    words.iter().fold(0, |any, word| any | carry(word)) >> 31 != 0
}

/// Writes `bytes` to the front of `out`, and moves `out` past them.
#[inline(always)]
pub(super) fn put<const N: usize>(out: &mut &mut [u8], bytes: [u8; N]) {
    let (front, rest) = std::mem::take(out).split_at_mut(N);
    front.copy_from_slice(&bytes);
    *out = rest;
}
