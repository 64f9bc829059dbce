//! The last floor of `delve`, as it fills with monsters.

use tickwright::engine::read_level;
use tickwright::prelude::*;
use tickwright::{Compression, Local};

use crate::Hashes;

const SAVED: u64 = 400;
const LATER: u64 = 700;

fn level() -> Result<Level> {
    // WebAssembly by itself has neither threads nor a browser's event loop.
    let assets = delve::assets().run_on(pollster::block_on);
    pollster::block_on(read_level(&assets, "throne.toml"))
}

fn play_to(sim: &mut Simulation, tick: u64) -> Result {
    let mut bots = Local::new();
    for (seat, bot) in delve::bot::bots(sim.world()) {
        bots.assign_as(seat, Occupant::TestBot, bot);
    }
    bots.run_ticks(sim, tick - sim.tick()).map(drop)
}

fn line(sim: &mut Simulation) -> (String, tickwright::Hash) {
    (format!("delve-at-{}", sim.tick()), sim.hash())
}

pub fn hashes() -> Result<Hashes> {
    let mut sim = level()?.build(delve::rules())?;
    let mut hashes = vec![("delve-rules".into(), sim.fingerprint()), line(&mut sim)];
    for tick in [SAVED, LATER, 1500] {
        play_to(&mut sim, tick)?;
        sim.rewind_to(tick - 8)?;
        sim.rerun_to(tick)?;
        hashes.push(line(&mut sim));
    }
    Ok(hashes)
}

pub fn save() -> Result<Vec<u8>> {
    let mut sim = level()?.build(delve::rules())?;
    play_to(&mut sim, SAVED)?;
    Save::new(&mut sim).to_bytes(Compression::default())
}

pub fn carry_on(save: &[u8]) -> Result<Hashes> {
    let mut sim = level()?.restore(&Save::from_bytes(save)?, delve::rules())?;
    play_to(&mut sim, LATER)?;
    Ok(vec![line(&mut sim)])
}
