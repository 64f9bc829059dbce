//! Nodes derived from the world.

use std::sync::atomic::{AtomicU32, Ordering};

use tickwright_core::{Error, ErrorKind};

use crate::fixture::*;

fn x_of(scene: &Scene, entity: Entity) -> f64 {
    place(scene, scene.node_of(entity).unwrap()).x
}

fn node_of(scene: &Scene, entity: Entity) -> &Node {
    scene.node(scene.node_of(entity).unwrap()).unwrap()
}

#[test]
fn a_node_is_blended_every_frame_until_it_has_come_to_rest() -> Result {
    let (mut sim, mut scene) = (simulation(), scene());
    let runner = sim.spawn((at(-4.0, 0.0, 0.0), Stride(DVec3::X * 4.0), cube()))?;
    sim.run_ticks(1)?;
    let mut frame = |sim: &mut Simulation, seconds| {
        sim.advance(seconds).unwrap();
        scene.follow(sim);
        x_of(&scene, runner)
    };
    assert_eq!([0.0, 0.25, 0.0625, 0.125].map(|s| frame(&mut sim, s)), [0.0, 0.0, 1.0, 3.0]);
    sim.world_mut().remove::<Stride>(runner)?;
    assert_eq!([0.125, 0.125, 0.25].map(|s| frame(&mut sim, s)), [4.0; 3]);

    // It is where it was, but in this tick it is still arriving.
    sim.rewind_to(2)?;
    assert_eq!(frame(&mut sim, 0.0), sim.blended::<Transform>(runner).unwrap().translation.x);
    assert_ne!(frame(&mut sim, 0.0), 4.0);
    Ok(())
}

#[test]
fn a_node_follows_its_parent_even_one_with_nothing_to_show() -> Result {
    let (mut sim, mut scene) = (simulation(), scene());
    let (cart, ship) = (sim.spawn(at(10.0, 0.0, 0.0))?, sim.spawn(at(100.0, 0.0, 0.0))?);
    let load = sim.spawn((at(1.0, 0.0, 0.0), cube(), Pair::new(ChildOf, cart)))?;
    scene.follow(&sim);
    assert_eq!((x_of(&scene, load), scene.node_of(ship)), (11.0, None));

    sim.world_mut().relate(cart, ChildOf, ship)?;
    scene.follow(&sim);
    assert_eq!(x_of(&scene, load), 111.0);

    sim.world_mut().unrelate::<ChildOf>(cart, ship)?;
    sim.world_mut().relate(ship, ChildOf, load)?;
    scene.follow(&sim);
    assert_eq!((x_of(&scene, load), x_of(&scene, ship)), (11.0, 111.0));
    Ok(())
}

#[test]
fn a_renumbered_entity_keeps_its_node_and_what_is_attached() -> Result {
    let (mut sim, mut scene) = (simulation(), scene());
    let shot = || (cube(), Origin::key(&7u32));
    sim.run_ticks(1)?;
    let predicted = sim.spawn(shot())?;
    scene.follow(&sim);
    let node = scene.node_of(predicted).unwrap();
    let glow = scene.add(PointLight::default(), Transform::IDENTITY)?;
    scene.set_parent(glow, node)?;

    sim.rewind_to(0)?;
    let usurper = sim.spawn(cube())?;
    let confirmed = sim.spawn((shot(), at(3.0, 0.0, 0.0)))?;
    scene.follow(&sim);
    assert_eq!(usurper, predicted);
    assert_eq!(scene.node_of(confirmed), Some(node));
    assert_ne!(scene.node_of(usurper), Some(node));
    assert_eq!((scene.owner(glow), place(&scene, glow).x), (Some(confirmed), 3.0));
    Ok(())
}

#[test]
fn a_mesh_appears_when_it_has_loaded_and_is_held_as_long_as_the_scene() -> Result {
    let (assets, held) = Memory::props().held_assets();
    let (mut sim, mut scene) = (simulation(), Scene::new(&assets));
    let red = Colour::rgb(255, 0, 0);
    let sign = sim.spawn(Visual::new("sign.glb#face"))?;
    let puppet = sim.spawn(Visual::new("puppet.glb").coloured(red))?;
    let changeling = sim.spawn(Visual::new("puppet.glb"))?;
    scene.follow(&sim);
    assert!(scene.is_loading() && node_of(&scene, sign).mesh.is_none());
    sim.world_mut().insert(changeling, cube())?;
    scene.follow(&sim);

    assert_eq!(held.run(), 2);
    scene.follow(&sim);
    assert!(!scene.is_loading() && node_of(&scene, sign).mesh.is_some());
    assert_eq!(scene.node(scene.copy_of(puppet).unwrap().nodes[3].unwrap())?.colour, red);
    assert!(scene.copy_of(changeling).is_none());
    assert!(assets.loaded("sign.glb").is_some());
    drop(scene);
    assert!(assets.loaded("sign.glb").is_none());
    Ok(())
}

