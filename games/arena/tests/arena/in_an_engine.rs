//! With a person at the keys, a scene and sound.

use arena::controls;
use arena::runners::Name;
use arena::sounds;
use pollster::block_on;
use tickwright::Local;
use tickwright::engine::{Audio, Control, Device, Engine, Key, Mouse, Options, Signal, log};
use tickwright::net::{Host, Hosting, Joining, in_process};
use tickwright::prelude::*;
use tickwright::scene::Ray;

use crate::{place, start};

const FRAME: f64 = 1.0 / 60.0;

fn engine() -> Result<Engine> {
    let options = Options::new().assets(arena::assets()).log_level(log::Level::Warn);
    let engine = Engine::boot(None, arena::rules(), options)?;
    block_on(engine.start()).map(|()| engine)
}

fn frames(engine: &Engine, count: u32) -> Result {
    (0..count).try_for_each(|_| engine.frame(FRAME))
}

/// Turns to the right by a quarter, and runs that way for a second.
fn run_east(engine: &Engine) -> Result<Entity> {
    let runner = engine.with_simulation(|sim| sim.world().entity_of(Seat(0)))?.unwrap();
    let before = engine.with_simulation(|sim| place(sim.world(), runner))?;
    engine.signal(Signal::Control(Device::Desk, Control::Mouse(Mouse::X), 523.6));
    engine.signal(Signal::key(Key::KeyW, true));
    frames(engine, 60)?;
    let moved = engine.with_simulation(|sim| place(sim.world(), runner))? - before;
    assert!(moved.x > 5.0 && moved.z.abs() < 0.1, "{moved}");
    Ok(runner)
}

#[test]
fn a_person_runs_is_seen_and_is_heard() -> Result {
    let (engine, audio) = (engine()?, Audio::in_memory(&[sounds::EFFECTS], 8000)?);
    block_on(engine.transition(arena::FIRST_LEVEL))?;
    let person = controls::person(engine.player(controls::bindings(), None), Default::default());
    engine.with_driver(|local: &mut Local| local.assign(Seat(0), person))?;
    engine.with_simulation(|sim| sim.join(Seat(0), Name("Ada".into())))??;
    frames(&engine, 300)?;
    let runner = run_east(&engine)?;

    let above = engine.with_simulation(|sim| place(sim.world(), runner))? + DVec3::Y * 9.0;
    let pick = engine.with_scene(|scene| scene.pick(Ray::new(above, DVec3::NEG_Y)))?.unwrap();
    assert_eq!(pick.entity, Some(runner));

    block_on(sounds::connect(&audio, engine.assets(), engine.bus()))?;
    let is_silent = || {
        let mut frames = [[0.0; 2]; 800];
        audio
            .render(&mut frames)
            .map(|()| frames.as_flattened().iter().all(|sample| sample.abs() < 0.01))
    };
    frames(&engine, 1)?;
    assert!(is_silent()?);
    engine.signal(Signal::key(Key::Space, true));
    frames(&engine, 1)?;
    assert!(!is_silent()?);
    Ok(())
}

#[test]
fn a_person_who_hosts_plays_the_same_and_gets_the_levels_scene() -> Result {
    let (engine, (host, guest)) = (engine()?, in_process());
    let person = controls::person(engine.player(controls::bindings(), None), Default::default());
    let (client, sim) = Joining::new(engine.rules()).feed(person).connect(guest)?;
    engine.set_driver(Host::new(Hosting::new().start(start("ramps.toml"), host)?, client))?;
    engine.bind(sim)?;
    frames(&engine, 360)?;
    run_east(&engine)?;
    // It is loaded on other threads.
    while engine.with_scene(|scene| scene.is_loading()).unwrap_or(true) {
        engine.frame(0.0)?;
    }
    let hill =
        engine.with_scene(|scene| scene.pick(Ray::new(DVec3::new(2.5, 9.0, 0.1), DVec3::NEG_Y)))?;
    assert!((hill.unwrap().point.y - 0.6).abs() < 0.1);
    Ok(())
}
