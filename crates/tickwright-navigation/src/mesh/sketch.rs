//! What the inspector can draw of a mesh.

use tickwright_core::math;
use tickwright_core::{Result, Sketch, World};

use super::{NavMesh, Polygon};

const OPEN: [u8; 3] = [70, 230, 200];
const CLOSED: [u8; 3] = [255, 70, 60];
const LINK: [u8; 3] = [255, 110, 220];

/// The links, and the polygons from the nearest outwards.
pub fn draw(world: &World, sketch: &mut Sketch) -> Result {
    world.with_derived(|mesh: &NavMesh| {
        for link in mesh.links() {
            sketch.line(link.from, link.to, if link.is_closed { CLOSED } else { LINK });
        }
        let eye = sketch.eye();
        let distance = |polygon: &Polygon| polygon.corners[0].distance_squared(eye);
        let mut polygons = Vec::from_iter(mesh.polygons());
        polygons.sort_by(|one, other| math::total_cmp(distance(one), distance(other)));
        for Polygon { corners, is_closed } in polygons {
            for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                sketch.line(*from, *to, if is_closed { CLOSED } else { OPEN });
            }
        }
    })
}
