//! The convex parts that a shape is swept as.

use tickwright_core::math;

use super::solver::time_of_impact::INSET;
use super::{real, rp};

/// The corners of those that reach into a box, unless Parry can sweep the shape as it is.
pub fn within(shape: &dyn rp::Shape, within: &rp::Aabb) -> Option<Vec<Vec<rp::Vector>>> {
    if let Some(mesh) = shape.as_trimesh() {
        let near = mesh.bvh().intersect_aabb(within);
        return Some(near.map(|index| mesh.triangle(index).vertices().to_vec()).collect());
    }
    Some(vec![prism_in(shape.as_cylinder()?)])
}

/// The corners of a prism whose sides are about as far inside the cylinder as the inset.
fn prism_in(cylinder: &rp::Cylinder) -> Vec<rp::Vector> {
    let turn = real(std::f64::consts::TAU);
    let sides = ((turn * (cylinder.radius / INSET / 8.0).sqrt()) as u32).clamp(12, 128);
    let mut corners = Vec::new();
    for side in 0..sides {
        let angle = turn * side as rp::Real / sides as rp::Real;
        let rim = rp::Vector::new(math::cos(angle), 0.0, math::sin(angle)) * cylinder.radius;
        corners.extend([rim.with_y(cylinder.half_height), rim.with_y(-cylinder.half_height)]);
    }
    corners
}
