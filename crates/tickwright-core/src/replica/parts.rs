//! Taking a record apart. Its bytes may be anything.

use crate::Result;
use crate::error::error;

/// A part's length is written in a word of its own from this on.
pub(super) const LONG: usize = u16::MAX as usize;
const WORD: usize = 4;

/// One column's value in a record.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    /// The column's place in the layout.
    pub place: usize,
    pub bytes: &'a [u8],
}

/// A record's parts, in the order that it has them. After an error there are no more.
pub(super) struct Parts<'a> {
    /// It is `None` if the record ends within its header.
    rest: Option<&'a [u8]>,
}

impl<'a> Parts<'a> {
    #[inline]
    pub fn of(record: &'a [u8]) -> Self {
        Self { rest: record.get(WORD..) }
    }

    /// The first part of some bytes, and what follows its padding.
    #[inline]
    fn split_first(bytes: &'a [u8]) -> Option<(Part<'a>, &'a [u8])> {
        let (place, rest) = bytes.split_first_chunk()?;
        let (short_length, mut rest) = rest.split_first_chunk()?;
        let mut length = usize::from(u16::from_le_bytes(*short_length));
        if length == LONG {
            let (long_length, after) = rest.split_first_chunk()?;
            length = u32::from_le_bytes(*long_length) as usize;
            rest = after;
        }
        let (padded, rest) = rest.split_at_checked(length.checked_next_multiple_of(WORD)?)?;
        Some((Part { place: u16::from_le_bytes(*place).into(), bytes: &padded[..length] }, rest))
    }
}

impl<'a> Iterator for Parts<'a> {
    type Item = Result<Part<'a>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.rest.is_some_and(<[u8]>::is_empty) {
            return None;
        }
        let Some((part, rest)) = self.rest.and_then(Self::split_first) else {
            self.rest = Some(&[]);
            return Some(Err(error!(Data, "a record ends in the middle of a part")));
        };
        self.rest = Some(rest);
        Some(Ok(part))
    }
}
