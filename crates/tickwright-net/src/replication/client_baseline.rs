//! A client's copy of one baseline, as a list in order of key. The server keeps each base in that record's
//! `TrackedRecord` instead.

use tickwright_core::__replication::Key;

use super::baseline::{Base, PendingUpdate, Version};
use super::prefetch;

/// A walk through the records asks the cache for the one that is so many ahead.
const PREFETCH_DISTANCE: usize = 8;

#[derive(Default)]
pub struct ClientBaseline {
    records: Vec<BaselineRecord>,
    /// The sum of the bases' sizes.
    bytes: usize,
    moving_count: usize,
}

struct BaselineRecord {
    key: Key,
    /// It has none only while an update is being applied.
    base: Option<Base>,
    is_moving: bool,
    /// About the bytes that the base's two templates hold.
    latest_bytes: usize,
    previous_bytes: usize,
}

impl BaselineRecord {
    fn size(&self) -> usize {
        if self.base.is_none() {
            return 0;
        }
        size_of::<Self>() + self.latest_bytes + self.previous_bytes
    }

    fn apply(&mut self, change: Option<Version<'_>>, tick: u64) {
        Base::apply(&mut self.base, change, tick);
        self.is_moving = change.is_some_and(Version::is_moving);
        self.previous_bytes = self.latest_bytes;
        self.latest_bytes = change.map_or(0, |version| version.template.size());
    }
}

impl ClientBaseline {
    #[inline]
    pub fn at(&self, position: usize) -> Option<(Key, &Base)> {
        let record = self.records.get(position)?;
        self.prefetch_beyond(position);
        Some((record.key, record.base.as_ref()?))
    }

    #[inline]
    fn prefetch_beyond(&self, position: usize) {
        if let Some(record) = self.records.get(position + PREFETCH_DISTANCE) {
            prefetch(record);
        }
    }

    /// The records that show something else at each tick, in order.
    pub fn moving(&self) -> impl Iterator<Item = (Key, &Base)> {
        let moving = self.records.iter().filter(|record| record.is_moving).take(self.moving_count);
        moving.filter_map(|record| Some((record.key, record.base.as_ref()?)))
    }

    /// About the bytes that it holds.
    pub fn size(&self) -> usize {
        self.bytes
    }

    pub fn apply(&mut self, update: &PendingUpdate) {
        let old_count = self.records.len();
        let mut has_removed = false;
        let mut next = 0;
        update.prefetch();
        for (key, change) in update.changes() {
            while next < old_count && self.records[next].key < key {
                next += 1;
            }
            self.prefetch_beyond(next);
            let mut index = next;
            if next == old_count || self.records[next].key != key {
                index = self.records.len();
                self.records.push(BaselineRecord {
                    key,
                    base: None,
                    is_moving: false,
                    latest_bytes: 0,
                    previous_bytes: 0,
                });
            }
            let record = &mut self.records[index];
            self.bytes -= record.size();
            self.moving_count -= usize::from(record.is_moving);
            record.apply(change, update.tick);
            self.moving_count += usize::from(record.is_moving);
            self.bytes += record.size();
            has_removed |= change.is_none();
        }
        let has_added = self.records.len() > old_count;
        if has_removed {
            self.records.retain(|record| record.base.is_some());
        }
        if has_added {
            // The sort finds the two runs, and merges them.
            self.records.sort_by_key(|record| record.key);
        }
        debug_assert!(self.records.is_sorted_by(|one, next| one.key < next.key));
    }
}
