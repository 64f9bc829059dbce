//! `serve --matches`, and a server that a hub or a fleet sends players to.
//!
//! The matches run on threads of their own. This one watches them, and tells the hub and the fleet how they stand.

#![expect(clippy::disallowed_types, reason = "the clock paces the reports from outside the ticks")]

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[cfg(feature = "agones")]
use super::agones::Sidecar;
use super::{announce, listen, serve_metrics, summary, tokens, with_options};
use crate::cli::arguments::Serve;
use crate::cli::report::Verdict;
use crate::cli::{interrupt, read_secret};
use crate::engine::log::{self, Level, Logger};
use crate::net::{
    Hosting, HubConnection, JoinAddress, Matches, MatchesStats, NewMatch, Server, ServerListing,
    WebHost, in_process,
};
use crate::{Game, Recording, Result, Simulation};

const REPORT_EVERY: Duration = Duration::from_millis(100);

/// The game's own hub is not enough, since a server that has registered is sent strangers.
pub fn are_wanted(game: &Game, options: &Serve) -> bool {
    options.matches.is_some() || game.chosen_hub.is_some() || is_in_a_fleet()
}

fn is_in_a_fleet() -> bool {
    #[cfg(feature = "agones")]
    return Sidecar::is_there();
    #[cfg(not(feature = "agones"))]
    false
}

pub fn serve(game: &Game, options: &Serve) -> Result<Verdict> {
    if options.checkpoint.is_some() || options.start.load.is_some() {
        return Err(
            "a server that a hub or a fleet sends players to takes no --checkpoint or --load"
                .into(),
        );
    }
    // What would keep every match from starting is reported now, and not to the first player.
    let (simulation, hosting) = prepare(game, options)?;
    let mut trial = hosting.start(simulation, in_process().0)?;
    trial.set_speed(options.speed)?;
    let matches = matches(game, options)?.usual_seats(trial.seat_count());
    drop(trial);
    let (host, address) = listen(game, options)?;

    #[cfg(feature = "agones")]
    if Sidecar::is_there() {
        let mut sidecar = Sidecar::connect()?;
        let served = sidecar.join_address(&address, options.host.is_some()).and_then(|address| {
            let remote = matches.remote();
            interrupt::listen_with(move || remote.drain());
            run(game, options, matches, host, &address, |stats| sidecar.report(stats))
        });
        sidecar.shut_down();
        return served;
    }
    let remote = matches.remote();
    interrupt::listen_with(move || remote.stop());
    run(game, options, matches, host, &address, |_| {})
}

fn matches(game: &Game, options: &Serve) -> Result<Matches> {
    let most = options.matches.unwrap_or(1);
    let begin = {
        let (game, options) = (game.clone(), options.clone());
        move |new| begin(&game, &options, new)
    };
    let end = {
        let (game, options) = (game.clone(), options.clone());
        move |name: &str, server: &mut Server| {
            _ = summary(&game, server, &options).row("match", name).print(options.json);
        }
    };
    let mut matches = Matches::new(most.into(), begin).on_end(end).threads(options.threads());
    if let Some(places) = options.per_address {
        matches = matches.per_address(places.into());
    }
    if let Some(tokens) = tokens(options)? {
        matches = matches.require_token(tokens);
    } else if options.ticks.is_some() {
        matches =
            (1..=most).fold(matches, |matches, number| matches.begin_with(number.to_string()));
    }
    // A fleet replaces a server of one match with a fresh one.
    if options.ticks.is_some() || (is_in_a_fleet() && options.matches.is_none()) {
        matches = matches.stop_after(most.into());
    }
    Ok(matches)
}

/// Each match has a seed of its own, and one thread at a time.
fn prepare(game: &Game, options: &Serve) -> Result<(Simulation, Hosting)> {
    let levels = options.start.levels(game, 1).for_hosting()?;
    let simulation = options.start.simulation(&levels)?;
    Ok((simulation, with_options(game.host(Hosting::new(), Some(levels)), options)))
}

fn begin(game: &Game, options: &Serve, new: NewMatch) -> Result<Server> {
    let (simulation, hosting) = prepare(game, options)?;
    let number = new.number();
    let mut server = new.start(hosting, simulation)?;
    server.set_speed(options.speed)?;
    if let Some(path) = &options.record {
        server.record(Recording::new(), numbered(path, number))?;
    }
    Ok(server)
}

/// `NAME-NUMBER.ENDING`.
fn numbered(path: &Path, number: u64) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

fn run(
    game: &Game,
    options: &Serve,
    matches: Matches,
    host: WebHost,
    address: &JoinAddress,
    mut report: impl FnMut(&MatchesStats),
) -> Result<Verdict> {
    let mut listing = register(game, options, address)?;
    let remote = matches.remote();
    let metrics = serve_metrics(options, remote.clone())?;
    announce(address, metrics.as_ref(), options)?;

    let _background_log = log::in_background()?;
    let running = std::thread::spawn(move || matches.run(host));
    let mut last_report_at = Instant::now();
    while !running.is_finished() {
        let stats = remote.stats();
        report(&stats);
        let now = Instant::now();
        let seconds = (now - last_report_at).as_secs_f64();
        last_report_at = now;
        let free_seats = stats.free_seats.try_into().unwrap_or(u32::MAX);
        if let Some(Err(error)) =
            listing.as_mut().map(|listing| listing.advance(seconds, free_seats))
        {
            Logger::new("game")
                .log(Level::Error, format_args!("the hub is sending no players: {error}"));
        }
        std::thread::sleep(REPORT_EVERY);
    }
    running.join().map_err(|_| "the server has panicked")??;
    // A server that runs until it is stopped has outlived its failures, and has logged them.
    match remote.stats().failed {
        failed @ 1.. if options.ticks.is_some() => {
            Err(format!("{failed} of the matches failed").into())
        }
        _ => Ok(Verdict::Success),
    }
}

fn register(game: &Game, options: &Serve, address: &JoinAddress) -> Result<Option<ServerListing>> {
    let Some(hub) = &game.chosen_hub else { return Ok(None) };
    if address.is_loopback() && !hub.is_loopback() {
        return Err(
            "the hub would send its players to their own machines: give --listen and --host".into(),
        );
    }
    let listing = ServerListing::new(HubConnection::to(hub)?, &game.joining(), address);
    Ok(Some(match &options.hub_secret {
        Some(path) => listing.secret(&read_secret(path)?),
        None => listing,
    }))
}
