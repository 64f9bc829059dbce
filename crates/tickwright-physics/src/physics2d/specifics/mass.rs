//! What shapes weigh.

use super::rp;

/// Of one that weighs a kilogram.
pub fn inertia_of_box(size: rp::Vector) -> rp::Real {
    size.length_squared() / 12.0
}

/// Whether a shape encloses anything.
pub fn has_volume(shape: &dyn rp::Shape) -> bool {
    shape.as_polyline().is_none()
}

/// Rapier weighs all 2D shapes rightly.
pub fn correction(_: &dyn rp::Shape, _density: rp::Real) -> Option<rp::MassProperties> {
    None
}
