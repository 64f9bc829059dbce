//! The game, alone and over a network.

mod alone;
mod together;

use delve::bot;
use delve::monsters::Monster;
use delve::quest::{Quest, Task};
use tickwright::Local;
use tickwright::engine::read_level;
use tickwright::prelude::*;

/// Ticks.
const SECOND: u64 = 60;

fn level(path: &str) -> Result<Level> {
    pollster::block_on(read_level(&delve::assets(), path))
}

fn start(path: &str) -> Result<Simulation> {
    Ok(level(path)?.build(delve::rules())?)
}

fn bots(sim: &Simulation) -> Local {
    let mut driver = Local::new();
    for (seat, bot) in bot::bots(sim.world()) {
        driver.assign_as(seat, Occupant::TestBot, bot);
    }
    driver
}

fn task(sim: &Simulation) -> Task {
    sim.world().resource::<Quest>().unwrap().task
}

fn monsters(sim: &Simulation) -> usize {
    sim.world().query::<(), Monster>().unwrap().count()
}
