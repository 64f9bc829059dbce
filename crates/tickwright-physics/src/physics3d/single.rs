//! The solver in `f32`.

#[path = "../shared/solver/mod.rs"]
pub mod solver;
#[path = "specifics/mod.rs"]
pub mod specifics;

use super::dim;

mod precision {
    pub use rapier3d as rapier;
    use tickwright_core::math::{DVec3, Quat, Vec3};

    pub const NAME: &str = "tickwright::physics";

    pub fn real(number: f64) -> f32 {
        number as f32
    }

    pub fn vector(vector: DVec3) -> Vec3 {
        vector.as_vec3()
    }

    pub fn rotation(rotation: Quat) -> Quat {
        rotation
    }

    pub fn world_vector(vector: Vec3) -> DVec3 {
        vector.as_dvec3()
    }

    pub fn world_rotation(rotation: Quat) -> Quat {
        rotation
    }
}
