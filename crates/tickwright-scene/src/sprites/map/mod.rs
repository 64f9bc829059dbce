//! A scene's copy of the world's tile map.
//!
//! An edit copies one cell, and a frame reads only the cells in view, so neither costs more on a larger map.

mod brush;
mod decorations;
mod drawing;
mod overview;
mod pick;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tickwright_core::math::{self, DVec2, IVec2};
use tickwright_core::{Changes, World};
use tickwright_tiles::{
    CHUNK_SIDE, Cell, Chunk, Layer, LayerId, LayerKind, Map, MapChanges, Tiles,
};

use self::brush::{Brush, Face};
use self::decorations::Decorations;
pub use self::drawing::Canvas;
use self::overview::Overview;
pub use self::pick::TilePick;
use super::library::Library;
use crate::Colour;

const CHUNK_CELLS: usize = (CHUNK_SIDE * CHUNK_SIDE) as usize;

#[derive(Default)]
pub struct MapCopy {
    /// There is none until the world has one with a size or a layer.
    map: Option<Map>,
    layers: Vec<LayerCopy>,
    /// The places of the layers, from the back to the front.
    drawing_order: Vec<usize>,
    /// By the world's numbers.
    chunks: Vec<ChunkCopy>,
    overview: Overview,
}

struct LayerCopy {
    id: LayerId,
    layer: Layer,
    /// One for each different cell that the layer has had. The first is the empty cell's.
    brushes: Vec<Brush>,
    brush_numbers: BTreeMap<Cell, u32>,
    /// Its chunks' numbers, by their first cells.
    chunks: FxHashMap<IVec2, usize>,
    /// The least and the greatest cell of all the chunks that it has had.
    extent: Option<[IVec2; 2]>,
    /// In cells, how far any of its tiles reaches outside its own.
    overhang: f64,
    /// Whether any piece has a depth, so that the order of the cells is not enough.
    has_depths: bool,
    /// That of an image layer.
    picture: Option<Face>,
    decorations: Decorations,
}

struct ChunkCopy {
    chunk: Chunk,
    /// The numbers of its cells' brushes, with the lowest row first.
    cells: Box<[u32; CHUNK_CELLS]>,
}

impl MapCopy {
    pub fn pixels_per_unit(&self) -> Option<f32> {
        self.map.as_ref().map(|map| map.pixels_per_unit() as f32)
    }

    pub fn bounds(&self) -> Option<[DVec2; 2]> {
        let extent = self.map.as_ref()?.extent();
        (extent.min_element() > 0.0).then_some([DVec2::ZERO, extent])
    }

    pub fn background(&self) -> Option<Colour> {
        let [red, green, blue, _] = self.map.as_ref()?.background?;
        Some(Colour::rgb(red, green, blue))
    }

    /// Brings it up to date with the world, and with any sheets that have loaded.
    pub fn update(
        &mut self,
        world: &World,
        changes: &Changes,
        library: &mut Library,
        has_loaded: bool,
    ) {
        let changes = MapChanges::new(changes);
        if self.map.is_none() && !changes.is_other_map() && changes.layers().next().is_none() {
            return;
        }
        let Ok(tiles) = &Tiles::of(world) else {
            *self = Self::default();
            return;
        };
        if changes.is_other_map() || !self.update_layers(tiles, changes, library) {
            *self = Self::of(tiles, library);
            return;
        }
        if has_loaded {
            self.layers.iter_mut().for_each(|layer| layer.remake_brushes(tiles, library));
            self.overview.forget_all();
        }
        if has_loaded || changes.has_decorations() {
            self.copy_decorations(tiles, library);
        }
        self.update_chunks(tiles, changes, library);
    }

    fn of(tiles: &Tiles<'_>, library: &mut Library) -> Self {
        let layers = tiles.layers().map(|(id, layer)| LayerCopy::new(id, layer, library));
        let mut copy = Self { layers: layers.collect(), ..Self::default() };
        let exists = !copy.layers.is_empty() || tiles.map().size.min_element() > 0;
        copy.map = exists.then(|| tiles.map().clone());
        copy.sort_layers();
        copy.copy_decorations(tiles, library);
        copy.add_chunks(tiles, library);
        copy
    }

    /// Says whether that was enough, as it is when a layer only moves or fades.
    fn update_layers(
        &mut self,
        tiles: &Tiles<'_>,
        changes: MapChanges<'_>,
        library: &mut Library,
    ) -> bool {
        for id in changes.layers() {
            let (Some(copy), Some(layer)) =
                (self.layers.get_mut(usize::from(id.0)), tiles.layer(id))
            else {
                return false;
            };
            if copy.layer.cell_size != layer.cell_size {
                return false;
            }
            let is_reordered = copy.layer.order != layer.order;
            copy.layer.clone_from(layer);
            copy.make_picture(library);
            if is_reordered {
                self.sort_layers();
            }
        }
        true
    }

