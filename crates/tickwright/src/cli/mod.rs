//! The command line that every game has. `docs/command-line.md` describes it.

mod arguments;
mod check;
mod join;
mod outputs;
mod play;
mod progress;
mod replay;
pub mod report;
mod serve;

use std::path::Path;
use std::process::ExitCode;

use self::arguments::{Action, Run, Start};
use self::report::Report;
use crate::net::Hosting;
use crate::{Error, Feed, Hash, Level, Local, Result, Rules, Save, Seat, Setup, Simulation, World};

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
    level: &'static str,
    bots: Box<dyn Fn(&World) -> Vec<(Seat, Box<dyn Feed>)>>,
    hosting: fn(Hosting) -> Hosting,
    outcome: Option<fn(&World) -> String>,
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
            level,
            bots: Box::new(|_| Vec::new()),
            hosting: |own| own,
            outcome: None,
        }
    }

    /// Sets the line that `--help` starts with.
    pub fn about(self, about: &'static str) -> Self {
        Self { about: Some(about), ..self }
    }

    /// Says who plays when no person does: given a level's world, a bot for each of its seats.
    pub fn bots<B: Feed + 'static>(self, bots: fn(&World) -> Vec<(Seat, B)>) -> Self {
        let boxed = |(seat, bot): (Seat, B)| (seat, Box::new(bot) as Box<dyn Feed>);
        Self { bots: Box::new(move |world| bots(world).into_iter().map(boxed).collect()), ..self }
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
        // A game that has set up its own logging keeps it.
        _ = tracing_subscriber::fmt().with_writer(std::io::stderr).try_init();
        report::exit(match arguments::parse(self.name, self.about) {
            Action::Play(options) => play::play(&self, &options),
            Action::Replay(options) => replay::replay(&self, &options),
            Action::Check(options) => check::check(&self, &options),
            Action::Serve(options) => serve::serve(&self, &options),
            Action::Join(options) => join::join(&self, &options),
        })
    }

    fn local_bots(&self, world: &World) -> Local {
        let mut driver = Local::new();
        (self.bots)(world).into_iter().for_each(|(seat, bot)| _ = driver.assign(seat, bot));
        driver
    }

    fn start(&self, Start { level, seed, load }: &Start, threads: usize) -> Result<Simulation> {
        let adjust = |setup| seed.iter().cloned().fold(setup, Setup::seed).threads(threads);
        if let Some(path) = load {
            return self.restore(&Save::read(path)?, path, threads);
        }
        let level = level
            .as_ref()
            .map_or_else(|| Level::parse(self.level, "the built-in level"), Level::load)?;
        Ok(level.build_with(self.rules.clone(), adjust)?)
    }

    fn restore(&self, save: &Save, path: &Path, threads: usize) -> Result<Simulation> {
        let restored = save.restore_with(self.rules.clone(), |setup| setup.threads(threads));
        restored
            .map_err(|error| Error::new(error.kind(), format_args!("{}: {error}", path.display())))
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
