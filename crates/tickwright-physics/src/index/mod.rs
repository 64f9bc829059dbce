//! An index of all that is physical, so that a tick need read only what is awake or was written.
//!
//! It is derived data: a cursor tells it what was written, and it is the same whether it was patched along
//! the way or built from nothing. What is *dormant*, which is fixed or asleep, is in a tree of boxes, where
//! the solver looks for what its awake bodies can reach.
//!
//! A cursor is not rewound, so what it reports must decide nothing. Instead the solver keeps the
//! [`Entries`] as they were after its last tick, and that is rewound and saved with it. Whatever differs from
//! those is the game's doing. The two share their memory, so keeping them is free, and comparing them costs
//! only what differs.

mod awake_boxes;
mod bounds;
mod entries;
mod entry;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::PoisonError;

use tickwright_core::math::{Transform, Vec3};
use tickwright_core::{Changes, ChildOf, Cursor, Entity, Pair, World};

use self::awake_boxes::AwakeBoxes;
pub use self::bounds::Bounds;
use self::bounds::Boxed;
pub use self::entries::Entries;
pub use self::entry::{Activity, Entry, Measure, Mover};
use crate::box_tree::BoxTree;
use crate::placement::{self, Placement};
use crate::survey::Survey;
use crate::*;

#[derive(Default)]
pub struct Index {
    pub entries: Entries,
    dormant: BoxTree<Boxed>,
    /// Each with its scale in the world.
    awake_bodies: BTreeMap<Entity, Vec3>,
    /// By each end of a joint that is another entity: those that have such a joint.
    joints: BTreeMap<Entity, Vec<Entity>>,
    /// Those whose `Forces` are not nothing.
    pushed: BTreeSet<Entity>,
    staying_awake: BTreeSet<Entity>,
    /// There are none until something is predicted.
    awake_boxes: Option<AwakeBoxes>,
}

/// The index as a world keeps it. It is a memo, since whether physics is idle is asked of a `&World`.
#[derive(Default)]
struct Kept(Option<Box<(Cursor, Index)>>);

impl Index {
    /// Brings the world's index up to date, and lends it.
    pub fn with<T>(survey: &Survey<'_>, measure: Measure, read: impl FnOnce(&mut Self) -> T) -> T {
        let memo = survey.world.memo::<Kept>();
        let mut kept = memo.lock().unwrap_or_else(PoisonError::into_inner);
        // It is taken out meanwhile, so that a panic leaves none.
        let mut taken = kept.0.take().unwrap_or_else(|| Box::new((sources(), Self::default())));
        let (cursor, index) = &mut *taken;
        if let Some(changes) = cursor.read_if_changed(survey.world) {
            index.catch_up(survey, changes, measure);
        }
        if survey.world.tick().is_predicted() {
            index.place_awake(survey, measure);
        }
        let answer = read(index);
        kept.0 = Some(taken);
        answer
    }

    /// The entities that differ from an earlier tick's entries, in spawn order.
    pub fn changes_since(&mut self, earlier: &Entries) -> Vec<Entity> {
        let changed = self.entries.differences(earlier);
        if changed.is_empty() {
            // Equal entries need not be shared, as after a load. They are from now on.
            self.entries = earlier.clone();
        }
        changed
    }

    /// The bodies that are awake and that this tick simulates, in spawn order.
    pub fn moving_bodies(&self, world: &World) -> Vec<Entity> {
        match world.simulated() {
            Some(simulated) => {
                simulated.filter(|own| self.awake_bodies.contains_key(own)).collect()
            }
            None => self.awake_bodies.keys().copied().collect(),
        }
    }

    /// The entities that have `Forces` to spend in this tick, in spawn order.
    pub fn pushed(&self, world: &World) -> impl Iterator<Item = Entity> {
        self.pushed.iter().copied().filter(|entity| world.is_simulated(*entity))
    }

    /// The bodies that can move and have declined to sleep, or have a descendant that has.
    pub fn staying_awake(&self, world: &World) -> impl Iterator<Item = Entity> {
        let simulated = self.staying_awake.iter().filter(|entity| world.is_simulated(**entity));
        let bodies = simulated.filter_map(|entity| self.entry_of_body_above(world, *entity));
        let movable =
            bodies.filter(|body| matches!(body.activity, Activity::Awake | Activity::Asleep));
        movable.filter_map(|entry| entry.body)
    }

    /// The entry of the entity's own body, or of that of its nearest ancestor that has one.
    pub fn entry_of_body_above(&self, world: &World, entity: Entity) -> Option<&Entry> {
        let nearest = world.lineage(entity).find_map(|own| self.entries.get(own))?;
        self.entries.get(nearest.body?)
    }

    /// The entities whose joints have this one at their other end, in spawn order.
    pub fn joints_to(&self, other: Entity) -> &[Entity] {
        self.joints.get(&other).map_or(&[], Vec::as_slice)
    }

    /// Whether [`still_colliders`](Self::still_colliders) may find anything.
    pub fn has_still_colliders(&self, world: &World) -> bool {
        !self.dormant.is_empty() || world.tick().is_predicted()
    }

    /// The colliders that this tick does not move and whose boxes overlap one, in spawn
    /// order. Those are the dormant, and the awake that a predicted tick does not simulate.
    pub fn still_colliders(&self, world: &World, within: Bounds) -> Vec<Entity> {
        let mut found = Vec::new();
        if let Some(awake) = self.awake_boxes.as_ref().filter(|_| world.tick().is_predicted()) {
            awake.tree.find(&within, &mut found);
            found.retain(|entity| {
                self.entries.get(*entity).is_some_and(|own| is_paused(world, own))
            });
        }
        self.dormant.find(&within, &mut found);
        put_in_order(&mut found);
        found
    }

