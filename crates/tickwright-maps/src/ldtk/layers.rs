//! Layers of values, of tiles and of entities.

use std::collections::BTreeMap;

use tickwright_core::math::{DVec2, IVec2, UVec2};
use tickwright_tiles::{Flips, Layer, LayerId, LayerKind, Piece, TileId};

use super::{Reader, check_cells, grid_size, numbers};
use crate::Result;
use crate::element::{Element, Scalar};

/// The most tiles that may lie in one cell of a layer.
const TALLEST_STACK: usize = 256;

/// A layer of a level, with its definition.
pub struct Instance<'e, 'a> {
    pub element: &'e Element<'a>,
    definition: &'e Element<'a>,
    /// The width of its cells in pixels.
    pub side: u32,
    size: UVec2,
    /// In pixels, down and to the right.
    pub offset: DVec2,
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn add_layer(&mut self, element: &Element<'a>) -> Result {
        let uid =
            element.get("layerDefUid").ok_or_else(|| element.blame("`layerDefUid` is missing"))?;
        let instance = Instance {
            element,
            definition: self.project.layer(&uid)?,
            side: grid_size(element, "__gridSize")?,
            size: element.size(["__cWid", "__cHei"])?,
            offset: element.vector(["__pxTotalOffsetX", "__pxTotalOffsetY"], 0.0)?,
        };
        check_cells(element, instance.size)?;

        let name = element.text("__identifier");
        match &*element.text("__type") {
            "IntGrid" => self.add_int_grid(&instance, name),
            "AutoLayer" => self.add_tiles(&instance, automatic(name), "autoLayerTiles"),
            "Tiles" => self.add_tiles(&instance, Layer::of_tiles(name), "gridTiles"),
            "Entities" => {
                let layer = Layer::new(name, LayerKind::Objects { sorts_by_height: false });
                let layer = self.place_layer(&instance, layer)?;
                element
                    .list("entityInstances")
                    .try_for_each(|entity| self.add_entity(&entity, &instance, layer))
            }
            kind => {
                Err(element.blame(format_args!("a layer of the type {kind:?} is not supported")))
            }
        }
    }

    fn place_layer(&mut self, instance: &Instance<'_, '_>, mut layer: Layer) -> Result<LayerId> {
        let Instance { element, definition, side, size, offset } = *instance;
        layer.origin = self.frame.point(offset + DVec2::Y * f64::from(size.y) * f64::from(side));
        layer.cell_size = self.frame.length(DVec2::splat(side.into()));
        layer.is_visible &= element.or("visible", true)?;
        layer.opacity = element.or("__opacity", 1.0_f64)?.clamp(0.0, 1.0) as f32;
        // LDtk's factor is how much a layer lags, and ours how much it keeps up.
        layer.parallax =
            (1.0 - definition.vector(["parallaxFactorX", "parallaxFactorY"], 0.0)?).as_vec2();
        self.map.add_layer(layer).map_err(|cause| element.blame(cause))
    }

    /// The values are a layer of plain colours. If rules paint tiles from them, those are a second layer,
    /// which is shown in its place.
    fn add_int_grid(&mut self, instance: &Instance<'_, '_>, name: String) -> Result {
        let Instance { element, size, .. } = *instance;
        let has_tiles = self.set_of(instance)?.is_some();
        let mut layer = Layer::of_tiles(&name);
        layer.class = "IntGrid".into();
        layer.is_visible = !has_tiles;
        let layer = self.place_layer(instance, layer)?;
        let set = self.add_values(instance.definition, instance.side)?;

        let list = element.get("intGridCsv");
        let found = list.iter().flat_map(Scalar::comma_separated).count();
        if found != size.element_product() as usize {
            let UVec2 { x, y } = size;
            return Err(element
                .blame(format_args!("`intGridCsv` needs {x} by {y} values, and has {found}")));
        }
        for (index, written) in (0..).zip(list.iter().flat_map(Scalar::comma_separated)) {
            let value = written.parse()?;
            if value != 0 {
                let at = UVec2::new(index % size.x, size.y - 1 - index / size.x).as_ivec2();
                let tile = TileId { set, index: value };
                let undefined =
                    |_| written.blame(format_args!("the layer {name:?} defines no value {value}"));
                self.map.check_tile(tile).map_err(undefined)?;
                self.map.set(layer, at, tile).map_err(|cause| written.blame(cause))?;
            }
        }

        if has_tiles {
            self.add_tiles(instance, automatic(format!("{name} tiles")), "autoLayerTiles")
        } else {
            self.check_loses_no_tiles(element, "autoLayerTiles")
        }
    }

