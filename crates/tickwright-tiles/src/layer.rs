//! A map and its layers, apart from their cells.

use tickwright_core::State;
use tickwright_core::math::{DVec2, DVec3, IVec2, UVec2, Vec2};

use crate::{Flips, Picture, Properties, Rgba, TileId};

/// A resource with what is true of a whole map. Its lower left corner is at the origin of the XY plane.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tiles::Map")]
#[non_exhaustive]
pub struct Map {
    /// Its columns and rows. Layers may have cells outside these.
    pub size: UVec2,
    /// The size of a cell in pixels. A cell is one unit wide.
    pub cell_pixels: UVec2,
    /// The colour behind its layers.
    pub background: Option<Rgba>,
    /// Where the middle of the view is when layers with parallax are in their own places.
    pub parallax_origin: DVec2,
    /// What the designer has noted.
    pub properties: Properties,
}

/// No map, which is what a world starts with.
impl Default for Map {
    fn default() -> Self {
        Self::new(UVec2::ZERO, UVec2::ONE)
    }
}

impl Map {
    /// One with so many columns and rows, of cells with this size in pixels.
    pub fn new(size: UVec2, cell_pixels: UVec2) -> Self {
        let properties = Properties::default();
        Self { size, cell_pixels, background: None, parallax_origin: DVec2::ZERO, properties }
    }

    /// How many pixels of its images make one unit of the world.
    pub fn pixels_per_unit(&self) -> f64 {
        f64::from(self.cell_pixels.x.max(1))
    }

    /// The size of a cell in units.
    pub fn cell_size(&self) -> DVec2 {
        self.cell_pixels.as_dvec2() / self.pixels_per_unit()
    }

    /// Its upper right corner.
    pub fn extent(&self) -> DVec2 {
        self.size.as_dvec2() * self.cell_size()
    }
}

/// One of a map's layers. They count from the back to the front.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[state(name = "tiles::LayerId")]
pub struct LayerId(pub u16);

/// What a layer is made of.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tiles::LayerKind")]
pub enum LayerKind {
    /// Cells.
    Tiles(RenderOrder),
    /// One picture.
    Image(Backdrop),
    /// [`Decoration`]s, and the sprites of the entities that its objects have spawned.
    Objects {
        /// Whether what stands lower is in front. Otherwise what comes later is.
        sorts_by_height: bool,
    },
}

/// Which of a layer's tiles are in front where they overlap. By default the lower rows are, and in a row
/// those to the right.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(name = "tiles::RenderOrder")]
pub struct RenderOrder {
    /// Those to the left are in front.
    pub leftwards: bool,
    /// The higher rows are.
    pub upwards: bool,
}

/// The picture of an image layer. Its lower left corner is at the layer's origin.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tiles::Backdrop")]
pub struct Backdrop {
    /// What is shown.
    pub picture: Picture,
    /// Its width and height in units.
    pub size: DVec2,
    /// Whether it is repeated without end, to the left and right.
    pub repeats_x: bool,
    /// The same, up and down.
    pub repeats_y: bool,
}

/// A layer. Its origin, opacity, tint, visibility and parallax already have those of its groups in them.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tiles::Layer")]
#[non_exhaustive]
pub struct Layer {
    /// Its name in the editor.
    pub name: String,
    /// The names of the groups that it is in, from the outermost.
    pub groups: Vec<String>,
    /// Its class in the editor, which may be empty.
    pub class: String,
    /// What it is made of.
    pub kind: LayerKind,
    /// The sprite layer that it is drawn in. A sprite is in front of tiles in its own layer and in lower
    /// ones, and layers with the same order are drawn as they are numbered.
    pub order: i16,
    /// The lower left corner of its cell (0, 0).
    pub origin: DVec2,
    /// The size of its cells in units.
    pub cell_size: DVec2,
    /// Whether it is drawn. A hidden layer still feeds paths and collision.
    pub is_visible: bool,
    /// From 0 to 1.
    pub opacity: f32,
    /// What its colours are multiplied by.
    pub tint: Rgba,
    /// How fast it scrolls: 1 with the world, and 0 not at all.
    pub parallax: Vec2,
    /// What the designer has noted, on it or on its groups.
    pub properties: Properties,
}

