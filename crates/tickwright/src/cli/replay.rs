//! `replay`.

use super::arguments::Replaying;
use super::outputs::Kind;
use super::report::{Verdict, remark};
use super::{Custom, Game, interrupt, outputs, progress};
use crate::{Ending, Error, ErrorKind, Replay, Result, Segment};

/// How many differences a report shows.
const MOST_SHOWN: usize = 20;

pub fn replay(game: &Game, Replaying { file, to, run }: &Replaying) -> Result<Verdict> {
    outputs::check(Kind::Save, &run.save, [&Some(file.clone())])?;
    outputs::check(Kind::Screenshot, &run.display.screenshot, [&Some(file.clone()), &run.save])?;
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
    let mut speed = 0.0;
    #[cfg(feature = "window")]
    let venue = super::window::Venue::find(game, &run.display, "the replay plays headless");
    #[cfg(feature = "window")]
    let is_watched = venue.as_ref().is_some_and(|venue| !venue.is_for_a_picture());
    #[cfg(not(feature = "window"))]
    let is_watched =
        super::do_without(&run.display, "the replay plays headless").map(|()| false)?;
    if run.display.console && !is_watched {
        return Err("a replay has a console only in a window".into());
    }

    // A window opens at the tick that is asked for, and plays the rest at the game's own speed.
    if !is_watched || to.is_some() {
        match progress::run_ticks(ticks, |count| playback.run_ticks(&mut sim, count)) {
            Err(error) if playback.desync().is_none() && playback.check_rules().is_ok() => {
                return Err(error);
            }
            outcome => speed = outcome.unwrap_or(0.0),
        }
        if playback.desync().is_none() && !interrupt::has_come() {
            playback.seek(&mut sim, segment, tick)?;
        }
    }
    #[cfg(feature = "window")]
    if let Some(venue) = venue {
        (playback, sim) = venue.replay(playback, sim, is_watched && to.is_some())?;
    }
    let other_rules = playback.check_rules().err();
    let is_verified = playback.desync().is_none() && other_rules.is_none();

    // Where a damaged replay happens to stop is not what was asked to be saved.
    let stopped_by = damage.filter(|_| to.is_none() && is_verified && !interrupt::has_come());
    let saved = stopped_by.map_or_else(|| game.save(&mut sim, run, Custom::new()), Err);
    let mut report = game.summary(sim.hash(), &sim, speed, threads);
    report.row("verified", is_verified && !interrupt::has_come());
    report.row("complete", matches!(ending, Ending::Complete));
    report.json("same_rules", other_rules.is_none());
    other_rules.iter().for_each(|error| _ = report.prose(error));
    playback.desync().iter().for_each(|desync| _ = report.desync(desync, MOST_SHOWN));
    report.print(run.json)?;
    saved?;
    if is_verified {
        interrupt::check_none("the replay", &sim)?;
    }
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
