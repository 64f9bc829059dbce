//! What is fast does not pass through things.

use crate::*;

fn bullet(from: DVec3, velocity: Vec3) -> (Transform, Body, Collider, Velocity) {
    (Transform::at(from), floating().ccd(), Collider::ball(0.05), Velocity::linear(velocity))
}

/// The surface of a cube with this side.
pub fn mesh_cube(side: f32) -> Collider {
    let corner = |bits: u8| Vec3::from_array([1, 2, 4].map(|bit| f32::from(bits & bit != 0) - 0.5));
    let faces =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    Collider::mesh((0..8).map(|bits| corner(bits) * side).collect(), triangles.collect())
}

fn thin_wall(x: f64) -> (Transform, Collider) {
    (at(x, 0.0, 0.0), Collider::cuboid(Vec3::new(0.02, 40.0, 40.0)))
}

#[test]
fn two_bullets_meet_head_on() {
    at_every_rate(|mut sim| {
        let began = heard::<ContactBegan>(&mut sim);
        let left = sim.spawn((bullet(DVec3::ZERO, Vec3::X * 200.0), Contacts::default()))?;
        let right = sim.spawn(bullet(DVec3::X * 11.0, Vec3::NEG_X * 200.0))?;
        run_for(&mut sim, 0.2)?;
        assert_near(place(&sim, left).x, 5.45, 0.02);
        assert_near(place(&sim, right).x, 5.55, 0.02);
        assert_near(began.try_recv().map_or(0.0, |contact| contact.speed), 400.0, 1.0);
        Ok(())
    });
}

#[test]
fn a_bullet_hits_what_is_in_its_way_when_it_gets_there_and_nothing_else() {
    for (start, is_hit) in [(-2.75, true), (-3.3, false), (-2.2, false)] {
        at_every_rate(|mut sim| {
            let shot = sim.spawn(bullet(DVec3::ZERO, Vec3::X * 200.0))?;
            let crossing = Velocity::linear(Vec3::Y * 100.0);
            sim.spawn((at(5.5, start, 0.0), floating(), Collider::ball(0.2), crossing))?;
            run_for(&mut sim, 0.2)?;
            assert_eq!(get::<Velocity>(&sim, shot).linear != Vec3::X * 200.0, is_hit);
            assert!(is_hit || (place(&sim, shot).x - 40.0).abs() < 0.01);
            Ok(())
        });
    }
}

#[test]
fn every_shape_stops_at_a_thin_wall_of_either_kind() {
    let shapes = [
        mesh_cube(0.5),
        Collider::ball(0.002),
        Collider::cuboid(Vec3::splat(0.2)),
        Collider::capsule(0.1, 0.5),
        Collider::cylinder(0.1, 0.3),
        octahedron(0.2),
    ];
    let upright = Transform {
        rotation: Quat::from_rotation_z(std::f32::consts::FRAC_PI_2),
        ..at(7.3, 0.0, 0.0)
    };
    for wall in [thin_wall(7.3), (upright, square(400.0))] {
        for speed in [12.0, 150.0] {
            at_every_rate(|mut sim| {
                sim.spawn(wall.clone())?;
                let mut bodies = Vec::new();
                for (lane, shape) in (0..).zip(&shapes) {
                    let start = at(0.0, 0.3, f64::from(lane) * 2.0);
                    let throw = Velocity::linear(Vec3::X * speed);
                    bodies.push(sim.spawn((start, floating(), shape.clone(), throw))?);
                }
                for _ in 0..ticks_in(&sim, 7.3 / f64::from(speed)) + 6 {
                    sim.run_ticks(1)?;
                    for (lane, body) in bodies.iter().enumerate() {
                        assert!(place(&sim, *body).x < 7.3, "shape {lane} at {speed} m/s");
                    }
                }
                Ok(())
            });
        }
    }
}

#[test]
fn a_fast_kinematic_body_hits_what_it_meets() {
    at_every_rate(|mut sim| {
        let bat =
            sim.spawn((thin_wall(0.0), Body::kinematic(), Velocity::linear(Vec3::X * 90.0)))?;
        let ball = sim.spawn((at(4.0, 0.0, 0.0), floating(), Collider::ball(0.05)))?;
        run_for(&mut sim, 0.2)?;
        assert_near(place(&sim, bat).x, 18.0, 1e-3);
        assert!(place(&sim, ball).x > 18.0);
        assert_near(get::<Velocity>(&sim, ball).linear.x, 90.0, 1.0);
        Ok(())
    });
}

