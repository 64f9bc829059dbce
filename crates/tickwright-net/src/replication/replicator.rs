//! Making one client's updates.
//!
//! A [`Replicator`] has a [`TrackedRecord`] for all that the client may see, and a copy of the changes
//! in each update that is in flight. When an acknowledgement comes, the changes of the updates that
//! were applied go into the records' baselines, and those of the lost ones are dropped.
//!
//! To make an update it merges the list of what is visible into the tracked records, and writes those
//! that are not settled. If they do not all fit the budget it uses a priority accumulator: each time
//! that a record has to wait, its importance is added to its priority, and the highest go first.

use std::collections::VecDeque;

use tickwright_core::__replication::Key;
use tickwright_core::{Entity, Result, math};

use super::bandwidth_budget::{BandwidthBudget, Lane};
use super::baseline::{Change, PendingUpdate};
use super::tracked_record::TrackedRecord;
use super::update::{Head, UpdateWriter};
use super::{Ack, ClientContext, Interest};
use crate::limits;

/// What the server knows of one client's state, on one connection.
pub struct Replicator {
    /// In order of key.
    records: Vec<TrackedRecord>,
    /// The entities from this one on were spawned since the last update was made.
    first_new: Entity,
    /// The number of the update that the records' bases are the result of.
    baseline: u64,
    /// Every update that was sent since that one, in order.
    in_flight: VecDeque<PendingUpdate>,
    /// The list of changes of the last update to be acknowledged. It is used again for the next
    /// update, while it is still in the cache.
    spare_changes: Vec<(Key, Change)>,
    last_sent: u64,
    /// The newest to have come, which may not be in the baseline yet.
    ack: Ack,
    budget: BandwidthBudget,
    /// Whether the last update had no room for everything.
    was_over_budget: bool,
}

/// An update's bytes, and the indices of the tracked records that are in it.
struct Written {
    bytes: Vec<u8>,
    indices: Vec<usize>,
}

impl Replicator {
    /// For a client that is to take the entities from `first_new` on as just spawned.
    pub fn new(first_new: Entity) -> Self {
        Self {
            records: Vec::new(),
            first_new,
            baseline: 0,
            in_flight: VecDeque::new(),
            spare_changes: Vec::new(),
            last_sent: 0,
            ack: Ack::default(),
            budget: BandwidthBudget::default(),
            was_over_budget: false,
        }
    }

    /// Whether the client may be showing an entity: it is visible, or has only just ceased to be.
    pub fn tracks(&self, entity: Entity) -> bool {
        find(&self.records, Key::Entity(entity)).is_some()
    }

    /// Every entity that it [tracks](Self::tracks), in order.
    pub fn tracked_entities(&self) -> impl Iterator<Item = Entity> {
        self.records.iter().filter_map(|record| match record.key() {
            Key::Entity(entity) => Some(entity),
            Key::Page(..) => None,
        })
    }

    /// Whether the client has all that it should have.
    pub fn is_settled(&self) -> bool {
        self.baseline > 0 && self.records.iter().all(TrackedRecord::is_settled)
    }

    /// The number of the last update to be made.
    pub fn last_sent(&self) -> u64 {
        self.last_sent
    }

    /// The number of the last update to be acknowledged, as of the last [`catch_up`](Self::catch_up).
    pub fn last_acknowledged(&self) -> u64 {
        self.baseline
    }

    /// Whether another update may be in flight.
    pub fn has_room(&self) -> bool {
        self.last_sent - self.baseline < limits::UPDATES_IN_FLIGHT
    }

    /// Keeps an acknowledgement for the next [`catch_up`](Self::catch_up), when this client's records
    /// have to be in the cache anyway. One that is old, or of what was never sent, is ignored.
    pub fn acknowledge(&mut self, ack: Ack) {
        if ack.latest > self.ack.latest && ack.latest <= self.last_sent {
            self.ack = ack;
        }
    }

    /// Notes that the last update goes at the link's own pace, so that entities need not make up for
    /// its size too.
    pub fn forgive_overdraft(&mut self) {
        self.budget.forgive_entities();
    }

    /// Takes in the latest acknowledgement, and the despawns that the client saw. It has to follow
    /// every refresh of the client's interest, even one for which no update is made.
    pub fn catch_up(&mut self, interest: &Interest) {
        self.advance_baseline();
        for entity in interest.despawned() {
            if let Some(index) = find(&self.records, Key::Entity(*entity)) {
                self.records[index].mark_despawned();
            }
        }
        self.validate();
    }

