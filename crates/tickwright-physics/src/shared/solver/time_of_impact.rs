//! When two moving colliders first meet, whatever their shapes.

use tickwright_core::math;

use super::rapier::parry::bounding_volume::BoundingVolume;
use super::rapier::parry::query::sweep_toi::{
    Sweep, SweepToiStatus, ToiProxy, sweep_time_of_impact,
};
use super::rp;
use super::specifics::{parts, turning};

/// In metres. A dynamic body is swept as this much smaller than it is, so that it misses what it
/// only slides along, and is stopped where the next step will find a contact.
pub const INSET: rp::Real = 0.005;

/// A collider's shape, and how it has moved in a step.
pub struct Moving<'a> {
    pub shape: &'a dyn rp::Shape,
    pub sweep: Sweep,
    pub is_dynamic: bool,
}

/// A convex part of a shape: what is within a radius of the hull of some points.
struct Piece {
    points: Vec<rp::Vector>,
    radius: rp::Real,
}

impl Piece {
    fn proxy(&self) -> ToiProxy<'_> {
        ToiProxy::from_points(&self.points, self.radius)
    }

    fn bounds(&self) -> rp::Aabb {
        rp::Aabb::from_points(self.points.iter().copied()).loosened(self.radius)
    }
}

impl Moving<'_> {
    /// The box around all the places that it has been in.
    pub fn bounds(&self) -> rp::Aabb {
        let start = self.shape.compute_aabb(&self.sweep.transform_at(0.0));
        let end = self.shape.compute_aabb(&self.sweep.final_transform());
        let arm = self.radius() + self.sweep.local_center.length();
        let bulge = arm * (1.0 - turning::cosine_of_half(&self.sweep));
        start.merged(&end).loosened(math::max(bulge, 0.0))
    }

    /// Of the ball around it.
    pub fn radius(&self) -> rp::Real {
        self.shape.compute_local_bounding_sphere().radius
    }

    fn inset(&self) -> rp::Real {
        let thickness = self.shape.compute_local_aabb().half_extents().min_element();
        if self.is_dynamic { math::min(INSET, thickness / 4.0) } else { 0.0 }
    }

    /// The whole of a convex shape, or the triangles of a mesh that reach into a box.
    fn pieces(&self, within: &rp::Aabb) -> Vec<Piece> {
        let bounds = self.shape.compute_local_aabb();
        let mut middle = bounds.center();
        let mut pieces = Vec::new();
        if let Some(parts) = parts::within(self.shape, within) {
            pieces.extend(parts.into_iter().map(|points| Piece { points, radius: 0.0 }));
        } else if let Some(proxy) = ToiProxy::from_shape(self.shape) {
            // The middle of a hull's box can be outside the hull.
            middle = proxy.points().iter().sum::<rp::Vector>() / proxy.points().len() as rp::Real;
            pieces.push(Piece { points: proxy.points().to_vec(), radius: proxy.radius });
        }
        if self.is_dynamic {
            let shrink = (INSET / bounds.half_extents()).min(rp::Vector::splat(0.25));
            for piece in &mut pieces {
                if piece.radius > 0.0 {
                    piece.radius -= self.inset();
                } else {
                    piece.points.iter_mut().for_each(|point| *point -= (*point - middle) * shrink);
                }
            }
        }
        pieces
    }

    /// A ball deep inside it. A mesh has no inside, and the middle of what is concave may be outside it.
    fn core(&self) -> Option<Piece> {
        let radius = self.shape.ccd_thickness() / 4.0;
        (radius > 0.0 && self.shape.as_compound().is_none())
            .then(|| Piece { points: vec![self.shape.mass_properties(1.0).local_com], radius })
    }
}

/// Where one collider is in the other's frame, at even times through the step.
struct RelativePath([rp::Pose; 5]);

impl RelativePath {
    fn new(of: &Moving<'_>, frame: &Moving<'_>) -> Self {
        Self([0.0, 0.25, 0.5, 0.75, 1.0].map(|fraction| {
            frame.sweep.transform_at(fraction).inv_mul(&of.sweep.transform_at(fraction))
        }))
    }

    /// The box around all the places that a part of the collider has been in.
    fn bounds(&self, part: &rp::Aabb) -> rp::Aabb {
        let boxes = self.0.iter().map(|pose| part.transform_by(pose));
        boxes.fold(rp::Aabb::new_invalid(), |all, one| all.merged(&one)).loosened(INSET)
    }
}

/// The fraction of the step at which they meet. `first` is the smaller.
///
/// What already overlaps, or `is_touching`, is the solver's to deal with. Then all that is looked
/// for is the other's surface reaching the core of the first, as when a long body swings over.
pub fn time_of_impact(
    first: &Moving<'_>,
    second: &Moving<'_>,
    is_touching: bool,
) -> Option<rp::Real> {
    let path = RelativePath::new(first, second);
    let in_reach = RelativePath::new(second, first).bounds(&second.shape.compute_local_aabb());
    let second_bounds = second.shape.compute_local_aabb();
    let is_mesh = |moving: &Moving<'_>| moving.shape.as_composite_shape().is_some();
    // A contact with one triangle says nothing of the others.
    let is_held = is_touching && !is_mesh(first) && !is_mesh(second);
    let tolerance = math::max(first.inset(), second.inset()).clamp(1e-4, INSET) / 5.0;

    let mut earliest = 1.0;
    for piece in first.pieces(&in_reach) {
        let passage = path.bounds(&piece.bounds());
        if !passage.intersects(&second_bounds) {
            continue;
        }
        for obstacle in second.pieces(&passage) {
            let sweep = |piece: &Piece| {
                let (own, other) = (piece.proxy(), obstacle.proxy());
                sweep_time_of_impact(&own, &first.sweep, &other, &second.sweep, earliest, tolerance)
            };
            let whole = (!is_held).then(|| sweep(&piece)).filter(|hit| hit.fraction > 0.0);
            let Some(hit) = whole.or_else(|| first.core().map(|core| sweep(&core))) else {
                continue;
            };
            // The search gives up on what spins just above a surface, as a wheel does on its road.
            let is_unsure = hit.status == SweepToiStatus::Failed && is_touching;
            if hit.fraction > 0.0 && !is_unsure {
                earliest = hit.fraction;
            }
        }
    }
    (earliest < 1.0).then_some(earliest)
}
