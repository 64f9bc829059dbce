//! Working out the [`Origin`] of each spawn and event.

use super::World;
use crate::rules::{ENTITIES, TypeMap};
use crate::store::split;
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
    /// The lowest number that has been spawned in this tick.
    first_spawn: Option<u64>,
    /// How many origins each scope has given in this tick.
    counts: TypeMap<u64, u64>,
}

impl Origins {
    pub fn begin_tick(&mut self) {
        self.in_tick = true;
    }

    pub fn end_tick(&mut self) {
        (self.in_tick, self.scope, self.first_spawn) = (false, Scope::default(), None);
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

    /// The origin of the entity that is being spawned.
    #[inline]
    pub fn of_spawn(&mut self, tick: u64, Entity(number): Entity) -> Origin {
        if self.in_tick && self.first_spawn.is_none_or(|first| number < first) {
            self.first_spawn = Some(number);
        }
        self.next(tick, Made::Entity, number)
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
        let living = self.store.column::<Origin>(ENTITIES).get(entity.0);
        living.or_else(|| self.former_origin(entity)).map_or(0, |origin| origin.0)
    }

    /// Of an entity that was despawned since the last boundary, or that an `Out` monitor reports.
    fn former_origin(&self, Entity(number): Entity) -> Option<&Origin> {
        let (origins, (run, slot)) = (self.store.column(ENTITIES), split(number));
        // One that came and went between ticks is held too, but not in a re-run or after a load.
        let is_always_held = origins.shape.sealed_mask(run).get(slot)
            || self.origins.first_spawn.is_some_and(|first| number >= first);
        (origins.held(number).filter(|_| is_always_held))
            .or_else(|| self.store.column(self.book.columns[ENTITIES.index()].last?).get(number))
    }

    #[inline]
    pub(crate) fn set_cause(&mut self, cause: Option<Entity>) {
        self.origins.scope.cause = cause.map_or(0, |entity| self.cause_of(entity));
    }
}
