//! Only what is at rest sleeps.

use crate::*;

#[test]
fn a_slow_body_keeps_drifting_and_turning() {
    at_every_rate(|mut sim| {
        let mut launch = |y, velocity: Velocity| {
            sim.spawn((at(0.0, y, 0.0), floating(), Collider::default(), velocity))
        };
        let slow = launch(0.0, Velocity::linear(Vec3::X * 0.03))?;
        let slower = launch(5.0, Velocity::linear(Vec3::X * 1e-4))?;
        let turning = launch(10.0, spinning(Vec3::Y * 0.001))?;
        run_for(&mut sim, 100.0)?;
        assert_near(place(&sim, slow).x, 3.0, 0.01);
        assert_near(place(&sim, slower).x, 0.01, 1e-4);
        assert_near(get::<Transform>(&sim, turning).rotation.to_scaled_axis().y, 0.1, 0.002);
        Ok(())
    });
}

#[test]
fn a_slow_body_keeps_rolling_sliding_and_being_driven() {
    at_every_rate(|mut sim| {
        sim.spawn((floor().0, floor().1.friction(0.0)))?;
        let slide = Velocity::linear(Vec3::X * 0.01);
        let roll = Velocity { angular: Vec3::NEG_Z * 0.02, ..slide };
        let ball = sim.spawn((at(0.0, 0.5, 0.0), Body::dynamic(), Collider::ball(0.5), roll))?;
        let ice = Collider::default().friction(0.0);
        let puck = sim.spawn((at(0.0, 0.5, 3.0), Body::dynamic(), ice, slide))?;
        let screw = Joint::slider(Vec3::X).anchors(Vec3::ZERO, DVec3::Y * 5.0).motor(0.001, 1e6);
        let nut = sim.spawn((cube(0.0, 5.0, 0.0), screw))?;
        run_for(&mut sim, 5.0)?;
        assert_near(place(&sim, ball).x, 0.05, 0.005);
        assert_near(place(&sim, puck).x, 0.05, 0.005);
        assert_near(place(&sim, nut).x, 0.005, 0.0005);
        Ok(())
    });
}

#[test]
fn a_tumbled_pile_a_stack_and_a_damped_drifter_do_fall_asleep() {
    at_every_rate(|mut sim| {
        sim.spawn(floor())?;
        for level in 0..6 {
            let height = f64::from(level);
            sim.spawn(cube(-9.0, 0.5 + height, 0.0))?;
            sim.spawn(cube(0.35 * height, 1.0 + 1.2 * height, 0.1 * height))?;
        }
        let drift = Velocity::linear(Vec3::X);
        sim.spawn((at(0.0, 20.0, 0.0), floating().damping(2.0, 2.0), Collider::default(), drift))?;
        run_for(&mut sim, 12.0)?;
        for (_, velocity) in &sim.world().query::<&Velocity, ()>()? {
            assert_eq!(*velocity, Velocity::ZERO);
        }
        assert!(sim.metrics().ticks_skipped > 0);
        Ok(())
    });
}

#[test]
fn a_body_can_decline_to_sleep() -> Result {
    let mut sim = floored()?;
    let body = sim.spawn(cube(0.0, 0.5, 0.0))?;
    let skips = |sim: &mut Simulation| {
        let before = sim.metrics().ticks_skipped;
        sim.run_ticks(120).map(|_| sim.metrics().ticks_skipped > before)
    };
    assert!(skips(&mut sim)?);
    sim.world_mut().insert(body, StaysAwake)?;
    assert!(!skips(&mut sim)?);

    // This is slow enough to count as rest.
    sim.world_mut().insert(Entity::from_number(0), floor().1.friction(0.0))?;
    let creep = Velocity::linear(Vec3::X * 0.001);
    sim.world_mut().insert(body, (Collider::default().friction(0.0), creep))?;
    sim.run_ticks(600)?;
    assert_near(place(&sim, body).x, 0.01, 0.001);

    sim.world_mut().remove::<StaysAwake>(body)?;
    assert!(skips(&mut sim)?);
    Ok(())
}

#[test]
fn a_body_whose_motor_is_held_by_a_limit_falls_asleep() {
    at_every_rate(|mut sim| {
        let lift = Joint::slider(Vec3::Y).limits(0.0, 0.5).motor(1.0, 1e5);
        let car = sim.spawn((cube(0.0, 0.0, 0.0), lift))?;
        run_for(&mut sim, 5.0)?;
        assert_near(place(&sim, car).y, 0.5, 0.01);
        let ticks_run = sim.metrics().ticks_run;
        run_for(&mut sim, 5.0)?;
        assert_eq!(sim.metrics().ticks_run, ticks_run);
        Ok(())
    });
}
