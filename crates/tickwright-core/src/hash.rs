//! The hash of a world. `docs/hash.md` has its definition.

use std::fmt;

use crate::digest::digest;
use crate::error::{Error, Result, error};
use crate::state::State;

/// A 128-bit digest, of a world or of rules. It prints as 32 hexadecimal digits.
#[derive(State, Clone, Copy, PartialEq, Eq, Hash)]
#[state(name = "tickwright::Hash")]
pub struct Hash(pub(crate) u128);

impl Hash {
    /// The version of the definition of a world's hash.
    pub const VERSION: u32 = 2;

    /// `pages` is the sum of the pages' digests.
    pub(crate) fn of_world(name: &str, tick: u64, counter: u64, pages: u128) -> Self {
        let mut bytes = [0; 52];
        bytes[..4].copy_from_slice(&Self::VERSION.to_le_bytes());
        bytes[4..20].copy_from_slice(&digest(name.as_bytes()).to_le_bytes());
        bytes[20..28].copy_from_slice(&tick.to_le_bytes());
        bytes[28..36].copy_from_slice(&counter.to_le_bytes());
        bytes[36..].copy_from_slice(&pages.to_le_bytes());
        Self(digest(&bytes))
    }

    /// The digest as a number.
    pub const fn as_u128(self) -> u128 {
        self.0
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl std::str::FromStr for Hash {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = u128::from_str_radix(text, 16).ok().filter(|_| text.len() == 32);
        number.map(Self).ok_or_else(|| error!(Data, "a hash is 32 hexadecimal digits"))
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
