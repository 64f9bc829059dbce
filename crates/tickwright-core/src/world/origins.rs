//! Working out the [`Origin`] of each spawn and event.

use super::World;
use crate::rules::{ENTITIES, TypeMap};
use crate::{Entity, Origin};

/// What an origin is asked for. The two are counted apart.
#[derive(Clone, Copy)]
pub enum Made {
    Entity,
    Event,
}

/// Who is running, and on whose behalf.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    system: u64,
    cause: u64,
}

#[derive(Default)]
pub struct Origins {
    scope: Scope,
    in_tick: bool,
    /// How many origins each scope has given in this tick.
    counts: TypeMap<u64, u64>,
}

impl Origins {
    pub fn begin_tick(&mut self) {
        self.in_tick = true;
    }

    pub fn end_tick(&mut self) {
        (self.in_tick, self.scope) = (false, Scope::default());
        if !self.counts.is_empty() {
            self.counts.clear();
        }
    }

    /// Returns the scope that it replaces.
    #[inline]
    pub fn enter(&mut self, system: u64, cause: u64) -> Scope {
        std::mem::replace(&mut self.scope, Scope { system, cause })
    }

    #[inline]
    pub fn resume(&mut self, scope: Scope) {
        self.scope = scope;
    }

    /// Between ticks nothing may be counted outside the world, since a snapshot can be taken there.
    /// So then the caller gives the ordinal.
    #[inline]
    pub fn next(&mut self, tick: u64, made: Made, between_ticks: u64) -> Origin {
        if !self.in_tick {
            return Origin(mix(tick, made as u64).wrapping_add(between_ticks));
        }
        let base = mix(mix(mix(tick, made as u64), self.scope.system), self.scope.cause);
        let count = self.counts.entry(base).or_default();
        *count += 1;
        Origin(base.wrapping_add(*count))
    }
}

/// Folds a word into a key, by the finaliser of splitmix64.
#[inline]
pub fn mix(key: u64, word: u64) -> u64 {
    let mut z = key.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(word).wrapping_add(1);
    z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

impl World {
    /// An entity as a cause: its origin, since its number may differ in a re-run.
    #[inline]
    pub(super) fn cause_of(&self, entity: Entity) -> u64 {
        self.store.column::<Origin>(ENTITIES).held(entity.0).map_or(0, |origin| origin.0)
    }

    #[inline]
    pub(crate) fn set_cause(&mut self, cause: Option<Entity>) {
        self.origins.scope.cause = cause.map_or(0, |entity| self.cause_of(entity));
    }
}
