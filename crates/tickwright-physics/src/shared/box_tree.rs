//! A tree of boxes, each of which is an entity's.
//!
//! Its shape depends on the order in which it was changed, and that is not state. So whoever reads it
//! has to test what it gives exactly, and put that in an order of their own.

use std::collections::BTreeMap;

use super::dim::rapier::parry::bounding_volume::{Aabb, BoundingVolume};
use super::dim::rapier::parry::partitioning::{Bvh, BvhBuildStrategy};
use tickwright_core::Entity;

/// In metres. A leaf that has moved is given this much room, to spare the tree its next few moves.
const SLACK: f32 = 0.25;

/// What a tree holds.
pub trait Leaf {
    fn entity(&self) -> Entity;
    fn bounds(&self) -> Aabb;
}

pub struct BoxTree<L> {
    /// The nodes' leaves are indices into this.
    leaves: Vec<L>,
    indices: BTreeMap<Entity, u32>,
    nodes: Bvh,
    /// The indices at which the nodes are out of date.
    changed: Vec<u32>,
}

impl<L> Default for BoxTree<L> {
    fn default() -> Self {
        Self {
            leaves: Vec::new(),
            indices: BTreeMap::new(),
            nodes: Bvh::new(),
            changed: Vec::new(),
        }
    }
}

impl<L: Leaf> BoxTree<L> {
    /// Gives an entity a leaf, or none. The tree has to be [mended](Self::mend) before it is read.
    pub fn set(&mut self, entity: Entity, leaf: Option<L>) {
        let Some(leaf) = leaf else { return self.remove(entity) };
        let index = *self.indices.entry(entity).or_insert(self.leaves.len() as u32);
        match self.leaves.get_mut(index as usize) {
            Some(old) => *old = leaf,
            None => self.leaves.push(leaf),
        }
        self.changed.push(index);
    }

    /// The last leaf takes its place.
    fn remove(&mut self, entity: Entity) {
        let Some(index) = self.indices.remove(&entity) else { return };
        self.leaves.swap_remove(index as usize);
        self.changed.push(self.leaves.len() as u32);
        if let Some(moved) = self.leaves.get(index as usize) {
            self.indices.insert(moved.entity(), index);
            self.changed.push(index);
        }
    }

    /// Brings the nodes up to date, at a cost that follows how many leaves have changed.
    pub fn mend(&mut self) {
        if self.changed.len() > self.leaves.len() / 2 {
            let bounds: Vec<_> = self.leaves.iter().map(L::bounds).collect();
            self.nodes = Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);
            self.changed.clear();
        }
        while let Some(index) = self.changed.pop() {
            self.mend_leaf(index);
        }
    }

    /// A leaf that is taken out and put in again finds its best place, so the tree does not wear.
    fn mend_leaf(&mut self, index: u32) {
        let Some(bounds) = self.leaves.get(index as usize).map(L::bounds) else {
            return self.nodes.remove(index);
        };
        let Some(node) = self.nodes.leaf_node(index) else {
            return self.nodes.insert(bounds, index);
        };
        let fits =
            node.contains_aabb(&bounds) && bounds.loosened(2.0 * SLACK).contains(&node.aabb());
        if !fits {
            self.nodes.remove(index);
            self.nodes.insert(bounds.loosened(SLACK), index);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.leaves.is_empty()
    }

    /// Each node's box holds those of the leaves below it, and may be larger.
    pub fn nodes(&self) -> &Bvh {
        debug_assert!(self.changed.is_empty(), "a tree is mended before it is read");
        &self.nodes
    }

    /// The leaf with an index that the nodes gave.
    pub fn leaf(&self, index: u32) -> &L {
        &self.leaves[index as usize]
    }
}
