//! The `tickwright` tool. It reads any game's files, and has none of any game's code.

mod diff;
mod inspect;
mod model;
mod new;
mod view;
mod web;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tickwright::{__cli::exit, Replay, Result, Save};

/// Makes a new Tickwright game, builds one for the web, inspects and compares any game's saves and
/// replays, and shows glTF models
#[derive(Parser)]
#[command(name = "tickwright", version)]
struct Arguments {
    #[command(subcommand)]
    action: Action,

    /// Print the result as one line of JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Make a small game that works, to start from
    New(new::New),
    /// Describe a save, a replay or a glTF model
    Inspect {
        /// The save, the replay, or the .gltf or .glb
        file: PathBuf,

        /// Print a save's whole state, as JSON that can be edited and loaded
        #[arg(long)]
        state: bool,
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
    },
    /// Show a glTF model
    View(view::View),
    /// Build the game in this folder for the browser, and serve it
    Web(web::Web),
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
    let Arguments { action, json } = Arguments::parse();
    exit(match action {
        Action::New(options) => new::new(options, json),
        Action::Inspect { file, state } if model::is_model(&file) => {
            model::inspect(&file, state, json)
        }
        Action::Inspect { file, state } => inspect::inspect(&file, state, json),
        Action::View(options) => view::view(options, json),
        Action::Web(options) => web::web(&options, json),
        Action::Diff { a, b, limit } => {
            diff::diff(&a, &b, if limit == 0 { usize::MAX } else { limit }, json)
        }
    })
}
