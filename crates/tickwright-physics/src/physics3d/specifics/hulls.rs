//! The convex hull of some points.

use tickwright_core::math;

use super::rapier::parry::transformation::try_convex_hull;
use super::rp;
use crate::limits::Checked;

/// Of a cloud's thickness to its length. What is thinner is within rounding of a plane.
const LEAST_ASPECT: rp::Real = 1e-5;
/// Parry's search takes a thin cloud for a flat one, such as a floor that is 2 km wide and a metre thick.
/// So one that is thinner than this is thickened for the search, which picks the same corners.
const SAFE_ASPECT: rp::Real = 1.0 / 64.0;

pub fn build(points: &[rp::Vector]) -> Checked<rp::SharedShape> {
    let slab = Slab::around(points);
    // The search asserts what rounding can make untrue.
    let search = || std::panic::catch_unwind(|| search(points, slab)).ok()?;
    let hull = if slab.aspect > LEAST_ASPECT { search() } else { None };
    hull.ok_or_else(|| "its hull needs four points that are not in one plane".into())
}

fn search(points: &[rp::Vector], slab: Slab) -> Option<rp::SharedShape> {
    if slab.aspect >= SAFE_ASPECT {
        return rp::SharedShape::convex_hull(points);
    }
    let growth = SAFE_ASPECT / slab.aspect - 1.0;
    let thicken =
        |point: &rp::Vector| *point + slab.normal * (slab.normal.dot(*point - points[0]) * growth);
    let thickened = Vec::from_iter(points.iter().map(thicken));
    let (corners, triangles) = try_convex_hull(&thickened).ok()?;
    let original = |corner: rp::Vector| {
        thickened.iter().position(|point| *point == corner).map(|index| points[index])
    };
    let corners = corners.into_iter().map(original).collect::<Option<_>>()?;
    rp::SharedShape::convex_mesh(corners, &triangles)
}

/// How flat a cloud is, by the largest tetrahedron that a greedy search finds in it.
#[derive(Clone, Copy)]
struct Slab {
    normal: rp::Vector,
    /// Its thickness along that, over its length. It is NaN if it has no length.
    aspect: rp::Real,
}

impl Slab {
    fn around(points: &[rp::Vector]) -> Self {
        let farthest = |distance: &dyn Fn(rp::Vector) -> rp::Real| {
            let offsets = points.iter().map(|point| *point - points[0]);
            offsets.max_by(|a, b| math::total_cmp(distance(*a), distance(*b))).unwrap_or_default()
        };
        let edge = farthest(&|offset| offset.length());
        let along = edge.normalize_or_zero();
        let across = farthest(&|offset| along.cross(offset).length());
        let normal = along.cross(across).normalize_or_zero();
        let thickness = normal.dot(farthest(&|offset| normal.dot(offset).abs())).abs();
        Self { normal, aspect: thickness / edge.length() }
    }
}
