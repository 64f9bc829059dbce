//! Keeping the nodes of despawned entities for new ones.

use crate::fixture::*;

fn spark(visual: Visual) -> Spark {
    Spark { visual, ..Spark::default() }
}

#[test]
fn each_class_keeps_eight_sets_unless_the_game_says_otherwise() -> Result {
    let (mut sim, mut scene) = (simulation(), scene());
    scene.set_pool_size::<Rock>(3);
    for _ in 0..20 {
        sim.spawn(spark(cube()))?;
        sim.spawn(Rock { visual: cube() })?;
    }
    scene.follow(&sim);
    for entity in sim.world().entities().collect::<Vec<_>>() {
        sim.world_mut().despawn(entity)?;
    }
    scene.follow(&sim);
    assert_eq!((scene.pooled::<Spark>(), scene.pooled::<Rock>(), scene.nodes().len()), (8, 3, 11));
    assert_eq!(scene.pick(Ray::new(DVec3::Z * 5.0, DVec3::NEG_Z)), None);

    scene.set_pool_size::<Spark>(0);
    assert_eq!(scene.nodes().len(), 3);
    Ok(())
}

#[test]
fn a_set_is_used_again_with_nothing_of_its_last_life() -> Result {
    let (mut sim, mut scene) = (simulation(), scene());
    let first = sim.spawn(spark(Visual::new("puppet.glb").coloured(Colour::BLACK)))?;
    scene.follow(&sim);
    let copy = scene.copy_of(first).unwrap().clone();
    let (bone, hat) = (copy.nodes[2].unwrap(), copy.nodes[3].unwrap());
    let sword = scene.add(Cuboid::default(), Transform::IDENTITY)?;
    scene.set_parent(sword, bone)?;
    scene.animate(copy.animation("hop")?, 1.0);
    scene.set_visible(hat, false)?;

    sim.world_mut().despawn(first)?;
    let other_form = sim.spawn(spark(cube()))?;
    let second = sim.spawn(spark(Visual::new("puppet.glb")))?;
    scene.follow(&sim);
    assert_eq!((scene.owner(hat), scene.nodes().len()), (Some(second), 7));
    assert!(scene.node_of(first).is_none() && scene.copy_of(other_form).is_none());
    assert!(scene.node(sword).is_err() && scene.node(hat)?.is_shown());
    assert_eq!((place(&scene, bone), scene.node(hat)?.colour), (DVec3::ZERO, Colour::WHITE));
    Ok(())
}

#[test]
fn a_prewarmed_pool_spares_spawns_their_nodes_even_if_the_mesh_came_later() -> Result {
    let (assets, held) = Memory::props().held_assets();
    let (mut sim, mut scene) = (simulation(), Scene::new(&assets));
    scene.prewarm::<Spark>(&Visual::new("puppet.glb"), 100);
    held.run();
    scene.follow(&sim);
    assert_eq!((scene.pooled::<Spark>(), scene.nodes().len()), (8, 8 * 6));
    assert!(scene.nodes().all(|(_, node)| !node.is_shown()));

    for _ in 0..5 {
        sim.spawn(spark(Visual::new("puppet.glb")))?;
    }
    scene.follow(&sim);
    assert_eq!((scene.pooled::<Spark>(), scene.nodes().len()), (3, 8 * 6));
    assert_eq!(scene.nodes().filter(|(_, node)| node.is_shown()).count(), 5 * 6);
    Ok(())
}

#[test]
fn a_set_does_not_pass_on_a_mesh_that_the_game_changed() -> Result {
    let (mut sim, mut scene) = (simulation(), scene());
    for _ in 0..2 {
        let entity = sim.spawn(spark(cube()))?;
        scene.follow(&sim);
        let node = scene.node_of(entity).unwrap();
        assert!(scene.node_mut(node)?.mesh.take().is_some());
        sim.world_mut().despawn(entity)?;
        scene.follow(&sim);
    }
    Ok(())
}
