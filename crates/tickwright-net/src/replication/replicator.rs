//! Making one client's updates.
//!
//! A [`Replicator`] tracks all the records that the client may see, and has a copy of the changes in each
//! update that is in flight. When an acknowledgement comes, the changes of the updates that were applied go
//! into the records' bases, and those of the lost ones are dropped.
//!
//! To make an update it brings the tracked records up to date, chooses a baseline, and writes the records
//! that are not settled. If they do not all fit the budget, `priority.rs` says which wait.

use std::collections::VecDeque;

use tickwright_core::__replication::{Key, Layout};
use tickwright_core::{Entity, Result};

use super::bandwidth_budget::BandwidthBudget;
use super::baseline::{Against, Base, PendingUpdate};
use super::coding::{Action, Models, RecordWriter, Workspace};
use super::optimism::{NextUpdate, Optimism};
use super::precision::{ReadingBuffers, Template};
use super::priority::Trial;
use super::tracked_record::{Refresh, TrackedRecord};
use super::tracked_records::{Slot, TrackedRecords, Turn, Unsettled};
use super::update::{Head, Preamble};
use super::{Ack, ClientContext, Interest, prefetch};
use crate::limits;

/// What the server knows of one client's state, on one connection.
pub struct Replicator {
    records: TrackedRecords,
    /// The number of the last update that is known to have been applied.
    acknowledged: u64,
    /// What the coder has learned by then.
    models: Models,
    /// Every update that was sent since that one, in order.
    in_flight: VecDeque<PendingUpdate<Slot>>,
    last_sent: u64,
    /// The newest to have come, which may not be in the baseline yet.
    ack: Ack,
    optimism: Optimism,

    budget: BandwidthBudget,
    /// Whether the last update had no room for everything.
    was_over_budget: bool,
    /// What naming each record took, the last time that was so.
    bits_per_entry: f64,

    // These are kept between updates only for their memory.
    unsettled: Vec<Unsettled>,
    workspace: Workspace,
    buffers: ReadingBuffers,
    spare_updates: Vec<PendingUpdate<Slot>>,
    spare_models: Models,
    last_update_bytes: usize,
}

/// The client's state, and its acknowledgements.
impl Replicator {
    /// For a client that is to take the entities from `first_new` on as just spawned.
    pub fn new(first_new: Entity) -> Self {
        Self {
            records: TrackedRecords::new(first_new),
            acknowledged: 0,
            models: Models::default(),
            in_flight: VecDeque::new(),
            last_sent: 0,
            ack: Ack::default(),
            optimism: Optimism::default(),
            budget: BandwidthBudget::default(),
            was_over_budget: false,
            bits_per_entry: 0.0,
            unsettled: Vec::new(),
            workspace: Workspace::default(),
            buffers: ReadingBuffers::default(),
            spare_updates: Vec::new(),
            spare_models: Models::default(),
            last_update_bytes: 0,
        }
    }

    /// Whether the client may be showing an entity: it is visible, or has only just ceased to be.
    pub fn tracks(&self, entity: Entity) -> bool {
        self.records.find(Key::Entity(entity)).is_some()
    }

    /// Every entity that it [tracks](Self::tracks), in order.
    pub fn tracked_entities(&self) -> impl Iterator<Item = Entity> {
        self.records.iter().filter_map(|record| match record.key() {
            Key::Entity(entity) => Some(entity),
            Key::Page(..) => None,
        })
    }

    /// Whether the client has all that it should have, with nothing rounded.
    pub fn is_settled(&self) -> bool {
        self.acknowledged > 0 && self.records.iter().all(TrackedRecord::is_final)
    }

    /// The number of the last update to be made.
    pub fn last_sent(&self) -> u64 {
        self.last_sent
    }

    /// The number of the last update to be acknowledged, as of the last [`catch_up`](Self::catch_up).
    pub fn last_acknowledged(&self) -> u64 {
        self.acknowledged
    }

