//! What the server knows of one client's state, and the updates that bring it up to date.

use std::collections::BTreeSet;
use std::sync::Arc;

use tickwright_core::__net::{Key, Queued};
use tickwright_core::{Entity, Result, math};

use super::Stage;
use super::baseline::{Ack, Baseline, Change, Sent};
use super::update::{Head, Writer};
use crate::limits;

/// A record that the client may see, or has yet to be sure that it no longer may.
struct Tracked {
    key: Key,
    /// What the client is to have. It is not read until there is room to send it.
    wanted: Option<Change>,
    /// The first update to have carried that. Any from there on that is acknowledged settles it.
    first_sent: Option<u64>,
    is_settled: bool,
    urgency: f64,
}

impl Tracked {
    fn new(key: Key) -> Self {
        Self { key, wanted: None, first_sent: None, is_settled: false, urgency: 0.0 }
    }

    fn want(&mut self, change: Change) {
        let is_same = match (&self.wanted, &change) {
            (Some(Change::Set(old)), Change::Set(new)) => Arc::ptr_eq(old, new) || old == new,
            (old, new) => old.as_ref() == Some(new),
        };
        if !is_same {
            self.first_sent = None;
            self.is_settled = false;
        }
        self.wanted = Some(change);
    }

    fn is_gone(&self) -> bool {
        matches!(self.wanted, Some(Change::LeftView | Change::Despawned))
    }
}

#[derive(Default)]
pub struct Outlook {
    /// In order: what is visible, and what was at the look before.
    visible: Vec<Entity>,
    lately_visible: Vec<Entity>,
    /// In order of key.
    tracked: Vec<Tracked>,
    baseline: Baseline,
    sent: u64,
    ack: Ack,
    /// Whether the last update had no room for everything.
    was_cut: bool,
}

impl Outlook {
    fn sees(&self, entity: Entity) -> bool {
        self.visible.binary_search(&entity).is_ok()
    }

    /// Whether the client may be showing an entity: it is visible, or has only just ceased to be.
    pub fn has_seen(&self, entity: Entity) -> bool {
        self.sees(entity)
            || self.tracked.binary_search_by_key(&Key::Entity(entity), |own| own.key).is_ok()
    }

    /// Whether the client has all that it is to have.
    pub fn is_settled(&self) -> bool {
        self.baseline.number > 0 && self.tracked.iter().all(|tracked| tracked.is_settled)
    }

    /// In order: every entity that it [has seen](Self::has_seen).
    pub fn seen(&self) -> impl Iterator<Item = Entity> {
        let tracked = self.tracked.iter().filter_map(|tracked| match tracked.key {
            Key::Entity(entity) => Some(entity),
            Key::Page(..) => None,
        });
        tracked.chain(self.visible.iter().copied()).collect::<BTreeSet<_>>().into_iter()
    }

    /// The number of the last update to be made.
    pub fn sent(&self) -> u64 {
        self.sent
    }

    /// The number of the last to have been acknowledged, as of the last look.
    pub fn acknowledged(&self) -> u64 {
        self.baseline.number
    }

    pub fn has_room(&self) -> bool {
        self.sent - self.baseline.number < limits::UPDATES_IN_FLIGHT
    }

    /// It waits for the next look, when this client's records have to be in the cache anyway.
    pub fn acknowledge(&mut self, ack: Ack) {
        if ack.latest > self.ack.latest && ack.latest <= self.sent {
            self.ack = ack;
        }
    }

    /// Works out what the client has, and what is visible now.
    pub fn look(&mut self, stage: &Stage<'_>) {
        self.settle();
        let visible = stage.scene.index.visible(stage.world, stage.viewpoint, &self.visible);
        self.lately_visible = std::mem::replace(&mut self.visible, visible);
    }

    fn settle(&mut self) {
        let ack = self.ack;
        self.baseline.move_to(ack.latest, |sent| {
            if !ack.has(sent.number) {
                return false;
            }
            let mut next = 0;
            for (key, _) in &sent.changes {
                let found = match self.tracked.get(next) {
                    Some(tracked) if tracked.key == *key => Ok(next),
                    _ => self.tracked.binary_search_by_key(key, |tracked| tracked.key),
                };
                let Ok(at) = found else { continue };
                let tracked = &mut self.tracked[at];
                tracked.is_settled |= tracked.first_sent.is_some_and(|first| first <= sent.number);
                next = at + 1;
            }
            true
        });
    }

    /// Whether an event of the ticks up to the last look is for this client.
    pub fn hears(&self, stage: &Stage<'_>, event: &Queued, ends: &[Entity]) -> bool {
        let is_gone = |end: &Entity| !stage.world.contains(*end);
        // An end that has just been despawned counts as it was.
        let is_seen = |end: &Entity| {
            self.sees(*end) || (is_gone(end) && self.lately_visible.binary_search(end).is_ok())
        };
        // What is gone hides nothing from one who sees the sender or the target: a bolt can be fired
        // and spent between two looks.
        let is_witness = || [event.sender, event.target].iter().flatten().any(is_seen);
        let is_open = |end| is_seen(end) || (is_gone(end) && is_witness());
        (!stage.hides_entities() || ends.iter().all(is_open)) && stage.is_addressed(event)
    }

