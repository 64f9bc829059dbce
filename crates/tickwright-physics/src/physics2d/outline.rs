//! Shapes as lines, for drawing over a game.

use tickwright_core::math::{DVec3, Transform, Vec2};
use tickwright_core::{Entity, World};

use super::queries::{self, CIRCLE_LINES, Placed};
use super::{Collider, Colliders, HitBox, placement, rp};

/// Calls `line` for each line of each collider, hit box and run of tiles, with its two ends in the
/// world. The tiles' lines have no entity.
pub fn outlines(world: &World, mut line: impl FnMut(Option<Entity>, [DVec3; 2])) {
    queries::outlines(world, |entity, ends| line(Some(entity), ends));
    // Rules without the plugin have neither hit boxes nor tiles.
    if let Ok(hit_boxes) = world.query::<(&HitBox, &Transform), ()>() {
        for (entity, (hit_box, local)) in hit_boxes.iter() {
            let collider = Collider::new(hit_box.shape.clone()).offset(hit_box.offset);
            if let Some(placed) =
                Placed::new(&collider, &placement::to_world(world, entity, *local))
            {
                placed.trace(|ends| line(Some(entity), ends));
            }
        }
    }
    _ = world.with_derived(|colliders: &Colliders| {
        for placed in colliders.tiles.shapes() {
            placed.trace(|ends| line(None, ends));
        }
    });
}

/// Points, and lines as pairs of indices into them.
pub(super) fn outline(shape: &rp::SharedShape) -> (Vec<Vec2>, Vec<[u32; 2]>) {
    let rings = match shape.as_typed_shape() {
        rp::TypedShape::Polyline(line) => {
            return (line.vertices().to_vec(), line.indices().to_vec());
        }
        rp::TypedShape::Compound(parts) => {
            parts.shapes().iter().map(|(_, part)| ring(part)).collect()
        }
        _ => vec![ring(shape)],
    };
    let mut points = Vec::new();
    let mut lines = Vec::new();
    for ring in rings {
        let first = points.len() as u32;
        let count = ring.len() as u32;
        lines.extend((0..count).map(|corner| [first + corner, first + (corner + 1) % count]));
        points.extend(ring);
    }
    (points, lines)
}

/// The corners of a convex shape.
fn ring(shape: &rp::SharedShape) -> Vec<Vec2> {
    match shape.as_typed_shape() {
        rp::TypedShape::Ball(circle) => circle.to_polyline(CIRCLE_LINES),
        rp::TypedShape::Cuboid(rectangle) => rectangle.to_polyline(),
        rp::TypedShape::Capsule(capsule) => capsule.to_polyline(CIRCLE_LINES / 2),
        rp::TypedShape::ConvexPolygon(polygon) => polygon.points().to_vec(),
        _ => unreachable!("no collider is built as another shape"),
    }
}
