//! Colliders that are flush with each other make one smooth floor.

use crate::tunnelling::mesh_cube;
use crate::*;

/// Two rows of cubes of 2 m, whose tops are at a height of zero, from x = -1 to 15.
fn pave(sim: &mut Simulation, tile: &Collider, parent: Option<Entity>) -> Result {
    for along in 0..8 {
        for z in [-1.0, 1.0] {
            let tile = sim.spawn((at(2.0 * f64::from(along), -1.0, z), tile.clone()))?;
            if let Some(parent) = parent {
                sim.world_mut().insert(tile, Pair::new(ChildOf, parent))?;
            }
        }
    }
    Ok(())
}

fn block() -> Collider {
    Collider::cuboid(Vec3::splat(2.0))
}

/// How far above a height the body ever is in this time. A ball that turns by much in a step sinks a
/// little into any floor, and here by up to a centimetre at a low tick rate.
fn worst_hop(sim: &mut Simulation, body: Entity, height: f64, seconds: f64) -> Result<f64> {
    let mut worst = 0.0;
    for _ in 0..ticks_in(sim, seconds) {
        sim.run_ticks(1)?;
        let above = place(sim, body).y - height;
        assert!(above > -0.012, "it has sunk to {above}");
        worst = math::max(worst, above);
    }
    Ok(worst)
}

#[test]
fn a_ball_rolls_over_them_without_a_hop() {
    // Each with the highest hop along the line between the rows, where four corners meet.
    let floors = [(block(), false, 0.003), (mesh_cube(2.0), false, 0.01), (block(), true, 0.003)];
    for (tile, is_platform, most_at_corners) in floors {
        for (z, speed) in [(0.7, 5.0), (0.0, 5.0), (0.7, 2.3)] {
            at_every_rate(|mut sim| {
                let platform = sim.spawn((Transform::IDENTITY, Body::kinematic()))?;
                pave(&mut sim, &tile, is_platform.then_some(platform))?;
                let roll = Velocity { linear: Vec3::X * speed, angular: Vec3::Z * speed / -0.1 };
                let ball = (at(0.013, 0.1, z), Body::dynamic(), Collider::ball(0.1), roll);
                let ball = sim.spawn(ball)?;
                let most = if z == 0.0 { most_at_corners } else { 0.003 };
                assert_near(worst_hop(&mut sim, ball, 0.1, 2.5)?, 0.0, most);
                assert_near(get::<Velocity>(&sim, ball).linear.x, speed.into(), 0.1);
                Ok(())
            });
        }
    }
}

#[test]
fn a_box_slides_over_them_without_tripping() {
    for tile in [block(), mesh_cube(2.0)] {
        for (side, z, speed) in [(0.2, 0.7, 5.0), (1.0, 0.2, 5.0), (0.5, 0.7, 25.0)] {
            at_every_rate(|mut sim| {
                pave(&mut sim, &tile.clone().friction(0.0), None)?;
                let height = f64::from(side) / 2.0;
                let ice = Collider::cuboid(Vec3::splat(side)).friction(0.0);
                let slide = Velocity::linear(Vec3::X * speed);
                let puck = sim.spawn((at(0.013, height, z), Body::dynamic(), ice, slide))?;
                let seconds = 12.5 / f64::from(speed);
                assert_near(worst_hop(&mut sim, puck, height, seconds)?, 0.0, 0.003);
                assert_near(place(&sim, puck).x, 12.513, 0.05);
                Ok(())
            });
        }
    }
}

#[test]
fn a_kerb_a_wall_and_a_ramp_are_not_taken_for_seams() {
    let ramp = Transform { rotation: Quat::from_rotation_z(0.3), ..at(3.0, 0.0, 0.0) };
    let obstacles = [
        (at(4.0, -0.99, 0.0), block()),
        (at(4.0, 1.0, 0.0), block()),
        (at(4.0, 1.0, 0.0), mesh_cube(2.0)),
        (ramp, square(20.0).friction(0.0)),
    ];
    for obstacle in obstacles {
        at_every_rate(|mut sim| {
            pave(&mut sim, &block().friction(0.0), None)?;
            sim.spawn(obstacle.clone())?;
            let ice = Collider::cuboid(Vec3::splat(0.5)).friction(0.0);
            let slide = Velocity::linear(Vec3::X);
            let puck = sim.spawn((at(2.0, 0.25, 0.3), Body::dynamic(), ice, slide))?;
            run_for(&mut sim, 2.0)?;
            assert!(place(&sim, puck).x < 3.1, "{}", place(&sim, puck));
            Ok(())
        });
    }
}

#[test]
fn a_ball_rests_on_a_narrow_gap() {
    at_every_rate(|mut sim| {
        sim.spawn((at(-1.0004, -1.0, 0.0), block()))?;
        sim.spawn((at(1.0004, -1.0, 0.0), block()))?;
        let ball = sim.spawn((at(0.0, 0.1, 0.0), Body::dynamic(), Collider::ball(0.1)))?;
        assert_near(worst_hop(&mut sim, ball, 0.1, 1.0)?, 0.0, 0.003);
        Ok(())
    });
}

#[test]
fn a_small_body_falls_as_soon_as_it_is_past_an_edge() {
    at_every_rate(|mut sim| {
        let table = (at(-1.0, -1.0, 0.0), Body::kinematic(), block().friction(0.0));
        sim.spawn(table)?;
        let die = Collider::cuboid(Vec3::splat(0.01)).friction(0.0);
        let slide = Velocity::linear(Vec3::X * 0.05);
        let die = sim.spawn((at(-0.01, 0.005, 0.0), Body::dynamic(), die, slide))?;
        run_for(&mut sim, 0.6)?;
        assert!(place(&sim, die).y < -0.05, "{}", place(&sim, die));
        Ok(())
    });
}

#[test]
fn a_ball_rolls_between_the_floor_and_lifts_without_a_hop() {
    at_every_rate(|mut sim| {
        for along in 0..8 {
            let tile = sim.spawn((at(2.0 * f64::from(along), -1.0, 0.0), block()))?;
            if along % 3 != 0 {
                sim.world_mut().insert(tile, Body::kinematic())?;
            }
        }
        let roll = Velocity { linear: Vec3::X * 5.0, angular: Vec3::Z * -50.0 };
        let ball = sim.spawn((at(0.013, 0.1, 0.0), Body::dynamic(), Collider::ball(0.1), roll))?;
        assert_near(worst_hop(&mut sim, ball, 0.1, 2.5)?, 0.0, 0.003);
        Ok(())
    });
}
