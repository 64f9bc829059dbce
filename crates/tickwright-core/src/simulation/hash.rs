//! The hash of a world. `docs/hash.md` has its definition.

use std::fmt;

use super::Simulation;
use crate::error::error;
use crate::store::digest;
use crate::{Error, Result, State};

/// A 128-bit digest, of a world or of rules. It prints as 32 hexadecimal digits.
#[derive(State, Clone, Copy, PartialEq, Eq, Hash)]
#[state(name = "tickwright::Hash")]
pub struct Hash(pub(crate) u128);

impl Hash {
    /// The version of the definition of a world's hash.
    pub const VERSION: u32 = 1;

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

/// Hashing.
impl Simulation {
    /// The hash of everything in the world but opaque state. It is the same on every machine, with
    /// any history length and thread count, and costs as much as has changed since the last one.
    ///
    /// Compare hashes that were taken at a boundary, before any edit for the next tick.
    pub fn hash(&mut self) -> Hash {
        let world = &mut self.world;
        let pages = world.store.digest(world.book.columns.iter().map(|column| column.key));
        Hash::of_world(&world.name, world.tick.number, world.counter, pages)
    }
}
