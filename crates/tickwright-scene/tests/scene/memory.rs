//! What things cost. The counter sees one thread, so these loads run on the test's own.

use allocation_counter::measure;

use crate::fixture::*;

#[test]
fn an_instance_holds_a_few_hundred_bytes_whatever_its_mesh() -> Result {
    let mut large = Gltf::triangle();
    let corners = large.floats("VEC3", &TRIANGLE.repeat(10_000));
    let large =
        large.with("/meshes/0/primitives", json!([{ "attributes": { "POSITION": corners } }]));
    let assets =
        Memory::of([("small.glb", Gltf::triangle().glb()), ("large.glb", large.glb())]).assets();
    let _files = block_on(assets.preload(["small.glb", "large.glb"], &Bus::new()))?;
    let [small, large] = ["small.glb#face", "large.glb#face"].map(|path| {
        let mut scene = Scene::new(&assets);
        let add = |_| _ = scene.instance(path, Transform::IDENTITY).unwrap();
        measure(|| (0..1000).for_each(add)).bytes_current / 1000
    });
    assert!(small == large && (1..400).contains(&small), "{small} and {large} bytes");
    Ok(())
}

#[test]
fn loading_and_dropping_a_scene_a_thousand_times_leaves_memory_flat() -> Result {
    let (assets, bus, mut sim) = (Memory::props().assets(), Bus::new(), simulation());
    for visual in [Visual::new("puppet.glb"), Visual::new("sign.glb#face"), cube()] {
        sim.spawn(Spark { visual, ..Spark::default() })?;
    }
    let visit = || -> Result {
        let _held = block_on(assets.preload(["sign.glb", "level.toml"], &bus))?;
        let mut scene = Scene::new(&assets);
        let model = block_on(scene.read("puppet.glb"))?;
        scene.instantiate(&model, Meshes::Cloned);
        scene.clone_mesh("sign.glb#face", Transform::IDENTITY)?;
        scene.prewarm::<Spark>(&Visual::new("puppet.glb"), 2);
        scene.follow(&sim);
        assert!(scene.pick(Ray::new(DVec3::Z, DVec3::NEG_Z)).is_some());
        bus.drain()
    };
    visit()?;
    let grown = measure(|| (0..1000).for_each(|_| visit().unwrap())).bytes_current;
    assert_eq!(grown, 0);
    Ok(())
}

#[test]
fn a_steady_frame_allocates_nothing_though_entities_move_and_come_and_go() -> Result {
    let (mut sim, mut scene) = (simulation(), scene());
    for _ in 0..2000 {
        sim.spawn((Transform::IDENTITY, Stride(DVec3::X), cube()))?;
    }
    let spark = || Spark { visual: Visual::new("puppet.glb"), ..Spark::default() };
    let mut last = sim.spawn(spark())?;
    for frame in 0..30 {
        sim.world_mut().despawn(last)?;
        last = sim.spawn(spark())?;
        sim.advance(0.1875)?;
        let allocations = measure(|| scene.follow(&sim)).count_total;
        assert!(frame < 5 || allocations == 0, "{allocations} in frame {frame}");
    }
    Ok(())
}

#[test]
fn a_primitive_that_changes_size_every_frame_leaves_no_meshes_behind() -> Result {
    let mut scene = scene();
    let mut pulse = |frames: std::ops::Range<u32>| {
        for frame in frames {
            let ball = Sphere { diameter: frame as f32, segments: 4 };
            scene.add(ball, Transform::IDENTITY).and_then(|node| scene.dispose(node)).unwrap();
        }
    };
    pulse(1..10);
    assert_eq!(measure(|| pulse(10..1000)).bytes_current, 0);
    Ok(())
}
