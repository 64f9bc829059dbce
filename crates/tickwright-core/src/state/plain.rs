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

/// `header`, then the canonical bytes of each of `values`.
#[inline]
pub(crate) fn encode_all<'b, T: Field, const N: usize>(
    header: &[u8; N],
    values: &[T],
    Buffers { plain: buffer, varied }: &'b mut Buffers,
) -> &'b [u8] {
    let Plain { size: Some(size), scalars } = T::PLAIN else {
        varied.clear();
        varied.extend_from_slice(header);
        values.iter().for_each(|value| value.encode(varied));
        return varied;
    };
    let length = N + size * values.len();
    if buffer.len() < length {
        buffer.resize(length, 0);
    }
    let (front, body) = buffer[..length].split_at_mut(N);
    front.copy_from_slice(header);
    let is_done = match scalars {
        F32 => put_raw(values, body, |bytes| f32::from_le_bytes(bytes).is_nan()),
        F64 => put_raw(values, body, |bytes| f64::from_le_bytes(bytes).is_nan()),
        INTEGER => put_raw(values, body, |_: [u8; 1]| false),
        _ => size == 0,
    };
    if !is_done {
        put_each(values, body);
    }
    &buffer[..length]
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

#[inline(always)]
fn put_each<T: Field>(values: &[T], out: &mut [u8]) {
    for (value, mut out) in
        values.iter().zip(out.chunks_exact_mut(T::PLAIN.size.unwrap_or(1).max(1)))
    {
        value.put_plain(&mut out, false);
    }
}

/// Copies values that are all integers, or all floats of `N` bytes, as they are, and says whether none was a NaN.
///
/// Eight values fill whole vector registers whatever their size, and one comparison finds a NaN
/// in either of two. It is never inlined, so that the compiler knows that the slices are apart.
#[inline(never)]
fn put_raw<T: Field, const N: usize>(
    values: &[T],
    out: &mut [u8],
    is_nan: impl Fn([u8; N]) -> bool,
) -> bool {
    let group_size = 8 * T::PLAIN.size.unwrap_or(1).max(1);
    let (groups, rest) = values.as_chunks::<8>();
    let (front, back) = out.split_at_mut(groups.len() * group_size);
    let mut nans = [0; 4];
    for (group, out) in groups.iter().zip(front.chunks_exact_mut(group_size)) {
        let mut unwritten = &mut out[..];
        group.iter().for_each(|value| value.put_plain(&mut unwritten, true));
        for floats in out.as_chunks::<N>().0.as_chunks::<8>().0 {
            for lane in 0..4 {
                nans[lane] |= -i32::from(is_nan(floats[lane]) | is_nan(floats[lane + 4]));
            }
        }
    }
    put_each(rest, back);
    nans == [0; 4]
}

/// Writes `bytes` to the front of `out`, and moves `out` past them.
#[inline(always)]
pub(super) fn put<const N: usize>(out: &mut &mut [u8], bytes: [u8; N]) {
    let (front, rest) = std::mem::take(out).split_at_mut(N);
    front.copy_from_slice(&bytes);
    *out = rest;
}
