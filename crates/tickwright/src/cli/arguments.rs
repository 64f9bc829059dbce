//! The arguments.

use std::path::PathBuf;

use clap::builder::{NonEmptyStringValueParser, TypedValueParser};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, value_parser};

use crate::Seed;

#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    play: Play,
}

#[derive(Subcommand)]
pub enum Action {
    /// Play a level (the default)
    Play(Play),
    /// Play a replay, and verify every tick of it
    Replay(Replaying),
    /// Look for what would make the game desync, by running each tick in several ways
    Check(Check),
}

#[derive(Args)]
pub struct Play {
    #[command(flatten)]
    pub start: Start,

    /// Stop after this many more ticks, if the game has not ended
    #[arg(long, value_name = "N", default_value_t = 600, allow_negative_numbers = true)]
    pub ticks: u64,

    /// Record a replay
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,

    /// Keep every tick's changes in the replay, so that a desync shows as the exact field
    #[arg(long, requires = "record")]
    pub record_changes: bool,

    #[command(flatten)]
    pub run: Run,
}

#[derive(Args)]
pub struct Replaying {
    /// The replay
    pub file: PathBuf,

    /// Stop when this many ticks are complete
    #[arg(long, value_name = "TICK", allow_negative_numbers = true)]
    pub to: Option<u64>,

    #[command(flatten)]
    pub run: Run,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub start: Start,

    /// Stop after this many more ticks, if the game has not ended
    #[arg(long, value_name = "N", default_value_t = 600, allow_negative_numbers = true)]
    pub ticks: u64,

    /// Pass over NaNs, for a game that stores them on purpose
    #[arg(long)]
    pub allow_nan: bool,

    /// Print the result as one line of JSON
    #[arg(long)]
    pub json: bool,
}

// Where a simulation comes from.
#[derive(Args)]
pub struct Start {
    /// Play this level, and not the built-in one
    #[arg(long, value_name = "FILE")]
    pub level: Option<PathBuf>,

    /// Seed the generator with this number or text, and not the level's
    #[arg(long, value_name = "TEXT", allow_negative_numbers = true)]
    #[arg(value_parser = NonEmptyStringValueParser::new().map(|text| Seed::parse(&text)))]
    pub seed: Option<Seed>,

    /// Carry on from this save
    #[arg(long, value_name = "FILE", conflicts_with_all = ["level", "seed"])]
    pub load: Option<PathBuf>,
}

// How it is run, and what is left of it.
#[derive(Args)]
pub struct Run {
    /// Run with no window, as fast as possible, and print a summary
    #[arg(long)]
    pub headless: bool,

    /// Save the game at the end, as JSON if the name ends in .json
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,

    /// Use this many threads, which changes no result [default: one for each core]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u16).range(1..=256))]
    threads: Option<u16>,

    /// Print the result as one line of JSON
    #[arg(long)]
    pub json: bool,
}

impl Run {
    pub fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(256));
        self.threads.map_or_else(cores, usize::from)
    }
}

/// On bad usage this prints why and exits with 2, and for `--help` with 0.
pub fn parse(name: &'static str, about: Option<&'static str>) -> Action {
    let command = Arguments::command().name(name).about(about).long_about(None);
    let arguments = Arguments::from_arg_matches(&command.get_matches());
    let Arguments { action, play } = arguments.unwrap_or_else(|error| error.exit());
    action.unwrap_or(Action::Play(play))
}