#[test]
fn a_bullet_is_not_held_up_by_what_it_is_joined_to_or_does_not_meet() {
    at_every_rate(|mut sim| {
        sim.spawn((at(3.0, 0.0, 0.0), Collider::default().meets(0)))?;
        let rail = sim.spawn((thin_wall(7.3), Body::fixed()))?;
        let slider = Joint::slider(Vec3::X).to(rail);
        let shot = sim.spawn((bullet(DVec3::ZERO, Vec3::X * 200.0), slider))?;
        run_for(&mut sim, 0.2)?;
        assert_near(place(&sim, shot).x, 40.0, 0.01);
        Ok(())
    });
}

#[test]
fn a_sensor_reports_what_crosses_it_within_a_tick() {
    at_every_rate(|mut sim| {
        let began = heard::<TriggerBegan>(&mut sim);
        let ended = heard::<TriggerEnded>(&mut sim);
        let contacts = heard::<ContactBegan>(&mut sim);
        sim.spawn((thin_wall(7.3), Sensor::default()))?;
        sim.spawn(thin_wall(8.0))?;
        sim.spawn((thin_wall(8.2), Sensor::default()))?;
        let shot = sim.spawn((bullet(DVec3::ZERO, Vec3::X * 200.0), Contacts::default()))?;
        run_for(&mut sim, 0.3)?;
        let gate = Entity::from_number(0);
        assert!(began.try_iter().map(|event| (event.sensor, event.other)).eq([(gate, shot)]));
        assert!(ended.try_iter().map(|event| (event.sensor, event.other)).eq([(gate, shot)]));
        assert!(contacts.try_iter().map(|event| event.other).eq([Entity::from_number(1)]));
        Ok(())
    });
}

#[test]
fn a_bullet_that_a_wall_has_stopped_meets_nothing_behind_it() {
    at_every_rate(|mut sim| {
        let stride = 200.0 * tick_seconds(&sim);
        sim.spawn(thin_wall(0.2 * stride))?;
        let stopped = sim.spawn(bullet(DVec3::ZERO, Vec3::X * 200.0))?;
        let start = DVec3::new(0.6, -0.6, 0.0) * stride;
        let crossing = sim.spawn(bullet(start, Vec3::Y * 200.0))?;
        sim.run_ticks(2)?;
        assert!(place(&sim, stopped).x < 0.2 * stride);
        assert!(place(&sim, crossing).distance(start + DVec3::Y * 2.0 * stride) < 0.01);
        Ok(())
    });
}

#[test]
fn a_platform_that_is_put_back_to_its_start_drags_nothing_along() {
    for velocity in [Vec3::ZERO, Vec3::X] {
        at_every_rate(|mut sim| {
            let moving = (Body::kinematic(), Velocity::linear(velocity));
            let platform = sim.spawn((at(100.0, 0.0, 0.0), moving, Collider::default()))?;
            let between = sim.spawn((at(50.0, 0.0, 0.0), floating(), Collider::default()))?;
            sim.run_ticks(2)?;
            edit::<Transform>(&mut sim, platform).translation = DVec3::ZERO;
            sim.run_ticks(2)?;
            assert_eq!(place(&sim, between), DVec3::X * 50.0);
            Ok(())
        });
    }
}

#[test]
fn bullets_fly_among_other_fast_bodies_in_any_order_of_spawning() -> Result {
    for bullets in 0..16 {
        let mut sim = weightless()?;
        let mut bodies = Vec::new();
        for nth in 0..4 {
            let body = sim.spawn(bullet(DVec3::Z * f64::from(nth), Vec3::X * 120.0))?;
            edit::<Body>(&mut sim, body).ccd = bullets & (1 << nth) != 0;
            bodies.push(body);
        }
        sim.run_ticks(2)?;
        for body in bodies {
            assert_near(place(&sim, body).x, 4.0, 1e-3);
        }
    }
    Ok(())
}
