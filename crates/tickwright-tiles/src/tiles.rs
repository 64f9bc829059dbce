//! Reading the world's map.

use tickwright_core::math::{DVec2, DVec3, IVec2, Vec2};
use tickwright_core::{Error, PagedVec, Res, Result, Rules, World, param};

use crate::cell::Stack;
use crate::chunks::{self, CHUNK_CELLS, Node};
use crate::feeding::Rulings;
use crate::{
    Cell, Chunk, Decoration, Fit, Layer, LayerId, Map, Piece, TileId, TileInfo, TileSet, Zone,
};

param! {
    /// Reads the world's tile map. It is a system's parameter, and [`Tiles::of`] makes one from a world.
    pub struct Tiles<'w> {
        map: Res<'w, Map>,
        sets: PagedVec<'w, TileSet>,
        layers: PagedVec<'w, Layer>,
        stacks: PagedVec<'w, Stack>,
        decorations: PagedVec<'w, Decoration>,
        zones: PagedVec<'w, Zone>,
        nodes: PagedVec<'w, Node>,
        cells: PagedVec<'w, Cell>,
    }
}

/// A rectangle in the XY plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// Its lower left corner.
    pub corner: DVec2,
    /// Its width and height.
    pub size: DVec2,
}

impl<'w> Tiles<'w> {
    /// What rules need to have a map: `.plugin(Tiles::plugin)`. A world starts with an empty one.
    pub fn plugin(rules: Rules) -> Rules {
        rules
            .resource(Map::default())
            .paged_vec::<TileSet>()
            .paged_vec::<Layer>()
            .paged_vec::<Stack>()
            .paged_vec::<Decoration>()
            .paged_vec::<Node>()
            .paged_vec::<Cell>()
            .derived::<Rulings>()
    }

    /// The map of a world. It is an error if the rules lack the [plugin](Self::plugin).
    pub fn of(world: &'w World) -> Result<Self> {
        Ok(Self {
            map: world.resource::<Map>()?.into(),
            sets: world.paged_vec()?,
            layers: world.paged_vec()?,
            stacks: world.paged_vec()?,
            decorations: world.paged_vec()?,
            zones: world.paged_vec()?,
            nodes: world.paged_vec()?,
            cells: world.paged_vec()?,
        })
    }

    /// What is true of all of it.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// Its layers, from the back to the front.
    pub fn layers(&self) -> impl Iterator<Item = (LayerId, &Layer)> {
        (0..=u16::MAX).map(LayerId).zip(self.layers.iter())
    }

    /// One of them.
    pub fn layer(&self, id: LayerId) -> Option<&Layer> {
        self.layers.get(id.0.into())
    }

    /// The first layer with this name, or this [path](Layer::path). The error offers the nearest.
    pub fn find_layer(&self, name: &str) -> Result<LayerId> {
        match self.layers().find(|(_, layer)| layer.is_named(name)) {
            Some((id, _)) => Ok(id),
            None => {
                Err(Error::unknown_name("layer", name, self.layers.iter().map(|layer| &layer.name)))
            }
        }
    }

    /// Its tile sets, in the order that a [`TileId`] counts them.
    pub fn tile_sets(&self) -> impl Iterator<Item = &TileSet> {
        self.sets.iter()
    }

    /// The set that a tile is from.
    pub fn tile_set(&self, tile: TileId) -> Option<&TileSet> {
        self.sets.get(tile.set.into())
    }

    /// A tile's class and properties. Most tiles have none.
    pub fn info(&self, tile: TileId) -> Option<&TileInfo> {
        self.tile_set(tile)?.tiles.get(&tile.index)
    }

    /// The first tile with this class, or this `name` property. The error offers the nearest.
    pub fn find_tile(&self, name: &str) -> Result<TileId> {
        let named = || {
            let sets = (0..=u16::MAX).zip(self.sets.iter());
            let tiles = sets.flat_map(|(set, tiles)| {
                tiles.tiles.iter().map(move |(index, info)| (TileId { set, index: *index }, info))
            });
            tiles.flat_map(|(tile, info)| info.names().map(move |name| (tile, name)))
        };
        match named().find(|(_, known)| *known == name) {
            Some((tile, _)) => Ok(tile),
            None => Err(Error::unknown_name("tile", name, named().map(|(_, known)| known))),
        }
    }

    /// The column and row of the layer's cell that a place in the world is in.
    pub fn cell_at(&self, layer: LayerId, place: DVec3) -> IVec2 {
        self.layer(layer).map_or(IVec2::ZERO, |layer| layer.cell_at(place))
    }

    /// What a layer has at a column and row. Anywhere else it is empty.
    #[inline]
    pub fn cell(&self, layer: LayerId, at: IVec2) -> Cell {
        let cell = self.cell_index(layer, at).and_then(|index| self.cells.get(index));
        cell.copied().unwrap_or_default()
    }

    /// The tile there, or the front one of a stack. In an IntGrid layer, its index is the value.
    pub fn tile(&self, layer: LayerId, at: IVec2) -> Option<TileId> {
        self.pieces(self.cell(layer, at)).last().map(|piece| piece.tile)
    }

