//! Running and jumping.

use crate::*;

fn own(sim: &mut Simulation, hero: Entity) -> &mut Platformer {
    edit(sim, hero)
}

fn is_grounded(sim: &Simulation, hero: Entity) -> bool {
    get::<Platformer>(sim, hero).is_grounded()
}

/// How high it gets with the button held for so many ticks.
fn jump(sim: &mut Simulation, hero: Entity, held: u32) -> Result<f64> {
    let start = place(sim, hero).y;
    let mut highest = start;
    for tick in 0..120 {
        own(sim, hero).jump = tick < held;
        sim.run_ticks(1)?;
        highest = math::max(highest, place(sim, hero).y);
    }
    Ok(highest - start)
}

#[test]
fn a_held_jump_has_its_height_at_any_rate_and_a_tap_is_lower() -> Result {
    for rate in [20, 60, 144] {
        let mut sim = Setup::new(TickRate::hz(rate), rules()).build("test")?;
        draw(sim.world_mut(), &["########"])?;
        let hero = sim.spawn(hero(4.0, 1.0))?;
        settle(&mut sim, hero);
        assert_near(jump(&mut sim, hero, 119)?, 3.3, 0.02);
        assert!(is_grounded(&sim, hero), "holding the button is one jump");
        assert!((0.7..1.4).contains(&jump(&mut sim, hero, 1)?));
    }
    Ok(())
}

#[test]
fn it_speeds_up_stops_at_a_wall_and_sleeps() -> Result {
    let mut sim = drawn(&["#       #", "#########"])?;
    let hero = sim.spawn(hero(2.0, 1.0))?;
    sim.run_ticks(1)?;
    own(&mut sim, hero).run = 1.0;
    sim.run_ticks(3)?;
    assert_near(get::<Velocity>(&sim, hero).linear.x, 4.0, 0.01);
    sim.run_ticks(90)?;
    assert_near(place(&sim, hero).x, 7.64, 0.005);
    assert_eq!((own(&mut sim, hero).wall(), own(&mut sim, hero).velocity), (Some(1.0), Vec2::ZERO));
    own(&mut sim, hero).run = 0.0;
    settle(&mut sim, hero);
    Ok(())
}

#[test]
fn it_gets_onto_a_ledge_three_tiles_up_and_not_four() -> Result {
    for figure in figures() {
        for (height, can) in [(3, true), (4, false)] {
            let mut sim = tiled(40, 8, |x, y| full_if(y == 0 || (x >= 5 && y <= height)))?;
            let hero = sim.spawn(hero(4.0, 1.0))?;
            sim.world_mut().insert(hero, figure.clone())?;
            own(&mut sim, hero).run = 1.0;
            sim.run_ticks(20)?;
            jump(&mut sim, hero, 60)?;
            assert_eq!(place(&sim, hero).x > 6.0, can, "{figure:?}");
        }
    }
    Ok(())
}

#[test]
fn it_can_jump_just_after_a_ledge_and_just_before_landing() -> Result {
    for (ticks, can) in [(0, true), (5, true), (7, false)] {
        let mut sim = drawn(&["####    "])?;
        let late = sim.spawn(hero(3.0, 1.0))?;
        own(&mut sim, late).run = 1.0;
        run_until(&mut sim, |sim| !is_grounded(sim, late));
        sim.run_ticks(ticks)?;
        assert_eq!(jump(&mut sim, late, 60)? > 3.0, can, "{ticks} late");

        let mut sim = floored()?;
        let early = sim.spawn(hero(3.0, 6.0))?;
        run_until(&mut sim, |sim| is_grounded(sim, early));
        let landing = sim.tick();
        let mut sim = floored()?;
        let early = sim.spawn(hero(3.0, 6.0))?;
        sim.run_ticks(landing - ticks)?;
        own(&mut sim, early).jump = true;
        sim.run_ticks(ticks + 1)?;
        assert_eq!(own(&mut sim, early).has_jumped(), can, "{ticks} early");
    }
    Ok(())
}

