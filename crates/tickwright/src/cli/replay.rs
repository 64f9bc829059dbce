//! `replay`.

use super::arguments::Replaying;
use super::outputs::Kind;
use super::report::{Verdict, remark};
use super::{Custom, Game, interrupt, outputs, progress};
use crate::{Ending, Error, ErrorKind, Playback, Replay, Result, Segment, Session};

/// How many differences a report shows.
const MOST_SHOWN: usize = 20;

/// Where in a replay a run is to stop.
#[derive(Clone, Copy)]
struct Destination {
    segment: usize,
    tick: u64,
    /// How many ticks there are before it, in all segments.
    distance: u64,
}

pub fn replay(game: &Game, options: &Replaying) -> Result<Verdict> {
    let Replaying { file, to, run } = options;
    outputs::check(Kind::Save, &run.save, [&Some(file.clone())])?;
    outputs::check(Kind::Screenshot, &run.display.screenshot, [&Some(file.clone()), &run.save])?;
    let replay = Replay::open(file)?;
    // Damage is the likelier reason that a tick is not there.
    let destination = Destination::find(replay.segments(), *to)
        .map_err(|beyond| damage(replay.ending()).unwrap_or(beyond))?;
    let threads = run.threads();
    let game_setup = game.setup;
    let adjust = move |setup| game_setup(setup).threads(threads);
    let mut session = Session::replay_with(replay, game.rules.clone(), adjust)?;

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
    let mut ticks_per_second = 0.0;
    if !is_watched || to.is_some() {
        ticks_per_second = play_to(&mut session, destination)?;
    }
    if is_watched && to.is_some() {
        session.pause();
    }
    #[cfg(feature = "window")]
    if let Some(venue) = venue {
        session = venue.replay(session)?;
    }
    report(game, &mut session, options, ticks_per_second)
}

/// Verifies the ticks on the way, and gives how many it ran in a second. A desync is no error here.
fn play_to(session: &mut Session, destination: Destination) -> Result<f64> {
    let ticks_per_second =
        match progress::run_ticks(destination.distance, |count| session.run_ticks(count)) {
            Ok(ticks_per_second) => ticks_per_second,
            Err(error) if is_verified(playback_of(session)?) => return Err(error),
            Err(_) => 0.0,
        };
    if playback_of(session)?.desync().is_none() && !interrupt::has_come() {
        session.seek_in_replay(destination.segment, destination.tick)?;
    }
    Ok(ticks_per_second)
}

/// Saves the match if that is asked for, and says whether the replay has verified.
fn report(
    game: &Game,
    session: &mut Session,
    options: &Replaying,
    ticks_per_second: f64,
) -> Result<Verdict> {
    let Replaying { to, run, .. } = options;
    let ending = playback_of(session)?.replay().ending().clone();
    let is_verified = is_verified(playback_of(session)?);
    let saved = match damage(&ending) {
        // Where a damaged replay happens to stop is not what was asked to be saved.
        Some(damage) if to.is_none() && is_verified && !interrupt::has_come() => Err(damage),
        _ => game.save(session, run, Custom::new()),
    };

    let mut report = game.summary_of(session, ticks_per_second, run.threads());
    let playback = playback_of(session)?;
    report.row("verified", is_verified && !interrupt::has_come());
    report.row("complete", matches!(ending, Ending::Complete));
    report.json("same_rules", playback.check_rules().is_ok());
    if let Err(other_rules) = playback.check_rules() {
        report.prose(other_rules);
    }
    if let Some(desync) = playback.desync() {
        report.desync(desync, MOST_SHOWN);
    }
    report.print(run.json)?;
    saved?;

    if is_verified {
        interrupt::check_none("the replay", session.simulation())?;
    }
    match ending {
        Ending::Damaged(error) => remark(format_args!("warning: {error}")),
        Ending::Complete => {}
        _ => remark("warning: the recording was not finished, so the replay is cut short"),
    }
    Ok(if is_verified { Verdict::Success } else { Verdict::Difference })
}

/// A game's own hooks can put anything in a window's session.
fn playback_of(session: &Session) -> Result<&Playback> {
    session.playback().ok_or_else(|| "the game has unbound its replay".into())
}

fn is_verified(playback: &Playback) -> bool {
    playback.desync().is_none() && playback.check_rules().is_ok()
}

fn damage(ending: &Ending) -> Option<Error> {
    match ending {
        Ending::Damaged(error) => Some(error.clone()),
        _ => None,
    }
}

impl Destination {
    /// In the first segment to have the tick, or with none at the end of the last.
    fn find(segments: &[Segment], to: Option<u64>) -> Result<Self> {
        let segment = match to {
            Some(tick) => {
                let found = segments.iter().position(|segment| segment.contains(tick));
                found.ok_or_else(|| no_such_tick(segments, tick))?
            }
            None => segments.len() - 1,
        };
        let tick = to.unwrap_or(segments[segment].last_tick());
        let earlier =
            segments[..segment].iter().map(|earlier| earlier.last_tick() - earlier.header().tick);
        let distance = earlier.fold(tick - segments[segment].header().tick, u64::saturating_add);
        Ok(Self { segment, tick, distance })
    }
}

fn no_such_tick(segments: &[Segment], tick: u64) -> Error {
    let span = |segment: &Segment| format!("{} to {}", segment.header().tick, segment.last_tick());
    let spans = segments.iter().map(span).collect::<Vec<_>>().join(", ");
    let why = format_args!("there is no tick {tick}: the replay has ticks {spans}");
    Error::new(ErrorKind::OutOfReach, why)
}