    fn sort_layers(&mut self) {
        self.drawing_order = (0..self.layers.len()).collect();
        self.drawing_order.sort_by_key(|index| self.layers[*index].layer.order);
    }

    fn update_chunks(&mut self, tiles: &Tiles<'_>, changes: MapChanges<'_>, library: &mut Library) {
        // Chunks are only ever added, so those that a rewind takes away or replaces are the last ones.
        let differs =
            |number: &usize| tiles.chunk(*number) != self.chunks.get(*number).map(|own| own.chunk);
        if let Some(first) = changes.chunks().find(differs) {
            self.remove_chunks_from(first);
        }
        let kept = self.chunks.len();
        for (number, at) in changes.cells(tiles).take_while(|(number, _)| *number < kept) {
            let ChunkCopy { chunk, cells } = &mut self.chunks[number];
            if let Some(layer) = self.layers.get_mut(usize::from(chunk.layer.0)) {
                cells[slot(at)] =
                    layer.brush_number(tiles.cell_in_chunk(number, at), tiles, library);
                self.overview.forget(number);
            }
        }
        self.add_chunks(tiles, library);
    }

    fn remove_chunks_from(&mut self, first: usize) {
        for ChunkCopy { chunk, .. } in self.chunks.drain(first.min(self.chunks.len())..) {
            if let Some(layer) = self.layers.get_mut(usize::from(chunk.layer.0)) {
                layer.chunks.remove(&chunk.first);
            }
        }
    }

    /// Copies those that it lacks.
    fn add_chunks(&mut self, tiles: &Tiles<'_>, library: &mut Library) {
        while let Some(chunk) = tiles.chunk(self.chunks.len()) {
            let number = self.chunks.len();
            let mut cells = Box::new([0; CHUNK_CELLS]);
            if let Some(layer) = self.layers.get_mut(usize::from(chunk.layer.0)) {
                layer.add_chunk(chunk.first, number);
                for (at, cell) in tiles.chunk_cells(number) {
                    cells[slot(at)] = layer.brush_number(cell, tiles, library);
                }
            }
            self.chunks.push(ChunkCopy { chunk, cells });
            self.overview.forget(number);
        }
    }

    fn copy_decorations(&mut self, tiles: &Tiles<'_>, library: &mut Library) {
        self.layers.iter_mut().for_each(|layer| layer.decorations = Decorations::default());
        for (number, decoration) in (0..).zip(tiles.decorations()) {
            if let Some(layer) = self.layers.get_mut(usize::from(decoration.layer.0)) {
                layer.decorations.add(number, decoration, tiles, library);
            }
        }
    }
}

/// A cell's place among those of its chunk.
fn slot(at: IVec2) -> usize {
    let inside = at & (CHUNK_SIDE - 1);
    (inside.y * CHUNK_SIDE + inside.x) as usize
}

impl LayerCopy {
    fn new(id: LayerId, layer: &Layer, library: &mut Library) -> Self {
        let mut copy = Self {
            id,
            layer: layer.clone(),
            brushes: vec![Brush::default()],
            brush_numbers: BTreeMap::from([(Cell::EMPTY, 0)]),
            chunks: FxHashMap::default(),
            extent: None,
            overhang: 0.0,
            has_depths: false,
            picture: None,
            decorations: Decorations::default(),
        };
        copy.make_picture(library);
        copy
    }

    fn make_picture(&mut self, library: &mut Library) {
        self.picture = match &self.layer.kind {
            LayerKind::Image(backdrop) => Face::of_picture(&backdrop.picture, library),
            _ => None,
        };
    }

    fn add_chunk(&mut self, first: IVec2, number: usize) {
        self.chunks.insert(first, number);
        let last = first.saturating_add(IVec2::splat(CHUNK_SIDE - 1));
        let [least, most] = self.extent.unwrap_or([first, last]);
        self.extent = Some([least.min(first), most.max(last)]);
    }

    fn brush_number(&mut self, cell: Cell, tiles: &Tiles<'_>, library: &mut Library) -> u32 {
        if let Some(number) = self.brush_numbers.get(&cell) {
            return *number;
        }
        let number = self.brushes.len() as u32;
        let brush = self.make_brush(cell, tiles, library);
        self.brushes.push(brush);
        self.brush_numbers.insert(cell, number);
        number
    }

    fn make_brush(&mut self, cell: Cell, tiles: &Tiles<'_>, library: &mut Library) -> Brush {
        let brush = Brush::new(cell, &self.layer, tiles, library);
        self.overhang = math::max(self.overhang, brush.overhang());
        self.has_depths |= brush.stamps.iter().any(|stamp| stamp.depth > 0);
        brush
    }

    /// For when an image has loaded.
    fn remake_brushes(&mut self, tiles: &Tiles<'_>, library: &mut Library) {
        for (cell, number) in self.brush_numbers.clone() {
            self.brushes[number as usize] = self.make_brush(cell, tiles, library);
        }
        self.make_picture(library);
    }
}
