//! Filling a new simulation from a snapshot.

use super::class_changes::Gains;
use super::column::Column;
use super::{Description, FrozenWorld, Held, Image, SavedClasses, Snapshot};
use crate::error::error;
use crate::rules::{EVENTS, MINTED, Message, PHASES, RANDOM, SEATS, Start};
use crate::world::{OpaqueSpec, Opaques};
use crate::{Journal, Result, Simulation, World, blame};

impl Snapshot {
    /// `blank` makes a simulation with nothing in its world.
    pub(crate) fn restore(&self, blank: impl Fn() -> Result<Simulation>) -> Result<Simulation> {
        self.check_whole()?;
        // It runs the game's adapters, defaults and migrations, and loads its opaque state.
        blame::catch(|| self.fill(blank)).unwrap_or_else(|panic| Err(panic.into_error()))
    }

    fn fill(&self, blank: impl Fn() -> Result<Simulation>) -> Result<Simulation> {
        let mut sim = blank()?;
        if let Held::Frozen(frozen) = &self.world {
            if frozen.thaw(&mut sim.world) {
                return self.finish(sim, frozen.head.counter, &self.pending, None);
            }
            sim = blank()?;
        }
        let (book, boundary) = (sim.world.book.clone(), self.boundary()?);
        if boundary.fits(book.description()) {
            boundary.decode(&mut sim.world)?;
            let classes = SavedClasses::of(&boundary);
            return self.finish(sim, boundary.head.counter, &self.pending, Some(&classes));
        }
        let (image, pending, classes) = self.conform(&book)?;
        image.decode(&mut sim.world)?;
        self.finish(sim, image.head.counter, &pending, Some(&classes))
    }

    /// There are no `classes` where they are known to be those of the rules.
    fn finish(
        &self,
        mut sim: Simulation,
        counter: u64,
        pending: &Journal,
        classes: Option<&SavedClasses>,
    ) -> Result<Simulation> {
        let (book, world) = (sim.world.book.clone(), &mut sim.world);
        world.counter = counter;
        world.check_builtins()?;
        // A resource or a first phase that is new since the snapshot starts as in a new world.
        let is_new = |start: &&Start| match start.resource {
            Some(resource) => world.store.values[resource.index()].is_empty(),
            None => world.phases().stack.is_empty() && !world.is_over(),
        };
        let new: Vec<_> = book.starts.iter().filter(is_new).collect();
        new.iter().try_for_each(|start| (start.run)(world))?;
        let gains = classes.map_or_else(Gains::default, |classes| classes.gains(world));
        world.opaques = self.give_gains_and_recover_opaques(&gains, world)?;
        sim.begin_history();

        sim.submit(pending)?;
        sim.world.check_builtins()?;
        // The edits were made under the old rules too: they may spawn, or replace an entity's tags.
        if pending.has_edits() && !gains.is_empty() {
            gains.give(sim.world_mut())?;
        }
        if self.releases_ids {
            sim.world_mut().release_retired_ids();
        }
        Ok(sim)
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
            let is_saved = live.iter().any(|own| own.name() == opaque.name)
                || blobs.iter().any(|own| own.name == opaque.name);
            if gains.is_empty() || !is_saved {
                return None;
            }
            blame::catch(|| (opaque.rebuild)(world).to_blob().checksum).ok()
        };
        let before: Vec<_> = book.opaques.iter().map(|own| rebuilt_digest(own, world)).collect();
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

    /// Checks that a simulation which was restored from this snapshot can go on spawning as the
    /// original would. Restoring a save does this, and a save format of your own should too.
    ///
    /// # Errors
    /// The original had an [id allocator](crate::Rules::id_allocator), and the new rules neither have
    /// one nor discard it. An allocator is code, so no file can bring it along.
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

impl FrozenWorld {
    pub fn checked_image(&self) -> Result<Image> {
        let image = self.encode(None);
        image.validate().map(|()| image)
    }

    /// Says whether the world has these very types. If not, it may be left half filled.
    fn thaw(&self, world: &mut World) -> bool {
        let Description { catalog, columns } = world.book.description();
        self.head.catalog == *catalog
            && self.columns.iter().map(|(kind, _)| kind).eq(columns.iter().map(|(kind, _)| kind))
            && self.columns.iter().zip(columns).all(|((_, frozen), (_, column))| {
                let (shape, values) = world.store.erased(*column);
                frozen.as_ref().is_none_or(|frozen| values.thaw(shape, frozen))
            })
    }
}

impl Image {
    /// Whether it can be decoded as it is.
    fn fits(&self, rules: &Description) -> bool {
        let is_known = |Column { kind, .. }: &Column| {
            rules.column(kind.place()).is_some_and(|(own, _)| own == kind)
        };
        self.head.catalog.reads_like(&rules.catalog) && self.columns.iter().all(is_known)
    }

    fn decode(&self, world: &mut World) -> Result {
        self.columns.iter().try_for_each(|Column { kind, pages }| {
            let (_, column) =
                world.book.description().column(kind.place()).expect("the image fits");
            let (shape, values) = world.store.erased(*column);
            values.decode_pages(shape, pages).map_err(|error| error.under(kind.label()))
        })
    }
}

impl World {
    /// Checks what the engine takes for granted of its own resources, after they came from outside.
    pub(crate) fn check_builtins(&self) -> Result {
        for column in [RANDOM, EVENTS, PHASES, SEATS, MINTED] {
            if self.store.values[column.index()].is_empty() {
                return Err(error!(
                    Data,
                    "the state lacks `{}`",
                    self.book.columns[column.index()].label()
                ));
            }
        }
        let phases = self.phases().stack.iter().map(|phase| (Message::Phase, phase));
        let events = self.queued_events().iter().filter(|event| !event.is_foreign);
        let mut packed = phases.chain(events.map(|event| (Message::Event, &event.payload)));
        packed.try_for_each(|(role, packed)| self.book.check_packed(role, packed))
    }
}
