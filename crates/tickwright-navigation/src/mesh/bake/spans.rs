//! What is solid in each cell's column.

use super::ground::Plane;
use super::raster::{self, Coverage, Interval};
use crate::mesh::level::Solid;
use crate::mesh::settings::Settings;
use crate::mesh::tiling::{Rect, TileKey};

/// A solid stretch of a column.
#[derive(Clone, Copy)]
pub struct Span {
    pub heights: Interval,
    /// The highest face in it that is flat enough to stand on.
    pub footing: Option<Footing>,
}

#[derive(Clone, Copy)]
pub struct Footing {
    /// An index into [`Spans::planes`].
    pub plane: u32,
    /// The face's heights in this cell.
    pub heights: Interval,
}

impl Span {
    pub fn absorb(&mut self, other: &Self) {
        self.heights.include(other.heights.low);
        self.heights.include(other.heights.high);
        let Some(new) = other.footing else { return };
        if self.footing.is_none_or(|old| new.heights.high > old.heights.high) {
            self.footing = Some(new);
        }
    }
}

pub struct Spans<'a> {
    pub window: Rect,
    pub planes: Vec<Plane>,
    key: TileKey,
    settings: &'a Settings,
    /// The last span of each cell, from which its others are chained.
    last_by_cell: Vec<Option<u32>>,
    chained: Vec<Chained>,
}

struct Chained {
    span: Span,
    previous: Option<u32>,
}

impl<'a> Spans<'a> {
    pub fn new(key: TileKey, window: Rect, settings: &'a Settings) -> Self {
        let last_by_cell = vec![None; window.cell_count()];
        let chained = Vec::with_capacity(2 * window.cell_count());
        Self { window, planes: Vec::new(), key, settings, last_by_cell, chained }
    }

    pub fn add(&mut self, solid: &Solid) {
        // A convex solid fills a column from its lowest face to its highest, so its faces share a span.
        let first_shared = if solid.is_convex() { self.chained.len() as u32 } else { u32::MAX };
        for triangle in solid.triangles_for(self.key, self.settings) {
            let mut plane = None;
            if let Some(flat) = Plane::of(&triangle, self.settings.max_gradient) {
                plane = Some(self.planes.len() as u32);
                self.planes.push(flat);
            }
            let is_sheet = is_thin(solid) || (!solid.is_convex() && plane.is_none());
            let coverage = if is_sheet { Coverage::GAPLESS } else { Coverage::INSIDE };
            raster::cut(&triangle, self.window, coverage, |cell, heights| {
                let span = Span { heights, footing: plane.map(|plane| Footing { plane, heights }) };
                match self.last_by_cell[cell] {
                    Some(last) if last >= first_shared => {
                        self.chained[last as usize].span.absorb(&span);
                    }
                    previous => {
                        self.last_by_cell[cell] = Some(self.chained.len() as u32);
                        self.chained.push(Chained { span, previous });
                    }
                }
            });
        }
    }

    /// The heights from a solid's lowest face to its highest, in each cell. It is not added.
    pub fn filled(&self, solid: &Solid) -> Vec<Interval> {
        let mut filled = vec![Interval::EMPTY; self.window.cell_count()];
        let is_sheet = is_thin(solid) || !solid.is_convex();
        let coverage = if is_sheet { Coverage::GAPLESS } else { Coverage::INSIDE };
        for triangle in solid.triangles_for(self.key, self.settings) {
            raster::cut(&triangle, self.window, coverage, |cell, heights| {
                filled[cell].include(heights.low);
                filled[cell].include(heights.high);
            });
        }
        filled
    }

    /// A cell's spans, the last to be added first.
    pub fn column(&self, cell: usize) -> impl Iterator<Item = Span> {
        let at = |index: Option<u32>| index.map(|index| &self.chained[index as usize]);
        std::iter::successors(at(self.last_by_cell[cell]), move |own| at(own.previous))
            .map(|own| own.span)
    }
}

fn is_thin(solid: &Solid) -> bool {
    let size = solid.max - solid.min;
    size.x < Coverage::THIN || size.z < Coverage::THIN
}
