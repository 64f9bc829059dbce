//! A body spins as fast as it is told to.

use std::f64::consts::TAU;

use crate::*;

#[test]
fn a_wheel_keeps_its_spin_and_turns_by_as_much() {
    at_every_rate(|mut sim| {
        let wheel = Collider::cylinder(0.5, 0.2);
        let wheel = sim.spawn((at(0.0, 0.0, 0.0), floating(), wheel, spinning(Vec3::Y * 100.0)))?;
        run_for(&mut sim, 0.5)?;
        assert_near(get::<Velocity>(&sim, wheel).angular.y, 100.0, 0.01);
        let turned = get::<Transform>(&sim, wheel).rotation;
        assert_near(turned.angle_between(Quat::from_rotation_y((50.0 % TAU) as f32)), 0.0, 0.3);
        Ok(())
    });
}

#[test]
fn a_tilted_wheel_and_a_rod_do_not_begin_to_tumble() {
    at_every_rate(|mut sim| {
        let rotation = Quat::from_scaled_axis(Vec3::new(0.3, 0.5, 0.7));
        let spin = rotation * Vec3::new(0.01, 100.0, 0.0);
        let mut bodies = Vec::new();
        for (x, shape) in [(0.0, Collider::cylinder(0.5, 0.2)), (5.0, Collider::capsule(0.1, 1.0))]
        {
            let start = Transform { rotation, ..at(x, 0.0, 0.0) };
            bodies.push(sim.spawn((start, floating(), shape, spinning(spin)))?);
        }
        run_for(&mut sim, 5.0)?;
        for body in bodies {
            assert_near(get::<Velocity>(&sim, body).angular.distance(spin), 0.0, 1.0);
        }
        Ok(())
    });
}

#[test]
fn a_motor_reaches_a_high_speed() {
    at_every_rate(|mut sim| {
        let axle = Joint::hinge(Vec3::Y).motor(100.0, 1e6);
        let wheel = Collider::cylinder(0.5, 0.2);
        let wheel = sim.spawn((Transform::IDENTITY, Body::dynamic(), wheel, axle))?;
        run_for(&mut sim, 1.0)?;
        assert_near(get::<Velocity>(&sim, wheel).angular.y, 100.0, 0.1);
        Ok(())
    });
}

#[test]
fn a_wheel_rolls_as_fast_as_it_spins() {
    at_every_rate(|mut sim| {
        sim.spawn(floor())?;
        let start =
            Transform { rotation: Quat::from_rotation_x(TAU as f32 / 4.0), ..at(-30.0, 0.3, 0.0) };
        let roll = Velocity { linear: Vec3::X * 30.0, angular: Vec3::NEG_Z * 100.0 };
        let wheel = sim.spawn((start, Body::dynamic(), Collider::cylinder(0.3, 0.4), roll))?;
        run_for(&mut sim, 2.0)?;
        assert_near(place(&sim, wheel).x, 30.0, 1.0);
        assert_near(place(&sim, wheel).y, 0.3, 0.02);
        assert_near(get::<Velocity>(&sim, wheel).angular.z, -100.0, 3.0);
        Ok(())
    });
}

#[test]
fn a_kinematic_turntable_drags_its_load_the_way_that_it_turns() {
    at_every_rate(|mut sim| {
        sim.spawn((floor(), Body::kinematic(), spinning(Vec3::Y * 150.0)))?;
        let load = sim.spawn(cube(0.0, 0.5, 0.0))?;
        run_for(&mut sim, 0.5)?;
        assert!(get::<Velocity>(&sim, load).angular.y > 1.0);
        Ok(())
    });
}

#[test]
fn a_lopsided_body_turns_only_about_the_axis_that_is_not_locked() {
    at_every_rate(|mut sim| {
        let start = Transform { rotation: Quat::from_rotation_z(0.5), ..Transform::IDENTITY };
        let upright = floating().locked_rotation([true, false, true]);
        let plank = Collider::cuboid(Vec3::new(2.0, 0.2, 0.5));
        let plank = sim.spawn((start, upright, plank, spinning(Vec3::Y * 5.0)))?;
        run_for(&mut sim, 1.0)?;
        assert_near(get::<Velocity>(&sim, plank).angular.distance(Vec3::Y * 5.0), 0.0, 1e-3);
        Ok(())
    });
}
