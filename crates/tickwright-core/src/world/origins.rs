//! Working out the [`Origin`] of each spawn and event.

use crate::entity::{Entity, Origin};
use crate::random::mix;
use crate::seat::Seat;
use crate::state::name_key;
use crate::type_map::TypeMap;

/// What an origin is asked for. The two are counted apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Made {
    Entity,
    Event,
}

/// On whose behalf something is done. What is done for one is unrelated to what is for another.
#[derive(Clone, Copy)]
pub enum Cause {
    Nobody,
    Entity(Entity),
    /// The sender of a command or an input. With no seat, that is the host.
    Sender(Option<Seat>),
}

impl Cause {
    pub fn entity(self) -> Option<Entity> {
        if let Self::Entity(entity) = self { Some(entity) } else { None }
    }
}

/// Who is running, and on whose behalf.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Scope {
    system: u64,
    cause: u64,
}

#[derive(Default)]
pub struct Origins {
    scope: Scope,
    /// Stands for the simulation's name, so that two levels' entities are not taken for each other.
    salt: u64,
    in_tick: bool,
    /// The tally that was used last, which is mostly the one that is wanted next.
    tally: Option<Tally>,
    /// The counts of this tick's other tallies, by base.
    counts: TypeMap<u64, u64>,
}

/// How many origins of one sort a scope has given in this tick.
struct Tally {
    of: (Scope, Made),
    base: u64,
    count: u64,
}

impl Origins {
    pub fn new(simulation: &str) -> Self {
        Self { salt: name_key(simulation), ..Self::default() }
    }

    pub fn begin_tick(&mut self) {
        self.in_tick = true;
    }

    pub fn is_in_tick(&self) -> bool {
        self.in_tick
    }

    pub fn end_tick(&mut self) {
        self.scope = Scope::default();
        self.in_tick = false;
        self.tally = None;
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
    pub fn set_cause(&mut self, cause: u64) {
        self.scope.cause = cause;
    }

    #[inline]
    pub fn resume(&mut self, scope: Scope) {
        self.scope = scope;
    }

    /// Between ticks nothing may be counted outside the world, since a snapshot can be taken there.
    /// So then the caller gives the ordinal.
    #[inline]
    pub fn next(&mut self, tick: u64, made: Made, between_ticks: impl FnOnce() -> u64) -> Origin {
        if !self.in_tick {
            return Origin(self.epoch(tick, made).wrapping_add(between_ticks()));
        }
        let tally = match &mut self.tally {
            Some(tally) if tally.of == (self.scope, made) => tally,
            _ => self.change_tally(tick, made),
        };
        tally.count += 1;
        Origin(tally.base.wrapping_add(tally.count))
    }

    fn epoch(&self, tick: u64, made: Made) -> u64 {
        mix(mix(self.salt, tick), made as u64)
    }

    fn change_tally(&mut self, tick: u64, made: Made) -> &mut Tally {
        if let Some(old) = self.tally.take() {
            self.counts.insert(old.base, old.count);
        }
        let base = mix(mix(self.epoch(tick, made), self.scope.system), self.scope.cause);
        let count = self.counts.get(&base).copied().unwrap_or(0);
        self.tally.insert(Tally { of: (self.scope, made), base, count })
    }
}
