//! Where a map's cells are kept.
//!
//! Cells are in square chunks, which exist only where a tile has been. All of them are in one paged vector,
//! in which chunk `n` starts at `n * CHUNK_CELLS`, so an edit writes one item. A second vector says
//! where each chunk lies, and is also the index by place: a digital search tree, whose root is the first chunk.
//! Such a tree is never rebalanced, so a new chunk writes to just one other.

use std::cmp::Ordering;

use tickwright_core::math::IVec2;
use tickwright_core::{PagedVec, Result, State, World};

use crate::{Cell, LayerId};

/// How many cells a chunk has each way.
pub const CHUNK_SIDE: i32 = 32;
pub(crate) const CHUNK_CELLS: usize = (CHUNK_SIDE * CHUNK_SIDE) as usize;

/// A square of a layer's cells.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "tiles::Chunk")]
#[non_exhaustive]
pub struct Chunk {
    /// The layer.
    pub layer: LayerId,
    /// Its lower left cell. Both parts are multiples of [`CHUNK_SIDE`].
    pub first: IVec2,
}

/// By layer, then row, then column.
impl Ord for Chunk {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |chunk: &Self| (chunk.layer, chunk.first.y, chunk.first.x);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Chunk {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Chunk {
    /// The chunk that would have a cell, and the cell's place among its own.
    #[inline]
    pub(crate) fn around(layer: LayerId, at: IVec2) -> (Self, usize) {
        let inside = at & (CHUNK_SIDE - 1);
        (Self { layer, first: at - inside }, (inside.y * CHUNK_SIDE + inside.x) as usize)
    }

    /// The other way.
    #[inline]
    pub(crate) fn cell(self, slot: usize) -> IVec2 {
        self.first.wrapping_add(IVec2::new(slot as i32 % CHUNK_SIDE, slot as i32 / CHUNK_SIDE))
    }

    /// The branches that lead to it, two bits for each from the top. No two chunks have the same.
    #[inline]
    fn route(self) -> u64 {
        let column = u64::from(self.first.x as u32 / CHUNK_SIDE as u32);
        let row = u64::from(self.first.y as u32 / CHUNK_SIDE as u32);
        let key = u64::from(self.layer.0) << 54 | column << 27 | row;
        // Multiplying by an odd number loses nothing, and this one spreads neighbours evenly.
        key.wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "tiles::ChunkNode")]
pub struct Node {
    pub chunk: Chunk,
    /// The numbers of other chunks. A child is always newer than its parent, so 0 means none.
    children: [u32; 4],
}

/// Where a search for a chunk ended.
enum Found {
    Chunk(usize),
    /// It would be this child of this chunk.
    Gap {
        parent: usize,
        branch: usize,
    },
    NoChunks,
}

#[inline]
fn search(nodes: &PagedVec<'_, Node>, chunk: Chunk) -> Found {
    let mut route = chunk.route();
    let mut number = 0;
    let mut found = Found::NoChunks;
    while let Some(node) = nodes.get(number) {
        if node.chunk == chunk {
            return Found::Chunk(number);
        }
        let branch = (route >> 62) as usize;
        found = Found::Gap { parent: number, branch };
        // Going only forwards ends the search, whatever a damaged save has in it.
        let child = node.children[branch] as usize;
        if child <= number {
            break;
        }
        number = child;
        route <<= 2;
    }
    found
}

/// The number of a chunk, if it exists.
#[inline]
pub(crate) fn find(nodes: &PagedVec<'_, Node>, chunk: Chunk) -> Option<usize> {
    match search(nodes, chunk) {
        Found::Chunk(number) => Some(number),
        _ => None,
    }
}

/// Adds a chunk that does not exist, and gives its number.
pub(crate) fn add(world: &mut World, chunk: Chunk, cells: &[Cell; CHUNK_CELLS]) -> Result<usize> {
    let found = search(&world.paged_vec::<Node>()?, chunk);
    let mut nodes = world.paged_vec_mut::<Node>()?;
    let number = nodes.len();
    nodes.push(Node { chunk, children: [0; 4] });
    if let Found::Gap { parent, branch } = found
        && let Some(parent) = nodes.get_mut(parent)
    {
        parent.children[branch] = number as u32;
    }

    let mut all_cells = world.paged_vec_mut::<Cell>()?;
    for cell in cells {
        all_cells.push(*cell);
    }
    Ok(number)
}
