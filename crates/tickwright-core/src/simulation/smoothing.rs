//! What a network client tells its simulation, so that [`Simulation::blended`] is right for it too.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};

use super::reparenting::{Past, carried_over};
use super::{Blend, Simulation};
use crate::math::{DVec3, Transform};
use crate::registry::PairsOf;
use crate::registry::{AsComponent, AsRelation, ENTITIES};
use crate::store::{Frozen, Moment};
use crate::{ChildOf, Entity, Origin, State, World};

/// A world's entities and components as they once were. It shares the pages that are the same.
pub struct Still {
    /// By column.
    columns: Vec<Option<Frozen>>,
    /// The entities that are not to be drawn as coming from here.
    pub jumped: Vec<Entity>,
}

/// A prediction that proved wrong: one tick, as it was shown and as it was run again.
pub struct Correction {
    /// As it was shown.
    pub wrong: Still,
    /// As it is.
    pub right: Still,
    /// How much of the difference is still shown, from 1 down to 0.
    pub weight: f64,
}

/// None of it is state.
#[derive(Default)]
pub struct Smoothing {
    /// The server's state before the one that is in the world, and how far it is from that to this.
    pub received: Option<(Still, f64)>,
    /// The entities that are exempt from that, and the tick before theirs.
    pub predicted: Option<(BTreeSet<Entity>, Still)>,
    /// They apply to what is predicted, which with nothing `received` is everything.
    pub corrections: Vec<Correction>,
    /// How far from its predicted place a rider is drawn, to be on a platform that is drawn late.
    pub shifts: BTreeMap<Entity, DVec3>,
}

impl Still {
    /// The simulation as it is.
    pub fn of(sim: &mut Simulation) -> Self {
        let World { book, store, .. } = &mut sim.world;
        let stored = book.columns.iter().zip(store.shapes.iter().zip(&mut store.values));
        let columns = stored.map(|(spec, (shape, values))| {
            spec.role.is_mortal().then(|| values.freeze(shape, Moment::Now)).flatten()
        });
        Self { columns: columns.collect(), jumped: Vec::new() }
    }

    /// A component of the entity that is `entity` in a world under the same rules.
    fn get<T: State>(&self, world: &World, entity: Entity) -> Option<&T> {
        if self.has_jumped(entity) {
            return None;
        }
        self.component(world, self.number(world, entity)?)
    }

    fn component<T: State>(&self, world: &World, number: u64) -> Option<&T> {
        self.columns[world.book.find::<AsComponent<T>>()?.index()].as_ref()?.get(number)
    }
}

impl Past for Still {
    fn number(&self, world: &World, entity: Entity) -> Option<u64> {
        /// An entity has another number only if it was spawned in a tick that was run again.
        const YOUNGEST: usize = 256;
        let (origins, origin) = (self.columns[ENTITIES.index()].as_ref()?, world.origin(entity)?);
        match origins.get::<Origin>(entity.0) {
            Some(own) if *own == origin => Some(entity.0),
            _ => origins.find_among_last(&origin, YOUNGEST),
        }
    }

    fn has_jumped(&self, entity: Entity) -> bool {
        self.jumped.binary_search(&entity).is_ok()
    }

    fn transform(&self, world: &World, number: u64) -> Option<Transform> {
        self.component(world, number).copied()
    }

    fn parent(&self, world: &World, number: u64) -> Option<u64> {
        let column = self.columns[world.book.find::<AsRelation<ChildOf>>()?.index()].as_ref()?;
        column.get::<PairsOf<ChildOf>>(number)?.0.first().map(|(parent, _)| parent.0)
    }
}

impl Smoothing {
    /// That of a simulation.
    pub fn of(sim: &mut Simulation) -> &mut Self {
        &mut sim.smoothing
    }

    /// Sets a simulation's step fraction, and takes this share off each correction.
    pub fn advance(sim: &mut Simulation, step_fraction: f64, faded: f64) {
        sim.accumulator.set_fraction(step_fraction);
        sim.smoothing.corrections.retain_mut(|correction| {
            correction.weight -= faded;
            correction.weight > 0.0
        });
    }

    fn is_predicted(&self, entity: Entity) -> bool {
        self.received.is_none()
            || self.predicted.as_ref().is_some_and(|(own, _)| own.contains(&entity))
    }

    /// A component's value to blend from, unless history has it.
    pub(super) fn previous<'a, T: State>(
        &'a self,
        world: &World,
        entity: Entity,
    ) -> Option<Option<&'a T>> {
        Some(self.still_before(entity)?.get(world, entity))
    }

    /// The world that an entity is blended from, unless history has it.
    pub(super) fn still_before(&self, entity: Entity) -> Option<&Still> {
        let (received, _) = self.received.as_ref()?;
        let predicted = self.predicted.as_ref().filter(|(own, _)| own.contains(&entity));
        Some(predicted.map_or(received, |(_, still)| still))
    }

    /// How far to blend, unless that is the step fraction.
    pub(super) fn fraction(&self, entity: Entity) -> Option<f64> {
        self.received.as_ref().filter(|_| !self.is_predicted(entity)).map(|(_, fraction)| *fraction)
    }

    /// Where an entity that is not predicted would be drawn if it were, given its predicted transform.
    pub fn ahead(sim: &Simulation, entity: Entity, predicted: &Transform) -> Transform {
        let still = sim.smoothing.predicted.as_ref().map(|(_, still)| still);
        let previous = still.and_then(|still| still.get(&sim.world, entity)).unwrap_or(predicted);
        sim.smoothing.add_errors(&sim.world, entity, previous.blend(predicted, sim.step_fraction()))
    }

    /// What a predicted value is drawn as.
    pub(super) fn fade<T: State + Blend>(&self, world: &World, entity: Entity, value: T) -> T {
        if !self.is_predicted(entity) {
            return value;
        }
        let mut value = self.add_errors(world, entity, value);
        if let Some(transform) = (&mut value as &mut dyn Any).downcast_mut::<Transform>()
            && let Some(shift) = self.shifts.get(&entity)
        {
            transform.translation += *shift;
        }
        value
    }

    /// Adds what is left of each correction's error to a value.
    fn add_errors<T: State + Blend>(&self, world: &World, entity: Entity, value: T) -> T {
        self.corrections.iter().fold(value, |value, Correction { wrong, right, weight }| {
            // All three have to be within one parent.
            let carried = [wrong, right].map(|still| carried_over::<T>(still, world, entity));
            let wrong = carried[0].as_ref().or_else(|| wrong.get::<T>(world, entity));
            let right = carried[1].as_ref().or_else(|| right.get::<T>(world, entity));
            match wrong.zip(right) {
                Some((wrong, right)) if !wrong.same(right) => {
                    super::blend::with_error(&value, wrong, right, *weight)
                }
                _ => value,
            }
        })
    }
}
