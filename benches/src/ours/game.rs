//! A real game.

use tickwright::{Local, Recording};

use super::*;

const BATTLE: &str = include_str!("../../../games/skirmish/levels/battle.toml");

/// When the fleets are in each other's sights, and most ships are still alive.
const THICK_OF_IT: u64 = 160;

/// The default battle of 2,000 ships, on a front that is `scale` times as long, played by its bots.
/// A run is the next tick, so the sides of the row go through the same part of the battle.
pub fn skirmish(name: &'static str, scale: u32) -> Box<dyn Contender> {
    let mut text = BATTLE.to_owned();
    for (before, numbers, after) in
        [("count = ", &[500, 80, 20][..], "\n"), (", ", &[2000, 1800], "]")]
    {
        for number in numbers {
            let (old, new) = (format!("{before}{number}{after}"), number * scale);
            text = text.replace(&old, &format!("{before}{new}.0{after}"));
        }
    }
    let (mut sim, mut bots) = muster(&text);
    assert_eq!(sim.world().entity_count(), 2000 * scale as usize);
    bots.run_ticks(&mut sim, THICK_OF_IT).expect("the battle runs");
    let mut run = Run::new(name, sim, move |sim| bots.run_ticks(sim, 1).map(drop));
    run.outcome = |sim| Ok(sim.hash().as_u128() as u64);
    run
}

fn muster(level: &str) -> (Simulation, Local) {
    let level = Level::parse(level, "battle.toml").expect("the level is valid");
    let sim = level.build(skirmish::rules()).expect("the level fits the rules");
    let mut bots = Local::new();
    for (seat, bot) in skirmish::bots(sim.world()) {
        bots.assign(seat, bot);
    }
    (sim, bots)
}

/// A run is the default battle's 600 ticks, with all of the recording: making the file, both of its
/// keyframes, and waiting for the disk at the end.
pub fn battle(name: &'static str, is_recorded: bool) -> Box<dyn Contender> {
    let folder = is_recorded.then(|| tempfile::tempdir().expect("there is a temporary folder"));
    Box::new(Battle { name, folder, game: muster(BATTLE) })
}

struct Battle {
    name: &'static str,
    folder: Option<tempfile::TempDir>,
    game: (Simulation, Local),
}

impl Contender for Battle {
    fn name(&self) -> &'static str {
        self.name
    }

    fn prepare(&mut self) {
        self.game = muster(BATTLE);
        // The last run's replay would be kept beside the next one's.
        if let Some(folder) = &self.folder {
            _ = std::fs::remove_file(folder.path().join("battle.replay"));
        }
    }

    fn run(&mut self) {
        let (sim, bots) = &mut self.game;
        let path = self.folder.as_ref().map(|folder| folder.path().join("battle.replay"));
        let recorder = path.map(|path| Recording::new().to_file(path, sim).expect("it records"));
        bots.run_ticks(sim, 600).expect("the battle runs");
        recorder.into_iter().for_each(|recorder| recorder.finish(sim).expect("it records"));
    }

    fn outcome(&mut self) -> u64 {
        self.game.0.hash().as_u128() as u64
    }
}
