//! What every client's updates are made from.
//!
//! Much of the work of replication is the same for all clients: finding where each entity is, noting
//! what was despawned, and encoding records. [`SharedState`] does that once each time that the server
//! sends. A [`ClientContext`] then joins it with the world and one client's viewpoint, and answers
//! what the game's [`Policy`] says for that client: what it owns, which version of a record it gets,
//! how important that is, and which events are meant for it.

use std::borrow::Cow;
use std::sync::Arc;

use tickwright_core::__replication::{Key, Layout, PageKind, Record, Secrecy};
use tickwright_core::netcode::PackedEvent;
use tickwright_core::{Entity, Result, Seat, Simulation, World, math};

use super::despawns::Despawns;
use super::interest::{PoseCache, SpatialIndex, Viewpoint};
use super::record_cache::RecordCache;
use crate::sharing::Policy;

/// The importance of a record that no rule speaks of, and of what a client owns.
const DEFAULT_IMPORTANCE: f64 = 1.0;
const OWNED_IMPORTANCE: f64 = 16.0;
/// With a bound on both sides, whatever waits comes first in the end.
const LEAST_IMPORTANCE: f64 = 1.0 / 16.0;
const MOST_IMPORTANCE: f64 = 256.0;

/// The part of replication that is the same for every client of one simulation.
pub struct SharedState {
    policy: Arc<Policy>,
    index: SpatialIndex,
    despawns: Despawns,
    records: RecordCache,
    /// The keys of all that is not an entity, in order.
    pages: Vec<Key>,
    has_owner_only: bool,
}

impl SharedState {
    pub fn new(policy: Arc<Policy>, layout: Layout, simulation: &mut Simulation) -> Self {
        Self {
            index: SpatialIndex::new(policy.clone(), &simulation.rules()),
            despawns: Despawns::watch(policy.clone(), simulation),
            pages: Vec::new(),
            has_owner_only: layout.has_owner_only(),
            records: RecordCache::new(layout),
            policy,
        }
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Notes the entities that teleported in the tick that has just run.
    pub fn note_teleports(&mut self, entities: &[Entity]) {
        self.records.note_teleports(entities);
    }

    /// Takes in what has changed in the world, ready for the clients in these seats to look at it.
    pub fn catch_up(&mut self, world: &World, seats: impl Iterator<Item = Seat>) {
        let mut poses = PoseCache::default();
        self.index.catch_up(world, &mut poses);
        self.despawns.catch_up(&self.policy, world, seats, &mut self.index, &mut poses);
        self.records.next_generation();
        self.pages = match self.policy.codec {
            // A codec gives all that a client is sent as one record.
            Some(_) => vec![Key::Page(0, 0)],
            None => self.records.layout().pages(world).collect(),
        };
    }

    /// Encodes the records of the clients that see these entities.
    pub fn prepare_records<'a>(
        &mut self,
        world: &World,
        wanted: impl Iterator<Item = (&'a [Entity], Viewpoint<'a>)>,
    ) {
        if self.policy.codec.is_some() {
            return;
        }
        for key in &self.pages {
            self.records.prepare(world, *key, false);
        }
        for (visible, viewpoint) in wanted {
            for entity in visible {
                let is_owner = self.has_owner_only && viewpoint.owns(self.index.owner(*entity));
                self.records.prepare(world, Key::Entity(*entity), is_owner);
            }
        }
    }

    /// Takes the place of [`catch_up`](Self::catch_up) while there are no clients.
    pub fn idle(&mut self) {
        self.despawns.discard();
    }

    /// A key by which clients who are near each other in the world sort together.
    pub fn locality(&self, seats: &[Seat]) -> Option<[i64; 3]> {
        self.index.cell_of_first_owned(seats)
    }
}

/// The world and the shared state, as they are for one client.
pub struct ClientContext<'a> {
    pub world: &'a World,
    pub viewpoint: Viewpoint<'a>,
    shared: &'a SharedState,
}

impl<'a> ClientContext<'a> {
    pub fn new(world: &'a World, shared: &'a SharedState, viewpoint: Viewpoint<'a>) -> Self {
        Self { world, viewpoint, shared }
    }

    pub(super) fn policy(&self) -> &Policy {
        &self.shared.policy
    }