    /// Whether another update may be in flight.
    pub fn has_room(&self) -> bool {
        self.last_sent - self.acknowledged < limits::UPDATES_IN_FLIGHT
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
            if let Some(slot) = self.records.find(Key::Entity(*entity)) {
                self.records[slot].mark_despawned();
            }
        }
        self.validate();
    }

    fn advance_baseline(&mut self) {
        const MOST_SPARE_UPDATES: usize = 2;
        let ack = self.ack;
        self.acknowledged = ack.latest;
        while let Some(mut update) =
            self.in_flight.pop_front_if(|oldest| oldest.number <= ack.latest)
        {
            self.optimism.note_answer(ack, update.number);
            if ack.has(update.number) {
                self.apply_to_bases(&mut update);
            }
            if self.spare_updates.len() < MOST_SPARE_UPDATES {
                update.clear();
                self.spare_updates.push(update);
            }
        }
    }

    fn apply_to_bases(&mut self, update: &mut PendingUpdate<Slot>) {
        self.prefetch_bases(update);
        for (slot, change) in update.changes() {
            let record = &mut self.records[slot];
            if record.was_tracked_for(update.number) {
                record.acknowledge(change, update.number, update.tick);
            }
        }
        if let Some(models) = update.models.take() {
            self.spare_models = std::mem::replace(&mut self.models, models);
        }
    }

    /// All that an update touches has left the cache since it was sent. Each step finds what the next needs.
    fn prefetch_bases(&self, update: &PendingUpdate<Slot>) {
        update.prefetch();
        for (slot, _) in update.changes() {
            prefetch(&self.records[slot]);
        }
        // Counting a shared template's holders stops the processor until that is in the cache, one at a time.
        for (slot, change) in update.changes() {
            let Some(version) = change.filter(|version| version.template.is_shared()) else {
                continue;
            };
            let base = self.records[slot].base(Against::Acknowledged);
            base.into_iter().flat_map(Base::templates).for_each(Template::prefetch_bytes);
            version.template.prefetch_bytes();
        }
    }

    /// In a debug build, checks the bookkeeping. Nothing that a client sends can upset it.
    fn validate(&self) {
        if !cfg!(debug_assertions) {
            return;
        }
        let keys = self.records.iter().map(TrackedRecord::key);
        assert!(keys.is_sorted_by(|one, next| one < next), "records are out of order");
        assert!(self.acknowledged <= self.ack.latest && self.ack.latest <= self.last_sent);
        assert!(self.last_sent - self.acknowledged <= limits::UPDATES_IN_FLIGHT);
        let in_flight = self.in_flight.iter().map(|update| update.number);
        let unacknowledged = self.acknowledged + 1..=self.last_sent;
        assert!(in_flight.eq(unacknowledged), "an update in flight is not kept");
        for record in self.records.iter() {
            record.validate(self.last_sent);
        }
    }
}

/// Making updates.
impl Replicator {
    /// Decides whether the next update has to be sent so that it outlasts the loss of a packet, on a link that
    /// loses this share of them.
    pub fn choose_guard(&mut self, context: &ClientContext<'_>, loss: f64) -> bool {
        self.optimism.choose_guard(context.layout(), self.next_update(), loss)
    }

    fn next_update(&self) -> NextUpdate {
        NextUpdate { number: self.last_sent + 1, in_flight: self.in_flight.len() }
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
        let against = self.optimism.choose(context.layout(), self.next_update());
        if against == Against::Sent && self.optimism.against() != Against::Sent {
            self.rebuild_sent_bases();
        }
        self.buffers.next_generation();
        let mut refresh = Refresh {
            context,
            visible: interest.visible(),
            update: head.number,
            against,
            has_parents: context.world.has_parents(),
            buffers: &mut self.buffers,
        };
        self.records.refresh(&mut refresh, &mut self.unsettled)?;

        let acknowledged_age = head.number - self.acknowledged;
        let mut preamble = Preamble { head, acknowledged_age, against };
        let budget = self.budget.clone();
        let was_over_budget = self.was_over_budget;
        let mut bytes = self.write(context, preamble, budget_bytes);
        if against == Against::Sent && bytes.len() > Self::most_optimistic_bytes(budget_bytes) {
            preamble.against = Against::Acknowledged;
            self.budget = budget;
            self.was_over_budget = was_over_budget;
            bytes = self.write(context, preamble, budget_bytes);
        }
        self.put_in_flight(preamble, bytes.len());
        Ok(bytes)
    }

    /// A larger update may have to go as a reliable message, and nothing follows that until it is
    /// acknowledged. So the client has to be able to read it, whatever was lost before.
    fn most_optimistic_bytes(budget_bytes: usize) -> usize {
        budget_bytes.min(256 << 10) + limits::DATAGRAM_BYTES.start()
    }

