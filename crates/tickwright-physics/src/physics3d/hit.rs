//! What a cast finds.

use std::cmp::Ordering;

use tickwright_core::Entity;
use tickwright_core::math::{self, DVec3, Vec3};

use super::queries::{Meeting, Solid};

/// Where a [`Cast`](super::Cast) met a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The entity that has the collider.
    pub collider: Entity,
    /// The body that the collider is part of, or the same entity if there is none.
    pub body: Entity,
    /// How far the cast had gone, in metres. It is zero for one that starts inside.
    pub distance: f32,
    /// The point on the collider, in the world.
    pub point: DVec3,
    /// The way out of the collider there.
    pub normal: Vec3,
}

impl Hit {
    pub(super) fn new(solid: &Solid, Meeting { distance, point, normal }: Meeting) -> Self {
        Self { collider: solid.entity, body: solid.body, distance, point, normal }
    }

    /// The body that was hit.
    pub(super) fn owner(&self) -> Option<Entity> {
        Some(self.body)
    }

    /// By distance, and then in spawn order.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        math::total_cmp(self.distance, other.distance).then(self.collider.cmp(&other.collider))
    }
}
