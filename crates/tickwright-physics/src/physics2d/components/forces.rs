//! Pushing a body.

use tickwright_core::State;
use tickwright_core::math::{DVec2, Vec2};

use crate::limits::{self, Checked};

/// What pushes a dynamic body in this tick, along the world's axes. Systems add to it, and physics
/// spends it and sets it back to nothing. On a descendant of a body, it pushes that body.
#[derive(State, Clone, Debug, Default, PartialEq)]
#[state(name = "physics2d::Forces")]
pub struct Forces {
    /// At the centre of mass, throughout the tick.
    pub force: Vec2,
    /// Anticlockwise, throughout the tick.
    pub torque: f32,
    /// At the centre of mass, at once.
    pub impulse: Vec2,
    /// Anticlockwise, at once.
    pub angular_impulse: f32,
    /// Impulses, each with the point in the world where it lands.
    pub(crate) blows: Vec<(Vec2, DVec2)>,
}

impl Forces {
    /// Adds an impulse at a point in the world, which spins the body as well as moving it.
    pub fn strike(&mut self, impulse: Vec2, point: DVec2) {
        self.blows.push((impulse, point));
    }

    pub(crate) fn is_nothing(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn check(&self) -> Checked {
        limits::vector("force", self.force)?;
        limits::number("torque", self.torque)?;
        limits::vector("impulse", self.impulse)?;
        limits::number("angular impulse", self.angular_impulse)?;
        self.blows.iter().try_for_each(|(impulse, point)| {
            limits::vector("impulse", *impulse)?;
            limits::point("point of impulse", *point)
        })
    }
}
