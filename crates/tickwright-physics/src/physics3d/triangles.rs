//! Colliders as triangles, for baking.

use tickwright_core::math::{DVec3, Transform, Vec3};

use super::queries::Placed;
use super::{Collider, rp};

/// How many sides a circle has. It is a multiple of four, so that a round shape reaches its full size
/// along each axis.
const SIDES: u32 = 16;

impl Collider {
    /// Its surface in the world, if its entity is at `place` there. The triangles of a round shape are
    /// within 4% of its radius. There are none if physics would leave the shape out.
    pub fn triangles(&self, place: &Transform) -> Vec<[DVec3; 3]> {
        let Some(placed) = Placed::new(self, place) else { return Vec::new() };
        let (points, triangles) = surface(&placed.shape);
        let rotation = placed.rotation.as_dquat().normalize();
        let in_world = |corner: u32| placed.origin + rotation * points[corner as usize].as_dvec3();
        triangles.into_iter().map(|corners| corners.map(in_world)).collect()
    }
}

/// Points, and triangles as indices into them.
fn surface(shape: &rp::SharedShape) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    match shape.as_typed_shape() {
        rp::TypedShape::Ball(ball) => ball.to_trimesh(SIDES, SIDES / 2),
        rp::TypedShape::Cuboid(cuboid) => cuboid.to_trimesh(),
        rp::TypedShape::Capsule(capsule) => capsule.to_trimesh(SIDES, SIDES / 2),
        rp::TypedShape::Cylinder(cylinder) => cylinder.to_trimesh(SIDES),
        rp::TypedShape::ConvexPolyhedron(hull) => hull.to_trimesh(),
        rp::TypedShape::TriMesh(mesh) => (mesh.vertices().to_vec(), mesh.indices().to_vec()),
        _ => unreachable!("no collider is built as another shape"),
    }
}
