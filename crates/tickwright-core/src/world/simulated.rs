//! Which entities a tick simulates. A real tick simulates them all, and a predicted one only some.
//!
//! The set is no part of the state, since nothing that a predicted tick does is kept.

use super::World;
use crate::entity::Entity;
use crate::events::PackedEvent;
use crate::matching::Simulated;
use crate::registry::ENTITIES;
use crate::store::{join, split};

/// Prediction.
impl World {
    /// Whether this tick moves the entity on. That is false only in a [predicted](crate::Tick::is_predicted)
    /// tick, for an entity that the prediction leaves as it is. Such a one can still be read.
    #[inline]
    pub fn is_simulated(&self, entity: Entity) -> bool {
        self.simulated.as_ref().is_none_or(|simulated| simulated.contains(entity))
    }

    /// In a [predicted](crate::Tick::is_predicted) tick, the entities that are
    /// [simulated](Self::is_simulated), in spawn order. In any other it is `None`, since all are.
    pub fn simulated(&self) -> Option<impl Iterator<Item = Entity>> {
        let simulated = self.simulated.as_ref()?;
        let living = self.store.shape(ENTITIES);
        let (spawn_run, _) = split(simulated.first_spawn());
        let latest_runs = &living.runs()[living.runs().partition_point(|run| *run < spawn_run)..];
        let latest = latest_runs
            .iter()
            .flat_map(|run| living.mask(*run).slots().map(|slot| Entity(join(*run, slot))));
        let spawned = latest.filter(|entity| entity.0 >= simulated.first_spawn());
        Some(simulated.chosen().filter(|entity| self.contains(*entity)).chain(spawned))
    }

    /// Has the rest of this prediction simulate an entity, such as one that a simulated entity has run
    /// into. Its descendants and its ancestors come with it. In a real tick it does nothing.
    pub fn simulate(&mut self, entity: Entity) {
        let Some(mut simulated) = self.simulated.take() else { return };
        self.add_family(entity, &mut simulated);
        self.simulated = Some(simulated);
    }

    /// An ancestor's other descendants stay out, since the ancestor may be that of a whole level.
    pub(crate) fn add_family(&self, entity: Entity, simulated: &mut Simulated) {
        simulated.insert(entity);
        let mut descendants = Vec::from_iter(self.children(entity));
        while let Some(descendant) = descendants.pop() {
            simulated.insert(descendant);
            descendants.extend(self.children(descendant));
        }
        let mut ancestors = Vec::from_iter(self.all_parents(entity));
        while let Some(ancestor) = ancestors.pop() {
            if simulated.insert(ancestor) {
                ancestors.extend(self.all_parents(ancestor));
            }
        }
    }

    /// With a set, ticks are predicted. With none, they are real.
    pub(crate) fn set_simulated(&mut self, simulated: Option<Simulated>) {
        self.tick.is_predicted = simulated.is_some();
        self.simulated = simulated;
    }

    /// Drops the events of a predicted tick that tell only of entities that it did not simulate. Those
    /// stand still, so what caused such an event would cause it again in every tick.
    pub(crate) fn drop_unsimulated_events(&mut self) {
        let Some(simulated) = &self.simulated else { return };
        self.outbox.retain(|PackedEvent { sender, target, .. }| {
            let mut named = sender.iter().chain(target).peekable();
            named.peek().is_none() || named.any(|entity| simulated.contains(*entity))
        });
    }
}
