//! An index of the colliders, which makes casts quick.

use super::dim::rapier::parry::partitioning::TraversalAction;
use tickwright_core::math::Transform;
use tickwright_core::{Changes, ChildOf, Cursor, Derivation, Pair, Result, World};

use super::dim::box_tree::BoxTree;
use super::dim::{Body, Cast, Character, Collider, Hit, Sensor, Tiles, placement};
use super::solid::Solid;

/// Every collider, and in 2D the tiles, where its components now say that it is, for [casts](Cast).
///
/// It is derived data: a system takes `Derived<Colliders>`, and a hook calls
/// `world.derived::<Colliders>()`. A game that never reads it does not pay for it, and one that does
/// pays for what has moved.
#[derive(Default)]
pub struct Colliders {
    tree: BoxTree<Solid>,
    pub(crate) tiles: Tiles,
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
        let nearest = best.map_or(f32::INFINITY, |best| best.distance);
        self.tiles.cast(cast, nearest, &mut |hit| {
            best = best.into_iter().chain([hit]).min_by(Hit::order);
            best.map_or(f32::INFINITY, |best| best.distance)
        });
        best
    }

    /// A hit for each collider along the way, and in 2D for each run of tiles, nearest first.
    pub fn all(&self, cast: &Cast) -> Vec<Hit> {
        let leaves = self.tree.nodes().leaves(|node| cast.distance_to(&node.aabb()).is_some());
        let mut hits: Vec<_> = leaves.filter_map(|leaf| cast.hit(self.tree.leaf(leaf))).collect();
        self.tiles.cast(cast, f32::INFINITY, &mut |hit| {
            hits.push(hit);
            f32::INFINITY
        });
        hits.sort_by(Hit::order);
        hits
    }
}

impl Derivation for Colliders {
    fn sources() -> Cursor {
        Tiles::follow(Character::follow(Cursor::new()))
            .follow::<Collider>()
            .follow::<Sensor>()
            .follow::<Body>()
            .follow_their_places()
    }

    fn update(&mut self, world: &World, changes: &Changes) -> Result {
        let mut changed: Vec<_> = changes.changed::<Collider>().collect();
        changed.extend(changes.changed::<Sensor>());
        changed.extend(changes.changed::<Transform>());
        changed.extend(changes.changed::<Body>());
        changed.extend(Character::changed(changes));
        changed.extend(changes.changed::<Pair<ChildOf>>());
        for entity in placement::with_descendants(world, changed) {
            self.tree.set(entity, Solid::of(world, entity));
        }
        self.tree.mend();
        self.tiles.catch_up(world, changes);
        Ok(())
    }
}
