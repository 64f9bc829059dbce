//! Changing the map in play.

use tickwright_core::math::IVec2;
use tickwright_core::{Deferred, Result, World};

use crate::chunks::{self, CHUNK_CELLS};
use crate::map_data::{check_has_cells, check_layer, check_room, check_tile, no_such_layer};
use crate::{Cell, Chunk, Layer, LayerId, Tiles, feeding};

/// Edits the world's map. A [`World`] does so at once, and a system's [`Deferred`] when the system ends.
/// The grids of paths and of 2D physics change with it.
pub trait EditTiles {
    /// A `Result` on a world. A deferred edit that fails is its system's error.
    type Outcome;

    /// Puts a tile in a cell, in place of whatever was there. [`Cell::EMPTY`] clears it.
    fn set_tile(&mut self, layer: LayerId, at: IVec2, cell: impl Into<Cell>) -> Self::Outcome;

    /// Shows a layer, or hides it.
    fn show_layer(&mut self, layer: LayerId, is_visible: bool) -> Self::Outcome {
        self.edit_layer(layer, move |layer| layer.is_visible = is_visible)
    }

    /// Changes anything else of a layer, such as its opacity, its origin or its properties.
    fn edit_layer(
        &mut self,
        layer: LayerId,
        edit: impl FnOnce(&mut Layer) + Send + Sync + 'static,
    ) -> Self::Outcome;
}

impl EditTiles for World {
    type Outcome = Result;

    fn set_tile(&mut self, layer: LayerId, at: IVec2, cell: impl Into<Cell>) -> Result {
        set_cell(self, layer, at, cell.into())
    }

    fn edit_layer(&mut self, id: LayerId, edit: impl FnOnce(&mut Layer)) -> Result {
        feeding::around_layer_edit(self, id, |world| {
            let mut layers = world.paged_vec_mut::<Layer>()?;
            let kept = layers.get_mut(id.0.into()).ok_or_else(|| no_such_layer(id))?;
            let mut layer = kept.clone();
            edit(&mut layer);
            check_layer(&layer)?;
            *kept = layer;
            Ok(())
        })
    }
}

impl EditTiles for Deferred<'_> {
    type Outcome = ();

    fn set_tile(&mut self, layer: LayerId, at: IVec2, cell: impl Into<Cell>) {
        let cell = cell.into();
        self.run(move |world| set_cell(world, layer, at, cell));
    }

    fn edit_layer(&mut self, id: LayerId, edit: impl FnOnce(&mut Layer) + Send + Sync + 'static) {
        self.run(move |world| world.edit_layer(id, edit));
    }
}

fn set_cell(world: &mut World, layer: LayerId, at: IVec2, cell: Cell) -> Result {
    let tiles = Tiles::of(world)?;
    check_has_cells(layer, tiles.layer(layer))?;
    for piece in tiles.pieces(cell) {
        check_tile(piece.tile, tiles.tile_set(piece.tile))?;
    }
    let old = tiles.cell(layer, at);
    if old == cell {
        return Ok(());
    }

    feeding::before_cell(world, layer, at, cell)?;

    let tiles = Tiles::of(world)?;
    let (chunk, slot) = Chunk::around(layer, at);
    let number = match tiles.find_chunk(layer, at) {
        Some(number) => number,
        None => {
            check_room(tiles.chunk_count())?;
            chunks::add(world, chunk, &[Cell::EMPTY; CHUNK_CELLS])?
        }
    };
    if let Some(kept) = world.paged_vec_mut::<Cell>()?.get_mut(number * CHUNK_CELLS + slot) {
        *kept = cell;
    }
    feeding::after_cell(world, layer, at, [old, cell])
}
