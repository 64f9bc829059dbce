//! The arguments.

use std::ffi::OsString;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use clap::builder::{NonEmptyStringValueParser, PathBufValueParser, TypedValueParser};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum, value_parser};

use crate::engine::log;
use crate::game::Target;
use crate::math::UVec2;
use crate::net::{HubAddress, Mode};
use crate::{Game, Seed};

#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    play: Play,

    /// Log at trace, debug, info, warn, error or none [default: TICKWRIGHT_LOG, or info]
    #[arg(long, alias = "log", value_name = "LEVEL", global = true)]
    #[arg(value_parser = |text: &str| text.parse::<log::Level>())]
    log_level: Option<log::Level>,

    /// Find other players through this hub, with the address that `tickwright hub` printed [default: the game's own]
    #[arg(long, value_name = "ADDRESS", global = true)]
    #[arg(value_parser = |text: &str| text.parse::<HubAddress>())]
    hub: Option<HubAddress>,

    /// Send everything through the hub's relay, so that other players never learn this machine's address
    #[arg(long, global = true)]
    relay: bool,
}

#[derive(Subcommand)]
pub enum Action {
    /// Play a level (the default)
    Play(Play),
    /// Play a replay, and verify every tick of it
    Replay(Replaying),
    /// Look for what would make the game desync, by running each tick in several ways
    Check(Check),
    /// Run a dedicated server, whose bots play the empty seats
    Serve(Box<Serve>),
    /// Host a match and play in it. With a hub, friends join by its code
    Host(Host),
    /// Join a room by its code, or a server by its address
    Join(Join),
    /// List the hub's public rooms
    Rooms(Rooms),
}

#[derive(Args)]
pub struct Play {
    #[command(flatten)]
    pub start: Start,

    /// Stop after this many more ticks, if the game has not ended [default: 600, or in a window or with --console none]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub ticks: Option<u64>,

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

    /// For the process that `check` starts: answer the question in this file, in its place
    #[arg(long, value_name = "FILE", hide = true)]
    pub join_late: Option<PathBuf>,

    /// Print the result as one line of JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args, Clone)]
pub struct Serve {
    #[command(flatten)]
    pub start: Start,

    /// Listen on this UDP address. Port 0 picks one, and 0.0.0.0 lets other machines in
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:4433", value_parser = parse_socket)]
    pub listen: SocketAddr,

    /// Put this name or IP address in the join address, in place of the one that is listened on
    #[arg(long, value_name = "HOST")]
    pub host: Option<String>,

    /// Run up to this many matches at once, each from when its first player comes
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with_all = ["checkpoint", "load"])]
    #[arg(value_parser = value_parser!(u16).range(1..=4096))]
    pub matches: Option<u16>,

    /// With --hub, the file that has the hub's secret for servers
    #[arg(long, value_name = "FILE")]
    pub hub_secret: Option<PathBuf>,

    /// What clients are sent [default: the game's choice, or state]
    #[arg(long, value_name = "MODE")]
    pub sync: Option<Sync>,

    /// Run the ticks at this multiple of their rate: the time warp
    #[arg(long, value_name = "X", default_value_t = 1.0, allow_negative_numbers = true)]
    pub speed: f64,

    /// Run no tick until this many players have joined
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub wait_for: Option<u16>,

    /// Let one address have this many players and spectators. Loopback has no limit [default: 8]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub per_address: Option<u16>,

    /// Show spectators every entity, and not only what is hidden from nobody
    #[arg(long)]
    pub spectators_see_all: bool,

    /// Show spectators the match this many seconds late
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    pub spectator_delay: Option<f64>,

    /// Stop after this many more ticks [default: when the game ends]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub ticks: Option<u64>,

    /// Record a replay
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,

    /// Keep a checkpoint in this file, and resume from it if it is there
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,

    /// Serve /health and /metrics over HTTP on this address
    #[arg(long, value_name = "ADDR", value_parser = parse_socket)]
    pub metrics: Option<SocketAddr>,

    /// Use the certificate in this PEM file, and not one of its own making
    #[arg(long, value_name = "FILE", requires = "key")]
    pub cert: Option<PathBuf>,

    /// The PEM file with that certificate's private key
    #[arg(long, value_name = "FILE", requires = "cert")]
    pub key: Option<PathBuf>,

    /// Admit only those with a token that is signed with the secret in this file
    #[arg(long, value_name = "FILE")]
    pub token_secret: Option<PathBuf>,

    /// Send each client at most this many bytes of state in a second [default: 1000000]
    #[arg(long, value_name = "BYTES", allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u32).range(1000..))]
    pub bandwidth: Option<u32>,

    /// Use this many threads, which changes no result [default: one for each core]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u16).range(1..=256))]
    pub threads: Option<u16>,

    /// Print each result as one line of JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Sync {
    /// What changed, of what each may see
    State,
    /// Each tick's inputs and commands
    Inputs,
    /// The same, with each tick waiting for every player's input
    Fair,
}

