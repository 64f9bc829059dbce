//! `serve`. This file runs one match, and `matches.rs` runs many, or one that a hub or a fleet sends players to.

#[cfg(feature = "agones")]
mod agones;
mod matches;

use std::path::{Path, PathBuf};

use super::arguments::Serve;
use super::outputs::Kind;
use super::report::{Report, Verdict, remark};
use super::{Game, interrupt, outputs, read_secret};
use crate::engine::log;
use crate::game::Levels;
use crate::net::{
    Certificate, Hosting, JoinAddress, MetricsPage, Monitored, Server, Tokens, WebHost,
};
use crate::user_files::NextPart;
use crate::{Recording, Result, Save, Session, Simulation};

const CHECKPOINT_SECONDS: f64 = 5.0;

pub fn serve(game: &Game, options: &Serve) -> Result<Verdict> {
    let Serve { start, record, checkpoint, cert, key, token_secret, .. } = options;
    outputs::check(Kind::Save, checkpoint, [&start.level, record, cert, key, token_secret])?;
    outputs::check(Kind::Replay, record, [&start.level, &start.load, cert, key, token_secret])?;
    if options.hub_secret.is_some() && game.chosen_hub.is_none() {
        return Err(
            "--hub-secret is for registering with a hub: give its address with --hub".into()
        );
    }
    if matches::are_wanted(game, options) {
        return matches::serve(game, options);
    }
    let levels = start.levels(game, options.threads()).for_hosting()?;
    let earlier = checkpoint.as_ref().filter(|path| has_content(path));
    let (sim, hosting) = match earlier.map_or(Ok(None), |path| resume(&levels, path))? {
        Some(resumed) => resumed,
        None => begin(&levels, options)?,
    };
    let mut hosting = with_options(game.host(hosting, Some(levels)), options);
    if let Some(tokens) = tokens(options)? {
        hosting = hosting.require_token(tokens);
    }

    let (host, address) = listen(game, options)?;
    let server = hosting.start(sim, host)?;
    let remote = server.remote();
    let mut session = Session::serve(server);
    session.set_speed(options.speed)?;
    let metrics = serve_metrics(options, remote.clone())?;
    interrupt::listen_with(move || remote.stop());
    // This is last, so that a server which cannot start leaves the replays as they are.
    let _lock = match record {
        Some(path) if earlier.is_some() && has_content(path) => {
            Some(record_beside(&mut session, path)?)
        }
        Some(path) => session.record(Recording::new(), path).map(|()| None)?,
        None => None,
    };
    announce(&address, metrics.as_ref(), options)?;

    let background_log = log::in_background()?;
    session.run()?;
    drop(background_log);
    let server = session.server_mut().expect("it is a server's session");
    summary(game, server, options).print(options.json)?;
    Ok(Verdict::Success)
}

/// It gives the join address too.
fn listen(game: &Game, options: &Serve) -> Result<(WebHost, JoinAddress)> {
    let host = WebHost::listen(options.listen, certificate(game, options)?)?;
    let address = match &options.host {
        Some(name) => host.address().at_host(name)?,
        None => host.address().clone(),
    };
    Ok((host, address))
}

fn serve_metrics(options: &Serve, of: impl Monitored) -> Result<Option<MetricsPage>> {
    options.metrics.map(|address| MetricsPage::listen(address, of)).transpose()
}

fn announce(address: &JoinAddress, metrics: Option<&MetricsPage>, options: &Serve) -> Result {
    let page = metrics.map(|page| format!("http://{}/metrics", page.address()));
    Report::default().row("join", address.to_string()).row("metrics", page).print(options.json)?;
    if options.listen.ip().is_unspecified() && address.is_loopback() {
        remark(
            "On other machines, put this one's address in place of the loopback one, or give --host.",
        );
    }
    Ok(())
}

fn summary(game: &Game, server: &mut Server, options: &Serve) -> Report {
    let stats = server.remote().stats();
    let simulation = server.simulation_mut();
    // A restart carries on from the checkpoint, with a seed that players must not find in a log.
    let will_resume = options.checkpoint.is_some() && !simulation.is_over();
    let mut report = game.standing(simulation, !will_resume);
    report.row("hash", simulation.hash().to_string()).row("desyncs", stats.desyncs);
    report.row("bytes_in", stats.bytes_in).row("bytes_out", stats.bytes_out);
    report
}

fn has_content(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}

/// A server that resumes leaves the earlier part of the match where it is, and records the rest
/// under the next number.
fn record_beside(session: &mut Session, earlier: &Path) -> Result<NextPart> {
    let part = NextPart::after(earlier).map_err(|cause| outputs::refusal(earlier, cause))?;
    session.record(Recording::new(), part.path())?;
    remark(format_args!("Recording to {}.", part.path().display()));
    Ok(part)
}

/// The first level, or a save. One that is a checkpoint keeps its players' seats for them.
fn begin(levels: &Levels, options: &Serve) -> Result<(Simulation, Hosting)> {
    let (simulation, save) = options.start.simulation_and_save(levels)?;
    Ok((simulation, save.map_or_else(Hosting::new, |save| Hosting::new().resume(&save))))
}

/// The match in a checkpoint, unless that was played to its end.
fn resume(levels: &Levels, path: &Path) -> Result<Option<(Simulation, Hosting)>> {
    let (save, name) = (Save::read(path)?, path.display());
    let sim = pollster::block_on(levels.restore(&save, &name))?;
    if sim.is_over() && levels.next(&sim).is_none() {
        remark(format_args!("The match in {name} is over, so a new one begins."));
        return Ok(None);
    }
    remark(format_args!("Resuming from {name}, at tick {}.", sim.tick()));
    Ok(Some((sim, Hosting::new().resume(&save))))
}

fn with_options(mut hosting: Hosting, options: &Serve) -> Hosting {
    if let Some(sync) = options.sync {
        hosting = hosting.mode(sync.into());
    }
    if let Some(bytes_per_second) = options.bandwidth {
        hosting = hosting.bandwidth(bytes_per_second);
    }
    if let Some(threads) = options.threads {
        hosting = hosting.threads(threads.into());
    }
    if let Some(players) = options.wait_for {
        hosting = hosting.wait_for(players);
    }
    if let Some(places) = options.per_address {
        hosting = hosting.per_address(places);
    }
    if options.spectators_see_all {
        hosting = hosting.spectators_see_all();
    }
    if let Some(seconds) = options.spectator_delay {
        hosting = hosting.spectator_delay(seconds);
    }
    if let Some(ticks) = options.ticks {
        hosting = hosting.stop_after(ticks);
    }
    if let Some(path) = &options.checkpoint {
        hosting = hosting.checkpoints(path, CHECKPOINT_SECONDS);
    }
    hosting
}

fn tokens(options: &Serve) -> Result<Option<Tokens>> {
    options.token_secret.as_deref().map(|path| Tokens::new(&read_secret(path)?)).transpose()
}

/// That of a match with a checkpoint is kept beside it, so that the two can be moved together. Its
/// players trust no other, so it is also the one for a server that loads the checkpoint.
fn certificate(game: &Game, options: &Serve) -> Result<Certificate> {
    if let Some((chain, key)) = options.cert.as_ref().zip(options.key.as_ref()) {
        return Certificate::from_pem(chain, key);
    }
    let beside = |save: &PathBuf| save.with_added_extension("pem");
    let loaded = options.start.load.as_ref().map(beside).filter(|key| key.is_file());
    match options.checkpoint.as_ref().map(beside).or(loaded) {
        Some(key) => Certificate::kept_in(key),
        None => game.certificate(),
    }
}
