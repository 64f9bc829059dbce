//! A square of tiles, and the convex pieces that it is cut into.

use std::sync::OnceLock;

use tickwright_core::Entity;
use tickwright_core::math::{DVec2, Transform, UVec2, Vec2, Vec3};
use tickwright_tiles::TileShape;

use super::settings::Settings;
use crate::physics2d::queries::Solid;
use crate::physics2d::{Collider, Shape, rp};

/// In tiles.
pub const SIDE: u32 = 16;
const CELLS: usize = (SIDE * SIDE) as usize;
/// In tiles. Only the top of a one-way tile stops anything, but a contact needs some depth.
const ONE_WAY_DEPTH: f64 = 0.125;

/// A piece's number is this, plus the index of its first cell, and below that its part of an outline. A client's
/// provisional spawns begin at twice this.
const FIRST_NUMBER: u64 = 1 << 62;
const PART_BITS: u32 = 32;

/// The index in the grid of a piece's lower left tile.
pub fn first_cell_of(entity: Entity) -> Option<u32> {
    let number = entity.number().checked_sub(FIRST_NUMBER).filter(|own| *own < FIRST_NUMBER)?;
    Some((number >> PART_BITS) as u32)
}

pub struct Chunk {
    /// Row by row.
    cells: [TileShape; CELLS],
    pieces: OnceLock<Pieces>,
}

impl Default for Chunk {
    fn default() -> Self {
        Self { cells: [TileShape::Empty; CELLS], pieces: OnceLock::new() }
    }
}

/// In the order of their numbers.
#[derive(Default)]
pub struct Pieces {
    pieces: Vec<Piece>,
    /// These are apart from the rest, since every moving body looks through them in every tick.
    boxes: Vec<(Entity, rp::Aabb)>,
}

pub struct Piece {
    /// The range of its tiles.
    pub low: UVec2,
    pub high: UVec2,
    /// Anticlockwise, in tiles from the grid's origin.
    pub corners: Vec<DVec2>,
    pub collider: Collider,
    pub place: Transform,
    pub solid: Solid,
}

impl Pieces {
    pub fn all(&self) -> &[Piece] {
        &self.pieces
    }

    pub fn get(&self, entity: Entity) -> Option<&Piece> {
        let index = self.boxes.binary_search_by_key(&entity, |(own, _)| *own).ok()?;
        Some(&self.pieces[index])
    }

    pub fn within(&self, within: rp::Aabb) -> impl Iterator<Item = Entity> {
        // A branch for each side would often be mispredicted.
        let overlaps = move |own: &rp::Aabb| {
            (own.mins.cmple(within.maxs) & own.maxs.cmpge(within.mins)).bitmask() == 0b11
        };
        self.boxes.iter().filter(move |(_, own)| overlaps(own)).map(|(entity, _)| *entity)
    }
}

impl Chunk {
    /// `tile` is counted from the chunk's own corner, here and below.
    pub fn get(&self, tile: UVec2) -> TileShape {
        self.cells[index_of(tile)]
    }

    pub fn replace(&mut self, tile: UVec2, shape: TileShape) -> TileShape {
        self.pieces.take();
        std::mem::replace(&mut self.cells[index_of(tile)], shape)
    }

    /// `corner` is the chunk's first tile in the grid.
    pub fn pieces(&self, corner: UVec2, settings: &Settings) -> &Pieces {
        self.pieces.get_or_init(|| {
            let mut cutter = Cutter { uncut: self.cells, corner, settings, cut: Pieces::default() };
            if settings.problem.is_none() {
                tiles_between(UVec2::ZERO, UVec2::splat(SIDE)).for_each(|tile| cutter.cut_at(tile));
            }
            cutter.cut
        })
    }
}

fn index_of(tile: UVec2) -> usize {
    (tile.y * SIDE + tile.x) as usize
}

/// Row by row, and without `high`.
pub fn tiles_between(low: UVec2, high: UVec2) -> impl Iterator<Item = UVec2> {
    (low.y..high.y).flat_map(move |y| (low.x..high.x).map(move |x| UVec2::new(x, y)))
}

struct Cutter<'a> {
    /// The tiles that are in no piece yet.
    uncut: [TileShape; CELLS],
    corner: UVec2,
    settings: &'a Settings,
    cut: Pieces,
}

impl Cutter<'_> {
    fn cut_at(&mut self, tile: UVec2) {
        match self.uncut[index_of(tile)] {
            TileShape::Empty => {}
            TileShape::Outline(outline) => self.cut_outline(tile, outline),
            shape @ (TileShape::Full | TileShape::OneWay) => self.cut_rectangle(tile, shape),
        }
    }

    /// Takes all the like tiles to its right, and then as many whole rows of those above as there are.
    fn cut_rectangle(&mut self, tile: UVec2, shape: TileShape) {
        let is_like =
            |x, y| x < SIDE && y < SIDE && self.uncut[index_of(UVec2::new(x, y))] == shape;
        let one_way = shape == TileShape::OneWay;
        let mut end = tile + 1;
        while is_like(end.x, tile.y) {
            end.x += 1;
        }
        while !one_way && (tile.x..end.x).all(|x| is_like(x, end.y)) {
            end.y += 1;
        }
        for taken in tiles_between(tile, end) {
            self.uncut[index_of(taken)] = TileShape::Empty;
        }

        let range = [tile, end].map(|own| self.corner + own);
        let [mut low, high] = range.map(DVec2::from);
        if one_way {
            low.y = high.y - ONE_WAY_DEPTH;
        }
        let corners = vec![low, low.with_x(high.x), high, low.with_y(high.y)];
        let shape = Shape::Rectangle { size: (high - low).as_vec2() };
        let collider = Collider { one_way, ..self.settings.material.collider(shape) };
        self.add(range, 0, corners, collider, low.midpoint(high));
    }

    fn cut_outline(&mut self, tile: UVec2, outline: u16) {
        let Ok(outline) = self.settings.outline(outline) else { return };
        let tile = self.corner + tile;
        for (part, points) in (0..).zip(&outline.parts) {
            let in_grid = |point: &Vec2| tile.as_dvec2() + point.as_dvec2();
            let corners = points.iter().map(in_grid).collect();
            let collider = self.settings.material.collider(Shape::Polygon(points.clone()));
            let collider = Collider { one_way: outline.is_one_way, ..collider };
            self.add([tile, tile + 1], part, corners, collider, tile.into());
        }
    }

    /// The collider's shape, and its `origin`, are in tiles.
    fn add(
        &mut self,
        [low, high]: [UVec2; 2],
        part: u32,
        corners: Vec<DVec2>,
        collider: Collider,
        origin: DVec2,
    ) {
        let Settings { frame, size, .. } = self.settings;
        let cell = u64::from(low.y * size.x + low.x);
        let entity = Entity::from_number(FIRST_NUMBER + (cell << PART_BITS) + u64::from(part));
        let translation = frame.in_world(origin).extend(frame.origin.z);
        let place =
            Transform { scale: Vec3::splat(frame.tile_size as f32), ..Transform::at(translation) };
        // A sliver of an outline can be too small for the solver.
        let Some(solid) = Solid::new(entity, &collider, &place) else { return };
        self.cut.boxes.push((entity, solid.bounds));
        self.cut.pieces.push(Piece { low, high, corners, collider, place, solid });
    }
}
