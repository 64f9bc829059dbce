//! What Tiled's objects come to.

use tickwright_core::math::UVec2;
use tickwright_files::Level;
use tickwright_scene::{Colour, Order};
use tickwright_tiles::Tiles;

use super::bad_input::assert_refused;
use super::tiled::small_map;
use super::*;

const MAP: &str = "small.tmx";

fn objects(content: &str) -> Files {
    small_map("", &format!("<objectgroup>{content}</objectgroup>"))
}

fn properties(all: &[(&str, &str, &str)]) -> String {
    let each = all.iter().map(|(name, kind, value)| {
        format!("<property name='{name}' type='{kind}' value='{value}'/>")
    });
    format!("<properties>{}</properties>", String::from_iter(each))
}

/// Gives the tile with the global id 1 some properties.
fn with_first_tile(files: Files, all: &[(&str, &str, &str)]) -> Files {
    let tile = format!("<tile id='0'>{}</tile></tileset>", properties(all));
    files.replacing("tiles/rock.tsx", "</tileset>", &tile)
}

fn build_in_level(files: &Files, more: &str) -> Result<Simulation> {
    let mut level = Level::parse(&format!("name = 'fort'\nscene = '{MAP}'\n{more}"), "fort.toml")?;
    files.load(MAP)?.add_to(&mut level);
    Ok(level.build(rules_with(Maps::new().solid("stone")))?)
}

fn named<T: State + Clone>(sim: &Simulation, id: &str) -> Option<T> {
    sim.world().get(sim.world().find(id)?).cloned()
}

#[test]
fn an_object_looks_and_plays_as_its_tile_does_in_any_kind_of_image() -> Result {
    let files = objects(
        "<object name='still' type='Guard' gid='6'/><object name='wave' type='Chest' gid='4'/>",
    );
    let files = files.with("tiles/rock.aseprite", aseprite(64)).replacing(
        "tiles/rock.tsx",
        "<tile id=\"2\"",
        "<tile id='3'",
    );
    for image in ["rock.png", "rock.aseprite"] {
        let files = files.clone().replacing("tiles/rock.tsx", "rock.png", image);
        let sim = files.build(MAP)?;
        let [still, wave] = ["still", "wave"].map(|id| named::<Sprite>(&sim, id).unwrap());
        assert_eq!(*still.sheet, format!("tiles/{image}#part=16x16+16+16"));
        assert_eq!((still.order, still.anchor), (Order::Height, None));

        let loaded = pollster::block_on(Assets::new(files).load_sheet(&wave.sheet))?;
        let sheet = loaded.sheet().ok_or("it is one")?;
        let animation = sheet.animation(&wave.animation)?;
        assert_eq!(sheet.frame_size(), UVec2::splat(16));
        assert_eq!(
            [0.05, 0.15, 0.35, 0.45].map(|seconds| animation.frame_at(seconds)),
            [0, 1, 1, 0]
        );
    }
    Ok(())
}

#[test]
fn what_is_hidden_is_not_drawn() -> Result {
    let prefab = "prefabs.Ghost = { class = 'Guard', state.sprite.sheet = 'ghost.png' }";
    for (of_layer, own, alpha) in [(1, 1, 255), (0, 1, 0), (1, 0, 0)] {
        let each = ["Guard", "Ghost", "Chest"].map(|class| {
            format!("<object name='{class}' type='{class}' gid='1' visible='{own}'/>")
        });
        let layer = format!("<objectgroup visible='{of_layer}'>{}</objectgroup>", each.concat());
        let sim = build_in_level(&small_map("", &layer), prefab)?;
        let alpha_of = |id| named::<Sprite>(&sim, id).map_or(0, |own| own.colour.to_array()[3]);
        assert_eq!(["Guard", "Ghost", "Chest"].map(alpha_of), [alpha; 3]);
        assert_eq!(named::<Sprite>(&sim, "Ghost").unwrap().sheet, "ghost.png");
    }
    Ok(())
}

#[test]
fn a_class_that_says_what_is_solid_needs_none_in_the_rules() -> Result {
    let footing = "resources.Footing = { costs.mud = 4, one_way = ['plank'] }";
    for (class, top_row) in
        [("wall", "01"), ("Collision", "01"), ("stone", "01"), ("mud", "41"), ("plank", "11")]
    {
        let shape = objects(&format!("<object type='{class}' width='16' height='16'/>"));
        let tile = objects("<object gid='1' y='16'/>").replacing(
            "tiles/rock.tsx",
            "</tileset>",
            &format!("<tile id='0' type='{class}'/></tileset>"),
        );
        for files in [shape, tile] {
            assert_eq!(costs(build_in_level(&files, footing)?.world())?, [top_row, "11"]);
        }
    }
    assert_refused(&objects("<object type='tree'/>"), MAP, "small.tmx:3:", "`Maps::ignore`");
    let sim = build_in_level(
        &objects("<object name='it' type='wall'/>"),
        "prefabs.wall.class = 'Chest'",
    )?;
    assert_eq!(named(&sim, "it"), Some(Gold(0)));
    Ok(())
}

#[test]
fn a_fence_outside_the_map_is_solid() -> Result {
    let fence = objects("<object type='wall' x='-16' y='32' width='48' height='16'/>");
    assert_eq!(costs(fence.build(MAP)?.world())?, ["011", "011", "000"]);
    Ok(())
}

