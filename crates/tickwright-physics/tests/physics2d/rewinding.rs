//! From a rewind or a save, the ticks give what they give straight through.

use crate::*;

/// The sum of the speeds of all impacts, which brings the events into the hash.
#[derive(State, Clone)]
struct Din(f32);

fn play(_: Entity, hero: &mut Platformer, tick: Tick) {
    hero.run = if tick.number() % 100 < 60 { 1.0 } else { -1.0 };
    hero.jump = tick.number() % 37 > 20;
    hero.drop_through = tick.number() % 90 == 89;
}

/// Takes the floor from under the sleeper, and toggles a tile among the others.
fn dig(world: &mut World) -> Result {
    match world.tick().number() {
        45 => set_tile(world, 21, 3, TileShape::Empty),
        tick if tick % 7 == 0 => set_tile(world, 12, 1, full_if(tick % 14 == 0)),
        _ => Ok(()),
    }
}

fn yard_rules() -> Rules {
    let rules = rules().resource(Din(0.0)).each(play).system(dig);
    rules
        .on(|world, hit: &Event<ContactBegan>| {
            world.resource_mut::<Din>().map(|din| din.0 += hit.speed)
        })
        .on(|world, hit: &Event<TileContactBegan>| {
            world.resource_mut::<Din>().map(|din| din.0 += hit.speed)
        })
}

pub fn yard() -> Result<Simulation> {
    let fill = |world: &mut World| {
        draw(
            world,
            &[
                "#        ---         # #",
                "#d                     #",
                "##d              u######",
                "########################",
            ],
        )?;
        let hook = [[0.0, 0.0], [1.0, 0.0], [1.0, 0.3], [0.3, 0.3], [0.3, 1.0], [0.0, 1.0]]
            .map(Vec2::from);
        let shapes = [
            Collider::default(),
            Collider::circle(0.4).restitution(0.5),
            Collider::capsule(0.3, 1.0),
            Collider::polygon(hook.to_vec()),
        ];
        for (index, shape) in (0..16).zip(shapes.iter().cycle()) {
            let start = at(2.0 + f64::from(index % 8) * 2.0, 3.5 + f64::from(index / 8) * 1.3);
            world.spawn((
                start,
                Body::dynamic(),
                shape.clone(),
                moving(3.0, -2.0),
                Contacts::default(),
            ))?;
        }
        world.spawn((at(21.5, 4.4), Body::dynamic(), Collider::circle(0.4), Asleep))?;
        world.spawn((
            block(15.0, 7.0),
            Joint::hinge().anchors(Vec2::X * -3.0, DVec2::new(12.0, 7.0)),
        ))?;
        world.spawn((at(6.0, 0.5), Body::kinematic(), plank(3.0).one_way(), moving(0.0, 1.0)))?;
        world.spawn((hero(8.0, 1.0), Contacts::default())).map(drop)
    };
    setup(yard_rules()).fill(fill).build("yard")
}

fn straight_hashes() -> Result<Vec<Hash>> {
    let mut sim = yard()?;
    let mut hashes = vec![sim.hash()];
    for _ in 0..100 {
        sim.run_ticks(1)?;
        hashes.push(sim.hash());
    }
    assert!(sim.world().resource::<Din>()?.0 > 50.0);
    Ok(hashes)
}

#[test]
fn rewinds_of_any_depth_at_every_tick_land_on_the_straight_run() -> Result {
    let hashes = straight_hashes()?;
    let mut sim = yard()?;
    for now in 1..=100 {
        sim.run_ticks(1)?;
        sim.rewind_to(now - (now * 5 % 9).min(now))?;
        assert_eq!(sim.hash(), hashes[sim.tick() as usize]);
        sim.rerun_to(now)?;
        assert_eq!(sim.hash(), hashes[now as usize], "at {now}");
    }
    Ok(())
}

#[test]
fn going_through_bytes_every_few_ticks_changes_nothing() -> Result {
    let hashes = straight_hashes()?;
    let mut sim = yard()?;
    for _ in 0..33 {
        sim.run_ticks(3)?;
        assert_eq!(sim.hash(), hashes[sim.tick() as usize], "at {}", sim.tick());
        let bytes = sim.snapshot().to_bytes()?;
        sim = setup(yard_rules()).restore(&Snapshot::from_bytes(&bytes)?)?;
    }
    Ok(())
}

#[test]
fn a_save_in_mid_collision_goes_on_bit_for_bit() -> Result {
    use tickwright_files::{Compression, Save};
    let mut sim = yard()?;
    sim.run_ticks(44)?;
    let bytes = Save::new(&mut sim).to_bytes(Compression::default())?;
    let mut loaded = Save::from_bytes(&bytes)?.restore(yard_rules())?;
    loaded.run_ticks(56)?;
    assert_eq!(loaded.hash(), straight_hashes()?[100]);
    Ok(())
}

#[test]
fn check_mode_finds_nothing() -> Result {
    let mut sim = yard()?;
    let finding = Checker::new(&mut sim)?.run_ticks(&mut Local::new(), 80)?;
    assert!(finding.is_none(), "{finding:?}");
    Ok(())
}

#[cfg(feature = "3d")]
#[test]
fn both_dimensions_can_be_in_one_game_and_do_not_meet() -> Result {
    use tickwright_physics as physics3d;
    let mut sim = setup(rules().plugin(physics3d::Physics::new())).build("both")?;
    draw(sim.world_mut(), &["####"])?;
    let flat = sim.spawn(block(2.0, 2.0))?;
    let solid =
        sim.spawn((at(2.0, 2.0), physics3d::Body::dynamic(), physics3d::Collider::default()))?;
    sim.run_ticks(60)?;
    assert_near(place(&sim, flat).y, 1.5, 0.01);
    assert!(place(&sim, solid).y < -2.0);
    Ok(())
}
