//! What the server knows of one client's state, and the updates that bring it up to date.

use std::collections::VecDeque;

use tickwright_core::__net::{self, Key};
use tickwright_core::{Entity, Result, math};

use super::baseline::{Ack, Change, Sent};
use super::budget::{Budget, Lane};
use super::tracked::Tracked;
use super::update::{Head, Writer};
use super::{Stage, View};
use crate::limits;

pub struct Outlook {
    /// In order of key.
    tracked: Vec<Tracked>,
    /// The entities from here on were spawned since the last update was made.
    first_new: Entity,
    /// The update that the bases are the result of, and all that were sent since, in order.
    acknowledged: u64,
    in_flight: VecDeque<Sent>,
    /// The room that the last to be acknowledged took, which is in the cache for the next.
    spare: Vec<(Key, Change)>,
    sent: u64,
    ack: Ack,
    budget: Budget,
    /// Whether the last update had no room for everything.
    was_cut: bool,
}

/// An update that is being written.
struct Draft<'a, 's> {
    stage: &'a mut Stage<'s>,
    visible: &'a [Entity],
    writer: Writer,
    /// Places among the tracked records.
    written: Vec<usize>,
    is_written: Vec<bool>,
}

impl Outlook {
    /// For a client that is to take the entities from `first_new` on as just spawned.
    pub fn new(first_new: Entity) -> Self {
        Self {
            tracked: Vec::new(),
            first_new,
            acknowledged: 0,
            in_flight: VecDeque::new(),
            spare: Vec::new(),
            sent: 0,
            ack: Ack::default(),
            budget: Budget::default(),
            was_cut: false,
        }
    }

    fn find(&self, key: Key) -> Option<usize> {
        self.tracked.binary_search_by_key(&key, |own| own.key).ok()
    }

    /// Whether the client may be showing an entity: it is visible, or has only just ceased to be.
    pub fn has_seen(&self, entity: Entity) -> bool {
        self.find(Key::Entity(entity)).is_some()
    }

    /// Whether the client has all that it is to have.
    pub fn is_settled(&self) -> bool {
        self.acknowledged > 0 && self.tracked.iter().all(|tracked| tracked.is_settled)
    }

    /// In order: every entity that it [has seen](Self::has_seen).
    pub fn seen(&self) -> impl Iterator<Item = Entity> {
        self.tracked.iter().filter_map(|tracked| match tracked.key {
            Key::Entity(entity) => Some(entity),
            Key::Page(..) => None,
        })
    }

    /// The number of the last update to be made.
    pub fn sent(&self) -> u64 {
        self.sent
    }

    /// The number of the last to have been acknowledged, as of the last look.
    pub fn acknowledged(&self) -> u64 {
        self.acknowledged
    }

    pub fn has_room(&self) -> bool {
        self.sent - self.acknowledged < limits::UPDATES_IN_FLIGHT
    }

    /// It waits for the next look, when this client's records have to be in the cache anyway.
    pub fn acknowledge(&mut self, ack: Ack) {
        if ack.latest > self.ack.latest && ack.latest <= self.sent {
            self.ack = ack;
        }
    }

    /// The last update goes at the link's own pace, so entities need not make up for its size too.
    pub fn note_paced(&mut self) {
        self.budget.entities.forgive();
    }

    /// Works out what the client has, after a look of its view's. Not every look has an update.
    pub fn follow(&mut self, view: &View) {
        self.settle();
        for entity in view.despawned() {
            if let Some(at) = self.find(Key::Entity(*entity)) {
                self.tracked[at].was_despawned_in_view = true;
            }
        }
        self.validate();
    }

