//! What shapes weigh.

use super::rapier::parry::transformation::try_convex_hull;
use super::rp;

/// Of one that weighs a kilogram.
pub fn inertia_of_box(size: rp::Vector) -> rp::Vector {
    let squares = size * size;
    (rp::Vector::splat(squares.element_sum()) - squares) / 12.0
}

/// Whether a shape encloses more than rounding does. A flat mesh does not.
pub fn has_volume(shape: &dyn rp::Shape) -> bool {
    let Some(mesh) = shape.as_trimesh() else { return true };
    let width = mesh.local_aabb().extents().length();
    shape.mass_properties(1.0).mass() > 1e-6 * width * width * width
}

/// The true mass of a hull that Rapier would weigh short. It takes triangles that lie within 1.5° of
/// each other for one flat face, and so leaves out the corners of a gentle curve.
pub fn correction(shape: &dyn rp::Shape, density: rp::Real) -> Option<rp::MassProperties> {
    let hull = shape.as_convex_polyhedron()?;
    let has_lost_corners = hull.vertices().iter().any(|corner| corner.num_adj_faces_or_edge == 0);
    if !has_lost_corners || density == 0.0 {
        return None;
    }
    // The search for a hull asserts what rounding can make untrue.
    let (corners, triangles) =
        std::panic::catch_unwind(|| try_convex_hull(hull.points())).ok()?.ok()?;
    Some(rp::MassProperties::from_convex_polyhedron(density, &corners, &triangles))
}