    fn advance_baseline(&mut self) {
        let ack = self.ack;
        self.baseline = ack.latest;
        while let Some(update) = self.in_flight.pop_front_if(|update| update.number <= ack.latest) {
            if ack.has(update.number) {
                self.apply_to_bases(&update);
                self.spare_changes = update.changes;
            }
        }
    }

    fn apply_to_bases(&mut self, update: &PendingUpdate) {
        // The changes are mostly in order of key, so the next record is tried before a search.
        let mut next = 0;
        for (key, change) in &update.changes {
            let found = match self.records.get(next) {
                Some(record) if record.key() == *key => Some(next),
                _ => find(&self.records, *key),
            };
            // A record is tracked until it is known to be gone, so this change can only say so again.
            let Some(index) = found else { continue };
            self.records[index].acknowledge(change, update.number, update.tick);
            next = index + 1;
        }
    }

    /// The next update, for the world as of the last refresh of the interest, in about `budget_bytes`.
    /// What cannot wait takes as many as it must, and leaves the rest at least half of the budget.
    pub fn make_update(
        &mut self,
        context: &ClientContext<'_>,
        interest: &Interest,
        head: Head,
        budget_bytes: usize,
    ) -> Result<Vec<u8>> {
        let visible = interest.visible();
        self.track(context, visible, head.number)?;
        let mut due = Vec::with_capacity(self.records.len());
        due.extend((0..self.records.len()).filter(|index| !self.records[*index].is_settled()));
        let due_count = due.len();

        // Keys are cheapest in order, so records are ranked only when they do not all fit.
        let may_all_fit = !self.was_over_budget && !self.budget.is_overdrawn();
        let written = if may_all_fit
            && let Some(bytes) = self.write_all(context, visible, head, &due, budget_bytes)?
        {
            Written { bytes, indices: due }
        } else {
            self.write_by_priority(context, visible, head, due, budget_bytes)?
        };
        self.was_over_budget = written.indices.len() < due_count;
        self.put_in_flight(head, &written.indices);
        Ok(written.bytes)
    }

    fn put_in_flight(&mut self, head: Head, written: &[usize]) {
        let mut changes = std::mem::take(&mut self.spare_changes);
        changes.clear();
        for index in written {
            let record = &mut self.records[*index];
            if let Some(change) = record.mark_sent(head.number) {
                changes.push((record.key(), change));
            }
        }
        self.in_flight.push_back(PendingUpdate { number: head.number, tick: head.tick, changes });
        self.last_sent = head.number;
        self.validate();
    }

    /// Brings the tracked records up to date with what is visible, for the update with this number.
    /// Both lists are in order of key, so this is one merge.
    fn track(&mut self, context: &ClientContext<'_>, visible: &[Entity], update: u64) -> Result {
        let has_codec = context.policy().codec.is_some();
        let has_parents = context.world.has_parents();
        let keys = context.keys(visible);
        context.prefetch_records(&keys);

        let mut keys = keys.into_iter().peekable();
        let mut new_keys = Vec::new();
        let mut outcome = Ok(());
        self.records.retain_mut(|record| {
            while let Some(key) = keys.next_if(|key| *key < record.key()) {
                new_keys.push(key);
            }
            let is_visible = keys.next_if_eq(&record.key()).is_some();
            if !is_visible {
                return record.set_hidden();
            }
            if record.has_been_read() && outcome.is_ok() {
                match context.record(visible, record.key()) {
                    Ok(value) => record.set_visible(&value, update, has_codec),
                    Err(error) => outcome = Err(error),
                }
                if !record.is_settled() && (has_parents || record.has_a_parent()) {
                    record.refresh_parent(context.world, visible, update);
                }
            }
            true
        });
        self.start_tracking(new_keys.into_iter().chain(keys), update);
        self.first_new = context.world.next_entity();
        outcome
    }

    fn start_tracking(&mut self, keys: impl Iterator<Item = Key>, update: u64) {
        let old_count = self.records.len();
        self.records.extend(keys.map(|key| TrackedRecord::new(key, update, self.first_new)));
        if self.records.len() > old_count {
            // The sort finds the two runs, and merges them.
            self.records.sort_by_key(TrackedRecord::key);
        }
    }

