//! The hash of a world. `docs/hash.md` has its definition.

use std::fmt;

use super::Simulation;
use crate::State;
use crate::store::digest;

/// A 128-bit digest, of a world or of rules. It prints as 32 hexadecimal digits.
#[derive(State, Clone, Copy, PartialEq, Eq, Hash)]
#[state(name = "tickwright::Hash")]
pub struct Hash(pub(crate) u128);

impl Hash {
    /// The version of the definition of a world's hash.
    pub const VERSION: u32 = 1;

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
        let mut bytes = [0; 52];
        bytes[..4].copy_from_slice(&Hash::VERSION.to_le_bytes());
        bytes[4..20].copy_from_slice(&digest(world.name.as_bytes()).to_le_bytes());
        bytes[20..28].copy_from_slice(&world.tick.number.to_le_bytes());
        bytes[28..36].copy_from_slice(&world.counter.to_le_bytes());
        bytes[36..].copy_from_slice(&pages.to_le_bytes());
        Hash(digest(&bytes))
    }
}
