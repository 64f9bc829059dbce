//! Tiled's maps, tile sets and templates, in XML and in JSON.
//!
//! Tiled counts pixels and rows down from the top left, and turns clockwise.

mod cells;
mod layers;
mod objects;
mod properties;
mod references;
mod tile_sets;

use std::collections::BTreeMap;
use std::sync::Arc;

use tickwright_core::math::{DVec2, I64Vec2, UVec2};
use tickwright_files::SourceText;
use tickwright_scene::Assets;
use tickwright_tiles::{Map, MapData, Properties, RenderOrder};

use crate::Result;
use crate::element::{Document, Element, LARGEST_TILE};
use crate::files::{Files, References};
use crate::map_file::Contents;
use crate::object::Objects;
use crate::property::flatten;
use cells::CellBudget;
use layers::Inherited;
use objects::Template;
use tile_sets::{GlobalIds, TileSets};

pub async fn load(assets: &Assets, files: &mut Files, own: &Arc<SourceText>) -> Result<Contents> {
    let document = Document::parse(own)?;
    check_is_map(&document.root())?;

    let mut named = References::default();
    references::gather(&document.root(), &mut named, 0)?;
    while let Some(reference) = named.texts.pop() {
        if let Some(text) = files.load_text(assets, &reference).await? {
            references::gather(&Document::parse(&text)?.root(), &mut named, 0)?;
        }
    }
    files.load_images(assets, named.images).await?;
    read(&document.root(), files)
}

fn check_is_map(root: &Element<'_>) -> Result {
    // Old maps in JSON have no type.
    let is_map = root.kind() == "map" || (root.kind().is_empty() && root.child("layers").is_some());
    if !is_map {
        return Err(root.blame("this is not a map from Tiled"));
    }
    match root.get("orientation") {
        Some(orientation) if orientation.text != "orthogonal" => {
            Err(orientation.blame(format_args!(
                "the orientation {:?} is not supported; only orthogonal maps are drawn",
                orientation.text
            )))
        }
        _ => Ok(()),
    }
}

/// A map that is being read.
struct Reader<'f> {
    files: &'f Files,
    frame: Frame,
    render_order: RenderOrder,
    is_infinite: bool,
    map: MapData,
    sets: TileSets,
    ids: GlobalIds,
    templates: BTreeMap<String, Arc<Template>>,
    budget: CellBudget,
    objects: Objects,
}

/// How Tiled's coordinates lie in the world.
#[derive(Clone, Copy)]
struct Frame {
    /// Tiled's column and row of the map's lower left cell.
    first_cell: I64Vec2,
    cell_pixels: UVec2,
}

impl Frame {
    /// A distance in pixels, as one in the world.
    fn vector(self, pixels: DVec2) -> DVec2 {
        DVec2::new(pixels.x, 0.0 - pixels.y) / f64::from(self.cell_pixels.x)
    }

    fn point(self, pixels: DVec2) -> DVec2 {
        let corner = (self.first_cell + I64Vec2::Y).as_dvec2() * self.cell_pixels.as_dvec2();
        self.vector(pixels - corner)
    }
}

fn read(root: &Element<'_>, files: &Files) -> Result<Contents> {
    let cell_pixels = tile_size(root)?;
    let (first_cell, size) = extent(root)?;
    let frame = Frame { first_cell, cell_pixels };
    let properties = properties::read(root)?;

    let mut map = Map::new(size, cell_pixels);
    map.background = root.optional("backgroundcolor")?;
    map.parallax_origin = frame.point(root.vector(["parallaxoriginx", "parallaxoriginy"], 0.0)?);
    map.properties = flatten(Properties::default(), &properties);

    let order = root.text("renderorder");
    let mut reader = Reader {
        files,
        frame,
        render_order: RenderOrder {
            leftwards: order.starts_with("left"),
            upwards: order.ends_with("up"),
        },
        is_infinite: root.or("infinite", false)?,
        map: MapData::new(map),
        sets: TileSets::default(),
        ids: GlobalIds::default(),
        templates: BTreeMap::new(),
        budget: CellBudget::default(),
        objects: Objects::default(),
    };
    reader.ids = reader.add_tile_sets(root.each("tileset"))?;
    reader.add_layers(root, &Inherited::default())?;

    let path = root.file_path().into_owned();
    let file_name = path.rsplit('/').next().unwrap_or_default();
    Ok(Contents {
        editor: "Tiled",
        name: file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem).to_owned(),
        levels: vec![path.clone()],
        path,
        map: reader.map,
        objects: reader.objects.list,
        properties,
        place: root.place(),
    })
}

/// The lower left cell, and the columns and rows. An infinite map is as large as what is painted in it.
fn extent(root: &Element<'_>) -> Result<(I64Vec2, UVec2)> {
    if root.or("infinite", false)?
        && let Some([low, high]) = cells::painted_bounds(root)?
    {
        return Ok((I64Vec2::new(low.x, high.y), (high - low + 1).as_uvec2()));
    }
    let size = root.size(["width", "height"])?;
    CellBudget::default().spend(root, size)?;
    Ok((I64Vec2::new(0, i64::from(size.y) - 1), size))
}

fn tile_size(element: &Element<'_>) -> Result<UVec2> {
    let size = element.size(["tilewidth", "tileheight"])?;
    if size.min_element() == 0 || size.max_element() > LARGEST_TILE {
        let UVec2 { x, y } = size;
        let cause =
            format_args!("a tile has from 1 to {LARGEST_TILE} pixels each way, not {x} by {y}");
        return Err(element.blame(cause));
    }
    Ok(size)
}

/// Tiled 1.9 calls it `class`, and the others `type`.
fn class_of(element: &Element<'_>) -> Option<String> {
    element.given("class").or_else(|| element.given("type")).map(|class| class.text.into_owned())
}
