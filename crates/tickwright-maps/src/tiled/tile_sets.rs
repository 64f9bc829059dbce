//! Tile sets, and the global ids by which a file names their tiles.

use std::collections::BTreeMap;

use tickwright_core::math::{DVec2, UVec2, Vec2};
use tickwright_tiles::{
    Fit, Flips, Frame, Picture, Properties, Sheet, TileId, TileInfo, TileSet, is_same_name,
};

use super::cells::Unplaced;
use super::objects::Shape;
use super::references::{colour_key_of, image_of, is_built_in};
use super::{Reader, class_of, properties, tile_size};
use crate::Result;
use crate::element::{Document, Element};
use crate::files::{Files, check_inside};
use crate::object::turn;
use crate::property::{CustomProperty, flatten};

/// The part of a global id that is not its flags. The fourth flag is for hexagons, and Tiled may leave it set in
/// a map that once had them.
pub const ID_BITS: u32 = 0x0fff_ffff;

/// The classes of those shapes in the collision editor that stop nothing.
const OPEN_CLASSES: &[&str] = &["trigger", "sensor", "ladder"];

/// What objects need of a map's sets, and its state does not keep.
#[derive(Default)]
pub struct TileSets {
    /// A set that a template names as well as the map is added once.
    numbers_by_path: BTreeMap<String, u16>,
    /// For each set, the point of a tile object that is at its position, from (0, 0) at the top left to (1, 1).
    pub anchors: Vec<DVec2>,
    pub properties: BTreeMap<TileId, Vec<CustomProperty>>,
}

/// The map's number of each set, by its first global id in one file.
#[derive(Default)]
pub struct GlobalIds(BTreeMap<u32, u16>);

impl GlobalIds {
    pub fn tile(&self, gid: u32) -> Unplaced<(TileId, Flips)> {
        let flips = Flips {
            horizontal: gid >> 31 & 1 != 0,
            vertical: gid >> 30 & 1 != 0,
            diagonal: gid >> 29 & 1 != 0,
        };
        let id = gid & ID_BITS;
        let Some((first, set)) = self.0.range(..=id).next_back() else {
            return Err(format!("tile {id} is out of range: it is in none of the tile sets"));
        };
        Ok((TileId { set: *set, index: id - first }, flips))
    }
}

impl Reader<'_> {
    pub(super) fn add_tile_sets<'a>(
        &mut self,
        sets: impl Iterator<Item = Element<'a>>,
    ) -> Result<GlobalIds> {
        let mut ids = GlobalIds::default();
        for set in sets.filter(|set| !is_built_in(set)) {
            let number = self.add_named_set(&set)?;
            ids.0.insert(set.required("firstgid")?, number);
        }
        Ok(ids)
    }

    fn add_named_set(&mut self, element: &Element<'_>) -> Result<u16> {
        let Some(source) = element.given("source") else { return self.add_set(element) };
        let path = source.path()?;
        if let Some(number) = self.sets.numbers_by_path.get(&path) {
            return Ok(*number);
        }
        let document = Document::parse(self.files.text(&source)?)?;
        let root = document.root();
        if !matches!(&*root.kind(), "tileset" | "") {
            return Err(source.blame(format_args!("{path} is not a tile set")));
        }
        let number = self.add_set(&root)?;
        self.sets.numbers_by_path.insert(path, number);
        Ok(number)
    }

    fn add_set(&mut self, element: &Element<'_>) -> Result<u16> {
        let number = self.map.tile_sets().len() as u16;
        let mut set = bare_set(element, self.files)?;
        for tile in element.each("tile") {
            let index = tile.required("id")?;
            // The image has lost this one.
            if set.sheet.is_some() && !set.contains(index) {
                continue;
            }
            let custom = properties::read(&tile)?;
            let info = tile_info(&tile, &custom, &set, self.files)?;
            set.tiles.insert(index, info);
            self.sets.properties.insert(TileId { set: number, index }, custom);
        }
        self.sets.anchors.push(anchor(&element.text("objectalignment")));
        self.map.add_tile_set(set).map_err(|cause| element.blame(cause))
    }
}

/// All of a set but what it says of single tiles.
fn bare_set(element: &Element<'_>, files: &Files) -> Result<TileSet> {
    let name = element.text("name");
    let mut set = match sheet(element, files)? {
        Some(sheet) => TileSet::new(name, tile_size(element)?, Some(sheet)),
        // The size of a collection's tiles is that of the largest, and so zero while it has none.
        None => TileSet::new(name, tile_size(element).unwrap_or(UVec2::ONE), None),
    };
    if let Some(offset) = element.child("tileoffset") {
        let offset = offset.vector(["x", "y"], 0.0)?.as_vec2();
        set.offset = Vec2::new(offset.x, 0.0 - offset.y);
    }
    set.fit = match (&*element.text("tilerendersize"), &*element.text("fillmode")) {
        ("grid", "preserve-aspect-fit") => Fit::Contain,
        ("grid", _) => Fit::Stretch,
        _ => Fit::Own,
    };
    Ok(set)
}

