//! All of one client's tracked records.
//!
//! A record stays in one *slot* for as long as it is tracked, so an update in flight can name it by that. A
//! list of the slots in order of key is merged with what is visible for each update. That one pass is all
//! that a record costs while it stays the same. The rest of the work is on the list of the [`Unsettled`].

use std::ops::{Index, IndexMut};

use tickwright_core::__replication::Key;
use tickwright_core::{Entity, Result};

use super::baseline::Against;
use super::tracked_record::{Refresh, TrackedRecord};

pub type Slot = u32;

pub struct TrackedRecords {
    slots: Vec<TrackedRecord>,
    free_slots: Vec<Slot>,
    /// The slots that are in use, in order of key.
    order: Vec<Slot>,
    /// The order before that, for its memory.
    old_order: Vec<Slot>,
    /// The entities from this one on were spawned since the last refresh.
    first_new: Entity,
}

/// A record that the client is not known to have as it should.
#[derive(Clone, Copy)]
pub struct Unsettled {
    pub slot: Slot,
    /// How many records before it have a base in each baseline.
    positions: Positions,
    pub turn: Turn,
}

#[derive(Clone, Copy, Default)]
struct Positions {
    acknowledged: u32,
    sent: u32,
}

/// What the update that is being made does with a record.
#[derive(Clone, Copy, PartialEq)]
pub enum Turn {
    /// It is left to an update that is in flight.
    Skipped,
    /// It is due, but there is no room for it.
    Waits,
    Goes,
}

impl Unsettled {
    pub fn position(&self, against: Against) -> usize {
        match against {
            Against::Acknowledged => self.positions.acknowledged as usize,
            Against::Sent => self.positions.sent as usize,
        }
    }
}

impl TrackedRecords {
    pub fn new(first_new: Entity) -> Self {
        Self {
            slots: Vec::new(),
            free_slots: Vec::new(),
            order: Vec::new(),
            old_order: Vec::new(),
            first_new,
        }
    }

    /// In order of key.
    pub fn iter(&self) -> impl Iterator<Item = &TrackedRecord> {
        self.order.iter().map(|slot| &self[*slot])
    }

    pub fn for_each_mut(&mut self, mut change: impl FnMut(&mut TrackedRecord)) {
        for slot in &self.order {
            change(&mut self.slots[*slot as usize]);
        }
    }

    pub fn find(&self, key: Key) -> Option<Slot> {
        let position = self.order.binary_search_by_key(&key, |slot| self[*slot].key()).ok()?;
        Some(self.order[position])
    }

    /// Brings the records up to date with what is visible, and replaces `unsettled` by those that are.
    pub fn refresh(&mut self, refresh: &mut Refresh<'_>, unsettled: &mut Vec<Unsettled>) -> Result {
        let context = refresh.context;
        std::mem::swap(&mut self.order, &mut self.old_order);
        self.order.clear();
        unsettled.clear();
        let mut merge = Merge { next_old: 0, positions: Positions::default(), unsettled };
        let mut outcome = Ok(());
        for (key, cached) in
            context.keys(refresh.visible).zip(context.cached_records(refresh.visible))
        {
            let slot = match self.hide_until(Some(key), &mut merge) {
                Some(slot) => slot,
                None => self.add(key, refresh.update),
            };
            // The merge is finished even after an error, so that the order stays whole.
            if let Err(error) = self[slot].set_visible(cached, refresh) {
                outcome = Err(error);
            }
            self.keep(slot, &mut merge);
        }
        self.hide_until(None, &mut merge);
        self.first_new = context.world.next_entity();
        outcome
    }

    /// Hides the old records that come before a key, or all that are left. It gives the key's own slot.
    #[inline(always)]
    fn hide_until(&mut self, key: Option<Key>, merge: &mut Merge<'_>) -> Option<Slot> {
        loop {
            let slot = *self.old_order.get(merge.next_old)?;
            let old_key = self[slot].key();
            if key.is_some_and(|key| old_key > key) {
                return None;
            }
            merge.next_old += 1;
            if key == Some(old_key) {
                return Some(slot);
            }
            if self[slot].set_hidden() {
                self.keep(slot, merge);
            } else {
                self.free_slots.push(slot);
            }
        }
    }

    fn add(&mut self, key: Key, update: u64) -> Slot {
        let record = TrackedRecord::new(key, update, self.first_new);
        match self.free_slots.pop() {
            Some(slot) => {
                self[slot] = record;
                slot
            }
            None => {
                self.slots.push(record);
                (self.slots.len() - 1) as Slot
            }
        }
    }

    #[inline]
    fn keep(&mut self, slot: Slot, merge: &mut Merge<'_>) {
        self.order.push(slot);
        let record = &self[slot];
        if !record.is_settled() {
            merge.unsettled.push(Unsettled { slot, positions: merge.positions, turn: Turn::Goes });
        }
        merge.positions.acknowledged += u32::from(record.base(Against::Acknowledged).is_some());
        merge.positions.sent += u32::from(record.base(Against::Sent).is_some());
    }
}

/// How far a refresh has got.
struct Merge<'a> {
    next_old: usize,
    positions: Positions,
    unsettled: &'a mut Vec<Unsettled>,
}

impl Index<Slot> for TrackedRecords {
    type Output = TrackedRecord;

    #[inline]
    fn index(&self, slot: Slot) -> &TrackedRecord {
        &self.slots[slot as usize]
    }
}

impl IndexMut<Slot> for TrackedRecords {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut TrackedRecord {
        &mut self.slots[slot as usize]
    }
}
