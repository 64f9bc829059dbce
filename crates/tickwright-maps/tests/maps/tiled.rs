use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use tickwright_core::math::{DVec2, IVec2, UVec2, Vec2};
use tickwright_files::Level;
use tickwright_scene::Colour;
use tickwright_tiles::{LayerId, LayerKind, TileOutlines, Tiles};

use super::*;

const KEEP: &str = "maps/keep.tmx";

/// A map of 2 by 2 cells with these attributes and this content.
pub fn small_map(attributes: &str, content: &str) -> Files {
    let map = format!(
        "<map width='2' height='2' tilewidth='16' tileheight='16' {attributes}>\n\
         <tileset firstgid='1' source='tiles/rock.tsx'/>\n{content}\n</map>"
    );
    Files::default().with("small.tmx", map)
}

pub fn packed_layer(compression: &str, bytes: &[u8]) -> Files {
    let data = format!(
        "<data encoding='base64' compression='{compression}'>\n {}\n</data>",
        STANDARD.encode(bytes)
    );
    small_map("", &format!("<layer width='2' height='2'>{data}</layer>"))
}

pub fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn layers_have_what_their_groups_say() -> Result {
    let sim = Files::default().build(KEEP)?;
    let tiles = Tiles::of(sim.world())?;
    assert_eq!(tiles.map().background, Some([0x10, 0x20, 0x30, 255]));
    let orders =
        Vec::from_iter(tiles.layers().map(|(_, layer)| (layer.name.as_str(), layer.order)));
    assert_eq!(orders, [("sky", -2), ("ground", -1), ("people", 0), ("roof", 1)]);

    let id = tiles.find_layer("above/roof")?;
    let roof = tiles.layer(id).ok_or("it was found")?;
    assert_eq!((roof.origin, roof.opacity, roof.is_visible), (DVec2::new(1.0, -1.0), 0.25, false));
    assert_eq!(roof.tint, [255, 128, 128, 255]);
    assert!(tiles.cells(id).map(|(at, _)| at).eq([IVec2::new(1, 2)]));

    let sky = tiles.layer(LayerId(0)).ok_or("it is the first")?;
    let LayerKind::Image(backdrop) = &sky.kind else { panic!("it is an image") };
    assert_eq!((sky.origin, sky.parallax), (DVec2::new(1.0, -1.0), Vec2::new(0.5, 1.0)));
    assert_eq!(
        (&*backdrop.picture.image, backdrop.picture.colour_key),
        ("tiles/rock.png", Some([255, 0, 255]))
    );

    let water = tiles.find_tile("water")?;
    let set = tiles.tile_set(water).ok_or("it was found")?;
    assert_eq!([0, 99, 100, 399, 400].map(|time| set.frame(water.index, time)), [2, 2, 3, 3, 2]);
    assert!(tiles.decorations().map(|decoration| decoration.corner).eq([DVec2::new(3.0, 0.0)]));
    Ok(())
}

#[test]
fn objects_spawn_classes_with_their_properties_over_their_templates() -> Result {
    let sim = Files::default().build(KEEP)?;
    let world = sim.world();
    assert_eq!((world.name(), sim.rate().tick_seconds()), ("keep", 1.0 / 30.0));
    assert_eq!(world.resource::<Terms>()?.battle_time, 90);

    let captain = world.find("captain").ok_or("its name is its id")?;
    assert_eq!(place(world, captain)?, [1.5, 1.0]);
    assert_eq!(world.require::<Health>(captain)?, &Health { points: 7, most: 20 });
    assert_eq!(world.require::<Mood>(captain)?, &Mood::Angry);
    assert!(world.tagged("café").eq([captain]));
    let sprite = world.require::<Sprite>(captain)?;
    assert_eq!(
        (&*sprite.sheet, sprite.frame, sprite.size),
        ("tiles/rock.png#part=16x16+0+32", 0, Some(Vec2::new(1.0, 2.0)))
    );
    assert_eq!(sprite.colour, Colour::rgb(255, 0, 0).with_alpha(128));

    let route = world.require::<Route>(captain)?.0.ok_or("it has a route")?;
    let points = Vec::from_iter(world.require::<Area>(route)?.points(world.require(route)?));
    assert_eq!(points, [[0.5, 2.5, 0.0], [2.5, 2.5, 0.0], [2.5, 1.5, 0.0]].map(DVec3::from));

    // Two have this name, so it is a tag. Their class, and the first one's gold, are their tile's.
    let chests = Vec::from_iter(world.tagged("chest"));
    assert_eq!(
        Vec::from_iter(chests.iter().filter_map(|chest| world.get::<Gold>(*chest))),
        [&Gold(3), &Gold(50)]
    );
    assert!(world.require::<Sprite>(chests[0])?.flip_x);

    let stairs = world.find("stairs").ok_or("its name is its id")?;
    assert_eq!(world.require::<Exit>(stairs)?.level, "maps/cellar.tmx");
    assert_eq!(place(world, stairs)?, [2.5, 2.0]);
    let (area, transform) = (world.require::<Area>(stairs)?, world.require(stairs)?);
    assert!(area.contains(transform, DVec3::new(2.5, 1.1, 0.0)));
    assert!(!area.contains(transform, DVec3::new(3.2, 2.0, 0.0)));
    Ok(())
}

