//! How a character walks.

use super::rapier::parry::query::{ShapeCastHit, ShapeCastOptions};
use super::rp;
use super::solver::walker::Walker;
use crate::Character;
use crate::gait::Gait;

/// Whether a character reports more than the dynamic bodies that it shoves.
pub const REPORTS_SCENERY: bool = false;

pub fn walk(walker: &mut Walker<'_>, character: &mut Character, wanted: rp::Vector, _: rp::Real) {
    walker.back_out(wanted, |_| true);
    if let Some(ground) = walker.walk(wanted) {
        walker.ride(&ground);
    }
    character.grounded = walker.is_grounded;
}

/// The first thing in a character's way.
pub fn cast(
    around: &rp::QueryPipeline<'_>,
    pose: &rp::Pose,
    direction: rp::Vector,
    shape: &dyn rp::Shape,
    options: ShapeCastOptions,
    _: Gait,
) -> Option<(rp::ColliderHandle, ShapeCastHit)> {
    around.cast_shape(pose, direction, shape, options)
}

/// The line along which two surfaces with these normals meet.
pub fn crease(one: rp::Vector, other: rp::Vector) -> Option<rp::Vector> {
    one.cross(other).try_normalize()
}
