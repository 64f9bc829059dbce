//! Running many ticks behind a progress bar, and timing them.

#![expect(clippy::disallowed_types, reason = "the clock times the run from outside it")]

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::interrupt;
use crate::{Result, Session};

/// Calls `run` with counts of ticks until they add up to `ticks`, it runs fewer than it was asked,
/// or the run is interrupted. Gives the ticks run per second.
///
/// The counts grow until each takes long enough to be worth drawing, so that the bar costs nothing
/// and an idle game still skips far.
pub fn run_ticks(ticks: u64, mut run: impl FnMut(u64) -> Result<u64>) -> Result<f64> {
    const DRAW_INTERVAL: Duration = Duration::from_millis(50);
    let style = ProgressStyle::with_template("{wide_bar} tick {pos} of {len}, {eta} left");
    // Dropping the bar clears it, after an error too.
    let bar = ProgressBar::new(ticks).with_style(style.expect("the template is valid"));
    let beginning = Instant::now();
    let mut ran = 0;
    let mut batch = 1u64;
    interrupt::listen();
    while ran < ticks && !interrupt::has_come() {
        let start = Instant::now();
        let asked = batch.min(ticks - ran);
        let count = run(asked)?;
        ran += count;
        if count < asked {
            break;
        }
        bar.set_position(ran);
        let was_quick = start.elapsed() < DRAW_INTERVAL;
        batch = if was_quick { batch.saturating_mul(2) } else { batch.div_ceil(2) };
    }
    let seconds = beginning.elapsed().as_secs_f64();
    Ok(if ran > 0 && seconds > 0.0 { ran as f64 / seconds } else { 0.0 })
}

/// Plays a count of ticks, and returns how many. It looks for an interruption after each step, since a
/// count that was sized on idle ticks may turn out to be of busy ones.
pub fn run_unless_interrupted(session: &mut Session, count: u64) -> Result<u64> {
    session.run_ticks_while(count, || !interrupt::has_come())
}
