//! The world: all the state of a simulation. Each file here adds one group of methods to it.

mod blueprint;
mod bundle;
mod cursor;
mod derived;
mod despawn;
mod grid;
mod hooks;
mod ids;
mod opaque;
mod origins;
mod paged_vec;
mod pairs;
mod patch;
mod places;
mod population;
mod queries;
mod relations;
mod resources;
mod spawn;
mod tags;

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

pub use bundle::{Bundle, Check, Writer};
pub use cursor::{Changes, Cursor, Source};
pub use derived::{Derivation, Derived};
pub(crate) use derived::{DerivationSpec, DerivedSlot};
pub(crate) use grid::Extent;
pub use grid::{Grid, GridMut};
pub use ids::Id;
pub(crate) use ids::{IdAllocator, Minted};
pub(crate) use opaque::{AnyOpaque, OpaqueSpec, Opaques};
pub use opaque::{Blob, Opaque, OpaqueMut};
pub(crate) use origins::{Cause, Made};
pub use paged_vec::{PagedVec, PagedVecMut};
pub use pairs::Pair;
pub(crate) use pairs::{PairsOf, Relation, RelationOf};
pub(crate) use patch::{ColumnPatch, Patch};
pub use population::{Population, RelationData, SpawnData};
pub use resources::{Res, ResMut};
pub use tags::Tag;
pub(crate) use tags::Tags;

use self::origins::Origins;
use crate::check::Trace;
use crate::error::error;
use crate::events::Queued;
use crate::query::{Plan, Workers};
use crate::rules::*;
use crate::store::{Claims, Store};
use crate::{Bus, Command, Entity, Error, Origin, Result, State, TickRate};

/// All the state of a simulation: whatever can influence a later tick is in here.
///
/// Hooks, phases, handlers and systems that take `&mut World` use it directly, and what they do
/// takes effect at once. A method that returns an error has changed nothing, unless it says so.
pub struct World {
    pub(crate) book: Arc<Rulebook>,
    pub(crate) name: Arc<str>,
    pub(crate) tick: Tick,
    pub(crate) store: Store,
    /// The next entity's number, now and at the last boundary.
    pub(crate) counter: u64,
    pub(crate) sealed_counter: u64,
    /// Whether it is a client's prediction, whose spawns take the provisional numbers.
    pub(crate) is_provisional: bool,
    pub(crate) opaques: Opaques,
    /// While a new world is being filled: the ids that its populations give, which are not minted.
    pub(crate) reserved_ids: BTreeSet<String>,
    pub(crate) workers: Workers,
    /// Its simulation's own, for [`announce`](Self::announce).
    pub(crate) bus: Bus,
    /// Only check mode has one.
    pub(crate) trace: Option<Box<Trace>>,
    /// Only a server that hides something has one. It is shown each entity just before that goes.
    pub(crate) despawn_watcher: Option<Box<dyn Fn(&World, Entity) + Send + Sync>>,

    // What follows lasts no longer than a tick.
    pub(crate) commands: Vec<Command>,
    pub(crate) idle_horizon: u64,
    /// The events that the tick has delivered, for the bus.
    pub(crate) outbox: Vec<Queued>,
    pub(crate) teleported: Vec<Entity>,
    pub(crate) origins: Origins,
    deferred: Queue,
    /// The entities whose hooks are running, innermost last, and whether for an operation.
    nesting: Vec<(Entity, bool)>,
    /// The entities that are part-way through being despawned.
    dying: BTreeSet<Entity>,

    // And this can be rebuilt at any time.
    derived: Vec<DerivedSlot>,
    memos: Mutex<TypeMap<Arc<dyn Any + Send + Sync>>>,
    plans: Mutex<TypeMap<(Arc<Plan>, Arc<Claims>)>>,
    /// Tells a cursor whether this is the world that it read last. It never reaches state.
    pub(crate) identity: u64,
    pub(crate) scratch: Scratch,
}

/// Buffers that are kept so that a steady tick allocates nothing.
#[derive(Default)]
pub struct Scratch {
    pub runs: Vec<u64>,
    pub events: Vec<Queued>,
    members: Vec<(Entity, usize)>,
}

