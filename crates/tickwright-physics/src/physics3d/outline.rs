//! A shape as lines.

use std::collections::BTreeSet;

use tickwright_core::math::Vec3;

use super::queries::CIRCLE_LINES;
use super::rp;

/// Points, and lines as pairs of indices into them.
pub fn outline(shape: &rp::SharedShape) -> (Vec<Vec3>, Vec<[u32; 2]>) {
    match shape.as_typed_shape() {
        rp::TypedShape::Ball(ball) => ball.to_outline(CIRCLE_LINES),
        rp::TypedShape::Cuboid(cuboid) => cuboid.to_outline(),
        rp::TypedShape::Capsule(capsule) => capsule.to_outline(CIRCLE_LINES),
        rp::TypedShape::Cylinder(cylinder) => cylinder.to_outline(CIRCLE_LINES),
        rp::TypedShape::ConvexPolyhedron(hull) => {
            // The other edges lie within flat faces.
            let edges = hull.edges_adj_to_face().iter().map(|edge| &hull.edges()[*edge as usize]);
            (hull.points().to_vec(), distinct(edges.map(|edge| edge.vertices)))
        }
        rp::TypedShape::TriMesh(mesh) => {
            let edges = mesh.indices().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            (mesh.vertices().to_vec(), distinct(edges))
        }
        _ => unreachable!("no collider is built as another shape"),
    }
}

fn distinct(lines: impl Iterator<Item = [u32; 2]>) -> Vec<[u32; 2]> {
    let lines: BTreeSet<_> = lines.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    lines.into_iter().collect()
}
