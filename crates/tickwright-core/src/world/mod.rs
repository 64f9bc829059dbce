//! The world: all the state of a simulation. Most files here add one group of methods to it.
//!
//! # The one circle
//! A [`World`] holds its [`Rulebook`], since spawning, despawning and emitting run the game's hooks
//! at once. Those hooks take a `&mut World`. So the two types name each other, and no layering can
//! part them. The circle is kept to the files that define those two types and their fields:
//!
//! | File | Names the world because |
//! |---|---|
//! | `rulebook.rs`, `callbacks.rs` | systems, hooks, handlers and phases are functions of a world |
//! | `blob.rs` | opaque state is cut down for a prediction by reading the world |
//! | `change_queue.rs` | a deferred change is a function of the world that holds the queue |
//! | `derivation.rs`, `cursor.rs` | derived data is kept in the world, and is updated by reading it |
//!
//! Nothing else that a world holds knows of it. Queries, and the traits by which a game writes
//! systems, phases and behaviours, are in the layers above.

mod announce;
mod blob;
mod blueprint;
mod bundle;
mod callbacks;
mod cause;
mod change_queue;
mod constants;
mod cursor;
mod data_sources;
mod deferred;
mod derivation;
mod derived;
mod despawn;
mod edits;
mod events;
mod freeze;
mod grid;
mod hooks;
mod ids;
mod level_data;
mod opaque;
mod operations;
mod origins;
mod paged_vec;
mod param;
mod places;
mod population;
mod prefab;
mod record_trace;
mod relations;
mod resources;
mod rulebook;
mod simulated;
mod site;
mod sources;
mod spawn;
mod spawn_batch;
mod tags;
mod trace;

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

pub use blob::Blob;
pub(crate) use blob::Opaques;
pub(crate) use bundle::CHECKED;
pub use bundle::{Bundle, Check, Writer};
pub(crate) use callbacks::{
    ClassSpec, Hook, HookGroup, InputSpec, Lifecycle, OpaqueSpec, OperationSpec, Part, PhaseRun,
    PhaseSpec, Start, SystemSpec, Transition,
};
pub(crate) use change_queue::{ChangeQueue, Effect};
pub use constants::Const;
pub(crate) use constants::Constant;
pub use cursor::{Changes, Cursor, Source};
pub use deferred::Deferred;
pub use derivation::Derivation;
pub use derived::Derived;
pub(crate) use events::EventQueue;
pub(crate) use grid::AsGridSize;
pub use grid::{Grid, GridData, GridMut};
pub(crate) use ids::Minted;
pub use level_data::{LevelData, NamedData};
pub use opaque::{Opaque, OpaqueMut};
pub(crate) use operations::Answer;
pub use operations::Operation;
pub(crate) use origins::Cause;
pub use paged_vec::{PagedVec, PagedVecMut};
pub use param::{Declared, Loans, Param};
pub use population::{Population, RelationData, SpawnData};
pub use resources::{Res, ResMut};
pub(crate) use rulebook::Rulebook;
pub use site::OnError;
pub(crate) use site::Site;
pub use tags::Tag;
pub(crate) use tags::Tags;
pub use tickwright_derive::CoreBundle as Bundle;
pub(crate) use trace::{Trace, Write};

use self::derivation::DerivedSlot;
use self::origins::Origins;
use crate::entity::{Entity, Origin};
use crate::error::{Error, Result, error};
use crate::events::{Bus, PackedEvent};
use crate::journal::Command;
use crate::matching::{Plan, Simulated};
use crate::registry::{AsComponent, ENTITIES};
use crate::state::State;
use crate::store::{Claims, Store};
use crate::time::{Tick, TickRate};
use crate::type_map::TypeMap;
use crate::workers::Workers;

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
    /// While ticks are predicted: the entities that they simulate.
    pub(crate) simulated: Option<Simulated>,
    pub(crate) opaques: Opaques,
    /// While a new world is being filled: the ids that its populations give, which are not minted.
    pub(crate) reserved_ids: BTreeSet<String>,
    pub(crate) workers: Workers,
    /// Its simulation's own, for [`announce`](Self::announce).
    pub(crate) bus: Bus,
    /// Only check mode and the timeline's search give the world a trace.
    pub(crate) trace: Option<Box<Trace>>,
    /// Only a server that hides something has one. It is shown each entity just before that goes.
    pub(crate) despawn_watcher: Option<Box<dyn Fn(&World, Entity) + Send + Sync>>,

    // What follows lasts no longer than a tick.
    pub(crate) commands: Vec<Command>,
    pub(crate) idle_horizon: u64,
    /// The events that the tick has delivered, for the bus.
    pub(crate) outbox: Vec<PackedEvent>,
    pub(crate) teleported: Vec<Entity>,
    pub(crate) origins: Origins,
    deferred: ChangeQueue,
    /// The hooks that are running, innermost last.
    nesting: Vec<RunningHook>,
    /// The entities that are part-way through being despawned.
    dying: BTreeSet<Entity>,

    // And this can be rebuilt at any time.
    derived: Vec<DerivedSlot>,
    memos: Mutex<TypeMap<Arc<dyn Any + Send + Sync>>>,
    pub(crate) plans: Mutex<TypeMap<(Arc<Plan>, Arc<Claims>)>>,
    /// Tells a cursor whether this is the world that it read last. It never reaches state.
    pub(crate) identity: u64,
    pub(crate) scratch: Scratch,
}

#[derive(Clone, Copy, PartialEq)]
struct RunningHook {
    entity: Entity,
    is_operation: bool,
}

/// Buffers that are kept so that a steady tick allocates nothing.
#[derive(Default)]
pub struct Scratch {
    pub runs: Vec<u64>,
    pub events: Vec<PackedEvent>,
    members: Vec<(Entity, usize)>,
}

impl World {
    /// A world with nothing in it, not even the built-in resources.
    pub(crate) fn blank(book: Arc<Rulebook>, name: Arc<str>, rate: TickRate) -> Self {
        static WORLDS: AtomicU64 = AtomicU64::new(1);
        let columns = book.columns.with_ids().map(|(column, spec)| spec.new_column(column));
        Self {
            origins: Origins::new(&name),
            name,
            tick: Tick { number: 0, rate, is_predicted: false },
            store: Store::new(columns.collect(), ENTITIES),
            counter: 0,
            sealed_counter: 0,
            is_provisional: false,
            simulated: None,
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
            deferred: ChangeQueue::default(),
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
}
