//! Saves of the first release, taken as the yard's ball is half-way through its wall.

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
