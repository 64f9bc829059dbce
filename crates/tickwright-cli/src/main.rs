//! The `tickwright` tool. It reads any game's files, and has none of any game's code.

mod diff;
mod hub;
mod inspect;
mod map;
mod model;
mod new;
mod view;
mod web;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tickwright::engine::log;
use tickwright::{Replay, Result, Save, cli::exit};

/// Makes a new Tickwright game, builds one for the web, inspects and compares any game's saves and
/// replays, shows glTF models, and runs a hub
#[derive(Parser)]
#[command(name = "tickwright", version)]
struct Arguments {
    #[command(subcommand)]
    action: Action,

    /// Print the result as one line of JSON
    #[arg(long, global = true)]
    json: bool,

    /// Log at trace, debug, info, warn, error or none [default: TICKWRIGHT_LOG, or warn]
    #[arg(long, alias = "log", value_name = "LEVEL", global = true)]
    #[arg(value_parser = |text: &str| text.parse::<log::Level>())]
    log_level: Option<log::Level>,
}

#[derive(Subcommand)]
enum Action {
    /// Make a small game that works, to start from
    New(new::New),
    /// Describe a save, a replay, a glTF model, or a map from Tiled or LDtk
    Inspect {
        /// The save, the replay, the .gltf or .glb, or the map: floor.tmx, world.ldtk#Level_1
        file: PathBuf,

        /// Print a save's whole state, as JSON that can be edited and loaded
        #[arg(long)]
        state: bool,

        /// Print the seed too, and allow --state for a file with a server's secrets
        #[arg(long)]
        secrets: bool,
    },
    /// Compare two saves, or two replays of one match. Exits with 1 if they differ
    Diff {
        /// The first, whose values are shown on the left
        a: PathBuf,
        /// The second
        b: PathBuf,

        /// Show at most this many differences, or with 0 all of them
        #[arg(long, value_name = "N", default_value_t = 100)]
        limit: usize,

        /// Print the values of the random generators too, where they differ
        #[arg(long)]
        secrets: bool,
    },
    /// Show a glTF model, a tile map or a sheet of sprites
    View(view::View),
    /// Build the game in this folder for the browser, and serve it
    Web(web::Web),
    /// Run the service through which players find each other by room code, for all of your games
    Hub(hub::Hub),
}

enum File {
    Save(Box<Save>),
    Replay(Replay),
}

impl File {
    fn open(path: &Path) -> Result<Self> {
        match Replay::recognises(path) {
            true => Replay::open(path).map(Self::Replay),
            false => Save::read(path).map(Box::new).map(Self::Save),
        }
    }
}

fn main() -> ExitCode {
    let Arguments { action, json, log_level } = Arguments::parse();
    match log::level_from_environment() {
        Ok(level) => log::set_level(log_level.or(level).unwrap_or(log::Level::Warn)),
        Err(error) => return exit(Err(error)),
    }
    exit(match action {
        Action::New(options) => new::new(options, json),
        Action::Inspect { file, state, .. } if model::is_model(&file) => {
            model::inspect(&file, state, json)
        }
        Action::Inspect { file, state, .. } if map::is_map(&file) => {
            map::inspect(&file, state, json)
        }
        Action::Inspect { file, state, secrets } => {
            inspect::inspect(&file, inspect::Shown { state, secrets }, json)
        }
        Action::View(options) => view::view(options, json),
        Action::Web(options) => web::web(&options, json),
        Action::Hub(options) => hub::hub(&options, json),
        Action::Diff { a, b, limit, secrets } => {
            diff::diff(&a, &b, if limit == 0 { usize::MAX } else { limit }, secrets, json)
        }
    })
}
