//! A simulation's state as an independent value, and all that can be done with one.
//!
//! A snapshot that is taken holds typed pages, which it shares with others. One that is read holds
//! an [`Image`]: the same pages as canonical bytes, with their schemas. Whatever has to work
//! without the game's types, or across a change to them, works on an image.

mod bytes;
mod catalog;
mod class_changes;
mod column;
mod conform;
mod delta;
mod diff;
mod difference;
mod document;
mod image;
mod migration;
mod nan;
mod renames;
mod restore;
mod rewrite;
mod tables;
mod validate;

use std::borrow::Cow;

use catalog::{Catalog, ClassContents};
pub(crate) use catalog::{ColumnType, Description};
use class_changes::SavedClasses;
pub(crate) use column::encode_pairs;
pub use delta::Delta;
pub use diff::Diff;
pub use difference::{Difference, Subject};
use image::Head;
pub(crate) use image::{FrozenWorld, Image};
pub use migration::Migration;
pub(crate) use migration::MigrationFn;
use renames::Renames;

use crate::error::error;
use crate::store::Moment;
use crate::world::Opaques;
use crate::{Blob, Error, Hash, Journal, Result, Simulation, World};

/// A simulation's name, tick and whole world, taken between ticks. Build a simulation from one
/// with [`Setup::restore`](crate::Setup::restore).
///
/// It includes edits, commands and inputs that were pending, and leaves out history and the
/// accumulator. Snapshots share the pages that did not change between them, and are cheap to clone.
///
/// It describes its own types, so a program without the game's code can read, hash and compare it.
#[derive(Clone)]
pub struct Snapshot {
    /// The world at the boundary. Edits are kept apart, in the journal, since monitors will compare
    /// the next boundary with this one.
    world: Held,
    pending: Journal,
    opaques: Opaques,
    blobs: Vec<Blob>,
    releases_ids: bool,
    /// The failure of a tick that could not be undone, and so left the world half written.
    torn_by: Option<Error>,
}

#[derive(Clone)]
enum Held {
    Frozen(FrozenWorld),
    /// It has been validated.
    Encoded(Image),
}

impl Snapshot {
    /// The simulation's name.
    pub fn name(&self) -> &str {
        &self.head().name
    }

    /// How many ticks it had completed.
    pub fn tick(&self) -> u64 {
        self.head().tick
    }

    /// What [`Simulation::hash`] gave when it was taken. This reads the whole world.
    pub fn hash(&self) -> Result<Hash> {
        Ok(self.edited()?.hash())
    }

    /// How many entities there are.
    pub fn entity_count(&self) -> Result<usize> {
        Ok(self.edited()?.entities().map_or(0, |entities| entities.len()))
    }

    /// Each column that has values, by a label such as `component:Hull`, with how many.
    pub fn columns(&self) -> Result<Vec<(String, usize)>> {
        let image = self.edited()?;
        let used = image.columns.iter().filter(|column| !column.pages.is_empty());
        Ok(used.map(|column| (column.kind.label(), column.len())).collect())
    }

    /// Leaves the world as it was at the last boundary: drops pending edits, commands and inputs.
    pub fn drop_pending(&mut self) {
        self.pending.clear();
        self.releases_ids = false;
    }

    /// Lets a simulation built from this use the ids of despawned entities again.
    /// The release is an edit, which belongs to its next tick.
    pub fn release_retired_ids(&mut self) {
        self.releases_ids = true;
    }

    /// Its [`Opaque`](crate::Opaque) state, as bytes.
    pub fn blobs(&self) -> Vec<Blob> {
        let live = self.opaques.iter().map(|opaque| opaque.to_blob());
        let mut blobs: Vec<_> = live.chain(self.blobs.iter().cloned()).collect();
        blobs.sort_by(|a, b| a.name.cmp(&b.name));
        blobs
    }

    /// Replaces all of its opaque state. When a simulation is built, state whose blob is missing,
    /// damaged or of another version is rebuilt from the components, with a warning.
    pub fn set_blobs(&mut self, blobs: Vec<Blob>) {
        (self.opaques, self.blobs) = (Opaques::new(), blobs);
    }

    fn new(world: Held, pending: Journal) -> Self {
        let (opaques, blobs) = Default::default();
        Self { world, pending, opaques, blobs, releases_ids: false, torn_by: None }
    }

    /// A world alone, which may be from the middle of a tick.
    pub(crate) fn of_world(world: &FrozenWorld) -> Self {
        Self::new(Held::Frozen(world.clone()), Journal::default())
    }

    /// A snapshot of parts that may come from anywhere.
    fn checked(
        image: Image,
        pending: Journal,
        blobs: Vec<Blob>,
        releases_ids: bool,
    ) -> Result<Self> {
        image.validate()?;
        let snapshot = Self { blobs, releases_ids, ..Self::new(Held::Encoded(image), pending) };
        snapshot.check_pending().map(|()| snapshot)
    }

    fn head(&self) -> &Head {
        match &self.world {
            Held::Frozen(world) => &world.head,
            Held::Encoded(image) => &image.head,
        }
    }

    fn check_whole(&self) -> Result {
        let Some(failure) = &self.torn_by else { return Ok(()) };
        let error = error!(Halted, "the snapshot is of half a tick, which failed with history off");
        Err(error.caused_by(vec![failure.clone()]))
    }

    /// The world at the boundary. A live one is validated too, so that nothing is written which
    /// could not be read: a value that nests too deep, for one.
    fn boundary(&self) -> Result<Cow<'_, Image>> {
        self.check_whole()?;
        match &self.world {
            Held::Frozen(world) => world.checked_image().map(Cow::Owned),
            Held::Encoded(image) => Ok(Cow::Borrowed(image)),
        }
    }

    /// The world with the pending edits made.
    fn edited(&self) -> Result<Cow<'_, Image>> {
        let boundary = self.boundary()?;
        match &self.pending.edits {
            Some(edits) => boundary.patched(edits).map(Cow::Owned),
            None => Ok(boundary),
        }
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("Snapshot").field("name", &self.name()).field("tick", &self.tick()))
            .finish_non_exhaustive()
    }
}

impl World {
    /// It copies only the pages that no earlier copy still holds.
    pub(crate) fn freeze(&mut self, moment: Moment) -> FrozenWorld {
        let Description { catalog, columns } = self.book.description();
        let counter = if moment == Moment::Now { self.counter } else { self.sealed_counter };
        let columns = columns.iter().map(|(kind, column)| {
            let (shape, values) = self.store.erased(*column);
            (kind.clone(), values.freeze(shape, moment))
        });
        let head = Head {
            name: self.name.clone(),
            tick: self.tick.number,
            counter,
            catalog: catalog.clone(),
        };
        FrozenWorld { columns: columns.collect(), head }
    }
}

/// Snapshots.
impl Simulation {
    /// Takes a snapshot. It copies only the pages that no earlier snapshot still holds.
    pub fn snapshot(&mut self) -> Snapshot {
        let pending = self.pending_exactly();
        Snapshot {
            opaques: self.world.opaques.clone(),
            torn_by: self.torn_by().cloned(),
            ..Snapshot::new(Held::Frozen(self.world.freeze(Moment::Boundary)), pending)
        }
    }
}
