//! Boxes in the world, as exact as either solver's.

use super::dim::rapier::parry::bounding_volume::Aabb;
use super::dim::{Point, narrow};
use tickwright_core::{Entity, State};

use super::dim::box_tree::{BoxTree, Leaf};

/// A box along the world's axes.
#[derive(State, Clone, Copy)]
pub struct Bounds {
    pub low: Point,
    pub high: Point,
}

impl Bounds {
    pub fn loosened(self, metres: f64) -> Self {
        Self { low: self.low - metres, high: self.high + metres }
    }

    /// The box around all that it passes through in a move.
    pub fn swept(self, travel: Point) -> Self {
        Self { low: self.low + travel.min(Point::ZERO), high: self.high + travel.max(Point::ZERO) }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.low.cmple(other.high).all() && other.low.cmple(self.high).all()
    }

    /// Rounding keeps numbers in order, so boxes that overlap still do.
    pub fn rounded(&self) -> Aabb {
        Aabb::new(narrow(self.low), narrow(self.high))
    }
}

/// Where an entity's collider is.
pub struct Boxed {
    pub entity: Entity,
    pub bounds: Bounds,
}

impl Leaf for Boxed {
    fn entity(&self) -> Entity {
        self.entity
    }

    fn bounds(&self) -> Aabb {
        self.bounds.rounded()
    }
}

impl BoxTree<Boxed> {
    pub fn place(&mut self, entity: Entity, bounds: Option<Bounds>) {
        self.set(entity, bounds.map(|bounds| Boxed { entity, bounds }));
    }

    /// Adds to a list, in no order, those whose boxes overlap one.
    pub fn find(&self, within: &Bounds, found: &mut Vec<Entity>) {
        for index in self.nodes().intersect_aabb(&within.rounded()) {
            let leaf = self.leaf(index);
            if leaf.bounds.overlaps(within) {
                found.push(leaf.entity);
            }
        }
    }
}
