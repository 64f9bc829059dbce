//! Casts and contacts against a convex shape or a triangle that is very wide, such as a level's floor.
//!
//! Parry searches among the corners of both shapes. When those are a kilometre off, rounding is more than the
//! gap that it is looking for, and it may find nothing at all. So it is given only the part that is near.
//! That has to be flat-sided: where it is curved, the question is unsupported, and Parry gets the whole shape.

use tickwright_core::math;

use super::rapier::parry::bounding_volume::BoundingVolume;
use super::rapier::parry::query::details::{
    cast_shapes_support_map_support_map, contact_support_map_support_map,
};
use super::rapier::parry::query::{Contact, ShapeCastHit, ShapeCastOptions, Unsupported};
use super::rapier::parry::shape::{SupportMap, TypedShape};
use super::rapier::parry::utils::point_cloud_support_point;
use super::rp;

/// In metres. What is narrower needs no cropping.
const LEAST_WIDTH: rp::Real = 32.0;
/// In metres. A cut is further than this from the other shape, so that it is never what that meets. One that
/// is buried deeper is not cropped for, since its shortest way out could be through a cut.
const MARGIN: rp::Real = 1.0;
/// In metres. A hull's face that bulges by more is several, which Parry has merged for being nearly level.
const MOST_BULGE: rp::Real = 0.001;
/// In metres. The search goes astray for a ball that is exactly over a face's diagonal, so the box is lopsided.
const SKEW: rp::Vector = rp::Vector::new(1.3, 0.7, 0.2);

type Answer<T> = Result<T, Unsupported>;

/// `pose` and `velocity` are the other's, in the frame of the wide shape.
pub fn cast(
    pose: &rp::Pose,
    velocity: rp::Vector,
    wide: &dyn rp::Shape,
    other: &dyn rp::Shape,
    options: ShapeCastOptions,
) -> Answer<Option<ShapeCastHit>> {
    let convex = other.as_support_map().filter(|_| is_wide(wide)).ok_or(Unsupported)?;
    let start = surroundings(other, pose, options.target_distance);
    let reach = wide.compute_local_aabb().add_half_extents(start.half_extents());
    let Some((entry, exit)) = reach.clip_line_parameters(start.center(), velocity) else {
        return Ok(None);
    };
    let first = start.translated(velocity * math::max(entry, 0.0));
    let last = start.translated(velocity * math::min(exit, options.max_time_of_impact));
    let Some(part) = Part::of(wide, &first.merged(&last), pose.translation)? else {
        return Ok(None);
    };
    let hit = cast_shapes_support_map_support_map(&turn_of(pose), velocity, &part, convex, options);
    Ok(hit.map(|hit| ShapeCastHit { witness1: hit.witness1 + pose.translation, ..hit }))
}

/// `pose` is the other's, in the frame of the wide shape.
pub fn contact(
    pose: &rp::Pose,
    wide: &dyn rp::Shape,
    other: &dyn rp::Shape,
    prediction: rp::Real,
) -> Answer<Option<Contact>> {
    let convex = other.as_support_map().filter(|_| is_wide(wide)).ok_or(Unsupported)?;
    let within = surroundings(other, pose, prediction);
    let Some(part) = Part::of(wide, &within, pose.translation)? else { return Ok(None) };
    let contact = contact_support_map_support_map(&turn_of(pose), &part, convex, prediction);
    Ok(contact.map(|contact| Contact { point1: contact.point1 + pose.translation, ..contact }))
}

fn is_wide(shape: &dyn rp::Shape) -> bool {
    shape.compute_local_aabb().extents().max_element() >= LEAST_WIDTH
}

/// The box that a wide shape is cropped to, for another that stays where it is.
fn surroundings(shape: &dyn rp::Shape, pose: &rp::Pose, distance: rp::Real) -> rp::Aabb {
    let bounds = shape.compute_aabb(pose);
    let even = bounds.loosened(distance + bounds.extents().max_element() + MARGIN);
    rp::Aabb::new(even.mins, even.maxs + SKEW)
}

fn turn_of(pose: &rp::Pose) -> rp::Pose {
    rp::Pose::from_parts(rp::Vector::ZERO, pose.rotation)
}

