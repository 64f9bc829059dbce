//! A character is held up by slopes that are each too steep to stand on.

use crate::characters::walker;
use crate::*;

/// A slope of 60° through the origin, which rises towards this bearing.
fn slope(bearing_degrees: f32) -> (Transform, Collider) {
    let rotation = Quat::from_rotation_y(bearing_degrees.to_radians())
        * Quat::from_rotation_z(std::f32::consts::FRAC_PI_3);
    let slab = Collider::cuboid(Vec3::new(30.0, 1.0, 30.0)).offset(Vec3::NEG_Y * 0.5);
    (Transform { rotation, ..Transform::IDENTITY }, slab)
}

/// Falls as a game would have it. Gives the ticks spent off the ground.
fn fall(sim: &mut Simulation, walker: Entity, across: Vec3, seconds: f64) -> Result<u32> {
    let pull = 9.81 * tick_seconds(sim) as f32;
    let mut airborne = 0;
    for _ in 0..ticks_in(sim, seconds) {
        let character = edit::<Character>(sim, walker);
        let rise = if character.is_grounded() { 0.0 } else { character.wanted.y };
        character.wanted = across.with_y(rise - pull);
        sim.run_ticks(1)?;
        airborne += u32::from(!get::<Character>(sim, walker).is_grounded());
    }
    Ok(airborne)
}

#[test]
fn it_rests_and_can_jump_in_a_groove_in_a_pit_and_against_a_wall() {
    let wall = (at(-1.0, 0.0, 0.0), Collider::cuboid(Vec3::new(1.0, 30.0, 30.0)));
    let sheet = |bearing| (slope(bearing).0, square(30.0));
    for sides in [
        vec![slope(0.0), slope(180.0)],
        vec![sheet(0.0), sheet(180.0)],
        vec![slope(0.0), slope(120.0), slope(240.0)],
        (0..12).map(|side| slope(30.0 * side as f32)).collect(),
        vec![slope(0.0), wall],
    ] {
        at_every_rate(|mut sim| {
            for side in &sides {
                sim.spawn(side.clone())?;
            }
            let walker = sim.spawn(walker(0.7, 3.0))?;
            fall(&mut sim, walker, Vec3::ZERO, 1.5)?;
            let rest = place(&sim, walker);
            assert!(rest.y < 0.5, "{rest} among {} sides", sides.len());
            assert_eq!(fall(&mut sim, walker, Vec3::ZERO, 0.3)?, 0, "{} sides", sides.len());
            assert_eq!(place(&sim, walker), rest);

            edit::<Character>(&mut sim, walker).wanted = Vec3::ZERO;
            sim.run_ticks(2)?;
            assert!(get::<Character>(&sim, walker).is_grounded());

            edit::<Character>(&mut sim, walker).wanted.y = 4.0;
            run_for(&mut sim, 0.1)?;
            assert!(!get::<Character>(&sim, walker).is_grounded());
            assert_near(place(&sim, walker).y - rest.y, 0.4, 0.01);
            Ok(())
        });
    }
}

#[test]
fn it_walks_along_a_groove_and_not_up_its_sides() {
    at_every_rate(|mut sim| {
        sim.spawn(slope(0.0))?;
        sim.spawn(slope(180.0))?;
        let walker = sim.spawn(walker(0.0, 1.0))?;
        fall(&mut sim, walker, Vec3::ZERO, 1.0)?;
        assert_eq!(fall(&mut sim, walker, Vec3::new(1.0, 0.0, 3.0), 1.0)?, 0);
        assert_near(place(&sim, walker).z, 3.0, 0.1);
        assert_near(place(&sim, walker).y, 0.42, 0.05);
        Ok(())
    });
}

#[test]
fn it_slides_down_a_gully_that_is_too_steep() {
    at_every_rate(|mut sim| {
        sim.spawn(slope(-25.0))?;
        sim.spawn(slope(25.0))?;
        let walker = sim.spawn(walker(0.0, 1.0))?;
        let airborne = fall(&mut sim, walker, Vec3::ZERO, 1.0)?;
        assert_eq!(u64::from(airborne), ticks_in(&sim, 1.0));
        assert!(place(&sim, walker).y < -2.0, "{}", place(&sim, walker));
        Ok(())
    });
}
