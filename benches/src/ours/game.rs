//! A real game.

use tickwright::Local;

use super::*;

/// When the fleets are in each other's sights, and most ships are still alive.
const THICK_OF_IT: u64 = 160;

/// The default battle of 2,000 ships, on a front that is `scale` times as long, played by its bots.
/// A run is the next tick, so the sides of the row go through the same part of the battle.
pub fn skirmish(name: &'static str, scale: u32) -> Box<dyn Contender> {
    let mut text = include_str!("../../../games/skirmish/levels/battle.toml").to_owned();
    for (before, numbers, after) in
        [("count = ", &[500, 80, 20][..], "\n"), (", ", &[2000, 1800], "]")]
    {
        for number in numbers {
            let (old, new) = (format!("{before}{number}{after}"), number * scale);
            text = text.replace(&old, &format!("{before}{new}.0{after}"));
        }
    }
    let level = Level::parse(&text, "battle.toml").expect("the level is valid");
    let mut sim = level.build(skirmish::rules()).expect("the level fits the rules");
    assert_eq!(sim.world().entity_count(), 2000 * scale as usize);

    let mut bots = Local::new();
    for (seat, bot) in skirmish::bots(sim.world()) {
        bots.assign(seat, Box::new(bot));
    }
    bots.run_ticks(&mut sim, THICK_OF_IT).expect("the battle runs");
    let mut run = Run::new(name, sim, move |sim| bots.run_ticks(sim, 1).map(drop));
    run.outcome = |sim| Ok(sim.hash().as_u128() as u64);
    run
}
