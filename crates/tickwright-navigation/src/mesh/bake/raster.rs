//! Cutting a triangle into cells.

use tickwright_core::math::{self, DVec3};

use crate::mesh::level::{Triangle, box_around};
use crate::mesh::tiling::Rect;

/// The share of a cell by which a triangle has to be in it. A box whose side is between two cells
/// would otherwise be in both or in one, as rounding had it.
const INSET: f64 = 1e-3;

/// Where along an axis a cell starts and ends, from its own place.
#[derive(Clone, Copy)]
pub struct Coverage {
    start: f64,
    end: f64,
}

impl Coverage {
    pub const INSIDE: Self = Self { start: INSET, end: 1.0 - INSET };
    /// It leaves no gap between cells, in which a wall with no thickness would be lost.
    pub const GAPLESS: Self = Self { start: -INSET, end: 1.0 - INSET };
    /// What is thinner than this needs [`GAPLESS`](Self::GAPLESS).
    pub const THIN: f64 = 4.0 * INSET;

    /// The cells from `first` to `last` that a stretch of the axis is in.
    fn cells(self, stretch: Interval, first: i32, last: i32) -> std::ops::RangeInclusive<i32> {
        let from = (stretch.low - self.end).ceil() as i32;
        let to = (stretch.high - self.start).floor() as i32;
        from.max(first)..=to.min(last)
    }

    fn of(self, cell: i32) -> Interval {
        Interval { low: f64::from(cell) + self.start, high: f64::from(cell) + self.end }
    }
}

#[derive(Clone, Copy)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn include(&mut self, value: f64) {
        if value < self.low {
            self.low = value;
        }
        if value > self.high {
            self.high = value;
        }
    }
}

/// Calls `visit` for each cell of the window that the triangle is in, with the cell's index and the
/// heights that the triangle has there.
pub fn cut(
    triangle: &Triangle,
    window: Rect,
    coverage: Coverage,
    mut visit: impl FnMut(usize, Interval),
) {
    let [min, max] = box_around(triangle);
    let rows = Interval { low: min.z, high: max.z };
    for z in coverage.cells(rows, window.min.y, window.max.y - 1) {
        // The part of the triangle that is in this row. Each side gives it two corners at most.
        let mut corners = [DVec3::ZERO; 6];
        let mut count = 0;
        let mut along = Interval::EMPTY;
        clip(triangle, 2, coverage.of(z), |corner| {
            corners[count] = corner;
            count += 1;
            along.include(corner.x);
        });
        for x in coverage.cells(along, window.min.x, window.max.x - 1) {
            let mut heights = Interval::EMPTY;
            if min.y == max.y {
                heights.include(max.y);
            } else {
                clip(&corners[..count], 0, coverage.of(x), |corner| heights.include(corner.y));
            }
            if !heights.is_empty() {
                visit(window.index_of(x, z), heights);
            }
        }
    }
}

/// Gives, in order, the ends of what is within a band of each side of a convex polygon.
fn clip(corners: &[DVec3], axis: usize, band: Interval, mut corner: impl FnMut(DVec3)) {
    let Some(mut from) = corners.last().copied() else { return };
    for &to in corners {
        let is_outside = math::max(from[axis], to[axis]) < band.low
            || math::min(from[axis], to[axis]) > band.high;
        if !is_outside {
            for end in [from, to] {
                let inside = end[axis].clamp(band.low, band.high);
                if inside == end[axis] {
                    corner(end);
                } else {
                    corner(from + (to - from) * ((inside - from[axis]) / (to[axis] - from[axis])));
                }
            }
        }
        from = to;
    }
}