/// What a wide shape has within a box.
struct Part {
    /// From the other shape's origin, which keeps the numbers small.
    corners: Vec<rp::Vector>,
}

impl Part {
    fn of(wide: &dyn rp::Shape, within: &rp::Aabb, origin: rp::Vector) -> Answer<Option<Self>> {
        let mut corners = match wide.as_typed_shape() {
            TypedShape::Triangle(triangle) => crop_polygon(triangle.vertices().to_vec(), within),
            TypedShape::Cuboid(cuboid) => crop_box(&cuboid.local_aabb(), within, origin)?,
            TypedShape::Cylinder(cylinder) if is_clear_of_rim(cylinder, within) => {
                crop_box(&cylinder.local_aabb(), within, origin)?
            }
            TypedShape::ConvexPolyhedron(hull) => crop_hull(hull, within, origin)?,
            _ => return Err(Unsupported),
        };
        for corner in &mut corners {
            *corner -= origin;
        }
        Ok((!corners.is_empty()).then_some(Self { corners }))
    }
}

impl SupportMap for Part {
    fn local_support_point(&self, direction: rp::Vector) -> rp::Vector {
        point_cloud_support_point(direction, &self.corners)
    }
}

fn crop_polygon(mut outline: Vec<rp::Vector>, within: &rp::Aabb) -> Vec<rp::Vector> {
    for axis in 0..3 {
        outline = cut(&outline, |point| point[axis] - within.mins[axis]);
        outline = cut(&outline, |point| within.maxs[axis] - point[axis]);
    }
    outline
}

/// The part of a convex outline that is behind a plane, given how far behind it a point is. Parry has the
/// like, but that loses a corner which is within rounding of the plane.
pub fn cut(outline: &[rp::Vector], depth: impl Fn(rp::Vector) -> rp::Real) -> Vec<rp::Vector> {
    let mut kept = Vec::with_capacity(outline.len() + 1);
    for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let (from_depth, to_depth) = (depth(from), depth(to));
        if from_depth >= 0.0 {
            kept.push(from);
        }
        if (from_depth >= 0.0) != (to_depth >= 0.0) {
            kept.push(from + (to - from) * (from_depth / (from_depth - to_depth)));
        }
    }
    kept
}

fn crop_box(whole: &rp::Aabb, within: &rp::Aabb, origin: rp::Vector) -> Answer<Vec<rp::Vector>> {
    let depth = (origin - whole.mins).min(whole.maxs - origin).min_element();
    if depth > MARGIN {
        return Err(Unsupported);
    }
    Ok(whole.intersection(within).iter().flat_map(rp::Aabb::vertices).collect())
}

fn is_clear_of_rim(cylinder: &rp::Cylinder, within: &rp::Aabb) -> bool {
    within.mins.abs().max(within.maxs.abs()).with_y(0.0).length() < cylinder.radius
}

/// The corners are those of what is left of each face, and those of the box that are inside the hull.
fn crop_hull(
    hull: &rp::ConvexPolyhedron,
    within: &rp::Aabb,
    origin: rp::Vector,
) -> Answer<Vec<rp::Vector>> {
    let mut corners = Vec::new();
    let mut inside = within.vertices().to_vec();
    let mut is_buried = true;
    for face in hull.faces() {
        let indices = &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..];
        let indices = &indices[..face.num_vertices_or_edges as usize];
        let outline = indices.iter().map(|index| hull.points()[*index as usize]);
        let height = |point: rp::Vector| point.dot(face.normal);
        let level = outline.clone().map(height).fold(rp::Real::MAX, math::min);
        if within.vertices().into_iter().all(|corner| height(corner) < level) {
            continue;
        }
        if height(hull.local_support_point(face.normal)) > level + MOST_BULGE {
            return Err(Unsupported);
        }
        corners.extend(crop_polygon(outline.collect(), within));
        inside.retain(|corner| height(*corner) <= level);
        is_buried &= height(origin) < level - MARGIN;
    }
    if is_buried {
        return Err(Unsupported);
    }
    corners.append(&mut inside);
    Ok(corners)
}
