//! What a level adds to its colliders: doors and jumps.

use tickwright_core::State;
use tickwright_core::math::DVec3;

/// Opens and closes the ground under its entity's `Collider`, which may be a sensor. With no collider
/// it is a cube of one metre, which the entity's `Transform` scales.
///
/// Opening and closing it bakes nothing, but moving it does. The colliders of its descendants are not
/// in the mesh, so make the leaf that swings or slides a child.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(name = "navigation::Door")]
pub struct Door {
    /// Whether paths may go through it.
    pub is_open: bool,
}

/// A jump, a drop or a ladder: a way from one place on the mesh to another that is not walked.
///
/// It is left out while either end has no ground within reach, or its `extra_cost` is negative or
/// not finite.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[state(name = "navigation::Link")]
#[non_exhaustive]
pub struct Link {
    /// Where it starts, in the world.
    pub from: DVec3,
    /// Where it ends, in the world.
    pub to: DVec3,
    /// Whether it also leads back.
    pub is_two_way: bool,
    /// How many metres further an agent would rather walk than take it.
    pub extra_cost: f32,
}

impl Link {
    /// A link that does not lead back, such as a drop.
    pub const fn one_way(from: DVec3, to: DVec3) -> Self {
        Self { from, to, is_two_way: false, extra_cost: 0.0 }
    }

    /// A link that leads both ways.
    pub const fn two_way(from: DVec3, to: DVec3) -> Self {
        Self { is_two_way: true, ..Self::one_way(from, to) }
    }

    /// Sets how many metres further an agent would rather walk than take it.
    #[must_use]
    pub const fn extra_cost(self, extra_cost: f32) -> Self {
        Self { extra_cost, ..self }
    }
}
