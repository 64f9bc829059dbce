//! One particle.

use tickwright_core::math::{self, DVec3, Vec3};

use super::effect::Style;
use crate::Colour;

/// Below this the formula for drag loses its digits, and the drag would not be seen.
const LEAST_DRAG: f64 = 1e-4;

/// Only its age changes. The rest is worked out from that, so it flies the same at any frame rate.
pub struct Particle {
    pub start: DVec3,
    pub velocity: Vec3,
    /// From one end of a beam to the other.
    pub span: Vec3,
    /// What a mesh spins about.
    pub axis: Vec3,
    pub angle: f32,
    pub spin: f32,
    pub age: f32,
    pub life: f32,
    pub style: Style,
}

/// How a particle is at its age.
pub struct Moment {
    pub place: DVec3,
    /// From one end of a beam or a streak to the other. It is zero for any other particle.
    pub span: Vec3,
    pub angle: f32,
    pub size: f32,
    pub colour: Colour,
}

impl Particle {
    pub fn is_alive(&self) -> bool {
        self.age < self.life
    }

    pub fn now(&self) -> Moment {
        let (travel, velocity) = self.flight();
        let share = self.age / self.life;
        Moment {
            place: self.start + travel,
            span: self.span + velocity.as_vec3() * self.style.stretch,
            angle: self.angle + self.spin * self.age,
            size: self.style.sizes.at(share),
            colour: self.style.colours.at(share),
        }
    }

    /// How far it has come, and its velocity: the solution of `v' = gravity - drag * v`.
    fn flight(&self) -> (DVec3, DVec3) {
        let time = f64::from(self.age);
        let drag = f64::from(self.style.drag);
        let launch = self.velocity.as_dvec3();
        let gravity = self.style.gravity.as_dvec3();
        if drag < LEAST_DRAG {
            return ((launch + gravity * time / 2.0) * time, launch + gravity * time);
        }
        let terminal = gravity / drag;
        let left = math::exp(-drag * time);
        let travel = terminal * time + (launch - terminal) * (1.0 - left) / drag;
        (travel, terminal + (launch - terminal) * left)
    }
}
