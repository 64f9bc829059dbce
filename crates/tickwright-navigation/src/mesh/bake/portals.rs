//! Finding where polygons touch. That is always along x or z, since a slanting side is a wall.

use tickwright_core::math::IVec2;

use super::tile::TilePolygon;
use crate::mesh::settings::Settings;

/// A side of a polygon that is along an axis.
#[derive(Clone, Copy)]
pub struct Border {
    polygon: u32,
    side: u8,
    line: Line,
    /// Where it is along that line.
    low: i32,
    high: i32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    is_along_z: bool,
    /// Its place on the other axis.
    at: i32,
}

/// A part of a polygon's side, through which another is reached.
#[derive(Clone, Copy)]
pub struct Portal {
    pub polygon: u32,
    pub side: u8,
    pub neighbour: u32,
    /// Anticlockwise round the polygon.
    pub from: IVec2,
    pub to: IVec2,
}

impl Portal {
    /// The same, if its tile's polygons are numbered from `first`.
    pub fn renumbered(self, first: u32) -> Self {
        Self { polygon: first + self.polygon, neighbour: first + self.neighbour, ..self }
    }
}

impl Border {
    /// There is none for a side that slants, or has no length.
    pub fn new(polygon: u32, side: u8, [from, to]: [IVec2; 2]) -> Option<Self> {
        let is_along_z = from.x == to.x;
        if is_along_z == (from.y == to.y) {
            return None;
        }
        let axis = usize::from(is_along_z);
        let line = Line { is_along_z, at: from[1 - axis] };
        Some(Self { polygon, side, line, low: from.min(to)[axis], high: from.max(to)[axis] })
    }

    /// The same, if its tile's polygons are numbered from `first`.
    pub fn renumbered(self, first: u32) -> Self {
        Self { polygon: first + self.polygon, ..self }
    }

    /// Whether it is on one of the lines that are so many cells apart.
    pub fn is_on_grid(&self, spacing: i32) -> bool {
        self.line.at % spacing == 0
    }

    /// Whether the side goes from `low` to `high`. Those of a trapezoid that do are its first two.
    fn is_ascending(&self) -> bool {
        self.side < 2
    }

    fn point(&self, along: i32) -> IVec2 {
        let Line { is_along_z, at } = self.line;
        if is_along_z { IVec2::new(at, along) } else { IVec2::new(along, at) }
    }

    fn portal(&self, neighbour: u32, low: i32, high: i32) -> Portal {
        let [from, to] = if self.is_ascending() { [low, high] } else { [high, low] };
        let Self { polygon, side, .. } = *self;
        Portal { polygon, side, neighbour, from: self.point(from), to: self.point(to) }
    }
}

/// The portals between borders that face each other on one storey, in the order of their polygons.
pub fn portals_between<'a>(
    mut borders: Vec<Border>,
    polygon: impl Fn(u32) -> &'a TilePolygon,
    settings: &Settings,
) -> Vec<Portal> {
    borders.sort_by_key(|border| (border.line, border.low));
    let mut portals = Vec::new();
    for (index, first) in borders.iter().enumerate() {
        let overlaps = |other: &&Border| other.line == first.line && other.low < first.high;
        for second in borders[index + 1..].iter().take_while(overlaps) {
            if first.is_ascending() == second.is_ascending() {
                continue;
            }
            let high = first.high.min(second.high);
            let in_first_cell =
                (first.point(second.low) + first.point(second.low + 1)).as_dvec2() / 2.0;
            let height = |border: &Border| polygon(border.polygon).ground.height(in_first_cell);
            if (height(first) - height(second)).abs() <= settings.storey_gap() {
                portals.push(first.portal(second.polygon, second.low, high));
                portals.push(second.portal(first.polygon, second.low, high));
            }
        }
    }
    portals.sort_by_key(|portal| portal.polygon);
    portals
}
