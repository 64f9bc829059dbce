//! Nothing feels the joins between tiles, or between chunks of 16.

use crate::*;

/// A floor whose top is at 3. The notches under it cut it into many pieces, and every third top tile is a
/// square outline.
fn patchwork(is_upright: bool) -> Result<Simulation> {
    let mut sim = tiled(70, 70, |x, y| {
        let (along, up) = if is_upright { (y, x) } else { (x, y) };
        match up {
            2 if along % 3 == 0 => TileShape::Outline(2),
            2 => TileShape::Full,
            _ => full_if(up < 2 && (along + up) % 4 != 0),
        }
    })?;
    let square = vec![Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X];
    let outlines = sim.world_mut().resource_mut::<TileOutlines>()?;
    outlines.0.push(TileOutline { polygons: vec![square], is_one_way: false });
    sim.world_mut().resource_mut::<TileMaterial>()?.friction = 0.0;
    Ok(sim)
}

#[test]
fn boxes_and_balls_slide_along_floors_and_walls() -> Result {
    for is_upright in [false, true] {
        let turn = |along, up| if is_upright { Vec2::new(up, along) } else { Vec2::new(along, up) };
        for shape in [Collider::default(), Collider::circle(0.5), Collider::capsule(0.5, 1.0)] {
            for speed in [0.7, 5.0, 23.0] {
                let mut sim = patchwork(is_upright)?;
                sim.world_mut().insert_resource(Gravity(turn(0.0, -20.0)))?;
                let start = Transform::at(turn(14.2, 3.5).as_dvec2().extend(0.0));
                let body = sim.spawn((start, Body::dynamic(), shape.clone().friction(0.0)))?;
                sim.run_ticks(10)?;
                sim.world_mut().insert(body, Velocity::linear(turn(speed, 0.0)))?;
                for _ in 0..130 {
                    sim.run_ticks(1)?;
                    let velocity = get::<Velocity>(&sim, body);
                    let error = velocity.linear.distance(turn(speed, 0.0));
                    assert!(
                        error < 0.05,
                        "{shape:?} at {speed}: {velocity:?} at {}",
                        place(&sim, body)
                    );
                }
            }
        }
    }
    Ok(())
}

#[test]
fn a_ball_rolls_without_a_hop_on_full_and_on_one_way_tiles() -> Result {
    let planks = tiled(70, 4, |x, y| match (x % 20 < 10, y) {
        (true, 2) => TileShape::OneWay,
        _ => full_if(y == 2),
    })?;
    for mut sim in [patchwork(false)?, planks] {
        let roll = Velocity { linear: Vec2::X * 8.0, angular: -16.0 };
        let ball = sim.spawn((ball(1.0, 3.5), roll))?;
        let sled = sim.spawn((
            at(3.0, 3.5),
            Body::dynamic(),
            Collider::default().friction(0.0),
            moving(8.5, 0.0),
        ))?;
        sim.world_mut().resource_mut::<TileMaterial>()?.friction = 0.0;
        for _ in 0..400 {
            sim.run_ticks(1)?;
            assert_near(place(&sim, ball).y, 3.5, 0.005);
            assert_near(place(&sim, sled).y, 3.5, 0.005);
        }
        assert_near(get::<Velocity>(&sim, ball).linear.x, 8.0, 0.05);
        assert_near(get::<Velocity>(&sim, sled).linear.x, 8.5, 0.05);
    }
    Ok(())
}

/// Level at 1 up to x = 10, a slope to 21, level to x = 36, and a slope down again.
fn hill() -> Result<Simulation> {
    tiled(70, 24, |x, y| match x {
        10..30 if y == x - 9 => UP_SLOPE,
        10..30 => full_if(y < x - 9),
        30..36 => full_if(y <= 20),
        36..56 if y == 56 - x => DOWN_SLOPE,
        36..56 => full_if(y < 56 - x),
        _ => full_if(y == 0),
    })
}

#[test]
fn what_slides_down_a_slope_of_tiles_speeds_up_evenly() -> Result {
    let down = Vec2::new(1.0, -1.0).normalize();
    for shape in [Collider::default(), Collider::circle(0.5)] {
        let mut sim = hill()?;
        sim.world_mut().resource_mut::<TileMaterial>()?.friction = 0.0;
        let start = DVec2::new(37.0, 20.0) + down.perp().as_dvec2() * 0.5;
        let start =
            Transform { rotation: Quat::from_rotation_z(down.to_angle()), ..at(start.x, start.y) };
        let body = sim.spawn((start, Body::dynamic(), shape.friction(0.0)))?;
        for tick in 1..150 {
            sim.run_ticks(1)?;
            let expected = down * -9.81 * down.y * tick as f32 / 60.0;
            let velocity = get::<Velocity>(&sim, body);
            assert!(velocity.linear.distance(expected) < 0.1, "{velocity:?} in tick {tick}");
        }
    }
    Ok(())
}

#[test]
fn the_foot_of_a_slope_turns_a_box_or_a_ball_and_does_not_stop_it() -> Result {
    for shape in [Collider::default(), Collider::circle(0.5)] {
        for start in [5.0, 5.03, 5.07, 5.11] {
            let mut sim = hill()?;
            sim.world_mut().resource_mut::<TileMaterial>()?.friction = 0.0;
            let sled =
                (at(start, 1.5), Body::dynamic().locked_rotation(), shape.clone().friction(0.0));
            let body = sim.spawn((sled, moving(8.0, 0.0)))?;
            run_until(&mut sim, |sim| get::<Velocity>(sim, body).linear.x < 0.1);
            // It keeps the part of its speed that is along the slope, which is half of its energy.
            assert_near(place(&sim, body).y, 1.5 + 16.0 / 9.81, 0.15);
        }
    }
    Ok(())
}

