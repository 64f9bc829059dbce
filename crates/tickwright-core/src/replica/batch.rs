//! The changes that are written to a replica at one time, and the records that it has.
//!
//! Both are in order of key. A client that predicts writes every update twice, so a batch is matched with the
//! old records by walking the two together, and not by a search for each.

use std::collections::{BTreeMap, BTreeSet};

use super::{Key, Record};
use crate::{Entity, Result};

/// The changes that are written at one time.
#[derive(Default)]
pub struct Batch {
    /// Each key's new record, or none. No key comes twice.
    pub(super) records: Vec<(Key, Option<Record>)>,
    /// Any other entity that comes or goes has only come into view, or left it.
    pub spawned_or_despawned: BTreeSet<Entity>,
}

impl Batch {
    /// Whether it has no records.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// Gives keys their new records, or none, in place of any that it has for them.
    pub fn extend(&mut self, records: impl IntoIterator<Item = (Key, Option<Record>)>) {
        self.records.extend(records);
        if self.records.is_sorted_by(|(one, _), (next, _)| one < next) {
            return;
        }
        // The sort is stable, so a key's latest record is its last.
        self.records.sort_by_key(|(key, _)| *key);
        self.records.dedup_by(|later, kept| {
            let is_repeat = later.0 == kept.0;
            if is_repeat {
                kept.1 = later.1.take();
            }
            is_repeat
        });
    }

    /// What it has for a key, if anything.
    pub fn get(&self, key: Key) -> Option<&Option<Record>> {
        let at = self.records.binary_search_by_key(&key, |(key, _)| *key).ok()?;
        Some(&self.records[at].1)
    }

    /// Keeps only the changes that this passes.
    pub fn retain(&mut self, mut keeps: impl FnMut(Key, &mut Option<Record>) -> bool) {
        self.records.retain_mut(|(key, record)| keeps(*key, record));
    }

    /// Takes out all of its records.
    pub fn take_records(&mut self) -> impl Iterator<Item = Record> {
        self.records.drain(..).filter_map(|(_, record)| record)
    }
}

/// Calls `visit` with each of some changes, which are in order, and with the record that its key has.
pub(super) fn match_with_records<T>(
    changes: impl IntoIterator<Item = (Key, T)>,
    records: &mut BTreeMap<Key, Record>,
    mut visit: impl FnMut(Key, T, Option<&mut Record>) -> Result,
) -> Result {
    /// Beyond so many steps, a search is the quicker way to the next key.
    const MOST_STEPS: usize = 8;
    let mut changes = changes.into_iter().peekable();
    while let Some(&(first_key, _)) = changes.peek() {
        let mut ahead = records.range_mut(first_key..).peekable();
        while let Some(&(key, _)) = changes.peek() {
            let mut steps = 0;
            while steps < MOST_STEPS && ahead.next_if(|(own, _)| **own < key).is_some() {
                steps += 1;
            }
            if steps == MOST_STEPS {
                break;
            }
            let record = ahead.next_if(|(own, _)| **own == key).map(|(_, record)| record);
            let (_, change) = changes.next().expect("it has been peeked at");
            visit(key, change, record)?;
        }
    }
    Ok(())
}
