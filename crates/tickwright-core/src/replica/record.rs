//! The bytes of a record.

use std::ops::Deref;
use std::sync::Arc;

/// With their length, and the word that tells the two sorts apart, they fill a cache line.
const SHORT: usize = 56;

/// A client holds a record several times, on its way to being shown, and a server several times for each
/// client. A short one is copied, which costs less than following a pointer to a count. A long one is shared.
#[derive(Clone)]
pub struct Record(Bytes);

/// Everything is in whole words, since a copy in odd pieces stalls whatever reads it next.
#[derive(Clone)]
#[repr(u32)]
enum Bytes {
    Short { length: u32, bytes: [u8; SHORT] },
    Long { length: usize, bytes: Arc<[u8]> },
}

impl Record {
    /// Gives it these bytes. If it is long, and has them already, it stays shared with its copies.
    #[inline]
    pub fn set(&mut self, new: &[u8]) {
        match &mut self.0 {
            Bytes::Short { length, bytes } if new.len() <= SHORT => {
                bytes[..new.len()].copy_from_slice(new);
                *length = new.len() as u32;
            }
            Bytes::Long { length, bytes } if bytes[..*length] == *new => {}
            _ if new.len() <= SHORT => *self = new.into(),
            _ => self.set_long(new),
        }
    }

    /// It keeps its memory, if there is enough and no copy shares that.
    fn set_long(&mut self, new: &[u8]) {
        if let Bytes::Long { length, bytes } = &mut self.0
            && let Some(room) = Arc::get_mut(bytes).and_then(|bytes| bytes.get_mut(..new.len()))
        {
            room.copy_from_slice(new);
            *length = new.len();
        } else {
            self.0 = Bytes::Long { length: new.len(), bytes: new.into() };
        }
    }

    /// Whether a record of these bytes would be shared with its copies.
    #[inline]
    pub fn is_long(bytes: &[u8]) -> bool {
        bytes.len() > SHORT
    }

    /// How many copies of a long one there are.
    #[inline]
    pub fn holder_count(&self) -> Option<usize> {
        match &self.0 {
            Bytes::Short { .. } => None,
            Bytes::Long { bytes, .. } => Some(Arc::strong_count(bytes)),
        }
    }
}

impl Default for Record {
    #[inline]
    fn default() -> Self {
        Self(Bytes::Short { length: 0, bytes: [0; SHORT] })
    }
}

impl From<&[u8]> for Record {
    #[inline]
    fn from(bytes: &[u8]) -> Self {
        let mut record = Self::default();
        record.set(bytes);
        record
    }
}

impl Deref for Record {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.0 {
            Bytes::Short { length, bytes } => &bytes[..*length as usize],
            Bytes::Long { length, bytes } => &bytes[..*length],
        }
    }
}

impl PartialEq for Record {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(&**self, &**other) || **self == **other
    }
}
