//! Making Rapier's shapes, and refusing those that it cannot handle.

use std::f32::consts::TAU;

use tickwright_core::math::{self, Vec2, Vec3};

use super::rapier::parry::shape::CompoundFlags;
use super::rp;
use crate::limits::{self, Checked};
use crate::physics2d::{Points, Shape, polygons};

/// The sides of an oval. With so many, none is more than 1% of the radius inside it.
const OVAL_SIDES: u8 = 24;
/// Scales that differ by less than this share count as one.
const EVEN: f32 = 0.01;
const TOO_THIN: &str = "its shape is too thin to be solid";

/// The shape at a scale, whose z does not count.
pub fn build(shape: &Shape, scale: Vec3) -> Checked<rp::SharedShape> {
    let scale = scale.truncate();
    limits::vector("scale", scale)?;
    match shape {
        Shape::Circle { radius } => circle(*radius, scale.abs()),
        Shape::Rectangle { size } => {
            let size = *size * scale.abs();
            limits::size("width", size.x)?;
            limits::size("height", size.y)?;
            Ok(rp::SharedShape::cuboid(size.x / 2.0, size.y / 2.0))
        }
        Shape::Capsule { radius, height } => capsule(*radius, *height, scale.abs()),
        Shape::Polygon(points) => {
            points.shapes().get_or_build(("polygon", scale), || polygon(&scaled(points, scale)?))
        }
        Shape::Polyline(points) => {
            points.shapes().get_or_build(("polyline", scale), || polyline(scaled(points, scale)?))
        }
    }
}

/// A sensor's shape is like any other.
pub use build as build_region;

fn circle(radius: f32, stretch: Vec2) -> Checked<rp::SharedShape> {
    let radii = radius * stretch;
    limits::size("radius", radii.x)?;
    limits::size("radius", radii.y)?;
    if (radii.x - radii.y).abs() <= EVEN * radii.max_element() {
        return Ok(rp::SharedShape::ball(radii.max_element()));
    }
    let corner = |side: u8| {
        let angle = TAU * f32::from(side) / f32::from(OVAL_SIDES);
        Vec2::new(math::cos(angle), math::sin(angle)) * radii
    };
    convex((0..OVAL_SIDES).map(corner).collect())
}

/// It keeps its round ends for as long as it has room for them, and then is an oval.
fn capsule(radius: f32, height: f32, stretch: Vec2) -> Checked<rp::SharedShape> {
    limits::size("radius", radius * stretch.x)?;
    limits::size("height", height * stretch.y)?;
    let half = Vec2::new(radius, math::max(height / 2.0, radius)) * stretch;
    if half.y > half.x {
        return Ok(rp::SharedShape::capsule_y(half.y - half.x, half.x));
    }
    circle(1.0, half)
}

fn scaled(points: &Points, scale: Vec2) -> Checked<Vec<Vec2>> {
    let points = Vec::from_iter(points.iter().map(|point| *point * scale));
    points.iter().try_for_each(|point| limits::vector("points", *point))?;
    let reaches = points.iter().map(|point| (*point - points[0]).abs().max_element());
    limits::size("points' extent", reaches.fold(0.0, math::max))?;
    Ok(points)
}

fn polygon(points: &[Vec2]) -> Checked<rp::SharedShape> {
    let parts = polygons::convex_parts(points)?.into_iter().map(convex);
    match parts.collect::<Checked<Vec<_>>>()?.as_slice() {
        [] => Err(TOO_THIN.into()),
        [whole] => Ok(whole.clone()),
        parts => {
            let parts = parts.iter().map(|part| (rp::Pose::IDENTITY, part.clone())).collect();
            // Without the flag, what slides over it trips on the cuts between its parts.
            let whole = rp::Compound::with_flags(parts, CompoundFlags::FIX_INTERNAL_EDGES, None);
            Ok(rp::SharedShape::new(whole))
        }
    }
}

fn convex(corners: Vec<Vec2>) -> Checked<rp::SharedShape> {
    rp::SharedShape::convex_polyline_unmodified(corners).ok_or_else(|| TOO_THIN.into())
}

fn polyline(mut points: Vec<Vec2>) -> Checked<rp::SharedShape> {
    // A line of no length would have no normal.
    points.dedup();
    Ok(rp::SharedShape::polyline(points, None))
}