fn sheet(element: &Element<'_>, files: &Files) -> Result<Option<Sheet>> {
    let Some(written) = image_of(element)? else { return Ok(None) };
    let (path, pixels) = files.image(&written)?;
    let tile = tile_size(element)?;
    let margin = UVec2::splat(element.or("margin", 0)?);
    let spacing = UVec2::splat(element.or("spacing", 0)?);
    let pitch = tile.saturating_add(spacing);

    // The map's ids go by the columns that the set was saved with, even if the image has grown since.
    let fitting = pixels.saturating_sub(margin).saturating_add(spacing) / pitch;
    let columns =
        element.optional("columns")?.filter(|columns| *columns > 0).unwrap_or(fitting.x).max(1);
    // Its `tilecount` is passed over, since Tiled does not save a set again when its image gains or loses rows.
    let used = UVec2::new(columns, fitting.y.max(1));
    check_inside(&written, pixels, margin, used.saturating_mul(pitch).saturating_sub(spacing))?;

    let mut sheet = Sheet::new(path, used);
    sheet.margin = margin.x;
    sheet.spacing = spacing.x;
    sheet.colour_key = colour_key_of(element)?;
    Ok(Some(sheet))
}

fn tile_info(
    tile: &Element<'_>,
    custom: &[CustomProperty],
    set: &TileSet,
    files: &Files,
) -> Result<TileInfo> {
    let mut info = TileInfo::default();
    info.class = class_of(tile).unwrap_or_default();
    info.picture = picture(tile, files)?;
    for frame in tile.list("animation") {
        info.animation.push(Frame {
            index: frame.required("tileid")?,
            milliseconds: frame.required("duration")?,
        });
    }

    let pixels = info.picture.as_ref().map_or(set.tile_pixels, |picture| picture.size);
    add_shapes(&mut info, tile, pixels.max(UVec2::ONE).as_dvec2())?;
    info.properties = flatten(info.properties, custom);
    Ok(info)
}

/// Gives a tile the shapes from its collision editor that stop anything, and their properties. It has one
/// outline, which is one-way only if each of them is.
fn add_shapes(info: &mut TileInfo, tile: &Element<'_>, pixels: DVec2) -> Result {
    let (mut has_open, mut has_one_way, mut has_solid) = (false, false, false);
    for shape in tile.child("objectgroup").iter().flat_map(|shapes| shapes.each("object")) {
        let custom = properties::read(&shape)?;
        let own = flatten(Properties::default(), &custom);
        let class = class_of(&shape).unwrap_or_default();
        let is = |name: &str| is_same_name(&class, name) || own.flag(name) == Some(true);
        if own.flag("solid") == Some(false) || OPEN_CLASSES.iter().any(|name| is(name)) {
            has_open = true;
            continue;
        }
        has_one_way |= is("one_way");
        has_solid |= !is("one_way");
        info.outline.extend(outline(&shape, pixels)?);
        for property in custom.iter().filter(|property| !is_same_name(&property.name, "one_way")) {
            property.value.add_to(&mut info.properties, &property.name);
        }
    }
    match (has_solid, has_one_way, has_open) {
        (false, true, _) => info.properties.set("one_way", true),
        (false, false, true) => info.properties.set("solid", false),
        _ => {}
    }
    Ok(())
}

fn picture(tile: &Element<'_>, files: &Files) -> Result<Option<Picture>> {
    let Some(written) = image_of(tile)? else { return Ok(None) };
    let (path, pixels) = files.image(&written)?;
    let mut picture =
        Picture::new(path, UVec2::new(tile.or("width", pixels.x)?, tile.or("height", pixels.y)?));
    picture.corner = UVec2::new(tile.or("x", 0)?, tile.or("y", 0)?);
    picture.colour_key = colour_key_of(tile)?;
    check_inside(&written, pixels, picture.corner, picture.size)?;
    Ok(Some(picture))
}

/// The polygons of a shape from the collision editor, in a tile with this size in pixels.
fn outline(element: &Element<'_>, pixels: DVec2) -> Result<Vec<Vec<Vec2>>> {
    let shape = Shape::read(element, &Shape::default())?;
    let position = element.vector(["x", "y"], 0.0)?;
    // It is laid out with one unit to the pixel, and Y up.
    let upright = |point: DVec2| DVec2::new(point.x, -point.y);
    let middle = upright(shape.middle(DVec2::ZERO));
    let in_tile = |point: Vec2| {
        let from_top_left = upright(position) + turn(middle + point.as_dvec2(), shape.angle());
        (from_top_left / pixels + DVec2::Y).as_vec2()
    };
    let polygons = shape.area(upright).polygons(pixels.x as f32 / 8.0);
    Ok(polygons.into_iter().map(|polygon| polygon.into_iter().map(in_tile).collect()).collect())
}

fn anchor(alignment: &str) -> DVec2 {
    let alignment = if matches!(alignment, "" | "unspecified") { "bottomleft" } else { alignment };
    let along = |start: &str, end: &str| match (alignment.contains(start), alignment.contains(end))
    {
        (true, _) => 0.0,
        (_, true) => 1.0,
        _ => 0.5,
    };
    DVec2::new(along("left", "right"), along("top", "bottom"))
}