impl Layer {
    /// The class of a layer that LDtk's rules have painted.
    pub const AUTOMATIC: &str = "AutoLayer";

    /// A visible layer at the origin, with cells of one unit, that is behind the sprites of layer 0.
    pub fn new(name: impl Into<String>, kind: LayerKind) -> Self {
        Self {
            name: name.into(),
            groups: Vec::new(),
            class: String::new(),
            kind,
            order: -1,
            origin: DVec2::ZERO,
            cell_size: DVec2::ONE,
            is_visible: true,
            opacity: 1.0,
            tint: [255; 4],
            parallax: Vec2::ONE,
            properties: Properties::default(),
        }
    }

    /// Such a layer of cells.
    pub fn of_tiles(name: impl Into<String>) -> Self {
        Self::new(name, LayerKind::Tiles(RenderOrder::default()))
    }

    /// Whether it is made of cells.
    pub fn has_cells(&self) -> bool {
        matches!(self.kind, LayerKind::Tiles(_))
    }

    /// The cell that a place in the world is in.
    pub fn cell_at(&self, place: DVec3) -> IVec2 {
        ((place.truncate() - self.origin) / self.cell_size).floor().as_ivec2()
    }

    /// The lower left corner of a cell.
    pub fn corner(&self, at: IVec2) -> DVec2 {
        self.origin + at.as_dvec2() * self.cell_size
    }

    /// The middle of a cell.
    pub fn centre(&self, at: IVec2) -> DVec3 {
        (self.corner(at) + self.cell_size / 2.0).extend(0.0)
    }

    /// How far its parallax moves it, when the middle of the view is at `view`.
    pub fn parallax_shift(&self, map: &Map, view: DVec2) -> DVec2 {
        (view - map.parallax_origin) * (DVec2::ONE - self.parallax.as_dvec2())
    }

    /// Its name after those of its groups, with `/` between them.
    pub fn path(&self) -> String {
        let names = self.groups.iter().chain([&self.name]);
        Vec::from_iter(names.map(String::as_str)).join("/")
    }

    /// Whether this is its name, or its [path](Self::path).
    pub fn is_named(&self, name: &str) -> bool {
        let names = self.groups.iter().chain([&self.name]);
        self.name == name || name.split('/').eq(names.map(String::as_str))
    }
}

/// A tile that is placed freely in a layer of objects, and is no entity.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tiles::Decoration")]
#[non_exhaustive]
pub struct Decoration {
    /// The layer that it is in.
    pub layer: LayerId,
    /// Which tile.
    pub tile: TileId,
    /// How it is mirrored.
    pub flips: Flips,
    /// Its lower left corner before it is turned, in units from the layer's origin. The offset of its set is in this.
    pub corner: DVec2,
    /// Its width and height in units.
    pub size: Vec2,
    /// How far it is turned about that corner, in radians anticlockwise.
    pub angle: f32,
    /// From 0 to 1.
    pub opacity: f32,
}

impl Decoration {
    /// One that is opaque, and neither mirrored nor turned.
    pub fn new(layer: LayerId, tile: TileId, corner: DVec2, size: Vec2) -> Self {
        Self { layer, tile, flips: Flips::NONE, corner, size, angle: 0.0, opacity: 1.0 }
    }
}

/// A shape in a layer of objects that is no entity. It feeds paths and collision if it or its layer says so.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tiles::Zone")]
#[non_exhaustive]
pub struct Zone {
    /// The layer that it is in.
    pub layer: LayerId,
    /// Its name in the editor, which may be empty.
    pub name: String,
    /// What the designer has noted.
    pub properties: Properties,
    /// The corners of each of its polygons, in the world.
    pub polygons: Vec<Vec<DVec2>>,
    /// Whether it is the outline of a decoration's tile, and so is solid unless something says otherwise.
    pub is_outline: bool,
}

impl Zone {
    /// One with no name and no properties.
    pub fn new(layer: LayerId, polygons: Vec<Vec<DVec2>>) -> Self {
        let properties = Properties::default();
        Self { layer, name: String::new(), properties, polygons, is_outline: false }
    }
}
