//! Walking, climbing and shoving.

use crate::*;

/// Its origin is at its feet.
pub fn walker(x: f64, y: f64) -> (Transform, Character, Collider) {
    (at(x, y, 0.0), Character::default(), Collider::capsule(0.4, 1.8).offset(Vec3::Y * 0.9))
}

/// Walks along X with gravity, as a game would have it. Gives the ticks spent off the ground.
fn walk(sim: &mut Simulation, entity: Entity, speed: f32, ticks: u32) -> Result<u32> {
    let mut airborne = 0;
    for _ in 0..ticks {
        let character = edit::<Character>(sim, entity);
        let rise = if character.is_grounded() { 0.0 } else { character.wanted.y };
        character.wanted = Vec3::new(speed, rise - 9.81 / 60.0, 0.0);
        sim.run_ticks(1)?;
        airborne += u32::from(!get::<Character>(sim, entity).is_grounded());
    }
    Ok(airborne)
}

/// Where a walker is after going at something for two seconds, at 3 m/s from the origin.
fn after_meeting(obstacle: (Transform, Collider)) -> Result<DVec3> {
    let mut sim = floored()?;
    sim.spawn(obstacle)?;
    let walker = sim.spawn(walker(0.0, 0.02))?;
    walk(&mut sim, walker, 3.0, 120)?;
    Ok(place(&sim, walker))
}

fn ledge(height: f32) -> (Transform, Collider) {
    (at(7.0, 0.0, 0.0), Collider::cuboid(Vec3::new(10.0, height * 2.0, 10.0)))
}

fn ramp(degrees: f32) -> (Transform, Collider) {
    let rotation = Quat::from_rotation_z(degrees.to_radians());
    (Transform { rotation, ..at(2.0, 0.0, 0.0) }, square(30.0))
}

#[test]
fn two_that_are_put_in_one_place_part_and_stay_there() -> Result {
    let mut sim = floored()?;
    let pair = [sim.spawn(walker(0.0, 0.02))?, sim.spawn(walker(0.0, 0.02))?];
    sim.run_ticks(60)?;
    let [one, other] = pair.map(|own| place(&sim, own));
    assert!(one.distance(other) > 0.5 && one.length() + other.length() < 4.0, "{one}, {other}");
    Ok(())
}

#[test]
fn it_lands_and_walks_evenly_on_a_box_and_on_a_mesh() -> Result {
    for ground in [floor(), (Transform::IDENTITY, square(100.0))] {
        let mut sim = setup(rules()).build("test")?;
        sim.spawn(ground)?;
        let walker = sim.spawn(walker(-20.0, 2.0))?;
        assert_near(walk(&mut sim, walker, 0.0, 60)?, 37.0, 2.0);
        for _ in 0..400 {
            assert_eq!(walk(&mut sim, walker, 6.0, 1)?, 0);
            assert_near(get::<Velocity>(&sim, walker).linear.x, 6.0, 0.05);
            assert_near(place(&sim, walker).y, 0.01, 0.01);
        }
    }
    Ok(())
}

#[test]
fn the_ground_holds_it_in_the_tick_that_both_are_spawned() -> Result {
    let mut sim = floored()?;
    let walker = sim.spawn(walker(0.0, 0.02))?;
    let falling = sim.spawn(cube(5.0, 0.5, 0.0))?;
    edit::<Character>(&mut sim, walker).wanted.y = -30.0;
    sim.run_ticks(1)?;
    assert!(get::<Character>(&sim, walker).is_grounded() && place(&sim, walker).y > 0.0);
    sim.run_ticks(30)?;
    assert_near(place(&sim, falling).y, 0.5, 0.01);
    Ok(())
}

#[test]
fn it_jumps() -> Result {
    let mut sim = floored()?;
    let walker = sim.spawn(walker(0.0, 0.02))?;
    walk(&mut sim, walker, 0.0, 5)?;
    edit::<Character>(&mut sim, walker).wanted.y = 2.0;
    sim.run_ticks(1)?;
    assert!(!get::<Character>(&sim, walker).is_grounded());
    assert_near(walk(&mut sim, walker, 0.0, 60)?, 22.0, 2.0);
    Ok(())
}

#[test]
fn it_climbs_low_steps_and_gentle_slopes_and_no_others() -> Result {
    let on_step = after_meeting(ledge(0.25))?;
    assert!(on_step.x > 5.5 && on_step.y > 0.24, "{on_step}");
    let at_wall = after_meeting(ledge(0.6))?;
    assert!(at_wall.x < 1.7 && at_wall.y < 0.05, "{at_wall}");
    let on_slope = after_meeting(ramp(30.0))?;
    assert!(on_slope.y > 1.4, "{on_slope}");
    let at_cliff = after_meeting(ramp(60.0))?;
    assert!(at_cliff.y < 0.1, "{at_cliff}");
    Ok(())
}