    /// The next update, for the world as it was last looked at, in about `budget` bytes. What cannot
    /// wait takes as many as it must, and leaves the rest at least half of the budget.
    pub fn update(&mut self, stage: &mut Stage<'_>, head: Head, budget: usize) -> Result<Vec<u8>> {
        self.track(stage)?;
        let mut due = Vec::with_capacity(self.tracked.len());
        due.extend((0..self.tracked.len()).filter(|at| !self.tracked[*at].is_settled));

        // Keys are cheapest in order, so they are ranked only when they do not all fit.
        let whole = match self.was_cut {
            true => None,
            false => Some(self.write(stage, head, &due, budget)?)
                .filter(|(_, count)| *count == due.len()),
        };
        let (bytes, count) = match whole {
            Some(whole) => whole,
            None => {
                self.rank(stage, &mut due);
                self.write(stage, head, &due, budget)?
            }
        };
        self.was_cut = count < due.len();

        let mut changes = Vec::with_capacity(count);
        for at in &due[..count] {
            let tracked = &mut self.tracked[*at];
            tracked.first_sent.get_or_insert(head.number);
            tracked.urgency = 0.0;
            changes.extend(tracked.wanted.clone().map(|change| (tracked.key, change)));
        }
        self.baseline.later.push_back(Sent { number: head.number, tick: head.tick, changes });
        self.sent = head.number;
        Ok(bytes)
    }

    /// Brings what is tracked up to date with what is visible.
    fn track(&mut self, stage: &mut Stage<'_>) -> Result {
        let entities = if stage.scene.policy.codec.is_some() { &[][..] } else { &self.visible };
        let mut keys = stage.scene.pages.clone();
        keys.extend(entities.iter().copied().map(Key::Entity));
        stage.scene.records.warm(keys.iter().map(|key| (*key, stage.has_more_of(*key))));

        let (world, room) = (stage.world, Vec::with_capacity(keys.len() + 8));
        let mut old = std::mem::replace(&mut self.tracked, room).into_iter();
        let see_off = |mut tracked: Tracked| {
            if tracked.wanted.is_some() && !tracked.is_gone() {
                let is_alive = matches!(tracked.key, Key::Entity(entity) if world.contains(entity));
                tracked.want(if is_alive { Change::LeftView } else { Change::Despawned });
            }
            (tracked.is_gone() && !tracked.is_settled).then_some(tracked)
        };
        for key in keys {
            let passed = old.as_slice().iter().take_while(|own| own.key < key).count();
            if passed > 0 {
                self.tracked.extend(old.by_ref().take(passed).filter_map(see_off));
            }
            let is_known = old.as_slice().first().is_some_and(|own| own.key == key);
            let known = if is_known { old.next() } else { None };
            let mut tracked = known.unwrap_or_else(|| Tracked::new(key));
            if tracked.wanted.is_some() {
                tracked.want(Change::Set(stage.record(&self.visible, key)?));
            }
            self.tracked.push(tracked);
        }
        self.tracked.extend(old.filter_map(see_off));
        Ok(())
    }

    fn rank(&mut self, stage: &Stage<'_>, due: &mut [usize]) {
        for at in due.iter() {
            let tracked = &mut self.tracked[*at];
            tracked.urgency += stage.importance(tracked.key);
        }
        due.sort_by(|a, b| math::total_cmp(self.tracked[*b].urgency, self.tracked[*a].urgency));
    }

    /// The bytes, and how many of `due` are in them.
    fn write(
        &mut self,
        stage: &mut Stage<'_>,
        head: Head,
        due: &[usize],
        budget: usize,
    ) -> Result<(Vec<u8>, usize)> {
        let mut writer = Writer::new(head, &self.baseline);
        // It is set by the first record that could wait. That one goes, however large it is.
        let mut limit = None;
        for (count, at) in due.iter().enumerate() {
            let (Tracked { key, wanted, urgency, .. }, before) =
                (&mut self.tracked[*at], writer.bytes.len());
            let change = match wanted {
                Some(change) => change,
                None => wanted.insert(Change::Set(stage.record(&self.visible, *key)?)),
            };
            writer.add(*key, change);
            match limit {
                Some(limit) if writer.bytes.len() > limit => {
                    writer.bytes.truncate(before);
                    return Ok((writer.bytes, count));
                }
                None if matches!(key, Key::Entity(_)) && urgency.is_finite() => {
                    limit = Some(budget.max(before + budget / 2));
                }
                _ => {}
            }
        }
        Ok((writer.bytes, due.len()))
    }
}
