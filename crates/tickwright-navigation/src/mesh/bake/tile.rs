//! A baked tile.

use tickwright_core::Entity;

use super::ground::Ground;
use super::portals::{Border, Portal, portals_between};
use super::trapezoid::Trapezoid;
use crate::mesh::settings::Settings;
use crate::mesh::tiling::{Rect, TILE_CELLS, TileKey};

/// How many rows of cells share a list of the polygons that are in them.
const BAND_ROWS: i32 = 8;

pub struct TilePolygon {
    pub shape: Trapezoid,
    pub ground: Ground,
    /// It is closed if any of these is.
    pub doors: Vec<Entity>,
}

/// Its polygons are numbered from 0 in it.
pub struct Tile {
    pub key: TileKey,
    pub polygons: Vec<TilePolygon>,
    /// Between its own polygons, in their order.
    pub portals: Vec<Portal>,
    /// The sides that may lead to other tiles.
    pub borders: Vec<Border>,
    /// The polygons of each band in turn.
    banded: Vec<u32>,
    band_starts: [u32; (TILE_CELLS / BAND_ROWS) as usize + 1],
}

impl Tile {
    pub fn new(key: TileKey, polygons: Vec<TilePolygon>, settings: &Settings) -> Self {
        let sides = (0..).zip(&polygons).flat_map(|(index, polygon)| {
            (0..).zip(polygon.shape.sides()).map(move |(side, ends)| Border::new(index, side, ends))
        });
        let (borders, inner) = sides.flatten().partition(|own| own.is_on_grid(TILE_CELLS));
        let portals = portals_between(inner, |index| &polygons[index as usize], settings);

        let mut banded = Vec::new();
        let band_starts = std::array::from_fn(|band| {
            let start = banded.len() as u32;
            let near_z = key.cells().min.y + band as i32 * BAND_ROWS;
            for (index, TilePolygon { shape, .. }) in (0..).zip(&polygons) {
                if shape.near_z < near_z + BAND_ROWS && shape.far_z > near_z {
                    banded.push(index);
                }
            }
            start
        });
        Self { key, polygons, portals, borders, banded, band_starts }
    }

    /// The polygons whose rectangles have one of these cells. Some may come twice.
    pub fn polygons_in(&self, cells: Rect) -> impl Iterator<Item = u32> {
        let own = self.key.cells();
        let band = |z: i32| ((z - own.min.y).clamp(0, TILE_CELLS - 1) / BAND_ROWS) as usize;
        let first = self.band_starts[band(cells.min.y)] as usize;
        let end = self.band_starts[band(cells.max.y - 1) + 1] as usize;
        self.banded[first..end].iter().copied().filter(move |index| {
            self.polygons[*index as usize].shape.cells().within(cells).size().min_element() > 0
        })
    }
}