#[test]
fn a_ceiling_ends_a_jump_unless_only_its_corner_is_in_the_way() -> Result {
    for (x, height, hits) in [(3.5, 1.08, 1), (4.2, 3.3, 0)] {
        let mut sim = drawn(&["   #    ", "        ", "        ", "########"])?;
        let hero = sim.spawn((hero(x, 1.0), Contacts::default()))?;
        sim.run_ticks(2)?;
        let began = heard::<TileContactBegan>(&mut sim);
        assert_near(jump(&mut sim, hero, 60)?, height, 0.02);
        assert_eq!(
            began
                .try_iter()
                .filter(|own| own.normal.y < -0.5 && own.tile == UVec2::new(3, 3))
                .count(),
            hits
        );
    }
    Ok(())
}

#[test]
fn it_walks_up_low_steps_and_not_up_high_ones_or_cliffs() -> Result {
    let cliff = Collider::polygon(vec![Vec2::new(-5.0, 0.0), Vec2::X * 5.0, Vec2::new(-3.0, 4.0)]);
    let step = |height: f32| Collider::rectangle(Vec2::new(10.0, 2.0 * height));
    for figure in figures() {
        for (obstacle, can) in [(step(0.25), true), (step(0.4), false), (cliff.clone(), false)] {
            let mut sim = floored()?;
            sim.spawn((at(10.0, 1.0), obstacle.clone()))?;
            let hero = sim.spawn(hero(3.0, 1.0))?;
            sim.world_mut().insert(hero, figure.clone())?;
            own(&mut sim, hero).run = 1.0;
            sim.run_ticks(60)?;
            assert_eq!(place(&sim, hero).x > 5.5, can, "{figure:?} at {obstacle:?}");
        }
    }
    Ok(())
}

#[test]
fn it_stands_still_on_a_slope() -> Result {
    for figure in figures() {
        let mut sim = drawn(&["  u#", " u##", "####"])?;
        let hero = sim.spawn(hero(1.6, 4.0))?;
        sim.world_mut().insert(hero, figure)?;
        settle(&mut sim, hero);
        assert_near(place(&sim, hero).x, 1.6, 0.01);
    }
    Ok(())
}

#[test]
fn it_rides_a_platform_any_way_and_lands_where_it_jumped() -> Result {
    for one_way in [false, true] {
        for velocity in [moving(4.0, 0.0), moving(-2.0, 3.0), moving(1.0, -4.0)] {
            let mut sim = empty()?;
            let mut deck = plank(6.0);
            deck.one_way = one_way;
            let deck = sim.spawn((at(0.0, -0.1), Body::kinematic(), deck, velocity))?;
            let hero = sim.spawn(hero(0.0, 0.5))?;
            sim.run_ticks(30)?;
            let offset = |sim: &Simulation| place(sim, hero) - place(sim, deck);
            let before = offset(&sim);
            for _ in 0..60 {
                sim.run_ticks(1)?;
                assert!(
                    is_grounded(&sim, hero) && offset(&sim).distance(before) < 0.01,
                    "{velocity:?}"
                );
            }
            jump(&mut sim, hero, 60)?;
            assert!(offset(&sim).distance(before) < 0.1, "{velocity:?}: {}", offset(&sim));
        }
    }
    Ok(())
}

#[test]
fn it_shoves_a_crate_and_can_be_thrown() -> Result {
    let mut sim = floored()?;
    let load = sim.spawn(block(5.0, 1.5))?;
    let hero = sim.spawn((hero(3.0, 1.0), Contacts::default()))?;
    let began = heard::<ContactBegan>(&mut sim);
    settle(&mut sim, load);
    own(&mut sim, hero).run = 0.5;
    sim.run_ticks(90)?;
    assert!(place(&sim, load).x > 8.0 && began.try_iter().any(|own| own.other == load));

    own(&mut sim, hero).run = 0.0;
    own(&mut sim, hero).velocity = Vec2::Y * 30.0;
    assert_near(jump(&mut sim, hero, 2)?, 10.0, 0.05);
    Ok(())
}

