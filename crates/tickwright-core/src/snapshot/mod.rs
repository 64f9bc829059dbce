//! A simulation's state as an independent value, and all that can be done with one.
//!
//! A snapshot that is taken holds typed pages, which it shares with others. One that is read holds
//! an [`Image`]: the same pages as canonical bytes, with their schemas. Whatever has to work
//! without the game's types, or across a change to them, works on an image.

mod bytes;
mod class_changes;
mod conform;
mod delta;
mod diff;
mod difference;
mod document;
mod edited;
mod nan;
mod restore;
mod tables;

use std::borrow::Cow;

pub use delta::Delta;
pub use diff::Diff;
pub use difference::{Difference, Subject};

use crate::error::{Error, Result, error};
use crate::hash::Hash;
use crate::image::{FrozenWorld, Head, Image};
use crate::journal::Journal;
use crate::store::Moment;
use crate::world::{Blob, Opaques, World};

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
    pub(crate) pending: Journal,
    opaques: Opaques,
    blobs: Vec<Blob>,
    pub(crate) releases_ids: bool,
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

    /// What [`Simulation::hash`](crate::Simulation::hash) gave when it was taken. This reads the
    /// whole world.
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
        self.opaques = Opaques::new();
        self.blobs = blobs;
    }

    fn new(world: Held, pending: Journal) -> Self {
        Self {
            world,
            pending,
            opaques: Opaques::new(),
            blobs: Vec::new(),
            releases_ids: false,
            torn_by: None,
        }
    }

    /// A snapshot of a world between ticks. `torn_by` is the failure of a tick that it could not
    /// undo.
    pub(crate) fn take(world: &mut World, pending: Journal, torn_by: Option<Error>) -> Self {
        let frozen = Held::Frozen(world.freeze(Moment::Boundary));
        Self { opaques: world.opaques.clone(), torn_by, ..Self::new(frozen, pending) }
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

    pub(crate) fn head(&self) -> &Head {
        match &self.world {
            Held::Frozen(world) => &world.head,
            Held::Encoded(image) => &image.head,
        }
    }

    pub(crate) fn check_whole(&self) -> Result {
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
