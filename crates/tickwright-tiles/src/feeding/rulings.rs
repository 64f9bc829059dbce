//! The rulings on all of a map's layers, tiles and zones, worked out once.

use std::collections::BTreeMap;
use std::fmt::Display;

use tickwright_core::math::{DVec2, IVec2, Vec2};
use tickwright_core::{
    Changes, Cursor, Derivation, Error, ErrorKind, PagedVec, Res, Result, World,
};

use super::extent::MOST_EACH_WAY;
use super::footing::{Footing, Ruling, Subject};
use super::polygon::Rect;
use crate::{
    Flips, GridLayout, Layer, LayerId, Map, Piece, Tile, TileId, TileOutlines, TileSet, TileShape,
    Tiles, Zone,
};

/// The width in units of the squares by which zones are found.
const BLOCK: f64 = 16.0;
/// The most pairs of a zone and a block that it is in.
const MOST_ZONE_BLOCKS: usize = 1 << 22;
/// The most units that a tile's outline may reach beyond its cell.
const MOST_REACH: f64 = 32.0;

#[derive(Default)]
pub struct Rulings {
    /// Whether the rules have the grid for each.
    pub has_paths: bool,
    pub has_collision: bool,
    /// A layer that feeds nothing has none.
    layers: Vec<Option<LayerRuling>>,
    /// Only the tiles of which something is said, or that have an outline.
    tiles: BTreeMap<TileId, TileRuling>,
    /// What is wrong with some others. It matters only once one is painted: the `cost` of a tile that stands for
    /// a class may be a price.
    mistakes: BTreeMap<TileId, Error>,
    zones: Vec<Ruling>,
    zones_by_block: BTreeMap<[i32; 2], Vec<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayerRuling {
    pub ruling: Ruling,
    /// What any of its cells can make solid, from that cell's corner.
    pub reach: Rect,
}

#[derive(Clone, Copy, Default)]
struct TileRuling {
    ruling: Ruling,
    has_outline: bool,
}

impl Derivation for Rulings {
    fn sources() -> Cursor {
        Cursor::new()
            .follow::<Res<Map>>()
            .follow::<Res<Footing>>()
            .follow::<PagedVec<TileSet>>()
            .follow::<PagedVec<Layer>>()
            .follow::<PagedVec<Zone>>()
            // Feeding writes these, and this registers them without giving them a value.
            .follow::<Res<GridLayout>>()
            .follow::<Res<TileOutlines>>()
    }

    fn update(&mut self, world: &World, changes: &Changes) -> Result {
        let is_other_map = changes.changed::<Res<Map>>().len() > 0
            || changes.changed::<Res<Footing>>().len() > 0
            || changes.changed::<PagedVec<TileSet>>().len() > 0
            || changes.changed::<PagedVec<Zone>>().len() > 0;
        if is_other_map {
            let has_paths = world.grid::<Tile>().is_ok();
            let has_collision = world.grid::<TileShape>().is_ok();
            *self = Self { has_paths, has_collision, ..Self::default() };
        }
        if !self.feeds_anything() {
            return Ok(());
        }

        let tiles = Tiles::of(world)?;
        let no_footing = Footing::default();
        let footing = world.resource::<Footing>().unwrap_or(&no_footing);
        self.layers.resize(tiles.layers().count(), None);
        if is_other_map {
            self.rule_on_tiles(&tiles, footing);
            self.rule_on_zones(&tiles, footing)?;
            return tiles.layers().try_for_each(|(id, _)| self.rule_on_layer(&tiles, footing, id));
        }
        let mut changed = changes.changed::<PagedVec<Layer>>();
        changed.try_for_each(|index| self.rule_on_layer(&tiles, footing, LayerId(index as u16)))
    }
}

impl Rulings {
    pub fn feeds_anything(&self) -> bool {
        self.has_paths || self.has_collision
    }

    /// The ruling on a layer, unless nothing in it can count.
    pub fn layer(&self, id: LayerId) -> Option<LayerRuling> {
        *self.layers.get(usize::from(id.0))?
    }

    /// Whether a layer's cells are worth looking at.
    pub fn may_count(&self, layer: &LayerRuling) -> bool {
        !layer.ruling.is_silent() || !self.tiles.is_empty() || !self.mistakes.is_empty()
    }

    /// How a tile counts in a layer.
    pub fn tile(&self, layer: &LayerRuling, tile: TileId) -> Ruling {
        let own = self.tiles.get(&tile).copied().unwrap_or_default();
        own.ruling.within(layer.ruling, own.has_outline)
    }

    /// It is an error if what is said of a tile cannot be understood.
    pub fn check(&self, tile: TileId) -> Result {
        self.mistakes.get(&tile).cloned().map_or(Ok(()), Err)
    }

