//! Numbers of varying length, and reading bytes that may be anything.

use tickwright_core::Result;

use crate::error::{error, malformed};

/// Adds a number in seven bits to the byte, low ones first.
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
    numbers.into_iter().for_each(|number| put(out, number));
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
