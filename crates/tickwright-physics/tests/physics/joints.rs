//! What each joint allows, and what it holds.

use crate::*;

/// A cube at (2, 0, 0) that is held to the world's origin, a second after a shove along Z.
fn swung(joint: Joint) -> Result<Transform> {
    let mut sim = setup(rules()).build("test")?;
    let joint = joint.anchors(Vec3::NEG_X * 2.0, DVec3::ZERO);
    let body = sim.spawn((cube(2.0, 0.0, 0.0), joint, Velocity::linear(Vec3::Z)))?;
    sim.run_ticks(45)?;
    Ok(*get(&sim, body))
}

#[test]
fn each_kind_leaves_its_own_freedom() -> Result {
    assert!(swung(Joint::fixed())?.translation.distance(DVec3::X * 2.0) < 0.02);

    let ball = swung(Joint::ball())?.translation;
    assert_near(ball.length(), 2.0, 0.02);
    assert!(ball.y < -1.5 && ball.z > 0.3, "{ball}");

    let hinge = swung(Joint::hinge(Vec3::Z))?.translation;
    assert_near(hinge.length(), 2.0, 0.02);
    assert!(hinge.y < -1.5 && hinge.z.abs() < 0.02, "{hinge}");

    let slider = swung(Joint::slider(Vec3::Z))?;
    assert!(slider.translation.distance(DVec3::new(2.0, 0.0, 0.75)) < 0.02);
    assert!(slider.rotation.angle_between(Quat::IDENTITY) < 0.01);
    Ok(())
}

#[test]
fn limits_stop_and_motors_drive() -> Result {
    let stopped = swung(Joint::hinge(Vec3::Z).limits(-0.5, 0.1))?;
    assert_near(stopped.translation.y, 2.0 * math::sin(-0.5), 0.03);
    assert_near(swung(Joint::slider(Vec3::Y).limits(-0.4, 3.0))?.translation.y, -0.4, 0.02);

    assert_near(swung(Joint::slider(Vec3::Y).motor(2.0, 1e6))?.translation.y, 1.5, 0.05);
    let driven = swung(Joint::hinge(Vec3::Y).motor(1.0, 1e6))?;
    assert_near(math::atan2(-driven.translation.z, driven.translation.x), 0.7, 0.1);
    assert!(swung(Joint::slider(Vec3::Y).motor(2.0, 5000.0))?.translation.y < -1.0);
    Ok(())
}

#[test]
fn a_weld_keeps_the_rotation_that_it_is_given() -> Result {
    let turn = Quat::from_rotation_y(1.0);
    assert!(swung(Joint::fixed().rotation(turn))?.rotation.angle_between(turn) < 0.02);
    Ok(())
}

#[test]
fn a_body_hangs_until_the_last_of_its_joints_lets_go() -> Result {
    let mut sim = setup(rules()).build("test")?;
    let errors = heard::<PhysicsError>(&mut sim);
    let hook = sim.spawn((at(0.0, 5.0, 0.0), Body::fixed()))?;
    let rope = Joint::ball().to(hook).anchors(Vec3::Y * 2.0, DVec3::ZERO);
    let lamp = sim.spawn((cube(0.0, 3.0, 0.0), rope))?;
    sim.spawn((rope, Pair::new(ChildOf, lamp)))?;
    sim.run_ticks(100)?;
    sim.world_mut().remove::<Joint>(lamp)?;
    sim.run_ticks(100)?;
    assert_near(place(&sim, lamp).y, 3.0, 0.02);

    sim.world_mut().despawn(hook)?;
    sim.run_ticks(60)?;
    assert!(place(&sim, lamp).y < -1.0);
    assert!(errors.try_recv().is_err());
    Ok(())
}
