//! The geometry of a grid of cubes, which are numbered row by row.

use std::ops::Range;

use tickwright_core::math::{DVec3, I64Vec3, UVec3};

/// Cells grow past the size that was asked for, rather than outnumber the entities by more than this.
const MOST_CELLS_PER_ENTITY: usize = 16;
const MOST_CELLS: usize = 1 << 28;

/// The number of the cube at the origin. A cast rounds towards zero, and is quicker than `floor`. With
/// this it rounds down, wherever a game is likely to be.
const ORIGIN: f64 = (1_u64 << 32) as f64;

/// A box whose sides are along the axes.
#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub low: DVec3,
    pub high: DVec3,
}

impl Area {
    #[inline]
    pub fn around(centre: DVec3, reach: f64) -> Self {
        Self { low: centre - reach, high: centre + reach }
    }
}

/// The cubes of some width that tile all space from the origin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lattice {
    per_metre: f64,
}

impl Lattice {
    pub fn new(width: f64) -> Self {
        Self { per_metre: width.recip() }
    }

    /// The cube that has a place. A flat lattice has no need to work out `z`.
    #[inline]
    pub fn cube_at(self, place: DVec3, is_flat: bool) -> I64Vec3 {
        let mut cube = (place * self.per_metre + ORIGIN).as_i64vec3();
        if is_flat {
            cube.z = ORIGIN as i64;
        }
        cube
    }
}

/// A block of a lattice's cubes. Those at its edge also hold all that is beyond them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cells {
    lattice: Lattice,
    width: f64,
    lowest: I64Vec3,
    highest: I64Vec3,
    /// The coordinates of the last cell, counted from the first.
    last: UVec3,
}

impl Cells {
    /// Cells over an area that has so many entities, of the wanted width if there can be enough of those.
    pub fn over(area: Area, wanted_width: f64, entities: usize) -> Self {
        let most = entities.saturating_mul(MOST_CELLS_PER_ENTITY).min(MOST_CELLS) as f64;
        let mut width = wanted_width;
        loop {
            let lattice = Lattice::new(width);
            let lowest = lattice.cube_at(area.low, false);
            let highest = lattice.cube_at(area.high, false);
            let last = highest.saturating_sub(lowest);
            if (last.as_dvec3() + 1.0).element_product() <= most {
                return Self { lattice, width, lowest, highest, last: last.as_uvec3() };
            }
            width *= 2.0;
        }
    }

    pub fn width(&self) -> f64 {
        self.width
    }

    pub fn count(&self) -> usize {
        (self.last + 1).element_product() as usize
    }

    /// How many cells the longest side has.
    pub fn longest_side(&self) -> u32 {
        self.last.max_element() + 1
    }

    /// The number of the cell that has a place.
    #[inline]
    pub fn number_at(&self, place: DVec3, is_flat: bool) -> usize {
        self.number(self.cell_at(place, is_flat))
    }

    /// Whether an area touches every cell.
    pub fn are_all_in(&self, area: Area) -> bool {
        self.cell_at(area.low, false) == UVec3::ZERO && self.cell_at(area.high, false) == self.last
    }

    /// The cells that an area touches.
    #[inline]
    pub fn rows(&self, area: Area, is_flat: bool) -> Rows {
        let low = self.cell_at(area.low, is_flat);
        let high = self.cell_at(area.high, is_flat);
        let width = self.last.x as usize + 1;
        Rows {
            first: self.number(low),
            size: (high + 1).saturating_sub(low),
            row_stride: width,
            layer_stride: width * (self.last.y as usize + 1),
        }
    }

    #[inline]
    fn cell_at(&self, place: DVec3, is_flat: bool) -> UVec3 {
        let cube = self.lattice.cube_at(place, is_flat).max(self.lowest).min(self.highest);
        let mut cell = (cube - self.lowest).as_uvec3();
        if is_flat {
            cell.z = 0;
        }
        cell
    }

    #[inline]
    fn number(&self, cell: UVec3) -> usize {
        let size = self.last + 1;
        ((cell.z * size.y + cell.y) * size.x + cell.x) as usize
    }
}

/// A block of cells.
pub struct Rows {
    first: usize,
    size: UVec3,
    row_stride: usize,
    layer_stride: usize,
}

impl Rows {
    /// Visits their numbers, a row at a time.
    #[inline]
    pub fn visit(&self, mut visit: impl FnMut(Range<usize>)) {
        for z in 0..self.size.z as usize {
            for y in 0..self.size.y as usize {
                let first = self.first + z * self.layer_stride + y * self.row_stride;
                visit(first..first + self.size.x as usize);
            }
        }
    }
}
