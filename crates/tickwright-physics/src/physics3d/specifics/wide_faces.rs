//! Contacts on a hull's faces that have more than four corners.
//!
//! Rapier takes the first four for the face. On a drum's end those are a sliver by the rim, so the
//! drum rocks, and so does what stands on it. We give it four that span where the other shape is.

use tickwright_core::math;

use super::cropping::cut;
use super::rapier::parry::shape::{
    FeatureId, PackedFeatureId, PolygonalFeature, PolygonalFeatureMap, SupportMap,
};
use super::rp;

/// The most that Rapier takes for a face.
const MOST_CORNERS: usize = 4;
/// In metres. The face is cut this far outside the other shape, so that no contact is on the cut.
const MARGIN: rp::Real = 0.05;

/// One of two convex shapes that may touch.
pub struct Facing<'a> {
    pub shape: &'a dyn PolygonalFeatureMap,
    /// The same shape, if it is a hull.
    pub hull: Option<&'a rp::ConvexPolyhedron>,
    pub other: &'a dyn PolygonalFeatureMap,
    /// In this one's own frame.
    pub other_pose: rp::Pose,
}

impl SupportMap for Facing<'_> {
    fn local_support_point(&self, direction: rp::Vector) -> rp::Vector {
        self.shape.local_support_point(direction)
    }

    fn local_support_point_toward(&self, direction: rp::Vector) -> rp::Vector {
        self.shape.local_support_point_toward(direction)
    }
}

impl PolygonalFeatureMap for Facing<'_> {
    fn local_support_feature(&self, direction: rp::Vector, feature: &mut PolygonalFeature) {
        self.shape.local_support_feature(direction, feature);
        self.widen(feature);
    }

    fn local_support_feature_toward(
        &self,
        direction: rp::Vector,
        hint: rp::Vector,
        feature: &mut PolygonalFeature,
    ) {
        self.shape.local_support_feature_toward(direction, hint, feature);
        self.widen(feature);
    }

    fn is_convex_polyhedron(&self) -> bool {
        self.shape.is_convex_polyhedron()
    }
}

impl Facing<'_> {
    /// Chooses the corners again, if this is a face that had too many.
    fn widen(&self, feature: &mut PolygonalFeature) {
        let (Some(hull), FeatureId::Face(index)) = (self.hull, feature.fid.unpack()) else {
            return;
        };
        let face = &hull.faces()[index as usize];
        let count = face.num_vertices_or_edges as usize;
        if count <= MOST_CORNERS {
            return;
        }
        let indices = &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..][..count];
        let outline = indices.iter().map(|index| hull.points()[*index as usize]).collect();
        let overlap = self.cut_to_other(outline, face.normal);
        let Some(corners) = spanning_corners(&overlap, face.normal) else { return };

        feature.num_vertices = corners.len();
        for (number, corner) in corners.into_iter().enumerate() {
            feature.vertices[number] = corner;
            feature.vids[number] = PackedFeatureId::vertex(number as u32);
            feature.eids[number] = PackedFeatureId::edge(number as u32);
        }
    }

    /// The part of a face that is within a rectangle around the other shape.
    fn cut_to_other(&self, mut outline: Vec<rp::Vector>, normal: rp::Vector) -> Vec<rp::Vector> {
        let (along, across) = normal.any_orthonormal_pair();
        for outwards in [along, -along, across, -across] {
            let edge = self.other.support_point(&self.other_pose, outwards) + outwards * MARGIN;
            outline = cut(&outline, |corner| outwards.dot(edge - corner));
        }
        outline
    }
}

/// Three or four of a convex outline's corners, in its order: the ends of a long diagonal, and the
/// furthest from that on each side. It is `None` if the outline has no area.
fn spanning_corners(outline: &[rp::Vector], normal: rp::Vector) -> Option<Vec<rp::Vector>> {
    let furthest = |measure: &dyn Fn(rp::Vector) -> rp::Real| {
        (0..outline.len())
            .max_by(|a, b| math::total_cmp(measure(outline[*a]), measure(outline[*b])))
    };
    let start = furthest(&|corner| corner.distance_squared(outline[0]))?;
    let end = furthest(&|corner| corner.distance_squared(outline[start]))?;
    let sideways = normal.cross(outline[end] - outline[start]);
    let left = furthest(&|corner| corner.dot(sideways))?;
    let right = furthest(&|corner| -corner.dot(sideways))?;

    let chosen = (0..outline.len()).filter(|index| [start, end, left, right].contains(index));
    let corners: Vec<_> = chosen.map(|index| outline[index]).collect();
    (corners.len() >= 3).then_some(corners)
}