#[test]
fn json_gives_the_same_world_as_xml() -> Result {
    assert_eq!(
        Files::default().build("maps/keep.tmj")?.hash(),
        Files::default().build(KEEP)?.hash()
    );
    Ok(())
}

#[test]
fn files_read_alike_however_they_were_saved() -> Result {
    let saved_as: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.replace('é', "e\u{301}").into(),
        |text| text.replace("../tiles/", "..\\tiles\\").into(),
    ];
    let hash = Files::default().build(KEEP)?.hash();
    for save in saved_as {
        let paths = [KEEP, "maps/keep.tmj", "tiles/rock.tsx", "tiles/guard.tx"];
        let files = paths.iter().fold(Files::default(), |files, path| {
            files.with(path, save(&Files::default().text(path)))
        });
        assert_eq!([files.build(KEEP)?.hash(), files.build("maps/keep.tmj")?.hash()], [hash; 2]);
    }
    Ok(())
}

#[test]
fn every_encoding_gives_the_same_cells() -> Result {
    let raw = [1_u32, 0, 3, 0x8000_0004].map(u32::to_le_bytes).concat();
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(&raw).unwrap();
    // A frame of one segment with 16 bytes, in one last block that is not compressed.
    let zstd = [&[0x28, 0xb5, 0x2f, 0xfd, 0x20, 16, 16 << 3 | 1, 0, 0], &raw[..]].concat();
    let layer = |data: &str| small_map("", &format!("<layer width='2' height='2'>{data}</layer>"));

    let hash = layer("<data encoding='csv'>1,0,\n3,2147483652</data>").build("small.tmx")?.hash();
    for files in [
        layer("<data><tile gid='1'/><tile/><tile gid='3'/><tile gid='2147483652'/></data>"),
        packed_layer("", &raw),
        packed_layer("zlib", &zlib(&raw)),
        packed_layer("gzip", &gzip.finish().unwrap()),
        packed_layer("zstd", &zstd),
    ] {
        assert_eq!(files.build("small.tmx")?.hash(), hash);
    }
    Ok(())
}

#[test]
fn an_infinite_map_starts_at_what_is_painted_and_keeps_only_that() -> Result {
    let chunks = "<layer width='2' height='2'><data encoding='csv'>\
        <chunk x='-16' y='1000000' width='2' height='1'>0,1</chunk>\
        <chunk x='5000000' y='-16' width='1' height='1'>2</chunk></data></layer>\
        <layer width='2' height='2'><data encoding='csv'/></layer>\
        <objectgroup><object id='1' name='start' x='-232' y='16000008'><point/></object></objectgroup>";
    let files = small_map("infinite='1'", chunks);
    let sim = files.load("small.tmx")?.to_level().build(Rules::new().plugin(Maps::new()))?;
    let tiles = Tiles::of(sim.world())?;
    assert_eq!((tiles.map().size, tiles.chunk_count()), (UVec2::new(5_000_016, 1_000_017), 2));
    assert!(
        tiles
            .cells(LayerId(0))
            .map(|(at, _)| at)
            .eq([IVec2::ZERO, IVec2::new(5_000_015, 1_000_016)])
    );
    assert_eq!(place(sim.world(), sim.world().find("start").ok_or("it has a name")?)?, [0.5, 0.5]);

    let error = files.build("small.tmx").err().ok_or("it is too large for a grid")?;
    assert!(
        error.message().starts_with("small.tmx:1:1: the map needs a grid of 5000016 by"),
        "{error}"
    );
    Ok(())
}

