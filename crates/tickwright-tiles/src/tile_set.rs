//! The tiles that a map is made of.

use std::collections::BTreeMap;

use tickwright_core::State;
use tickwright_core::math::{UVec2, Vec2};

use crate::Properties;

/// Red, green, blue and alpha, in sRGB.
pub type Rgba = [u8; 4];

/// A rectangle of an image.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(name = "tiles::Picture")]
#[non_exhaustive]
pub struct Picture {
    /// The image's path from the asset root.
    pub image: String,
    /// The rectangle's top left corner, in pixels from the image's.
    pub corner: UVec2,
    /// Its width and height in pixels.
    pub size: UVec2,
    /// The red, green and blue of the pixels that are to be clear.
    pub colour_key: Option<[u8; 3]>,
}

impl Picture {
    /// So many pixels from an image's top left corner.
    pub fn new(image: impl Into<String>, size: UVec2) -> Self {
        Self { image: image.into(), corner: UVec2::ZERO, size, colour_key: None }
    }
}

/// An image with a set's tiles in rows.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(name = "tiles::Sheet")]
#[non_exhaustive]
pub struct Sheet {
    /// Its path from the asset root.
    pub image: String,
    /// How many tiles are in a row.
    pub columns: u32,
    /// How many there are in all.
    pub count: u32,
    /// The pixels to the left of the first tile, and above it.
    pub margin: u32,
    /// The pixels between two tiles.
    pub spacing: u32,
    /// The red, green and blue of the pixels that are to be clear.
    pub colour_key: Option<[u8; 3]>,
}

impl Sheet {
    /// One with so many columns and rows of tiles, and nothing between them.
    pub fn new(image: impl Into<String>, tiles: UVec2) -> Self {
        let count = tiles.x.saturating_mul(tiles.y);
        let image = image.into();
        Self { image, columns: tiles.x, count, margin: 0, spacing: 0, colour_key: None }
    }
}

/// How large a set's tiles are drawn.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(name = "tiles::Fit")]
pub enum Fit {
    /// At their own size, from the cell's lower left corner. They may reach into other cells.
    #[default]
    Own,
    /// At the size of the cell.
    Stretch,
    /// As large as fits in the cell without changing their shape, in its middle.
    Contain,
}

/// A step of an animated tile.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "tiles::Frame")]
pub struct Frame {
    /// The tile of the same set that is shown.
    pub index: u32,
    /// For how long.
    pub milliseconds: u32,
}

/// What a set says of one of its tiles.
#[derive(State, Clone, Debug, Default, PartialEq)]
#[state(name = "tiles::TileInfo")]
#[non_exhaustive]
pub struct TileInfo {
    /// Its class in Tiled, or the identifier of an IntGrid value in LDtk. It may be empty.
    pub class: String,
    /// What else the designer has noted.
    pub properties: Properties,
    /// Its own picture, in a set that has no sheet.
    pub picture: Option<Picture>,
    /// The plain colour that it is drawn in, if it has no picture.
    pub colour: Option<Rgba>,
    /// The frames that are shown in its place, over and over.
    pub animation: Vec<Frame>,
    /// The polygons of it that are solid. Its lower left corner is (0, 0), and its upper right is (1, 1).
    pub outline: Vec<Vec<Vec2>>,
}

impl TileInfo {
    /// What it can be [found](crate::Tiles::find_tile) by.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let names = [self.class.as_str()].into_iter().chain(self.properties.text("name"));
        names.filter(|name| !name.is_empty())
    }
}

/// What a tile looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look<'a> {
    /// A rectangle of an image. The fields are those of a [`Picture`].
    #[expect(missing_docs, reason = "a `Picture` describes them")]
    Picture { image: &'a str, corner: UVec2, size: UVec2, colour_key: Option<[u8; 3]> },
    /// A plain colour.
    Colour(Rgba),
}

/// Tiles from one sheet, or each with a picture or a colour of its own.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tiles::TileSet")]
#[non_exhaustive]
pub struct TileSet {
    /// Its name in the editor.
    pub name: String,
    /// The size in pixels of a tile that has no picture of its own.
    pub tile_pixels: UVec2,
    /// The image with its tiles. With none, it has only those in [`tiles`](Self::tiles).
    pub sheet: Option<Sheet>,
    /// How far its tiles are moved to the right and up, in pixels.
    pub offset: Vec2,
    /// How large they are drawn.
    pub fit: Fit,
    /// The tiles of which there is more to say, by index.
    pub tiles: BTreeMap<u32, TileInfo>,
}

impl TileSet {
    /// A set whose tiles have this size in pixels.
    pub fn new(name: impl Into<String>, tile_pixels: UVec2, sheet: Option<Sheet>) -> Self {
        let name = name.into();
        let tiles = BTreeMap::new();
        Self { name, tile_pixels, sheet, offset: Vec2::ZERO, fit: Fit::Own, tiles }
    }

    /// What it says of a tile, to add to.
    pub fn tile_mut(&mut self, index: u32) -> &mut TileInfo {
        self.tiles.entry(index).or_default()
    }

    /// Whether it has a tile with this index.
    pub fn contains(&self, index: u32) -> bool {
        match &self.sheet {
            Some(sheet) => index < sheet.count,
            None => self.tiles.contains_key(&index),
        }
    }

    /// What a tile looks like, apart from any animation. Some look like nothing.
    pub fn look(&self, index: u32) -> Option<Look<'_>> {
        if let Some(sheet) = &self.sheet {
            let row = index.checked_div(sheet.columns).filter(|_| index < sheet.count)?;
            let pitch = self.tile_pixels.saturating_add(UVec2::splat(sheet.spacing));
            let inside = UVec2::new(index % sheet.columns, row).saturating_mul(pitch);
            let corner = inside.saturating_add(UVec2::splat(sheet.margin));
            let Sheet { image, colour_key, .. } = sheet;
            let size = self.tile_pixels;
            return Some(Look::Picture { image, corner, size, colour_key: *colour_key });
        }
        let tile = self.tiles.get(&index)?;
        match &tile.picture {
            Some(Picture { image, corner, size, colour_key }) => {
                Some(Look::Picture { image, corner: *corner, size: *size, colour_key: *colour_key })
            }
            None => tile.colour.map(Look::Colour),
        }
    }

    /// A tile's own size in pixels.
    pub fn pixels(&self, index: u32) -> UVec2 {
        if self.sheet.is_some() {
            return self.tile_pixels;
        }
        let picture = self.tiles.get(&index).and_then(|tile| tile.picture.as_ref());
        picture.map_or(self.tile_pixels, |picture| picture.size)
    }

    /// The tile that is shown in place of this one, so long after tick 0.
    pub fn frame(&self, index: u32, milliseconds: u64) -> u32 {
        let frames = self.tiles.get(&index).map_or(&[][..], |tile| &tile.animation);
        let period: u64 = frames.iter().map(|frame| u64::from(frame.milliseconds)).sum();
        let mut left = milliseconds.checked_rem(period).unwrap_or(0);
        for frame in frames {
            match left.checked_sub(frame.milliseconds.into()) {
                Some(rest) => left = rest,
                None => return frame.index,
            }
        }
        index
    }
}