#[test]
fn it_stands_still_on_a_gentle_slope_and_slides_off_a_steep_one() -> Result {
    for (degrees, stands) in [(30.0, true), (60.0, false)] {
        let mut sim = setup(rules()).build("test")?;
        sim.spawn(ramp(degrees))?;
        let walker = sim.spawn(walker(2.0, 0.5))?;
        walk(&mut sim, walker, 0.0, 30)?;
        let landed = place(&sim, walker);
        assert_eq!(walk(&mut sim, walker, 0.0, 40)?, if stands { 0 } else { 40 });
        assert_eq!(place(&sim, walker).distance(landed) < 0.01, stands);
    }
    Ok(())
}

#[test]
fn it_shoves_a_ball_and_both_hear_of_it() -> Result {
    let mut sim = floored()?;
    let began = heard::<ContactBegan>(&mut sim);
    let ball = Collider::ball(0.7).density(10.0);
    let ball = sim.spawn((at(2.0, 0.7, 0.0), Body::dynamic(), ball, Contacts::default()))?;
    let walker = sim.spawn((walker(0.0, 0.02), Contacts::default()))?;
    walk(&mut sim, walker, 4.0, 90)?;
    assert!(place(&sim, ball).x > 5.0 && place(&sim, walker).x > 4.0);

    let began: Vec<_> = began.try_iter().collect();
    let kick = began.iter().find(|contact| contact.other == walker).ok_or("no kick")?;
    assert!(kick.collider == ball && kick.normal.x > 0.9 && kick.speed > 3.5, "{kick:?}");
    assert!(began.iter().any(|contact| contact.collider == walker && contact.other == ball));
    Ok(())
}

#[test]
fn it_rides_a_platform_and_jumps_to_a_written_transform() -> Result {
    let mut sim = setup(rules()).build("test")?;
    sim.spawn((floor(), Body::kinematic(), Velocity::linear(Vec3::new(1.0, 0.5, 0.0))))?;
    let walker = sim.spawn(walker(0.0, 0.02))?;
    walk(&mut sim, walker, 0.0, 120)?;
    assert!(
        place(&sim, walker).distance(DVec3::new(2.0, 1.0, 0.0)) < 0.1,
        "{}",
        place(&sim, walker)
    );

    sim.world_mut().insert(walker, at(0.0, -9.0, 0.0))?;
    walk(&mut sim, walker, 0.0, 1)?;
    assert_near(place(&sim, walker).y, -9.0, 0.01);
    Ok(())
}

#[test]
fn with_no_solid_collider_of_its_own_it_walks_with_its_largest_solid_part() -> Result {
    for is_a_sensor in [false, true] {
        let mut sim = floored()?;
        sim.spawn(ledge(1.0))?;
        let walker = sim.spawn((at(0.0, 1.0, 0.0), Character::default()))?;
        if is_a_sensor {
            sim.world_mut().insert(walker, Collider::ball(2.0))?;
            sim.world_mut().insert(walker, Sensor::default())?;
        }
        let hearing = sim.spawn((Transform::IDENTITY, Collider::ball(5.0), Sensor::default()))?;
        let lance = sim.spawn((at(1.0, -0.2, 0.0), Collider::cuboid(Vec3::new(2.0, 0.1, 0.1))))?;
        let trunk = sim.spawn((at(0.0, 0.9, 0.0), Collider::capsule(0.4, 1.8)))?;
        for part in [lance, trunk, hearing] {
            sim.world_mut().relate(part, ChildOf, walker)?;
        }
        walk(&mut sim, walker, 3.0, 120)?;
        assert!(get::<Character>(&sim, walker).is_grounded());
        assert_near(place(&sim, walker).x, 1.59, 0.02);
        assert_near(place(&sim, walker).y, 0.01, 0.01);
    }
    Ok(())
}

#[test]
fn the_part_that_it_walks_with_reports_what_it_shoves() -> Result {
    let mut sim = floored()?;
    let began = heard::<ContactBegan>(&mut sim);
    let walker = sim.spawn((at(0.0, 0.02, 0.0), Character::default()))?;
    let trunk = (at(0.0, 0.9, 0.0), Collider::capsule(0.4, 1.8), Contacts::default());
    sim.spawn((trunk, Pair::new(ChildOf, walker)))?;
    let load = sim.spawn(cube(2.0, 0.5, 0.0))?;
    walk(&mut sim, walker, 3.0, 60)?;
    assert_eq!(began.try_iter().next().map(|contact| contact.other), Some(load));
    Ok(())
}
