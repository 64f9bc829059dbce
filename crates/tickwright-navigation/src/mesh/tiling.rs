//! Cells, and the square tiles that they are baked in.

use tickwright_core::math::{DVec2, DVec3, IVec2};

/// The side of a tile, in cells.
pub const TILE_CELLS: i32 = 64;

/// Which tile it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TileKey {
    z: i32,
    x: i32,
}

impl TileKey {
    pub fn of(cell: IVec2) -> Self {
        Self { x: cell.x.div_euclid(TILE_CELLS), z: cell.y.div_euclid(TILE_CELLS) }
    }

    pub fn cells(self) -> Rect {
        let min = IVec2::new(self.x, self.z) * TILE_CELLS;
        Rect { min, max: min + TILE_CELLS }
    }
}

/// The cells from `min` up to, and not with, `max`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Rect {
    pub min: IVec2,
    pub max: IVec2,
}

impl Rect {
    /// The cells that a box touches. One that is far out of range is cut short.
    pub fn around(min: DVec2, max: DVec2) -> Self {
        let limit = IVec2::splat(1 << 29);
        let cell = |point: DVec2| point.floor().as_ivec2().clamp(-limit, limit);
        Self { min: cell(min), max: cell(max) + 1 }
    }

    pub fn grown(self, cells: i32) -> Self {
        Self { min: self.min - cells, max: self.max + cells }
    }

    pub fn within(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn size(self) -> IVec2 {
        (self.max - self.min).max(IVec2::ZERO)
    }

    pub fn cell_count(self) -> usize {
        self.size().element_product() as usize
    }

    /// Where a cell of it is, counted row by row.
    pub fn index_of(self, x: i32, z: i32) -> usize {
        ((z - self.min.y) * (self.max.x - self.min.x) + x - self.min.x) as usize
    }

    pub fn tile_count(self) -> u64 {
        self.tile_range().size().as_i64vec2().element_product() as u64
    }

    /// The tiles that it touches, in order.
    pub fn tiles(self) -> impl Iterator<Item = TileKey> {
        let Self { min, max } = self.tile_range();
        (min.y..max.y).flat_map(move |z| (min.x..max.x).map(move |x| TileKey { z, x }))
    }

    fn tile_range(self) -> Self {
        if self.size().min_element() == 0 {
            return Self::default();
        }
        let tile = |cell: IVec2| cell.div_euclid(IVec2::splat(TILE_CELLS));
        Self { min: tile(self.min), max: tile(self.max - 1) + 1 }
    }
}

/// A place seen from above.
pub fn from_above(place: DVec3) -> DVec2 {
    DVec2::new(place.x, place.z)
}
