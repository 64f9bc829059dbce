//! An index of the colliders, which makes casts quick.

use rapier3d::parry::partitioning::TraversalAction;
use tickwright_core::math::Transform;
use tickwright_core::{Changes, ChildOf, Cursor, Derivation, Pair, Result, World};

use super::solid::Solid;
use crate::box_tree::BoxTree;
use crate::{Body, Cast, Character, Collider, Hit, Sensor, placement};

/// Every collider, where its components now say that it is, for [casts](Cast).
///
/// It is derived data: a system takes `Derived<Colliders>`, and a hook calls
/// `world.derived::<Colliders>()`. A game that never reads it does not pay for it, and one that does
/// pays for what has moved.
#[derive(Default)]
pub struct Colliders {
    tree: BoxTree<Solid>,
}

impl Colliders {
    /// The nearest hit. Of several as near, it is that of the collider that was spawned first.
    pub fn first(&self, cast: &Cast) -> Option<Hit> {
        let mut best: Option<Hit> = None;
        self.tree.nodes().traverse(|node| {
            let nearest = best.map_or(f32::INFINITY, |best| best.distance);
            if cast.distance_to(&node.aabb()).is_none_or(|distance| distance > nearest) {
                return TraversalAction::Prune;
            }
            if let Some(leaf) = node.leaf_data()
                && let Some(hit) = cast.hit(self.tree.leaf(leaf))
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
        let leaves = self.tree.nodes().leaves(|node| cast.distance_to(&node.aabb()).is_some());
        let mut hits: Vec<_> = leaves.filter_map(|leaf| cast.hit(self.tree.leaf(leaf))).collect();
        #[expect(clippy::disallowed_methods, reason = "no collider comes twice")]
        hits.sort_unstable_by(Hit::order);
        hits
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
        let mut changed: Vec<_> = changes.changed::<Collider>().collect();
        changed.extend(changes.changed::<Sensor>());
        changed.extend(changes.changed::<Transform>());
        changed.extend(changes.changed::<Body>());
        changed.extend(changes.changed::<Character>());
        changed.extend(changes.changed::<Pair<ChildOf>>());
        for entity in placement::with_descendants(world, changed) {
            self.tree.set(entity, Solid::of(world, entity));
        }
        self.tree.mend();
        Ok(())
    }
}
