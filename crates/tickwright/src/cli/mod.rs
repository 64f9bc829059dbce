//! The command line that every game has. `docs/command-line.md` describes it.

mod arguments;
mod play;
mod summary;

use std::io::Write;
use std::process::ExitCode;

use self::arguments::Action;
use crate::{Feed, Level, Local, Rules, Seat, World};

/// The exit code for bad usage or bad input.
const BAD_INPUT: u8 = 2;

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
    bots: Box<dyn Fn(&World) -> Local>,
    outcome: Option<fn(&World) -> String>,
}

impl Game {
    /// A game whose default level has this text. Use `include_str!`, so that the program carries it
    /// and runs from any folder.
    pub fn new(name: &'static str, rules: Rules, level: &'static str) -> Self {
        Self { name, about: None, rules, level, bots: Box::new(|_| Local::new()), outcome: None }
    }

    /// Sets the line that `--help` starts with.
    pub fn about(self, about: &'static str) -> Self {
        Self { about: Some(about), ..self }
    }

    /// Says who plays when no person does: given a level's world, a bot for each of its seats.
    pub fn bots<B: Feed + 'static>(self, bots: fn(&World) -> Vec<(Seat, B)>) -> Self {
        let seat_all = move |world: &World| {
            let mut driver = Local::new();
            for (seat, bot) in bots(world) {
                driver.assign(seat, Box::new(bot));
            }
            driver
        };
        Self { bots: Box::new(seat_all), ..self }
    }

    /// Says how a match stands, in a line for the summary of a run.
    pub fn outcome(self, outcome: fn(&World) -> String) -> Self {
        Self { outcome: Some(outcome), ..self }
    }

    /// Does what the program's arguments say. Return the result from `main`.
    pub fn run(self) -> ExitCode {
        // A game that has set up its own logging keeps it.
        _ = tracing_subscriber::fmt().with_writer(std::io::stderr).try_init();
        let outcome = match arguments::parse(self.name, self.about) {
            Action::Play(options) => play::play(&self, &options),
        };
        let Err(error) = outcome else { return ExitCode::SUCCESS };
        _ = writeln!(std::io::stderr(), "error: {error}");
        ExitCode::from(BAD_INPUT)
    }

    fn default_level(&self) -> Result<Level, crate::FileError> {
        Level::parse(self.level, "the built-in level")
    }
}
