//! Bodies at rest cost nothing, and wake when they should.

use crate::*;

const FIRST: Entity = Entity::from_number(1);

/// Stacks of two, and a character who stands beside them, all asleep.
fn asleep(rules: Rules, stacks: u32) -> Result<Simulation> {
    let mut sim = setup(rules).build("store")?;
    sim.spawn(floor())?;
    for stack in 0..stacks {
        for height in [0.5, 1.5] {
            sim.spawn(cube(f64::from(stack % 25) * 1.5, height, f64::from(stack / 25) * 1.5))?;
        }
    }
    let mut guard = Character::default();
    guard.wanted = Vec3::NEG_Y;
    sim.spawn((at(-5.0, 1.0, 0.0), guard, Collider::capsule(0.4, 1.8)))?;
    sim.run_ticks(90)?;
    Ok(sim)
}

#[test]
fn a_thousand_sleeping_bodies_are_neither_copied_nor_stepped() -> Result {
    // A system that is never idle makes every tick run.
    let mut sim = asleep(rules().system(|| ()), 500)?;
    let ticks = |sim: &mut Simulation| {
        for _ in 0..30 {
            sim.run_ticks(1).unwrap();
            sim.hash();
        }
        sim.rewind_to(sim.tick() - 7).unwrap();
        sim.rerun_to(sim.latest_tick()).unwrap();
    };
    ticks(&mut sim);
    let before = sim.snapshot();
    let ticks_run = sim.metrics().ticks_run;

    // A snapshot shares the solver, so one write to it would copy it.
    // All that is left is a pointer for each keyframe.
    let allocated = allocation_counter::measure(|| ticks(&mut sim));
    assert!(allocated.bytes_total <= 100, "{allocated:?}");
    assert_eq!(sim.metrics().ticks_run - ticks_run, 37, "the rewind needed no keyframe");
    assert_eq!(sim.snapshot().blobs(), before.blobs());
    assert_eq!(*get::<Velocity>(&sim, FIRST), Velocity::ZERO);
    Ok(())
}

#[test]
fn sleeping_ticks_are_skipped_and_give_what_stepping_gives() -> Result {
    let mut skipping = asleep(rules(), 3)?;
    let mut stepping = asleep(rules().system(|| ()), 3)?;
    for sim in [&mut skipping, &mut stepping] {
        sim.run_ticks(1000)?;
        edit::<Velocity>(sim, FIRST).linear = Vec3::new(6.0, 3.0, 1.0);
        sim.run_ticks(1000)?;
    }
    assert!(skipping.metrics().ticks_skipped > 1500);
    assert_eq!(skipping.hash(), stepping.hash());
    Ok(())
}

#[test]
fn sleep_survives_a_rewind_and_bytes() -> Result {
    let mut sim = asleep(rules().system(|| ()), 3)?;
    let bytes = sim.snapshot().to_bytes()?;
    let mut loaded = setup(sim.rules()).restore(&Snapshot::from_bytes(&bytes)?)?;

    edit::<Velocity>(&mut sim, FIRST).linear.y = 9.0;
    sim.run_ticks(5)?;
    sim.rewind_to(88)?;
    sim.run_ticks(2)?;
    let asleep = place(&sim, FIRST);
    yard::assert_stay_equal(&mut sim, &mut loaded, 10);
    assert_eq!(place(&sim, FIRST), asleep);

    sim.spawn(cube(0.7, 4.0, 0.0))?;
    loaded.spawn(cube(0.7, 4.0, 0.0))?;
    yard::assert_stay_equal(&mut sim, &mut loaded, 200);
    Ok(())
}

#[test]
fn a_sleeper_wakes_when_its_support_or_gravity_changes() -> Result {
    const FLOOR: Entity = Entity::from_number(0);
    let disturbances: [fn(&mut World) -> Result; 7] = [
        |world| world.despawn(FIRST).map(drop),
        |world| world.despawn(FLOOR).map(drop),
        |world| world.insert(FLOOR, at(0.0, -5.0, 0.0)),
        |world| world.insert(FIRST, at(-20.0, 0.5, 0.0)),
        |world| world.insert(FIRST, Collider::default().meets(0)),
        |world| world.remove::<Collider>(FIRST).map(drop),
        |world| world.insert_resource(Gravity(Vec3::Y * 9.0)),
    ];
    for (nth, disturb) in disturbances.into_iter().enumerate() {
        let mut sim = asleep(rules(), 1)?;
        disturb(sim.world_mut())?;
        sim.run_ticks(40)?;
        assert!((place(&sim, Entity::from_number(2)).y - 1.5).abs() > 0.9, "disturbance {nth}");
    }
    Ok(())
}
