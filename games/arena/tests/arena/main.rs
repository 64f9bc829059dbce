//! The game: alone, over a network, in an engine and as a program.

mod alone;
#[cfg(unix)]
mod fleet;
mod in_an_engine;
mod newcomers;
mod program;
mod stored;
mod together;

use arena::bot;
use tickwright::Local;
use tickwright::engine::read_level;
use tickwright::prelude::*;

fn start(level: &str) -> Simulation {
    pollster::block_on(read_level(&arena::assets(), level)).unwrap().build(arena::rules()).unwrap()
}

fn bots(sim: &Simulation) -> Local {
    let mut driver = Local::new();
    for (seat, bot) in bot::bots(sim.world()) {
        driver.assign_as(seat, Occupant::TestBot, bot);
    }
    driver
}

fn place(world: &World, entity: Entity) -> DVec3 {
    world.get::<Transform>(entity).unwrap().translation
}

fn tap(act: arena::controls::Act) -> Buttons {
    let mut buttons = Buttons::default();
    buttons.press(act);
    buttons.release(act);
    buttons
}
