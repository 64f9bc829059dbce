//! The colliders that have been added or made to jump since the engine last stepped.
//!
//! The scenery and the engine's tree of boxes each have to be told of them, once, and at times of their own.

use super::rp;

#[derive(Default)]
pub struct Misplaced {
    /// Some may have been removed since.
    colliders: Vec<rp::ColliderHandle>,
    /// How many of those the scenery has been told of.
    in_scenery: usize,
    /// How many the tree has.
    in_tree: usize,
}

impl Misplaced {
    pub fn add(&mut self, colliders: &[rp::ColliderHandle]) {
        self.colliders.extend(colliders);
    }

    pub fn all(&self) -> &[rp::ColliderHandle] {
        &self.colliders
    }

    /// Those that have been added since this was last called.
    pub fn take_for_scenery(&mut self) -> &[rp::ColliderHandle] {
        let told = std::mem::replace(&mut self.in_scenery, self.colliders.len());
        &self.colliders[told..]
    }

    /// Those that have been added since this was last called.
    pub fn take_for_tree(&mut self) -> &[rp::ColliderHandle] {
        let told = std::mem::replace(&mut self.in_tree, self.colliders.len());
        &self.colliders[told..]
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}
