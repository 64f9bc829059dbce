//! The numbers that entities have in each level.
//!
//! Across a campaign an entity is known by its *home*: the level that spawned it, and its number there.
//! Each level lists the numbers that it has given to entities of other homes. It gives one to a traveller,
//! and also to whatever a traveller only names, which so has a number that no other entity there will have.
//!
//! So a handle never finds another entity than its own, and finds that again whenever the two are in
//! the same level.

use std::collections::BTreeMap;

use super::travel::Progress;
use crate::{Entity, Result, State, World};

#[derive(State, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[state(name = "tickwright::campaign::Home")]
struct Home {
    /// The level's [`Progress::built_at`].
    level: u64,
    number: u64,
}

/// The number that a level has for an entity of another home.
#[derive(State, Clone, Copy)]
#[state(name = "tickwright::campaign::Handle")]
pub struct Handle {
    number: u64,
    home: Home,
}

/// Turns the handles of the level that is left into those of the next.
pub struct Renumbering {
    old_level: u64,
    old_homes: BTreeMap<u64, Home>,
    new_level: u64,
    new_numbers: BTreeMap<Home, u64>,
    /// The next level's entity counter, and the handles that it has yet to list.
    counter: u64,
    added: Vec<Handle>,
}

impl Renumbering {
    pub fn new(from: &World, to: &World) -> Result<Self> {
        let old_handles = from.paged_vec::<Handle>()?;
        let new_handles = to.paged_vec::<Handle>()?;
        Ok(Self {
            old_level: from.resource::<Progress>()?.built_at,
            old_homes: old_handles.iter().map(|own| (own.number, own.home)).collect(),
            new_level: to.resource::<Progress>()?.built_at,
            new_numbers: new_handles.iter().map(|own| (own.home, own.number)).collect(),
            counter: to.counter,
            added: Vec::new(),
        })
    }

    /// An entity's handle in the next level.
    pub fn get(&mut self, entity: Entity) -> Entity {
        // No real entity has such a number, so a game may use one to mean "none".
        if entity.is_provisional() {
            return entity;
        }
        let home = self.home_of(entity);
        if home.level == self.new_level {
            return Entity(home.number);
        }
        if let Some(number) = self.new_numbers.get(&home) {
            return Entity(*number);
        }
        let new = Entity(self.counter);
        self.counter += 1;
        self.set(entity, new);
        new
    }

    /// Gives an entity that has no handle in the next level this one.
    pub fn set(&mut self, entity: Entity, new: Entity) {
        let home = self.home_of(entity);
        self.new_numbers.insert(home, new.0);
        self.added.push(Handle { number: new.0, home });
    }

    /// The next level's entity counter, with the numbers that have been given out.
    pub fn counter(&self) -> u64 {
        self.counter
    }

    /// Has the next level take over the numbers that have been given out.
    pub fn finish(self, to: &mut World) -> Result {
        to.counter = self.counter;
        let mut handles = to.paged_vec_mut::<Handle>()?;
        self.added.into_iter().for_each(|handle| handles.push(handle));
        Ok(())
    }

    fn home_of(&self, entity: Entity) -> Home {
        let native = Home { level: self.old_level, number: entity.0 };
        self.old_homes.get(&entity.0).copied().unwrap_or(native)
    }
}
