//! LDtk's projects, a level at a time.
//!
//! LDtk counts pixels down from a level's top left, and lists layers from the front to the back.

mod entities;
mod fields;
mod layers;
mod project;
mod tile_sets;

use std::collections::BTreeMap;
use std::sync::Arc;

use tickwright_core::math::{DVec2, UVec2};
use tickwright_files::SourceText;
use tickwright_scene::Assets;
use tickwright_tiles::{Backdrop, Layer, LayerKind, Map, MapData, Picture, Properties};

use crate::Result;
use crate::element::{Document, Element, LARGEST_TILE};
use crate::files::{Files, Reference, check_inside};
use crate::map_file::Contents;
use crate::object::Objects;
use crate::property::{Datum, flatten};
use entities::Looks;
use project::Project;

pub async fn load(
    assets: &Assets,
    files: &mut Files,
    own: &Arc<SourceText>,
    name: Option<&str>,
) -> Result<Contents> {
    let document = Document::parse(own)?;
    let project = Project::new(document.root())?;
    let listed = project.level(name)?;

    let separate = match listed.element.given("externalRelPath") {
        Some(written) => files.load_text(assets, &Reference::of(&written)?).await?,
        None => None,
    };
    let separate = separate.as_ref().map(Document::parse).transpose()?;
    let level = separate.as_ref().map_or_else(|| listed.element.clone(), Document::root);
    let images = images(&project, &listed.element, &level)?;
    files.load_images(assets, images).await?;

    let mut reader = Reader::new(&project, files, &level)?;
    reader.add_background(&listed.element)?;
    let layers = Vec::from_iter(level.required_child("layerInstances")?.items());
    for layer in layers.iter().rev() {
        reader.add_layer(layer)?;
    }
    reader.add_looks(&level)?;
    Ok(Contents {
        editor: "LDtk",
        path: listed.path.clone(),
        name: level.text("identifier"),
        levels: project.level_paths(),
        properties: fields::read(&level, &reader.context(reader.frame.cell_pixels, DVec2::ZERO))?,
        map: reader.map,
        objects: reader.objects.list,
        place: level.place(),
    })
}

pub fn check_has_level(own: &Arc<SourceText>, name: &str) -> Result {
    Project::new(Document::parse(own)?.root())?.level(Some(name)).map(drop)
}

/// The images that a level uses. A project may have others, for its other levels or for the editor alone.
/// `listed` is the level's entry in the project, whose folder all paths start at.
fn images(
    project: &Project<'_>,
    listed: &Element<'_>,
    level: &Element<'_>,
) -> Result<Vec<Reference>> {
    let mut used = Vec::new();
    for layer in level.list("layerInstances") {
        used.extend(layer.get("__tilesetDefUid"));
        used.extend(
            layer
                .list("entityInstances")
                .filter_map(|entity| entity.child("__tile")?.get("tilesetUid")),
        );
    }
    let mut images = Vec::from_iter(listed.given("bgRelPath"));
    for uid in &used {
        images.extend(project.tile_set(uid)?.given("relPath"));
    }
    images.iter().map(Reference::of).collect()
}

/// A level that is being read.
struct Reader<'r, 'a> {
    project: &'r Project<'a>,
    files: &'r Files,
    /// The level's unique id.
    iid: String,
    frame: Frame,
    map: MapData,
    /// The map's number of each tile set that has been added, by its uid.
    set_numbers: BTreeMap<i64, u16>,
    looks: Looks,
    objects: Objects,
}

/// How LDtk's pixels lie in the world.
#[derive(Clone, Copy)]
struct Frame {
    /// The width of one unit.
    cell_pixels: u32,
    /// The level's rows, with any that is not whole.
    rows: u32,
}

impl Frame {
    fn length(self, pixels: DVec2) -> DVec2 {
        pixels / f64::from(self.cell_pixels)
    }

    fn point(self, pixels: DVec2) -> DVec2 {
        let from_top_left = self.length(pixels);
        DVec2::new(from_top_left.x, f64::from(self.rows) - from_top_left.y)
    }
}

