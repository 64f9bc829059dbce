//! What the server knows of one client's state, and the updates that bring it up to date.

use std::collections::{BTreeSet, VecDeque};

use tickwright_core::__net::{Key, Queued, Record};
use tickwright_core::{Entity, Result, World, math};

use super::Stage;
use super::baseline::{Ack, Base, Change, Sent};
use super::update::{Head, Writer};
use crate::limits;

/// A record that the client may see, or has yet to be sure that it no longer may.
struct Tracked {
    key: Key,
    /// What the client had as of the last update that it acknowledged.
    base: Option<Base>,
    /// What the client is to have. It is not read until there is room to send it.
    wanted: Option<Change>,
    /// The first update to have carried that. Any from there on that is acknowledged settles it.
    first_sent: Option<u64>,
    is_settled: bool,
    urgency: f64,
}

impl Tracked {
    fn new(key: Key) -> Self {
        Self { key, base: None, wanted: None, first_sent: None, is_settled: false, urgency: 0.0 }
    }

    fn want(&mut self, change: Change) {
        (self.wanted, self.first_sent, self.is_settled) = (Some(change), None, false);
    }

    /// It is visible, and this is its record.
    fn show(&mut self, record: &Record) {
        if !matches!(&self.wanted, Some(Change::Set(wanted)) if wanted == record) {
            self.want(Change::Set(record.clone()));
        }
    }

    /// It is not visible. Says whether the client has yet to be sure of that.
    fn see_off(&mut self, world: &World) -> bool {
        if let Some(Change::Set(_)) = self.wanted {
            let is_alive = matches!(self.key, Key::Entity(entity) if world.contains(entity));
            self.want(if is_alive { Change::LeftView } else { Change::Despawned });
        }
        self.wanted.is_some() && !self.is_settled
    }
}

#[derive(Default)]
pub struct Outlook {
    /// In order: what is visible, and what was at the look before.
    visible: Vec<Entity>,
    lately_visible: Vec<Entity>,
    /// In order of key.
    tracked: Vec<Tracked>,
    /// The update that the bases are the result of, and all that were sent since, in order.
    acknowledged: u64,
    in_flight: VecDeque<Sent>,
    /// The room that the last to be acknowledged took, which is in the cache for the next.
    spare: Vec<(Key, Change)>,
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
        self.acknowledged > 0 && self.tracked.iter().all(|tracked| tracked.is_settled)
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

    /// Works out what the client has, and what is visible now.
    pub fn look(&mut self, stage: &Stage<'_>) {
        self.settle();
        let visible = stage.scene.index.visible(stage.world, stage.viewpoint, &self.visible);
        self.lately_visible = std::mem::replace(&mut self.visible, visible);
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
                    Some(tracked) if tracked.key == *key => Ok(next),
                    _ => self.tracked.binary_search_by_key(key, |tracked| tracked.key),
                };
                // A record is tracked until it is known to be gone, so this can only say so again.
                let Ok(at) = found else { continue };
                let tracked = &mut self.tracked[at];
                Base::follow(&mut tracked.base, change, sent.tick);
                tracked.is_settled |= tracked.first_sent.is_some_and(|first| first <= sent.number);
                next = at + 1;
            }
            self.spare = sent.changes;
        }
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

        let mut changes = std::mem::take(&mut self.spare);
        changes.clear();
        for at in &due[..count] {
            let tracked = &mut self.tracked[*at];
            tracked.first_sent.get_or_insert(head.number);
            tracked.urgency = 0.0;
            if let Some(change) = &tracked.wanted {
                changes.push((tracked.key, change.clone()));
            }
        }
        self.in_flight.push_back(Sent { number: head.number, tick: head.tick, changes });
        self.sent = head.number;
        Ok(bytes)
    }

    /// Brings what is tracked up to date with what is visible.
    fn track(&mut self, stage: &mut Stage<'_>) -> Result {
        let entities = if stage.scene.policy.codec.is_some() { &[][..] } else { &self.visible };
        let mut keys = stage.scene.pages.clone();
        keys.extend(entities.iter().copied().map(Key::Entity));
        stage.scene.records.warm(keys.iter().map(|key| (*key, stage.has_more_of(*key))));

        let (mut keys, mut new, mut outcome) = (keys.into_iter().peekable(), Vec::new(), Ok(()));
        self.tracked.retain_mut(|tracked| {
            new.extend(std::iter::from_fn(|| keys.next_if(|key| *key < tracked.key)));
            if keys.next_if_eq(&tracked.key).is_none() {
                return tracked.see_off(stage.world);
            }
            if tracked.wanted.is_some() && outcome.is_ok() {
                outcome = stage.record(&self.visible, tracked.key).map(|own| tracked.show(own));
            }
            true
        });
        let known = self.tracked.len();
        self.tracked.extend(new.into_iter().chain(keys).map(Tracked::new));
        if self.tracked.len() > known {
            // It finds the two runs, and merges them.
            self.tracked.sort_by_key(|tracked| tracked.key);
        }
        outcome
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
        let mut writer = Writer::new(head, self.acknowledged);
        // It is set by the first record that could wait. That one goes, however large it is.
        let mut limit = None;
        for (count, at) in due.iter().enumerate() {
            let (Tracked { key, base, wanted, urgency, .. }, before) =
                (&mut self.tracked[*at], writer.bytes.len());
            let change = match wanted {
                Some(change) => change,
                None => wanted.insert(Change::Set(stage.record(&self.visible, *key)?.clone())),
            };
            writer.add(*key, base.as_ref(), change);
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
