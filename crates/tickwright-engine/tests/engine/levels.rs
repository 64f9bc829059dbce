//! Levels, their scenes and their markers.

use std::path::Path;

use serde_json::json;
use tickwright_core::math::{self, DVec3, Transform, Vec3};
use tickwright_scene::{Assets, PreloadComplete};

use crate::rig::*;

#[derive(State, Clone, Default)]
struct Health {
    points: u32,
    armour: u32,
}

#[derive(Class, Default)]
struct Guard {
    transform: Transform,
    health: Health,
}

#[cfg(feature = "physics")]
#[derive(Class, Default)]
struct Floor {
    collider: tickwright_physics::Collider,
}

fn rules() -> Rules {
    let rules = Rules::new().plugin(Scenery::plugin).class::<Guard>();
    #[cfg(feature = "physics")]
    let rules = rules.plugin(tickwright_physics::Physics::new()).class::<Floor>();
    rules.each(|_: Entity, health: &mut Health| health.points += 1)
}

/// A scene with these nodes, of which the first `roots` have no parent. Its one mesh is a flat triangle.
fn write_scene(path: &Path, roots: usize, nodes: serde_json::Value) {
    let corners = [-9.0f32, 0.0, 9.0, 9.0, 0.0, 9.0, 0.0, 0.0, -9.0];
    std::fs::write(
        path.with_file_name("ground.bin"),
        corners.map(|own: f32| math::to_bits(own).to_le_bytes()).as_flattened(),
    )
    .unwrap();
    let scene = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": Vec::from_iter(0..roots) }], "nodes": nodes,
        "meshes": [{ "name": "ground", "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-9, 0, -9], "max": [9, 0, 9] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "ground.bin", "byteLength": 36 }],
    });
    std::fs::write(path, scene.to_string()).unwrap();
}

/// An engine that has started, whose assets are `keep/keep.toml`, `moor.gltf` and `void.toml`.
fn estate(diary: &Diary) -> (Engine, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let keep = folder.path().join("keep");
    std::fs::create_dir(&keep).unwrap();
    let level = "name = 'keep'\ntick_rate = 30\nscene = 'keep.gltf'\nassets = ['ground.bin']\n[[spawn]]\nclass = 'Guard'";
    std::fs::write(keep.join("keep.toml"), level).unwrap();
    std::fs::write(folder.path().join("void.toml"), "name = 'void'").unwrap();
    let extras =
        json!({ "id": "captain", "tags": "tall old", "health.points": 7, "health.armour": 2.0 });
    let nodes = json!([
        { "name": "yard", "mesh": 0 },
        { "name": "mirror", "scale": [-1, 1, 1], "children": [3] },
        { "name": "@Guard (1)", "mesh": 0 },
        { "name": "@Guard.001", "translation": [2, 0, 0], "rotation": [0, 0.70710677, 0, 0.70710677], "extras": extras },
    ]);
    write_scene(&keep.join("keep.gltf"), 3, nodes);
    write_scene(&folder.path().join("moor.gltf"), 1, json!([{ "name": "@Guard" }]));

    // Loads run at once and on this thread, where their memory can be counted.
    let assets = Assets::folder(folder.path()).run_on(block_on);
    let options = options().assets(assets).tick_rate(TickRate::hz(10));
    let engine = Engine::boot(Some(Box::new(diary.clone())), rules(), options).unwrap();
    block_on(engine.start()).unwrap();
    (engine, folder)
}

fn level(engine: &Engine) -> String {
    engine.with_simulation(|sim| sim.name().to_owned()).unwrap()
}

fn meshes(engine: &Engine) -> usize {
    let count = |scene: &mut tickwright_scene::Scene| {
        scene.nodes().filter(|(_, node)| node.mesh.is_some()).count()
    };
    engine.with_scene(count).unwrap()
}

#[test]
fn markers_spawn_entities_with_their_extras_and_face_the_right_way_under_a_mirror() -> Result {
    let (engine, _folder) = estate(&Diary::default());
    let sim = block_on(read_level(engine.assets(), "keep/keep.toml"))?.build(rules())?;
    let (world, captain) = (sim.world(), sim.world().find("captain").unwrap());
    let (health, place) = (world.require::<Health>(captain)?, world.require::<Transform>(captain)?);
    assert_eq!((world.entity_count(), health.points, health.armour), (3, 7, 2));
    assert_eq!(world.tags(captain), ["old", "tall"]);
    assert!(place.translation == DVec3::X * -2.0 && place.scale.min_element() > 0.99);
    assert!(place.forward().abs_diff_eq(Vec3::X, 1e-6));
    Ok(())
}

#[test]
fn a_level_that_is_loaded_waits_until_it_is_activated_and_is_unloaded_when_it_is_dropped() -> Result
{
    let diary = Diary::default();
    let ((engine, _folder), heard) = (estate(&diary), diary.clone());
    block_on(engine.transition("moor.gltf"))?;
    engine.frame(0.1)?;
    engine.bus().subscribe(move |event: &Event<PreloadComplete>| heard.note(event.paths.join(" ")));
    let mut keep = block_on(engine.load_level("keep/keep.toml"))?;
    engine.frame(0.1)?;
    assert_eq!(diary.read(), "draw, keep/keep.gltf keep/ground.bin, draw");
    assert_eq!(
        (level(&engine).as_str(), tick(&engine), keep.simulation().is_attached()),
        ("moor", 2, false)
    );

    let moor = engine.activate(keep)?;
    engine.frame(0.1)?;
    assert_eq!((level(&engine).as_str(), tick(&engine), meshes(&engine)), ("keep", 3, 2));
    assert!(engine.assets().loaded("moor.gltf").is_some());
    drop(moor);
    assert!(engine.assets().loaded("moor.gltf").is_none());
    Ok(())
}

