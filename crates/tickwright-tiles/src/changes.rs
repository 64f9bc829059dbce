//! Following a map from outside the simulation.

use tickwright_core::math::IVec2;
use tickwright_core::{Changes, Cursor, PagedVec, Res};

use crate::cell::Stack;
use crate::chunks::{CHUNK_CELLS, Node};
use crate::{Cell, Decoration, Layer, LayerId, Map, TileSet, Tiles};

/// What a [`Cursor`] has found to differ in the map, across edits, rewinds and loads. It costs as much as
/// was written, however large the map is.
#[derive(Clone, Copy)]
pub struct MapChanges<'a>(&'a Changes);

impl<'a> MapChanges<'a> {
    /// Has a cursor follow the map as well.
    pub fn follow(cursor: Cursor) -> Cursor {
        cursor
            .follow::<Res<Map>>()
            .follow::<PagedVec<TileSet>>()
            .follow::<PagedVec<Stack>>()
            .follow::<PagedVec<Layer>>()
            .follow::<PagedVec<Decoration>>()
            .follow::<PagedVec<Node>>()
            .follow_writes::<PagedVec<Cell>>()
    }

    /// The map's part of what such a cursor has read.
    pub fn new(changes: &'a Changes) -> Self {
        Self(changes)
    }

    /// Whether the [`Map`], a tile set or a stack differs, so that any cell may look different.
    pub fn is_other_map(self) -> bool {
        self.0.changed::<Res<Map>>().len() > 0
            || self.0.changed::<PagedVec<TileSet>>().len() > 0
            || self.0.changed::<PagedVec<Stack>>().len() > 0
    }

    /// The layers that are new, gone or different, apart from their cells.
    pub fn layers(self) -> impl Iterator<Item = LayerId> {
        self.0.changed::<PagedVec<Layer>>().map(|index| LayerId(index as u16))
    }

    /// Whether any decoration differs.
    pub fn has_decorations(self) -> bool {
        self.0.changed::<PagedVec<Decoration>>().len() > 0
    }

    /// The numbers of the chunks that may be new, gone, or in another place than before.
    pub fn chunks(self) -> impl Iterator<Item = usize> {
        self.0.changed::<PagedVec<Node>>()
    }

    /// The cells that may differ, in order of chunk: each with its chunk's number, and its column and row in that
    /// chunk's layer. Those of a chunk that is gone are left out.
    pub fn cells(self, tiles: &Tiles<'_>) -> impl Iterator<Item = (usize, IVec2)> {
        self.0.changed::<PagedVec<Cell>>().filter_map(|index| {
            let number = index / CHUNK_CELLS;
            Some((number, tiles.chunk(number)?.cell(index % CHUNK_CELLS)))
        })
    }
}
