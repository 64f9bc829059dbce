//! All the tiles' polygons as one mesh of half-edges, with its doors and jumps.
//!
//! It is built anew when a tile changes, so its numbering depends on the level alone.

mod corners;
mod doors;
mod islands;
mod jumps;
mod locate;
mod stitching;
mod walk;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use tickwright_core::math::DVec2;

pub use self::islands::Islands;
pub use self::jumps::Jumps;
use super::bake::{Tile, TilePolygon};
use super::settings::Settings;
use super::tiling::TileKey;

/// The share of its way to a polygon's centre that takes a point off the polygon's sides.
const NUDGE: f64 = 1e-6;

/// An index that may be missing, in four bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MaybeEdge(u32);

impl MaybeEdge {
    const NONE: Self = Self(u32::MAX);

    pub fn get(self) -> Option<u32> {
        (self != Self::NONE).then_some(self.0)
    }
}

/// A side of a polygon, or a part of one, which has one thing beyond it. It ends where the next starts.
#[derive(Clone, Copy)]
pub struct Edge {
    pub from: DVec2,
    pub polygon: u32,
    /// The same edge in the polygon beyond it.
    twin: MaybeEdge,
    /// The twin, unless either polygon is closed. An edge with none is a wall.
    pub across: MaybeEdge,
    /// If a path can turn at `from`, the wall that starts there. It stands for that corner.
    pub corner: MaybeEdge,
}

pub struct Face {
    /// Anticlockwise.
    pub edges: Range<u32>,
    tile: u32,
    pub is_closed: bool,
}

/// A point of a polygon.
#[derive(Clone, Copy)]
pub struct Location {
    pub polygon: u32,
    pub point: DVec2,
}

#[derive(Default)]
pub struct Surface {
    pub settings: Settings,
    pub faces: Vec<Face>,
    pub edges: Vec<Edge>,
    tiles: Vec<PlacedTile>,
    tile_by_key: BTreeMap<TileKey, u32>,
    /// The polygons that are under a door.
    doorways: Vec<u32>,
}

struct PlacedTile {
    tile: Arc<Tile>,
    first_polygon: u32,
}

impl Surface {
    pub fn face(&self, polygon: u32) -> &Face {
        &self.faces[polygon as usize]
    }

    pub fn edge(&self, edge: u32) -> &Edge {
        &self.edges[edge as usize]
    }

    fn baked(&self, polygon: u32) -> &TilePolygon {
        let placed = &self.tiles[self.face(polygon).tile as usize];
        &placed.tile.polygons[(polygon - placed.first_polygon) as usize]
    }

    pub fn next(&self, edge: u32) -> u32 {
        let edges = &self.face(self.edge(edge).polygon).edges;
        if edge + 1 == edges.end { edges.start } else { edge + 1 }
    }

    pub fn previous(&self, edge: u32) -> u32 {
        let edges = &self.face(self.edge(edge).polygon).edges;
        if edge == edges.start { edges.end - 1 } else { edge - 1 }
    }

    /// Where an edge ends.
    pub fn end(&self, edge: u32) -> DVec2 {
        self.edge(self.next(edge)).from
    }

    pub fn height(&self, at: Location) -> f64 {
        self.baked(at.polygon).ground.height(at.point)
    }

    /// The same place, but strictly inside its polygon, so that every side of that faces away from it.
    pub fn nudged(&self, at: Location) -> DVec2 {
        let shape = &self.baked(at.polygon).shape;
        shape.nearest(at.point).lerp(shape.centre(), NUDGE)
    }
}
