//! The grid of tiles, as something to collide with.
//!
//! The grid is cut into chunks, and when a chunk is first asked about, into convex *pieces*: rectangles of
//! full tiles, and the parts of outlines. To the solver a piece is a fixed collider like any other, which it takes
//! in when something comes near. So each piece has an entity's number, from a range that no spawn reaches.
//!
//! This is derived data, and the same whether it was patched or built from nothing.

mod chunk;
mod reading;
mod seams;
mod settings;

use std::collections::BTreeMap;

use tickwright_core::math::{DVec2, UVec2};
use tickwright_core::{Changes, Cursor, Entity, Grid, Res, World};
use tickwright_tiles::{GridLayout, TileOutlines, TileShape};
use twox_hash::XxHash3_64;

use self::chunk::{Chunk, Piece, Pieces, SIDE};
use self::settings::Settings;
pub use self::settings::TileMaterial;
use super::index::Bounds;
use super::queries::Placed;
use super::survey::{ColliderSpec, Mount, Role};
use super::{Cast, Hit};

#[derive(Default)]
pub struct Tiles {
    settings: Settings,
    /// Row by row. One that has never had a tile is left out.
    chunks: Vec<Option<Box<Chunk>>>,
    /// How many tiles are not empty.
    filled: u64,
    /// How many tiles have each outline.
    outline_uses: BTreeMap<u16, u64>,
    /// The sum of the tiles' digests, so that an edit can correct it.
    cells_digest: u64,
}

impl Tiles {
    pub fn follow(cursor: Cursor) -> Cursor {
        cursor
            .follow::<Grid<TileShape>>()
            .follow::<Res<TileOutlines>>()
            .follow::<Res<GridLayout>>()
            .follow::<Res<TileMaterial>>()
    }

    /// Gives the boxes in which something has changed.
    pub fn catch_up(&mut self, world: &World, changes: &Changes) -> Vec<Bounds> {
        let Ok(grid) = world.grid::<TileShape>() else { return Vec::new() };
        let size = grid.size();
        let has_new_settings = size != self.settings.size
            || changes.changed::<Res<TileOutlines>>().len() > 0
            || changes.changed::<Res<GridLayout>>().len() > 0
            || changes.changed::<Res<TileMaterial>>().len() > 0;
        let edits = changes.changed::<Grid<TileShape>>();
        let tile_of = |index: usize| UVec2::new(index as u32 % size.x, index as u32 / size.x);

        if has_new_settings || edits.len() > self.chunks.len() * SIDE as usize {
            *self = Self { settings: Settings::of(world, size), ..Self::default() };
            self.chunks.resize_with(self.size_in_chunks().element_product() as usize, || None);
            for (index, shape) in
                grid.iter().enumerate().filter(|(_, own)| **own != TileShape::Empty)
            {
                self.set(tile_of(index), *shape);
            }
            return vec![Bounds { low: DVec2::NEG_INFINITY, high: DVec2::INFINITY }];
        }
        let edit = |tile: UVec2| {
            self.set(tile, *grid.get(tile.x, tile.y)?);
            Some(self.settings.frame.bounds_of(tile, tile + 1))
        };
        edits.map(tile_of).filter_map(edit).collect()
    }

