//! `serve`.

use std::path::{Path, PathBuf};

use super::arguments::{Serve, Sync};
use super::report::{Report, Verdict, remark};
use super::{Game, outputs};
use crate::game::Levels;
use crate::net::{Certificate, Hosting, MetricsPage, Mode, Tokens, WebHost};
use crate::{Error, ErrorKind, Random, Recording, Result, Save, Simulation};

const CHECKPOINT_SECONDS: f64 = 5.0;

pub fn serve(game: &Game, options: &Serve) -> Result<Verdict> {
    let Serve { start, record, checkpoint, cert, key, token_secret, .. } = options;
    outputs::check(checkpoint, [&start.level, record, cert, key, token_secret])?;
    outputs::check(record, [&start.level, &start.load, cert, key, token_secret])?;
    let mut levels = start.levels(game, options.threads.into());
    if levels.seed.is_none() {
        levels.seed = Some(Random::from_entropy()?.seed().into());
    }
    let earlier = checkpoint.as_ref().filter(|path| path.exists());
    let (sim, hosting) = match earlier.map_or(Ok(None), |path| resume(&levels, path))? {
        Some(resumed) => resumed,
        None => (start.simulation(&levels)?, Hosting::new()),
    };
    let hosting = with_options(game.host(hosting, levels), options)?;

    let host = WebHost::listen(options.listen, certificate(options)?)?;
    let address = match &options.host {
        Some(name) => host.address().clone().at_host(name)?,
        None => host.address().clone(),
    };
    let mut server = hosting.start(sim, host)?;
    server.set_speed(options.speed)?;
    if let Some(path) = record {
        // The replay of the earlier run is not to be lost to this one.
        let path = if earlier.is_some() { outputs::unused(path) } else { path.clone() };
        server.record(Recording::new(), path)?;
    }
    let metrics =
        options.metrics.map(|address| MetricsPage::listen(address, server.remote())).transpose()?;
    let remote = server.remote();
    // A game that has a handler of its own keeps it.
    _ = ctrlc::set_handler(move || remote.stop());
    let page = metrics.as_ref().map(|page| format!("http://{}/metrics", page.address()));
    Report::default().row("join", address.to_string()).row("metrics", page).print(options.json)?;
    if options.listen.ip().is_unspecified() && options.host.is_none() {
        remark(
            "On other machines, put this one's address in place of the loopback one, or give --host.",
        );
    }

    server.run()?;
    let (stats, hash) = (server.remote().stats(), server.simulation_mut().hash());
    let mut report = game.standing(server.simulation());
    report.row("hash", hash.to_string()).row("desyncs", stats.desyncs);
    report.row("bytes_in", stats.bytes_in).row("bytes_out", stats.bytes_out);
    report.print(options.json).map(|()| Verdict::Success)
}

/// The match in a checkpoint, unless that was played to its end.
fn resume(levels: &Levels, path: &Path) -> Result<Option<(Simulation, Hosting)>> {
    let (save, name) = (Save::read(path)?, path.display());
    let sim = levels.restore(&save, &name)?;
    if sim.is_over() && levels.next(&sim).is_none() {
        remark(format_args!("The match in {name} is over, so a new one begins."));
        return Ok(None);
    }
    remark(format_args!("Resuming from {name}, at tick {}.", sim.tick()));
    Ok(Some((sim, Hosting::new().resume(&save))))
}

fn with_options(mut hosting: Hosting, options: &Serve) -> Result<Hosting> {
    if let Some(sync) = options.sync {
        hosting = hosting.mode(match sync {
            Sync::State => Mode::State,
            Sync::Inputs => Mode::Inputs,
            Sync::Fair => Mode::Fair,
        });
    }
    if let Some(players) = options.wait_for {
        hosting = hosting.wait_for(players);
    }
    if let Some(ticks) = options.ticks {
        hosting = hosting.stop_after(ticks);
    }
    if let Some(path) = &options.checkpoint {
        hosting = hosting.checkpoints(path, CHECKPOINT_SECONDS);
    }
    if let Some(path) = &options.token_secret {
        hosting = hosting.require_token(tokens(path)?);
    }
    Ok(hosting)
}

/// The line end that an editor or `echo` leaves is no part of the secret.
fn tokens(path: &Path) -> Result<Tokens> {
    let secret = std::fs::read(path).map_err(|cause| Error::new(ErrorKind::Io, cause));
    let tokens = secret.and_then(|secret| Tokens::new(secret.trim_ascii_end()));
    tokens.map_err(|error| Error::new(error.kind(), format_args!("{}: {error}", path.display())))
}

/// With a checkpoint it is kept, so that the join address is the same after a restart.
fn certificate(options: &Serve) -> Result<Certificate> {
    match (options.cert.as_ref().zip(options.key.as_ref()), &options.checkpoint) {
        (Some((chain, key)), _) => Certificate::from_pem(chain, key),
        (None, Some(checkpoint)) => {
            Certificate::kept_in(PathBuf::from(checkpoint).with_added_extension("pem"))
        }
        (None, None) => Certificate::new(),
    }
}
