use tickwright_core::math::{DVec2, IVec2, UVec2, Vec2};
use tickwright_tiles::{GridLayout, LayerId, LayerKind, Tiles};

use super::*;

#[test]
fn a_level_is_found_by_its_name_with_or_without_its_worlds() -> Result {
    let files = Files::default();
    assert_eq!(
        files.load("world.ldtk")?.levels(),
        ["world.ldtk#Above/Yard", "world.ldtk#Below/Cellar"]
    );
    for (path, name) in [
        ("world.ldtk", "Yard"),
        ("world.ldtk#Cellar", "Cellar"),
        ("world.ldtk#Below/Cellar", "Cellar"),
    ] {
        assert_eq!(files.build(path)?.world().name(), name);
    }
    assert_eq!(Tiles::of(files.build("world.ldtk#Cellar")?.world())?.map().size, UVec2::splat(2));
    Ok(())
}

#[test]
fn rules_read_an_int_grids_values_and_its_tiles_are_stacked() -> Result {
    let sim = Files::default().build("world.ldtk")?;
    let tiles = Tiles::of(sim.world())?;
    let names = ["Background image", "Terrain", "Terrain tiles", "Pebbles", "People"];
    assert!(tiles.layers().map(|(_, layer)| &layer.name).eq(names));

    assert_eq!(tiles.map().properties.text("neighbours.s.0"), Some("world.ldtk#Below/Cellar"));

    let terrain = tiles.find_layer("Terrain")?;
    assert_eq!(tiles.tile(terrain, IVec2::new(1, 0)).map(|tile| tile.index), Some(2));
    let mud = tiles.info_at(terrain, DVec3::new(1.5, 0.5, 0.0)).ok_or("there is mud")?;
    assert!(mud.class == "mud" && mud.properties.is("wet"));
    let pebble = tiles
        .info_at(tiles.find_layer("Pebbles")?, DVec3::new(2.7, 1.7, 0.0))
        .ok_or("there is one")?;
    assert_eq!(
        (pebble.properties.text("sound"), pebble.properties.integer("weight")),
        (Some("crunch"), Some(2))
    );

    let painted = tiles.find_layer("Terrain tiles")?;
    let pieces = |x| Vec::from_iter(tiles.pieces(tiles.cell(painted, IVec2::new(x, 1))));
    let [back, front] = pieces(0)[..] else { panic!("there are two") };
    assert!(back.flips.horizontal);
    assert_eq!((front.offset, front.opacity), (Vec2::new(4.0, -2.0), 0.5));
    // The next cell's tile was painted later, and covers the one that reaches into it.
    assert_eq!([back.depth, front.depth, pieces(1)[0].depth], [0, 1, 2]);

    let background = tiles.layer(LayerId(0)).ok_or("it is the first")?;
    let LayerKind::Image(backdrop) = &background.kind else { panic!("it is an image") };
    assert_eq!((background.origin, backdrop.size), (DVec2::ZERO, DVec2::new(3.0, 2.0)));
    Ok(())
}

#[test]
fn the_finest_layer_that_is_solid_gives_the_grids_their_cells() -> Result {
    let level = Files::default().load("world.ldtk")?.to_level();
    let sim = level.build(rules_with(Maps::new().cost("wet", 4)))?;
    assert_eq!(sim.world().resource::<GridLayout>()?.tile_size, 0.5);
    assert_eq!(costs(sim.world())?, ["001110", "001111", "114411", "114411"]);
    assert_eq!(
        costs(level.build(rules_with(Maps::new().open("Pebbles")))?.world())?,
        ["011", "111"]
    );
    Ok(())
}