    /// How a zone with this number counts in its layer.
    pub fn zone(&self, number: usize, zone: &Zone) -> Ruling {
        let in_layer =
            |layer: LayerRuling| self.zones[number].within(layer.ruling, zone.is_outline);
        self.layer(zone.layer).map(in_layer).unwrap_or_default()
    }

    /// The zones that may overlap a rectangle, by number and in order, with their own rulings. One may come again.
    pub fn zones_near(&self, rect: Rect) -> impl Iterator<Item = (usize, Ruling)> {
        let numbers = blocks(rect).filter_map(|block| self.zones_by_block.get(&block)).flatten();
        numbers.map(|number| (*number as usize, self.zones[*number as usize]))
    }

    fn rule_on_tiles(&mut self, tiles: &Tiles<'_>, footing: &Footing) {
        for (set_number, set) in (0..).zip(tiles.tile_sets()) {
            for (index, info) in &set.tiles {
                let names = info.names().collect();
                let subject =
                    Subject { names, properties: &info.properties, goes_by_convention: true };
                let tile = TileId { set: set_number, index: *index };
                let has_outline = !info.outline.is_empty();
                match footing.rule_on(&subject) {
                    Ok(ruling) if ruling.is_silent() && !has_outline => {}
                    Ok(ruling) => _ = self.tiles.insert(tile, TileRuling { ruling, has_outline }),
                    Err(cause) => {
                        let mistake = about(format_args!("tile {index} of {:?}", set.name))(cause);
                        self.mistakes.insert(tile, mistake);
                    }
                }
            }
        }
    }

    fn rule_on_layer(&mut self, tiles: &Tiles<'_>, footing: &Footing, id: LayerId) -> Result {
        let Some(layer) = tiles.layer(id) else { return Ok(()) };
        let names = layer.groups.iter().chain([&layer.name, &layer.class]).map(String::as_str);
        // What LDtk's rules paint is often named after the walls that it shades.
        let goes_by_convention = layer.class != Layer::AUTOMATIC;
        let subject =
            Subject { names: names.collect(), properties: &layer.properties, goes_by_convention };
        let ruling = footing.rule_on(&subject);
        let ruling = ruling.map_err(about(format_args!("the layer {:?}", layer.name)))?;

        // Such a layer is not seen where it is.
        let has_parallax = layer.parallax != Vec2::ONE;
        self.layers[usize::from(id.0)] = if has_parallax {
            None
        } else {
            Some(LayerRuling { ruling, reach: self.reach(tiles, layer)? })
        };
        Ok(())
    }

    fn reach(&self, tiles: &Tiles<'_>, layer: &Layer) -> Result<Rect> {
        let cell = Rect { low: DVec2::ZERO, high: layer.cell_size };
        let mut reach = cell;
        for (tile, _) in self.tiles.iter().filter(|(_, ruling)| ruling.has_outline) {
            for flips in Flips::all() {
                let piece = Piece::new(*tile, flips);
                let outline = tiles.outline(layer, IVec2::ZERO, &piece);
                reach =
                    outline.flatten().fold(reach, |reach, point| reach.with(point - layer.origin));
            }
            if !cell.grown(MOST_REACH).covers(reach) {
                let TileId { set, index } = tile;
                let message = format_args!(
                    "the outline of tile {index} of set {set} reaches beyond its cell by more than the limit of {MOST_REACH} units"
                );
                return Err(Error::new(ErrorKind::Limit, message));
            }
        }
        Ok(reach)
    }

    fn rule_on_zones(&mut self, tiles: &Tiles<'_>, footing: &Footing) -> Result {
        // The grids have the map's corner in them, and cells of at most a unit.
        let furthest = Rect { low: DVec2::ZERO, high: DVec2::ZERO }.grown(MOST_EACH_WAY.into());
        let mut pairs = 0;
        for (number, zone) in (0..).zip(tiles.zones()) {
            let names = vec![zone.name.as_str()];
            let subject = Subject { names, properties: &zone.properties, goes_by_convention: true };
            let ruling = footing.rule_on(&subject);
            self.zones.push(ruling.map_err(about(format_args!("the object {:?}", zone.name)))?);

            let Some(bounds) = Rect::around(zone.polygons.iter().flatten().copied()) else {
                continue;
            };
            for block in blocks(bounds.within(furthest)) {
                pairs += 1;
                if pairs > MOST_ZONE_BLOCKS {
                    let message = "the map's shapes are over the limit of 2³⁰ square units in all";
                    return Err(Error::new(ErrorKind::Limit, message));
                }
                self.zones_by_block.entry(block).or_default().push(number);
            }
        }
        Ok(())
    }
}

fn blocks(rect: Rect) -> impl Iterator<Item = [i32; 2]> {
    rect.cells(DVec2::ZERO, DVec2::splat(BLOCK)).map(|block| block.to_array())
}

fn about(what: impl Display) -> impl Fn(Error) -> Error {
    move |cause| Error::new(cause.kind(), format_args!("{what}: {cause}"))
}
