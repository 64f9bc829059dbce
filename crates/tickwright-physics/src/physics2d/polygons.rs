//! Cutting a polygon into convex ones.

use tickwright_core::math::Vec2;

use super::rapier::parry::transformation::hertel_mehlhorn;
use super::rp;
use crate::limits::Checked;

/// Cutting takes time as the square of the corners.
const MOST_CORNERS: usize = 1024;
/// The sine of the least turn that makes a corner.
const LEAST_TURN: f32 = 1e-5;

/// Each has its corners anticlockwise. The polygon's own can be in either order.
pub fn convex_parts(points: &[Vec2]) -> Checked<Vec<Vec<Vec2>>> {
    if points.len() > MOST_CORNERS {
        return Err(format!("its polygon can have {MOST_CORNERS} corners, not {}", points.len()));
    }
    let mut corners = true_corners(points);
    if corners.len() < 3 {
        return Err("its polygon needs three corners that are not in a line".into());
    }
    if crosses_itself(&corners) {
        return Err("its polygon's sides must not cross each other".into());
    }
    let area: f32 = sides(&corners).map(|[from, to]| (from - corners[0]).perp_dot(to - from)).sum();
    if area < 0.0 {
        corners.reverse();
    }
    if (0..corners.len()).all(|corner| turn_at(&corners, corner) > 0.0) {
        return Ok(vec![corners]);
    }
    let mesh = rp::TriMesh::from_polygon(corners).ok_or("its polygon must not touch itself")?;
    let parts = hertel_mehlhorn(mesh.vertices(), mesh.indices());
    let parts = parts.iter().map(|part| true_corners(part));
    Ok(parts.filter(|part| part.len() >= 3).collect())
}

/// Each side's start and end.
pub fn sides<P: Copy>(corners: &[P]) -> impl Iterator<Item = [P; 2]> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(from, to)| [*from, *to])
}

/// Without the points that editors leave twice, or in the middle of a side.
fn true_corners(points: &[Vec2]) -> Vec<Vec2> {
    let mut corners = points.to_vec();
    while let Some(idle) = (0..corners.len()).find(|at| turn_at(&corners, *at).abs() < LEAST_TURN) {
        corners.remove(idle);
    }
    corners
}

/// The sine of the turn to the left.
fn turn_at(corners: &[Vec2], at: usize) -> f32 {
    let before = corners[(at + corners.len() - 1) % corners.len()];
    let after = corners[(at + 1) % corners.len()];
    (corners[at] - before).normalize_or_zero().perp_dot((after - corners[at]).normalize_or_zero())
}

fn crosses_itself(corners: &[Vec2]) -> bool {
    let straddles = |[from, to]: [Vec2; 2], ends: [Vec2; 2]| {
        let [one, other] = ends.map(|end| f64::from((to - from).perp_dot(end - from)));
        one * other < 0.0
    };
    sides(corners)
        .any(|one| sides(corners).any(|other| straddles(one, other) && straddles(other, one)))
}
