//! What the solver does in 3D alone. Like the solver, this is compiled once for each precision.

mod cropping;
pub mod dispatcher;
mod gyroscopes;
mod hulls;
pub mod joints;
pub mod mass;
mod mesh_contacts;
mod ovals;
pub mod parts;
mod regions;
pub mod shapes;
pub mod turning;
pub mod walking;
mod wide_faces;

use tickwright_core::math::{Transform, Vec3};

pub use self::gyroscopes::steady_spinners;
use super::dim::Tiles;
use super::precision::rapier::pipeline::ModifiableManifold;
use super::precision::rapier::{self, prelude as rp};
use super::precision::{self, real, vector, world_vector};
use super::solver;
use super::solver::engine::Engine;
use super::solver::hooks::Side;
use crate::Body;

/// With none, the code for them is compiled out.
pub const HAS_ONE_WAY: bool = false;

pub fn pose(transform: &Transform) -> rp::Pose {
    let rotation = precision::rotation(transform.rotation).normalize();
    rp::Pose::from_parts(vector(transform.translation), rotation)
}

/// A body's transform once it has moved to a pose.
pub fn placed(transform: &Transform, pose: &rp::Pose) -> Transform {
    Transform {
        translation: world_vector(pose.translation),
        rotation: precision::world_rotation(pose.rotation),
        scale: transform.scale,
    }
}

pub fn spin(spin: Vec3) -> rp::AngVector {
    vector(spin.into())
}

pub fn world_spin(spin: rp::AngVector) -> Vec3 {
    world_vector(spin).as_vec3()
}

/// Gives a body those of its settings that only 3D has.
pub fn configure(body: &mut rp::RigidBody, settings: &Body) {
    let [x, y, z] = settings.locked_translation;
    body.set_enabled_translations(!x, !y, !z, true);
    let [x, y, z] = settings.locked_rotation;
    body.set_enabled_rotations(!x, !y, !z, true);
    lift_limits(body);
}

/// Keeps Rapier from slowing a body's spin, or turning it about an axis that is locked.
fn lift_limits(body: &mut rp::RigidBody) {
    body.set_allow_fast_rotation(true);
    body.enable_gyroscopic_forces(body.is_rotation_locked() == [false; 3]);
}

pub fn is_between_tiles(_: &Tiles, _: [Side<'_>; 2], _: &ModifiableManifold<'_>) -> bool {
    false
}

/// Sets up what the first layout holds as if it had just been added, and keeps its contacts and sleep.
/// The first step then marks as `Asleep` what Rapier has asleep.
pub fn migrate(engine: &mut Engine) {
    let handles: Vec<_> = engine.bodies.iter().map(|(handle, _)| handle).collect();
    for handle in handles {
        lift_limits(&mut engine.bodies[handle]);
        // A load has nobody to tell of a mass that is out of range.
        _ = engine.weigh(handle);
    }
    let handles: Vec<_> = engine.colliders.iter().map(|(handle, _)| handle).collect();
    for handle in handles {
        engine.fit_collider(handle);
        if let Some(region) = regions::of_hollow_sensor(&engine.colliders[handle]) {
            engine.colliders[handle].set_shape(region);
        }
    }
}