#[test]
fn the_members_of_a_class_mean_the_same_in_json() -> Result {
    let sprite =
        properties(&[("colour", "color", "#80ff0000"), ("sheet", "file", "../tiles/rock.png")]);
    let orders = properties(&[
        ("target", "object", "2"),
        ("retreat", "file", "cellar.tmx"),
        ("steps", "int", "3"),
    ])
    .replace(
        "</properties>",
        "<property name='moods' propertytype='Mood' value='Calm,Angry'/></properties>",
    );
    let xml = format!(
        "<map width='2' height='2' tilewidth='16' tileheight='16'><objectgroup>\
        <object id='1' name='it' type='Prop'><properties><property name='sprite' type='class'>{sprite}</property>\
        <property name='orders' type='class'>{orders}</property></properties></object>\
        <object id='2'/><object id='3'/></objectgroup></map>"
    );
    let json = r##"{ "type": "map", "width": 2, "height": 2, "tilewidth": 16, "tileheight": 16,
        "layers": [{ "type": "objectgroup", "objects": [{ "id": 1, "name": "it", "type": "Prop", "properties": [
            { "name": "sprite", "type": "class", "value": { "colour": "#80ff0000", "sheet": "../tiles/rock.png" } },
            { "name": "orders", "type": "class",
              "value": { "target": 2, "retreat": "cellar.tmx", "steps": 3, "moods": "Calm,Angry" } }] },
            { "id": 2 }, { "id": 3 }] }] }"##;
    let files = Files::default().with("maps/a.tmx", xml).with("maps/a.tmj", json);
    let mut sim = files.build("maps/a.tmj")?;
    assert_eq!(sim.hash(), files.build("maps/a.tmx")?.hash());
    assert_eq!(named::<Sprite>(&sim, "it").unwrap().colour, Colour::rgb(255, 0, 0).with_alpha(128));
    let moods = vec![Mood::Calm, Mood::Angry];
    let target = Some(sim.world().find("object 2").ok_or("it is referred to")?);
    assert_eq!(
        named(&sim, "it"),
        Some(Orders { target, moods, retreat: Exit::to("maps/cellar.tmx"), steps: 3 })
    );
    Ok(())
}

#[test]
fn a_short_name_reaches_neither_a_sprite_nor_anything_from_a_tile() -> Result {
    let loose = [
        ("speed", "int", "40"),
        ("layer", "int", "3"),
        ("frame", "int", "5"),
        ("size", "string", "large"),
        ("scale", "int", "2"),
        ("points", "int", "9"),
    ];
    let guard = objects("<object name='it' type='Guard' gid='1'/>");
    let plain = guard.build(MAP)?;
    let inheriting = with_first_tile(guard, &loose).build(MAP)?;
    assert_eq!(named(&inheriting, "it"), Some(Health::default()));
    let own =
        objects(&format!("<object name='it' type='Prop' gid='1'>{}</object>", properties(&loose)))
            .build(MAP)?;
    for sim in [inheriting, own] {
        assert_eq!(named::<Sprite>(&sim, "it"), named(&plain, "it"));
    }
    Ok(())
}

#[test]
fn a_mistake_in_a_sprite_can_be_pointed_at() -> Result {
    let sheet = properties(&[("sprite.sheet", "file", "no.png"), ("sheet", "string", "other.png")]);
    let animation = properties(&[("animation", "string", "wlak")]);
    let content = format!(
        "<object type='Prop'>{sheet}</object>\n\
         <object type='Guard'><properties><property name='Sprite' type='class'>{animation}</property></properties></object>"
    );
    let level = objects(&content).load(MAP)?.to_level();
    for (key, text, place) in
        [("sheet", "no.png", "small.tmx:3:"), ("animation", "wlak", "small.tmx:4:")]
    {
        let [mention] = &level.mentions(key)[..] else { panic!("there is one {key}") };
        assert_eq!(mention.text(), text);
        assert!(mention.blame("it is wrong").to_string().starts_with(place));
    }
    Ok(())
}

#[test]
fn a_reference_among_properties_is_an_id() -> Result {
    let references = properties(&[("door", "object", "2"), ("key", "object", "3")]);
    let content = format!(
        "<object id='1' name='it'>{references}</object><object id='2' name='gate'/><object id='3'/>"
    );
    let sim = objects(&content).build(MAP)?;
    let own: Properties = named(&sim, "it").unwrap();
    assert_eq!([own.text("door"), own.text("key")], [Some("gate"), Some("object 3")]);
    assert!(sim.world().find("object 3").is_some());
    Ok(())
}

#[test]
fn an_id_that_is_shared_or_is_a_tiles_stops_nothing() -> Result {
    let id = [("id", "string", "grass")];
    let sim = with_first_tile(objects(&"<object gid='1'/>".repeat(2)), &id).build(MAP)?;
    assert_eq!((sim.world().entity_count(), Tiles::of(sim.world())?.decorations().count()), (0, 2));

    let sim = objects(&format!("<object type='Prop'>{}</object>", properties(&id)).repeat(2))
        .build(MAP)?;
    let items =
        Vec::from_iter(sim.world().tagged("grass").filter_map(|own| sim.world().get::<Item>(own)));
    assert_eq!(items, [&Item("grass".into()); 2]);
    Ok(())
}
