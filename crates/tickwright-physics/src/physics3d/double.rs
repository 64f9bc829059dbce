//! The solver in `f64`, for large worlds.

#[expect(clippy::duplicate_mod, reason = "Rapier is one crate for each precision, so this is too")]
#[path = "../shared/solver/mod.rs"]
pub mod solver;
#[expect(clippy::duplicate_mod, reason = "it goes with the solver")]
#[path = "specifics/mod.rs"]
mod specifics;

use super::dim;

mod precision {
    pub use rapier3d_f64 as rapier;
    use tickwright_core::math::{DQuat, DVec3, Quat};

    pub const NAME: &str = "tickwright::physics-large";

    pub fn real(number: f64) -> f64 {
        number
    }

    pub fn vector(vector: DVec3) -> DVec3 {
        vector
    }

    pub fn rotation(rotation: Quat) -> DQuat {
        rotation.as_dquat()
    }

    pub fn world_vector(vector: DVec3) -> DVec3 {
        vector
    }

    pub fn world_rotation(rotation: DQuat) -> Quat {
        rotation.as_quat()
    }
}
