//! How bodies and colliders behave, and how a game changes them.

use crate::*;

#[test]
fn a_body_falls_by_gravity_and_is_given_a_velocity() -> Result {
    let mut sim = setup(rules()).build("test")?;
    let stone = sim.spawn(cube(0.0, 0.0, 0.0))?;
    let feather =
        sim.spawn((at(5.0, 0.0, 0.0), Body::dynamic().gravity_scale(0.1), Collider::default()))?;
    sim.run_ticks(60)?;
    assert_near(get::<Velocity>(&sim, stone).linear.y, -9.81, 1e-3);
    assert_near(place(&sim, stone).y, -4.905, 0.05);
    assert_near(place(&sim, feather).y, -0.4905, 0.005);
    Ok(())
}

#[test]
fn every_shape_rests_at_its_scaled_size_on_a_box_and_on_a_mesh() -> Result {
    let shapes = [
        (Collider::ball(0.3), 0.3),
        (Collider::cuboid(Vec3::new(1.0, 0.4, 1.0)), 0.2),
        (Collider::capsule(0.2, 1.0), 0.5),
        (Collider::cylinder(0.5, 0.8), 0.4),
        (Collider::ball(0.3).offset(Vec3::Y * 0.3), 0.0),
        (octahedron(0.6), 0.6),
    ];
    for ground in [floor(), (Transform::IDENTITY, square(50.0))] {
        for (collider, height) in &shapes {
            for scale in [1.0, 2.0, -2.0] {
                let mut sim = setup(rules()).build("test")?;
                sim.spawn(ground.clone())?;
                let start =
                    Transform { scale: Vec3::new(scale, scale.abs(), scale), ..at(1.0, 2.0, 3.0) };
                let upright = Body::dynamic().locked_rotation([true; 3]);
                let body = sim.spawn((start, upright, collider.clone()))?;
                sim.run_ticks(90)?;
                assert_near(place(&sim, body).y, height * f64::from(scale.abs()), 0.02);
                assert_eq!(get::<Transform>(&sim, body).scale, start.scale);
            }
        }
    }
    Ok(())
}

#[test]
fn a_push_acts_in_the_tick_that_gives_it_and_only_then() -> Result {
    fn push(_: Entity, forces: &mut Forces, tick: Tick) {
        if tick.number() == 0 {
            forces.impulse.x += 2000.0;
            forces.force.z += 60_000.0;
        }
    }
    let mut sim = setup(rules().each(push)).build("test")?;
    let body = sim.spawn((cube(0.0, 0.0, 0.0), Forces::default()))?;
    sim.run_ticks(1)?;
    assert_near(place(&sim, body).x, 2.0 / 60.0, 1e-5);
    assert_eq!(*get::<Forces>(&sim, body), Forces::default());
    sim.run_ticks(10)?;
    assert_near(get::<Velocity>(&sim, body).linear.x, 2.0, 1e-4);
    assert_near(get::<Velocity>(&sim, body).linear.z, 1.0, 1e-4);
    Ok(())
}

#[test]
fn torques_and_blows_spin_a_body() -> Result {
    // The cube's moment of inertia is a sixth of its mass.
    let pushes: [fn(&mut Forces); 3] = [
        |forces| forces.torque.y = 30_000.0,
        |forces| forces.angular_impulse.y = 500.0,
        |forces| forces.strike(Vec3::X * 1000.0, DVec3::new(7.0, 0.0, 0.5)),
    ];
    for push in pushes {
        let mut sim = weightless()?;
        let body = sim.spawn((cube(7.0, 0.0, 0.0), Forces::default()))?;
        push(edit(&mut sim, body));
        sim.run_ticks(3)?;
        assert_near(get::<Velocity>(&sim, body).angular.y, 3.0, 1e-3);
    }
    Ok(())
}

#[test]
fn damping_slows_and_locks_hold() -> Result {
    let mut sim = setup(rules()).build("test")?;
    let settings = Body::dynamic().damping(1.0, 2.0).locked_translation([false, true, false]);
    let velocity = Velocity { linear: Vec3::X, angular: Vec3::Y };
    let body = sim.spawn((Transform::IDENTITY, settings, velocity, Collider::default()))?;
    sim.run_ticks(60)?;
    assert_near(get::<Velocity>(&sim, body).linear.x, math::exp(-1.0), 0.01);
    assert_near(get::<Velocity>(&sim, body).angular.y, math::exp(-2.0), 0.01);
    assert_eq!(place(&sim, body).y, 0.0);
    Ok(())
}

#[test]
fn friction_and_restitution_count() -> Result {
    let mut sim = floored()?;
    let slide = Velocity::linear(Vec3::X * 5.0);
    let rough = sim.spawn((cube(0.0, 0.5, 0.0), slide))?;
    let smooth =
        sim.spawn((at(0.0, 0.5, 5.0), Body::dynamic(), Collider::default().friction(0.0), slide))?;
    let bouncy =
        sim.spawn((at(0.0, 5.5, -5.0), Body::dynamic(), Collider::ball(0.5).restitution(0.8)))?;
    sim.run_ticks(110)?;
    assert_near(place(&sim, bouncy).y - 0.5, 5.0 * 0.64, 0.3);
    sim.run_ticks(60)?;
    assert_near(place(&sim, rough).x, 25.0 / 9.81, 0.1);
    assert_near(place(&sim, smooth).x, 50.0 / 9.81, 0.1);
    Ok(())
}