impl From<Sync> for Mode {
    fn from(sync: Sync) -> Self {
        match sync {
            Sync::State => Self::State,
            Sync::Inputs => Self::Inputs,
            Sync::Fair => Self::Fair,
        }
    }
}

#[derive(Args)]
pub struct Host {
    #[command(flatten)]
    pub start: Start,

    #[command(flatten)]
    pub display: Display,

    /// What guests are sent [default: the game's choice, or in a room inputs, unless the rules hide something]
    #[arg(long, value_name = "MODE")]
    pub sync: Option<Sync>,

    /// Have the hub list the room, and send it players who want a quick match
    #[arg(long)]
    pub public: bool,

    /// End the match when its host goes, even in input sync
    #[arg(long)]
    pub no_migration: bool,

    /// Run no tick until this many players have joined, the host among them
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub wait_for: Option<u16>,

    /// End the match after this many more ticks, whoever is then its host [default: when the game ends]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = value_parser!(u64).range(1..))]
    pub ticks: Option<u64>,

    /// Record a replay
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,

    /// Use no hub, and listen on this UDP address [default: with no hub, 127.0.0.1:4433 or any free port]
    #[arg(long, value_name = "ADDR", value_parser = parse_socket, conflicts_with = "public")]
    pub listen: Option<SocketAddr>,

    /// Print each result as one line of JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Rooms {
    /// Print them as one line of JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Join {
    /// The room's code, or the join address that the server printed
    #[arg(value_name = "CODE|ADDRESS", required_unless_present = "quick")]
    #[arg(value_parser = |text: &str| text.parse::<Target>())]
    pub target: Option<Target>,

    /// Ask the hub for any free seat, and if there is none, host a public room
    #[arg(long, conflicts_with_all = ["target", "spectate"])]
    pub quick: bool,

    /// On a server of many matches, join or begin the one with this name
    #[arg(long = "match", value_name = "NAME")]
    pub match_name: Option<String>,

    #[command(flatten)]
    pub display: Display,

    /// Join this many times, with a bot for each and no window
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u16).range(1..=1024))]
    pub bots: u16,

    /// Watch, and take no seat
    #[arg(long)]
    pub spectate: bool,

    /// Leave after this many of the server's ticks [default: when the server stops]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub ticks: Option<u64>,

    /// Add this many milliseconds to each round trip
    #[arg(long, value_name = "MS", default_value_t = 0, allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u16).range(..=5000))]
    pub lag: u16,

    /// Lose this share of the datagrams in each direction
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, allow_negative_numbers = true, value_parser = percentage)]
    pub loss: f64,

    /// The token, for a server that needs one
    #[arg(long, value_name = "TEXT")]
    pub token: Option<String>,

    /// Print each client's result as one line of JSON
    #[arg(long)]
    pub json: bool,
}

/// Reads the size of a window or a picture, such as `1280x720`, as `--size` does.
pub fn parse_size(text: &str) -> Result<UVec2, &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=8192).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(x, y)| Some(UVec2::new(side(x)?, side(y)?)));
    size.ok_or("it has to be like 1280x720, with 1 to 8192 pixels each way")
}

