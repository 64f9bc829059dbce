//! The maps in the shared folder, which Tiled and LDtk have saved.

#![expect(clippy::disallowed_methods, reason = "a variable says where the folder is")]

use std::path::{Path, PathBuf};

use tickwright_core::math::{DVec2, IVec2};
use tickwright_core::{Result, Rules, Simulation};
use tickwright_maps::{MapFile, Maps};
use tickwright_scene::Assets;
use tickwright_tiles::{Flips, LayerId, Tile, TileShape, Tiles};

fn folder() -> PathBuf {
    let shared = std::env::var_os("TICKWRIGHT_SHARED").unwrap_or("../shared".into());
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(shared).join("maps")
}

fn load(path: &str) -> Result<MapFile> {
    pollster::block_on(MapFile::load(&Assets::folder(folder()), path))
}

fn build(path: &str) -> Result<Simulation> {
    let rules =
        Rules::new().plugin(Maps::new().without_classes()).grid::<Tile>().grid::<TileShape>();
    Ok(load(path)?.to_level().build(rules)?)
}

#[test]
fn every_level_of_every_map_builds() -> Result {
    let mut count = 0;
    for editor in ["tiled", "ldtk"] {
        for entry in folder().join(editor).read_dir().expect("the folder is there") {
            let path =
                format!("{editor}/{}", entry.expect("it can be listed").file_name().display());
            if path.ends_with(".tmx") || path.ends_with(".ldtk") {
                for level in load(&path)?.levels() {
                    assert!(Tiles::of(build(level)?.world())?.layers().count() > 0, "{level}");
                    count += 1;
                }
            }
        }
    }
    assert_eq!(count, 15);
    Ok(())
}

#[test]
fn one_map_in_three_encodings_has_the_same_cells() -> Result {
    let cells = |name| -> Result<Vec<_>> {
        Ok(Tiles::of(build(&format!("tiled/tiled_{name}.tmx"))?.world())?
            .cells(LayerId(0))
            .collect())
    };
    let csv = cells("csv")?;
    assert!(csv.len() > 100);
    assert_eq!(cells("base64_zlib")?, csv);
    assert_eq!(cells("base64_external")?, csv);
    Ok(())
}

#[test]
fn flips_and_templates_are_as_in_the_editor() -> Result {
    let flipped = build("tiled/tiled_flipped.tmx")?;
    let tiles = Tiles::of(flipped.world())?;
    let flips = |x, y| {
        tiles.pieces(tiles.cell(LayerId(0), IVec2::new(x, y))).next().map(|piece| piece.flips)
    };
    assert_eq!(flips(1, 1), Some(Flips { vertical: true, ..Flips::NONE }));
    assert_eq!(flips(0, 0), Some(Flips { horizontal: true, ..Flips::NONE }));
    assert_eq!(flips(1, 0), Some(Flips { diagonal: true, ..Flips::NONE }));

    let templated = build("tiled/tiled_object_template.tmx")?;
    let tiles = Tiles::of(templated.world())?;
    let wide = tiles.decorations().nth(2).ok_or("there are five")?;
    assert_eq!((wide.corner, wide.size.x, wide.tile.index), (DVec2::new(0.0, 1.0), 2.0, 44));
    Ok(())
}

#[test]
fn an_int_grids_walls_are_solid_and_their_shadows_are_not() -> Result {
    let sim = build("ldtk/Typical_TopDown_example.ldtk")?;
    let tiles = Tiles::of(sim.world())?;
    let walls = tiles.cells(tiles.find_layer("Collisions")?).count();
    assert!(walls > 100);
    assert_eq!(
        sim.world().grid::<Tile>()?.iter().filter(|tile| **tile == Tile::WALL).count(),
        walls
    );
    assert_eq!(
        sim.world().grid::<TileShape>()?.iter().filter(|shape| **shape == TileShape::Full).count(),
        walls
    );
    Ok(())
}
