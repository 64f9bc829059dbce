//! The autopilot of `voyage`, from its pad on the Earth to its hut on the Moon.

use tickwright::prelude::*;
use tickwright::{Compression, Local};
use voyage::autopilot;

use crate::Hashes;

const IN_THE_AIR: u64 = 10_000;
const ON_THE_WAY: u64 = 10_000_000;
const AT_THE_END: u64 = 20_000_000;

fn start() -> Result<Simulation> {
    let level = Level::parse(include_str!("../../games/voyage/levels/cape.toml"), "cape.toml")?;
    Ok(level.build(voyage::rules())?)
}

fn fly_to(sim: &mut Simulation, tick: u64) -> Result<(String, tickwright::Hash)> {
    let mut driver = Local::new();
    driver.assign(Seat(0), autopilot::seated(Seat(0)));
    driver.run_ticks(sim, tick - sim.tick())?;
    Ok((format!("voyage-at-{tick}"), sim.hash()))
}

pub fn hashes() -> Result<Hashes> {
    let mut sim = start()?;
    let rules = Ok(("voyage-rules".into(), sim.fingerprint()));
    let ticks = [IN_THE_AIR, ON_THE_WAY, AT_THE_END].map(|tick| fly_to(&mut sim, tick));
    let hashes = [rules].into_iter().chain(ticks).collect();
    match voyage::crew::outcome(sim.world()) {
        outcome if outcome.contains("Moon, after a soft landing") => hashes,
        outcome => Err(outcome.into()),
    }
}

pub fn save() -> Result<Vec<u8>> {
    let mut sim = start()?;
    fly_to(&mut sim, ON_THE_WAY)?;
    Save::new(&mut sim).to_bytes(Compression::default())
}

pub fn carry_on(save: &[u8]) -> Result<Hashes> {
    Ok(vec![fly_to(&mut Save::from_bytes(save)?.restore(voyage::rules())?, AT_THE_END)?])
}
