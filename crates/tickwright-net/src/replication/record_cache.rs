//! The server's cache of records, so that each is read from the world once however many clients see it.
//!
//! A record is first read when some client needs it. An entity has two versions, one with the `owner_only`
//! components and one without. Each time that the server sends is a new *generation*, in three steps:
//!
//! 1. The records that the world has written to become *stale*.
//! 2. Each client's records are marked as wanted.
//! 3. Those that are both are read again. Records that lie together in the world's memory form a *group*,
//!    which is read in one pass over that memory, where clients would ask in no order.
//!
//! After that the cache is only read, by any number of threads.

use tickwright_core::__replication::{Key, Layout, Writes};
use tickwright_core::{Entity, World};

use super::precision::{Reading, ReadingBuffers};
use super::record_source::RecordSource;
use super::{Lookup, prefetch};
use crate::workers::Workers;

/// A record is kept for so many generations after it was last wanted.
const KEPT_GENERATIONS: u64 = 32;
/// About how many records a thread reads at a time.
const RECORDS_PER_BATCH: usize = 1024;

pub struct RecordCache {
    groups: Lookup<GroupKey, Group>,
    writes: Writes,
    generation: u64,
    has_owner_only: bool,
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
    /// One for each record. They are apart, so that marking them touches little memory.
    marks: Vec<Marks>,
    has_stale: bool,
    buffers: ReadingBuffers,
}

#[derive(Clone, Copy)]
struct Marks {
    is_stale: bool,
    /// How many generations ago it was last wanted.
    unwanted_for: u8,
}

impl Marks {
    /// Whether the record has to be read in this generation.
    fn is_due(self) -> bool {
        self.is_stale && self.unwanted_for == 0
    }
}

pub struct CachedRecord {
    key: Key,
    /// As it is for a client that sees everything.
    pub reading: Reading,
    /// The objects of its pairs. A client that does not see them all needs a reading of its own.
    pub objects: Vec<Entity>,
    /// It is another whenever the reading is, and is never that of the entity's other version.
    pub revision: u64,
}

impl RecordCache {
    pub fn new(layout: &Layout) -> Self {
        Self {
            groups: Lookup::default(),
            writes: Writes::new(layout),
            generation: 0,
            has_owner_only: layout.has_owner_only(),
        }
    }

    pub fn contains(&self, key: Key) -> bool {
        let mut cursor = self.cursor();
        cursor.get(key, false).is_some() || cursor.get(key, true).is_some()
    }

    /// Says that a record has changed in a way that the world knows nothing of.
    pub fn mark_stale(&mut self, key: Key) {
        mark_stale(&mut self.groups, key, self.has_owner_only);
    }

    /// Takes in what the world has written. Now and then it drops what nobody has wanted, and says so.
    pub fn next_generation(&mut self, world: &World) -> bool {
        self.generation += 1;
        let is_sweeping = self.generation.is_multiple_of(KEPT_GENERATIONS);
        if is_sweeping {
            self.groups.retain(|_, group| {
                group.drop_unwanted();
                !group.records.is_empty()
            });
        }
        self.groups.values_mut().for_each(Group::next_generation);
        self.writes.read(world, &mut |key| mark_stale(&mut self.groups, key, self.has_owner_only));
        is_sweeping
    }

    /// Says that a record will be asked for in this generation.
    #[inline]
    pub fn want(&mut self, key: Key, is_owner: bool) {
        let (group, slot) = Layout::group(key);
        let group = self.groups.entry(GroupKey { group, is_owner }).or_default();
        match group.index_of(slot) {
            Some(index) => group.marks[index].unwanted_for = 0,
            None => group.add(key, slot),
        }
    }

    /// Reads the wanted records that are stale.
    pub fn refresh(&mut self, source: &RecordSource, world: &World, workers: &mut Workers) {
        let mut stale: Vec<_> =
            self.groups.iter_mut().filter(|(_, group)| group.has_stale).collect();
        let record_count: usize = stale.iter().map(|(_, group)| group.records.len()).sum();
        let groups_per_batch =
            (stale.len() * RECORDS_PER_BATCH).div_ceil(record_count.max(1)).max(1);
        let refresh = |batch: &mut [(&GroupKey, &mut Group)]| {
            for (key, group) in batch {
                let revision = 2 * self.generation + u64::from(key.is_owner);
                group.refresh(source, world, key.is_owner, revision);
            }
        };
        workers.run(&mut stale, groups_per_batch, refresh, |()| {});
    }

