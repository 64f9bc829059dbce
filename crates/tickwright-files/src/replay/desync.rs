//! Where two runs part: a replay and its playing, or two recordings of one match.

use std::collections::BTreeSet;
use std::fmt;

use tickwright_core::{Diff, Error, Hash, Journal, Result};

use super::Replay;
use super::reel::Reel;
use crate::error::error;

/// The first tick on which two runs disagree. It prints as a short report, which with `{:#}`
/// stops before the fields.
#[derive(Clone)]
#[non_exhaustive]
pub struct Desync {
    /// The index of the segment.
    pub segment: usize,
    /// The number of the first bad tick, from 0: the states agree after this many ticks, and not
    /// after one more.
    pub tick: u64,
    /// Whether the states differ already at `tick`, which is the first that two recordings share.
    pub is_from_the_start: bool,
    /// Whether two recordings have different edits, commands or inputs for the tick. If so, the rules
    /// are not at fault.
    pub has_other_input: bool,
    /// How the tick failed, if it did not run as it had when it was recorded.
    pub failure: Option<Error>,
    /// The fields that differ, and after how many ticks. That is straight after the bad tick if the
    /// recordings hold changes, and otherwise at the next keyframe, if there is one. The recording,
    /// or the first of two, is on the left.
    pub fields: Option<(u64, Diff)>,
}

impl Desync {
    pub(super) fn new(segment: usize, tick: u64) -> Self {
        Self {
            segment,
            tick,
            is_from_the_start: false,
            has_other_input: false,
            failure: None,
            fields: None,
        }
    }
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { segment, tick, .. } = self;
        match self.is_from_the_start {
            true => write!(f, "the states differ from the start, at tick {tick}")?,
            false => write!(f, "the first bad tick is {tick}")?,
        }
        if *segment > 0 {
            write!(f, " of segment {segment}")?;
        }
        if self.has_other_input {
            f.write_str(", whose commands, inputs or edits are not the same in both")?;
        }
        match (&self.failure, &self.fields) {
            (Some(failure), _) => write!(f, ", which did not run: {failure}"),
            (_, Some((at, diff))) if diff.is_empty() => write!(
                f,
                "\nthe states agree again by the keyframe at tick {at}; record with changes to see the field"
            ),
            (_, Some((at, _))) if f.alternate() => {
                write!(f, "\nafter {at} ticks these fields differ:")
            }
            (_, Some((at, diff))) => write!(f, "\nafter {at} ticks these fields differ:\n{diff}"),
            (_, None) => f.write_str("\nthere is no later keyframe to compare fields at"),
        }
    }
}

/// The same as `Display`, so that a test which fails on one reads well.
impl fmt::Debug for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What came of comparing two recordings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// How many ticks both hold and agree on, before any desync.
    pub ticks_in_agreement: u64,
    /// Where they part, if they do.
    pub desync: Option<Desync>,
}

/// One recording's boundaries, in order.
struct Side<'a> {
    replay: &'a mut Replay,
    reel: Reel,
    hash: Hash,
    /// What led to this boundary.
    journal: Journal,
}

impl<'a> Side<'a> {
    fn new(replay: &'a mut Replay, segment: usize) -> Result<Self> {
        let (tick, position) = replay.segments[segment].keyframes[0];
        let (reel, hash) = (replay.reel(segment, tick), replay.keyframe(position)?.hash()?);
        Ok(Self { replay, reel, hash, journal: Journal::default() })
    }

    /// Says whether there was another boundary.
    fn advance(&mut self) -> Result<bool> {
        let entry = self.reel.next(self.replay)?;
        Ok(entry.map(|entry| (self.hash, self.journal) = (entry.hash, entry.journal)).is_some())
    }
}

/// Comparing.
impl Replay {
    /// Compares two recordings of one match, segment by segment, over the ticks that both hold. They
    /// may begin and end at different ticks. It needs none of the game's code.
    ///
    /// # Errors
    /// It is an error if they have no tick in common.
    pub fn diff(&mut self, other: &mut Self) -> Result<Comparison> {
        let (mut ticks_in_agreement, mut have_met) = (0, false);
        for segment in 0..self.segments.len().min(other.segments.len()) {
            let (mut left, mut right) = (Side::new(self, segment)?, Side::new(other, segment)?);
            let mut agreed = None;
            loop {
                let tick = left.reel.tick;
                if tick == right.reel.tick && left.hash != right.hash {
                    let desync = Desync {
                        is_from_the_start: agreed.is_none(),
                        has_other_input: agreed.is_some() && left.journal != right.journal,
                        fields: self.first_fields(other, segment, tick)?,
                        ..Desync::new(segment, tick - u64::from(agreed.is_some()))
                    };
                    return Ok(Comparison { ticks_in_agreement, desync: Some(desync) });
                }
                if tick == right.reel.tick {
                    ticks_in_agreement += agreed.replace(tick).map_or(0, |before| tick - before);
                    have_met = true;
                }
                if !(if tick <= right.reel.tick { left.advance() } else { right.advance() })? {
                    break;
                }
            }
        }
        match have_met {
            true => Ok(Comparison { ticks_in_agreement, desync: None }),
            false => Err(error!(Argument, "the two replays have no tick in common")),
        }
    }

    /// The first states that both can give, from `tick` on.
    fn first_fields(
        &mut self,
        other: &mut Self,
        segment: usize,
        tick: u64,
    ) -> Result<Option<(u64, Diff)>> {
        let both = [&self.segments[segment], &other.segments[segment]];
        let end = both[0].last_tick.min(both[1].last_tick);
        let candidates: BTreeSet<_> =
            both.iter().flat_map(|own| own.keyframes()).chain([tick]).collect();
        for &at in candidates.range(tick..=end) {
            if let Some(left) = self.state(segment, at)?
                && let Some(right) = other.state(segment, at)?
            {
                return Ok(Some((at, left.diff(&right)?)));
            }
        }
        Ok(None)
    }
}