    /// For a layer whose tiles, under this key, have no image.
    fn check_loses_no_tiles(&self, layer: &Element<'_>, key: &str) -> Result {
        let Some(first) = layer.list(key).next() else { return Ok(()) };
        match layer.get("__tilesetDefUid") {
            Some(uid) => self.check_is_built_in(&uid),
            None => Err(first.blame(format_args!(
                "the layer {:?} has tiles, and no tile set",
                layer.text("__identifier")
            ))),
        }
    }

    fn set_of(&mut self, instance: &Instance<'_, '_>) -> Result<Option<u16>> {
        instance.element.get("__tilesetDefUid").map_or(Ok(None), |uid| self.tile_set(&uid))
    }

    fn add_tiles(&mut self, instance: &Instance<'_, '_>, layer: Layer, key: &str) -> Result {
        let layer = self.place_layer(instance, layer)?;
        let Some(set) = self.set_of(instance)? else {
            return self.check_loses_no_tiles(instance.element, key);
        };
        let mut pile = Pile::new(instance, self.map.tile_sets()[usize::from(set)].tile_pixels.x);
        for element in instance.element.list(key) {
            let tile = TileId { set, index: element.required("t")? };
            self.map.check_tile(tile).map_err(|cause| element.blame(cause))?;
            pile.lay(&element, tile)?;
        }
        for (at, pieces) in &pile.cells {
            let cell = self.map.stack(pieces).map_err(|cause| instance.element.blame(cause))?;
            self.map
                .set(layer, IVec2::from(*at), cell)
                .map_err(|cause| instance.element.blame(cause))?;
        }
        Ok(())
    }
}

fn automatic(name: String) -> Layer {
    let mut layer = Layer::of_tiles(name);
    layer.class = Layer::AUTOMATIC.into();
    layer
}

/// Sorts a layer's tiles into its cells. They come from the back to the front, and may lie anywhere.
struct Pile {
    /// The widths in pixels of a cell and of a tile, and the layer's height.
    side: f64,
    tile_side: f64,
    height: f64,
    cells: BTreeMap<[i32; 2], Vec<Piece>>,
    /// For each square of a tile's size, the depth that is in front of all that reaches into it.
    next_depths: BTreeMap<[i32; 2], u16>,
}

impl Pile {
    fn new(instance: &Instance<'_, '_>, tile_side: u32) -> Self {
        let side = f64::from(instance.side);
        let height = f64::from(instance.size.y) * side;
        Self {
            side,
            tile_side: tile_side.into(),
            height,
            cells: BTreeMap::new(),
            next_depths: BTreeMap::new(),
        }
    }

    fn lay(&mut self, element: &Element<'_>, tile: TileId) -> Result {
        let [left, top] = numbers(element, "px")?;
        let flips: u32 = element.or("f", 0)?;
        let corner = DVec2::new(left, self.height - top - self.tile_side);
        let at = ((corner + self.tile_side / 2.0) / self.side).floor();

        let mut piece = Piece::new(
            tile,
            Flips { horizontal: flips & 1 != 0, vertical: flips & 2 != 0, diagonal: false },
        );
        piece.offset = (corner - at * self.side).as_vec2();
        piece.opacity = element.or("a", 1.0_f64)?.clamp(0.0, 1.0) as f32;
        piece.depth = self.cover(DVec2::new(left, top));

        let stack = self.cells.entry(at.as_ivec2().to_array()).or_default();
        if stack.len() == TALLEST_STACK {
            return Err(
                element.blame(format_args!("a cell is over the limit of {TALLEST_STACK} tiles"))
            );
        }
        stack.push(piece);
        Ok(())
    }

    /// The depth of a tile with this top left corner, which is in front of all so far that it may overlap.
    fn cover(&mut self, top_left: DVec2) -> u16 {
        let first = (top_left / self.tile_side).floor().as_ivec2();
        let last = (top_left / self.tile_side).ceil().as_ivec2();
        let squares = [[first.x, first.y], [last.x, first.y], [first.x, last.y], [last.x, last.y]];
        let depth = squares
            .iter()
            .filter_map(|square| self.next_depths.get(square))
            .max()
            .copied()
            .unwrap_or(0);
        self.next_depths.extend(squares.map(|square| (square, depth.saturating_add(1))));
        depth
    }
}
