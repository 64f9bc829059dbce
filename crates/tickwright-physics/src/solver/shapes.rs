//! Making Rapier's shapes, and refusing those that it cannot handle.

use tickwright_core::math::{self, Vec3};

use super::{real, rp, vector};
use crate::limits::{self, Checked};
use crate::{Shape, Vertices};

/// The shape at a scale. What is round stays round, and takes the largest scale across it.
pub fn build(shape: &Shape, scale: Vec3) -> Checked<rp::SharedShape> {
    limits::vector("scale", scale)?;
    let stretch = scale.abs();
    let across = math::max(stretch.x, stretch.z);
    match shape {
        Shape::Ball { radius } => {
            Ok(rp::SharedShape::ball(length("radius", radius * stretch.max_element())?))
        }
        Shape::Cuboid { size } => {
            let [x, y, z] = (*size * stretch).to_array().map(|side| length("size", side));
            Ok(rp::SharedShape::cuboid(x? / 2.0, y? / 2.0, z? / 2.0))
        }
        Shape::Capsule { radius, height } => {
            let radius = length("radius", radius * across)?;
            let half_straight = length("height", height * stretch.y)? / 2.0 - radius;
            Ok(match half_straight > 0.0 {
                true => rp::SharedShape::capsule_y(half_straight, radius),
                false => rp::SharedShape::ball(radius),
            })
        }
        Shape::Cylinder { radius, height } => {
            let radius = length("radius", radius * across)?;
            Ok(rp::SharedShape::cylinder(length("height", height * stretch.y)? / 2.0, radius))
        }
        Shape::Hull(geometry) => geometry.built(("hull", scale), || hull(geometry, scale)),
        Shape::Mesh(geometry) => geometry.built(("mesh", scale), || mesh(geometry, scale)),
    }
}

fn length(name: &str, metres: f32) -> Checked<rp::Real> {
    limits::size(name, metres)?;
    Ok(real(metres.into()))
}

fn points(geometry: &Vertices, scale: Vec3) -> Checked<Vec<rp::Vector>> {
    Ok(geometry.scaled_points(scale)?.into_iter().map(|point| vector(point.into())).collect())
}

fn hull(geometry: &Vertices, scale: Vec3) -> Checked<rp::SharedShape> {
    let points = points(geometry, scale)?;
    // The search for a hull asserts what rounding can make untrue.
    let search = || std::panic::catch_unwind(|| rp::SharedShape::convex_hull(&points)).ok()?;
    let hull = if have_volume(&points) { search() } else { None };
    hull.ok_or_else(|| "its hull needs four points that are not in one plane".into())
}

/// Whether the largest tetrahedron that a greedy search finds is thicker than rounding.
fn have_volume(points: &[rp::Vector]) -> bool {
    let farthest = |distance: &dyn Fn(rp::Vector) -> rp::Real| {
        let offsets = points.iter().map(|point| *point - points[0]);
        offsets.max_by(|a, b| math::total_cmp(distance(*a), distance(*b))).unwrap_or_default()
    };
    let edge = farthest(&|offset| offset.length());
    let along = edge.normalize_or_zero();
    let normal = along.cross(farthest(&|offset| along.cross(offset).length())).normalize_or_zero();
    let thickness = normal.dot(farthest(&|offset| normal.dot(offset).abs())).abs();
    thickness > edge.length() * 1e-5
}

fn mesh(geometry: &Vertices, scale: Vec3) -> Checked<rp::SharedShape> {
    let points = points(geometry, scale)?;
    let corner = |index: u32| {
        let count = points.len();
        let point = points.get(index as usize).copied();
        point.ok_or_else(|| format!("its mesh has the index {index}, but only {count} points"))
    };
    // Modelling tools leave a few triangles with no area, which would have no normal.
    let mut triangles = Vec::new();
    for &[a, b, c] in geometry.triangles() {
        if (corner(b)? - corner(a)?).cross(corner(c)? - corner(a)?).length_squared() > 0.0 {
            triangles.push([a, b, c]);
        }
    }
    // Without the flag, what slides over a flat floor trips on the edges between its triangles.
    let flags = rp::TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
    rp::SharedShape::trimesh_with_flags(points, triangles, flags)
        .map_err(|_| "its mesh needs a triangle that has an area".into())
}
