//! Where the awake colliders are. In a predicted tick, those that are not simulated are obstacles too.
//!
//! Each confirmed tick moves all of them, and a client predicts again after each. So a box has room to
//! spare, and its collider is measured again only when it may have left that. Its box therefore depends on
//! what was predicted before, and only narrows a search: each collider that is found is measured as it is now.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::Entity;
use tickwright_core::math::Transform;

use super::bounds::Boxed;
use super::dim::box_tree::BoxTree;
use super::dim::placement::{self, Placement};
use super::dim::survey::Survey;
use super::dim::{Vector, Velocity, flat};
use super::{Bounds, Entries, Entry, Measure, is_paused};

/// In metres, on every side.
const ROOM: f64 = 0.25;
/// In metres. The rest of the room is for rounding.
const MOST_DRIFT: f64 = 0.2;
/// In metres a second. What is faster is listed, since a search by place would not find it in time.
pub const FAST: f32 = 10.0;

pub struct AwakeBoxes {
    tree: BoxTree<Boxed>,
    /// Those that may not be where the tree has them. All are awake, so it stays small though nothing is
    /// predicted for a long time.
    moved: BTreeSet<Entity>,
    measured: BTreeMap<Entity, Measured>,
    /// Those whose bodies are [`FAST`], with their velocities.
    pub fast: BTreeMap<Entity, Vector>,
}

/// A collider as it was when it was given its box.
struct Measured {
    in_world: Transform,
    /// No part of it is further from its entity's origin.
    radius: f64,
}

impl Measured {
    fn new(in_world: Transform, bounds: &Bounds) -> Self {
        let origin = flat(in_world.translation);
        let corner = (bounds.low - origin).abs().max((bounds.high - origin).abs());
        Self { in_world, radius: corner.length() }
    }

    /// Whether no part of the collider has moved by more than its box has room for.
    fn still_fits(&self, now: &Transform) -> bool {
        let shift = self.in_world.translation.distance(now.translation);
        // A turn moves a point by at most twice its radius times the change in the quaternion.
        let swing = 2.0 * self.radius * f64::from((now.rotation - self.in_world.rotation).length());
        shift + swing <= MOST_DRIFT && now.scale == self.in_world.scale
    }
}

impl AwakeBoxes {
    pub fn new(entries: &Entries) -> Self {
        let is_awake = |entity: &Entity| entries.get(*entity).is_some_and(Entry::is_awake);
        let moved = entries.entities().into_iter().filter(is_awake).collect();
        Self { tree: BoxTree::default(), moved, measured: BTreeMap::new(), fast: BTreeMap::new() }
    }

    pub fn note_move(&mut self, entity: Entity) {
        self.moved.insert(entity);
    }

    /// For a change of any other kind, such as to its shape.
    pub fn note_change(&mut self, entity: Entity) {
        self.moved.insert(entity);
        self.measured.remove(&entity);
    }

    /// For one that is no longer awake, or has gone.
    pub fn remove(&mut self, entity: Entity) {
        self.moved.remove(&entity);
        self.measured.remove(&entity);
        self.fast.remove(&entity);
        self.tree.place(entity, None);
    }

    /// Has the tree right for all but those that a predicted tick is moving, which are no obstacles.
    pub fn catch_up(&mut self, survey: &Survey<'_>, entries: &Entries, measure: Measure) {
        let world = survey.world;
        let Self { tree, moved, measured, fast } = self;
        moved.retain(|&entity| {
            let entry = entries.get(entity);
            if world.tick().is_predicted() && !entry.is_some_and(|own| is_paused(world, own)) {
                return true;
            }
            match entry.and_then(|own| world.get::<Velocity>(own.body?)) {
                Some(own) if own.linear.length() > FAST => fast.insert(entity, own.linear),
                _ => fast.remove(&entity),
            };
            let in_world = Placement::of(world, entity).in_world(world);
            if measured.get(&entity).is_some_and(|then| then.still_fits(&in_world)) {
                return false;
            }
            let bounds = present_bounds(survey, entity, measure);
            match &bounds {
                Some(bounds) => measured.insert(entity, Measured::new(in_world, bounds)),
                None => measured.remove(&entity),
            };
            tree.place(entity, bounds.map(|bounds| bounds.loosened(ROOM)));
            false
        });
        tree.mend();
    }

    /// The wanted colliders whose present boxes overlap one, in no order. Only those are measured.
    pub fn find(
        &self,
        survey: &Survey<'_>,
        measure: Measure,
        within: &Bounds,
        is_wanted: &dyn Fn(Entity) -> bool,
    ) -> Vec<Entity> {
        let overlaps = |entity| {
            present_bounds(survey, entity, measure).is_some_and(|own| own.overlaps(within))
        };
        let mut found = Vec::new();
        self.tree.find(within, &mut found);
        found.retain(|&entity| is_wanted(entity) && overlaps(entity));
        found
    }
}

/// The box around an entity's collider, if it has a valid one.
pub fn present_bounds(survey: &Survey<'_>, entity: Entity, measure: Measure) -> Option<Bounds> {
    let (collider, role) = survey.collider(entity)?;
    let in_world = Placement::of(survey.world, entity).in_world(survey.world);
    measure(collider, role, &placement::of_shape(collider, &in_world))
}