#[test]
fn a_platformer_runs_over_a_hill_at_full_speed_without_leaving_the_ground() -> Result {
    for figure in figures() {
        for (start, run) in [(2.0, 1.0), (66.0, -1.0)] {
            let mut sim = hill()?;
            let hero = sim.spawn(hero(start, 1.0))?;
            sim.world_mut().insert(hero, figure.clone())?;
            edit::<Platformer>(&mut sim, hero).run = run;
            sim.run_ticks(10)?;
            let mut highest = 0.0;
            for _ in 0..460 {
                sim.run_ticks(1)?;
                let speed = get::<Velocity>(&sim, hero).linear.x * run;
                let is_grounded = get::<Platformer>(&sim, hero).is_grounded();
                assert!(
                    is_grounded && (speed - 8.0).abs() < 0.5,
                    "{figure:?}: {speed} at {}",
                    place(&sim, hero)
                );
                highest = math::max(highest, place(&sim, hero).y);
            }
            assert_near(highest, 21.46, 0.02);
        }
    }
    Ok(())
}

#[test]
fn characters_slide_along_patchwork_floors_and_walls() -> Result {
    for figure in figures() {
        for is_upright in [false, true] {
            let mut sim = patchwork(is_upright)?;
            let walker = sim.spawn((at(3.6, 3.6), TopDown::default(), figure.clone()))?;
            let along = if is_upright { Vec2::Y } else { Vec2::X };
            edit::<TopDown>(&mut sim, walker).wanted = along * 9.0 - (Vec2::ONE - along) * 4.0;
            sim.run_ticks(20)?;
            for _ in 0..300 {
                sim.run_ticks(1)?;
                let velocity = get::<Velocity>(&sim, walker).linear;
                assert!(
                    velocity.distance(along * 9.0) < 0.2,
                    "{figure:?}: {velocity} at {}",
                    place(&sim, walker)
                );
            }
        }
        // One that falls while it pushes at a wall finds no ledge.
        let mut sim = patchwork(true)?;
        let hero = sim.spawn(hero(3.5, 65.0))?;
        sim.world_mut().insert(hero, figure)?;
        edit::<Platformer>(&mut sim, hero).run = -1.0;
        sim.run_ticks(30)?;
        for _ in 0..140 {
            sim.run_ticks(1)?;
            assert_near(get::<Velocity>(&sim, hero).linear.y, -22.0, 0.1);
        }
    }
    Ok(())
}

#[test]
fn a_box_slides_from_tiles_over_flush_colliders_and_back() -> Result {
    let mut sim = tiled(40, 2, |x, y| full_if(y == 0 && !(10..20).contains(&x)))?;
    sim.world_mut().resource_mut::<TileMaterial>()?.friction = 0.0;
    for x in 10..20 {
        sim.spawn((at(f64::from(x) + 0.5, 0.5), Collider::default().friction(0.0)))?;
    }
    let sled = sim.spawn((
        at(5.0, 1.5),
        Body::dynamic(),
        Collider::default().friction(0.0),
        moving(6.0, 0.0),
    ))?;
    sim.run_ticks(200)?;
    assert!(get::<Velocity>(&sim, sled).linear.distance(Vec2::X * 6.0) < 0.05);
    Ok(())
}

#[test]
fn a_gentle_slope_of_four_tiles_to_a_step_is_as_smooth() -> Result {
    let down = Vec2::new(-4.0, -1.0).normalize();
    let mut sim = tiled(64, 20, |x, y| {
        if y == x / 4 + 1 { TileShape::Outline((x % 4) as u16) } else { full_if(y <= x / 4) }
    })?;
    let quarter = |part: u8| {
        let [left, right] = [part, part + 1].map(|end| f32::from(end) / 4.0);
        let corners = vec![Vec2::ZERO, Vec2::X, Vec2::new(1.0, right), Vec2::new(0.0, left)];
        TileOutline { polygons: vec![corners], is_one_way: false }
    };
    sim.world_mut().insert_resource(TileOutlines((0..4).map(quarter).collect()))?;
    sim.world_mut().resource_mut::<TileMaterial>()?.friction = 0.0;
    let mut sleds = Vec::new();
    for (x, shape) in [(55.0, Collider::default()), (60.0, Collider::circle(0.5))] {
        let start = DVec2::new(x, x / 4.0 + 1.0) - down.perp().as_dvec2() * 0.5;
        let start =
            Transform { rotation: Quat::from_rotation_z(down.to_angle()), ..at(start.x, start.y) };
        sleds.push(sim.spawn((start, Body::dynamic(), shape.friction(0.0)))?);
    }
    for tick in 1..380 {
        sim.run_ticks(1)?;
        for sled in &sleds {
            let velocity = get::<Velocity>(&sim, *sled);
            let expected = down * -9.81 * down.y * tick as f32 / 60.0;
            assert!(velocity.linear.distance(expected) < 0.1, "{velocity:?} in tick {tick}");
        }
    }
    Ok(())
}
