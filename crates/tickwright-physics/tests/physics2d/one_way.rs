//! Platforms that stop only what comes down on them.

use crate::*;

/// A floor at 1, and a platform at 3 of each kind.
fn stages() -> Result<[Simulation; 3]> {
    let of_tiles = drawn(&["  ----  ", "        ", "########"])?;
    let mut of_plank = floored()?;
    of_plank.spawn((at(4.0, 2.9), plank(4.0).one_way()))?;
    let mut of_line = floored()?;
    of_line
        .spawn((at(4.0, 3.0), Collider::polyline(vec![Vec2::X * 2.0, Vec2::X * -2.0]).one_way()))?;
    Ok([of_tiles, of_plank, of_line])
}

#[test]
fn a_body_goes_up_through_one_lands_on_it_and_drops_through() -> Result {
    for (shape, speed) in
        [(Collider::default(), 8.0), (Collider::circle(0.5), 8.0), (Collider::default(), 30.0)]
    {
        for mut sim in stages()? {
            let body =
                sim.spawn((at(4.0, 1.5), Body::dynamic(), shape.clone(), moving(0.0, speed)))?;
            sim.run_ticks(30)?;
            assert_near(get::<Velocity>(&sim, body).linear.y, f64::from(speed) - 9.81 / 2.0, 0.01);
            settle(&mut sim, body);
            assert_near(place(&sim, body).y, 3.5, 0.01);

            edit::<Body>(&mut sim, body).drop_through = true;
            sim.run_ticks(10)?;
            edit::<Body>(&mut sim, body).drop_through = false;
            settle(&mut sim, body);
            assert_near(place(&sim, body).y, 1.5, 0.01);
        }
    }
    Ok(())
}

#[test]
fn a_body_that_gets_only_part_of_the_way_up_falls_back() -> Result {
    for mut sim in stages()? {
        let body = sim.spawn((block(4.0, 1.5), moving(0.0, 6.0)))?;
        settle(&mut sim, body);
        assert_near(place(&sim, body).y, 1.5, 0.01);
    }
    Ok(())
}

#[test]
fn nothing_is_stopped_from_the_side() -> Result {
    for mut sim in stages()? {
        let body = (at(0.0, 3.1), Body::dynamic().gravity_scale(0.0), Collider::default());
        let body = sim.spawn((body, moving(6.0, 0.0)))?;
        let walker =
            sim.spawn((at(7.5, 3.1), TopDown::default(), Collider::default().meets(1).groups(2)))?;
        edit::<Collider>(&mut sim, body).meets = 1;
        edit::<TopDown>(&mut sim, walker).steer(Vec2::NEG_X);
        sim.run_ticks(70)?;
        assert!(place(&sim, body).distance(DVec2::new(7.0, 3.1)) < 0.01);
        assert!(place(&sim, walker).x < 1.0 && place(&sim, walker).y == 3.1);
    }
    Ok(())
}

#[test]
fn a_platformer_jumps_up_through_one_and_drops_with_a_tap() -> Result {
    for figure in figures() {
        for mut sim in stages()? {
            let hero = sim.spawn(hero(4.0, 1.0))?;
            sim.world_mut().insert(hero, figure.clone())?;
            edit::<Platformer>(&mut sim, hero).jump = true;
            settle(&mut sim, hero);
            assert_near(place(&sim, hero).y, 3.46, 0.01);

            edit::<Platformer>(&mut sim, hero).drop_through = true;
            sim.run_ticks(1)?;
            edit::<Platformer>(&mut sim, hero).drop_through = false;
            settle(&mut sim, hero);
            assert_near(place(&sim, hero).y, 1.46, 0.01);
        }
    }
    Ok(())
}

#[test]
fn a_rising_one_picks_up_what_it_meets() -> Result {
    for speed in [0.5, 3.0, 9.0] {
        let mut sim = floored()?;
        let lift =
            sim.spawn((at(5.0, 0.5), Body::kinematic(), plank(8.0).one_way(), moving(0.0, speed)))?;
        let riders = [
            (sim.spawn(block(3.0, 1.5))?, 0.6),
            (sim.spawn(hero(5.0, 1.0))?, 0.56),
            (sim.spawn(hero(7.0, 4.0))?, 0.56),
        ];
        sim.run_ticks(120)?;
        for (rider, height) in riders {
            assert_near(place(&sim, rider).y - place(&sim, lift).y, height, 0.03);
        }
    }
    Ok(())
}

#[test]
fn one_tick_of_dropping_leaves_a_lift_at_any_speed() -> Result {
    for speed in [-6.0, -3.0, -2.0, -1.0, 0.0, 2.0, 6.0] {
        let mut sim = empty()?;
        let mut deck = plank(3.0);
        deck.one_way = true;
        let lift = sim.spawn((at(0.0, 0.0), Body::kinematic(), moving(0.0, 0.0), deck))?;
        let hero = sim.spawn(hero(0.0, 0.1))?;
        sim.run_ticks(2)?;
        *edit(&mut sim, lift) = moving(0.0, speed);
        sim.run_ticks(20)?;
        assert!(get::<Platformer>(&sim, hero).is_grounded());
        edit::<Platformer>(&mut sim, hero).drop_through = true;
        sim.run_ticks(1)?;
        edit::<Platformer>(&mut sim, hero).drop_through = false;
        sim.run_ticks(40)?;
        assert!(place(&sim, hero).y < place(&sim, lift).y - 1.0, "at {speed}");
    }
    Ok(())
}
