//! Baking one tile.
//!
//! The solids are cut into a column of *spans* for each cell. The top of a span that can be stood on is a
//! *floor*. Floors that are too near a wall or a ledge are dropped, and those near a door are marked.
//! What is left of each row is in *runs*, which are stacked into trapezoids with smooth sides. A
//! trapezoid is convex whatever its sides do, so no level can make a polygon that is not.
//!
//! A tile is baked with a margin of its neighbours' cells, so that they agree where they meet.

mod floors;
mod ground;
mod portals;
mod raster;
mod runs;
mod spans;
mod stacking;
mod tile;
mod trapezoid;

use std::sync::Arc;

use tickwright_core::math::{DVec2, IVec2};

use self::floors::Floors;
use self::ground::{Ground, Plane};
pub use self::portals::{Border, Portal, portals_between};
use self::spans::Spans;
pub use self::tile::{Tile, TilePolygon};
use self::trapezoid::Trapezoid;
pub use self::trapezoid::nearest_on_segment;
use super::level::Solid;
use super::settings::Settings;
use super::tiling::{Rect, TileKey, from_above};

pub fn tile(key: TileKey, solids: &[Arc<Solid>], settings: &Settings) -> Tile {
    let with_margin = key.cells().grown(settings.margin());
    let window = with_margin.within(settings.bounds);
    if let [only] = solids
        && window == with_margin
        && is_open_floor(only, key, window, settings)
    {
        let shape = Trapezoid::of_rect(key.cells());
        let ground = Ground::One(Plane::level(only.max.y));
        return Tile::new(key, vec![TilePolygon { shape, ground, doors: Vec::new() }], settings);
    }

    let mut spans = Spans::new(key, window, settings);
    for solid in solids.iter().filter(|solid| solid.door().is_none()) {
        spans.add(solid);
    }
    let mut floors = Floors::new(&spans, settings);
    floors.erode(settings);
    for solid in solids {
        if let Some(door) = solid.door() {
            floors.mark_door(door, &spans.filled(solid), settings);
        }
    }
    let runs = runs::find(&floors, key.cells());
    Tile::new(key, stacking::polygons(&runs, &floors, &spans.planes), settings)
}

/// Whether a solid's level top covers the whole window. Most tiles of a wide level are so.
fn is_open_floor(solid: &Solid, key: TileKey, window: Rect, settings: &Settings) -> bool {
    if !solid.is_convex() || solid.door().is_some() {
        return false;
    }
    let mut top = solid.triangles_for(key, settings);
    top.retain(|triangle| triangle.iter().all(|corner| corner.y == solid.max.y));
    let is_covered = |corner: &IVec2| {
        top.iter().any(|triangle| holds(triangle.map(from_above), corner.as_dvec2()))
    };
    // The top of a convex solid is convex, so it covers all that is between the corners.
    let Rect { min, max } = window;
    [min, min.with_x(max.x), max, max.with_x(min.x)].iter().all(is_covered)
}

fn holds([a, b, c]: [DVec2; 3], point: DVec2) -> bool {
    let area = (b - a).perp_dot(c - a);
    let is_inside = |from: DVec2, to: DVec2| (to - from).perp_dot(point - from) * area >= 0.0;
    area != 0.0 && is_inside(a, b) && is_inside(b, c) && is_inside(c, a)
}