    pub(super) fn index(&self) -> &SpatialIndex {
        &self.shared.index
    }

    pub(super) fn despawns(&self) -> &Despawns {
        &self.shared.despawns
    }

    /// Whether the client owns an entity that exists.
    pub(super) fn owns(&self, entity: Entity) -> bool {
        self.viewpoint.owns(self.index().owner(entity))
    }

    /// Whether any entity can be hidden from the client.
    pub(super) fn hides_entities(&self) -> bool {
        let policy = self.policy();
        !self.viewpoint.sees_all && (policy.distance.is_some() || !policy.filters.is_empty())
    }

    /// The keys of all the records that the client should have, in order, if it sees these entities.
    pub(super) fn keys(&self, visible: &[Entity]) -> Vec<Key> {
        let mut keys = self.shared.pages.clone();
        if self.policy().codec.is_none() {
            keys.extend(visible.iter().copied().map(Key::Entity));
        }
        keys
    }

    /// Whether the client gets the version of a record that has the `owner_only` components.
    fn gets_owners_version(&self, key: Key) -> bool {
        self.shared.has_owner_only && matches!(key, Key::Entity(entity) if self.owns(entity))
    }

    /// Gets ready for these records to be asked for.
    pub(super) fn prefetch_records(&self, keys: &[Key]) {
        for key in keys {
            self.shared.records.prefetch(*key, self.gets_owners_version(*key));
        }
    }

    /// A record as the client should have it, if it sees these entities.
    pub(super) fn record(&self, visible: &[Entity], key: Key) -> Result<Cow<'_, Record>> {
        if let Some(codec) = &self.shared.policy.codec {
            let bytes = codec.encode(self.world, self.viewpoint.seats, visible)?;
            let mut record = Record::default();
            record.set(&bytes);
            return Ok(Cow::Owned(record));
        }
        let is_owner = self.gets_owners_version(key);
        Ok(self.shared.records.get(self.world, key, is_owner, visible))
    }

    /// How fast a record's priority grows while it waits. It is infinite for what cannot wait.
    pub(super) fn importance(&self, key: Key) -> f64 {
        match key {
            Key::Entity(entity) => self.importance_of_entity(entity),
            Key::Page(..) if self.policy().codec.is_some() => DEFAULT_IMPORTANCE,
            Key::Page(column, _) => match self.shared.records.layout().page_kind(column) {
                PageKind::Builtin => f64::INFINITY,
                PageKind::Resource => MOST_IMPORTANCE,
                PageKind::Items => DEFAULT_IMPORTANCE,
            },
        }
    }

    fn importance_of_entity(&self, entity: Entity) -> f64 {
        let policy = self.policy();
        let seats = self.viewpoint.seats;
        // An update says that the client's commands and inputs have run, so it has to have all that
        // the client predicts from.
        if policy.predicts(self.world, seats, entity) {
            return f64::INFINITY;
        }
        if self.owns(entity) {
            return OWNED_IMPORTANCE;
        }
        let Some(rule) = policy.importance else { return DEFAULT_IMPORTANCE };
        if seats.is_empty() {
            return DEFAULT_IMPORTANCE;
        }
        let mut highest = 0.0;
        for seat in seats {
            highest = math::max(highest, rule(self.world, *seat, entity));
        }
        highest.clamp(LEAST_IMPORTANCE, MOST_IMPORTANCE)
    }

    /// Whether the rules mean an event for the client, wherever it happened. `owns` also has to know
    /// of entities that have been despawned.
    pub(super) fn is_addressed(&self, event: &PackedEvent, owns: impl Fn(Entity) -> bool) -> bool {
        let may_know = match self.shared.records.layout().secrecy_of(event) {
            Secrecy::Public => true,
            Secrecy::Owner => event.sender.is_some_and(&owns) || event.target.is_some_and(&owns),
            Secrecy::Server => false,
        };
        if !may_know {
            return false;
        }
        let audiences = &self.policy().audiences;
        let passes = |seat| audiences.iter().all(|hears| hears(self.world, seat, event));
        // With no seat, only an event that no `audience` speaks of passes.
        passes(None) || self.viewpoint.seats.iter().any(|seat| passes(Some(*seat)))
    }
}