    /// The class and properties of the tile that a layer has at a place in the world.
    pub fn info_at(&self, layer: LayerId, place: DVec3) -> Option<&TileInfo> {
        self.info(self.tile(layer, self.cell_at(layer, place))?)
    }

    /// Each cell of a layer that is not empty, a chunk at a time.
    pub fn cells(&self, layer: LayerId) -> impl Iterator<Item = (IVec2, Cell)> {
        let own = self.nodes.iter().enumerate().filter(move |(_, node)| node.chunk.layer == layer);
        own.flat_map(|(number, _)| self.chunk_cells(number))
    }

    /// The tiles in a cell, from the back to the front.
    #[inline]
    pub fn pieces(&self, cell: Cell) -> impl Iterator<Item = Piece> {
        let stack = cell.stack_number().and_then(|number| self.stacks.get(number));
        let stacked = stack.map_or(&[][..], |stack| &stack.0);
        cell.sole_piece().into_iter().chain(stacked.iter().copied())
    }

    /// The shapes of its object layers that are no entities.
    pub fn zones(&self) -> impl Iterator<Item = &Zone> {
        self.zones.iter()
    }

    pub(crate) fn zone(&self, number: usize) -> Option<&Zone> {
        self.zones.get(number)
    }

    /// The polygons of a piece's outline, where they are in the world.
    pub(crate) fn outline(
        &self,
        layer: &Layer,
        at: IVec2,
        piece: &Piece,
    ) -> impl Iterator<Item = impl Iterator<Item = DVec2>> {
        let Bounds { corner, size } = self.bounds(layer, at, piece);
        let flips = piece.flips;
        let place = move |point: &Vec2| corner + flips.apply(*point).as_dvec2() * size;
        let polygons = self.info(piece.tile).into_iter().flat_map(|info| &info.outline);
        polygons.map(move |polygon| polygon.iter().map(place))
    }

    #[inline]
    fn cell_index(&self, layer: LayerId, at: IVec2) -> Option<usize> {
        let (chunk, slot) = Chunk::around(layer, at);
        Some(chunks::find(&self.nodes, chunk)? * CHUNK_CELLS + slot)
    }
}

/// For drawing. [`MapChanges`](crate::MapChanges) says what to draw anew.
impl Tiles<'_> {
    /// How many chunks there are. They are numbered from 0.
    pub fn chunk_count(&self) -> usize {
        self.nodes.len()
    }

    /// Where a chunk lies.
    pub fn chunk(&self, number: usize) -> Option<Chunk> {
        self.nodes.get(number).map(|node| node.chunk)
    }

    /// The number of the chunk that has a cell, if there is one.
    pub fn find_chunk(&self, layer: LayerId, at: IVec2) -> Option<usize> {
        chunks::find(&self.nodes, Chunk::around(layer, at).0)
    }

    /// What [`cell`](Self::cell) gives, without its search, for a caller that has the chunk's number.
    #[inline]
    pub fn cell_in_chunk(&self, number: usize, at: IVec2) -> Cell {
        let (_, slot) = Chunk::around(LayerId::default(), at);
        self.cells.get(number * CHUNK_CELLS + slot).copied().unwrap_or_default()
    }

    /// Each cell of a chunk that is not empty, with its column and row in the layer. The lowest row is first.
    pub fn chunk_cells(&self, number: usize) -> impl Iterator<Item = (IVec2, Cell)> {
        let slots = self
            .chunk(number)
            .into_iter()
            .flat_map(|chunk| (0..CHUNK_CELLS).map(move |slot| (chunk, slot)));
        slots.filter_map(move |(chunk, slot)| {
            let cell = *self.cells.get(number * CHUNK_CELLS + slot)?;
            (!cell.is_empty()).then(|| (chunk.cell(slot), cell))
        })
    }

    /// The rectangle of the world that a piece of a cell covers, apart from any parallax.
    pub fn bounds(&self, layer: &Layer, at: IVec2, piece: &Piece) -> Bounds {
        let corner = layer.corner(at);
        let Some(set) = self.tile_set(piece.tile) else {
            return Bounds { corner, size: layer.cell_size };
        };
        let in_units = |pixels: Vec2| pixels.as_dvec2() / self.map.pixels_per_unit();
        let pixels = set.pixels(piece.tile.index).as_vec2().max(Vec2::ONE);
        let own =
            in_units(if piece.flips.diagonal { Vec2::new(pixels.y, pixels.x) } else { pixels });
        let size = match set.fit {
            Fit::Own => own,
            Fit::Stretch => layer.cell_size,
            Fit::Contain => own * (layer.cell_size / own).min_element(),
        };
        let centring =
            if set.fit == Fit::Own { DVec2::ZERO } else { (layer.cell_size - size) / 2.0 };
        let offset = in_units(set.offset) * (size / own) + in_units(piece.offset);
        Bounds { corner: corner + centring + offset, size }
    }

    /// The tiles that are placed freely. Those of one layer are in the editor's order.
    pub fn decorations(&self) -> impl Iterator<Item = &Decoration> {
        self.decorations.iter()
    }
}
