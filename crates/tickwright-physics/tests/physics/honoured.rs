//! Settings that Rapier would pass over are honoured, or are reported.

use crate::*;

#[test]
fn a_dynamic_body_with_no_mass_of_its_own_weighs_a_kilogram() -> Result {
    let mut sim = setup(rules()).build("test")?;
    let mut forces = Forces::default();
    forces.impulse.x = 2.0;
    forces.angular_impulse.y = 0.01;
    let body = |z| (at(0.0, 0.0, z), Body::dynamic(), forces.clone());
    let bodies = [
        sim.spawn(body(0.0))?,
        sim.spawn((body(5.0), Collider::default().density(0.0)))?,
        sim.spawn((body(10.0), Collider::default(), Sensor::default()))?,
        sim.spawn((body(15.0), square(1.0)))?,
    ];
    sim.run_ticks(60)?;
    for body in bodies {
        let velocity = get::<Velocity>(&sim, body);
        assert!(velocity.linear.distance(Vec3::new(2.0, -9.81, 0.0)) < 0.01, "{velocity:?}");
        assert!(velocity.angular.y > 0.01);
    }

    sim.world_mut().insert(bodies[0], (Collider::ball(0.062_035), forces))?;
    sim.run_ticks(1)?;
    assert_near(get::<Velocity>(&sim, bodies[0]).linear.x, 4.0, 0.01);
    Ok(())
}

#[test]
fn forces_on_a_part_push_its_body() -> Result {
    let mut sim = weightless()?;
    let body = sim.spawn((Transform::IDENTITY, Body::dynamic()))?;
    let mut forces = Forces::default();
    forces.impulse.x = 2000.0;
    sim.spawn((Transform::IDENTITY, Collider::default(), forces, Pair::new(ChildOf, body)))?;
    sim.run_ticks(2)?;
    assert_near(place(&sim, body).x, 4.0 / 60.0, 1e-4);
    Ok(())
}

#[test]
fn a_hinges_motor_keeps_its_speed_while_it_lifts_a_far_weight() {
    at_every_rate(|mut sim| {
        let crane = Joint::hinge(Vec3::Z).anchors(Vec3::NEG_X * 2.0, DVec3::ZERO).motor(0.5, 1e6);
        let weight = sim.spawn((cube(2.0, 0.0, 0.0), crane))?;
        run_for(&mut sim, 1.0)?;
        let DVec3 { x, y, .. } = place(&sim, weight);
        assert_near(math::atan2(y, x), 0.5, 0.02);
        Ok(())
    });
}

#[test]
fn a_kinematic_body_reports_the_walls_that_it_touches_and_a_character_does_not() -> Result {
    let mut sim = floored()?;
    let began = heard::<ContactBegan>(&mut sim);
    let sink = Velocity::linear(Vec3::NEG_Y);
    let lift = (at(5.0, 1.0, 0.0), Body::kinematic(), Collider::default(), sink);
    let lift = sim.spawn((lift, Contacts::default()))?;
    sim.spawn((characters::walker(0.0, 0.01), Contacts::default()))?;
    sim.run_ticks(40)?;
    let floor = Entity::from_number(0);
    assert!(began.try_iter().map(|event| (event.collider, event.other)).eq([(lift, floor)]));
    Ok(())
}

#[test]
fn what_cannot_be_honoured_is_reported_once() -> Result {
    let usual = Collider::default;
    for (words, joint, collider) in [
        ("only a hinge or a slider", Joint::ball().limits(-1.0, 1.0), usual()),
        ("only a hinge or a slider", Joint::fixed().motor(1.0, 1.0), usual()),
        ("less than a full turn", Joint::hinge(Vec3::Y).limits(-4.0, 4.0), usual()),
        ("mass must be", Joint::ball(), Collider::cuboid(Vec3::splat(1e7))),
        ("mass must be", Joint::ball(), usual().density(1e-25)),
    ] {
        let mut sim = setup(rules()).build("test")?;
        let errors = heard::<PhysicsError>(&mut sim);
        let body = sim.spawn((Transform::IDENTITY, Body::dynamic(), collider, joint))?;
        sim.run_ticks(30)?;
        let errors: Vec<_> = errors.try_iter().collect();
        assert!(matches!(&errors[..], [one] if one.message.contains(words)), "{words}: {errors:?}");
        assert!(place(&sim, body).length() < 0.01, "the joint still holds");
    }
    Ok(())
}

#[test]
fn a_body_that_is_driven_past_the_limit_of_speed_is_stopped_and_reported() -> Result {
    let mut sim = weightless()?;
    let errors = heard::<PhysicsError>(&mut sim);
    let mut forces = Forces::default();
    forces.impulse.x = 1e12;
    let speck = sim.spawn((Transform::IDENTITY, Body::dynamic(), Collider::ball(0.001), forces))?;
    sim.run_ticks(5)?;
    assert!(errors.try_iter().map(|error| error.entity).eq([Some(speck)]));
    assert_eq!(place(&sim, speck), DVec3::ZERO);
    Ok(())
}

#[test]
fn forces_on_what_is_not_dynamic_are_reported() -> Result {
    let mut sim = weightless()?;
    let errors = heard::<PhysicsError>(&mut sim);
    let mut push = Forces::default();
    push.impulse = Vec3::X;
    for body in [Body::fixed(), Body::kinematic(), Body::dynamic()] {
        sim.spawn((Transform::IDENTITY, body, push.clone()))?;
    }
    sim.spawn((Transform::IDENTITY, push))?;
    sim.run_ticks(5)?;
    assert_eq!(errors.try_iter().count(), 3);
    Ok(())
}
