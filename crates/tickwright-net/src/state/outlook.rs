//! What the server knows of one client's state, and the updates that bring it up to date.

use std::sync::Arc;

use tickwright_core::__net::{Key, Queued, Record, Secrecy};
use tickwright_core::{Entity, Result, World, math};

use super::baseline::{Ack, Baseline, Change, Sent};
use super::update::{Head, Writer};
use super::{Index, Records, Viewpoint};
use crate::limits;
use crate::sharing::Policy;

/// What all clients' updates are made from.
pub struct Scene {
    pub policy: Arc<Policy>,
    pub index: Index,
    pub records: Records,
}

impl Scene {
    fn record(
        &mut self,
        world: &World,
        viewpoint: Viewpoint<'_>,
        visible: &[Entity],
        key: Key,
    ) -> Result<Record> {
        if let Some(codec) = &self.policy.codec {
            return codec.encode(world, viewpoint.seats, visible).map(Record::from);
        }
        let is_owner = self.records.layout.has_owner_only()
            && matches!(key, Key::Entity(entity) if viewpoint.owns(self.index.owner(entity)));
        Ok(self.records.get(world, key, is_owner, visible))
    }

    fn importance(&self, world: &World, viewpoint: Viewpoint<'_>, entity: Entity) -> f64 {
        const OF_OWNED: f64 = 16.0;
        let importance = match self.policy.importance {
            _ if viewpoint.owns(self.index.owner(entity)) || !world.contains(entity) => OF_OWNED,
            Some(rule) if !viewpoint.seats.is_empty() => {
                viewpoint.seats.iter().map(|seat| rule(world, *seat, entity)).fold(0.0, math::max)
            }
            _ => 1.0,
        };
        // With a bound on both sides, whatever waits comes first in the end.
        importance.clamp(1.0 / 16.0, 256.0)
    }
}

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
    fn want(&mut self, change: Change) {
        let is_same = match (&self.wanted, &change) {
            (Some(Change::Set(old)), Change::Set(new)) => Arc::ptr_eq(old, new) || old == new,
            (old, new) => old.as_ref() == Some(new),
        };
        if !is_same {
            (self.first_sent, self.is_settled) = (None, false);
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

    /// The numbers of the last update that was acknowledged, and of the last that was made.
    pub fn progress(&self) -> (u64, u64) {
        (self.baseline.number, self.sent)
    }

    pub fn has_room(&self) -> bool {
        self.sent - self.baseline.number < limits::UPDATES_IN_FLIGHT
    }

    pub fn acknowledge(&mut self, ack: Ack) {
        if ack.latest <= self.baseline.number || ack.latest > self.sent {
            return;
        }
        self.baseline.move_to(ack.latest, |sent| {
            for (key, _) in sent.changes.iter().filter(|_| ack.has(sent.number)) {
                let Ok(at) = self.tracked.binary_search_by_key(key, |own| own.key) else {
                    continue;
                };
                let tracked = &mut self.tracked[at];
                tracked.is_settled |= tracked.first_sent.is_some_and(|first| first <= sent.number);
            }
            ack.has(sent.number)
        });
    }

    /// Works out what is visible now.
    pub fn look(&mut self, world: &World, scene: &Scene, viewpoint: Viewpoint<'_>) {
        let visible = scene.index.visible(world, viewpoint, &self.visible);
        self.lately_visible = std::mem::replace(&mut self.visible, visible);
    }

    /// Whether an event of the ticks up to the last look is for this client.
    pub fn hears(
        &self,
        world: &World,
        scene: &Scene,
        viewpoint: Viewpoint<'_>,
        event: &Queued,
        ends: &[Entity],
    ) -> bool {
        let is_for_them = match scene.records.layout.secrecy_of(event) {
            Secrecy::Public => true,
            Secrecy::Owner => [event.sender, event.target]
                .into_iter()
                .flatten()
                .any(|end| viewpoint.owns(scene.index.owner(end))),
            Secrecy::Server => false,
        };
        let hides_entities = !viewpoint.sees_all
            && (scene.policy.distance.is_some() || !scene.policy.filters.is_empty());
        // An end that has just been despawned counts as it was.
        let is_seen = |end: &Entity| {
            self.sees(*end)
                || (!world.contains(*end) && self.lately_visible.binary_search(end).is_ok())
        };
        let in_audience =
            |seat| scene.policy.audiences.iter().all(|hears| hears(world, seat, event));
        is_for_them
            && (!hides_entities || ends.iter().all(is_seen))
            && (in_audience(None) || viewpoint.seats.iter().any(|seat| in_audience(Some(*seat))))
    }

    /// The next update, for the world as it was last looked at. Entities take at most about `budget`
    /// bytes, and the rest as many as it must.
    pub fn update(
        &mut self,
        world: &World,
        scene: &mut Scene,
        viewpoint: Viewpoint<'_>,
        head: Head,
        budget: usize,
    ) -> Result<Vec<u8>> {
        self.track(world, scene, viewpoint)?;
        let mut due: Vec<_> =
            (0..self.tracked.len()).filter(|at| !self.tracked[*at].is_settled).collect();
        let head = Head { number: self.sent + 1, ..head };
        let (bytes, count) = loop {
            if self.was_cut {
                self.rank(world, scene, viewpoint, &mut due);
            }
            let (bytes, count) = self.write(world, scene, viewpoint, head, &due, budget)?;
            // Keys are cheapest in order, so they are ranked only when they do not all fit.
            if std::mem::replace(&mut self.was_cut, count < due.len()) || count == due.len() {
                break (bytes, count);
            }
        };
        let changes = due[..count].iter().filter_map(|at| {
            let tracked = &mut self.tracked[*at];
            (tracked.first_sent, tracked.urgency) = (tracked.first_sent.or(Some(head.number)), 0.0);
            Some((tracked.key, tracked.wanted.clone()?))
        });
        let changes = changes.collect();
        self.baseline.later.push_back(Sent { number: head.number, tick: head.tick, changes });
        self.sent = head.number;
        Ok(bytes)
    }

    fn track(&mut self, world: &World, scene: &mut Scene, viewpoint: Viewpoint<'_>) -> Result {
        let keys: Vec<_> = match scene.policy.codec {
            Some(_) => vec![Key::Page(0, 0)],
            None => scene
                .records
                .layout
                .pages(world)
                .chain(self.visible.iter().copied().map(Key::Entity))
                .collect(),
        };
        let mut old = std::mem::replace(&mut self.tracked, Vec::with_capacity(keys.len()))
            .into_iter()
            .peekable();
        let farewell = |mut tracked: Tracked| {
            let is_alive = matches!(tracked.key, Key::Entity(entity) if world.contains(entity));
            if tracked.wanted.is_some() && !tracked.is_gone() {
                tracked.want(if is_alive { Change::LeftView } else { Change::Despawned });
            }
            (tracked.is_gone() && !tracked.is_settled).then_some(tracked)
        };
        for key in keys {
            self.tracked.extend(
                std::iter::from_fn(|| old.next_if(|own| own.key < key)).filter_map(farewell),
            );
            let new =
                Tracked { key, wanted: None, first_sent: None, is_settled: false, urgency: 0.0 };
            let mut tracked = old.next_if(|own| own.key == key).unwrap_or(new);
            if tracked.wanted.is_some() {
                tracked.want(Change::Set(scene.record(world, viewpoint, &self.visible, key)?));
            }
            self.tracked.push(tracked);
        }
        self.tracked.extend(old.filter_map(farewell));
        Ok(())
    }

    fn rank(&mut self, world: &World, scene: &Scene, viewpoint: Viewpoint<'_>, due: &mut [usize]) {
        for at in due.iter() {
            let tracked = &mut self.tracked[*at];
            tracked.urgency += match tracked.key {
                Key::Page(..) => f64::INFINITY,
                Key::Entity(entity) => scene.importance(world, viewpoint, entity),
            };
        }
        due.sort_by(|a, b| math::total_cmp(self.tracked[*b].urgency, self.tracked[*a].urgency));
    }

    /// The bytes, and how many of `due` are in them.
    fn write(
        &mut self,
        world: &World,
        scene: &mut Scene,
        viewpoint: Viewpoint<'_>,
        head: Head,
        due: &[usize],
        budget: usize,
    ) -> Result<(Vec<u8>, usize)> {
        let (mut writer, mut has_entity) = (Writer::new(head, &self.baseline), false);
        for (count, at) in due.iter().enumerate() {
            let (Tracked { key, wanted, .. }, before) =
                (&mut self.tracked[*at], writer.bytes.len());
            let change = match wanted {
                Some(change) => change,
                None => wanted.insert(Change::Set(scene.record(
                    world,
                    viewpoint,
                    &self.visible,
                    *key,
                )?)),
            };
            writer.add(*key, change);
            if std::mem::replace(&mut has_entity, matches!(key, Key::Entity(_)))
                && writer.bytes.len() > budget
            {
                writer.bytes.truncate(before);
                return Ok((writer.bytes, count));
            }
        }
        Ok((writer.bytes, due.len()))
    }
}
