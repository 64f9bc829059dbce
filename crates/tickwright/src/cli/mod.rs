//! The command line that every game has. `docs/command-line.md` describes it.

mod arguments;
mod check;
mod join;
mod levels;
mod outputs;
mod play;
mod progress;
mod replay;
pub mod report;
mod serve;

use std::process::ExitCode;
use std::rc::Rc;

use self::arguments::{Action, Run, Start};
use self::levels::{First, Levels};
use self::report::Report;
use crate::engine::{Engine, log};
use crate::net::Hosting;
use crate::scene::Assets;
use crate::{Feed, Hash, Local, Result, Rules, Save, Seat, Simulation, World};

/// A game as a program: its rules, its default level and its bots, behind the standard command line.
///
/// ```no_run
/// # use tickwright::prelude::*;
/// # fn rules() -> Rules { Rules::new() }
/// # const MEADOW: &str = "";
/// fn main() -> std::process::ExitCode {
///     Game::new("grazing", rules(), MEADOW)
///         .outcome(|world| format!("{} sheep are left", world.entity_count()))
///         .run()
/// }
/// ```
#[must_use]
pub struct Game {
    name: &'static str,
    about: Option<&'static str>,
    rules: Rules,
    assets: Assets,
    level: First,
    next_level: fn(&World) -> Option<String>,
    engine: fn(&Engine) -> Result,
    bots: Bots,
    hosting: fn(Hosting) -> Hosting,
    outcome: Option<fn(&World) -> String>,
}

type Bots = Rc<dyn Fn(&World) -> Vec<(Seat, Box<dyn Feed>)>>;

/// A driver with the bots of a level in their seats.
fn local(bots: &Bots, world: &World) -> Local {
    let mut driver = Local::new();
    for (seat, bot) in bots(world) {
        driver.assign(seat, bot);
    }
    driver
}

impl Game {
    /// A game whose default level has this text. Use `include_str!`, so that the program carries it
    /// and runs from any folder. The name goes to the [rules](Rules::game) too.
    pub fn new(name: &'static str, rules: Rules, level: &'static str) -> Self {
        let rules = rules.game(name);
        Self {
            name,
            about: None,
            rules,
            assets: Assets::embedded(&[]),
            level: First::Text(level),
            next_level: |_| None,
            engine: |_| Ok(()),
            bots: Rc::new(|_| Vec::new()),
            hosting: |own| own,
            outcome: None,
        }
    }

    /// A game that has assets, and whose default level is the one at this path among them. Use
    /// [`Assets::embedded`], so that the program carries them.
    pub fn with_assets(
        name: &'static str,
        rules: Rules,
        assets: Assets,
        level: &'static str,
    ) -> Self {
        Self { assets, level: First::Asset(level), ..Self::new(name, rules, "") }
    }

    /// Says which level follows one that is over, by its path among the assets.
    pub fn next_level(self, next_level: fn(&World) -> Option<String>) -> Self {
        Self { next_level, ..self }
    }

    /// Gives an engine the game's hooks, callbacks and console commands, before it starts.
    pub fn engine(self, engine: fn(&Engine) -> Result) -> Self {
        Self { engine, ..self }
    }

    /// Sets the line that `--help` starts with.
    pub fn about(self, about: &'static str) -> Self {
        Self { about: Some(about), ..self }
    }

    /// Says who plays when no person does: given a level's world, a bot for each of its seats.
    pub fn bots<B: Feed + 'static>(self, bots: fn(&World) -> Vec<(Seat, B)>) -> Self {
        let boxed = |(seat, bot): (Seat, B)| (seat, Box::new(bot) as Box<dyn Feed>);
        Self { bots: Rc::new(move |world| bots(world).into_iter().map(boxed).collect()), ..self }
    }

    /// Says how `serve` hosts it. What the command line asks for is set after this.
    pub fn hosting(self, hosting: fn(Hosting) -> Hosting) -> Self {
        Self { hosting, ..self }
    }

    /// Says how a match stands, in a line for the summary of a run and the envelope of a save.
    pub fn outcome(self, outcome: fn(&World) -> String) -> Self {
        Self { outcome: Some(outcome), ..self }
    }

    /// Does what the program's arguments say. Return the result from `main`.
    pub fn run(self) -> ExitCode {
        log::set_level(log::Level::Info);
        report::exit(match arguments::parse(self.name, self.about) {
            Action::Play(options) => play::play(&self, &options),
            Action::Replay(options) => replay::replay(&self, &options),
            Action::Check(options) => check::check(&self, &options),
            Action::Serve(options) => serve::serve(&self, &options),
            Action::Join(options) => join::join(&self, &options),
        })
    }

    fn levels(&self, start: &Start, threads: usize) -> Levels {
        Levels {
            rules: self.rules.clone(),
            assets: self.assets.clone(),
            first: self.level,
            next: self.next_level,
            chosen: start.level.clone(),
            seed: start.seed.clone(),
            threads,
            history: None,
        }
    }

    fn save(&self, sim: &mut Simulation, run: &Run) -> Result {
        let Some(path) = &run.save else { return Ok(()) };
        let mut save = Save::new(sim);
        save.custom_mut()
            .extend(self.outcome.map(|outcome| ("outcome".into(), outcome(sim.world()))));
        save.write(path)
    }

    fn standing(&self, sim: &Simulation) -> Report {
        let mut report = Report::default();
        (report.row("level", sim.name()).row("seed", sim.seed().to_string()))
            .row("outcome", self.outcome.map(|outcome| outcome(sim.world())))
            .row("tick", sim.tick())
            .row("entities", sim.world().entity_count() as u64);
        report
    }

    fn summary(
        &self,
        hash: Hash,
        sim: &Simulation,
        ticks_per_second: f64,
        threads: usize,
    ) -> Report {
        let (mut report, plural) = (self.standing(sim), if threads == 1 { "" } else { "s" });
        (report.json("threads", threads as u64))
            .json("ticks_per_second", (ticks_per_second * 10.0).round() / 10.0);
        if ticks_per_second > 0.0 {
            report.text(
                "speed",
                format_args!("{ticks_per_second:.0} ticks per second on {threads} thread{plural}"),
            );
        }
        report.row("hash", hash.to_string());
        report
    }
}
