//! Copies of a world's entities that are kept only to draw from, and the error between two of them.
//!
//! A capture is the entities' columns, frozen. One of a whole world shares its pages with the capture before,
//! where they have not been written. One of a prediction copies only the simulated entities, which may be a
//! few in each of many pages. `smoothing.rs` draws with them.

use std::collections::{BTreeMap, BTreeSet};

#[cfg(doc)]
use super::Smoothing;
use super::blend::with_error;
use super::reparenting::{Past, carried_over};
use super::{Blend, Simulation};
use crate::math::Transform;
use crate::registry::{AsComponent, AsRelation, ENTITIES, PairsOf};
use crate::store::{ColumnId, Frozen, Mask, Moment, RankedView, split};
use crate::{ChildOf, Entity, Field, Origin, State, World};

/// A world's entities and components as they once were, kept only to draw from.
/// [`Simulation::capture`] makes one. It is of use only to a simulation under the same rules.
#[derive(Clone)]
pub struct Capture {
    /// By column. Only those of entities are kept.
    columns: Vec<Option<Frozen>>,
    /// In order.
    pub(super) teleported: Vec<Entity>,
}

/// The error of a prediction that proved wrong, for [`Smoothing::add_correction`].
pub struct Correction {
    wrong: Capture,
    right: Capture,
    /// How much of the difference is still shown, from 1 down to 0.
    pub(super) weight: f64,
}

/// Captures, for a [network driver](crate::netcode).
impl Simulation {
    /// The entities and components as they are, for a [`Correction`] or to
    /// [interpolate from](Smoothing::interpolate_from). It shares the pages that have not changed with
    /// any earlier capture that is still held. During a [prediction](Self::begin_prediction) it has only
    /// what is simulated.
    pub fn capture(&mut self) -> Capture {
        let parent = |child| Some(self.world.parent(Entity(child))?.0);
        let simulated = self.world.simulated().map(|entities| masks_of(entities, parent));
        let World { book, store, .. } = &mut self.world;
        let stored = book.columns.iter().zip(store.shapes.iter().zip(&mut store.values));
        let columns = stored.map(|(spec, (shape, values))| match &simulated {
            _ if !spec.role.is_mortal() => None,
            Some(_) if shape.len() == 0 => None,
            Some(simulated) => values.freeze_part(shape, simulated),
            None => values.freeze(shape, Moment::Now),
        });
        Capture { columns: columns.collect(), teleported: Vec::new() }
    }
}

/// The slots of some entities, by run and in order. Their ancestors are among them, since a `Transform`
/// means nothing without those.
fn masks_of(
    entities: impl Iterator<Item = Entity>,
    parent: impl Fn(u64) -> Option<u64>,
) -> Vec<(u64, Mask)> {
    let mut masks = BTreeMap::new();
    for entity in entities {
        for number in std::iter::successors(Some(entity.0), |child| parent(*child)) {
            let (run, slot) = split(number);
            masks.entry(run).or_insert(Mask::EMPTY).set(slot);
        }
    }
    masks.into_iter().collect()
}

impl Capture {
    /// A copy with only these entities of `world` and their ancestors, which holds on to nothing of the rest.
    #[must_use]
    pub fn only(&self, world: &World, entities: &BTreeSet<Entity>) -> Self {
        let numbers = entities.iter().filter_map(|entity| self.number(world, *entity));
        let wanted = masks_of(numbers.map(Entity), |child| self.parent(world, child));
        let columns = self.columns.iter().map(|column| column.as_ref()?.part(&wanted));
        Self { columns: columns.collect(), teleported: self.teleported.clone() }
    }

    /// Names the entities that have teleported since. They are not drawn as coming from here.
    pub fn set_teleported(&mut self, mut entities: Vec<Entity>) {
        if !entities.is_sorted() {
            entities.sort();
        }
        self.teleported = entities;
    }

    /// A component of the entity that is `entity` in the present world.
    pub(super) fn get<T: State>(&self, world: &World, entity: Entity) -> Option<&T> {
        if self.has_jumped(entity) {
            return None;
        }
        self.component(world, self.number(world, entity)?)
    }

    /// Whether any entity had a value in a column.
    pub(super) fn has(&self, column: ColumnId) -> bool {
        self.frozen(column).is_some()
    }

    pub(super) fn page<T: Field>(&self, column: ColumnId, run: u64) -> RankedView<'_, T> {
        Frozen::page(self.frozen(column), run)
    }

    fn frozen(&self, column: ColumnId) -> Option<&Frozen> {
        self.columns.get(column.index())?.as_ref()
    }

    pub(super) fn component<T: State>(&self, world: &World, number: u64) -> Option<&T> {
        let column = world.book.find::<AsComponent<T>>()?;
        self.frozen(column)?.get(number)
    }
}

impl Past for Capture {
    fn number(&self, world: &World, entity: Entity) -> Option<u64> {
        /// An entity has another number only if it was spawned in a tick that was run again.
        const YOUNGEST: usize = 256;
        let origins = self.columns[ENTITIES.index()].as_ref()?;
        let origin = world.origin(entity)?;
        if origins.get::<Origin>(entity.0) == Some(&origin) {
            return Some(entity.0);
        }
        origins.find_among_last(&origin, YOUNGEST)
    }

    fn has_jumped(&self, entity: Entity) -> bool {
        self.teleported.binary_search(&entity).is_ok()
    }

    fn transform(&self, world: &World, number: u64) -> Option<Transform> {
        self.component(world, number).copied()
    }

    fn parent(&self, world: &World, number: u64) -> Option<u64> {
        let column = world.book.find::<AsRelation<ChildOf>>()?;
        let pairs = self.frozen(column)?.get::<PairsOf<ChildOf>>(number)?;
        pairs.0.first().map(|(parent, _)| parent.0)
    }
}

impl Correction {
    /// Takes two captures of the same tick: as it was shown before a rollback, and as it was run again.
    pub fn new(wrong: Capture, right: Capture) -> Self {
        Self { wrong, right, weight: 1.0 }
    }

    /// Adds a share of the error in one component to a value of that component.
    pub(super) fn add_to<T: State + Blend>(
        &self,
        world: &World,
        entity: Entity,
        value: T,
        weight: f64,
    ) -> T {
        // All three values have to be within one parent.
        let wrong_in_parent = carried_over::<T>(&self.wrong, world, entity);
        let right_in_parent = carried_over::<T>(&self.right, world, entity);
        let wrong = wrong_in_parent.as_ref().or_else(|| self.wrong.get::<T>(world, entity));
        let right = right_in_parent.as_ref().or_else(|| self.right.get::<T>(world, entity));
        let (Some(wrong), Some(right)) = (wrong, right) else { return value };
        if wrong.same(right) {
            return value;
        }
        with_error(&value, wrong, right, weight)
    }
}
