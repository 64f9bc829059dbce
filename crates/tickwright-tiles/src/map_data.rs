//! Making a map.

use std::collections::BTreeMap;

use tickwright_core::math::IVec2;
use tickwright_core::{Error, ErrorKind, Field, Result, State, World};

use crate::cell::{MOST_SETS, MOST_STACKS, MOST_TILES, Stack};
use crate::chunks::{self, CHUNK_CELLS, Node};
use crate::{Cell, Chunk, Decoration, Layer, LayerId, Map, Piece, TileId, TileSet, Zone, feeding};

/// A whole map that is not in a world yet. A file is read into one, and a game can make its own.
///
/// ```
/// # use tickwright_core::{math::*, *};
/// # use tickwright_tiles::*;
/// let mut cave = MapData::new(Map::new(UVec2::new(64, 64), UVec2::splat(16)));
/// let sheet = Sheet::new("rock.png", UVec2::new(8, 8));
/// let set = cave.add_tile_set(TileSet::new("rock", UVec2::splat(16), Some(sheet)))?;
/// let ground = cave.add_layer(Layer::of_tiles("ground"))?;
/// cave.set(ground, IVec2::new(3, 0), TileId { set, index: 9 })?;
///
/// let setup = Setup::new(TickRate::hz(60), Rules::new().plugin(Tiles::plugin));
/// let sim = setup.fill(move |world| cave.install(world)).build("cave")?;
/// assert!(Tiles::of(sim.world())?.tile(ground, IVec2::new(3, 0)).is_some());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct MapData {
    map: Map,
    sets: Vec<TileSet>,
    layers: Vec<Layer>,
    stacks: Vec<Stack>,
    /// Each stack's number by its bytes, so that cells which are alike share one.
    stack_numbers: BTreeMap<Vec<u8>, usize>,
    decorations: Vec<Decoration>,
    zones: Vec<Zone>,
    chunks: BTreeMap<Chunk, Box<[Cell; CHUNK_CELLS]>>,
}

impl MapData {
    /// The most layers.
    pub const MAX_LAYERS: usize = 1024;
    /// The most cells in all layers, counted in whole chunks.
    pub const MAX_CELLS: usize = 1 << 26;

    /// A map with no tile sets and no layers.
    pub fn new(map: Map) -> Self {
        Self {
            map,
            sets: Vec::new(),
            layers: Vec::new(),
            stacks: Vec::new(),
            stack_numbers: BTreeMap::new(),
            decorations: Vec::new(),
            zones: Vec::new(),
            chunks: BTreeMap::new(),
        }
    }

    /// What is true of all of it.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// Its tile sets so far.
    pub fn tile_sets(&self) -> &[TileSet] {
        &self.sets
    }

    /// Its layers so far.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The same, to change.
    pub fn layers_mut(&mut self) -> &mut [Layer] {
        &mut self.layers
    }

    /// Adds a tile set, and gives the number by which a [`TileId`] names it.
    pub fn add_tile_set(&mut self, set: TileSet) -> Result<u16> {
        within(self.sets.len() + 1, MOST_SETS, "tile sets in a map")?;
        let listed = set.tiles.last_key_value().map_or(0, |(index, _)| index.saturating_add(1));
        let count = set.sheet.as_ref().map_or(listed, |sheet| sheet.count);
        within(count as usize, MOST_TILES as usize, "tiles in a set")?;
        for (index, tile) in &set.tiles {
            if let Some(frame) = tile.animation.iter().find(|frame| !set.contains(frame.index)) {
                let cause = no_such_tile(&set, frame.index);
                let message = format_args!("the animation of tile {index}: {cause}");
                return Err(Error::new(cause.kind(), message));
            }
        }
        self.sets.push(set);
        Ok(self.sets.len() as u16 - 1)
    }

    /// Adds a layer in front of the others.
    pub fn add_layer(&mut self, layer: Layer) -> Result<LayerId> {
        within(self.layers.len() + 1, Self::MAX_LAYERS, "layers in a map")?;
        check_layer(&layer)?;
        self.layers.push(layer);
        Ok(LayerId(self.layers.len() as u16 - 1))
    }

    /// Puts a tile in a cell, in place of whatever was there.
    pub fn set(&mut self, layer: LayerId, at: IVec2, cell: impl Into<Cell>) -> Result {
        let cell = cell.into();
        check_has_cells(layer, self.layers.get(usize::from(layer.0)))?;
        if let Some(piece) = cell.sole_piece() {
            self.check_tile(piece.tile)?;
        }
        let (chunk, slot) = Chunk::around(layer, at);
        if let Some(cells) = self.chunks.get_mut(&chunk) {
            cells[slot] = cell;
        } else if !cell.is_empty() {
            check_room(self.chunks.len())?;
            let mut cells = Box::new([Cell::EMPTY; CHUNK_CELLS]);
            cells[slot] = cell;
            self.chunks.insert(chunk, cells);
        }
        Ok(())
    }

