//! A place on a path.

use tickwright_core::State;
use tickwright_core::math::DVec3;

/// A place that a path goes straight to.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[state(name = "navigation::Waypoint")]
#[non_exhaustive]
pub struct Waypoint {
    /// Where it is, at the ground's height.
    pub place: DVec3,
    /// Whether it is reached by a mesh's link from the one before, and not by walking.
    pub is_jump: bool,
}
