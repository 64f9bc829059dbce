//! What a cast finds.

use std::cmp::Ordering;

use tickwright_core::Entity;
use tickwright_core::math::{self, DVec2, UVec2, Vec2};

use super::queries::{Meeting, Solid};

/// Where a [`Cast`](super::Cast) met a collider or a tile.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The entity that has the collider, unless it is a tile.
    pub collider: Option<Entity>,
    /// The body that the collider is part of, or the same entity if there is none.
    pub body: Option<Entity>,
    /// The column and the row, if it is a tile.
    pub tile: Option<UVec2>,
    /// How far the cast had gone. It is zero for one that starts inside.
    pub distance: f32,
    /// The point that was hit, in the world.
    pub point: DVec2,
    /// The way out of what was hit.
    pub normal: Vec2,
}

impl Hit {
    pub(super) fn new(solid: &Solid, Meeting { distance, point, normal }: Meeting) -> Self {
        Self {
            collider: Some(solid.entity),
            body: Some(solid.body),
            tile: None,
            distance,
            point,
            normal,
        }
    }

    /// The body that was hit.
    pub(super) fn owner(&self) -> Option<Entity> {
        self.body
    }

    /// By distance. Then come colliders in spawn order, and then tiles row by row.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        let rank = |hit: &Self| (hit.tile.map(|tile| [tile.y, tile.x]), hit.collider);
        math::total_cmp(self.distance, other.distance).then(rank(self).cmp(&rank(other)))
    }
}