#[test]
fn a_transition_that_fails_names_the_cause_and_leaves_the_old_level_running() -> Result {
    let (engine, folder) = estate(&Diary::default());
    block_on(engine.transition("void.toml"))?;
    let lacking = "name = 'bad'\nscene = 'lost.glb'\nassets = ['../up.wav']";
    std::fs::write(folder.path().join("bad.toml"), lacking).unwrap();
    assert_says(block_on(engine.transition("nowhere.toml")), &["nowhere.toml"]);
    assert_says(block_on(engine.transition("bad.toml")), &["lost.glb", "../up.wav", "asset root"]);
    for (marker, words) in [
        (json!({ "name": "@Gaurd.2" }), "did you mean `Guard`"),
        (json!({ "name": "@Guard.2", "extras": { "health.pints": 1 } }), "did you mean `points`"),
        (json!({ "name": "@Guard.2", "extras": 5 }), "must be a table"),
        (json!({ "name": "@Guard.2", "extras": { "solid": "hull" } }), "`solid`"),
    ] {
        write_scene(&folder.path().join("bad.gltf"), 1, json!([marker]));
        assert_says(block_on(engine.transition("bad.gltf")), &["bad.gltf", "rd.2", words]);
    }
    engine.frame(0.1)?;
    assert_eq!((level(&engine).as_str(), tick(&engine)), ("void", 1));

    let keep = block_on(read_level(engine.assets(), "keep/keep.toml"))?;
    assert_says(keep.build(Rules::new()).map_err(Error::from), &["Scenery::plugin"]);
    let alone = tickwright_files::Level::read(folder.path().join("keep/keep.toml"))?;
    assert_says(alone.build(rules()).map_err(Error::from), &["read_level"]);
    Ok(())
}

#[test]
fn a_save_restores_its_level_and_its_state() -> Result {
    let (engine, _folder) = estate(&Diary::default());
    block_on(engine.transition("keep/keep.toml"))?;
    engine.frame(0.1)?;
    let (save, hash) = (block_on(engine.save())?, engine.with_simulation(Simulation::hash)?);
    block_on(engine.transition("void.toml"))?;
    engine.activate(block_on(engine.load_save(&save))?)?;
    engine.frame(0.0)?;
    assert_eq!((engine.with_simulation(Simulation::hash)?, meshes(&engine)), (hash, 2));
    Ok(())
}

#[test]
fn the_scene_follows_a_simulation_that_its_driver_replaces() -> Result {
    let (engine, _folder) = estate(&Diary::default());
    block_on(engine.transition("moor.gltf"))?;
    let keep = block_on(read_level(engine.assets(), "keep/keep.toml"))?.build(rules())?;
    engine.with_simulation(|sim| sim.replace(keep))??;
    (0..3).try_for_each(|_| engine.frame(0.0))?;
    assert!(meshes(&engine) == 2 && engine.assets().loaded("moor.gltf").is_none());
    Ok(())
}

#[test]
fn a_thousand_transitions_leave_memory_flat() -> Result {
    let diary = Diary::default();
    let (engine, _folder) = estate(&diary);
    let tour = |count| {
        for path in ["keep/keep.toml", "moor.gltf"].into_iter().cycle().take(count) {
            block_on(engine.transition(path)).and_then(|()| engine.frame(0.1)).unwrap();
            diary.read();
        }
    };
    tour(10);
    let grown = allocation_counter::measure(|| tour(1000)).bytes_current;
    assert!(grown < 1000, "{grown}");
    Ok(())
}

#[test]
#[cfg(feature = "physics")]
fn a_solid_marker_has_a_collider_from_its_mesh_whose_outline_the_console_shows() -> Result {
    use tickwright_physics::{Body, Collider};

    let diary = Diary::default();
    let (engine, folder) = estate(&diary);
    let ground = json!({ "name": "@Floor", "mesh": 0, "translation": [0, 1, 0], "extras": { "solid": "mesh" } });
    write_scene(&folder.path().join("field.gltf"), 1, json!([ground]));
    block_on(engine.transition("field.gltf"))?;
    let ball = engine.with_simulation(|sim| {
        sim.spawn((Transform::at(DVec3::Y * 2.0), Body::dynamic(), Collider::ball(0.5)))
    })??;
    (0..30).try_for_each(|_| engine.frame(0.1))?;
    let height = engine.with_simulation(|sim| {
        sim.world().require::<Transform>(ball).map(|own| own.translation.y)
    })??;
    assert!((height - 1.5).abs() < 0.05, "{height}");

    diary.read();
    (0..2).try_for_each(|_| engine.command("colliders").and_then(|_| engine.frame(0.0)))?;
    assert_eq!(diary.read(), "draw with lines, draw");
    Ok(())
}

#[test]
fn a_scene_of_the_games_own_is_not_replaced_by_the_levels() -> Result {
    for frames_before in 0..2 {
        let (engine, _folder) = estate(&Diary::default());
        engine.bind(block_on(read_level(engine.assets(), "keep/keep.toml"))?.build(rules())?)?;
        (0..frames_before).try_for_each(|_| engine.frame(0.0))?;
        engine.show(tickwright_scene::Scene::new(engine.assets()))?;
        (0..3).try_for_each(|_| engine.frame(0.0))?;
        assert_eq!(meshes(&engine), 1);
    }
    Ok(())
}
