//! The inside of a sensor that is a mesh. To Rapier a mesh is only its triangles.

use super::rapier::parry::query::RayCast;
use super::rp;

/// Those of a sensor's mesh. A solid one has others, which is how a pair of shapes tells them apart.
pub const FLAGS: rp::TriMeshFlags = rp::TriMeshFlags::empty();

/// Rays go both ways along each of these. They are skew, so that they do not run along a level's edges.
const LINES: [rp::Vector; 3] = [
    rp::Vector::new(1.0, 0.137, 0.291),
    rp::Vector::new(-0.211, 1.0, 0.173),
    rp::Vector::new(-0.259, -0.233, 1.0),
];

/// Whether the first is a sensor's mesh that has the second inside it, given that their surfaces do not meet.
pub fn encloses(region: &dyn rp::Shape, other: &dyn rp::Shape, other_pose: &rp::Pose) -> bool {
    let Some(mesh) = region.as_trimesh().filter(|mesh| mesh.flags() == FLAGS) else { return false };
    let Some(point) = any_point_of(other).map(|point| other_pose * point) else { return false };
    mesh.local_aabb().contains_local_point(point) && is_inside(mesh, point)
}

fn any_point_of(shape: &dyn rp::Shape) -> Option<rp::Vector> {
    match shape.as_trimesh() {
        Some(mesh) => Some(mesh.triangles().next()?.a),
        None => Some(shape.as_support_map()?.local_support_point(rp::Vector::X)),
    }
}

/// A ray from inside crosses the walls an odd number of times, whichever way they face. One of the
/// six may say otherwise, since it can go through a crack, a missing floor or the edge of two triangles.
fn is_inside(mesh: &rp::TriMesh, point: rp::Vector) -> bool {
    let rays = LINES.into_iter().flat_map(|line| [line, -line].map(|way| rp::Ray::new(point, way)));
    let mut from_outside = rays.filter(|ray| crossings(mesh, ray).is_multiple_of(2));
    from_outside.nth(1).is_none()
}

fn crossings(mesh: &rp::TriMesh, ray: &rp::Ray) -> usize {
    let near = mesh.bvh().leaves(|node| node.aabb().intersects_local_ray(ray, rp::Real::MAX));
    near.filter(|index| mesh.triangle(*index).intersects_local_ray(ray, rp::Real::MAX)).count()
}

/// The shape that a sensor should have, if it was stored with a mesh that has no inside.
pub fn of_hollow_sensor(collider: &rp::Collider) -> Option<rp::SharedShape> {
    let mesh = collider.shape().as_trimesh().filter(|_| collider.is_sensor())?;
    rp::SharedShape::trimesh_with_flags(mesh.vertices().to_vec(), mesh.indices().to_vec(), FLAGS)
        .ok()
}
