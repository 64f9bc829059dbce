//! `play`.

#![expect(clippy::disallowed_types, reason = "the clock times the run from outside it")]

use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::Game;
use super::arguments::Play;
use super::summary::Summary;
use crate::{Level, Local, Result, Setup, Simulation};

pub fn play(game: &Game, options: &Play) -> Result {
    let level = options.level.as_ref().map_or_else(|| game.default_level(), Level::load)?;
    let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(256));
    let threads = options.threads.map_or_else(cores, usize::from);
    let mut sim = level.build_with(game.rules.clone(), |setup| {
        options.seed.iter().cloned().fold(setup, Setup::seed).threads(threads)
    })?;
    if !options.headless {
        _ = writeln!(std::io::stderr(), "This build has no window, so bots play headless.");
    }

    let mut bots = (game.bots)(sim.world());
    let start = Instant::now();
    let ran = run_with_progress(&mut sim, &mut bots, options.ticks)?;
    let seconds = start.elapsed().as_secs_f64();

    let summary = Summary {
        hash: sim.hash(),
        outcome: game.outcome.map(|outcome| outcome(sim.world())),
        ticks_per_second: if ran > 0 && seconds > 0.0 { ran as f64 / seconds } else { 0.0 },
        threads,
        sim: &sim,
    };
    summary.print(options.json)
}

/// Runs in batches that grow until each takes long enough to be worth drawing, so that the bar
/// costs nothing and an idle game still skips far.
fn run_with_progress(sim: &mut Simulation, bots: &mut Local, ticks: u64) -> Result<u64> {
    const DRAW_INTERVAL: Duration = Duration::from_millis(50);
    let style = ProgressStyle::with_template("{wide_bar} tick {pos} of {len}, {eta} left");
    let bar = ProgressBar::new(ticks).with_style(style.expect("the template is valid"));
    let (mut ran, mut batch) = (0, 1);
    while ran < ticks && !sim.is_over() {
        let start = Instant::now();
        ran += bots.run_ticks(sim, batch.min(ticks - ran))?;
        bar.set_position(ran);
        batch = match start.elapsed() < DRAW_INTERVAL {
            true => batch.saturating_mul(2),
            false => batch.div_ceil(2),
        };
    }
    // Dropping the bar clears it, after an error too.
    Ok(ran)
}
