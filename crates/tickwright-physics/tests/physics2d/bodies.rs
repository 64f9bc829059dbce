//! Bodies, shapes, joints and what they report.

use crate::*;

fn weightless() -> Result<Simulation> {
    setup(Rules::new().plugin(Physics::new().gravity(Vec2::ZERO))).build("test")
}

fn corners(points: &[[f32; 2]]) -> Vec<Vec2> {
    points.iter().copied().map(Vec2::from).collect()
}

fn cup() -> Vec<Vec2> {
    corners(&[
        [-2.0, 0.0],
        [2.0, 0.0],
        [2.0, 3.0],
        [1.0, 3.0],
        [1.0, 1.0],
        [-1.0, 1.0],
        [-1.0, 3.0],
        [-2.0, 3.0],
    ])
}

#[test]
fn every_shape_lands_and_sleeps_and_keeps_its_z() -> Result {
    let shapes = [
        (Collider::circle(0.4), 0.4),
        (Collider::rectangle(Vec2::new(2.0, 0.5)), 0.25),
        (Collider::polygon(corners(&[[-1.0, 0.0], [0.0, 1.0], [1.0, 0.0]])), 0.0),
        (Collider::polygon(cup()), 0.0),
        (Collider::capsule(0.3, 1.6), 0.8),
    ];
    for (shape, height) in shapes {
        let mut sim = floored()?;
        let start = Transform::at(DVec3::new(16.0, 9.0, 7.5));
        let body = sim.spawn((start, Body::dynamic().locked_rotation(), shape))?;
        settle(&mut sim, body);
        assert_near(place(&sim, body).y, 1.0 + height, 0.01);
        assert_eq!(get::<Transform>(&sim, body).translation.z, 7.5);
    }
    Ok(())
}

#[test]
fn a_ball_falls_into_a_concave_polygon_or_a_polyline_whichever_way_its_corners_go() -> Result {
    let mut backwards = cup();
    backwards.reverse();
    backwards.push(backwards[0]);
    for vessel in
        [Collider::polygon(cup()), Collider::polygon(backwards), Collider::polyline(cup())]
    {
        let mut sim = empty()?;
        sim.spawn((at(0.0, 0.0), vessel))?;
        let ball = sim.spawn((ball(0.0, 9.0), moving(0.0, -200.0)))?;
        settle(&mut sim, ball);
        assert_near(place(&sim, ball).y, 1.5, 0.01);
    }
    Ok(())
}

#[test]
fn forces_and_spins_are_anticlockwise_and_go_by_area() -> Result {
    let mut sim = weightless()?;
    let bar = Collider::rectangle(Vec2::new(2.0, 1.0));
    let body = sim.spawn((at(0.0, 0.0), Body::dynamic(), bar, Forces::default()))?;
    edit::<Forces>(&mut sim, body).strike(Vec2::Y * 2.0, DVec2::X);
    sim.run_ticks(60)?;
    let velocity = *get::<Velocity>(&sim, body);
    assert_near(velocity.linear.y, 1.0, 1e-4);
    assert_near(velocity.angular, 2.4, 1e-3);
    assert_near(angle(&sim, body), 2.4, 0.01);

    let fan =
        sim.spawn((at(9.0, 0.0), Body::kinematic(), Velocity { angular: -1.0, ..Velocity::ZERO }))?;
    sim.run_ticks(60)?;
    assert_near(angle(&sim, fan), -1.0, 1e-3);
    Ok(())
}

#[test]
fn a_body_that_is_flipped_about_y_stays_upright_and_flipped() -> Result {
    let mut sim = floored()?;
    let flipped = Transform { rotation: Quat::from_xyzw(0.0, 1.0, 0.0, 0.0), ..at(5.0, 3.0) };
    let feet = Collider::default().offset(Vec2::Y * 0.5);
    let body = sim.spawn((flipped, Body::dynamic().locked_rotation(), feet))?;
    settle(&mut sim, body);
    assert_near(place(&sim, body).y, 1.0, 0.01);
    assert_eq!(get::<Transform>(&sim, body).rotation, flipped.rotation);
    Ok(())
}

