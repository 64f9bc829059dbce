//! Levels as editors and packers really write them, and the files that they name.

use serde_json::{Value as Json, json};
use tickwright_core::math::{DVec3, Transform, Vec3};
use tickwright_scene::{Assets, Ray, Scene, Visual};

use crate::rig::*;

#[derive(Class, Default)]
struct Ball {
    transform: Transform,
    visual: Visual,
}

#[cfg(feature = "physics")]
#[derive(Class, Default)]
struct Floor {
    collider: tickwright_physics::Collider,
}

fn rules() -> Rules {
    let rules = Rules::new().plugin(Scenery::plugin).class::<Ball>();
    #[cfg(feature = "physics")]
    let rules = rules.plugin(tickwright_physics::Physics::new()).class::<Floor>();
    rules
}

/// `yard.toml`, and `yard.gltf` with these nodes. Its one mesh is a flat triangle, quantised to 200 steps.
fn assets(level: &str, nodes: &Json) -> Assets {
    let scene = json!({
        "asset": { "version": "2.0" },
        "nodes": nodes,
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5121, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 9 }],
        "buffers": [{ "uri": "yard.bin", "byteLength": 9 }],
    });
    let files: [(_, &[u8]); 3] = [
        ("yard.toml", format!("name = 'yard'\n{level}").leak().as_bytes()),
        ("yard.gltf", scene.to_string().leak().as_bytes()),
        ("yard.bin", &[0, 0, 200, 200, 0, 200, 0, 0, 0]),
    ];
    Assets::embedded(&files).run_on(block_on)
}

/// The node that gltfpack gives the mesh to, which makes it 2 metres wide about its origin.
fn carrier() -> Json {
    json!({ "mesh": 0, "translation": [-1, 0, -1], "scale": [0.01, 0.01, 0.01] })
}

fn build(assets: &Assets, path: &str) -> Result<Simulation> {
    Ok(block_on(read_level(assets, path))?.build(rules())?)
}

#[test]
fn a_marker_is_one_whatever_unseen_characters_are_around_its_name() -> Result {
    let names = [" @Ball", "@Ball ", "\t@Ball.001", "\u{a0}@ Ball", "\u{feff}@Ball", "me@Ball"];
    let nodes = names.map(|name| json!({ "name": name }));
    assert_eq!(build(&assets("", &json!(nodes)), "yard.gltf")?.world().entity_count(), 5);
    Ok(())
}

#[test]
fn a_packed_marker_has_its_mesh_which_moves_with_it() -> Result {
    let marker = json!({ "name": "@Ball", "translation": [5, 0, 0], "children": [0], "extras": { "id": "ball" } });
    let assets = assets("", &json!([carrier(), marker]));
    let engine = Engine::boot(None, rules(), options().assets(assets))?;
    block_on(engine.start())?;
    block_on(engine.transition("yard.gltf"))?;
    let ball = engine.with_simulation(|sim| -> Result<_> {
        let ball = sim.world().find("ball").unwrap();
        assert_eq!(sim.world().get(ball), Some(&Transform::at(DVec3::X * 5.0)));
        sim.world_mut().insert(ball, Transform::IDENTITY).map(|()| ball)
    })??;
    engine.frame(0.0)?;
    engine.with_scene(|scene: &mut Scene| {
        assert_eq!(
            scene.pick(Ray::new(DVec3::new(-0.5, 1.0, 0.5), DVec3::NEG_Y)).unwrap().entity,
            Some(ball)
        );
        let [least, greatest] = scene.bounds().unwrap().map(|corner| corner.as_vec3());
        assert!(
            least.abs_diff_eq(Vec3::new(-1.0, 0.0, -1.0), 1e-5)
                && greatest.abs_diff_eq(-least, 1e-5)
        );
    })
}

#[test]
#[cfg(feature = "physics")]
fn a_packed_solid_marker_has_a_collider_of_the_size_that_it_was_modelled() -> Result {
    use tickwright_physics::{Body, Collider};

    let marker = json!({ "name": "@Floor", "children": [0], "extras": { "solid": "mesh" } });
    let mut sim = build(&assets("", &json!([carrier(), marker])), "yard.gltf")?;
    let mut drop_at = |x, z| {
        sim.spawn((Transform::at(DVec3::new(x, 0.3, z)), Body::dynamic(), Collider::ball(0.1)))
    };
    let balls = [drop_at(-0.5, 0.5)?, drop_at(2.0, 3.0)?];
    sim.run_ticks(60)?;
    let [over, beside] =
        balls.map(|ball| sim.world().get::<Transform>(ball).unwrap().translation.y);
    assert!((over - 0.1).abs() < 0.02 && beside < -1.0, "{over}, {beside}");
    Ok(())
}

#[test]
fn a_misspelt_model_or_asset_is_an_error_with_or_without_an_engine() -> Result {
    let nodes = json!([{ "name": "stone", "mesh": 0 }]);
    let ball =
        |path: &str| format!("[[spawn]]\nclass = 'Ball'\nstate.visual.form.Asset = '{path}'");
    for (level, words) in [
        (ball("yrad.gltf"), ["yrad.gltf", "did you mean `yard.gltf`"]),
        (ball("yard.gtlf"), ["yard.gtlf", "did you mean `yard.gltf`"]),
        (ball("yard.gltf#stnoe"), ["yard.gltf#stnoe", "did you mean `stone`"]),
        ("assets = ['yrad.gltf']".into(), ["yrad.gltf", "did you mean `yard.gltf`"]),
        ("assets = ['yard.bni']".into(), ["yard.bni", "did you mean `yard.bin`"]),
    ] {
        let assets = assets(&level, &nodes);
        assert_says(build(&assets, "yard.toml"), &words);
        let engine = Engine::boot(None, rules(), options().assets(assets))?;
        assert_says(block_on(engine.load_level("yard.toml")), &words);
    }
    for path in ["yard.gltf", "yard.gltf#stone", "a name for the game`s own supplier"] {
        build(&assets(&ball(path), &nodes), "yard.toml")?;
    }
    Ok(())
}
