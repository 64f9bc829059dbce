//! What the solver does in 2D alone.

pub mod joints;
pub mod mass;
pub mod parts;
mod room;
pub mod shapes;
pub mod turning;
pub mod walking;

use tickwright_core::math::{Quat, Transform, Vec2};

use super::dim::{Body, Tiles, facing, flat};
use super::precision::rapier::pipeline::ModifiableManifold;
use super::precision::rapier::{self, prelude as rp};
use super::solver::engine::Engine;
use super::solver::hooks::Side;
use super::solver::{self, entity_of, one_way};

pub mod dispatcher {
    use super::rapier::parry::query::DefaultQueryDispatcher;

    /// In 2D, Parry's own answers need no mending.
    pub fn ours_then_rapiers() -> DefaultQueryDispatcher {
        DefaultQueryDispatcher
    }
}

/// Whether a collider can be one-way.
pub const HAS_ONE_WAY: bool = true;

pub fn pose(transform: &Transform) -> rp::Pose {
    rp::Pose::from_parts(flat(transform.translation).as_vec2(), facing(transform.rotation))
}

/// A body's transform once it has moved to a pose. It keeps its z, and if it has not turned, its rotation.
pub fn placed(transform: &Transform, pose: &rp::Pose) -> Transform {
    let translation = pose.translation.as_dvec2().extend(transform.translation.z);
    if facing(transform.rotation) == pose.rotation {
        return Transform { translation, ..*transform };
    }
    // Each of these points along half of the angle, and the longer is the more exact.
    let rp::Rotation { re: cosine, im: sine } = pose.rotation;
    let half =
        if cosine >= 0.0 { Vec2::new(1.0 + cosine, sine) } else { Vec2::new(sine, 1.0 - cosine) };
    let half = half.normalize();
    let rotation = Quat::from_xyzw(0.0, 0.0, half.y, half.x);
    // Of the two quaternions for an angle, the one nearer to the last changes smoothly.
    let rotation = if rotation.dot(transform.rotation) < 0.0 { -rotation } else { rotation };
    Transform { translation, rotation, scale: transform.scale }
}

pub fn spin(spin: f32) -> rp::AngVector {
    spin
}

pub fn world_spin(spin: rp::AngVector) -> f32 {
    spin
}

/// Gives a body those of its settings that only 2D has.
pub fn configure(body: &mut rp::RigidBody, settings: &Body) {
    let [x, y] = settings.locked_translation;
    body.set_enabled_translations(!x, !y, true);
    body.lock_rotations(settings.locked_rotation, true);
    body.set_allow_fast_rotation(true);
    body.user_data &= !one_way::DROPS_THROUGH;
    if settings.drop_through {
        body.user_data |= one_way::DROPS_THROUGH;
    }
}

/// Whether these contacts are with a side or a corner of a tile that other tiles cover.
pub fn is_between_tiles(
    tiles: &Tiles,
    [first, second]: [Side<'_>; 2],
    manifold: &ModifiableManifold<'_>,
) -> bool {
    let piece_of = |side: Side<'_>| tiles.piece(entity_of(side.collider.user_data));
    let (piece, mover, normal) = match (piece_of(first), piece_of(second)) {
        (Some(piece), _) => (piece, second, *manifold.normal),
        (_, Some(piece)) => (piece, first, -*manifold.normal),
        (None, None) => return false,
    };
    let points = manifold.solver_contacts.iter().map(|contact| contact.anchor1);
    tiles.is_seam(piece, normal, points, &|| mover.collider.compute_aabb())
}

/// What spins in a plane does not wobble.
pub fn steady_spinners(_: &mut Engine) {}

/// 2D was never stored in the first layout.
pub fn migrate(_: &mut Engine) {}
