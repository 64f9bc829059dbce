//! Bringing the index up to date with what has been written.

use std::collections::btree_map::Range;
use std::collections::{BTreeMap, BTreeSet};
use std::iter::Peekable;

use tickwright_core::math::Transform;
use tickwright_core::{Changes, ChildOf, Cursor, Entity, Field, Pair, World};

use super::dim::survey::Survey;
use super::dim::*;
use super::{AwakeBody, Entry, Index, Measure, SUPPORT_GAP, put_in_order};
use crate::limits;

pub fn sources() -> Cursor {
    Tiles::follow(Character::follow(Cursor::new()))
        .follow::<Body>()
        .follow::<Velocity>()
        .follow::<Asleep>()
        .follow::<StaysAwake>()
        .follow::<Forces>()
        .follow::<Collider>()
        .follow::<Sensor>()
        .follow::<Contacts>()
        .follow::<Joint>()
        .follow_their_places()
}

impl Index {
    pub(super) fn catch_up(&mut self, survey: &Survey<'_>, changes: &Changes, measure: Measure) {
        let world = survey.world;
        for entity in changes.changed::<Forces>() {
            let is_pushed = world.get::<Forces>(entity).is_some_and(|own| !own.is_nothing());
            set_member(&mut self.pushed, entity, is_pushed);
        }
        for entity in changes.changed::<StaysAwake>() {
            set_member(&mut self.staying_awake, entity, world.get::<StaysAwake>(entity).is_some());
        }
        for entity in self.affected(world, changes) {
            self.put(survey, entity, Entry::read(survey, entity, measure));
        }
        for (entity, _) in changes.despawned() {
            // Its number may have gone to another that is just like it.
            if !world.contains(*entity) {
                self.ancestors.remove(entity);
            }
        }
        self.dormant.mend();
    }

    /// The entities whose entries may have changed, in spawn order.
    fn affected(&mut self, world: &World, changes: &Changes) -> Vec<Entity> {
        // What has these is read again with its descendants, which may be part of it or go with it.
        let mut roots: Vec<_> = changes.changed::<Body>().collect();
        roots.extend(Character::changed(changes));
        roots.extend(changes.changed::<Asleep>());
        roots.extend(changes.changed::<Pair<ChildOf>>());
        let mut awake_bodies = InOrder::new(&self.awake_bodies);
        for entity in changes.changed::<Velocity>() {
            if awake_bodies.get(entity).is_none() && self.entries.get(entity).is_some() {
                roots.push(entity);
            }
        }
        let mut awake_bodies = InOrder::new(&self.awake_bodies);
        for entity in changes.changed::<Transform>() {
            if awake_bodies.get(entity).is_some_and(|body| has_only_moved(world, entity, body)) {
                if let Some(awake) = &mut self.awake_boxes {
                    awake.note_move(entity);
                }
            } else if self.entries.get(entity).is_some() {
                roots.push(entity);
            }
            if self.ancestors.contains(&entity) {
                roots.extend(world.subjects::<ChildOf>(entity).map(|(child, _)| child));
            }
        }
        let mut affected = placement::with_descendants(world, roots);
        affected.extend(changes.changed::<Collider>());
        affected.extend(changes.changed::<Sensor>());
        affected.extend(changes.changed::<Contacts>());
        affected.extend(changes.changed::<Joint>());
        // A sleeper's entry has the tiles around it.
        for edited in self.tiles.catch_up(world, changes) {
            self.dormant.find(&edited.loosened(2.0 * SUPPORT_GAP), &mut affected);
        }
        put_in_order(&mut affected);
        affected
    }

    fn put(&mut self, survey: &Survey<'_>, entity: Entity, entry: Option<Entry>) {
        let old = self.entries.get(entity);
        let was_joined = old.and_then(|old| old.joined);
        let is_awake = entry.as_ref().is_some_and(Entry::is_awake);
        match &mut self.awake_boxes {
            Some(boxes) if is_awake => boxes.note_change(entity),
            Some(boxes) => boxes.remove(entity),
            None => {}
        }
        self.rejoin(entity, was_joined, entry.as_ref().and_then(|entry| entry.joined));
        self.dormant.place(entity, entry.as_ref().and_then(|entry| entry.bounds));

        let world = survey.world;
        if entry.is_some() {
            self.ancestors.extend(world.lineage(entity).skip(1));
        }
        if is_awake && entry.as_ref().is_some_and(|own| own.body == Some(entity)) {
            let root = world.get::<Transform>(entity).filter(|_| world.parent(entity).is_none());
            self.awake_bodies.insert(entity, AwakeBody { root_scale: root.map(|own| own.scale) });
        } else {
            self.awake_bodies.remove(&entity);
        }
        self.entries.set(entity, entry);
    }

    fn rejoin(&mut self, joint: Entity, old: Option<Entity>, new: Option<Entity>) {
        if old == new {
            return;
        }
        if let Some(old) = old
            && let Some(joints) = self.joints.get_mut(&old)
        {
            joints.retain(|other| *other != joint);
            if joints.is_empty() {
                self.joints.remove(&old);
            }
        }
        if let Some(new) = new {
            let joints = self.joints.entry(new).or_default();
            joints.insert(joints.partition_point(|other| *other < joint), joint);
        }
    }
}

/// Whether an awake body's new `Transform` leaves its entry as it is. Nearly all do.
fn has_only_moved(world: &World, entity: Entity, body: AwakeBody) -> bool {
    let (Some(scale), Some(now)) = (body.root_scale, world.get::<Transform>(entity)) else {
        return false;
    };
    now.scale.same(&scale) && limits::pose(now).is_ok()
}

/// Looks up entities that come in spawn order. It searches only where they skip some of the awake bodies.
struct InOrder<'a> {
    bodies: &'a BTreeMap<Entity, AwakeBody>,
    ahead: Peekable<Range<'a, Entity, AwakeBody>>,
}

impl<'a> InOrder<'a> {
    fn new(bodies: &'a BTreeMap<Entity, AwakeBody>) -> Self {
        Self { bodies, ahead: bodies.range(Entity::from_number(0)..).peekable() }
    }

    fn get(&mut self, entity: Entity) -> Option<AwakeBody> {
        if self.ahead.peek().is_some_and(|(next, _)| **next < entity) {
            self.ahead = self.bodies.range(entity..).peekable();
        }
        self.ahead.next_if(|(next, _)| **next == entity).map(|(_, body)| *body)
    }
}

fn set_member(set: &mut BTreeSet<Entity>, entity: Entity, is_member: bool) {
    if is_member {
        set.insert(entity);
    } else {
        set.remove(&entity);
    }
}