#[test]
fn a_stack_sleeps_and_wakes_when_it_is_hit() -> Result {
    let mut sim = floored()?;
    let stack = (0..6).map(|level| sim.spawn(block(16.0, 1.5 + f64::from(level))));
    let top = stack.collect::<Result<Vec<_>>>()?[5];
    settle(&mut sim, top);
    assert_near(place(&sim, top).y, 6.5, 0.03);

    sim.spawn((ball(12.0, 3.5), moving(30.0, 0.0)))?;
    run_until(&mut sim, |sim| place(sim, top).y < 5.6);
    Ok(())
}

#[test]
fn children_make_one_body_and_a_child_body_is_placed_within_its_parent() -> Result {
    let mut sim = floored()?;
    let table = sim.spawn((at(8.0, 5.0), Body::dynamic(), plank(4.0)))?;
    for x in [-1.5, 1.5] {
        sim.spawn((at(x, -0.6), Collider::default(), Pair::new(ChildOf, table)))?;
    }
    let room = Transform {
        rotation: Quat::from_rotation_z(0.5),
        ..Transform::at(DVec3::new(20.0, 4.0, 2.0))
    };
    let room = sim.spawn(room)?;
    let child = sim.spawn((ball(0.0, 0.0), Pair::new(ChildOf, room)))?;
    settle(&mut sim, table);
    settle(&mut sim, child);
    assert_near(place(&sim, table).y, 2.1, 0.01);
    let in_world = sim.world().world_transform(child).ok_or("it has a transform")?;
    assert!(in_world.translation.distance(DVec3::new(20.0, 1.5, 2.0)) < 0.01);
    Ok(())
}

#[test]
fn joints_hold_and_keep_to_their_limits_and_motors() -> Result {
    let mut sim = empty()?;
    let pin = |x| Joint::hinge().anchors(Vec2::NEG_X, DVec2::new(x, 0.0));
    let flap = sim.spawn((block(1.0, 0.0), pin(0.0).limits(-0.5, 0.5)))?;
    let crank = sim.spawn((block(11.0, 0.0), pin(10.0).motor(2.0, 1000.0)))?;
    let rail = Joint::slider(Vec2::Y).anchors(Vec2::ZERO, DVec2::X * 20.0);
    let lift = sim.spawn((block(20.0, 0.0), rail.limits(0.0, 1.5).motor(3.0, 1000.0)))?;
    let weld = Joint::weld().to(lift).anchors(Vec2::ZERO, DVec2::X);
    let load = sim.spawn((block(21.0, 0.0), weld))?;
    sim.run_ticks(60)?;
    assert_near(angle(&sim, flap), -0.5, 0.02);
    assert_near(angle(&sim, crank), 2.0, 0.1);
    assert!(place(&sim, load).distance(DVec2::new(21.0, 1.5)) < 0.03);
    Ok(())
}

#[test]
fn contacts_and_sensors_report_what_comes_and_goes() -> Result {
    let mut sim = weightless()?;
    let began = heard::<ContactBegan>(&mut sim);
    let ended = heard::<ContactEnded>(&mut sim);
    let entered = heard::<TriggerBegan>(&mut sim);
    let wall = sim.spawn((at(5.0, 0.0), Collider::default().restitution(1.0)))?;
    let gate = sim.spawn((at(2.0, 0.0), Collider::circle(0.2), Sensor::default()))?;
    let ball = sim.spawn((ball(0.0, 0.0), moving(6.0, 0.0), Contacts::default()))?;
    sim.run_ticks(90)?;

    let contact = began.try_recv().map_err(|_| "it met nothing")?;
    assert_eq!((contact.collider, contact.other, contact.normal), (ball, wall, Vec2::NEG_X));
    assert_near(contact.speed, 6.0, 0.01);
    assert_eq!(ended.try_iter().count(), 1);
    assert!(entered.try_iter().map(|event| (event.sensor, event.other)).eq([(gate, ball); 2]));
    assert_near(get::<Velocity>(&sim, ball).linear.x, -6.0, 0.05);
    Ok(())
}

#[test]
fn a_moving_platform_carries_a_crate() -> Result {
    let mut sim = empty()?;
    let deck = sim.spawn((at(0.0, -0.1), Body::kinematic(), plank(6.0), moving(1.0, 0.5)))?;
    let load = sim.spawn(block(0.0, 0.5))?;
    sim.run_ticks(180)?;
    assert!((place(&sim, load) - place(&sim, deck)).distance(DVec2::Y * 0.6) < 0.15);
    Ok(())
}