#[test]
fn entities_spawn_classes_with_their_fields() -> Result {
    let sim = Files::default().build("world.ldtk")?;
    let world = sim.world();
    assert_eq!(world.resource::<Terms>()?.battle_time, 45);

    let guard = world.tagged("actor").next().ok_or("it has its definition's tags")?;
    assert_eq!(place(world, guard)?, [1.5, 1.0]);
    assert_eq!(world.require::<Health>(guard)?, &Health { points: 4, most: 0 });
    assert_eq!(world.require::<Mood>(guard)?, &Mood::Angry);
    assert_eq!(
        world.require::<Patrol>(guard)?.0,
        [DVec3::new(0.5, 1.5, 0.0), DVec3::new(2.5, 0.5, 0.0)]
    );
    let sprite = world.require::<Sprite>(guard)?;
    assert_eq!(
        (&*sprite.sheet, sprite.frame, sprite.size),
        ("tiles/rock.png#part=16x16+16+32", 0, Some(Vec2::ONE))
    );

    let stairs = world.require::<Route>(guard)?.0.ok_or("it refers to them")?;
    assert_eq!(world.require::<Exit>(stairs)?, &Exit::to("world.ldtk#Below/Cellar").at("c3"));
    assert_eq!((place(world, stairs)?, world.get::<Sprite>(stairs)), ([2.5, 1.5], None));
    Ok(())
}

const YARD: &str = "world/Yard.ldtkl";

#[test]
fn a_project_with_one_world_takes_its_name_too() -> Result {
    let project = r#"{ "defaultGridSize": 16, "defs": {}, "worlds": [],
        "levels": [{ "identifier": "Hall", "pxWid": 16, "pxHei": 16, "layerInstances": [] }] }"#;
    let files = Files::default().with("one.ldtk", project);
    assert_eq!(files.load("one.ldtk#World/Hall")?.levels(), ["one.ldtk#Hall"]);
    Ok(())
}

#[test]
fn tiles_whose_set_is_lost_are_a_mistake() {
    let no_image = |name: &str| {
        let old = format!(r#""{name}", "relPath": "tiles/rock.png""#);
        Files::default().replacing("world.ldtk", &old, &format!(r#""{name}", "relPath": null"#))
    };
    let no_set = |uid: u32| {
        let old = format!(r#""__tilesetDefUid": {uid}"#);
        Files::default().replacing(YARD, &old, r#""__tilesetDefUid": null"#)
    };
    let icons_lost = Files::default().replacing("world.ldtk", r#""LdtkIcons""#, "null");
    for (files, line, cause) in [
        (no_image("Small"), 19, r#"the tile set "Small" has no image"#),
        (no_image("Rock"), 21, r#"the tile set "Rock" has no image"#),
        (icons_lost, 15, r#"the tile set "Icons" has no image"#),
        (no_set(21), 19, r#"the layer "Pebbles" has tiles, and no tile set"#),
        (no_set(20), 23, r#"the layer "Terrain" has tiles, and no tile set"#),
    ] {
        bad_input::assert_refused(&files, "world.ldtk", &format!("{YARD}:{line}:"), cause);
    }
}

#[test]
fn a_picture_has_its_pivot_on_its_entitys() -> Result {
    // The guard is a unit wide and two high, with its pivot at its feet, and its picture is a square.
    let level = Files::default().load("world.ldtk")?.to_level();
    let sim = level.build(rules_with(Maps::new()))?;
    let guard = sim.world().find("a1").ok_or("that is its iid")?;
    assert_eq!(sim.world().require::<Sprite>(guard)?.anchor, Some(Vec2::new(0.5, 1.0)));

    // The stairs have only a colour, which a game does not show.
    let sim = level.build(rules_with(Maps::new().ignore("Guard").ignore("Stairs")))?;
    let corners = Vec::from_iter(Tiles::of(sim.world())?.decorations().map(|own| own.corner));
    assert_eq!(corners, [DVec2::new(1.0, 0.0)]);
    Ok(())
}

#[test]
fn an_enums_value_can_be_in_any_of_the_editors_styles() -> Result {
    for value in ["FastAsleep", "Fast_asleep", "fast_asleep", "FAST_ASLEEP", "fastAsleep"] {
        let sim = Files::default().replacing(YARD, "Angry", value).build("world.ldtk")?;
        let guard = sim.world().find("a1").ok_or("that is its iid")?;
        assert_eq!(sim.world().require::<Mood>(guard)?, &Mood::FastAsleep);
    }
    Ok(())
}
