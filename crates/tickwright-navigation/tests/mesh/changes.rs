//! A level that changes in play, and what that costs.

use crate::*;

const WEST: DVec3 = DVec3::new(-8.0, 0.0, 6.0);
const EAST: DVec3 = DVec3::new(8.0, 0.0, 6.0);

fn pillar(z: f64) -> (Transform, Collider) {
    block([5.0, 0.0, z - 1.0], [6.0, 2.0, z + 1.0])
}

#[test]
fn only_the_tile_of_a_collider_that_changes_is_baked() -> Result {
    let mut sim = floored(100.0)?;
    let first = mesh(&mut sim).tiles_baked();
    let wall = sim.spawn(pillar(6.0))?;
    assert!(length(&mut sim, WEST, EAST)? > 16.1);
    sim.world_mut().insert(wall, pillar(9.0))?;
    assert_eq!(length(&mut sim, WEST, EAST), Ok(16.0));
    assert_eq!(mesh(&mut sim).tiles_baked(), first + 2);
    assert_same_from_nothing(&mut sim);

    sim.world_mut().despawn(wall)?;
    assert_eq!(describe(&mut sim), describe(&mut floored(100.0)?));
    Ok(())
}

#[test]
fn a_rollback_over_a_change_bakes_nothing() -> Result {
    let mut sim = floored(20.0)?;
    sim.run_ticks(2)?;
    let before = describe(&mut sim);
    sim.spawn(pillar(6.0))?;
    sim.run_ticks(2)?;
    let after = describe(&mut sim);
    let baked = mesh(&mut sim).tiles_baked();

    sim.rewind_to(1)?;
    assert_eq!(describe(&mut sim), before);
    sim.rerun_to(4)?;
    assert_eq!(describe(&mut sim), after);
    assert_eq!(mesh(&mut sim).tiles_baked(), baked);
    Ok(())
}

#[test]
fn what_does_not_shape_the_ground_bakes_nothing() -> Result {
    let mut sim = floored(20.0)?;
    let wall = sim.spawn(pillar(6.0))?;
    let movers = [sim.spawn(Transform::IDENTITY)?, sim.spawn((pillar(0.0), Body::dynamic()))?];
    let baked = mesh(&mut sim).tiles_baked();
    for mover in movers {
        sim.world_mut().insert(mover, Transform::at(DVec3::ONE))?;
    }
    sim.world_mut().insert(wall, pillar(6.0).1.friction(0.1))?;
    assert_eq!(mesh(&mut sim).tiles_baked(), baked);
    Ok(())
}

#[test]
fn a_level_can_have_its_own_settings() -> Result {
    let mut sim = floored(20.0)?;
    assert_near(mesh(&mut sim).locate(at(10.0, 0.0, 0.0))?.place.x, 9.6, 1e-9);
    sim.world_mut().resource_mut::<MeshNavigation>()?.agent_radius = 1.0;
    assert_near(mesh(&mut sim).locate(at(10.0, 0.0, 0.0))?.place.x, 9.0, 1e-9);
    assert_same_from_nothing(&mut sim);
    Ok(())
}

#[test]
fn a_spot_from_before_a_change_is_located_again() -> Result {
    let mut sim = floored(20.0)?;
    let old = mesh(&mut sim).locate(EAST)?;
    sim.spawn(block([-7.0, 0.0, -7.0], [-6.0, 2.0, -6.0]))?;
    let mesh = mesh(&mut sim);
    assert_eq!(mesh.slide(old, DVec2::X), mesh.locate(EAST + DVec3::X)?);
    Ok(())
}

#[test]
fn a_collider_is_in_the_mesh_while_it_has_a_transform() -> Result {
    let mut sim = floored(20.0)?;
    let (place, collider) = pillar(6.0);
    let wall = sim.spawn(collider)?;
    assert_eq!(length(&mut sim, WEST, EAST), Ok(16.0));
    sim.world_mut().insert(wall, place)?;
    assert!(length(&mut sim, WEST, EAST)? > 16.1);
    sim.world_mut().remove::<Transform>(wall)?;
    assert_eq!(length(&mut sim, WEST, EAST), Ok(16.0));
    Ok(())
}
