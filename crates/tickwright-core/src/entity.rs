//! Entities, and the keys that recognise them across re-runs.

use std::fmt;

/// A thing in the world: a number that no other entity of its simulation has had or will have.
///
/// Entities order by when they were spawned. A handle to a despawned entity finds nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity(pub(crate) u64);

impl Entity {
    /// Numbers from here up are kept for a client's provisional spawns.
    pub(crate) const PROVISIONAL: u64 = 1 << 63;

    /// Whether it is a client's prediction of a spawn. The server's own, with the same [`Origin`] and
    /// another number, is to take its place.
    pub fn is_provisional(self) -> bool {
        self.0 >= Self::PROVISIONAL
    }

    /// The entity with this number, which may or may not exist.
    pub const fn from_number(number: u64) -> Self {
        Self(number)
    }

    /// Its place in the order of all spawns, from 0.
    pub const fn number(self) -> u64 {
        self.0
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Entity({})", self.0)
    }
}

/// Why an entity was spawned or an event emitted: a digest of the tick, the system, the entity
/// that it was working for, and how many came before from those three.
///
/// A re-run with other inputs may give an entity another number, but gives it the same origin
/// unless its own cause changed. Whatever follows entities or events from outside matches on this.
///
/// To choose your own, put [`Origin::key`] in a spawn's bundle or give it to
/// [`Event::with_origin`](crate::Event::with_origin).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin(pub(crate) u64);
