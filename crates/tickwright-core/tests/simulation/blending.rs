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

#[test]
fn a_derived_blend_goes_field_by_field_and_a_skipped_field_takes_the_newer_value() -> Result {
    #[derive(State, Blend, Clone, Debug, PartialEq)]
    struct Heat(f32, #[blend(skip)] u8);
    #[derive(State, Blend, Clone, Debug, PartialEq)]
    struct Turret {
        heat: Heat,
        barrels: [f64; 2],
        #[blend(skip)]
        label: String,
    }
    let turret = |heat, barrels, label: &str| Turret { heat, barrels, label: label.into() };
    let fire = |_: Entity, own: &mut Turret| {
        own.heat = Heat(own.heat.0 + 8.0, own.heat.1 + 1);
        own.barrels[0] += 4.0;
        own.label.push('!');
    };
    let mut sim = Simulation::new("test", TickRate::hz(4), Rules::new().each(fire))?;
    let entity = sim.spawn(turret(Heat(0.0, 0), [0.0, 3.0], "hot"))?;
    sim.advance(2.25 / 4.0)?;
    assert_eq!(sim.blended(entity), Some(turret(Heat(10.0, 2), [5.0, 3.0], "hot!!")));
    Ok(())
}

#[test]
fn a_generic_struct_blends_though_the_type_of_a_skipped_field_does_not() {
    #[derive(Blend, Debug, PartialEq)]
    struct Marker;
    #[derive(Blend, Debug, PartialEq)]
    struct Labelled<T, L, const N: usize>([T; N], #[blend(skip)] L, Marker)
    where
        L: Copy;
    let beyond = Labelled([1.0f32], "old", Marker).blend(&Labelled([3.0], "new", Marker), 2.0);
    assert_eq!(beyond, Labelled([5.0], "new", Marker));
}