    /// The colliders whose boxes may be within so many metres of those of some others, in spawn order.
    /// It is for choosing what to predict, and no tick may go by it.
    pub fn colliders_near(
        &mut self,
        survey: &Survey<'_>,
        measure: Measure,
        colliders: &[Entity],
        reach: f64,
    ) -> Vec<Entity> {
        self.place_awake(survey, measure);
        let mut found = Vec::new();
        for &collider in colliders {
            let in_world = Placement::of(survey.world, collider).in_world(survey.world);
            let Some(own) = awake_boxes::bounds_at(survey, collider, &in_world, measure) else {
                continue;
            };
            let awake = self.awake_boxes.iter().map(|awake| &awake.tree);
            for tree in awake.chain([&self.dormant]) {
                tree.find(&own.loosened(reach), &mut found);
            }
        }
        put_in_order(&mut found);
        found
    }

    fn catch_up(&mut self, survey: &Survey<'_>, changes: &Changes, measure: Measure) {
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
        self.dormant.mend();
    }

    /// The entities whose entries may have changed, in spawn order.
    fn affected(&mut self, world: &World, changes: &Changes) -> Vec<Entity> {
        // What has these is read again with its descendants, which may be part of it or go with it.
        let mut roots: Vec<_> = changes.changed::<Body>().collect();
        roots.extend(changes.changed::<Character>());
        roots.extend(changes.changed::<Asleep>());
        roots.extend(changes.changed::<Pair<ChildOf>>());
        roots.extend(changes.changed::<Velocity>().filter(|entity| {
            !self.awake_bodies.contains_key(entity) && self.entries.get(*entity).is_some()
        }));
        for entity in changes.changed::<Transform>() {
            if self.has_only_moved(world, entity) {
                if let Some(awake) = &mut self.awake_boxes {
                    awake.note_move(entity);
                }
            } else if self.entries.get(entity).is_some() {
                roots.push(entity);
            }
            roots.extend(world.subjects::<ChildOf>(entity).map(|(child, _)| child));
        }
        let mut affected = placement::with_descendants(world, roots);
        affected.extend(changes.changed::<Collider>());
        affected.extend(changes.changed::<Sensor>());
        affected.extend(changes.changed::<Contacts>());
        affected.extend(changes.changed::<Joint>());
        put_in_order(&mut affected);
        affected
    }

    /// Whether it is an awake body whose new `Transform` cannot have changed its entry. Most are.
    fn has_only_moved(&self, world: &World, entity: Entity) -> bool {
        let Some(scale) = self.awake_bodies.get(&entity) else { return false };
        let Some(transform) = world.get::<Transform>(entity) else { return false };
        transform.scale.to_array().map(f32::to_bits) == scale.to_array().map(f32::to_bits)
            && limits::pose(transform).is_ok()
            && world.parent(entity).is_none()
    }

    fn put(&mut self, survey: &Survey<'_>, entity: Entity, entry: Option<Entry>) {
        let old = self.entries.get(entity);
        let was_joined = old.and_then(|old| old.joined);
        let is_awake = |entry: &Entry| entry.activity == Activity::Awake;
        if let Some(awake) = &mut self.awake_boxes
            && (old.is_some_and(is_awake) || entry.as_ref().is_some_and(is_awake))
        {
            awake.note_change(entity);
        }
        self.rejoin(entity, was_joined, entry.as_ref().and_then(|entry| entry.joined));
        self.dormant.place(entity, entry.as_ref().and_then(|entry| entry.bounds));

        let is_awake_body =
            entry.as_ref().is_some_and(|own| is_awake(own) && own.body == Some(entity));
        if is_awake_body && let Some(spec) = survey.body(entity) {
            self.awake_bodies.insert(entity, spec.transform.scale);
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

    fn place_awake(&mut self, survey: &Survey<'_>, measure: Measure) {
        let awake = self.awake_boxes.get_or_insert_with(|| AwakeBoxes::new(&self.entries));
        awake.catch_up(survey, &self.entries, measure);
    }
}

/// Whether it is awake, and stands still only because this tick does not simulate it.
pub fn is_paused(world: &World, entry: &Entry) -> bool {
    entry.activity == Activity::Awake && entry.body.is_some_and(|body| !world.is_simulated(body))
}

/// Sorts by spawn order, and leaves each once.
pub fn put_in_order(entities: &mut Vec<Entity>) {
    #[expect(clippy::disallowed_methods, reason = "ties are identical")]
    entities.sort_unstable();
    entities.dedup();
}

fn set_member(set: &mut BTreeSet<Entity>, entity: Entity, is_member: bool) {
    if is_member {
        set.insert(entity);
    } else {
        set.remove(&entity);
    }
}

fn sources() -> Cursor {
    Cursor::new()
        .follow::<Transform>()
        .follow::<Pair<ChildOf>>()
        .follow::<Body>()
        .follow::<Character>()
        .follow::<Velocity>()
        .follow::<Asleep>()
        .follow::<StaysAwake>()
        .follow::<Forces>()
        .follow::<Collider>()
        .follow::<Sensor>()
        .follow::<Contacts>()
        .follow::<Joint>()
}