    /// Whether a record is another in this generation than it was before.
    #[inline]
    pub fn has_just_changed(&self, cached: &CachedRecord) -> bool {
        cached.revision / 2 == self.generation
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { groups: &self.groups, last_key: None, last_group: None }
    }
}

/// Looks records up. It remembers the last one's group, which for keys in order is mostly the next one's too.
pub struct Cursor<'a> {
    groups: &'a Lookup<GroupKey, Group>,
    last_key: Option<GroupKey>,
    last_group: Option<&'a Group>,
}

impl<'a> Cursor<'a> {
    /// It is up to date if it was wanted in this generation.
    #[inline]
    pub fn get(&mut self, key: Key, is_owner: bool) -> Option<&'a CachedRecord> {
        let (group, slot) = Layout::group(key);
        let key = GroupKey { group, is_owner };
        if self.last_key != Some(key) {
            self.last_key = Some(key);
            self.last_group = self.groups.get(&key);
        }
        let group = self.last_group?;
        group.records.get(group.index_of(slot)?)
    }
}

fn mark_stale(groups: &mut Lookup<GroupKey, Group>, key: Key, has_owner_only: bool) {
    let (group, slot) = Layout::group(key);
    let versions: &[bool] = if has_owner_only { &[false, true] } else { &[false] };
    for &is_owner in versions {
        if let Some(group) = groups.get_mut(&GroupKey { group, is_owner })
            && let Some(index) = group.index_of(slot)
        {
            group.marks[index].is_stale = true;
            group.has_stale = true;
        }
    }
}

impl Group {
    #[inline]
    fn index_of(&self, slot: usize) -> Option<usize> {
        let index_plus_one = *self.indices.get(slot)?;
        usize::from(index_plus_one).checked_sub(1)
    }

    fn add(&mut self, key: Key, slot: usize) {
        let reading = Reading::default();
        self.records.push(CachedRecord { key, reading, objects: Vec::new(), revision: 0 });
        self.marks.push(Marks { is_stale: true, unwanted_for: 0 });
        self.has_stale = true;
        if self.indices.len() <= slot {
            self.indices.resize(slot + 1, 0);
        }
        self.indices[slot] = self.records.len() as u16;
    }

    fn next_generation(&mut self) {
        self.buffers.next_generation();
        for marks in &mut self.marks {
            marks.unwanted_for += 1;
        }
    }

    fn refresh(&mut self, source: &RecordSource, world: &World, is_owner: bool, revision: u64) {
        self.has_stale = false;
        for (cached, marks) in self.records.iter().zip(&self.marks) {
            if marks.is_due() {
                prefetch(cached);
            }
        }
        // By slot, which is the order of the world's memory.
        for index in self.indices.iter().filter_map(|index| usize::from(*index).checked_sub(1)) {
            let marks = &mut self.marks[index];
            if !marks.is_due() {
                self.has_stale |= marks.is_stale;
                continue;
            }
            marks.is_stale = false;
            let CachedRecord { key, reading, objects, revision: own } = &mut self.records[index];
            objects.clear();
            let mut sees = |object| {
                objects.push(object);
                true
            };
            source.encode(world, *key, is_owner, &mut sees, &mut self.buffers.record);
            if reading.read(&mut self.buffers, source.layout(), source.time()) {
                *own = revision;
            }
        }
    }

    fn drop_unwanted(&mut self) {
        let is_kept = |marks: &Marks| u64::from(marks.unwanted_for) < KEPT_GENERATIONS;
        let mut kept = self.marks.iter().map(is_kept);
        self.records.retain(|_| kept.next() == Some(true));
        self.marks.retain(is_kept);
        self.indices.fill(0);
        for (index, cached) in self.records.iter().enumerate() {
            let (_, slot) = Layout::group(cached.key);
            self.indices[slot] = (index + 1) as u16;
        }
    }
}
