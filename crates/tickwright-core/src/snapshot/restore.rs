//! Filling a new simulation from a snapshot.

use super::column::Column;
use super::{Description, FrozenWorld, Held, Image, Snapshot};
use crate::error::error;
use crate::rules::{EVENTS, MINTED, Message, PHASES, RANDOM, SEATS};
use crate::store::ColumnId;
use crate::{Journal, Result, Simulation, World, blame};

impl Snapshot {
    /// `blank` makes a simulation with nothing in its world.
    pub(crate) fn restore(&self, blank: impl Fn() -> Result<Simulation>) -> Result<Simulation> {
        self.check_whole()?;
        let mut sim = blank()?;
        let book = sim.world.book.clone();
        if let Held::Frozen(frozen) = &self.world {
            if frozen.thaw(&mut sim.world) {
                return self.finish(sim, frozen.head.counter, &self.pending);
            }
            sim = blank()?;
        }
        // Decoding and converting run the game's adapters, defaults and migrations.
        let decode = || {
            let boundary = self.boundary()?;
            if boundary.fits(book.description()) {
                return boundary
                    .decode(&mut sim.world)
                    .map(|()| (boundary.head.counter, self.pending.clone()));
            }
            let (image, pending) = self.conform(&book)?;
            image.decode(&mut sim.world).map(|()| (image.head.counter, pending))
        };
        let (counter, pending) =
            blame::catch(decode).unwrap_or_else(|panic| Err(panic.into_error()))?;
        self.finish(sim, counter, &pending)
    }

    fn finish(&self, mut sim: Simulation, counter: u64, pending: &Journal) -> Result<Simulation> {
        let (book, world) = (sim.world.book.clone(), &mut sim.world);
        world.counter = counter;
        world.check_builtins()?;
        // A resource that is new since the snapshot starts as it would in a new world.
        let is_new = |resource: ColumnId| world.store.values[resource.index()].is_empty();
        let new: Vec<_> =
            book.starts.iter().filter(|start| start.resource.is_some_and(is_new)).collect();
        new.iter().try_for_each(|start| (start.run)(world))?;
        world.opaques =
            book.opaques.iter().map(|o| o.recover(world, &self.opaques, &self.blobs)).collect();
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
