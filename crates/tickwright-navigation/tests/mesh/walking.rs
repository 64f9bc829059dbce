//! Locating, sliding and looking.

use crate::*;

#[test]
fn a_player_against_a_wall_or_in_a_jump_is_located() -> Result {
    let mut sim = floored(20.0)?;
    sim.spawn(block([2.0, 0.0, -3.0], [6.0, 1.0, 3.0]))?;
    let mesh = mesh(&mut sim);
    assert_eq!(mesh.locate(at(-1.23, 4.0, 0.77))?.place, at(-1.23, 0.0, 0.77));
    assert_near(mesh.locate(at(1.7, 0.9, 0.0))?.place.distance(at(1.6, 0.0, 0.0)), 0.0, 1e-9);
    assert_near(mesh.locate(at(2.2, 1.0, 0.0))?.place.distance(at(2.4, 1.0, 0.0)), 0.0, 1e-9);
    Ok(())
}

#[test]
fn a_slide_goes_along_a_wall_and_stops_in_a_corner() -> Result {
    let mut sim = floored(20.0)?;
    sim.spawn(block([2.0, 0.0, -10.0], [2.2, 2.0, 10.0]))?;
    let mesh = mesh(&mut sim);
    let start = mesh.locate(DVec3::ZERO)?;
    let along = mesh.slide(start, DVec2::new(5.0, 3.0));
    assert_near(along.place.distance(at(1.6, 0.0, 3.0)), 0.0, 1e-9);
    for far in [50.0, 1e6, 1e100] {
        assert_near(
            mesh.slide(start, DVec2::splat(far)).place.distance(at(1.6, 0.0, 9.6)),
            0.0,
            0.5,
        );
    }
    Ok(())
}

#[test]
fn a_slide_does_not_catch_on_a_slanting_wall() -> Result {
    for degrees in (0..360_u16).step_by(13) {
        let mut sim = floored(50.0)?;
        let rotation = Quat::from_rotation_y(f32::from(degrees).to_radians());
        let place = Transform { rotation, ..Transform::at(at(0.5, 0.0, 3.3)) };
        sim.spawn((place, Collider::cuboid(Vec3::new(40.0, 4.0, 1.0))))?;
        let mesh = mesh(&mut sim);
        for way in [1.0, -1.0] {
            let mut spot = mesh.locate(place.transform_point(at(-15.0 * way, 0.0, 1.5)))?;
            let step = from_above(rotation.as_dquat() * at(0.1 * way, 0.0, -0.04));
            for _ in 0..300 {
                spot = mesh.slide(spot, step);
            }
            let end = Transform::at(spot.place).relative_to(&place).translation;
            assert!(end.x * way > 12.0 && end.z > 0.8, "at {degrees}° it ends at {end}");
        }
    }
    Ok(())
}

#[test]
fn a_slide_has_the_height_of_a_ramp_and_of_each_stair() -> Result {
    let mut sim = floored(30.0)?;
    sim.spawn(ramp(-8.0, -2.0, 3.0))?;
    for stair in (0..15).map(f64::from) {
        let x = -2.0 + 0.4 * stair;
        sim.spawn(block([x, 0.0, -2.0], [x + 0.4, 3.0 - 0.2 * stair, 2.0]))?;
    }
    let mesh = mesh(&mut sim);
    let mut spot = mesh.locate(at(-9.975, 0.0, 0.3))?;
    for _ in 0..320 {
        spot = mesh.slide(spot, DVec2::X * 0.05);
        let x = spot.place.x;
        let height = if x < -2.0 { (x + 8.0) / 2.0 } else { 3.0 - 0.2 * ((x + 2.0) / 0.4).floor() };
        assert_near(spot.place.y, math::max(height, 0.0), 1e-5);
    }
    assert_near(spot.place.x, 6.025, 1e-9);
    Ok(())
}

#[test]
fn the_smallest_steps_cross_from_tile_to_tile() -> Result {
    let mut sim = floored(20.0)?;
    let mesh = mesh(&mut sim);
    let mut spot = mesh.locate(at(-1e-4, 0.0, -1e-4))?;
    for _ in 0..100 {
        spot = mesh.slide(spot, DVec2::splat(1e-5));
    }
    assert_near(spot.place.distance(at(9e-4, 0.0, 9e-4)), 0.0, 1e-12);
    Ok(())
}
