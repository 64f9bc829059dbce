//! The command line that every [`Game`] has, and its way of printing, for a tool of your own.
//!
//! A [`Report`] is a result in two forms: rows for a person, and one line of JSON. Results go to
//! standard output, and [remarks](remark) to standard error. No text from a file can steer the terminal.
//!
//! ```
//! use tickwright::cli::{self, Report, Verdict};
//!
//! fn main() -> std::process::ExitCode {
//!     let printed = Report::default().row("level", "meadow").row("sheep", 12).print(false);
//!     cli::exit(printed.map(|()| Verdict::Success))
//! }
//! ```

mod arguments;
mod check;
pub(crate) mod desyncs;
pub(crate) mod host;
mod interrupt;
mod join;
mod outputs;
mod play;
mod players;
mod progress;
mod replay;
mod report;
mod rooms;
mod secrets;
mod serve;
#[cfg(feature = "window")]
mod window;

use std::collections::BTreeMap;
use std::process::ExitCode;

use self::arguments::{Action, Run, Start};
pub use self::arguments::{parse_size, parse_socket};
pub use self::interrupt::wait_for_signal;
pub use self::report::{Report, Verdict, exit, print, remark};
pub use self::secrets::{kept_certificate, read_secret};
use crate::engine::log;
use crate::game::{LevelOrigin, Levels};
use crate::{Game, Hash, Result, Save, Session, Simulation};

/// What before-save hooks add to a save.
type Custom = BTreeMap<String, String>;

pub(crate) fn run(mut game: Game) -> ExitCode {
    match log::level_from_environment() {
        Ok(level) => log::set_level(level.unwrap_or(log::Level::Info)),
        Err(error) => return exit(Err(error)),
    }
    #[expect(clippy::disallowed_methods, reason = "this is the command line")]
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    if let Some((.., run)) =
        game.subcommands.iter().find(|(name, ..)| words.first().is_some_and(|own| own == name))
    {
        return exit(run(&words).and_then(|text| print(&text)).map(|()| Verdict::Success));
    }
    let action = arguments::parse(&mut game, words);
    let game = &game;
    exit(match action {
        Action::Play(options) => play::play(game, &options),
        Action::Replay(options) => replay::replay(game, &options),
        Action::Check(options) => check::check(game, &options),
        Action::Serve(options) => serve::serve(game, &options),
        Action::Host(options) => host::host(game, &options),
        Action::Join(options) => join::join(game, &options),
        Action::Rooms(options) => rooms::list(game, &options),
    })
}

impl Start {
    fn levels(&self, game: &Game, threads: usize) -> Levels {
        let chosen = self.level.clone().map(|path| {
            let with_ending = path.with_added_extension("toml");
            if !path.is_file() && with_ending.is_file() { with_ending } else { path }
        });
        Levels { chosen, seed: self.seed.clone(), threads, ..game.levels() }
    }

    /// From a save, or else from a level.
    fn simulation(&self, levels: &Levels) -> Result<Simulation> {
        Ok(self.simulation_and_save(levels)?.0)
    }

    /// The same with that save, which a server needs too.
    fn simulation_and_save(&self, levels: &Levels) -> Result<(Simulation, Option<Save>)> {
        let Some(path) = &self.load else { return Ok((pollster::block_on(levels.first())?, None)) };
        let save = Save::read(path)?;
        let simulation = pollster::block_on(levels.restore(&save, path.display()))?;
        Ok((simulation, Some(save)))
    }
}

/// What stands in for a window in a build that has none.
#[cfg(not(feature = "window"))]
fn do_without(display: &arguments::Display, what_happens: &str) -> Result {
    if display.screenshot.is_some() {
        return Err("this build lacks the feature `window`, and so cannot draw".into());
    }
    if !display.headless {
        remark(format_args!("This build has no window, so {what_happens}."));
    }
    Ok(())
}

impl Game {
    fn save(&self, session: &mut Session, run: &Run, custom: Custom) -> Result {
        let Some(path) = &run.save else { return Ok(()) };
        let mut save = session.save()?;
        if let Some(outcome) = self.outcome {
            save.custom_mut().insert("outcome".into(), outcome(session.simulation().world()));
        }
        save.custom_mut().extend(custom);
        LevelOrigin::of_session(session).write_to(save.custom_mut());
        save.write(path)
    }

    fn standing(&self, sim: &Simulation, shows_seed: bool) -> Report {
        let mut report = Report::default();
        report.row("level", sim.name());
        report.row("seed", shows_seed.then(|| sim.seed().to_string()));
        report.row("outcome", self.outcome.map(|outcome| outcome(sim.world())));
        report.row("tick", sim.tick());
        report.row("entities", sim.world().entity_count() as u64);
        report
    }

    fn summary_of(&self, session: &mut Session, ticks_per_second: f64, threads: usize) -> Report {
        let hash = session.simulation_mut().hash();
        self.summary(hash, session.simulation(), ticks_per_second, threads)
    }

    fn summary(
        &self,
        hash: Hash,
        sim: &Simulation,
        ticks_per_second: f64,
        threads: usize,
    ) -> Report {
        let (mut report, plural) = (self.standing(sim, true), if threads == 1 { "" } else { "s" });
        (report.json("threads", threads as u64))
            .json("ticks_per_second", (ticks_per_second * 10.0).round() / 10.0);
        if ticks_per_second > 0.0 {
            report.text(
                "speed",
                format_args!("{ticks_per_second:.0} ticks per second on {threads} thread{plural}"),
            );
        }
        report.row("hash", hash.to_string());
        if interrupt::has_come() {
            report.row("interrupted", true);
        }
        report
    }
}
