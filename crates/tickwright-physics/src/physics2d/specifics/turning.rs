//! Spins and rotations.

use tickwright_core::math;

use super::rapier::parry::query::sweep_toi::Sweep;
use super::rp;

/// In radians, or in radians a second.
pub fn size(turn: rp::AngVector) -> rp::Real {
    turn.abs()
}

pub fn by(turn: rp::AngVector) -> rp::Rotation {
    rp::Rotation::from_cos_sin_unchecked(math::cos(turn), math::sin(turn))
}

/// How far a path's turn moves a point that is a metre from its centre.
pub fn chord(path: &Sweep) -> rp::Real {
    rp::Vector::new(path.q2.re - path.q1.re, path.q2.im - path.q1.im).length()
}

/// The cosine of half of a path's turn.
pub fn cosine_of_half(path: &Sweep) -> rp::Real {
    math::max(path.q1.dot(path.q2).midpoint(1.0), 0.0).sqrt()
}

/// Whether what stands on these points cannot tip. That takes two that are apart.
pub fn is_steady_stance(feet: &[rp::Vector], least_width: rp::Real) -> bool {
    feet.iter().any(|foot| foot.distance(feet[0]) > least_width)
}