#[test]
fn a_mesh_that_fails_is_logged_once() {
    let (mut sim, mut scene) = (simulation(), scene());
    let flat = Visual::new(Sphere { diameter: 0.0, segments: 8 });
    let log = logged(|| {
        for _ in 0..3 {
            for visual in [Visual::new("none.glb"), Visual::new("level.toml"), flat.clone()] {
                let entity = sim.spawn(visual).unwrap();
                scene.follow(&sim);
                assert!(node_of(&scene, entity).mesh.is_none());
            }
        }
    });
    assert_eq!(log.lines().count(), 3, "{log}");
    assert!(["none.glb", "level.toml", "diameter"].iter().all(|part| log.contains(part)), "{log}");
}

#[test]
fn a_mesh_that_could_not_be_read_is_asked_for_again_and_a_broken_one_is_not() -> Result {
    for (kind, expected_asks) in [(ErrorKind::Io, 3), (ErrorKind::Data, 1)] {
        let (mut sim, mut scene) = (simulation(), scene());
        let (asks, assets) = (Arc::new(AtomicU32::new(0)), Memory::props().assets());
        let counted = asks.clone();
        scene.set_supplier(Supplier::new(move |path| {
            let is_offline = counted.fetch_add(1, Ordering::Relaxed) < 2;
            let load = assets.load(path);
            async move {
                if is_offline {
                    Err(Error::new(kind, "offline"))
                } else {
                    load.await.map(Supplied::Asset)
                }
            }
        }));
        let sign = sim.spawn(Visual::new("sign.glb#face"))?;
        let log = logged(|| {
            for _ in 0..1000 {
                scene.follow(&sim);
                assert!(!scene.is_loading());
            }
        });
        assert_eq!(log.lines().count(), 1, "{log}");
        assert_eq!(asks.load(Ordering::Relaxed), expected_asks);
        assert_eq!(node_of(&scene, sign).mesh.is_some(), kind == ErrorKind::Io);
    }
    Ok(())
}

#[test]
fn the_game_can_supply_the_meshes() -> Result {
    let (mut sim, mut scene) = (simulation(), scene());
    let sign = sim.spawn(Visual::new("sign.glb#face"))?;
    scene.follow(&sim);
    let own = Gltf::puppet().read()?.meshes[1].clone();
    let supplied = Supplied::Mesh(own.clone());
    scene.set_supplier(Supplier::new(move |_| std::future::ready(Ok(supplied.clone()))));
    let made_up = sim.spawn(Visual::new("anything"))?;
    scene.follow(&sim);
    for entity in [sign, made_up] {
        assert!(Arc::ptr_eq(node_of(&scene, entity).mesh.as_ref().unwrap(), &own));
    }
    Ok(())
}

#[test]
fn an_entitys_node_cannot_be_disposed_of_or_given_a_parent() -> Result {
    let (mut sim, mut scene) = (simulation(), scene());
    let puppet = sim.spawn(Visual::new("puppet.glb"))?;
    scene.follow(&sim);
    let copy = scene.copy_of(puppet).unwrap().clone();
    for node in [scene.node_of(puppet).unwrap(), copy.roots[0]] {
        assert_fails(scene.dispose(node), &["follows an entity"]);
        assert_fails(scene.set_parent(node, None), &["follows an entity"]);
    }
    scene.dispose_copy(copy);
    assert_eq!(scene.nodes().len(), 6);
    Ok(())
}

/// What a scene shows: for each mesh its owner, name and colour.
fn picture(scene: &Scene) -> Vec<String> {
    let shown = scene.nodes().filter(|(_, node)| node.is_shown());
    let meshes = shown.filter_map(|(id, node)| {
        Some(format!("{:?} {} {}", scene.owner(id), node.mesh.as_ref()?.name(), node.colour))
    });
    let mut lines: Vec<_> = meshes.collect();
    lines.sort();
    lines
}