#[test]
fn groups_that_do_not_meet_pass_through_each_other() -> Result {
    let mut sim = floored()?;
    let ghost = Collider::default().groups(0b10).meets(!1);
    let ghost = sim.spawn((at(0.0, 1.0, 0.0), Body::dynamic(), ghost))?;
    let solid =
        sim.spawn((at(5.0, 1.0, 0.0), Body::dynamic(), Collider::default().groups(0b10)))?;
    sim.run_ticks(60)?;
    assert!(place(&sim, ghost).y < -3.0 && place(&sim, solid).y > 0.45);
    Ok(())
}

#[test]
fn a_body_keeps_any_speed() -> Result {
    for given in [399.0, 401.0, 30_000.0] {
        let mut sim = weightless()?;
        let body = sim.spawn((cube(0.0, 0.0, 0.0), Velocity::linear(Vec3::X * given)))?;
        sim.run_ticks(2)?;
        assert_near(get::<Velocity>(&sim, body).linear.x, given.into(), 0.01);
        assert_near(place(&sim, body).x, f64::from(given) / 30.0, 0.01);
    }
    Ok(())
}

#[test]
fn a_bullet_does_not_pass_through_a_thin_body() -> Result {
    let mut sim = weightless()?;
    let plate = Collider::cuboid(Vec3::new(0.05, 4.0, 4.0));
    let plate = sim.spawn((at(11.0, 0.0, 0.0), Body::dynamic(), plate))?;
    let shot = Velocity::linear(Vec3::X * 200.0);
    let bullet =
        sim.spawn((Transform::IDENTITY, Body::dynamic().ccd(), shot, Collider::ball(0.05)))?;
    sim.run_ticks(20)?;
    assert!(place(&sim, bullet).x < place(&sim, plate).x);
    Ok(())
}

#[test]
fn the_colliders_of_descendants_are_part_of_a_body() -> Result {
    let mut sim = floored()?;
    let table = sim.spawn((at(0.0, 4.0, 0.0), Body::dynamic(), Forces::default()))?;
    let frame = sim.spawn((at(0.0, -1.0, 0.0), Pair::new(ChildOf, table)))?;
    let mut leg = |x| sim.spawn((at(x, -1.0, 0.0), Collider::default(), Pair::new(ChildOf, frame)));
    let legs = [leg(-2.0)?, leg(2.0)?];
    edit::<Forces>(&mut sim, table).impulse.z = 200.0;
    sim.run_ticks(1)?;
    assert_near(get::<Velocity>(&sim, table).linear.z, 0.1, 1e-4);

    sim.run_ticks(120)?;
    assert_near(place(&sim, table).y, 2.5, 0.02);
    assert_eq!(place(&sim, legs[0]), DVec3::new(-2.0, -1.0, 0.0));

    edit::<Transform>(&mut sim, frame).translation.y = 0.0;
    sim.run_ticks(90)?;
    assert_near(place(&sim, table).y, 1.5, 0.02);
    Ok(())
}

#[test]
fn a_kinematic_body_carries_its_load_whether_it_is_moved_or_given_a_velocity() -> Result {
    for is_moved in [false, true] {
        let mut sim = setup(rules()).build("test")?;
        let velocity = Velocity::linear(if is_moved { Vec3::ZERO } else { Vec3::X });
        let lift = sim.spawn((floor(), Body::kinematic(), velocity))?;
        let load = sim.spawn(cube(0.0, 0.5, 0.0))?;
        for _ in 0..120 {
            if is_moved {
                edit::<Transform>(&mut sim, lift).translation.x += 1.0 / 60.0;
            }
            sim.run_ticks(1)?;
        }
        assert_near(place(&sim, lift).x, 2.0, 1e-6);
        assert_near(place(&sim, load).x, 1.9, 0.05);
    }
    Ok(())
}

#[test]
fn a_body_can_be_moved_frozen_freed_and_stripped() -> Result {
    let mut sim = floored()?;
    let body = sim.spawn(cube(0.0, 0.5, 0.0))?;
    sim.run_ticks(60)?;
    sim.world_mut().insert(body, (at(3.0, 9.0, 0.0), Body::fixed()))?;
    sim.run_ticks(60)?;
    assert_eq!(place(&sim, body), DVec3::new(3.0, 9.0, 0.0));

    sim.world_mut().insert(body, Body::dynamic())?;
    sim.run_ticks(30)?;
    sim.world_mut().remove::<Body>(body)?;
    let shelf = place(&sim, body).y;
    assert_near(shelf, 9.0 - 9.81 / 8.0, 0.05);
    let load = sim.spawn(cube(3.0, 12.0, 0.0))?;
    sim.run_ticks(90)?;
    assert_near(place(&sim, load).y, shelf + 1.0, 0.02);
    Ok(())
}
