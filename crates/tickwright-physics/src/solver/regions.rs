//! The inside of a sensor that is a mesh. To Rapier a mesh is only its triangles.

use std::f64::consts::PI;

use tickwright_core::math::{self, DVec3};

use super::{rp, world_vector};

/// Those of a sensor's mesh. A solid one has others, which is how a pair of shapes tells them apart.
pub const FLAGS: rp::TriMeshFlags = rp::TriMeshFlags::empty();

/// The share of all directions in which a mesh has to lie, for a point to be inside it. It is all
/// of them for a closed mesh, five sixths in the middle of a box with no lid, and under half beside a sheet.
const SURROUNDED: f64 = 0.6;

/// Whether the first is a sensor's mesh that has the second inside it, given that their surfaces do not meet.
pub fn encloses(region: &dyn rp::Shape, other: &dyn rp::Shape, other_pose: &rp::Pose) -> bool {
    let Some(mesh) = region.as_trimesh().filter(|mesh| mesh.flags() == FLAGS) else { return false };
    let Some(point) = any_point_of(other).map(|point| other_pose * point) else { return false };
    mesh.local_aabb().contains_local_point(point) && winding_number(mesh, point).abs() > SURROUNDED
}

fn any_point_of(shape: &dyn rp::Shape) -> Option<rp::Vector> {
    match shape.as_trimesh() {
        Some(mesh) => Some(mesh.triangles().next()?.a),
        None => Some(shape.as_support_map()?.local_support_point(rp::Vector::X)),
    }
}

/// How many times the mesh wraps around a point. It is negative if the mesh is inside out.
fn winding_number(mesh: &rp::TriMesh, point: rp::Vector) -> f64 {
    let angles = mesh.triangles().map(|triangle| {
        solid_angle(triangle.vertices().map(|corner| world_vector(corner - point)))
    });
    angles.sum::<f64>() / (4.0 * PI)
}

/// Of a triangle as seen from the origin, by Van Oosterom and Strackee's formula.
fn solid_angle(corners: [DVec3; 3]) -> f64 {
    let [a, b, c] = corners.map(DVec3::normalize_or_zero);
    2.0 * math::atan2(a.dot(b.cross(c)), 1.0 + a.dot(b) + b.dot(c) + c.dot(a))
}

/// The shape that a sensor should have, if it was stored with a mesh that has no inside.
pub fn of_hollow_sensor(collider: &rp::Collider) -> Option<rp::SharedShape> {
    let mesh = collider.shape().as_trimesh().filter(|_| collider.is_sensor())?;
    rp::SharedShape::trimesh_with_flags(mesh.vertices().to_vec(), mesh.indices().to_vec(), FLAGS)
        .ok()
}
