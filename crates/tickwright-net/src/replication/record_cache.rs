//! The server's cache of encoded records, so that each is encoded once however many clients see it.
//!
//! A record is encoded when some client first needs it. An entity has two versions, one with the
//! `owner_only` components and one without. Records that lie together in the world's memory form a
//! *group*. Each time that the server sends is a new *generation*, and the first request for a group in
//! a generation compares the group's stamp with the world's. If anything there was written, all of its
//! records are encoded again, in one pass over that memory, where clients would ask in no order.
//!
//! A pair is sent only to a client that sees both of its ends. For one that does not, the record is
//! encoded apart, and is not kept.

use std::borrow::Cow;

use tickwright_core::__replication::{Header, Key, Layout, Record};
use tickwright_core::{Entity, World};

use super::Lookup;

/// A record is kept, and kept up to date, for so many generations after it was last asked for.
const KEPT_GENERATIONS: u64 = 32;

pub struct RecordCache {
    groups: Lookup<GroupKey, Group>,
    encoder: Encoder,
    generation: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct GroupKey {
    /// What [`Layout::group`] gives.
    group: Key,
    is_owner: bool,
}

/// The cached records of one group. A record's *slot* is its fixed position in the group.
#[derive(Default)]
struct Group {
    /// For each slot, one more than the index of its record, or 0 if it has none.
    indices: Vec<u16>,
    records: Vec<CachedRecord>,
    /// The generation in which the group was last checked against the world.
    checked_in: u64,
    /// The world's stamp for the group then. `None` has the records encoded again.
    stamp: Option<u64>,
}

struct CachedRecord {
    key: Key,
    record: Record,
    /// The objects of its pairs.
    objects: Vec<Entity>,
    /// The generation in which it was last asked for.
    used_in: u64,
}

struct Encoder {
    layout: Layout,
    /// How many times each entity that someone sees has teleported. A client does not blend across a
    /// change in that count.
    teleports: Lookup<Key, u32>,
    buffer: Vec<u8>,
}

impl RecordCache {
    pub fn new(layout: Layout) -> Self {
        let encoder = Encoder { layout, teleports: Lookup::default(), buffer: Vec::new() };
        Self { groups: Lookup::default(), encoder, generation: 0 }
    }

    pub fn layout(&self) -> &Layout {
        &self.encoder.layout
    }

    /// Counts a teleport for each of these entities that has a record.
    pub fn note_teleports(&mut self, entities: &[Entity]) {
        for entity in entities {
            let key = Key::Entity(*entity);
            let (group, slot) = Layout::group(key);
            for is_owner in [false, true] {
                if let Some(group) = self.groups.get_mut(&GroupKey { group, is_owner })
                    && group.index_of(slot).is_some()
                {
                    // The count is in the record, and the world's stamp knows nothing of it.
                    group.stamp = None;
                    let count = self.encoder.teleports.entry(key).or_default();
                    *count = count.wrapping_add(1);
                }
            }
        }
    }

    /// Says that the world may have changed. Now and then it drops what nobody has asked for.
    pub fn next_generation(&mut self) {
        self.generation += 1;
        if !self.generation.is_multiple_of(KEPT_GENERATIONS) {
            return;
        }
        let cutoff = self.generation - KEPT_GENERATIONS;
        self.groups.retain(|_, group| {
            group.drop_unused_since(cutoff);
            !group.records.is_empty()
        });
        let groups = &self.groups;
        self.encoder.teleports.retain(|key, _| {
            find(groups, *key, false).is_some() || find(groups, *key, true).is_some()
        });
    }

    /// Gets ready for a record to be asked for.
    #[inline]
    pub fn prefetch(&self, key: Key, is_owner: bool) {
        if let Some(cached) = find(&self.groups, key, is_owner) {
            super::prefetch(cached);
        }
    }

