//! An index of the colliders, which makes casts quick.

use std::collections::{BTreeMap, BTreeSet};

use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy, TraversalAction};
use tickwright_core::math::Transform;
use tickwright_core::{Changes, ChildOf, Cursor, Derivation, Entity, Pair, Result, World};

use super::solid::Solid;
use crate::{Body, Cast, Character, Collider, Hit, Sensor};

/// Every collider, where its components now say that it is, for [casts](Cast).
///
/// It is derived data: a system takes `Derived<Colliders>`, and a hook calls
/// `world.derived::<Colliders>()`. A game that never reads it does not pay for it.
#[derive(Default)]
pub struct Colliders {
    /// The tree's leaves are indices into this.
    solids: Vec<Solid>,
    indices: BTreeMap<Entity, usize>,
    tree: Bvh,
    /// How many leaves have changed since the tree was built. Each leaves it a little worse.
    wear: usize,
}

impl Colliders {
    /// The nearest hit. Of several as near, it is that of the collider that was spawned first.
    pub fn first(&self, cast: &Cast) -> Option<Hit> {
        let mut best: Option<Hit> = None;
        self.tree.traverse(|node| {
            let nearest = best.map_or(f32::INFINITY, |best| best.distance);
            if cast.distance_to(&node.aabb()).is_none_or(|distance| distance > nearest) {
                return TraversalAction::Prune;
            }
            if let Some(leaf) = node.leaf_data()
                && let Some(hit) = cast.hit(&self.solids[leaf as usize])
                && best.is_none_or(|best| hit.order(&best).is_lt())
            {
                best = Some(hit);
            }
            TraversalAction::Continue
        });
        best
    }

    /// A hit for each collider along the way, nearest first.
    pub fn all(&self, cast: &Cast) -> Vec<Hit> {
        let leaves = self.tree.leaves(|node| cast.distance_to(&node.aabb()).is_some());
        let mut hits: Vec<_> =
            leaves.filter_map(|leaf| cast.hit(&self.solids[leaf as usize])).collect();
        #[expect(clippy::disallowed_methods, reason = "no collider comes twice")]
        hits.sort_unstable_by(Hit::order);
        hits
    }

    /// Puts the solid at its index, which it gives.
    fn put(&mut self, solid: Solid) -> usize {
        let index = *self.indices.entry(solid.entity).or_insert(self.solids.len());
        match self.solids.get_mut(index) {
            Some(old) => *old = solid,
            None => self.solids.push(solid),
        }
        index
    }

    /// Gives the index that was the entity's. The last solid moves there.
    fn remove(&mut self, entity: Entity) -> Option<usize> {
        let index = self.indices.remove(&entity)?;
        self.solids.swap_remove(index);
        if let Some(moved) = self.solids.get(index) {
            self.indices.insert(moved.entity, index);
        }
        Some(index)
    }

    /// Brings the tree up to date, given how many leaves it has and which of them have changed.
    fn mend_tree(&mut self, leaves: usize, changed: &[usize]) {
        self.wear += changed.len();
        if self.wear >= self.solids.len() {
            let bounds: Vec<_> = self.solids.iter().map(|solid| solid.bounds).collect();
            self.tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);
            self.wear = 0;
            return;
        }
        for gone in self.solids.len()..leaves {
            self.tree.remove(gone as u32);
        }
        for &index in changed {
            if let Some(solid) = self.solids.get(index) {
                self.tree.insert(solid.bounds, index as u32);
            }
        }
    }
}

impl Derivation for Colliders {
    fn sources() -> Cursor {
        Cursor::new()
            .follow::<Collider>()
            .follow::<Sensor>()
            .follow::<Transform>()
            .follow::<Body>()
            .follow::<Character>()
            .follow::<Pair<ChildOf>>()
    }

    fn update(&mut self, world: &World, changes: &Changes) -> Result {
        let leaves = self.solids.len();
        let mut changed = Vec::new();
        for entity in affected(world, changes) {
            match Solid::of(world, entity) {
                Some(solid) => changed.push(self.put(solid)),
                None => changed.extend(self.remove(entity)),
            }
        }
        self.mend_tree(leaves, &changed);
        Ok(())
    }
}

/// The entities that have changed, and their descendants, which move with them.
fn affected(world: &World, changes: &Changes) -> BTreeSet<Entity> {
    let mut waiting: Vec<Entity> = changes.changed::<Collider>().collect();
    waiting.extend(changes.changed::<Sensor>());
    waiting.extend(changes.changed::<Transform>());
    waiting.extend(changes.changed::<Body>());
    waiting.extend(changes.changed::<Character>());
    waiting.extend(changes.changed::<Pair<ChildOf>>());
    let mut affected = BTreeSet::new();
    while let Some(entity) = waiting.pop() {
        if affected.insert(entity) {
            waiting.extend(world.subjects::<ChildOf>(entity).map(|(child, _)| child));
        }
    }
    affected
}