/// Reads an address to listen on, as `--listen` does. A port alone is on loopback.
pub fn parse_socket(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.strip_prefix(':').unwrap_or(text).parse().ok();
    let local = port.map(|port| SocketAddr::new(IpAddr::from([127, 0, 0, 1]), port));
    local.or_else(|| text.to_socket_addrs().ok()?.min()).ok_or("it has to be like 127.0.0.1:4433")
}

/// `NAME.toml`, if that is a file and `NAME` is not.
fn level_file(name: PathBuf) -> PathBuf {
    let whole = name.with_added_extension("toml");
    if whole.is_file() && !name.is_file() { whole } else { name }
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..100.0).contains(number)).ok_or("it has to be from 0 up to 100")
}

// Where a simulation comes from.
#[derive(Args, Clone)]
pub struct Start {
    /// Play this file, or the game's own level of this name. The .toml can be left out
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().map(level_file))]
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
    #[command(flatten)]
    pub display: Display,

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

// What it is shown on.
#[derive(Args)]
pub struct Display {
    /// Run with no window, and have bots play
    #[arg(long)]
    pub headless: bool,

    /// Run with no window, and draw the last tick into this .png or .jpg file
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,

    /// Take the debug console's commands from this terminal, at the game's own speed
    #[arg(long, conflicts_with = "screenshot")]
    pub console: bool,

    /// Open the inspector, perhaps at the entity with this id
    #[cfg(feature = "window")]
    #[arg(long, value_name = "ID", conflicts_with = "headless")]
    pub inspect: Option<Option<String>>,

    /// The size of the window or the screenshot
    #[cfg(feature = "window")]
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1280x720", value_parser = parse_size)]
    pub size: UVec2,

    /// Draw through vulkan, metal, dx12 or gl
    #[cfg(feature = "window")]
    #[arg(long, value_name = "NAME", default_value = "auto")]
    #[arg(value_parser = |text: &str| text.parse::<crate::render::Backend>())]
    pub backend: crate::render::Backend,

    /// What other players know you by
    #[arg(long, value_name = "TEXT")]
    pub name: Option<String>,
}

impl Run {
    pub fn threads(&self) -> usize {
        threads_or_cores(self.threads)
    }
}

impl Serve {
    pub fn threads(&self) -> usize {
        threads_or_cores(self.threads)
    }
}

fn threads_or_cores(threads: Option<u16>) -> usize {
    #[expect(clippy::disallowed_methods, reason = "threads change no result")]
    let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(256));
    threads.map_or_else(cores, usize::from)
}

/// On bad usage this prints why and exits with 2, and for `--help` with 0. The game is given the choice of hub.
pub fn parse(game: &mut Game, mut words: Vec<OsString>) -> Action {
    let mut command = Arguments::command().name(game.name).about(game.about).long_about(None);
    for (name, about, _) in &game.subcommands {
        if command.find_subcommand(name).is_none() {
            command = command.subcommand(clap::Command::new(name).about(about));
        }
    }
    put_global_flags_last(&mut words);
    let line = std::iter::once(game.name.into()).chain(words);
    let arguments = Arguments::from_arg_matches(&command.get_matches_from(line));
    let Arguments { action, play, log_level, hub, relay } =
        arguments.unwrap_or_else(|error| error.exit());
    if let Some(level) = log_level {
        log::set_level(level);
    }
    game.chosen_hub = hub;
    game.is_relayed = relay;
    action.unwrap_or(Action::Play(play))
}

/// After any flag clap takes the command to be `play`, even if the flag is one of every command.
fn put_global_flags_last(words: &mut [OsString]) {
    let mut count = 0;
    while let Some(word) = words.get(count).and_then(|word| word.to_str()) {
        let flag = word.split('=').next().unwrap_or(word);
        count += match flag {
            "--log-level" | "--log" | "--hub" if flag == word => 2,
            "--log-level" | "--log" | "--hub" | "--relay" => 1,
            _ => break,
        };
    }
    if count <= words.len() {
        words.rotate_left(count);
    }
}
