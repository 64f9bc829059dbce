//! `replay`.

use super::arguments::Replaying;
use super::report::{Verdict, remark};
use super::{Game, outputs, progress};
use crate::{Ending, Error, ErrorKind, Replay, Result, Segment};

/// How many differences a report shows.
const MOST_SHOWN: usize = 20;

pub fn replay(game: &Game, Replaying { file, to, run }: &Replaying) -> Result<Verdict> {
    outputs::check(&run.save, [&Some(file.clone())])?;
    let replay = Replay::open(file)?;
    let damage =
        if let Ending::Damaged(error) = replay.ending() { Some(error.clone()) } else { None };
    let (segment, tick) =
        destination(replay.segments(), *to).map_err(|beyond| damage.clone().unwrap_or(beyond))?;
    let lengths =
        replay.segments()[..segment].iter().map(|own| own.last_tick() - own.header().tick);
    let ticks = lengths.fold(tick - replay.segments()[segment].header().tick, u64::saturating_add);
    let (ending, threads) = (replay.ending().clone(), run.threads());
    let (mut playback, mut sim) =
        replay.play_with(game.rules.clone(), move |setup| setup.threads(threads))?;
    if !run.headless {
        remark("This build has no window, so the replay plays headless.");
    }

    let (speed, is_verified) = match progress::run_ticks(ticks, |count| {
        playback.run_ticks(&mut sim, count)
    }) {
        Err(error) if playback.desync().is_none() && playback.check_rules().is_ok() => {
            return Err(error);
        }
        outcome => {
            (outcome.unwrap_or(0.0), playback.desync().is_none() && playback.check_rules().is_ok())
        }
    };
    let other_rules = playback.check_rules().err();
    if playback.desync().is_none() {
        playback.seek(&mut sim, segment, tick)?;
    }

    // Where a damaged replay happens to stop is not what was asked to be saved.
    let stopped_by = damage.filter(|_| to.is_none() && is_verified);
    let saved = stopped_by.map_or_else(|| game.save(&mut sim, run), Err);
    let mut report = game.summary(sim.hash(), &sim, speed, threads);
    report.row("verified", is_verified).row("complete", matches!(ending, Ending::Complete));
    report.json("same_rules", other_rules.is_none());
    other_rules.iter().for_each(|error| _ = report.prose(error));
    playback.desync().iter().for_each(|desync| _ = report.desync(desync, MOST_SHOWN));
    report.print(run.json)?;
    saved?;
    match ending {
        Ending::Damaged(error) => remark(format_args!("warning: {error}")),
        Ending::Complete => {}
        _ => remark("warning: the recording was not finished, so the replay is cut short"),
    }
    Ok(if is_verified { Verdict::Success } else { Verdict::Difference })
}

/// The first segment to have the tick, or else the end of the last.
fn destination(segments: &[Segment], to: Option<u64>) -> Result<(usize, u64)> {
    let Some(tick) = to else {
        return Ok((segments.len() - 1, segments[segments.len() - 1].last_tick()));
    };
    segments.iter().position(|segment| segment.contains(tick)).map(|at| (at, tick)).ok_or_else(
        || {
            let spans =
                segments.iter().map(|own| format!("{} to {}", own.header().tick, own.last_tick()));
            let spans = spans.collect::<Vec<_>>().join(", ");
            Error::new(
                ErrorKind::OutOfReach,
                format_args!("there is no tick {tick}: the replay has ticks {spans}"),
            )
        },
    )
}