#[test]
fn it_clears_a_gap_of_five() -> Result {
    let mut sim = drawn(&["#####     ########"])?;
    let hero = sim.spawn(hero(1.0, 1.0))?;
    own(&mut sim, hero).run = 1.0;
    run_until(&mut sim, |sim| place(sim, hero).x > 4.8);
    own(&mut sim, hero).jump = true;
    sim.run_ticks(50)?;
    assert!(is_grounded(&sim, hero) && place(&sim, hero).x > 10.0);
    Ok(())
}

#[test]
fn one_that_starts_exactly_on_or_partly_in_the_floor_gets_out_and_runs() -> Result {
    for figure in figures() {
        for (x, y) in
            [(5.0, 1.45), (16.0, 1.45), (16.35, 1.45), (16.2, 1.44), (5.0, 1.0), (16.2, 1.0)]
        {
            let mut sim = floored()?;
            let hero = sim.spawn((at(x, y), Platformer::default(), figure.clone()))?;
            settle(&mut sim, hero);
            assert!(
                place(&sim, hero).distance(DVec2::new(x, 1.46)) < 0.02,
                "{figure:?} from {x}, {y}: {}",
                place(&sim, hero)
            );
            own(&mut sim, hero).run = -1.0;
            sim.run_ticks(20)?;
            assert!(place(&sim, hero).x < x - 2.0);
        }
    }
    Ok(())
}

#[test]
fn two_that_run_at_each_other_stand_still_and_one_can_stand_on_the_other() -> Result {
    let mut sim = floored()?;
    let [left, right] = [sim.spawn(hero(3.0, 1.0))?, sim.spawn(hero(8.05, 1.0))?];
    own(&mut sim, left).run = 1.0;
    own(&mut sim, right).run = -1.0;
    sim.run_ticks(40)?;
    for _ in 0..10 {
        sim.run_ticks(1)?;
        assert_near(place(&sim, right).x - place(&sim, left).x, 0.71, 0.003);
    }
    own(&mut sim, left).run = 0.0;
    own(&mut sim, right).run = 0.0;
    let x = place(&sim, left).x;
    let rider = sim.spawn(hero(x, 3.0))?;
    settle(&mut sim, rider);
    own(&mut sim, left).run = -0.3;
    sim.run_ticks(30)?;
    assert!((place(&sim, rider) - place(&sim, left)).distance(DVec2::Y * 0.91) < 0.05);
    Ok(())
}

#[test]
fn a_random_run_through_a_cave_far_from_the_origin_never_gets_into_the_rock() -> Result {
    let rows = [
        "##############",
        "#   d#u      #",
        "#  ---   #   #",
        "#     ud     #",
        "#d   u##d # u#",
        "##############",
    ];
    for figure in figures() {
        let mut sim = drawn(&rows)?;
        sim.world_mut().resource_mut::<GridLayout>()?.origin = DVec3::new(2030.0, 2040.0, 0.0);
        let hero = sim.spawn((at(2033.0, 2041.5), Platformer::default(), figure.clone()))?;
        let mut random = Random::new("mash");
        let mut travelled = 0.0;
        for _ in 0..120 {
            own(&mut sim, hero).run = random.whole(-1..=1)? as f32;
            own(&mut sim, hero).jump = random.whole(0..=1)? == 0;
            for _ in 0..random.whole(1..=24)? {
                sim.run_ticks(1)?;
                travelled += get::<Velocity>(&sim, hero).linear.x.abs() / 60.0;
                let here = Cast::shape(&figure, get(&sim, hero), Vec2::X, 0.0).ignoring(hero);
                let hits = sim.world_mut().derived::<Colliders>()?.all(&here);
                let is_plank = |hit: &Hit| hit.tile.is_some_and(|tile| tile.y == 3 && tile.x < 6);
                assert!(hits.iter().all(is_plank), "{figure:?}: {hits:?}");
            }
        }
        assert!(travelled > 40.0, "{travelled}");
    }
    Ok(())
}
