//! The tool, on the files of a game whose code it does not have.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tickwright::Recording;
use tickwright::prelude::*;

#[derive(State, Clone, Default)]
struct Height {
    metres: f32,
}
#[derive(Class, Default)]
struct Kite {
    height: Height,
}

/// One fingerprint, but a gust in tick 5 on one machine.
fn rules(gust: f32) -> Rules {
    Rules::new().game("kites").class::<Kite>().each(
        move |_: Entity, height: &mut Height, tick: Tick| {
            height.metres += if tick.number() == 5 { gust } else { 1.0 };
        },
    )
}

/// Writes `NAME.save` and `NAME.replay`, and gives the last hash.
fn fly(folder: &Path, name: &str, gust: f32) -> String {
    let mut sim = Simulation::new("beach\u{1b}[2J", TickRate::hz(30), rules(gust)).unwrap();
    sim.spawn((Kite::default(), Id::new("red"))).unwrap();
    let recorder =
        Recording::new().to_file(folder.join(format!("{name}.replay")), &mut sim).unwrap();
    sim.run_ticks(10).and_then(|_| recorder.finish(&mut sim)).unwrap();
    Save::new(&mut sim).write(folder.join(format!("{name}.save"))).unwrap();
    sim.hash().to_string()
}

/// What it prints, on standard error if it exits with 2.
#[track_caller]
fn run(folder: &Path, line: &str, code: i32) -> String {
    let mut tool = Command::new(env!("CARGO_BIN_EXE_tickwright"));
    let output = tool.args(line.split(' ')).current_dir(folder).output().unwrap();
    assert_eq!(output.status.code(), Some(code), "{output:?}");
    let text = String::from_utf8(if code == 2 { output.stderr } else { output.stdout }).unwrap();
    assert!(!text.contains('\u{1b}') && (!line.contains("--json") || text.lines().count() == 1));
    text
}

fn json(folder: &Path, line: &str, code: i32) -> Value {
    serde_json::from_str(&run(folder, &format!("{line} --json"), code)).unwrap()
}

#[test]
fn inspect_describes_a_save_and_a_replay() {
    let folder = tempfile::tempdir().unwrap();
    let (hash, folder) = (fly(folder.path(), "a", 1.0), folder.path());
    for kind in ["save", "replay"] {
        let report = json(folder, &format!("inspect a.{kind}"), 0);
        let expected = json!({ "kind": kind, "game": "kites", "tick": 10, "entities": 1, "hash": hash, "tick_rate": 30.0 });
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(&report[key], value));
        assert!(run(folder, &format!("inspect a.{kind}"), 0).contains(&hash));
    }
}

#[test]
fn the_whole_state_is_printed_as_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let (hash, folder) = (fly(folder.path(), "a", 1.0), folder.path());
    let printed = Save::from_bytes(run(folder, "inspect a.save --state", 0).as_bytes()).unwrap();
    assert_eq!(printed.restore(rules(1.0)).unwrap().hash().to_string(), hash);
    assert_eq!(
        json(folder, "inspect a.save --state", 0)["state"]["entities"]["0"]["component:Height"]["metres"],
        10.0
    );
}

#[test]
fn diff_names_the_field_and_for_replays_the_tick() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    [("a", 1.0), ("same", 1.0), ("b", 1.5)]
        .into_iter()
        .for_each(|(name, gust)| _ = fly(folder, name, gust));
    for kind in ["save", "replay"] {
        assert_eq!(json(folder, &format!("diff a.{kind} same.{kind}"), 0)["same"], true);
        let line = format!("diff a.{kind} b.{kind}");
        assert!(
            run(folder, &line, 1)
                .contains("red (Kite), component `Height.metres`: 10.0 against 10.5")
        );
        let report = json(folder, &line, 1);
        let expected = json!([{
            "entity": 0, "id": "red", "class": "Kite", "subject": "component", "name": "Height",
            "path": ["metres"], "field": "Height.metres", "left": 10.0, "right": 10.5,
        }]);
        assert_eq!(
            (&report["differences"], report["first_bad_tick"].as_u64()),
            (&expected, (kind == "replay").then_some(5))
        );
    }
}

