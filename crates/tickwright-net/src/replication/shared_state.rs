//! What every client's updates are made from.
//!
//! Much of the work of replication is the same for all clients: finding where each entity is, noting
//! what was despawned, and reading records. [`SharedState`] does that once each time that the server
//! sends. A [`ClientContext`] then joins it with the world and one client's viewpoint, and answers
//! what the game's [`Policy`] says for that client: what it owns, which version of a record it gets,
//! how important that is, and which events are meant for it.

use std::sync::Arc;

use tickwright_core::__replication::{HEADER_BYTES, Key, Layout, PageKind, Secrecy, put_part};
use tickwright_core::netcode::PackedEvent;
use tickwright_core::{Entity, Origin, Result, Seat, Simulation, World, math};

use super::despawns::Despawns;
use super::interest::{PoseCache, Viewpoint, Whereabouts};
use super::precision::{Reading, ReadingBuffers, SendTime};
use super::prefetch;
use super::record_cache::{CachedRecord, RecordCache};
use super::record_source::RecordSource;
use crate::sharing::Policy;
use crate::workers::Workers;

/// The importance of a record that no rule speaks of, and of what a client owns.
const DEFAULT_IMPORTANCE: f64 = 1.0;
const OWNED_IMPORTANCE: f64 = 16.0;
/// With a bound on both sides, whatever waits comes first in the end.
const LEAST_IMPORTANCE: f64 = 1.0 / 16.0;
const MOST_IMPORTANCE: f64 = 256.0;

/// The part of replication that is the same for every client of one simulation.
pub struct SharedState {
    policy: Arc<Policy>,
    whereabouts: Whereabouts,
    despawns: Despawns,
    source: RecordSource,
    records: RecordCache,
    /// The keys of all that is not an entity, in order.
    pages: Vec<Key>,
    has_owner_only: bool,
}

impl SharedState {
    pub fn new(policy: Arc<Policy>, layout: Layout, simulation: &mut Simulation) -> Self {
        Self {
            whereabouts: Whereabouts::new(policy.clone(), &simulation.rules()),
            despawns: Despawns::watch(policy.clone(), simulation),
            pages: Vec::new(),
            has_owner_only: layout.has_owner_only(),
            records: RecordCache::new(&layout),
            source: RecordSource::new(layout, simulation, policy.makes_up_origins),
            policy,
        }
    }

    pub fn layout(&self) -> &Layout {
        self.source.layout()
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The origin that clients are told an entity has, if it exists.
    pub fn sent_origin(&self, world: &World, entity: Entity) -> Option<Origin> {
        self.source.sent_origin(world, entity)
    }

    /// Notes the entities that teleported in the tick that has just run.
    pub fn note_teleports(&mut self, entities: &[Entity]) {
        for key in entities.iter().copied().map(Key::Entity) {
            if self.records.contains(key) {
                self.source.count_teleport(key);
                self.records.mark_stale(key);
            }
        }
    }

    /// Takes in what has changed in the world, ready for the clients in these seats to look at it.
    pub fn catch_up(&mut self, world: &World, seats: impl Iterator<Item = Seat>) {
        let mut poses = PoseCache::default();
        self.whereabouts.catch_up(world, &mut poses);
        self.despawns.catch_up(&self.policy, world, seats, &self.whereabouts, &mut poses);
        self.source.catch_up(world);
        if self.records.next_generation(world) {
            self.source.retain_teleports(|key| self.records.contains(key));
        }
        self.pages.clear();
        match self.policy.codec {
            // A codec gives all that a client is sent as one record.
            Some(_) => self.pages.push(Key::Page(0, 0)),
            None => self.pages.extend(self.source.layout().pages(world)),
        }
    }

    /// Reads the records for some clients' next updates. It is given what each sees, once every interest
    /// has been refreshed.
    pub fn prepare_records<'a>(
        &mut self,
        world: &World,
        clients: impl Iterator<Item = (&'a [Entity], Viewpoint<'a>)>,
        workers: &mut Workers,
    ) {
        if self.policy.codec.is_some() {
            return;
        }
        for key in &self.pages {
            self.records.want(*key, false);
        }
        for (visible, viewpoint) in clients {
            for entity in visible {
                let is_owner =
                    self.has_owner_only && viewpoint.owns(self.whereabouts.owner(*entity));
                self.records.want(Key::Entity(*entity), is_owner);
            }
        }
        self.records.refresh(&self.source, world, workers);
    }

    /// Takes the place of [`catch_up`](Self::catch_up) while there are no clients.
    pub fn idle(&mut self) {
        self.despawns.discard();
    }

