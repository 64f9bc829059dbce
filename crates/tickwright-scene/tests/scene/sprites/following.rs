//! Sprites that follow the world.

use allocation_counter::measure;

use super::*;

/// Eight frames, each of one pixel with its number in red.
const STRIP: &str = "strip.png#1x1";

fn files() -> Memory {
    Memory::of([("strip.png", numbered_png(8, 1))])
}

fn strip() -> Sprite {
    Sprite::new(STRIP).sized(Vec2::ONE)
}

fn shown_frame(stage: &mut Stage, sim: &Simulation) -> u8 {
    assert_eq!(stage.frame(sim).len(), 1);
    stage.texel(0.0, 0.0)[0]
}

fn play(sim: &mut Simulation, entity: Entity, act: impl FnOnce(&mut Sprite, Tick)) {
    let tick = sim.world().tick();
    act(sim.world_mut().get_mut::<Sprite>(entity).unwrap(), tick);
}

#[test]
fn an_animation_follows_the_tick_through_a_rewind_and_writes_nothing() -> Result {
    let (mut sim, mut stage) = (simulation(), Stage::new(&files().assets()));
    let hero = sim.spawn(strip().playing("0-3"))?;
    sim.run_ticks(3)?;
    assert_eq!(shown_frame(&mut stage, &sim), 2);
    play(&mut sim, hero, |sprite, tick| sprite.play_once("4-6", tick));
    let started = sim.world().require::<Sprite>(hero)?.clone();
    for expected in [4, 5, 6, 6, 6] {
        play(&mut sim, hero, |sprite, tick| sprite.play_once("4-6", tick));
        sim.run_ticks(1)?;
        assert_eq!(shown_frame(&mut stage, &sim), expected);
    }
    assert_eq!(sim.world().require::<Sprite>(hero)?, &started);
    sim.rewind_to(5)?;
    assert_eq!(shown_frame(&mut stage, &sim), 5);
    sim.rewind_to(2)?;
    assert_eq!(shown_frame(&mut stage, &sim), 1);
    Ok(())
}

#[test]
fn a_flash_lasts_as_long_as_its_timer() -> Result {
    let (mut sim, mut stage) = (simulation(), Stage::new(&files().assets()));
    let hero = sim.spawn(strip())?;
    play(&mut sim, hero, |sprite, tick| sprite.flash = Timer::delay(tick, 0.2));
    for is_white in [true, true, false] {
        sim.run_ticks(1)?;
        assert_eq!(stage.frame(&sim)[0].flags & Quad::WHITE != 0, is_white);
    }
    Ok(())
}

#[test]
fn a_travellers_animation_goes_on_by_the_next_levels_clock() -> Result {
    let rules = rules().plugin(Campaign::new().entities_with::<Sprite>());
    let mut town = Simulation::new("town", TickRate::hz(10), rules.clone())?;
    let hero = town.spawn((strip(), Id::new("hero")))?;
    town.run_ticks(100)?;
    play(&mut town, hero, |sprite, tick| sprite.play("all", tick));
    town.run_ticks(4)?;
    town.world_mut().go_to(Exit::to("crypt.toml"))?;
    let crypt = town.travel_to(Simulation::new("crypt", TickRate::hz(60), rules)?)?;
    let sprite = crypt.world().require::<Sprite>(crypt.world().find("hero").unwrap())?;
    assert_eq!(sprite.seconds_played(crypt.world().tick()), 0.4);
    Ok(())
}

#[test]
fn a_sprite_appears_once_its_sheet_has_loaded_and_mistakes_are_logged_once() -> Result {
    let (assets, held) = files().held_assets();
    let (mut sim, mut stage) = (simulation(), Stage::new(&assets));
    for sprite in [strip().playing("wlak"), strip().frame(8), Sprite::new("lost.png")] {
        sim.spawn(sprite.clone())?;
        sim.spawn(sprite)?;
    }
    assert!(stage.frame(&sim).is_empty() && stage.scene.is_loading());
    held.run();
    let log = logged(|| (0..3).for_each(|_| assert_eq!(stage.frame(&sim).len(), 4)));
    for mistake in ["wlak", "no frame 8", "have no picture"] {
        assert_eq!(log.matches(mistake).count(), 1, "{log}");
    }
    assert!(!stage.scene.is_loading());
    Ok(())
}

#[test]
fn a_child_is_blended_with_a_parent_that_has_no_sprite() -> Result {
    let (mut sim, mut stage) = (simulation(), Stage::new(&files().assets()));
    let cart = sim.spawn((at(-300.0, 0.0, 0.0), Stride(DVec3::X * 100.0)))?;
    let load = sim.spawn((at(0.0, 2.0, 0.0), strip(), Pair::new(ChildOf, cart)))?;
    assert!(stage.frame(&sim).is_empty());
    sim.advance(0.405)?;
    assert_eq!(stage.frame(&sim).len(), 1);
    assert_near(stage.scene.place_of(load).unwrap(), [5.0, 2.0, 0.0]);
    assert_eq!(stage.scene.pick_sprite(down_at(5.0, 2.0)), Some(load));
    Ok(())
}

