//! Filling a blank world from a snapshot. `simulation/snapshots.rs` builds the simulation around
//! it.

use std::borrow::Cow;

use super::class_changes::Gains;
use super::{Held, Snapshot};
use crate::error::Result;
use crate::image::{Column, Description, FrozenWorld, Image};
use crate::journal::Journal;
use crate::migration::SavedClasses;
use crate::panics;
use crate::world::{OpaqueSpec, Opaques, Start, World};

/// What is left to do once a snapshot's pages have been decoded into a world.
pub struct Decoded<'a> {
    /// What was pending, under the world's rules.
    pub pending: Cow<'a, Journal>,
    pub classes: SavedClasses,
}

impl Snapshot {
    /// The typed pages of a snapshot that was taken, and not read.
    pub(crate) fn frozen(&self) -> Option<&FrozenWorld> {
        match &self.world {
            Held::Frozen(world) => Some(world),
            Held::Encoded(_) => None,
        }
    }

    /// Fills a blank world from the snapshot's bytes, which are migrated if the rules have changed.
    pub(crate) fn decode_into(&self, world: &mut World) -> Result<Decoded<'_>> {
        let boundary = self.boundary()?;
        if boundary.fits(world.book.description()) {
            boundary.decode(world)?;
            let classes = SavedClasses::of(&boundary);
            return Ok(Decoded { pending: Cow::Borrowed(&self.pending), classes });
        }
        let (image, pending, classes) = self.conform(&world.book)?;
        image.decode(world)?;
        Ok(Decoded { pending: Cow::Owned(pending), classes })
    }

    /// Gives a filled world what its rules have gained since the snapshot, and its opaque state.
    /// There are no `classes` where they are known to be those of the rules.
    pub(crate) fn complete<'c>(
        &self,
        world: &mut World,
        classes: Option<&'c SavedClasses>,
    ) -> Result<Gains<'c>> {
        world.check_builtins()?;
        // A resource or a first phase that is new since the snapshot starts as in a new world.
        let is_new = |start: &&Start| match start.resource {
            Some(resource) => world.store.values[resource.index()].is_empty(),
            None => world.phases().stack.is_empty() && !world.is_over(),
        };
        let book = world.book.clone();
        let new_starts: Vec<_> = book.starts.iter().filter(is_new).collect();
        for start in new_starts {
            (start.run)(world)?;
        }
        let gains = match classes {
            Some(classes) => classes.gains(world),
            None => Gains::default(),
        };
        world.opaques = self.give_gains_and_recover_opaques(&gains, world)?;
        Ok(gains)
    }

    /// Opaque state describes the world as it was saved. So it is rebuilt after a migration, and if
    /// it is made from something that the classes have gained.
    fn give_gains_and_recover_opaques(
        &self,
        gains: &Gains<'_>,
        world: &mut World,
    ) -> Result<Opaques> {
        let book = world.book.clone();
        let is_migrated = book.migrations.range(self.head().catalog.version..).next().is_some();
        let (live, blobs) =
            if is_migrated { Default::default() } else { (&self.opaques[..], &self.blobs[..]) };
        // Each as it would be rebuilt, if that has to be known. The game's code may well count on
        // what is not there yet, and panic.
        let rebuilt_digest = |opaque: &OpaqueSpec, world: &World| {
            let is_saved = live.iter().any(|saved| saved.name() == opaque.name)
                || blobs.iter().any(|saved| saved.name == opaque.name);
            if gains.is_empty() || !is_saved {
                return None;
            }
            panics::catch(|| (opaque.rebuild)(world).to_blob().checksum).ok()
        };
        let before: Vec<_> =
            book.opaques.iter().map(|opaque| rebuilt_digest(opaque, world)).collect();
        gains.give(world)?;

        let recover = |(opaque, before): (&OpaqueSpec, Option<u128>)| {
            if rebuilt_digest(opaque, world) == before {
                opaque.recover(world, live, blobs)
            } else {
                (opaque.rebuild)(world)
            }
        };
        Ok(book.opaques.iter().zip(before).map(recover).collect())
    }
}

impl FrozenWorld {
    /// Fills a blank world, and says whether it has these very types. If not, it may be left half
    /// filled.
    pub fn thaw(&self, world: &mut World) -> bool {
        let Description { catalog, columns } = world.book.description();
        let frozen_kinds = self.columns.iter().map(|(kind, _)| kind);
        if self.head.catalog != *catalog || !frozen_kinds.eq(columns.iter().map(|(kind, _)| kind)) {
            return false;
        }
        for ((_, frozen), (_, column)) in self.columns.iter().zip(columns) {
            let Some(frozen) = frozen else { continue };
            let (shape, values) = world.store.erased(*column);
            // Another Rust type may have the same name and schema.
            if !values.thaw(shape, frozen) {
                return false;
            }
        }
        world.counter = self.head.counter;
        true
    }
}

impl Image {
    /// Whether it can be decoded as it is.
    fn fits(&self, rules: &Description) -> bool {
        let is_known = |Column { kind, .. }: &Column| {
            rules.column(kind.place()).is_some_and(|(known, _)| known == kind)
        };
        self.head.catalog.reads_like(&rules.catalog) && self.columns.iter().all(is_known)
    }

    fn decode(&self, world: &mut World) -> Result {
        for Column { kind, pages } in &self.columns {
            let (_, column) =
                world.book.description().column(kind.place()).expect("the image fits");
            let (shape, values) = world.store.erased(*column);
            values.decode_pages(shape, pages).map_err(|error| error.under(kind.label()))?;
        }
        world.counter = self.head.counter;
        Ok(())
    }
}
