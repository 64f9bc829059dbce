//! Working out one cell of the grids from all that lies over it.

use tickwright_core::math::{DVec2, IVec2, Vec2};

use super::footing::{Firmness, Ruling};
use super::polygon::{Rect, area};
use super::rulings::{LayerRuling, Rulings};
use crate::{Layer, LayerId, Tile, TileOutline, TileShape, Tiles};

/// How much of a cell has to be solid for paths to keep off it.
const WALL_SHARE: f32 = 0.1;
/// How much of a cell something has to cover to give it its cost.
const COST_SHARE: f32 = 0.5;
/// How much is as good as all.
const WHOLE: f32 = 0.999;

/// What has been found in one cell of the grids.
pub struct Survey {
    cell: Rect,
    /// That of what is furthest in front, among those that have one.
    cost: Option<u8>,
    /// Whether it is wholly outside the map, where there is nothing to walk on unless a cost says so.
    is_void: bool,
    /// How much is solid. What overlaps counts twice.
    blocked: f32,
    solid: Cover,
    one_way: Cover,
}

#[derive(Default)]
struct Cover {
    is_whole: bool,
    polygons: Vec<Vec<Vec2>>,
}

/// A cell's shape, before any outline has its number.
pub enum Shape {
    Plain(TileShape),
    Outline(TileOutline),
}

impl Survey {
    pub fn of(cell: Rect, tiles: &Tiles<'_>, rulings: &Rulings) -> Self {
        let mut survey = Self {
            cell,
            cost: None,
            is_void: !cell.overlaps(Rect { low: DVec2::ZERO, high: tiles.map().extent() }),
            blocked: 0.0,
            solid: Cover::default(),
            one_way: Cover::default(),
        };
        for (id, layer) in tiles.layers() {
            let Some(ruling) = rulings.layer(id) else { continue };
            if layer.has_cells() && rulings.may_count(&ruling) {
                survey.add_cells(tiles, rulings, id, layer, &ruling);
            } else if !layer.has_cells() {
                survey.add_zones(tiles, rulings, id, &ruling);
            }
        }
        survey
    }

    fn add_cells(
        &mut self,
        tiles: &Tiles<'_>,
        rulings: &Rulings,
        id: LayerId,
        layer: &Layer,
        ruling: &LayerRuling,
    ) {
        // The cells whose corners are in here can reach ours.
        let low = self.cell.low - ruling.reach.high + layer.cell_size;
        let near = Rect { low, high: self.cell.high - ruling.reach.low };
        for at in near.cells(layer.origin, layer.cell_size) {
            for piece in tiles.pieces(tiles.cell(id, at)) {
                let ruling = rulings.tile(ruling, piece.tile);
                if ruling.is_silent() {
                    continue;
                }
                let mut outline = tiles.outline(layer, at, &piece).peekable();
                if outline.peek().is_none() {
                    self.add_rect(own_cell(layer, at), ruling);
                    continue;
                }
                // A cost is that of the whole cell, whatever part of it the outline has.
                self.add_rect(own_cell(layer, at), Ruling { firmness: None, ..ruling });
                outline.for_each(|polygon| self.add_polygon(polygon, ruling));
            }
        }
    }

    fn add_zones(
        &mut self,
        tiles: &Tiles<'_>,
        rulings: &Rulings,
        id: LayerId,
        layer: &LayerRuling,
    ) {
        let cell = self.cell;
        for (number, ruling) in rulings.zones_near(cell) {
            let Some(zone) = tiles.zone(number).filter(|zone| zone.layer == id) else { continue };
            let ruling = ruling.within(layer.ruling, zone.is_outline);
            if !ruling.is_silent() {
                let is_near = |polygon: &&Vec<DVec2>| {
                    Rect::around(polygon.iter().copied()).is_some_and(|rect| rect.overlaps(cell))
                };
                for polygon in zone.polygons.iter().filter(is_near) {
                    self.add_polygon(polygon.iter().copied(), ruling);
                }
            }
        }
    }

    fn add_rect(&mut self, rect: Rect, ruling: Ruling) {
        if rect.covers(self.cell) {
            self.add(1.0, Vec::new(), ruling);
        } else if rect.overlaps(self.cell) {
            self.add_polygon(rect.corners().into_iter(), ruling);
        }
    }

    fn add_polygon(&mut self, polygon: impl Iterator<Item = DVec2>, ruling: Ruling) {
        let part = self.cell.cut(polygon);
        self.add(area(&part), part, ruling);
    }

    /// Adds a polygon that covers this share of the cell.
    fn add(&mut self, share: f32, polygon: Vec<Vec2>, ruling: Ruling) {
        if share >= COST_SHARE {
            self.cost = ruling.cost.or(self.cost);
        }
        let cover = match ruling.firmness {
            Some(Firmness::Solid) => &mut self.solid,
            Some(Firmness::OneWay) => &mut self.one_way,
            _ => return,
        };
        if share >= WHOLE {
            cover.is_whole = true;
        } else if share > 0.0 && !cover.polygons.contains(&polygon) {
            cover.polygons.push(polygon);
        }
        if ruling.firmness == Some(Firmness::Solid) {
            self.blocked += share;
        }
    }

    pub fn terrain(&self) -> Tile {
        if self.blocked >= WALL_SHARE {
            return Tile::WALL;
        }
        let bare = if self.is_void { Tile::WALL } else { Tile::FLOOR };
        self.cost.map_or(bare, |cost| Tile { cost })
    }

    /// A cell has one shape, so where it has both kinds, the solid one counts.
    pub fn into_shape(self) -> Shape {
        let Self { solid, one_way, .. } = self;
        if solid.is_whole {
            Shape::Plain(TileShape::Full)
        } else if !solid.polygons.is_empty() {
            Shape::Outline(TileOutline { polygons: solid.polygons, is_one_way: false })
        } else if one_way.is_whole {
            Shape::Plain(TileShape::OneWay)
        } else if !one_way.polygons.is_empty() {
            Shape::Outline(TileOutline { polygons: one_way.polygons, is_one_way: true })
        } else {
            Shape::Plain(TileShape::Empty)
        }
    }
}

fn own_cell(layer: &Layer, at: IVec2) -> Rect {
    Rect { low: DVec2::ZERO, high: layer.cell_size }.moved(layer.corner(at))
}