/// Checks an entity's node against the world. One whose transform is as it was a frame ago may
/// stay there, though history now has it coming from elsewhere.
fn check_place(scene: &Scene, sim: &Simulation, entity: Entity, has_moved: bool) {
    let (node, world) = (node_of(scene, entity), sim.world());
    let blended = sim.blended::<Transform>(entity).unwrap_or_default();
    assert!(
        node.transform() == blended || !has_moved && world.get(entity) == Some(&node.transform())
    );
    let parent = world.parent(entity);
    assert_eq!(node.parent().and_then(|id| scene.owner(id)), parent);
    let start = node.parent().map_or(DVec3::ZERO, |parent| place(scene, parent));
    assert_eq!(node.matrix().translation, start + node.transform().translation);
}

fn meddle(sim: &mut Simulation, random: &mut Random, saves: &mut Vec<Snapshot>) -> Result {
    let visuals = [cube(), Visual::new("puppet.glb"), Visual::new("sign.glb#face"), cube()];
    let visual = random.pick(&visuals)?.clone().coloured(Colour::rgb(random.whole(0..=1)?, 0, 0));
    let transform = at(random.whole(0..=9u32)?.into(), 0.0, 0.0);
    let origin = Origin::key(&random.whole(0..=5u32)?);
    let entities: Vec<_> = sim.world().entities().collect();
    if entities.len() < 3 {
        return sim.spawn(Spark { transform, visual }).map(drop);
    }
    let (one, other) = (*random.pick(&entities)?, *random.pick(&entities)?);
    let world = sim.world_mut();
    match random.whole(0..=15)? {
        0 => _ = world.spawn((Spark { transform, visual }, origin))?,
        1 => _ = world.spawn((Rock { visual }, Pair::new(ChildOf, one)))?,
        2 => _ = world.spawn((transform, Stride(DVec3::Y), origin))?,
        3 => _ = world.despawn(one)?,
        4 => world.insert(one, visual)?,
        5 => world.insert(one, (transform, Stride(DVec3::Z)))?,
        6 => _ = world.remove::<Visual>(one)?,
        7 => _ = world.remove::<Stride>(one)?,
        8 => _ = world.remove::<Transform>(one)?,
        // A cycle is refused, and then nothing changes.
        9 | 10 => _ = world.reparent(one, ChildOf, other),
        11 => sim.rewind_to(random.whole(sim.oldest_tick()..=sim.tick())?)?,
        12 if !saves.is_empty() => sim.replace(setup().restore(random.pick(saves)?)?)?,
        12 | 13 => saves.push(sim.snapshot()),
        _ => _ = sim.advance(0.1875)?,
    }
    Ok(())
}

#[test]
fn whatever_has_happened_a_scene_shows_what_a_new_one_would() -> Result {
    let assets = Memory::props().assets();
    for seed in 0..200u32 {
        let (mut random, mut saves) = (Random::new(u64::from(seed)), Vec::new());
        let (mut sim, mut scene) = (simulation(), Scene::new(&assets));
        let mut cursor = Cursor::new().follow::<Transform>();
        for frame in 0..100 {
            for _ in 0..random.whole(0..=4)? {
                meddle(&mut sim, &mut random, &mut saves)?;
            }
            let mut fresh = Scene::new(&assets);
            scene.follow(&sim);
            fresh.follow(&sim);
            assert_eq!(picture(&scene), picture(&fresh), "seed {seed}, frame {frame}");
            let moved: Vec<_> = cursor.read(sim.world()).changed::<Transform>().collect();
            for entity in sim.world().entities().filter(|entity| fresh.node_of(*entity).is_some()) {
                check_place(&scene, &sim, entity, moved.contains(&entity));
            }
        }
        sim.replace(setup().build("nowhere")?)?;
        scene.follow(&sim);
        assert!(scene.nodes().all(|(_, node)| !node.is_shown()), "seed {seed}");
    }
    Ok(())
}

#[test]
fn a_node_follows_a_place_that_is_worked_out() -> Result {
    let rules = Rules::new().component::<Visual>().component::<Transform>();
    let rules = rules.locator(|world, _, fraction| {
        let tick = world.tick().number();
        (tick > 0).then_some(DVec3::X * (tick as f64 + fraction))
    });
    let (mut sim, mut scene) = (Simulation::new("rails", TickRate::hz(4), rules)?, scene());
    let coaster = sim.spawn(cube())?;
    for (seconds, x) in [(0.0, 0.0), (0.25, 1.0), (0.125, 1.5), (0.625, 4.0)] {
        sim.advance(seconds)?;
        scene.follow(&sim);
        assert_eq!(x_of(&scene, coaster), x);
    }
    Ok(())
}
