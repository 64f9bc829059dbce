//! Filling a new simulation from a snapshot.

use super::column::Column;
use super::{Description, FrozenWorld, Held, Image, Snapshot};
use crate::error::error;
use crate::rules::{EVENTS, MINTED, Message, PHASES, RANDOM, SEATS, Start};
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
                return self.finish(sim, frozen.head.counter, &self.pending);
            }
            sim = blank()?;
        }
        let (book, boundary) = (sim.world.book.clone(), self.boundary()?);
        if boundary.fits(book.description()) {
            boundary.decode(&mut sim.world)?;
            return self.finish(sim, boundary.head.counter, &self.pending);
        }
        let (image, pending) = self.conform(&book)?;
        image.decode(&mut sim.world)?;
        self.finish(sim, image.head.counter, &pending)
    }

    fn finish(&self, mut sim: Simulation, counter: u64, pending: &Journal) -> Result<Simulation> {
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
        // Opaque state describes the world as it was before any migration.
        let (live, blobs) = match book.migrations.range(self.head().catalog.version..).next() {
            None => (&self.opaques[..], &self.blobs[..]),
            Some(_) => Default::default(),
        };
        world.opaques = book.opaques.iter().map(|own| own.recover(world, live, blobs)).collect();
        sim.begin_history();

        sim.submit(pending)?;
        sim.world.check_builtins()?;
        if self.releases_ids {
            sim.world_mut().release_retired_ids();
        }
        Ok(sim)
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
        self.head.catalog == rules.catalog && self.columns.iter().all(is_known)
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
