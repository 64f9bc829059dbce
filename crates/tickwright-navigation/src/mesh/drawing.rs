//! The mesh's polygons and links, for drawing and for other tools.

use tickwright_core::Entity;
use tickwright_core::math::DVec3;

use super::NavMesh;
use super::surface::Location;

/// A polygon of the mesh. Seen from above it is convex.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Polygon {
    /// At the ground's height, turning from x towards z. There is one wherever what is beyond a side
    /// changes, so some are in a straight line.
    pub corners: Vec<DVec3>,
    /// Whether it is under a closed [`Door`](super::Door).
    pub is_closed: bool,
}

/// A [`Link`](super::Link) whose ends are on the mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshLink {
    /// The entity that has it.
    pub entity: Entity,
    /// The ground at its start.
    pub from: DVec3,
    /// The ground at its end.
    pub to: DVec3,
    /// Whether it also leads back.
    pub is_two_way: bool,
    /// Whether either end is under a closed [`Door`](super::Door).
    pub is_closed: bool,
}

/// The open polygons, with the vertices that they share.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct IndexedMesh {
    /// At the ground's height.
    pub vertices: Vec<DVec3>,
    /// The corners of each, as in a [`Polygon`]. Two are neighbours if they share a side's two ends.
    pub polygons: Vec<Vec<u32>>,
}

impl NavMesh {
    /// Every polygon, open or closed.
    pub fn polygons(&self) -> impl ExactSizeIterator<Item = Polygon> {
        self.surface.faces.iter().map(|face| Polygon {
            corners: face.edges.clone().map(|edge| self.start_of(edge)).collect(),
            is_closed: face.is_closed,
        })
    }

    /// Every link that has ground at both ends.
    pub fn links(&self) -> impl Iterator<Item = MeshLink> {
        self.jumps.all.iter().filter(|jump| !jump.is_return).map(|jump| MeshLink {
            entity: jump.link,
            from: self.place(jump.from),
            to: self.place(jump.to),
            is_two_way: jump.is_two_way,
            is_closed: !jump.is_open(&self.surface),
        })
    }

    /// The open polygons in the form that other tools take.
    pub fn to_indexed(&self) -> IndexedMesh {
        let mut vertices = Vec::new();
        let mut vertex_by_edge = vec![None; self.surface.edges.len()];
        let mut vertex_at = |edge: u32| {
            if let Some(known) = vertex_by_edge[edge as usize] {
                return known;
            }
            let index = vertices.len() as u32;
            vertices.push(self.start_of(edge));
            for sharing in self.surface.fan(edge) {
                vertex_by_edge[sharing as usize] = Some(index);
            }
            index
        };
        let open = self.surface.faces.iter().filter(|face| !face.is_closed);
        let polygons = open.map(|face| face.edges.clone().map(&mut vertex_at).collect()).collect();
        IndexedMesh { vertices, polygons }
    }

    fn start_of(&self, edge: u32) -> DVec3 {
        let edge = self.surface.edge(edge);
        self.place(Location { polygon: edge.polygon, point: edge.from })
    }
}