    /// A key by which clients who are near each other in the world sort together.
    pub fn locality(&self, seats: &[Seat]) -> Option<[i64; 3]> {
        self.whereabouts.sector_of_first_owned(seats)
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

    pub(super) fn layout(&self) -> &Layout {
        self.shared.source.layout()
    }

    pub(super) fn time(&self) -> &SendTime {
        self.shared.source.time()
    }

    pub(super) fn whereabouts(&self) -> &Whereabouts {
        &self.shared.whereabouts
    }

    pub(super) fn despawns(&self) -> &Despawns {
        &self.shared.despawns
    }

    /// Whether the client owns an entity that exists.
    pub(super) fn owns(&self, entity: Entity) -> bool {
        self.viewpoint.owns(self.whereabouts().owner(entity))
    }

    /// Whether any entity can be hidden from the client.
    pub(super) fn hides_entities(&self) -> bool {
        let policy = self.policy();
        !self.viewpoint.sees_all && (policy.distance.is_some() || !policy.filters.is_empty())
    }

    /// The keys of all the records that the client should have, in order, if it sees these entities.
    pub(super) fn keys(&self, visible: &[Entity]) -> impl Iterator<Item = Key> {
        let entities = if self.policy().codec.is_none() { visible } else { &[] };
        self.shared.pages.iter().copied().chain(entities.iter().copied().map(Key::Entity))
    }

    pub(super) fn predicts(&self, key: Key) -> bool {
        let Key::Entity(entity) = key else { return false };
        self.policy().predicts(self.world, self.viewpoint.seats, entity)
    }

    /// Whether the client gets the version of a record that has the `owner_only` components.
    #[inline]
    fn gets_owners_version(&self, key: Key) -> bool {
        self.shared.has_owner_only && matches!(key, Key::Entity(entity) if self.owns(entity))
    }

    /// What the cache has for each of the [`keys`](Self::keys), which with a codec is nothing. They lie anywhere
    /// in memory, so all are looked up before any is used.
    pub(super) fn cached_records(&self, visible: &[Entity]) -> Vec<Option<&'a CachedRecord>> {
        let cache = &self.shared.records;
        let mut cursor = cache.cursor();
        let mut records = Vec::with_capacity(self.shared.pages.len() + visible.len());
        for key in self.keys(visible) {
            records.push(cursor.get(key, self.gets_owners_version(key)));
        }
        records.iter().flatten().for_each(|cached| prefetch(*cached));
        for cached in records.iter().flatten().filter(|cached| cache.has_just_changed(cached)) {
            cached.reading.prefetch_contents();
        }
        records
    }

    /// Reads a record for this client alone.
    pub(super) fn read_private(
        &self,
        visible: &[Entity],
        key: Key,
        reading: &mut Reading,
        buffers: &mut ReadingBuffers,
    ) -> Result {
        let record = &mut buffers.record;
        if let Some(codec) = &self.policy().codec {
            let state = codec.encode(self.world, self.viewpoint.seats, visible)?;
            record.clear();
            record.resize(HEADER_BYTES, 0);
            put_part(0, record, |part| {
                part.extend(state);
                true
            });
        } else {
            let mut sees = |object| visible.binary_search(&object).is_ok();
            let is_owner = self.gets_owners_version(key);
            self.shared.source.encode(self.world, key, is_owner, &mut sees, record);
        }
        reading.read(buffers, self.layout(), self.time());
        Ok(())
    }

    /// How fast a record's priority grows while it waits. It is infinite for what cannot wait.
    pub(super) fn importance(&self, key: Key) -> f64 {
        match key {
            Key::Entity(entity) => self.importance_of_entity(entity),
            Key::Page(..) if self.policy().codec.is_some() => DEFAULT_IMPORTANCE,
            Key::Page(column, _) => match self.layout().page_kind(column) {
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
        if self.predicts(Key::Entity(entity)) {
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

    /// The origin that the client is given in place of an event's own, if any. `position` is among the
    /// events of that tick which it hears.
    pub fn made_up_origin(&self, tick: u64, position: usize) -> Option<Origin> {
        self.shared.source.event_origin(tick, position)
    }

    /// Whether the rules mean an event for the client, wherever it happened. `owns` also has to know
    /// of entities that have been despawned.
    pub(super) fn is_addressed(&self, event: &PackedEvent, owns: impl Fn(Entity) -> bool) -> bool {
        let may_know = match self.layout().secrecy_of(event) {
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
