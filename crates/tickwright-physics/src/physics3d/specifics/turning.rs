//! Spins and rotations.

use tickwright_core::math;

use super::rapier::parry::query::sweep_toi::Sweep;
use super::rp;

/// In radians, or in radians a second.
pub fn size(turn: rp::AngVector) -> rp::Real {
    turn.length()
}

pub fn by(turn: rp::AngVector) -> rp::Rotation {
    rp::Rotation::from_scaled_axis(turn)
}

/// How far a path's turn moves a point that is a metre from its axis.
pub fn chord(path: &Sweep) -> rp::Real {
    2.0 * (path.q2 * path.q1.inverse()).xyz().length()
}

/// The cosine of half of a path's turn.
pub fn cosine_of_half(path: &Sweep) -> rp::Real {
    path.q1.dot(path.q2).abs()
}

/// Whether what stands on these points cannot tip. That takes three that are not in a line.
pub fn is_steady_stance(feet: &[rp::Vector], least_width: rp::Real) -> bool {
    let Some(first) = feet.first() else { return false };
    let stances = feet.iter().map(|foot| *foot - *first);
    let widest = stances.clone().max_by(|a, b| math::total_cmp(a.length(), b.length()));
    let along = widest.unwrap_or_default().normalize_or_zero();
    stances.into_iter().any(|stance| stance.cross(along).length() > least_width)
}
