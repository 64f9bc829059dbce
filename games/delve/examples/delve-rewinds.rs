//! Times what a client in input sync does in each frame: rewinding 8 ticks and re-running them, among all the monsters.

#![expect(clippy::disallowed_types, reason = "the clock is outside the ticks")]

use std::time::{Duration, Instant};

use delve::monsters::{MOST_MONSTERS, Monster};
use tickwright::Local;
use tickwright::engine::read_level;
use tickwright::prelude::*;

const REWIND_TICKS: u64 = 8;
const SAMPLES: usize = 1200;
/// Some die in each tick, so a floor with this many counts as full.
const FULL: usize = MOST_MONSTERS - 20;

fn main() -> Result {
    let level = pollster::block_on(read_level(&delve::assets(), "throne.toml"))?;
    let mut sim = level.build(delve::rules())?;
    let mut bots = Local::new();
    for (seat, bot) in delve::bot::bots(sim.world()) {
        bots.assign_as(seat, Occupant::TestBot, bot);
    }

    let mut times = Vec::new();
    while times.len() < SAMPLES {
        if sim.is_over() {
            return Err("the floor was not full for long enough".into());
        }
        bots.run_ticks(&mut sim, 1)?;
        if sim.world().query::<(), Monster>()?.count() >= FULL {
            times.push(rewind(&mut sim)?);
        }
    }
    times.sort();
    let mean = times.iter().sum::<Duration>() / SAMPLES as u32;
    let (median, slow) = (times[SAMPLES / 2], times[SAMPLES * 95 / 100]);
    println!("the median is {median:.1?}, the mean {mean:.1?}, and the 95th percentile {slow:.1?}");
    Ok(())
}

fn rewind(sim: &mut Simulation) -> Result<Duration> {
    let (now, start) = (sim.tick(), Instant::now());
    sim.rewind_to(now - REWIND_TICKS)?;
    sim.rerun_to(now)?;
    std::hint::black_box(sim.hash());
    Ok(start.elapsed())
}
