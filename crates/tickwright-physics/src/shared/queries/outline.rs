//! Colliders as lines, for drawing over a game.

use tickwright_core::math::DVec3;
use tickwright_core::{Entity, World};

use super::dim::outline::outline;
use super::dim::raise;
use super::solid::{Placed, Solid};

/// How many lines make a circle.
pub const CIRCLE_LINES: u32 = 24;

/// Calls `line` for each line of each collider's outline, with its two ends in the world.
pub fn outlines(world: &World, mut line: impl FnMut(Entity, [DVec3; 2])) {
    for Solid { entity, placed, .. } in Solid::all(world) {
        placed.trace(|ends| line(entity, ends));
    }
}

impl Placed {
    /// Calls `line` for each line of its outline.
    pub fn trace(&self, mut line: impl FnMut([DVec3; 2])) {
        let (points, lines) = outline(&self.shape);
        let from_origin = |end: u32| self.rotation * points[end as usize];
        for ends in lines {
            line(ends.map(|end| self.origin + raise(from_origin(end).into())));
        }
    }
}
