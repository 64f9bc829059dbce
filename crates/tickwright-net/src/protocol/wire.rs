//! Variable-length numbers, and reading bytes that cannot be trusted.
//!
//! A number is written seven bits to the byte, low bits first, with the top bit set on every byte but the
//! last (LEB128). So the small numbers that most messages are made of take one byte. A [`Reader`] checks
//! each length against what is there and against a limit, so a peer's bytes can cause an error, but never a
//! panic or a large allocation.

use tickwright_core::Result;

use crate::error::{error, malformed};

/// Adds a variable-length number.
#[inline]
pub fn put(out: &mut Vec<u8>, number: u64) {
    let mut rest = number;
    while rest >= 0x80 {
        out.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    out.push(rest as u8);
}

pub fn put_all<const N: usize>(out: &mut Vec<u8>, numbers: [u64; N]) {
    for number in numbers {
        put(out, number);
    }
}

/// Maps 0, -1, 1, -2 and so on to 0, 1, 2, 3.
#[inline]
pub fn zigzag(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}

#[inline]
pub fn unzigzag(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

/// The bytes that have yet to be read.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        self.array().map(|[byte]| byte)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or_else(cut_short)?;
        self.0 = rest;
        Ok(*bytes)
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(cut_short)
    }

    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(malformed("a number does not end"))
    }

    /// Whether [`number`](Self::number) would not run out of bytes, for a stream of which more may come.
    pub fn has_whole_number(&self) -> bool {
        const LONGEST_NUMBER_BYTES: usize = 10;
        self.0.len() >= LONGEST_NUMBER_BYTES || self.0.iter().any(|byte| *byte < 0x80)
    }

    /// A length or a count, which is checked before anything is allocated for it.
    pub fn size(&mut self, most: usize, of: &str) -> Result<usize> {
        match self.number()? {
            size if size <= most as u64 => Ok(size as usize),
            size => Err(error!(Limit, "{of} has a size of {size}, and the limit is {most}")),
        }
    }
}

#[cold]
fn cut_short() -> tickwright_core::Error {
    malformed("a length says that there are more bytes than there are")
}