#[test]
fn inspect_and_diff_print_no_secret_unless_they_are_asked_to() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (name, seed, key) in [("a", 3_141_592_653u32, 211), ("b", 2_718_281_828, 199)] {
        let setup = Setup::new(TickRate::hz(30), rules(1.0).secrets()).seed(seed);
        let mut sim = setup.build("beach")?;
        sim.world_mut().insert_resource(tickwright::net::Secrets::with_key([key; 32]))?;
        sim.run_ticks(1)?;
        let recorder = Recording::new().to_file(folder.join(format!("{name}.replay")), &mut sim)?;
        sim.run_ticks(1)?;
        recorder.finish(&mut sim)?;
        let mut checkpoint = Save::new(&mut sim);
        checkpoint.custom_mut().insert("tickwright.roster".into(), "01000000c0ffee".into());
        checkpoint.write(folder.join(format!("{name}.save")))?;
    }
    let cases: [(&str, i32, &[&str]); 4] = [
        ("inspect a.save", 0, &["3141592653", "c0ffee"]),
        ("inspect a.replay", 0, &["3141592653"]),
        ("diff a.save b.save", 1, &["3141592653", " 211 ", ":211"]),
        ("diff a.replay b.replay", 1, &["3141592653", " 211 ", ":211"]),
    ];
    for (line, code, secrets) in cases {
        let print =
            |line: &str| run(folder, line, code) + &run(folder, &format!("{line} --json"), code);
        let usual = print(line);
        assert!(secrets.iter().all(|secret| !usual.contains(secret)), "{usual}");
        let asked = print(&format!("{line} --secrets"));
        assert!(secrets.iter().all(|secret| asked.contains(secret)), "{asked}");
    }
    assert!(run(folder, "inspect a.save --state", 2).contains("`--secrets`"));
    Save::from_bytes(run(folder, "inspect a.save --state --secrets", 0).as_bytes()).map(drop)
}

#[test]
fn bad_input_exits_with_2_and_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fly(folder, "a", 1.0);
    let mut damaged = std::fs::read(folder.join("a.replay")).unwrap();
    *damaged.last_mut().unwrap() ^= 1;
    std::fs::write(folder.join("damaged"), damaged)
        .and(std::fs::write(folder.join("notes"), "hello"))
        .unwrap();
    let cases = [
        ("inspect none", "none: cannot read the file"),
        ("inspect notes", "notes: this is not a Tickwright save"),
        ("inspect damaged", "damaged: the file is damaged"),
        ("inspect a.replay --state", "--to TICK --save"),
        ("diff a.replay damaged", "damaged: the file is damaged"),
        ("diff a.save a.replay", "one is a save and the other a replay"),
        ("diff a.save", "required"),
    ];
    cases.iter().for_each(|(line, cause)| assert!(run(folder, line, 2).contains(cause), "{line}"));
}

#[test]
fn inspect_counts_a_models_parts_and_each_mesh_once() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let model = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "corners.bin", "byteLength": 48 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }] }],
        "nodes": [{ "mesh": 0 }, { "mesh": 0 }, {}],
        "skins": [{ "joints": [2] }],
    });
    std::fs::create_dir(folder.join("art")).unwrap();
    std::fs::write(folder.join("art/Kite.GLTF"), model.to_string()).unwrap();
    assert!(run(folder, "inspect art/Kite.GLTF", 2).contains("Kite.GLTF: the URI `corners.bin`"));

    std::fs::write(folder.join("art/corners.bin"), [0; 48]).unwrap();
    let expected = json!({
        "kind": "model", "nodes": 3, "meshes": 1, "triangles": 2, "animations": 0, "skins": 1,
    });
    assert_eq!(json(folder, "inspect art/Kite.GLTF", 0), expected);
    assert!(run(folder, "inspect art/Kite.GLTF", 0).contains("triangles"));
    assert!(run(folder, "inspect art/Kite.GLTF --state", 2).contains("no state"));
    assert!(run(folder, "inspect none.glb", 2).contains("none.glb: cannot read the file"));
}