    fn set(&mut self, tile: UVec2, shape: TileShape) {
        let index = self.chunk_index(tile / SIDE);
        let old = self.chunks[index].get_or_insert_default().replace(tile % SIDE, shape);
        self.filled += u64::from(shape != TileShape::Empty);
        self.filled -= u64::from(old != TileShape::Empty);
        self.cells_digest = self.cells_digest.wrapping_add(digest_of(tile, shape));
        self.cells_digest = self.cells_digest.wrapping_sub(digest_of(tile, old));
        if let TileShape::Outline(outline) = shape {
            *self.outline_uses.entry(outline).or_default() += 1;
        }
        if let TileShape::Outline(outline) = old {
            *self.outline_uses.entry(outline).or_default() -= 1;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.filled == 0
    }

    /// Differs whenever any piece does.
    pub fn digest(&self) -> u64 {
        self.cells_digest.wrapping_add(self.settings.digest)
    }

    /// Why some tiles are left out, if any are.
    pub fn problem(&self) -> Option<String> {
        if self.is_empty() {
            return None;
        }
        let mut used = self.outline_uses.iter().filter(|(_, uses)| **uses > 0);
        let of_outlines = || used.find_map(|(outline, _)| self.settings.outline(*outline).err());
        self.settings.problem.clone().or_else(of_outlines)
    }

    pub fn is_piece(entity: Entity) -> bool {
        chunk::first_cell_of(entity).is_some()
    }

    /// There is none for an entity that is no piece, or whose tiles have changed.
    pub fn piece(&self, entity: Entity) -> Option<&Piece> {
        let cell = chunk::first_cell_of(entity)?;
        let width = self.settings.size.x;
        let tile = UVec2::new(cell.checked_rem(width)?, cell / width);
        self.pieces_of(tile / SIDE)?.get(entity)
    }

    pub fn spec(&self, entity: Entity) -> Option<ColliderSpec> {
        let Piece { collider, place, .. } = self.piece(entity)?;
        let (role, mount) = (Role::Silent, Mount::World);
        Some(ColliderSpec { collider: collider.clone(), role, mount, place: *place })
    }

    /// Visits the pieces whose boxes overlap one, chunk by chunk.
    pub fn each_within(&self, within: &Bounds, mut visit: impl FnMut(Entity)) {
        let [low, high] = self.settings.frame.tiles_within(within, self.settings.size);
        if low.cmpge(high).any() {
            return;
        }
        for y in low.y / SIDE..high.y.div_ceil(SIDE) {
            for x in low.x / SIDE..high.x.div_ceil(SIDE) {
                if let Some(pieces) = self.pieces_of(UVec2::new(x, y)) {
                    pieces.within(within.rounded()).for_each(&mut visit);
                }
            }
        }
    }

    /// Tells `found` of the hits that are no further than `nearest`, and perhaps of others. That gives
    /// the distance to go by from then on.
    pub fn cast(&self, cast: &Cast, mut nearest: f32, found: &mut dyn FnMut(Hit) -> f32) {
        if !self.is_empty() {
            self.cast_in([UVec2::ZERO, self.size_in_chunks()], cast, &mut nearest, found);
        }
    }

    /// Halves a range of chunks until there is one, and tries the nearer half first.
    fn cast_in(
        &self,
        [low, high]: [UVec2; 2],
        cast: &Cast,
        nearest: &mut f32,
        found: &mut dyn FnMut(Hit) -> f32,
    ) {
        if high - low == UVec2::ONE {
            let pieces = self.pieces_of(low).into_iter().flat_map(Pieces::all);
            for hit in pieces.filter_map(|piece| Some(self.on_tile(piece, cast.hit(&piece.solid)?)))
            {
                *nearest = found(hit);
            }
            return;
        }
        let axis = (high - low).max_position();
        let (mut first_end, mut second_start) = (high, low);
        first_end[axis] = low[axis].midpoint(high[axis]);
        second_start[axis] = first_end[axis];
        let mut halves = [[low, first_end], [second_start, high]].map(|[low, high]| {
            // The margin covers that of a piece's own box.
            let bounds = self.settings.frame.bounds_of(low * SIDE, high * SIDE);
            let margin = self.settings.frame.tile_size + 0.1;
            (cast.distance_to(&bounds.loosened(margin).rounded()), [low, high])
        });
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (distance, half) in halves {
            if distance.is_some_and(|distance| distance <= *nearest) {
                self.cast_in(half, cast, nearest, found);
            }
        }
    }

    fn on_tile(&self, piece: &Piece, hit: Hit) -> Hit {
        let inside = self.settings.frame.in_tiles(hit.point).as_uvec2();
        let tile = inside.clamp(piece.low, piece.high - 1);
        Hit { collider: None, body: None, tile: Some(tile), ..hit }
    }

    /// Every piece's.
    pub fn shapes(&self) -> impl Iterator<Item = &Placed> {
        let size = self.size_in_chunks();
        let chunks = (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)));
        let pieces = chunks.filter_map(|chunk| self.pieces_of(chunk)).flat_map(Pieces::all);
        pieces.map(|piece| &piece.solid.placed)
    }

    fn pieces_of(&self, chunk: UVec2) -> Option<&Pieces> {
        Some(self.chunk(chunk)?.pieces(chunk * SIDE, &self.settings))
    }

    fn chunk(&self, chunk: UVec2) -> Option<&Chunk> {
        if chunk.cmpge(self.size_in_chunks()).any() {
            return None;
        }
        self.chunks[self.chunk_index(chunk)].as_deref()
    }

    fn size_in_chunks(&self) -> UVec2 {
        self.settings.size.map(|tiles| tiles.div_ceil(SIDE))
    }

    fn chunk_index(&self, chunk: UVec2) -> usize {
        (chunk.y * self.size_in_chunks().x + chunk.x) as usize
    }
}

/// It is zero for an empty tile.
fn digest_of(tile: UVec2, shape: TileShape) -> u64 {
    let kind = match shape {
        TileShape::Empty => return 0,
        TileShape::Full => 0,
        TileShape::OneWay => 1,
        TileShape::Outline(outline) => 2 + u32::from(outline),
    };
    XxHash3_64::oneshot([tile.x, tile.y, kind].map(u32::to_le_bytes).as_flattened())
}
