//! Boxes around things.

use tickwright_core::math::Vec3;

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least corner.
    pub min: Vec3,
    /// The greatest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The least box around the points. With none, `min` is above `max`.
    pub(crate) fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let nothing = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
        points.into_iter().fold(nothing, |all, point| all.union(Self { min: point, max: point }))
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}
