//! Saves with earlier layouts of the solver. Those of the first release were taken as the yard's ball is
//! half-way through its wall.

use tickwright_files::Save;

use crate::*;

const BALL: Entity = Entity::from_number(21);

fn assert_opens_whole(bytes: &[u8], physics: Physics) -> Result {
    let save = Save::from_bytes(bytes)?;
    let mut sim = save.restore(yard::rules_with(physics))?;
    assert_eq!(sim.tick(), 40);
    assert_eq!(sim.world().query::<&Collider, ()>()?.iter().count(), 27);
    assert!(get::<Body>(&sim, BALL).ccd);
    assert!(sim.world().resource::<yard::Din>()?.0 > 10.0);

    // A solver that had been built anew would be empty until its first step.
    let mut snapshot = sim.snapshot();
    assert!(snapshot.blobs()[0].bytes.len() > 20_000);

    let mut saved_again = Snapshot::from_bytes(&snapshot.to_bytes()?)
        .and_then(|snapshot| setup(yard::rules_with(physics)).restore(&snapshot))?;
    snapshot.set_blobs(Vec::new());
    let mut rebuilt = setup(yard::rules_with(physics)).restore(&snapshot)?;
    rebuilt.run_ticks(3)?;
    yard::assert_stay_equal(&mut sim, &mut saved_again, 3);
    assert!(place(&sim, BALL).distance(place(&rebuilt, BALL)) < 0.1);
    yard::assert_stay_equal(&mut sim, &mut saved_again, 20);

    // Its bodies are not left with the limits that they were saved with.
    let thrown = Velocity { linear: Vec3::Y * 900.0, angular: Vec3::Y * 100.0 };
    sim.world_mut().insert(BALL, (at(0.0, 50.0, 0.0), thrown))?;
    sim.run_ticks(2)?;
    assert_near(get::<Velocity>(&sim, BALL).linear.y, 900.0, 1.0);
    assert_near(get::<Velocity>(&sim, BALL).angular.y, 100.0, 0.1);
    Ok(())
}

#[test]
fn one_opens_with_its_solver() -> Result {
    assert_opens_whole(include_bytes!("../stored/yard-1.save"), Physics::new())
}

#[cfg(feature = "large-world")]
#[test]
fn one_of_a_large_world_opens_with_its_solver() -> Result {
    let physics = Physics::new().large_world(true);
    assert_opens_whole(include_bytes!("../stored/large-yard-1.save"), physics)
}

/// A floor, two stacks of two and a guard that are all asleep, and a ball that rolls.
fn stacks() -> Result<Simulation> {
    let save = Save::from_bytes(include_bytes!("../stored/stacks-2.save"))?;
    warnings::forbid(|| save.restore(rules()))
}

#[test]
fn one_of_the_second_layout_opens_with_its_solver_and_its_sleepers_sleep_on() -> Result {
    let mut sim = stacks()?;
    let [top, ball] = [2, 6].map(Entity::from_number);
    let rest = *get::<Transform>(&sim, top);
    let contacts = (heard::<ContactBegan>(&mut sim), heard::<ContactEnded>(&mut sim));
    for _ in 0..20 {
        sim.run_ticks(1)?;
        assert_eq!(awake_bodies(&sim), [ball]);
    }
    assert_eq!(*get::<Transform>(&sim, top), rest);
    assert_eq!(contacts.0.try_iter().count() + contacts.1.try_iter().count(), 0);
    Ok(())
}

#[test]
fn its_sleepers_wake_for_a_change_before_the_first_tick_or_after() -> Result {
    let changes: [fn(&mut World) -> Result; 4] = [
        |world| world.despawn(Entity::from_number(0)).map(drop),
        |world| world.despawn(Entity::from_number(1)).map(drop),
        |world| world.insert(Entity::from_number(1), at(-20.0, 0.5, 0.0)),
        |world| world.insert_resource(Gravity(Vec3::Y * 9.0)),
    ];
    for (nth, change) in changes.into_iter().enumerate() {
        for ticks_before in [0, 1] {
            let mut sim = stacks()?;
            sim.run_ticks(ticks_before)?;
            change(sim.world_mut())?;
            sim.run_ticks(40)?;
            let moved = (place(&sim, Entity::from_number(2)).y - 1.5).abs();
            assert!(moved > 0.9, "change {nth} after {ticks_before} ticks");
        }
    }
    Ok(())
}