/// One random change to the world, which may be a mistake that does nothing.
fn meddle(sim: &mut Simulation, entities: &mut Vec<Entity>, random: &mut Random) -> Result {
    let place = at(random.range(-30.0..30.0)?, random.range(-30.0..30.0)?, 0.0);
    let sprite = Sprite::new(STRIP).playing("all").sized(Vec2::splat(random.range(0.1..40.0)?));
    let sprite = sprite.ordered(*random.pick(&[Order::Depth, Order::Height, Order::Parent])?);
    let (one, other) = (*random.pick(entities)?, *random.pick(entities)?);
    let tick = sim.tick();
    let world = sim.world_mut();
    match random.whole(0..=10)? {
        0 | 1 => entities.push(world.spawn((place, sprite))?),
        2 => world.insert(one, sprite)?,
        3 => world.insert(one, place)?,
        4 => world.insert(one, Stride(DVec3::X))?,
        5 => _ = world.remove::<Stride>(one)?,
        6 => _ = world.remove::<Sprite>(one)?,
        7 => world.relate(one, ChildOf, other)?,
        8 => _ = world.despawn(one)?,
        9 => sim.rewind_to(tick.saturating_sub(random.whole(1..=3)?))?,
        _ => _ = world.unrelate::<ChildOf>(one, world.parent(one).unwrap_or(other))?,
    }
    Ok(())
}

#[test]
fn a_scene_that_has_followed_all_along_shows_what_a_new_one_does() -> Result {
    let assets = files().assets();
    let mut seen = 0;
    for seed in 0..8 {
        let (mut sim, mut stage, mut random) =
            (simulation(), Stage::new(&assets), Random::new(seed));
        let mut entities = vec![sim.spawn(Transform::IDENTITY)?];
        for step in 0..200 {
            _ = meddle(&mut sim, &mut entities, &mut random);
            sim.advance(0.13)?;
            let quads = stage.frame(&sim);
            assert_eq!(quads, Stage::new(&assets).frame(&sim), "seed {seed}, step {step}");
            seen += quads.len();
        }
    }
    assert!(seen > 3000, "{seen}");
    Ok(())
}

#[test]
fn nothing_that_reaches_into_the_view_is_culled() -> Result {
    let (mut sim, mut random) = (simulation(), Random::new(1));
    let (mut followed, mut drawn) = (Stage::new(&files().assets()), Stage::new(&files().assets()));
    for _ in 0..3000 {
        let mut place = at(random.range(-300.0..300.0)?, random.range(-300.0..300.0)?, 0.0);
        place.rotation = Quat::from_rotation_z(random.range(0.0..7.0)?);
        place.scale = Vec3::splat(math::exp(random.range(0.0..6.0)?));
        let sprite = Sprite::new("strip.png").anchored(Vec2::new(random.range(-1.0..2.0)?, 0.0));
        let entity = sim.spawn((place, sprite.clone()))?;
        drawn.scene.draw_sprite(sprite, place, entity);
    }
    followed.frame(&sim);
    drawn.frame(&simulation());
    let rays = (-10..=10).flat_map(|x| [-10.0, 0.0, 10.0].map(|y| down_at(x.into(), y)));
    let picks =
        |stage: &Stage| Vec::from_iter(rays.clone().map(|ray| stage.scene.pick_sprite(ray)));
    assert_eq!(picks(&followed), picks(&drawn));
    assert!(picks(&drawn).iter().flatten().count() > 10);
    for ray in rays {
        let DVec3 { x, y, .. } = ray.origin;
        assert_eq!(followed.texel(x, y), drawn.texel(x, y));
    }
    Ok(())
}

#[test]
fn a_steady_frame_does_not_allocate() -> Result {
    let (mut sim, mut stage) = (simulation(), Stage::new(&files().assets()));
    for nth in 0..2000 {
        let entity =
            sim.spawn((at(f64::from(nth % 50), f64::from(nth / 50), 0.0), strip().playing("all")))?;
        if nth % 10 == 0 {
            sim.world_mut().insert(entity, Stride(DVec3::Y * 0.01))?;
        }
    }
    for frame in 0..8 {
        sim.advance(0.07)?;
        let allocations = measure(|| {
            stage.scene.draw_sprite(strip().playing("1-2"), Transform::IDENTITY, None);
            stage.frame(&sim);
        });
        assert!(frame < 4 || allocations.count_total == 0, "{allocations:?} in frame {frame}");
    }
    assert!(stage.preparation.quads().culled() > 1800);
    Ok(())
}
