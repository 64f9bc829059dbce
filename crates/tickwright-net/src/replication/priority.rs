//! Choosing what goes in an update when not everything fits.
//!
//! It uses a priority accumulator: each time that a record has to wait, its importance is added to its
//! priority, and the highest go first. What a record costs is known only by coding it, so they are written
//! in that order to a trial update, which is thrown away. The real one has those that fitted, in order of
//! key.

use tickwright_core::__replication::Key;
use tickwright_core::math;

use super::ClientContext;
use super::bandwidth_budget::{BandwidthBudget, Lane};
use super::baseline::Against;
use super::coding::RecordWriter;
use super::tracked_records::{TrackedRecords, Turn, Unsettled};

/// A trial update. Records go by their index in `unsettled`.
pub struct Trial<'a> {
    pub records: &'a mut TrackedRecords,
    pub unsettled: &'a mut [Unsettled],
    pub writer: RecordWriter<'a>,
    pub against: Against,
    /// What naming a record is expected to take. A trial cannot find that, being out of order.
    pub bits_per_entry: f64,
    pub entry_count: usize,
}

impl Trial<'_> {
    /// Gives a turn to what cannot wait, and then to as much as fits of the rest that is due.
    pub fn run(
        &mut self,
        context: &ClientContext<'_>,
        budget: &mut BandwidthBudget,
        budget_bytes: usize,
    ) {
        let mut due = Vec::with_capacity(self.unsettled.len());
        for (index, unsettled) in self.unsettled.iter_mut().enumerate() {
            if unsettled.turn != Turn::Skipped {
                unsettled.turn = Turn::Waits;
                let record = &mut self.records[unsettled.slot];
                record.raise_priority(context);
                due.push((record.priority(), index));
            }
        }
        due.sort_by(|(one, _), (other, _)| math::total_cmp(*other, *one));
        let urgent_count = due.partition_point(|(priority, _)| priority.is_infinite());
        let mut due = due.into_iter().map(|(_, index)| index);
        for index in due.by_ref().take(urgent_count) {
            self.add(index);
        }
        let (pages, entities): (Vec<_>, Vec<_>) =
            due.partition(|index| self.records[self.unsettled[*index].slot].is_page());

        let bytes_left = budget_bytes.saturating_sub(self.bytes_written());
        self.fill(&pages, budget.open_pages(bytes_left.max(budget_bytes / 2)));
        let entity_bytes = self.fill(&entities, budget.open_entities());
        budget.set_entity_demand(entity_bytes);
    }

    fn bytes_written(&self) -> usize {
        let entry_bits = self.bits_per_entry * self.entry_count as f64;
        (self.writer.bits_written() + entry_bits as usize) / 8
    }

    /// Adds records in turn while their lane has room. It gives their bytes, if that was all of them.
    fn fill(&mut self, due: &[usize], lane: &mut Lane) -> Option<usize> {
        let start = self.bytes_written();
        for index in due {
            if !lane.has_room() {
                return None;
            }
            let before = self.bytes_written();
            self.add(*index);
            lane.spend(self.bytes_written() - before);
        }
        Some(self.bytes_written() - start)
    }

    /// Adds a record, with those of its ancestors that the client may lack. Without them it would be
    /// drawn at its offset from the origin.
    fn add(&mut self, mut index: usize) {
        while self.unsettled[index].turn != Turn::Goes {
            self.unsettled[index].turn = Turn::Goes;
            self.records[self.unsettled[index].slot].write_version(&mut self.writer, self.against);
            self.entry_count += 1;
            let Some(parent) = self.lacked_parent(index) else { break };
            index = parent;
        }
    }

    fn lacked_parent(&self, child: usize) -> Option<usize> {
        let parent = Key::Entity(self.records[self.unsettled[child].slot].parent()?);
        let key_of = |unsettled: &Unsettled| self.records[unsettled.slot].key();
        let index = self.unsettled.binary_search_by_key(&parent, key_of).ok()?;
        self.records[self.unsettled[index].slot].may_be_lacked().then_some(index)
    }
}