    /// An update with all that is due, if that fits.
    fn write_all(
        &mut self,
        context: &ClientContext<'_>,
        visible: &[Entity],
        head: Head,
        due: &[usize],
        budget_bytes: usize,
    ) -> Result<Option<Vec<u8>>> {
        let mut writer = UpdateWriter::new(head, self.baseline);
        for index in due {
            self.records[*index].write(context, visible, &mut writer)?;
            if writer.bytes_written() > budget_bytes {
                return Ok(None);
            }
        }
        Ok(Some(writer.finish()))
    }

    /// An update with what cannot wait, and then as much of the rest as fits, by priority.
    fn write_by_priority(
        &mut self,
        context: &ClientContext<'_>,
        visible: &[Entity],
        head: Head,
        mut due: Vec<usize>,
        budget_bytes: usize,
    ) -> Result<Written> {
        for index in &due {
            self.records[*index].raise_priority(context);
        }
        let priority = |index: &usize| self.records[*index].priority();
        due.sort_by(|a, b| math::total_cmp(priority(b), priority(a)));
        let urgent_count = due.partition_point(|index| priority(index).is_infinite());
        let (urgent, others) = due.split_at(urgent_count);
        let (pages, entities): (Vec<_>, Vec<_>) =
            others.iter().partition(|index| self.records[**index].is_page());

        let mut draft = Draft {
            context,
            visible,
            writer: UpdateWriter::new(head, self.baseline),
            written: Vec::new(),
            is_written: vec![false; self.records.len()],
            records: &mut self.records,
        };
        for index in urgent {
            draft.add(*index)?;
        }
        let bytes_left = budget_bytes.saturating_sub(draft.writer.bytes_written());
        draft.fill(&pages, self.budget.open_pages(bytes_left.max(budget_bytes / 2)))?;
        let entity_bytes = draft.fill(&entities, self.budget.open_entities())?;
        self.budget.set_entity_demand(entity_bytes);
        Ok(Written { bytes: draft.writer.finish(), indices: draft.written })
    }

    /// In a debug build, checks the bookkeeping. Nothing that a client sends can upset it.
    fn validate(&self) {
        if !cfg!(debug_assertions) {
            return;
        }
        assert!(self.records.is_sorted_by(|a, b| a.key() < b.key()), "records are out of order");
        assert!(self.baseline <= self.ack.latest && self.ack.latest <= self.last_sent);
        assert!(self.last_sent - self.baseline <= limits::UPDATES_IN_FLIGHT);
        let in_flight = self.in_flight.iter().map(|update| update.number);
        let unacknowledged = self.baseline + 1..=self.last_sent;
        assert!(in_flight.eq(unacknowledged), "an update in flight is not kept");
        for record in &self.records {
            record.validate(self.last_sent);
        }
    }
}

fn find(records: &[TrackedRecord], key: Key) -> Option<usize> {
    records.binary_search_by_key(&key, TrackedRecord::key).ok()
}

/// An update that is being written in order of priority. Records go by their index in `records`.
struct Draft<'a, 'c> {
    context: &'a ClientContext<'c>,
    visible: &'a [Entity],
    records: &'a mut [TrackedRecord],
    writer: UpdateWriter,
    written: Vec<usize>,
    is_written: Vec<bool>,
}

impl Draft<'_, '_> {
    /// Adds records in turn while their lane has room. It gives their bytes, if that was all of them.
    fn fill(&mut self, due: &[usize], lane: &mut Lane) -> Result<Option<usize>> {
        let start = self.writer.bytes_written();
        for index in due {
            if !lane.has_room() {
                return Ok(None);
            }
            let before = self.writer.bytes_written();
            self.add(*index)?;
            lane.spend(self.writer.bytes_written() - before);
        }
        Ok(Some(self.writer.bytes_written() - start))
    }

    /// Adds a record, with those of its ancestors that the client may lack. Without them it would be
    /// drawn at its offset from the origin.
    fn add(&mut self, mut index: usize) -> Result {
        while !self.is_written[index] {
            self.records[index].write(self.context, self.visible, &mut self.writer)?;
            self.is_written[index] = true;
            self.written.push(index);
            match self.parent_of(index) {
                Some(parent) if self.records[parent].may_be_lacked() => index = parent,
                _ => break,
            }
        }
        Ok(())
    }

    fn parent_of(&self, child: usize) -> Option<usize> {
        let Key::Entity(child) = self.records[child].key() else { return None };
        let parent = self.context.world.parent(child)?;
        find(self.records, Key::Entity(parent))
    }
}
