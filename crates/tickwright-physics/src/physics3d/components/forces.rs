//! Pushing a body.

use tickwright_core::State;
use tickwright_core::math::{DVec3, Vec3};

use crate::limits::{self, Checked};

/// What pushes a dynamic body in this tick, along the world's axes. Systems add to it, and physics
/// spends it and sets it back to nothing. On a descendant of a body, it pushes that body.
#[derive(State, Clone, Debug, Default, PartialEq)]
pub struct Forces {
    /// In newtons, at the centre of mass, throughout the tick.
    pub force: Vec3,
    /// In newton metres, throughout the tick.
    pub torque: Vec3,
    /// In newton seconds, at the centre of mass, at once.
    pub impulse: Vec3,
    /// In newton metre seconds, at once.
    pub angular_impulse: Vec3,
    /// Impulses, each with the point in the world where it lands.
    pub(crate) blows: Vec<(Vec3, DVec3)>,
}

impl Forces {
    /// Adds an impulse at a point in the world, which spins the body as well as moving it.
    pub fn strike(&mut self, impulse: Vec3, point: DVec3) {
        self.blows.push((impulse, point));
    }

    pub(crate) fn is_nothing(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn check(&self) -> Checked {
        limits::vector("force", self.force)?;
        limits::vector("torque", self.torque)?;
        limits::vector("impulse", self.impulse)?;
        limits::vector("angular impulse", self.angular_impulse)?;
        for (impulse, point) in &self.blows {
            limits::vector("impulse", *impulse)?;
            limits::point("point of impulse", *point)?;
        }
        Ok(())
    }
}