    /// Brings a record up to date, so that it can be asked for.
    pub fn prepare(&mut self, world: &World, key: Key, is_owner: bool) {
        let encoder = &mut self.encoder;
        let (group, slot) = Layout::group(key);
        let group = self.groups.entry(GroupKey { group, is_owner }).or_default();
        if group.checked_in != self.generation {
            group.checked_in = self.generation;
            group.refresh(encoder, world, key, is_owner);
        }
        let index = match group.index_of(slot) {
            Some(index) => index,
            None => group.add(CachedRecord::new(encoder, world, key, is_owner), slot),
        };
        group.records[index].used_in = self.generation;
    }

    /// A record that has been prepared, for a client that sees these entities.
    pub fn get(
        &self,
        world: &World,
        key: Key,
        is_owner: bool,
        visible: &[Entity],
    ) -> Cow<'_, Record> {
        let cached = find(&self.groups, key, is_owner).expect("the record has been prepared");
        let mut sees = |object: Entity| visible.binary_search(&object).is_ok();
        if cached.objects.iter().copied().all(&mut sees) {
            return Cow::Borrowed(&cached.record);
        }
        let jumps = self.encoder.teleports.get(&key).copied().unwrap_or(0);
        let mut bytes = Vec::new();
        self.layout().read(world, key, Header { is_owner, jumps }, &mut sees, &mut bytes);
        let mut record = Record::default();
        record.set(&bytes);
        Cow::Owned(record)
    }
}

fn find(groups: &Lookup<GroupKey, Group>, key: Key, is_owner: bool) -> Option<&CachedRecord> {
    let (group, slot) = Layout::group(key);
    let group = groups.get(&GroupKey { group, is_owner })?;
    group.records.get(group.index_of(slot)?)
}

impl Group {
    fn index_of(&self, slot: usize) -> Option<usize> {
        let index_plus_one = *self.indices.get(slot)?;
        usize::from(index_plus_one).checked_sub(1)
    }

    /// Adds a record, and gives its index.
    fn add(&mut self, record: CachedRecord, slot: usize) -> usize {
        let index = self.records.len();
        self.records.push(record);
        if self.indices.len() <= slot {
            self.indices.resize(slot + 1, 0);
        }
        self.indices[slot] = (index + 1) as u16;
        index
    }

    /// Encodes its records again if the world has changed there. `key` is any key in the group.
    fn refresh(&mut self, encoder: &mut Encoder, world: &World, key: Key, is_owner: bool) {
        let stamp = Some(encoder.layout.stamp(world, key));
        if self.stamp == stamp {
            return;
        }
        self.stamp = stamp;
        for cached in &mut self.records {
            cached.encode(encoder, world, is_owner);
        }
    }

    /// Drops the records that have not been asked for after a generation.
    fn drop_unused_since(&mut self, generation: u64) {
        self.records.retain(|cached| cached.used_in > generation);
        self.indices.fill(0);
        for (index, cached) in self.records.iter().enumerate() {
            let (_, slot) = Layout::group(cached.key);
            self.indices[slot] = (index + 1) as u16;
        }
    }
}

impl CachedRecord {
    fn new(encoder: &mut Encoder, world: &World, key: Key, is_owner: bool) -> Self {
        let mut cached = Self { key, record: Record::default(), objects: Vec::new(), used_in: 0 };
        cached.encode(encoder, world, is_owner);
        cached
    }

    /// Encodes it for a client that sees everything, and notes which objects that takes.
    fn encode(&mut self, encoder: &mut Encoder, world: &World, is_owner: bool) {
        self.objects.clear();
        let mut sees = |object| {
            self.objects.push(object);
            true
        };
        self.record.set(encoder.encode(world, self.key, is_owner, &mut sees));
    }
}

impl Encoder {
    /// A record's bytes, with only the pairs whose objects `sees` passes.
    fn encode(
        &mut self,
        world: &World,
        key: Key,
        is_owner: bool,
        sees: &mut dyn FnMut(Entity) -> bool,
    ) -> &[u8] {
        let jumps = self.teleports.get(&key).copied().unwrap_or(0);
        self.layout.read(world, key, Header { is_owner, jumps }, sees, &mut self.buffer);
        &self.buffer
    }
}
