//! Predicted ticks, which move only what is simulated and what that runs into.

use tickwright_core::netcode::SeatInputs;

use crate::*;

fn ball(x: f64, y: f64, speed: f32) -> (Transform, Body, Velocity, Collider) {
    let collider = Collider::ball(0.5).density(2000.0).friction(0.0);
    (at(x, y, 0.0), Body::dynamic(), Velocity::linear(Vec3::X * speed), collider)
}

/// Where some entities are after so many ticks that simulate the first, and after as many real ones.
fn predicted_and_real<const N: usize>(
    sim: &mut Simulation,
    entities: [Entity; N],
    ticks: u64,
) -> Result<[[DVec3; N]; 2]> {
    sim.begin_prediction([entities[0]])?;
    sim.run_ticks(ticks)?;
    let predicted = entities.map(|entity| place(sim, entity));
    sim.end_prediction()?;
    sim.run_ticks(ticks)?;
    Ok([predicted, entities.map(|entity| place(sim, entity))])
}

#[test]
fn what_is_not_simulated_stands_still_unless_it_is_hit() -> Result {
    for state in [Some(Asleep), None] {
        let mut sim = floored()?;
        let thrown = sim.spawn(ball(-2.0, 0.5, 6.0))?;
        let hit = sim.spawn((cube(0.0, 0.5, 0.0), state))?;
        let on_top = sim.spawn((cube(0.0, 1.5, 0.0), state))?;
        let falling = sim.spawn(cube(0.0, 9.0, 5.0))?;
        sim.run_ticks(1)?;
        let start = place(&sim, falling);

        let [predicted, real] = predicted_and_real(&mut sim, [thrown, hit, on_top, falling], 20)?;
        assert_eq!(predicted[3], start);
        assert!(real[1].x > 0.2);
        for nth in 0..3 {
            assert_near(predicted[nth].distance(real[nth]), 0.0, 0.02);
        }
    }
    Ok(())
}

#[test]
fn a_platform_and_what_is_joined_move_with_what_is_simulated() -> Result {
    let mut sim = floored()?;
    let deck = Collider::cuboid(Vec3::new(9.0, 1.0, 9.0));
    let rising = Velocity::linear(Vec3::new(1.0, 2.0, 0.0));
    let platform = sim.spawn((at(0.0, 2.5, 0.0), Body::kinematic(), rising, deck))?;
    let mut character = Character::default();
    character.wanted = Vec3::NEG_Y;
    let rider = sim.spawn((at(0.0, 3.91, 0.0), character, Collider::capsule(0.4, 1.8)))?;
    let upper = sim.spawn(cube(20.0, 9.0, 0.0))?;
    let link = Joint::ball().to(upper).anchors(Vec3::Y, DVec3::NEG_Y);
    let lower = sim.spawn((cube(20.0, 7.0, 0.0), link))?;
    sim.run_ticks(3)?;

    for pair in [[rider, platform], [upper, lower]] {
        let [predicted, real] = predicted_and_real(&mut sim, pair, 8)?;
        for nth in 0..2 {
            assert_near(predicted[nth].distance(real[nth]), 0.0, 1e-3);
        }
    }
    Ok(())
}

#[test]
fn a_sensor_that_is_not_simulated_reports_what_is_and_keeps_the_rest() -> Result {
    let mut sim = floored()?;
    let field = Collider::cuboid(Vec3::new(2.0, 9.0, 20.0));
    let sensor = sim.spawn((at(0.0, 0.0, 0.0), field, Sensor::default()))?;
    let bystander = sim.spawn(cube(0.0, 0.5, 8.0))?;
    let runner = sim.spawn(ball(-2.0, 0.5, 9.0))?;
    sim.run_ticks(1)?;
    sim.begin_prediction([runner])?;
    sim.run_ticks(8)?;
    assert_eq!(get::<Sensor>(&sim, sensor).inside(), [bystander, runner]);
    Ok(())
}

#[test]
fn sleepers_that_a_client_has_rounded_lie_still_under_and_beside_what_it_predicts() -> Result {
    let mut sim = floored()?;
    // Each is a centimetre into the one below.
    let sleepers = [(0.0, 0.49), (0.0, 1.48), (3.0, 0.49), (3.0, 1.48), (6.0, 0.49)];
    let sleepers = sleepers.map(|(x, y)| sim.spawn((cube(x, y, 0.0), Asleep)).unwrap());
    let landing = sim.spawn(cube(0.0, 2.6, 0.0))?;
    let mut character = Character::default();
    character.wanted = Vec3::new(0.5, -1.0, 0.0);
    let walker = sim.spawn((at(3.0, 2.89, 0.0), character, Collider::capsule(0.4, 1.8)))?;
    let beside = sim.spawn(cube(7.01, 0.5, 0.0))?;
    let before = sleepers.map(|sleeper| place(&sim, sleeper));

    sim.begin_partial_prediction(50, &SeatInputs::default())?;
    sim.begin_prediction([landing, walker, beside])?;
    sim.run_ticks(25)?;
    assert_eq!(sleepers.map(|sleeper| place(&sim, sleeper)), before);
    assert!(sleepers.iter().all(|sleeper| is_asleep(&sim, *sleeper)));
    assert_near(place(&sim, landing).y, 2.48, 0.005);
    assert!(get::<Character>(&sim, walker).is_grounded());

    edit::<Velocity>(&mut sim, beside).linear.x = -5.0;
    sim.run_ticks(8)?;
    assert!(place(&sim, sleepers[4]).x < 5.9);
    Ok(())
}

#[test]
fn real_ticks_go_on_from_a_snapshot_of_a_prediction() -> Result {
    let mut sim = floored()?;
    let bodies = [sim.spawn(cube(0.0, 3.0, 0.0))?, sim.spawn(cube(1.1, 3.0, 0.0))?];
    sim.run_ticks(1)?;
    sim.begin_prediction([bodies[0]])?;
    sim.run_ticks(4)?;
    let mut copy = setup(rules()).restore(&sim.snapshot())?;
    settle(&mut copy);
    for body in bodies {
        assert_near(place(&copy, body).y, 0.5, 0.01);
    }
    Ok(())
}

#[test]
fn a_prediction_does_not_depend_on_those_before_it() -> Result {
    for (start, speed) in [(1.1, 1.0), (2.0, -1.0)] {
        let mut sims = [weightless()?, weightless()?];
        let [own, platform] = [0, 1].map(Entity::from_number);
        for sim in &mut sims {
            sim.spawn((ball(0.0, 0.0, 0.0), StaysAwake))?;
            let drift = Velocity::linear(Vec3::X * speed);
            sim.spawn((at(start, 0.0, 0.0), Body::kinematic(), drift, Collider::default()))?;
            sim.run_ticks(1)?;
        }
        for tick in 0..50 {
            sims[1].world_mut().forget_derived();
            let [remembering, forgetting] = &mut sims;
            assert_eq!(
                predicted_and_real(remembering, [own, platform], 1)?,
                predicted_and_real(forgetting, [own, platform], 1)?,
                "at tick {tick}, from {start}"
            );
        }
    }
    Ok(())
}
