//! The convex parts that a shape is swept as.

use super::rp;

/// The corners of those that reach into a box, unless Parry can sweep the shape as it is.
pub fn within(shape: &dyn rp::Shape, within: &rp::Aabb) -> Option<Vec<Vec<rp::Vector>>> {
    if let Some(polyline) = shape.as_polyline() {
        let lines = polyline.bvh().intersect_aabb(within).map(|index| polyline.segment(index));
        return Some(lines.map(|line| vec![line.a, line.b]).collect());
    }
    let compound = shape.as_compound()?;
    let near = compound.bvh().intersect_aabb(within);
    let polygons = near.filter_map(|index| compound.shapes()[index as usize].1.as_convex_polygon());
    Some(polygons.map(|polygon| polygon.points().to_vec()).collect())
}
