//! Taking a snapshot of a simulation, and building a simulation from one.

use super::Simulation;
use crate::error::{Result, error};
use crate::journal::Journal;
use crate::migration::SavedClasses;
use crate::panics;
use crate::snapshot::Snapshot;

/// Snapshots.
impl Simulation {
    /// Takes a snapshot. It copies only the pages that no earlier snapshot still holds.
    pub fn snapshot(&mut self) -> Snapshot {
        let pending = self.pending_exactly();
        let torn_by = self.torn_by().cloned();
        Snapshot::take(&mut self.world, pending, torn_by)
    }
}

impl Snapshot {
    /// Checks that a simulation which was restored from this snapshot can go on spawning as the
    /// original would. Restoring a save does this, and a save format of your own should too.
    ///
    /// # Errors
    /// The original had an [id allocator](crate::Rules::id_allocator), and the new rules neither
    /// have one nor discard it. An allocator is code, so no file can bring it along.
    pub fn check_id_allocator(&self, restored: &Simulation) -> Result {
        let book = &restored.world.book;
        let is_lost = self.head().catalog.has_id_allocator && book.id_allocator.is_none();
        if is_lost && !book.discarded.contains("id_allocator") {
            return Err(error!(
                Unregistered,
                "the save was made with an id allocator, and the rules have none; give it to them with \
                 `.id_allocator(…)`, or add `.discard(\"id_allocator\")` to go on without"
            ));
        }
        Ok(())
    }
}

/// Builds a simulation from a snapshot. `blank` makes one with nothing in its world.
pub(super) fn restore(
    snapshot: &Snapshot,
    blank: impl Fn() -> Result<Simulation>,
) -> Result<Simulation> {
    snapshot.check_whole()?;
    // Filling runs the game's adapters, defaults and migrations, and loads its opaque state.
    panics::catch(|| fill(snapshot, blank)).unwrap_or_else(|panic| Err(panic.into_error()))
}

fn fill(snapshot: &Snapshot, blank: impl Fn() -> Result<Simulation>) -> Result<Simulation> {
    let mut sim = blank()?;
    // Typed pages are copied as they are, which is much faster than going through bytes.
    if let Some(frozen) = snapshot.frozen() {
        if frozen.thaw(&mut sim.world) {
            return finish(snapshot, sim, &snapshot.pending, None);
        }
        sim = blank()?;
    }
    let decoded = snapshot.decode_into(&mut sim.world)?;
    finish(snapshot, sim, &decoded.pending, Some(&decoded.classes))
}

/// Makes the filled world the first boundary, and queues what was pending for the next tick.
fn finish(
    snapshot: &Snapshot,
    mut sim: Simulation,
    pending: &Journal,
    classes: Option<&SavedClasses>,
) -> Result<Simulation> {
    let gains = snapshot.complete(&mut sim.world, classes)?;
    sim.begin_history();

    sim.submit(pending)?;
    sim.world.check_builtins()?;
    // The edits were made under the old rules too: they may spawn, or replace an entity's tags.
    if pending.has_edits() && !gains.is_empty() {
        gains.give(sim.world_mut())?;
    }
    if snapshot.releases_ids {
        sim.world_mut().release_retired_ids();
    }
    Ok(sim)
}
