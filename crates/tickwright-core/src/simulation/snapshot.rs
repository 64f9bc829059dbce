//! A simulation's state as an independent value.

use std::sync::Arc;

use super::{Journal, Simulation};
use crate::error::error;
use crate::rules::{Message, Role};
use crate::store::Frozen;
use crate::world::Opaques;
use crate::{Blob, Command, Error, Result};

/// A simulation's name, tick and whole world, taken between ticks. Build a simulation from one
/// with [`Setup::restore`](crate::Setup::restore).
///
/// It includes edits, commands and inputs that were pending, and leaves out history and the
/// accumulator. Snapshots share the pages that did not change between them, and are cheap to clone.
#[derive(Clone)]
pub struct Snapshot {
    name: Arc<str>,
    tick: u64,
    counter: u64,
    /// The world at the boundary. Edits are kept apart, in the journal, since monitors will compare
    /// the next boundary with this one.
    columns: Vec<Column>,
    pending: Journal,
    opaques: Opaques,
    blobs: Vec<Blob>,
    releases_ids: bool,
    /// The failure of a tick that could not be undone, and so left the world half written.
    torn_by: Option<Error>,
}

#[derive(Clone)]
struct Column {
    key: u128,
    label: String,
    role: Role,
    is_hierarchy: bool,
    pages: Frozen,
}

impl Snapshot {
    /// The simulation's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many ticks it had completed.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Lets a simulation built from this use the ids of despawned entities again.
    /// The release is an edit, which belongs to its next tick.
    pub fn release_retired_ids(&mut self) {
        self.releases_ids = true;
    }

    /// Its [`Opaque`](crate::Opaque) state, as bytes.
    pub fn blobs(&self) -> Vec<Blob> {
        self.opaques
            .iter()
            .map(|opaque| opaque.to_blob())
            .chain(self.blobs.iter().cloned())
            .collect()
    }

    /// Replaces all of its opaque state. When a simulation is built, state whose blob is missing,
    /// damaged or of another version is rebuilt from the components, with a warning.
    pub fn set_blobs(&mut self, blobs: Vec<Blob>) {
        (self.opaques, self.blobs) = (Opaques::new(), blobs);
    }

    pub(super) fn restore_into(&self, sim: &mut Simulation) -> Result {
        if let Some(failure) = &self.torn_by {
            let error =
                error!(Halted, "the snapshot is of half a tick, which failed with history off");
            return Err(error.caused_by(vec![failure.clone()]));
        }
        let (book, world) = (sim.world.book.clone(), &mut sim.world);
        for Column { key, label, role, is_hierarchy, pages } in &self.columns {
            let Some(column) = book.column_by_key(*key) else {
                // Rules that lack a monitor will never ask for its answer.
                if *role == Role::Monitor {
                    continue;
                }
                return Err(error!(
                    Unregistered,
                    "the snapshot holds `{label}`, which the rules do not know"
                ));
            };
            let (shape, values) = world.store.erased(column);
            if *is_hierarchy != book.hierarchies.contains(&column) || !values.thaw(shape, pages) {
                return Err(error!(
                    Data,
                    "the snapshot's `{label}` is another type than the rules'"
                ));
            }
        }
        if !world.phases().stack.iter().all(|phase| book.phases.contains_key(&phase.key())) {
            return Err(error!(
                Unregistered,
                "the snapshot is in a phase that the rules do not know"
            ));
        }
        (world.queued_events().iter())
            .filter(|event| !event.is_foreign)
            .try_for_each(|event| book.check_packed(Message::Event, &event.payload))?;
        world.counter = self.counter;
        world.opaques =
            book.opaques.iter().map(|o| o.recover(world, &self.opaques, &self.blobs)).collect();
        sim.history.begin(&mut sim.world);

        sim.submit(&self.pending)?;
        if self.releases_ids {
            sim.world_mut().release_retired_ids();
        }
        Ok(())
    }
}

/// Snapshots.
impl Simulation {
    /// Takes a snapshot. It copies only the pages that no earlier snapshot still holds.
    pub fn snapshot(&mut self) -> Snapshot {
        let mut pending = Journal { edits: self.edits(), ..self.pending.clone() };
        pending.commands.extend(self.station.arrivals().into_iter().map(Command::event));
        let torn_by = self.failure().filter(|_| !self.history.is_on()).cloned();
        let world = &mut self.world;
        let stored = world.store.shapes.iter().zip(&mut world.store.values);
        let columns =
            world.book.columns.iter().zip(stored).filter_map(|(spec, (shape, values))| {
                let is_hierarchy = spec.relation.is_some_and(|relation| relation.is_hierarchy());
                let pages = values.freeze(shape)?;
                Some(Column {
                    key: spec.key,
                    label: spec.label(),
                    role: spec.role,
                    is_hierarchy,
                    pages,
                })
            });
        Snapshot {
            columns: columns.collect(),
            name: world.name.clone(),
            tick: world.tick.number,
            counter: world.sealed_counter,
            pending,
            opaques: world.opaques.clone(),
            blobs: Vec::new(),
            releases_ids: false,
            torn_by,
        }
    }
}
