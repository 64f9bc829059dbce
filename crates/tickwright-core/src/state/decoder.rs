//! Reading canonical bytes, which may come from anywhere.

use super::{Field, State};
use crate::error::{Error, Result, error};

/// How deep values may nest. A deeper one would risk the stack.
pub(super) const MAX_DEPTH: u32 = 128;
/// The same for code that goes by a schema, to which each list and option is a level too.
pub(super) const MAX_NODE_DEPTH: u32 = 3 * MAX_DEPTH;
/// How long a list may be whose items take no bytes, since the input's size does not bound it.
const MAX_EMPTY_ITEMS: u64 = 1 << 20;

/// A position in canonical bytes.
pub struct Decoder<'a> {
    rest: &'a [u8],
    depth: u32,
}

impl<'a> Decoder<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, depth: 0 }
    }

    /// Decodes something that has to take all of the bytes.
    #[inline]
    pub(crate) fn whole<T>(
        bytes: &'a [u8],
        decode: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut input = Self::new(bytes);
        let value = decode(&mut input)?;
        input.finish().map(|()| value)
    }

    /// The bytes that `read` goes over.
    pub(crate) fn spanned(&mut self, read: impl FnOnce(&mut Self) -> Result) -> Result<&'a [u8]> {
        let before = self.rest;
        read(self).map(|()| &before[..before.len() - self.rest.len()])
    }

    /// Decodes one level further down.
    #[inline]
    pub fn nested<T>(&mut self, decode: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        let value = decode(self);
        self.depth -= 1;
        value
    }

    #[inline]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or_else(truncated)?;
        self.rest = rest;
        Ok(*bytes)
    }

    pub(crate) fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(truncated)
    }

    /// A length, then that many bytes.
    pub(crate) fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.length(false)?;
        self.take(length)
    }

    pub(crate) fn text(&mut self) -> Result<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| error!(Data, "a text is not UTF-8"))
    }

    /// The length of a list, checked against what is left before anything is allocated for it.
    pub(crate) fn length(&mut self, items_may_be_empty: bool) -> Result<usize> {
        let length = u64::decode(self)?;
        let most = self.rest.len() as u64 + if items_may_be_empty { MAX_EMPTY_ITEMS } else { 0 };
        if length > most {
            return Err(error!(Data, "a list of {length} items is longer than its data"));
        }
        Ok(length as usize)
    }

    pub(super) fn bytes_left(&self) -> usize {
        self.rest.len()
    }

    pub(crate) fn finish(self) -> Result {
        match self.rest.len() {
            0 => Ok(()),
            extra => Err(error!(Data, "{extra} bytes follow the end of the value")),
        }
    }
}

#[inline]
pub(crate) fn encode_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    (bytes.len() as u64).encode(out);
    out.extend_from_slice(bytes);
}

#[cold]
pub(super) fn too_deep() -> Error {
    error!(
        Limit,
        "a value nests more than {MAX_DEPTH} deep, or {MAX_NODE_DEPTH} with its lists and options"
    )
}

#[cold]
fn truncated() -> Error {
    error!(Data, "the data ends in the middle of a value")
}

/// The error for an enum's tag that is past its last variant.
#[cold]
pub fn unknown_variant<T: State>(tag: u16) -> Error {
    error!(Data, "`{}` has no variant number {tag}", T::name())
}
