//! Characters that are put in the level, or that platforms close on.

use crate::*;

/// Four tiles thick, with the edge of a chunk at 16.
fn thick_floor() -> Result<Simulation> {
    tiled(32, 12, |_, y| full_if(y < 4))
}

fn floor_of_boxes() -> Result<Simulation> {
    let mut sim = empty()?;
    for x in [8.0, 24.0] {
        sim.spawn((at(x, 2.0), Collider::rectangle(Vec2::new(16.0, 4.0))))?;
    }
    Ok(sim)
}

#[test]
fn one_that_is_put_in_a_floor_comes_straight_up_on_a_seam_as_off_it() -> Result {
    for floor in [thick_floor, floor_of_boxes] {
        for figure in figures() {
            for y in [3.0, 3.6, 4.0, 4.4] {
                for x in [12.5, 15.5, 15.7, 15.9, 16.0, 16.2, 16.4] {
                    let mut sim = floor()?;
                    let hero = sim.spawn((at(x, y), Platformer::default(), figure.clone()))?;
                    sim.run_ticks(10)?;
                    let end = place(&sim, hero);
                    assert!(end.abs_diff_eq(DVec2::new(x, 4.46), 0.011), "{x}, {y}: {end}");
                    assert!(!get::<Platformer>(&sim, hero).is_crushed());
                }
            }
        }
    }
    Ok(())
}

#[test]
fn one_that_is_put_in_a_corner_comes_out_to_it() -> Result {
    let mut sim = tiled(32, 32, |x, y| full_if(y < 16 || x >= 16))?;
    let hero = sim.spawn((at(15.9, 15.8), TopDown::default(), Collider::circle(0.4)))?;
    sim.run_ticks(1)?;
    let end = place(&sim, hero);
    assert!(end.abs_diff_eq(DVec2::new(15.59, 16.41), 0.011), "{end}");
    Ok(())
}

#[test]
fn one_that_is_buried_deep_stays_there_crushed_until_it_is_dug_out() -> Result {
    let mut sim = tiled(48, 48, |_, _| TileShape::Full)?;
    let hero = sim.spawn(hero(16.5, 16.0))?;
    let start = place(&sim, hero);
    settle(&mut sim, hero);
    assert_eq!(place(&sim, hero), start);
    assert!(get::<Platformer>(&sim, hero).is_crushed());

    set_tile(sim.world_mut(), 16, 16, TileShape::Empty)?;
    sim.run_ticks(2)?;
    let own = get::<Platformer>(&sim, hero);
    assert!(own.is_grounded() && !own.is_crushed());
    Ok(())
}

#[test]
fn a_platform_crushes_it_against_the_tiles_and_does_not_press_it_into_them() -> Result {
    for (from, velocity) in [(at(7.5, 5.0), moving(0.0, -2.0)), (at(5.0, 1.6), moving(2.0, 0.0))] {
        let mut sim = tiled(16, 8, |x, y| full_if(y == 0 || x >= 8))?;
        let hero = sim.spawn(hero(7.0, 1.0))?;
        sim.spawn((from, Body::kinematic(), velocity, Collider::rectangle(Vec2::new(3.0, 1.0))))?;
        run_until(&mut sim, |sim| get::<Platformer>(sim, hero).is_crushed());
        for _ in 0..5 {
            sim.run_ticks(1)?;
            let now = place(&sim, hero);
            assert!(get::<Platformer>(&sim, hero).is_crushed());
            assert!((6.9..7.66).contains(&now.x) && (1.44..1.52).contains(&now.y), "{now}");
        }
    }
    Ok(())
}

#[test]
fn a_shove_crushes_nobody_and_characters_in_one_place_come_to_stand_in_a_row() -> Result {
    let mut sim = floored()?;
    let shoved = sim.spawn(hero(7.0, 1.0))?;
    sim.spawn((at(5.0, 1.6), Body::kinematic(), moving(9.0, 0.0), Collider::default()))?;
    let heap = Result::<Vec<_>>::from_iter((0..4).map(|_| sim.spawn(hero(50.0, 1.0))))?;
    for _ in 0..60 {
        sim.run_ticks(1)?;
        for hero in heap.iter().chain([&shoved]) {
            let (tick, now) = (sim.tick(), place(&sim, *hero));
            assert!(!get::<Platformer>(&sim, *hero).is_crushed(), "at {now} in tick {tick}");
            assert!(now.y > 1.4, "at {now} in tick {tick}");
        }
    }
    assert!(place(&sim, shoved).x > 14.0);
    let mut row = Vec::from_iter(heap.iter().map(|hero| place(&sim, *hero).x));
    row.sort_by(|one, other| math::total_cmp(*one, *other));
    assert!(row.windows(2).all(|pair| (0.7..1.5).contains(&(pair[1] - pair[0]))), "{row:?}");
    Ok(())
}