    fn settle(&mut self) {
        self.acknowledged = self.ack.latest;
        while let Some(sent) = self.in_flight.pop_front_if(|sent| sent.number <= self.ack.latest) {
            if !self.ack.has(sent.number) {
                continue;
            }
            let mut next = 0;
            for (key, change) in &sent.changes {
                let found = match self.tracked.get(next) {
                    Some(tracked) if tracked.key == *key => Some(next),
                    _ => self.find(*key),
                };
                // A record is tracked until it is known to be gone, so this can only say so again.
                let Some(at) = found else { continue };
                self.tracked[at].settle(change, sent.number, sent.tick);
                next = at + 1;
            }
            self.spare = sent.changes;
        }
    }

    /// The next update, for the world as it was last looked at, in about `budget` bytes. What cannot
    /// wait takes as many as it must, and leaves the rest at least half of the budget.
    pub fn update(
        &mut self,
        stage: &mut Stage<'_>,
        view: &View,
        head: Head,
        budget: usize,
    ) -> Result<Vec<u8>> {
        let visible = view.visible();
        self.track(stage, visible, head.number)?;
        let mut due = Vec::with_capacity(self.tracked.len());
        due.extend((0..self.tracked.len()).filter(|at| !self.tracked[*at].is_settled));

        // Keys are cheapest in order, so they are ranked only when they do not all fit.
        let whole = if self.was_cut || self.budget.is_overdrawn() {
            None
        } else {
            self.write_all(stage, visible, head, &due, budget)?
        };
        let due_count = due.len();
        let (bytes, written) = match whole {
            Some(bytes) => (bytes, due),
            None => self.write_ranked(stage, visible, head, due, budget)?,
        };
        self.was_cut = written.len() < due_count;

        let mut changes = std::mem::take(&mut self.spare);
        changes.clear();
        for at in written {
            let tracked = &mut self.tracked[at];
            tracked.first_sent.get_or_insert(head.number);
            tracked.urgency = 0.0;
            changes.extend(tracked.wanted.clone().map(|change| (tracked.key, change)));
        }
        self.in_flight.push_back(Sent { number: head.number, tick: head.tick, changes });
        self.sent = head.number;
        self.validate();
        Ok(bytes)
    }

    /// Brings what is tracked up to date with what is visible, for the update with this number.
    fn track(&mut self, stage: &mut Stage<'_>, visible: &[Entity], update: u64) -> Result {
        let has_codec = stage.scene.policy.codec.is_some();
        let entities = if has_codec { &[][..] } else { visible };
        let has_parents = __net::has_parents(stage.world);
        let mut keys = stage.scene.pages.clone();
        keys.extend(entities.iter().copied().map(Key::Entity));
        stage.scene.records.warm(keys.iter().map(|key| (*key, stage.has_more_of(*key))));

        let (mut keys, mut new, mut outcome) = (keys.into_iter().peekable(), Vec::new(), Ok(()));
        self.tracked.retain_mut(|tracked| {
            new.extend(std::iter::from_fn(|| keys.next_if(|key| *key < tracked.key)));
            if keys.next_if_eq(&tracked.key).is_none() {
                return tracked.see_off();
            }
            if tracked.wanted.is_some() && outcome.is_ok() {
                let record = stage.record(visible, tracked.key);
                outcome = record.map(|record| tracked.show(record, update, has_codec));
                if !tracked.is_settled && (has_parents || tracked.has_a_parent()) {
                    tracked.follow_parent(stage.world, visible, update);
                }
            }
            true
        });
        let known = self.tracked.len();
        let first_new = std::mem::replace(&mut self.first_new, __net::next_entity(stage.world));
        let new = new.into_iter().chain(keys);
        self.tracked.extend(new.map(|key| Tracked::new(key, update, first_new)));
        if self.tracked.len() > known {
            // It finds the two runs, and merges them.
            self.tracked.sort_by_key(|tracked| tracked.key);
        }
        outcome
    }

    /// An update with all that is due, if that fits.
    fn write_all(
        &mut self,
        stage: &mut Stage<'_>,
        visible: &[Entity],
        head: Head,
        due: &[usize],
        budget: usize,
    ) -> Result<Option<Vec<u8>>> {
        let mut writer = Writer::new(head, self.acknowledged);
        for at in due {
            self.tracked[*at].write(stage, visible, &mut writer)?;
            if writer.bytes.len() > budget {
                return Ok(None);
            }
        }
        Ok(Some(writer.bytes))
    }

