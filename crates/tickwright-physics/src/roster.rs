//! What the solver was last told of each entity.
//!
//! Monitors are a tick late, and cursors are not rewound. So the solver keeps its own record, which
//! rewinds with it, and whatever differs from that is the game's doing.

use std::collections::BTreeMap;

use tickwright_core::{Entity, Field, State};

/// The index and generation of something in the solver.
pub type Handle = (u32, u32);

#[derive(State, Clone)]
pub struct Entry<S> {
    pub spec: S,
    /// There is none for what was refused. It is kept here all the same, so as to be refused once.
    pub handle: Option<Handle>,
}

#[derive(State, Clone)]
pub struct Roster<S>(BTreeMap<Entity, Entry<S>>);

impl<S> Default for Roster<S> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<S: Field> Roster<S> {
    /// Each entity whose spec is not as recorded, with its new one if it still has one. `present`
    /// has to be in spawn order.
    pub fn differences(
        &self,
        present: impl Iterator<Item = (Entity, S)>,
    ) -> Vec<(Entity, Option<S>)> {
        let mut differences = Vec::new();
        let mut recorded = self.0.iter().peekable();
        for (entity, spec) in present {
            while let Some((gone, _)) = recorded.next_if(|(earlier, _)| **earlier < entity) {
                differences.push((*gone, None));
            }
            match recorded.next_if(|(known, _)| **known == entity) {
                Some((_, entry)) if entry.spec.same(&spec) => {}
                _ => differences.push((entity, Some(spec))),
            }
        }
        differences.extend(recorded.map(|(gone, _)| (*gone, None)));
        differences
    }

    pub fn handle(&self, entity: Entity) -> Option<Handle> {
        self.0.get(&entity)?.handle
    }

    pub fn spec(&self, entity: Entity) -> Option<&S> {
        self.0.get(&entity).map(|entry| &entry.spec)
    }

    pub fn spec_mut(&mut self, entity: Entity) -> Option<&mut S> {
        self.0.get_mut(&entity).map(|entry| &mut entry.spec)
    }

    /// The entity's spec and handle, if it is in the solver.
    pub fn get(&self, entity: Entity) -> Option<(S, Handle)> {
        let entry = self.0.get(&entity)?;
        Some((entry.spec.clone(), entry.handle?))
    }

    /// Records a spec, or that there is none any more.
    pub fn set(&mut self, entity: Entity, spec: Option<S>, handle: Option<Handle>) {
        match spec {
            Some(spec) => self.0.insert(entity, Entry { spec, handle }),
            None => self.0.remove(&entity),
        };
    }

    /// Those that are in the solver, in spawn order.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Entity, &mut S, Handle)> {
        self.0
            .iter_mut()
            .filter_map(|(entity, entry)| Some((*entity, &mut entry.spec, entry.handle?)))
    }
}
