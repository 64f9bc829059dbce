//! The entities that the solver holds, each with what it was last told of it.

use std::collections::BTreeMap;

use tickwright_core::{Entity, State};

/// The index and generation of something in the solver.
pub type Handle = (u32, u32);

#[derive(Clone)]
pub struct Held<S> {
    pub spec: S,
    pub handle: Handle,
}

/// One of a roster, as it is saved.
#[derive(State, Clone)]
pub struct Saved<S> {
    entity: Entity,
    spec: S,
    /// The first layout also listed what had been refused, with none.
    handle: Option<Handle>,
}

#[derive(Clone)]
pub struct Roster<S>(BTreeMap<Entity, Held<S>>);

impl<S> Default for Roster<S> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<S: Clone> Roster<S> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, entity: Entity) -> Option<&Held<S>> {
        self.0.get(&entity)
    }

    pub fn handle(&self, entity: Entity) -> Option<Handle> {
        self.get(entity).map(|held| held.handle)
    }

    pub fn spec(&self, entity: Entity) -> Option<&S> {
        self.get(entity).map(|held| &held.spec)
    }

    pub fn spec_mut(&mut self, entity: Entity) -> Option<&mut S> {
        self.0.get_mut(&entity).map(|held| &mut held.spec)
    }

    pub fn insert(&mut self, entity: Entity, spec: S, handle: Handle) {
        self.0.insert(entity, Held { spec, handle });
    }

    pub fn remove(&mut self, entity: Entity) -> Option<Held<S>> {
        self.0.remove(&entity)
    }

    /// In spawn order.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &S, Handle)> {
        self.0.iter().map(|(entity, held)| (*entity, &held.spec, held.handle))
    }

    /// In spawn order.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Entity, &mut S, Handle)> {
        self.0.iter_mut().map(|(entity, held)| (*entity, &mut held.spec, held.handle))
    }

    /// The entities that pass a test, in spawn order.
    pub fn select(&self, test: impl Fn(Entity, &S, Handle) -> bool) -> Vec<Entity> {
        let passed = self.iter().filter(|(entity, spec, handle)| test(*entity, spec, *handle));
        passed.map(|(entity, ..)| entity).collect()
    }

    pub fn save(&self) -> Vec<Saved<S>> {
        let saved = |(entity, spec, handle): (_, &S, _)| Saved {
            entity,
            spec: spec.clone(),
            handle: Some(handle),
        };
        self.iter().map(saved).collect()
    }

    pub fn load(saved: Vec<Saved<S>>) -> Self {
        let mut roster = Self::default();
        for Saved { entity, spec, handle } in saved {
            if let Some(handle) = handle {
                roster.insert(entity, spec, handle);
            }
        }
        roster
    }
}