    /// A cell with these pieces, from the back to the front. It has a meaning only in this map.
    pub fn stack(&mut self, pieces: &[Piece]) -> Result<Cell> {
        for piece in pieces {
            self.check_tile(piece.tile)?;
        }
        match pieces {
            [] => return Ok(Cell::EMPTY),
            [sole] if *sole == Piece::new(sole.tile, sole.flips) => {
                return Ok(Cell::new(sole.tile, sole.flips));
            }
            _ => {}
        }
        let stack = Stack(pieces.to_vec());
        let next = self.stacks.len();
        within(next + 1, MOST_STACKS, "different stacks of tiles in a map")?;
        let number = *self.stack_numbers.entry(stack.to_bytes()).or_insert(next);
        if number == next {
            self.stacks.push(stack);
        }
        Ok(Cell::of_stack(number))
    }

    /// Adds a tile that is placed freely.
    pub fn add_decoration(&mut self, decoration: Decoration) -> Result {
        self.check_tile(decoration.tile)?;
        self.decorations.push(decoration);
        Ok(())
    }

    /// Adds a shape that is no entity.
    pub fn add_zone(&mut self, zone: Zone) {
        self.zones.push(zone);
    }

    /// Makes it the world's map, in place of any other. If the rules have the grid for paths or for 2D
    /// physics, it fills that, and sets the [`GridLayout`](crate::GridLayout).
    pub fn install(&self, world: &mut World) -> Result {
        world.insert_resource(self.map.clone())?;
        replace_all(world, &self.sets)?;
        replace_all(world, &self.layers)?;
        replace_all(world, &self.stacks)?;
        replace_all(world, &self.decorations)?;
        replace_all(world, &self.zones)?;
        replace_all::<Node>(world, &[])?;
        replace_all::<Cell>(world, &[])?;
        for (chunk, cells) in &self.chunks {
            chunks::add(world, *chunk, cells)?;
        }
        feeding::start(world)
    }

    /// It is an error if it has no such tile.
    pub fn check_tile(&self, tile: TileId) -> Result {
        check_tile(tile, self.sets.get(usize::from(tile.set)))
    }
}

fn replace_all<T: State>(world: &mut World, items: &[T]) -> Result {
    let mut vector = world.paged_vec_mut::<T>()?;
    vector.truncate(0);
    for item in items {
        vector.push(item.clone());
    }
    Ok(())
}

/// `set` is the one that the tile names, if the map has it.
pub(crate) fn check_tile(tile: TileId, set: Option<&TileSet>) -> Result {
    match set {
        Some(set) if set.contains(tile.index) => Ok(()),
        Some(set) => Err(no_such_tile(set, tile.index)),
        None => {
            let message = format_args!("the map has no tile set with the number {}", tile.set);
            Err(Error::new(ErrorKind::Missing, message))
        }
    }
}

fn no_such_tile(set: &TileSet, index: u32) -> Error {
    let count = set.sheet.as_ref().map_or(set.tiles.len(), |sheet| sheet.count as usize);
    let name = &set.name;
    let message =
        format_args!("tile {index} is out of range: the tile set {name:?} has {count} tiles");
    Error::new(ErrorKind::Missing, message)
}

pub(crate) fn check_layer(layer: &Layer) -> Result {
    const SMALLEST_CELL: f64 = 1.0 / 256.0;

    if layer.origin.is_finite()
        && layer.cell_size.is_finite()
        && layer.cell_size.min_element() >= SMALLEST_CELL
    {
        return Ok(());
    }
    let message = "a layer needs a finite origin, and cells of at least 1/256 of a unit each way";
    Err(Error::new(ErrorKind::Argument, message))
}

pub(crate) fn check_has_cells(id: LayerId, layer: Option<&Layer>) -> Result {
    let message = match layer {
        Some(layer) if layer.has_cells() => return Ok(()),
        Some(layer) => format!("the layer {:?} is not made of cells", layer.name),
        None => return Err(no_such_layer(id)),
    };
    Err(Error::new(ErrorKind::Argument, message))
}

pub(crate) fn no_such_layer(id: LayerId) -> Error {
    Error::new(ErrorKind::Missing, format_args!("the map has no layer with the number {}", id.0))
}

/// Checks that a map with so many chunks may have another.
pub(crate) fn check_room(chunks: usize) -> Result {
    within((chunks + 1) * CHUNK_CELLS, MapData::MAX_CELLS, "cells in a map's layers")
}

fn within(asked: usize, most: usize, what: &str) -> Result {
    if asked > most {
        let message = format_args!("that makes {asked} {what}, and the limit is {most}");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    Ok(())
}