    /// An update with the most urgent of what is due, and which those are.
    fn write_ranked(
        &mut self,
        stage: &mut Stage<'_>,
        visible: &[Entity],
        head: Head,
        mut due: Vec<usize>,
        budget: usize,
    ) -> Result<(Vec<u8>, Vec<usize>)> {
        for at in &due {
            let tracked = &mut self.tracked[*at];
            tracked.urgency += tracked.importance(stage);
        }

        due.sort_by(|a, b| math::total_cmp(self.tracked[*b].urgency, self.tracked[*a].urgency));
        let pressing = due.partition_point(|at| self.tracked[*at].urgency.is_infinite());
        let (pages, entities): (Vec<_>, Vec<_>) =
            due[pressing..].iter().partition(|at| matches!(self.tracked[**at].key, Key::Page(..)));

        let mut draft = Draft {
            stage,
            visible,
            writer: Writer::new(head, self.acknowledged),
            written: Vec::new(),
            is_written: vec![false; self.tracked.len()],
        };
        for at in &due[..pressing] {
            draft.add(&mut self.tracked, *at)?;
        }
        self.budget.open_pages(budget.saturating_sub(draft.writer.bytes.len()).max(budget / 2));
        draft.fill(&mut self.tracked, &pages, &mut self.budget.pages)?;
        self.budget.open_entities();
        self.budget.entity_demand =
            draft.fill(&mut self.tracked, &entities, &mut self.budget.entities)?;
        Ok((draft.writer.bytes, draft.written))
    }

    /// In a debug build, checks the bookkeeping. Nothing that a client sends can upset it.
    fn validate(&self) {
        if !cfg!(debug_assertions) {
            return;
        }
        assert!(self.tracked.is_sorted_by(|a, b| a.key < b.key), "records are out of order");
        assert!(self.acknowledged <= self.ack.latest && self.ack.latest <= self.sent);
        assert!(self.sent - self.acknowledged <= limits::UPDATES_IN_FLIGHT);
        let in_flight = self.in_flight.iter().map(|sent| sent.number);
        assert!(in_flight.eq(self.acknowledged + 1..=self.sent), "an update in flight is not kept");
        self.tracked.iter().for_each(|tracked| tracked.validate(self.sent));
    }
}

impl Draft<'_, '_> {
    /// Adds records in turn while their lane has room. It gives their bytes, if that was all of them.
    fn fill(
        &mut self,
        tracked: &mut [Tracked],
        due: &[usize],
        lane: &mut Lane,
    ) -> Result<Option<usize>> {
        let start = self.writer.bytes.len();
        for at in due {
            if !lane.has_room() {
                return Ok(None);
            }
            let before = self.writer.bytes.len();
            self.add(tracked, *at)?;
            lane.spend(self.writer.bytes.len() - before);
        }
        Ok(Some(self.writer.bytes.len() - start))
    }

    /// Adds a record, with those of its ancestors that the client may lack. Without them it would be
    /// drawn at its offset from the origin.
    fn add(&mut self, tracked: &mut [Tracked], first: usize) -> Result {
        let mut next = Some(first);
        while let Some(at) = next.filter(|at| !self.is_written[*at]) {
            tracked[at].write(self.stage, self.visible, &mut self.writer)?;
            self.is_written[at] = true;
            self.written.push(at);
            next = self.parent_of(tracked, at).filter(|parent| tracked[*parent].may_be_lacked());
        }
        Ok(())
    }

    fn parent_of(&self, tracked: &[Tracked], child: usize) -> Option<usize> {
        let Key::Entity(child) = tracked[child].key else { return None };
        let parent = self.stage.world.parent(child)?;
        tracked.binary_search_by_key(&Key::Entity(parent), |own| own.key).ok()
    }
}