impl<'r, 'a> Reader<'r, 'a> {
    fn new(project: &'r Project<'a>, files: &'r Files, level: &Element<'_>) -> Result<Self> {
        // A unit is a cell of the layer that is most likely to say what is solid.
        let of_type =
            |kind: &str| level.list("layerInstances").find(|layer| layer.text("__type") == kind);
        let cell_pixels = match ["IntGrid", "Tiles", "AutoLayer"].into_iter().find_map(of_type) {
            Some(layer) => grid_size(&layer, "__gridSize")?,
            None => grid_size(&project.root, "defaultGridSize")?,
        };
        let pixels = level.size(["pxWid", "pxHei"])?;
        let size = pixels.map(|length| length.div_ceil(cell_pixels));
        check_cells(level, size)?;
        let frame = Frame { cell_pixels, rows: size.y };

        let iid = level.text("iid");
        let context = fields::Context {
            project,
            level: &iid,
            frame,
            grid_pixels: cell_pixels,
            offset: DVec2::ZERO,
        };
        let mut map = Map::new(size, UVec2::splat(cell_pixels));
        map.background = level.optional("__bgColor")?;
        map.parallax_origin = frame.point(pixels.as_dvec2() / 2.0);
        map.properties = flatten(surroundings(project, level)?, &fields::read(level, &context)?);
        Ok(Self {
            project,
            files,
            iid,
            frame,
            map: MapData::new(map),
            set_numbers: BTreeMap::new(),
            looks: Looks::default(),
            objects: Objects::default(),
        })
    }

    /// For the fields of something in a layer with this cell size and offset.
    fn context(&self, grid_pixels: u32, offset: DVec2) -> fields::Context<'_, 'a> {
        fields::Context {
            project: self.project,
            level: &self.iid,
            frame: self.frame,
            grid_pixels,
            offset,
        }
    }

    fn add_background(&mut self, listed: &Element<'_>) -> Result {
        let Some((written, placing)) = listed.given("bgRelPath").zip(listed.child("__bgPos"))
        else {
            return Ok(());
        };
        let (path, pixels) = self.files.image(&written)?;
        let [left, top, width, height] = numbers(&placing, "cropRect")?;
        let scale = DVec2::from(numbers(&placing, "scale")?);
        let top_left = DVec2::from(numbers(&placing, "topLeftPx")?);

        // A crop need not be at whole pixels.
        let mut picture = Picture::new(path, DVec2::new(width, height).floor().as_uvec2());
        picture.corner = DVec2::new(left, top).floor().as_uvec2();
        check_inside(&written, pixels, picture.corner, picture.size)?;
        let shown = DVec2::new(width, height) * scale;
        let repeats = listed.text("bgPos") == "Repeat";
        let backdrop = Backdrop {
            picture,
            size: self.frame.length(shown),
            repeats_x: repeats,
            repeats_y: repeats,
        };

        let mut layer = Layer::new("Background image", LayerKind::Image(backdrop));
        layer.origin = self.frame.point(top_left + DVec2::Y * shown.y);
        self.map.add_layer(layer).map(drop).map_err(|cause| placing.blame(cause))
    }
}

/// Where a level is among the others, as properties.
fn surroundings(project: &Project<'_>, level: &Element<'_>) -> Result<Properties> {
    let mut by_direction = BTreeMap::<_, Vec<_>>::new();
    for neighbour in level.list("__neighbours") {
        if let Some(listed) = project.find_level(&neighbour.text("levelIid")) {
            by_direction
                .entry(neighbour.text("dir"))
                .or_default()
                .push(Datum::File(listed.path.clone()));
        }
    }
    let mut properties = Properties::default();
    for (direction, paths) in by_direction {
        Datum::List(paths).add_to(&mut properties, &format!("neighbours.{direction}"));
    }
    properties.set("world.x", level.or("worldX", 0_i64)?);
    properties.set("world.y", level.or("worldY", 0_i64)?);
    Ok(properties)
}

fn grid_size(element: &Element<'_>, key: &str) -> Result<u32> {
    let size = element.required(key)?;
    if !(1..=LARGEST_TILE).contains(&size) {
        return Err(
            element.blame(format_args!("`{key}` is from 1 to {LARGEST_TILE} pixels, not {size}"))
        );
    }
    Ok(size)
}

fn check_cells(element: &Element<'_>, size: UVec2) -> Result {
    let most = MapData::MAX_CELLS;
    if u64::from(size.x.max(1)) * u64::from(size.y.max(1)) > most as u64 {
        let UVec2 { x, y } = size;
        return Err(element.blame(format_args!("{x} by {y} is over the limit of {most} cells")));
    }
    Ok(())
}

/// A list of so many numbers.
fn numbers<const N: usize>(element: &Element<'_>, key: &str) -> Result<[f64; N]> {
    let list = element.get(key).ok_or_else(|| element.blame(format_args!("`{key}` is missing")))?;
    let numbers =
        list.comma_separated().map(|number| number.parse()).collect::<Result<Vec<f64>>>()?;
    numbers.try_into().map_err(|_| list.blame(format_args!("expected a list of {N} numbers")))
}
