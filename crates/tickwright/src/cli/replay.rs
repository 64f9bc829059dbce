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
    let (segment, tick) = destination(replay.segments(), *to)?;
    let lengths =
        replay.segments()[..segment].iter().map(|own| own.last_tick() - own.header().tick);
    let ticks = lengths.fold(tick - replay.segments()[segment].header().tick, u64::saturating_add);
    let (ending, threads) = (replay.ending().clone(), run.threads());
    let (mut player, mut sim) =
        replay.play_with(game.rules.clone(), move |setup| setup.threads(threads))?;
    if !run.headless {
        remark("This build has no window, so the replay plays headless.");
    }

    let (speed, is_verified) =
        match progress::run_ticks(ticks, |count| player.run_ticks(&mut sim, count)) {
            Err(error) if player.desync().is_none() && player.check_rules().is_ok() => {
                return Err(error);
            }
            outcome => {
                (outcome.unwrap_or(0.0), player.desync().is_none() && player.check_rules().is_ok())
            }
        };
    let other_rules = player.check_rules().err();
    if player.desync().is_none() {
        player.seek(&mut sim, segment, tick)?;
    }

    let saved = game.save(&mut sim, run);
    let mut report = game.summary(sim.hash(), &sim, speed, threads);
    report.row("verified", is_verified).json("complete", matches!(ending, Ending::Complete));
    report.json("same_rules", other_rules.is_none());
    other_rules.iter().for_each(|error| _ = report.prose(error));
    player.desync().iter().for_each(|desync| _ = report.desync(desync, MOST_SHOWN));
    report.print(run.json)?;
    saved?;
    match ending {
        Ending::Damaged(error) if to.is_none() && is_verified => return Err(error),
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
