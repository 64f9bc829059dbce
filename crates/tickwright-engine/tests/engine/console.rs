//! The debug console.

use crate::rig::*;

#[derive(State, Clone, Default)]
struct Health {
    points: u32,
    armour: u32,
}

#[derive(Class, Default)]
#[class(tags("green"))]
struct Goblin {
    health: Health,
}

fn rules() -> Rules {
    Rules::new().class::<Goblin>().each(|_: Entity, health: &mut Health| health.points += 1)
}

#[test]
fn entities_can_be_spawned_listed_inspected_changed_and_despawned() -> Result {
    let engine = playing(rules());
    assert_eq!(
        engine.command("spawn Goblin health = { points = 4, armour = 2 }")?,
        "0 yard-0 Goblin #green"
    );
    (0..150).try_for_each(|_| engine.command("  spawn   Goblin\r").map(drop))?;
    assert!(engine.command("list green")?.ends_with("99 yard-99 Goblin #green\nand 51 more"));
    assert_eq!(engine.command("list yard-150")?, "150 yard-150 Goblin #green");

    let health = || {
        engine.with_simulation(|sim| {
            sim.world().get::<Health>(Entity::from_number(0)).map(|own| (own.points, own.armour))
        })
    };
    engine.command("set yard-0 Health.points = 9")?;
    assert_eq!(health()?, Some((9, 2)));
    assert_says(engine.command("set 0 health.armour = 1, Health.points = -1"), &["points"]);
    assert_eq!(health()?, Some((9, 2)));
    assert!(engine.command("inspect 0")?.contains("Health = { points = 9, armour = 2 }"));
    engine.command("despawn 0")?;
    assert_eq!(health()?, None);
    Ok(())
}

#[test]
fn time_can_be_paused_stepped_rewound_and_slowed() -> Result {
    let engine = playing(rules());
    assert_eq!(
        [engine.command("step 20")?, engine.command("rewind 3")?],
        ["at tick 20", "at tick 17"]
    );
    engine.frame(TICK)?;
    assert!(engine.is_paused() && tick(&engine) == 17);
    engine.command("resume")?;
    assert_eq!(engine.command("slow 0.5")?, "the time scale is 0.5");
    engine.frame(2.0 * TICK)?;
    assert_eq!(tick(&engine), 18);
    engine.command("pause")?;
    assert_eq!(engine.command("step")?, "at tick 19");
    Ok(())
}

#[test]
fn a_step_is_one_tick_at_any_warp() -> Result {
    let engine = playing(rules());
    for (warp, tick) in [(0.0, 3), (0.5, 6), (4.0, 9), (1e6, 12)] {
        engine.with_simulation(|sim| sim.set_warp(warp))??;
        assert_eq!(engine.command("step 3")?, format!("at tick {tick}"));
        assert_eq!(engine.with_simulation(|sim| sim.warp())?, warp);
    }
    Ok(())
}

#[test]
fn bad_arguments_get_a_message_and_change_nothing() -> Result {
    let engine = playing(rules());
    engine.command("spawn Goblin")?;
    (0..20).try_for_each(|_| engine.frame(TICK))?;
    let hash = engine.with_simulation(Simulation::hash)?;
    for (line, words) in [
        ("lsit", "did you mean `list`"),
        ("inspect", "no entity"),
        ("despawn 7", "no entity has the id or the number \"7\""),
        ("spawn Gobin", "did you mean `Goblin`"),
        ("spawn Goblin helth = 1", "did you mean `health`"),
        ("set 0", "what to set"),
        ("set 0 health.points 5", "expected `FIELD = VALUE"),
        ("set 0 health.point = 5", "did you mean `points`"),
        ("step -1", "a whole number"),
        ("step 99999999", "at most"),
        ("rewind 19", "history has ticks 12 to 20"),
        ("slow fast", "a time scale"),
        ("slow NaN", "finite"),
        ("pause now", "no arguments"),
        ("log loud", "unknown log level"),
    ] {
        assert_says(engine.command(line), &[words]);
    }
    assert!(engine.with_simulation(Simulation::hash)? == hash && !engine.is_paused());
    Ok(())
}

#[test]
fn a_game_can_add_values_and_commands() -> Result {
    let engine = playing(rules());
    let console = engine.console().unwrap();
    console.expose("ticks", |engine| engine.with_simulation(|sim| sim.tick()))?;
    console.add_command("horde", "spawns two", |engine, rest| {
        engine.command(&format!("spawn {rest}")).and(engine.command(&format!("spawn {rest}")))
    })?;
    assert_says(console.expose("list", |_| Ok(0u8)), &["one word of its own"]);
    assert_eq!(
        [engine.command("ticks")?, engine.command("horde Goblin")?],
        ["0", "1 yard-1 Goblin #green"]
    );
    assert!(engine.command("help")?.contains("horde      spawns two"));
    Ok(())
}
