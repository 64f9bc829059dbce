//! Where the awake colliders are. In a predicted tick, those that are not simulated are obstacles too.
//!
//! They move in every real tick, so their boxes are worked out only when a predicted tick needs them.

use std::collections::BTreeSet;

use tickwright_core::{Entity, World};

use super::bounds::Boxed;
use super::{Activity, Bounds, Entries, Entry, Measure};
use crate::box_tree::BoxTree;
use crate::placement::{self, Placement};
use crate::survey::Survey;

/// Whether it is awake, and stands still only because this tick does not simulate it.
pub fn is_paused(world: &World, entry: &Entry) -> bool {
    entry.activity == Activity::Awake && entry.body.is_some_and(|body| !world.is_simulated(body))
}

pub struct AwakeBoxes {
    tree: BoxTree<Boxed>,
    /// Those that may not be where the tree has them.
    moved: BTreeSet<Entity>,
}

impl AwakeBoxes {
    pub fn new(entries: &Entries) -> Self {
        Self { tree: BoxTree::default(), moved: entries.entities().into_iter().collect() }
    }

    /// It may also have woken, fallen asleep or gone.
    pub fn note_move(&mut self, entity: Entity) {
        self.moved.insert(entity);
    }

    /// Has the tree right for those that are paused in this tick.
    pub fn place_paused(&mut self, survey: &Survey<'_>, entries: &Entries, measure: Measure) {
        let world = survey.world;
        for entity in std::mem::take(&mut self.moved) {
            let awake = entries.get(entity).filter(|own| own.activity == Activity::Awake);
            if awake.is_some_and(|entry| !is_paused(world, entry)) {
                self.moved.insert(entity);
                continue;
            }
            let bounds = awake.and(survey.collider(entity)).and_then(|(collider, role)| {
                let in_world = Placement::of(world, entity).in_world(world);
                measure(collider, role, &placement::of_shape(collider, &in_world))
            });
            self.tree.place(entity, bounds);
        }
        self.tree.mend();
    }

    /// The paused colliders whose boxes overlap one, in no order.
    pub fn find_paused(&self, world: &World, entries: &Entries, within: &Bounds) -> Vec<Entity> {
        let mut found = Vec::new();
        self.tree.find(within, &mut found);
        found.retain(|entity| entries.get(*entity).is_some_and(|own| is_paused(world, own)));
        found
    }
}
