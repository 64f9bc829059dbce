//! Contacts between a hull or a cylinder and one triangle of a mesh.
//!
//! Parry searches for the direction in which to part two shapes, and a triangle's lack of thickness misleads
//! that in two ways. It may find no direction, and the body sinks. Or it finds one from the side, at an edge
//! within a floor, and turns that to whichever face rounding favours, which can pull the body through.
//!
//! So the triangle's own normal is tried first, on the side where the body mostly is. Parry's answer is taken
//! only where its direction parts the two better than that does, and never for the far side.

use tickwright_core::math;

use super::rapier::parry::query::TrackedContact;
use super::rapier::parry::query::details::contact_support_map_support_map_with_params;
use super::rapier::parry::query::gjk::{GJKResult, VoronoiSimplex};
use super::rapier::parry::shape::{PackedFeatureId, PolygonalFeature, PolygonalFeatureMap};
use super::rp;

/// In metres. What reaches further through a triangle's plane may have come at its edge, from the side.
const GRAZING_DEPTH: rp::Real = 0.005;
/// A contact whose normal has less than this cosine with the near side's is on the far side.
const FAR_SIDE: rp::Real = -0.5;

/// Two shapes, of which one is a triangle. Directions and points are in the frame of the first.
pub struct TrianglePair<'a> {
    pub first: &'a dyn PolygonalFeatureMap,
    pub second: &'a dyn PolygonalFeatureMap,
    pub second_pose: &'a rp::Pose,
    pub triangle: rp::Triangle,
    pub is_first_the_triangle: bool,
}

/// How far apart the shapes are along a direction, which points from the first to the second.
struct Gap {
    normal: rp::Vector,
    width: rp::Real,
    /// Where each shape is nearest the other along it.
    on_first: rp::Vector,
    on_second: rp::Vector,
}

impl TrianglePair<'_> {
    /// Brings the manifold up to date. `ask_parry` does that in Parry's way.
    pub fn update(
        &self,
        prediction: rp::Real,
        manifold: &mut rp::ContactManifold,
        ask_parry: impl FnOnce(&mut rp::ContactManifold),
    ) {
        let Some(face) = self.gap_at_face() else { return ask_parry(manifold) };
        if face.width > prediction {
            return manifold.clear();
        }
        if manifold.try_update_contacts(self.second_pose) {
            return;
        }
        let is_face_nearest = face.width >= -GRAZING_DEPTH
            || self.searched_width(prediction) < face.width + GRAZING_DEPTH;
        if is_face_nearest && self.touch_at_face(&face, manifold) {
            return;
        }
        ask_parry(manifold);
        if manifold.local_n1.dot(face.normal) < FAR_SIDE {
            manifold.clear();
        }
    }

    /// The true width of the gap along the direction that Parry's search ends with.
    fn searched_width(&self, prediction: rp::Real) -> rp::Real {
        let Self { first, second, second_pose, .. } = *self;
        let simplex = &mut VoronoiSimplex::new();
        let outcome = contact_support_map_support_map_with_params(
            second_pose,
            first,
            second,
            prediction,
            simplex,
            None,
        );
        match outcome {
            GJKResult::ClosestPoints(.., normal) | GJKResult::NoIntersection(normal) => {
                math::max(self.gap_along(normal).width, self.gap_along(-normal).width)
            }
            GJKResult::Intersection | GJKResult::Proximity(_) => rp::Real::MIN,
        }
    }

    /// Replaces the contacts by those across the gap, unless there are none, and says whether there are.
    fn touch_at_face(&self, gap: &Gap, manifold: &mut rp::ContactManifold) -> bool {
        let old_contacts = std::mem::take(&mut manifold.points);
        self.add_contacts(gap, manifold);
        if manifold.points.is_empty() {
            manifold.points = old_contacts;
            return false;
        }
        manifold.local_n1 = gap.normal;
        manifold.local_n2 = self.second_pose.rotation.inverse() * -gap.normal;
        manifold.match_contacts(&old_contacts);
        true
    }

    /// That on the side of the triangle where the other shape mostly is.
    fn gap_at_face(&self) -> Option<Gap> {
        let normal = self.triangle.normal()?;
        let [front, back] = [normal, -normal].map(|normal| self.gap_along(normal));
        Some(if front.width >= back.width { front } else { back })
    }

    fn gap_along(&self, normal: rp::Vector) -> Gap {
        let first = self.first.local_support_point(normal);
        let second = self.second.support_point(self.second_pose, -normal);
        let width = (second - first).dot(normal);
        // Along its normal all of the triangle is equally near, so its point is the one across from the other shape's.
        if self.is_first_the_triangle {
            Gap { normal, width, on_first: second - normal * width, on_second: second }
        } else {
            Gap { normal, width, on_first: first, on_second: first + normal * width }
        }
    }

    fn add_contacts(&self, gap: &Gap, manifold: &mut rp::ContactManifold) {
        let to_second = self.second_pose.inverse();
        let back = to_second.rotation * -gap.normal;
        let on_second = to_second * gap.on_second;
        let mut first_face = PolygonalFeature::default();
        let mut second_face = PolygonalFeature::default();
        self.first.local_support_feature_toward(gap.normal, gap.on_first, &mut first_face);
        self.second.local_support_feature_toward(back, on_second, &mut second_face);
        PolygonalFeature::contacts(
            self.second_pose,
            &to_second,
            gap.normal,
            back,
            &first_face,
            &second_face,
            manifold,
            false,
        );

        // The face that is most nearly level need not have the nearest corner.
        if self.is_over_triangle(gap.on_first, gap.normal) {
            let unknown = PackedFeatureId::UNKNOWN;
            let nearest = TrackedContact::new(gap.on_first, on_second, unknown, unknown, gap.width);
            manifold.points.push(nearest);
        }
    }

    fn is_over_triangle(&self, point: rp::Vector, normal: rp::Vector) -> bool {
        let rp::Triangle { a, b, c } = self.triangle;
        let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).cross(point - from));
        let turns = sides.map(|side| side.dot(normal));
        turns.iter().all(|turn| *turn >= 0.0) || turns.iter().all(|turn| *turn <= 0.0)
    }
}
