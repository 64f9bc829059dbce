use tickwright_files::{Recording, Replay, Save};

use crate::rig::*;

/// A ship in orbit, one that is landed, its character, and a structure.
fn busy() -> Result<(Simulation, [Entity; 4])> {
    let (mut sim, home) = (sim(), site(MOON, 1.0, 2.0));
    let coasting = sim.ship(Motion { spin: DVec3::X, ..low_orbit() });
    sim.verbs().set_assist(coasting, false)?;
    let landed = sim.ship(Motion::at(home, DVec3::ZERO));
    let (walker, hut) = (
        sim.verbs().spawn_character(landed, home)?,
        sim.verbs().place(Structure::new("hut", "hut", site(MOON, 5.0, 5.0)))?,
    );
    sim.run_ticks(10)?;
    Ok((sim, [coasting, landed, walker, hut]))
}

#[test]
fn each_field_that_decides_the_next_tick_is_in_the_hash_at_once_and_in_a_save() -> Result {
    type Change = fn(&mut World, [Entity; 4]) -> Result;
    let changes: [(&str, Change); 13] = [
        ("nothing", |_, _| Ok(())),
        ("spin", |world, [ship, ..]| world.verbs().kill_rotation(ship)),
        ("thrusters", |world, [_, ship, ..]| {
            world.verbs().set_helm(ship, Helm { thrust: DVec3::X, turn: DVec3::ZERO })
        }),
        ("attitude", |world, [_, ship, ..]| {
            world.verbs().set_helm(ship, Helm { thrust: DVec3::ZERO, turn: DVec3::X })
        }),
        ("throttle", |world, [_, ship, ..]| world.verbs().set_throttle(ship, 0.01)),
        ("assist", |world, [_, ship, ..]| world.verbs().set_assist(ship, false)),
        ("profile", |world, [ship, ..]| world.verbs().refit(ship, Ship::default().thrusters(9.0))),
        ("epoch", |world, [ship, ..]| {
            world.verbs().teleport(ship, Motion { spin: DVec3::X, ..low_orbit() })
        }),
        ("landed", |world, [_, ship, ..]| {
            world.verbs().teleport(ship, Motion::at(site(MOON, 1.0, 2.0), DVec3::Y * 5.0))
        }),
        ("gait", |world, [.., walker, _]| {
            world.verbs().set_gait(walker, |gait| gait.crouch = true)
        }),
        ("permission", |world, [.., walker, _]| world.verbs().permit_flight(walker, true)),
        ("structure", |world, _| {
            world.verbs().move_structure(Structure::new("hut", "hut", site(MOON, 5.0, 5.000001)))
        }),
        ("counter", |world, _| world.spawn(()).and_then(|entity| world.despawn(entity)).map(drop)),
    ];
    let mut hashes = std::collections::BTreeSet::new();
    for (field, change) in changes {
        let (mut sim, entities) = busy()?;
        assert!(sim.chart().entities().eq(entities));
        change(sim.world_mut(), entities)?;
        assert!(hashes.insert(sim.hash().to_string()), "{field}");
        let mut loaded = Save::from_bytes(&Save::new(&mut sim).to_bytes(Default::default())?)?
            .restore(rules())?;
        assert_eq!(loaded.hash(), sim.hash(), "{field}");
        [&mut sim, &mut loaded].into_iter().try_for_each(|sim| sim.run_ticks(200).map(drop))?;
        assert_eq!(loaded.hash(), sim.hash(), "{field}");
    }
    Ok(())
}

#[test]
fn a_save_names_what_is_generated_and_does_not_hold_it() -> Result {
    let mut sim = sim();
    let (star, _) = sim.chart().galaxy().stars_within(Position::SUN, 20.0 * LIGHT_YEAR)?[1];
    sim.chart().focus(Position::SUN, 30.0 * LIGHT_YEAR)?;
    let size =
        |sim: &mut Simulation| Save::new(sim).to_bytes(Default::default()).map(|own| own.len());
    let empty = size(&mut sim)?;
    sim.ship(Motion::at(star, DVec3::X * 1e12));
    sim.run_ticks(1)?;
    // The rest describes the types.
    let with_a_ship = size(&mut sim)?;
    assert!(with_a_ship < 3500 && with_a_ship - empty < 500, "{empty}, and then {with_a_ship}");
    assert!(sim.snapshot().to_value()?.to_string().contains(&star.to_string()));
    Ok(())
}

#[test]
fn the_log_keeps_the_last_256() -> Result {
    let mut sim = sim();
    let ships: Vec<_> =
        (0..300).map(|_| sim.ship(Motion::at(site(MOON, 0.0, 0.0), DVec3::Y * 5.0))).collect();
    sim.run_ticks(2 * SECOND)?;
    for (asked, count) in [(None, 32), (Some(3), 3), (Some(1000), 256)] {
        let entities: Vec<_> =
            sim.chart().log(asked)?.iter().filter_map(|entry| entry.entity).collect();
        assert_eq!(entities, ships[300 - count..]);
    }
    Ok(())
}

#[test]
fn a_replay_of_a_year_at_warp_is_small_and_verifies_in_few_ticks() -> Result {
    let (mut sim, _) = busy()?;
    sim.ship(low_orbit().moving(DVec3::Y * 10_590.0));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("year.replay");
    let recorder = Recording::new().to_file(&path, &mut sim)?;
    sim.set_warp(1e6)?;
    while sim.tick() < 365 * DAY {
        sim.advance(1.0 / 60.0)?;
    }
    recorder.finish(&mut sim)?;
    let bytes = std::fs::metadata(&path).unwrap().len();
    assert!(bytes < 300_000, "{bytes}");
    let (mut playback, mut played) = Replay::open(&path)?.play(rules())?;
    playback.run_ticks(&mut played, u64::MAX)?;
    assert_eq!(played.hash(), sim.hash());
    assert!(played.metrics().ticks_run < 5000, "{:?}", played.metrics());
    Ok(())
}
