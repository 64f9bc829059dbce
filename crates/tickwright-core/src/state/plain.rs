//! Encoding and decoding plain data in bulk.

use super::Field;
use super::decoder::Decoder;
use crate::error::Result;

/// Whether a type always encodes to the same number of bytes, and what those are of.
#[derive(Clone, Copy)]
pub struct Plain {
    size: Option<usize>,
    /// The kinds of scalar in it, as a set of bits.
    scalars: u8,
}

const INTEGER: u8 = 1;
const F32: u8 = 4;
const F64: u8 = 8;

impl Plain {
    /// A type whose size varies.
    pub const NO: Self = Self { size: None, scalars: 0 };
    /// A type with no fields.
    pub const EMPTY: Self = Self { size: Some(0), scalars: 0 };

    pub(super) const fn integer(size: usize) -> Self {
        Self { size: Some(size), scalars: INTEGER }
    }

    pub(super) const fn float(size: usize) -> Self {
        Self { size: Some(size), scalars: if size == 4 { F32 } else { F64 } }
    }

    /// This, followed by `next`.
    pub const fn and(self, next: Self) -> Self {
        let (Some(size), Some(more)) = (self.size, next.size) else { return Self::NO };
        Self { size: Some(size + more), scalars: self.scalars | next.scalars }
    }

    /// How many bytes each value has, unless that varies.
    pub(crate) const fn size(self) -> Option<usize> {
        self.size
    }

    /// Whether its scalars are all integers, or all floats of one width.
    pub(crate) const fn is_of_one_kind(self) -> bool {
        matches!(self.scalars, INTEGER | F32 | F64)
    }

    pub(super) const fn times(self, count: usize) -> Self {
        let Some(size) = self.size else { return Self::NO };
        Self { size: Some(size * count), ..self }
    }
}

/// Where pages are encoded. Plain data is written over what is there, so its buffer is never cleared.
#[derive(Default)]
pub struct Buffers {
    plain: Vec<u8>,
    varied: Vec<u8>,
}

impl Buffers {
    /// One value's canonical bytes.
    #[inline]
    pub(crate) fn encode<T: Field>(&mut self, value: &T) -> &[u8] {
        encode_all(std::slice::from_ref(value), self)
    }
}

/// The canonical bytes of each of `values`.
#[inline]
pub(crate) fn encode_all<'b, T: Field>(
    values: &[T],
    Buffers { plain: buffer, varied }: &'b mut Buffers,
) -> &'b [u8] {
    let Some(size) = T::PLAIN.size else {
        varied.clear();
        values.iter().for_each(|value| value.encode(varied));
        return varied;
    };
    let length = size * values.len();
    if buffer.len() < length {
        buffer.resize(length, 0);
    }
    let body = &mut buffer[..length];
    let (groups, rest) = values.as_chunks();
    let grouped = groups.as_flattened();
    let (front, back) = body.split_at_mut(size * grouped.len());
    put_each(grouped, front, has_no_nan(groups));
    put_each(rest, back, false);
    body
}

/// Adds the `count` values that `bytes` have to be to `values`.
#[inline]
pub(crate) fn decode_all<T: Field>(bytes: &[u8], count: usize, values: &mut Vec<T>) -> Result {
    match T::PLAIN.size {
        // With each value's length known while compiling, no check of it is left to run.
        Some(size @ 1..) if size * count == bytes.len() => {
            bytes.chunks_exact(size).try_for_each(|bytes| {
                T::decode(&mut Decoder::new(bytes)).map(|value| values.push(value))
            })
        }
        _ => Decoder::whole(bytes, |input| {
            (0..count).try_for_each(|_| T::decode(input).map(|value| values.push(value)))
        }),
    }
}

/// If `raw`, NaNs are left as they are, and the loop is a plain copy.
#[inline(always)]
fn put_each<T: Field>(values: &[T], out: &mut [u8], raw: bool) {
    let size = T::PLAIN.size.unwrap_or(1).max(1);
    for (value, mut out) in values.iter().zip(out.chunks_exact_mut(size)) {
        value.put_plain(&mut out, raw);
    }
}

/// Whether some plain values are known to have no NaN.
#[inline]
fn has_no_nan<T: Field>(groups: &[[T; 4]]) -> bool {
    let mut nans = NanSearch::default();
    for group in groups {
        nans.look_through(group);
    }
    !nans.has_found()
}

/// Looks for NaNs in bulk, among values whose scalars are [of one kind](Plain::is_of_one_kind).
/// In others it always finds one.
#[derive(Default)]
pub(crate) struct NanSearch {
    lanes: [i32; 4],
}

impl NanSearch {
    const MOST_GROUP_BYTES: usize = 512;

    /// Four values fill whole vector registers, whatever their size.
    #[inline(always)]
    pub fn look_through<T: Field>(&mut self, group: &[T; 4]) {
        match const { T::PLAIN.scalars } {
            INTEGER => {}
            F32 => self.look_for(group, |bytes| f32::from_le_bytes(bytes).is_nan()),
            F64 => self.look_for(group, |bytes| f64::from_le_bytes(bytes).is_nan()),
            _ => self.lanes[0] = -1,
        }
    }

    #[inline(always)]
    fn look_for<T: Field, const N: usize>(&mut self, group: &[T; 4], is_nan: fn([u8; N]) -> bool) {
        // The copy is optimised away.
        let mut bytes = [0; Self::MOST_GROUP_BYTES];
        let Some(bytes) = bytes.get_mut(..4 * T::PLAIN.size.unwrap_or(0)) else {
            self.lanes[0] = -1;
            return;
        };
        let mut unwritten = &mut bytes[..];
        for value in group {
            value.put_plain(&mut unwritten, true);
        }
        for floats in bytes.as_chunks::<N>().0.as_chunks::<4>().0 {
            for (lane, float) in self.lanes.iter_mut().zip(floats) {
                *lane |= -i32::from(is_nan(*float));
            }
        }
    }

    #[inline(always)]
    pub fn has_found(&self) -> bool {
        self.lanes != [0; 4]
    }
}

/// Writes `bytes` to the front of `out`, and moves `out` past them.
#[inline(always)]
pub(super) fn put<const N: usize>(out: &mut &mut [u8], bytes: [u8; N]) {
    let (front, rest) = std::mem::take(out).split_at_mut(N);
    front.copy_from_slice(&bytes);
    *out = rest;
}