impl World {
    /// A world with nothing in it, not even the built-in resources.
    pub(crate) fn blank(book: Arc<Rulebook>, name: Arc<str>, rate: TickRate) -> Self {
        static WORLDS: AtomicU64 = AtomicU64::new(1);
        let columns = book.columns.iter().map(|spec| {
            let mut values = (spec.new)();
            spec.watched.then(|| values.watch());
            values
        });
        Self {
            origins: Origins::new(&name),
            name,
            tick: Tick { number: 0, rate },
            store: Store::new(columns.collect()),
            counter: 0,
            sealed_counter: 0,
            is_provisional: false,
            opaques: Opaques::new(),
            reserved_ids: BTreeSet::new(),
            workers: Workers::default(),
            bus: Bus::new(),
            trace: None,
            despawn_watcher: None,
            commands: Vec::new(),
            idle_horizon: 0,
            outbox: Vec::new(),
            teleported: Vec::new(),
            deferred: Queue::default(),
            nesting: Vec::new(),
            dying: BTreeSet::new(),
            derived: book.derivations.iter().map(|_| DerivedSlot::default()).collect(),
            memos: Mutex::default(),
            plans: Mutex::default(),
            identity: WORLDS.fetch_add(1, Ordering::Relaxed),
            scratch: Scratch::default(),
            book,
        }
    }

    /// Drops whatever a tick that did not finish has left lying.
    pub(crate) fn abandon_tick(&mut self) {
        self.outbox.clear();
        self.teleported.clear();
        self.origins.end_tick();
        self.deferred.clear();
        self.nesting.clear();
        self.dying.clear();
    }

    /// The simulation's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The tick that is running, or between ticks the next one.
    #[inline]
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// While a system is asked whether it is [idle](crate::Rules::idle): the number of the first tick that
    /// cannot be skipped anyway. One that has to search for its next work need look no further.
    pub fn idle_horizon(&self) -> u64 {
        self.idle_horizon
    }

    /// Whether this is a state-sync client's prediction, which has only the entities that its player is
    /// sent. One that is missing here may still exist, so a rule should draw no conclusion from that.
    pub fn is_partial(&self) -> bool {
        self.is_provisional
    }

    /// How many entities there are.
    pub fn entity_count(&self) -> usize {
        self.store.shape(ENTITIES).len()
    }

    /// Every entity, in spawn order.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.store.shape(ENTITIES).numbers().map(Entity)
    }

    /// Whether the entity exists.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.store.shape(ENTITIES).contains(entity.0)
    }

    /// Why the entity was spawned, if it exists.
    pub fn origin(&self, entity: Entity) -> Option<Origin> {
        self.store.column(ENTITIES).get(entity.0).copied()
    }

    /// The entity's component, if it has one.
    #[inline]
    pub fn get<T: State>(&self, entity: Entity) -> Option<&T> {
        self.store.column(self.book.find::<AsComponent<T>>()?).get(entity.0)
    }

    /// The entity's component for writing, if it has one.
    #[inline]
    pub fn get_mut<T: State>(&mut self, entity: Entity) -> Option<&mut T> {
        self.store.column_mut(self.book.find::<AsComponent<T>>()?).get_mut(entity.0)
    }

    /// The entity's component, or an error that says which it lacks.
    #[inline]
    pub fn require<T: State>(&self, entity: Entity) -> Result<&T> {
        self.get(entity).ok_or_else(|| match self.contains(entity) {
            true => {
                error!(Missing, "it has no `{}`", T::name()).on(entity).during(&self.name, None)
            }
            false => self.no_such(entity),
        })
    }

    /// Says that the entity jumped in this tick, so that drawing does not blend it from where it was.
    pub fn mark_teleported(&mut self, entity: Entity) {
        self.teleported.push(entity);
    }

    #[cold]
    fn no_such(&self, entity: Entity) -> Error {
        let why = if entity.0 < self.counter { "it was despawned" } else { "it was never spawned" };
        error!(Missing, "there is no entity {}: {why}", self.id(entity))
    }

    /// Borrows what a system's parameters are made from.
    #[inline]
    pub(crate) fn lend(&mut self, needs: &Needs) -> Result<Loans<'_>> {
        let refreshed = needs.derived.iter().try_for_each(|&derived| self.refresh(derived));
        if let Err(error) = refreshed {
            self.store.drop_drafts();
            return Err(error);
        }
        Ok(Loans {
            lent: self.store.lend(&needs.claims),
            book: &self.book,
            workers: &self.workers,
            tick: self.tick,
            commands: &self.commands,
            derived: &self.derived,
            opaques: &mut self.opaques,
            deferred: Some((&mut self.deferred, &mut self.counter)),
        })
    }

    /// Ends a loan. It is for a system that failed too, whose writes stand if errors are only logged.
    pub(crate) fn merge_drafts(&mut self, needs: &Needs) {
        needs.drafting.iter().for_each(|plan| plan.merge_drafts(&mut self.store));
    }

    pub(crate) fn apply_deferred(&mut self, site: &Site<'_>) -> Result {
        if !self.deferred.is_empty() {
            let mut queue = std::mem::take(&mut self.deferred);
            queue.apply(self, site, 0)?;
            self.deferred = queue;
        }
        Ok(())
    }
}
