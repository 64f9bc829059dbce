//! Opening and closing the polygons under doors.

use tickwright_core::World;

use super::{MaybeEdge, Surface};
use crate::mesh::Door;

impl Surface {
    /// Makes each polygon as open as its doors are, and says whether any changed.
    pub fn follow_doors(&mut self, world: &World) -> bool {
        let is_shut = |door| world.get::<Door>(door).is_some_and(|door| !door.is_open);
        let mut changed = self.doorways.clone();
        changed.retain(|polygon| {
            let is_closed = self.baked(*polygon).doors.iter().copied().any(is_shut);
            is_closed != self.face(*polygon).is_closed
        });
        for polygon in &changed {
            self.faces[*polygon as usize].is_closed ^= true;
        }

        let edges: Vec<u32> =
            changed.iter().flat_map(|own| self.face(*own).edges.clone()).collect();
        for edge in &edges {
            self.follow_polygons(*edge);
        }
        let around: Vec<u32> = edges.iter().flat_map(|edge| self.whole_fan(*edge)).collect();
        for edge in &around {
            self.edges[*edge as usize].corner = MaybeEdge::NONE;
        }
        for edge in around {
            self.mark_corner(edge);
        }
        !changed.is_empty()
    }

    /// Makes an edge and its twin walls if either's polygon is closed, and otherwise not.
    fn follow_polygons(&mut self, edge: u32) {
        let Some(twin) = self.edge(edge).twin.get() else { return };
        let is_wall = [edge, twin].iter().any(|own| self.face(self.edge(*own).polygon).is_closed);
        for own in [edge, twin] {
            let own = &mut self.edges[own as usize];
            own.across = if is_wall { MaybeEdge::NONE } else { own.twin };
        }
    }
}
