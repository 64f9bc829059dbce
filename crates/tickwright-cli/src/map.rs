//! `inspect`, of a map from Tiled or LDtk.

use std::collections::BTreeMap;
use std::path::Path;

use tickwright::cli::{Report, Verdict};
use tickwright::maps::{MapFile, Maps};
use tickwright::scene::Assets;
use tickwright::tiles::{
    GridLayout, Layer, LayerId, LayerKind, TileOutlines, TileSet, TileShape, Tiles,
};
use tickwright::{Result, Rules, Simulation, Value, engine, read_text};

/// A save can be JSON too, so such a file is told by what it has.
pub fn is_map(path: &Path) -> bool {
    let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    if is_json {
        return read_text(path).is_ok_and(|text| text.contains("\"tileheight\""));
    }
    engine::is_map(&path.to_string_lossy())
}

pub fn inspect(path: &Path, whole_state: bool, json: bool) -> Result<Verdict> {
    if whole_state {
        return Err("a map has no state until a game builds it; `--state` is for saves".into());
    }
    let (_, map) = read(path)?;
    describe(&map)?.print(json)?;
    Ok(Verdict::Success)
}

/// Reads the map that a user has named, and gives the assets that its images are among.
///
/// Their root is the nearest folder named `assets`. With none it is the current folder or the one above the
/// map's, whichever is higher.
pub fn read(path: &Path) -> Result<(Assets, MapFile)> {
    let written = path.to_string_lossy();
    let level_start =
        written.to_ascii_lowercase().rfind(".ldtk#").map(|ending| ending + ".ldtk".len());
    let (file, level) = written.split_at(level_start.unwrap_or(written.len()));
    let file = Path::new(file)
        .canonicalize()
        .map_err(|cause| format!("{file}: cannot read the file: {cause}"))?;

    let current = Path::new(".").canonicalize().unwrap_or_default();
    let named_assets = file.ancestors().find(|folder| folder.ends_with("assets"));
    let above = || file.ancestors().skip(2);
    let root = named_assets.or(above().find(|folder| *folder == current)).or(above().next());
    let root = root.or(file.parent()).unwrap_or(&file);

    let names = file.strip_prefix(root).into_iter().flatten().map(|name| name.to_string_lossy());
    let within = Vec::from_iter(names).join("/") + level;
    let assets = Assets::folder(root);
    let map = pollster::block_on(MapFile::load(&assets, &within))?;
    Ok((assets, map))
}

/// A simulation that has nothing but the map, in which each object that has a picture is a decoration.
pub fn build(map: &MapFile) -> Result<Simulation> {
    Ok(map.to_level().build(Rules::new().plugin(Maps::new().without_classes()))?)
}

pub fn describe(map: &MapFile) -> Result<Report> {
    let simulation = build(map)?;
    let tiles = Tiles::of(simulation.world())?;
    let (size, pixels) = (tiles.map().size, tiles.map().cell_pixels);

    let mut report = Report::default();
    report.row("kind", "map").row("editor", map.editor()).row("name", map.name());
    report.row("width", size.x).row("height", size.y);
    report.row("tile_width", pixels.x).row("tile_height", pixels.y);
    report.json(
        "levels",
        Value::List(map.levels().iter().map(|path| path.as_str().into()).collect()),
    );
    for path in map.levels().iter().filter(|path| path.contains('#')) {
        report.text("level", path.escape_debug());
    }

    let sets = tiles.tile_sets().map(|set| describe_set(&mut report, set)).collect();
    report.json("tile_sets", Value::List(sets));
    let layers =
        tiles.layers().map(|(id, layer)| describe_layer(&mut report, &tiles, id, layer)).collect();
    report.json("layers", Value::List(layers));

    describe_footing(&mut report, map);
    report.row("objects", map.object_classes().count() as u64);
    let mut classes = BTreeMap::<&str, u64>::new();
    for class in map.object_classes().filter(|class| !class.is_empty()) {
        *classes.entry(class).or_default() += 1;
    }
    for (class, count) in &classes {
        report.text("class", format_args!("{}: {count}", class.escape_debug()));
    }
    report.json(
        "classes",
        Value::map(classes.into_iter().map(|(class, count)| (class, count.into()))),
    );
    Ok(report)
}

/// What the map makes solid by itself. A game can overrule that, or have no grids, so a mistake there is only told of.
fn describe_footing(report: &mut Report, map: &MapFile) {
    let count = || -> Result<[u64; 2]> {
        let rules = Rules::new().plugin(Maps::new().without_classes()).grid::<TileShape>();
        let rules = rules.resource(GridLayout::XY).resource(TileOutlines::default());
        let simulation = map.to_level().build(rules)?;
        let TileOutlines(outlines) = simulation.world().resource()?;
        let [mut solid, mut one_way] = [0; 2];
        for shape in simulation.world().grid::<TileShape>()?.iter() {
            match *shape {
                TileShape::Empty => {}
                TileShape::OneWay => one_way += 1,
                TileShape::Outline(own) if outlines[usize::from(own)].is_one_way => one_way += 1,
                TileShape::Full | TileShape::Outline(_) => solid += 1,
            }
        }
        Ok([solid, one_way])
    };
    match count() {
        Ok([solid, one_way]) => report.row("solid_cells", solid).row("one_way_cells", one_way),
        Err(cause) => report.row("collision_error", cause.to_string()),
    };
}

fn describe_set(report: &mut Report, set: &TileSet) -> Value {
    let count = set.sheet.as_ref().map_or(set.tiles.len() as u32, |sheet| sheet.count);
    let image = set.sheet.as_ref().map(|sheet| sheet.image.as_str());
    let source = image.map_or(String::new(), |image| format!(", in {}", image.escape_debug()));
    report.text("tile_set", format_args!("{}: {count} tiles{source}", set.name.escape_debug()));
    Value::map([
        ("name", set.name.as_str().into()),
        ("tiles", count.into()),
        ("image", image.into()),
    ])
}

fn describe_layer(report: &mut Report, tiles: &Tiles<'_>, id: LayerId, layer: &Layer) -> Value {
    let cells = tiles.cells(id).count() as u64;
    let (kind, content) = match &layer.kind {
        LayerKind::Tiles(_) => ("tiles", format!("{cells} cells")),
        LayerKind::Image(backdrop) => ("image", backdrop.picture.image.escape_debug().to_string()),
        LayerKind::Objects { .. } => ("objects", "objects".into()),
    };
    let hidden = if layer.is_visible { "" } else { ", hidden" };
    let path = layer.path();
    report.text(
        "layer",
        format_args!("{}: {content}{hidden}, order {}", path.escape_debug(), layer.order),
    );
    Value::map([
        ("name", path.into()),
        ("kind", kind.into()),
        ("cells", cells.into()),
        ("visible", layer.is_visible.into()),
        ("order", i64::from(layer.order).into()),
    ])
}
