//! Drawing between ticks.

use tickwright_core::math::{DVec3, Transform};

use crate::fixture::*;

fn moving(history: u32) -> Result<(Simulation, Entity)> {
    let rules = rules().each(|_: Entity, place: &mut Transform| place.translation.x += 4.0);
    let mut sim = setup(rules).history(history).build("test")?;
    let entity = sim.spawn(Transform::IDENTITY)?;
    sim.advance(0.1125)?;
    Ok((sim, entity))
}

fn previous(sim: &Simulation, entity: Entity) -> f64 {
    sim.previous::<Transform>(entity).unwrap().translation.x
}

#[test]
fn a_component_blends_from_its_previous_value_by_the_step_fraction() -> Result {
    let (mut sim, entity) = moving(8)?;
    assert_eq!(previous(&sim, entity), 4.0);
    assert!((sim.blended::<Transform>(entity).unwrap().translation.x - 5.0).abs() < 1e-9);
    assert_eq!(sim.locate(entity, 0.5), Some(DVec3::X * 6.0));
    sim.run_ticks(3)?;
    sim.rewind_to(3)?;
    assert_eq!(previous(&sim, entity), 8.0);
    Ok(())
}

#[test]
fn after_a_teleport_the_previous_value_is_the_current_for_one_tick() -> Result {
    let (mut sim, entity) = moving(8)?;
    sim.world_mut().insert(entity, Transform::at(DVec3::X * 100.0))?;
    sim.world_mut().mark_teleported(entity);
    assert_eq!(previous(&sim, entity), 100.0);
    sim.run_ticks(1)?;
    assert_eq!(previous(&sim, entity), 104.0);
    sim.run_ticks(1)?;
    assert_eq!(previous(&sim, entity), 104.0);
    Ok(())
}

#[test]
fn after_a_load_or_with_history_off_it_is_the_current_too() -> Result {
    let (mut sim, entity) = moving(8)?;
    assert_eq!(previous(&setup(sim.rules()).restore(&sim.snapshot())?, entity), 8.0);
    assert_eq!(previous(&moving(0)?.0, entity), 8.0);
    Ok(())
}

#[test]
fn what_the_last_tick_left_alone_does_not_blend() -> Result {
    let (mut sim, entity) = moving(8)?;
    sim.world_mut().insert(entity, Inanimate)?;
    sim.run_ticks(1)?;
    assert_eq!(previous(&sim, entity), 8.0);
    sim.world_mut().despawn(entity)?;
    assert!(sim.previous::<Transform>(entity).is_none());
    Ok(())
}
