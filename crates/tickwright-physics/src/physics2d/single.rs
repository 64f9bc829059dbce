//! The solver, which in 2D is always in `f32`.

#[cfg_attr(
    feature = "3d",
    allow(clippy::duplicate_mod, reason = "Rapier is a crate for each dimension")
)]
#[path = "../shared/solver/mod.rs"]
pub mod solver;
#[path = "specifics/mod.rs"]
pub mod specifics;

use super::dim;

mod precision {
    pub use rapier2d as rapier;
    use tickwright_core::math::{DVec2, Vec2};

    pub const NAME: &str = "tickwright::physics-2d";

    pub fn real(number: f64) -> f32 {
        number as f32
    }

    pub fn vector(vector: DVec2) -> Vec2 {
        vector.as_vec2()
    }

    pub fn world_vector(vector: Vec2) -> DVec2 {
        vector.as_dvec2()
    }
}
