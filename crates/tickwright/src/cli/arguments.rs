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
}

#[derive(Args)]
pub struct Play {
    /// Let bots play as fast as they can, and print a summary
    #[arg(long)]
    pub headless: bool,

    /// Play this level, and not the built-in one
    #[arg(long, value_name = "FILE")]
    pub level: Option<PathBuf>,

    /// Seed the generator with this number or text, and not the level's
    #[arg(long, value_name = "TEXT", allow_negative_numbers = true)]
    #[arg(value_parser = NonEmptyStringValueParser::new().map(|text| Seed::parse(&text)))]
    pub seed: Option<Seed>,

    /// Stop after this many ticks, if the game has not ended
    #[arg(long, value_name = "N", default_value_t = 600, allow_negative_numbers = true)]
    pub ticks: u64,

    /// Use this many threads, which changes no result [default: one for each core]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u16).range(1..=256))]
    pub threads: Option<u16>,

    /// Print the result as one line of JSON
    #[arg(long)]
    pub json: bool,
}

/// On bad usage this prints why and exits with 2, and for `--help` with 0.
pub fn parse(name: &'static str, about: Option<&'static str>) -> Action {
    let command = Arguments::command().name(name).about(about).long_about(None);
    let arguments = Arguments::from_arg_matches(&command.get_matches());
    let Arguments { action, play } = arguments.unwrap_or_else(|error| error.exit());
    action.unwrap_or(Action::Play(play))
}