#[test]
fn tiles_feed_paths_and_collision_with_their_flips() -> Result {
    let sim = Files::default().build(KEEP)?;
    assert_eq!(costs(sim.world())?, ["0111", "1511", "0011"]);
    let shapes = sim.world().grid::<TileShape>()?;
    assert_eq!(shapes.get(0, 2), Some(&TileShape::Full));
    for (x, peak) in [(0, Vec2::ONE), (1, Vec2::Y)] {
        let Some(TileShape::Outline(number)) = shapes.get(x, 0) else { panic!("it is a slope") };
        let polygons = &sim.world().resource::<TileOutlines>()?.0[usize::from(*number)].polygons;
        assert_eq!(polygons.concat().len(), 3);
        assert!([Vec2::ZERO, Vec2::X, peak].iter().all(|corner| polygons[0].contains(corner)));
    }
    Ok(())
}

#[test]
fn shapes_in_a_layer_of_collisions_are_solid() -> Result {
    let shapes = "<objectgroup name='Collisions'><object id='1' x='0' y='16' width='32' height='16'/></objectgroup>\
        <objectgroup name='notes'><object id='2' x='0' y='0' width='16' height='16'/></objectgroup>";
    assert_eq!(costs(small_map("", shapes).build("small.tmx")?.world())?, ["11", "00"]);
    Ok(())
}

#[test]
fn a_level_counts_for_more_than_its_map_and_lends_it_prefabs() -> Result {
    let text = "name = 'fort'\nscene = 'maps/keep.tmx'\ntick_rate = 20\n\
        resources.Terms.battle_time = 5\nresources.Footing = { open = ['brick'], costs.water = 3 }\n\
        prefabs.Hoard = { class = 'Chest', tags = ['rich'] }\n[[spawn]]\nclass = 'Chest'\nid = 'captain'";
    let files = Files::default().replacing(KEEP, "gid=\"20\"", "gid=\"20\" type=\"Hoard\"");
    let mut level = Level::parse(text, "fort.toml")?;
    files.load(KEEP)?.add_to(&mut level);
    let sim = level.build(rules_with(Maps::new()))?;
    let world = sim.world();
    assert_eq!((sim.rate().tick_seconds(), world.resource::<Terms>()?.battle_time), (0.05, 5));
    assert_eq!(costs(world)?, ["1111", "1311", "0011"]);
    assert_eq!(
        Vec::from_iter(world.tagged("rich").filter_map(|chest| world.get::<Gold>(chest))),
        [&Gold(50)]
    );
    assert_eq!(world.tagged("captain").count(), 1);
    Ok(())
}

#[test]
fn a_tool_with_no_classes_gets_every_picture() -> Result {
    let rules = Rules::new().plugin(Maps::new().without_classes());
    let files = Files::default().replacing(KEEP, "cellar.tmx", "/cellar.tmx").replacing(
        KEEP,
        "id=\"3\" x",
        "id=\"33\" x",
    );
    let sim = files.load(KEEP)?.to_level().build(rules)?;
    assert_eq!((sim.world().entity_count(), Tiles::of(sim.world())?.decorations().count()), (0, 4));
    Ok(())
}

#[test]
fn a_sprite_is_cut_from_wherever_its_tile_is() -> Result {
    let content = "<tileset firstgid='100' name='props' tilewidth='20' tileheight='20' objectalignment='top'>\
        <tile id='7' x='27' y='43' width='20' height='10'><image source='tiles/rock.png'/></tile></tileset>\
        <objectgroup><object id='1' name='box' type='Chest' gid='107' x='16' y='0'/></objectgroup>";
    let files = small_map("", content);
    let sim = files.build("small.tmx")?;
    let entity = sim.world().find("box").ok_or("it has a name")?;
    assert_eq!(place(sim.world(), entity)?, [1.0, 2.0 - 5.0 / 16.0]);

    let sprite = sim.world().require::<Sprite>(entity)?;
    assert_eq!((&*sprite.sheet, sprite.frame), ("tiles/rock.png#part=20x10+27+43", 0));
    let loaded = pollster::block_on(Assets::new(files).load_sheet(&sprite.sheet))?;
    assert_eq!(loaded.sheet().map(|sheet| sheet.frame_size()), Some(UVec2::new(20, 10)));
    Ok(())
}