    /// Whether the client can read the last update only if it has all that went before.
    pub fn is_optimistic(&self) -> bool {
        self.optimism.against() == Against::Sent
    }

    fn rebuild_sent_bases(&mut self) {
        self.records.for_each_mut(TrackedRecord::reset_sent_base);
        for update in &self.in_flight {
            for (slot, change) in update.changes() {
                let record = &mut self.records[slot];
                if record.was_tracked_for(update.number) {
                    record.assume_applied(change, update.tick);
                }
            }
        }
    }

    /// Gives each unsettled record its turn, and writes the update.
    fn write(
        &mut self,
        context: &ClientContext<'_>,
        preamble: Preamble,
        budget_bytes: usize,
    ) -> Vec<u8> {
        for unsettled in &mut self.unsettled {
            let is_skipped = preamble.against == Against::Sent
                && self.records[unsettled.slot].is_on_its_way(self.acknowledged);
            unsettled.turn = if is_skipped { Turn::Skipped } else { Turn::Goes };
        }
        let may_all_fit = !self.was_over_budget && !self.budget.is_overdrawn();
        if may_all_fit
            && let Some(bytes) = self.write_turns(context.layout(), preamble, budget_bytes)
        {
            return bytes;
        }

        let layout = context.layout();
        let tick = preamble.head.tick;
        let mut trial = Trial {
            records: &mut self.records,
            unsettled: &mut self.unsettled,
            writer: RecordWriter::new(Vec::new(), &mut self.workspace, &self.models, layout, tick),
            against: preamble.against,
            bits_per_entry: self.bits_per_entry,
            entry_count: 0,
        };
        trial.run(context, &mut self.budget, budget_bytes);
        let version_bits = trial.writer.bits_written();
        let entry_count = trial.entry_count;

        let bytes = self.write_turns(layout, preamble, usize::MAX).unwrap_or_default();
        let entry_bits = (8 * bytes.len()).saturating_sub(version_bits);
        self.bits_per_entry = entry_bits as f64 / entry_count.max(1) as f64;
        self.was_over_budget = self.unsettled.iter().any(|unsettled| unsettled.turn == Turn::Waits);
        bytes
    }

    /// An update with the records whose turn it is, unless that takes more than so many bytes.
    fn write_turns(
        &mut self,
        layout: &Layout,
        preamble: Preamble,
        most_bytes: usize,
    ) -> Option<Vec<u8>> {
        let Preamble { head, against, .. } = preamble;
        let mut bytes = Vec::with_capacity(self.last_update_bytes * 5 / 4 + 64);
        preamble.write(&mut bytes);
        let mut writer =
            RecordWriter::new(bytes, &mut self.workspace, &self.models, layout, head.tick);
        for unsettled in &self.unsettled {
            let record = &self.records[unsettled.slot];
            let address = record.address(against, unsettled.position(against));
            match unsettled.turn {
                Turn::Goes => {
                    writer.entry(address, record.action(against));
                    record.write_version(&mut writer, against);
                }
                Turn::Waits if record.may_be_moving() => writer.entry(address, Action::Wait),
                Turn::Waits | Turn::Skipped => {}
            }
            if writer.bits_written() / 8 > most_bytes {
                return None;
            }
        }
        Some(writer.finish())
    }

    fn put_in_flight(&mut self, preamble: Preamble, bytes: usize) {
        let Preamble { head, against, .. } = preamble;
        let mut update = self.spare_updates.pop().unwrap_or_default();
        update.number = head.number;
        update.tick = head.tick;
        for unsettled in self.unsettled.iter().filter(|unsettled| unsettled.turn == Turn::Goes) {
            let record = &mut self.records[unsettled.slot];
            record.mark_sent(head.number, head.tick, against);
            update.push(unsettled.slot, record.wanted());
        }
        if update.keeps_models() {
            let spare = std::mem::take(&mut self.spare_models);
            update.models = Some(std::mem::replace(&mut self.workspace.models, spare));
        }
        self.in_flight.push_back(update);
        self.last_sent = head.number;
        self.last_update_bytes = bytes;
        self.optimism.note_sent(against, bytes);
        self.validate();
    }
}