#[test]
fn the_secrets_of_left_levels_are_not_printed_unless_they_are_asked_for() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let rules = rules(1.0).plugin(Campaign::new());
    let cove = || Simulation::new("cove", TickRate::hz(30), rules.clone());
    for (name, seed) in [("a", 3_141_592_653u32), ("b", 2_718_281_828)] {
        let beach = Setup::new(TickRate::hz(30), rules.clone()).seed(seed).build("beach")?;
        Save::new(&mut beach.travel_to(cove()?)?).write(folder.join(format!("{name}.save")))?;
    }
    Save::new(&mut cove()?).write(folder.join("none.save"))?;

    for line in ["diff a.save b.save --limit 0", "diff a.save none.save --limit 0"] {
        let report = json(folder, line, 1);
        let all = report["differences"].as_array().unwrap().iter();
        let of_left_levels: Vec<_> =
            all.filter(|each| each["name"] == "tickwright::campaign::LeftLevel").collect();
        assert!(!of_left_levels.is_empty(), "{report}");
        for side in of_left_levels.iter().flat_map(|each| [&each["left"], &each["right"]]) {
            assert!(side.is_null() || side == "hidden", "{side}");
        }
        assert!(!run(folder, line, 1).contains("3141592653"));
        assert!(run(folder, &format!("{line} --secrets --json"), 1).contains("3141592653"));
    }
    assert!(run(folder, "inspect a.save --state", 2).contains("`--secrets`"));
    run(folder, "inspect a.save --state --secrets", 0);
    run(folder, "inspect none.save --state", 0);
    Ok(())
}

#[test]
fn inspect_describes_a_map_whose_classes_it_does_not_have() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let map = r#"{ "type": "map", "width": 2, "height": 1, "tilewidth": 8, "tileheight": 8,
        "tilesets": [{ "firstgid": 1, "source": "../rock.tsx" }],
        "layers": [{ "type": "tilelayer", "name": "ground", "width": 2, "height": 1, "data": [0, 1] },
            { "type": "objectgroup", "name": "people", "objects": [{ "id": 1, "type": "Troll" }] }] }"#;
    std::fs::create_dir(folder.join("maps")).unwrap();
    std::fs::write(folder.join("maps/cave.json"), map).unwrap();
    assert!(run(folder, "inspect maps/cave.json", 2).contains("maps/cave.json:2:49: rock.tsx"));

    std::fs::write(folder.join("rock.tsx"), "<tileset><tile id='0'/></tileset>").unwrap();
    let report = json(folder, "inspect maps/cave.json", 0);
    assert_eq!([&report["kind"], &report["layers"][0]["cells"]], [&json!("map"), &json!(1)]);
    assert_eq!(report["classes"], json!({ "Troll": 1 }));
    assert_eq!(report["solid_cells"], 0);

    std::fs::write(folder.join("rock.tsx"), "<tileset><tile id='0' type='wall'/></tileset>")
        .unwrap();
    assert_eq!(json(folder, "inspect maps/cave.json", 0)["solid_cells"], 1);
}

#[test]
fn view_draws_a_sheet_and_a_map() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, red, blue) = (folder.path(), [255, 0, 0], [0, 0, 255]);
    let tiles = image::RgbImage::from_fn(8, 4, |x, _| if x < 4 { red } else { blue }.into());
    tiles.save(folder.join("tiles.png")).unwrap();
    let map = r#"<map orientation="orthogonal" width="2" height="1" tilewidth="4" tileheight="4">
        <tileset firstgid="1" name="a" tilewidth="4" tileheight="4" tilecount="2" columns="2">
            <image source="tiles.png" width="8" height="4"/>
            <tile id="1"><animation><frame tileid="1" duration="500"/><frame tileid="0" duration="500"/></animation></tile>
        </tileset>
        <layer name="ground" width="2" height="1"><data encoding="csv">2,1</data></layer>
    </map>"#;
    std::fs::write(folder.join("a.tmx"), map).unwrap();
    let pixel_of = |line: &str, x| {
        let report = json(folder, &format!("view {line} --screenshot shot.png --size 64x32"), 0);
        assert_eq!(report["draw_calls"], 2);
        image::open(folder.join("shot.png")).unwrap().into_rgb8()[(x, 16)].0
    };
    assert_eq!([pixel_of("a.tmx", 31), pixel_of("a.tmx --time 0.5", 31)], [blue, red]);
    assert_eq!(pixel_of("tiles.png#4x4 --animation 0-1 --time 0.1", 32), blue);
    assert!(
        run(folder, "view tiles.png#4x4 --animation walk --screenshot shot.png", 2)
            .contains("walk")
    );
    assert!(run(folder, "view a.tmx --camera 0", 2).contains("for models"));
}
