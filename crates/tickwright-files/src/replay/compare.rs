//! Comparing two recordings of one match.

use std::collections::BTreeSet;

use tickwright_core::{Diff, Hash, Journal, Result};

use super::reel::Reel;
use super::{Desync, Replay};
use crate::error::error;

/// What came of comparing two recordings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// How many ticks both hold and agree on, before any desync.
    pub ticks_in_agreement: u64,
    /// Where they part, if they do. The segment is the first recording's.
    pub desync: Option<Desync>,
}

/// The part of a segment that no rewind abandoned.
#[derive(Clone, Copy)]
struct Stretch {
    segment: usize,
    first: u64,
    last: u64,
}

/// One recording's boundaries, in order.
struct Side<'a> {
    replay: &'a mut Replay,
    reel: Reel,
    hash: Hash,
    /// Its first hash is worked out from a keyframe, and so may be of a later version than the rest.
    hash_version: u32,
    /// What has come in since the last boundary that both have, by tick.
    arrivals: Vec<(u64, Journal)>,
    /// The first tick since then that was run, and not skipped.
    worked: Option<u64>,
}

impl<'a> Side<'a> {
    fn new(replay: &'a mut Replay, segment: usize) -> Result<Self> {
        let (tick, position) = replay.segments[segment].keyframes[0];
        let reel = replay.reel(segment, tick);
        let hash = replay.keyframe(position)?.hash()?;
        Ok(Self {
            replay,
            reel,
            hash,
            hash_version: Hash::VERSION,
            arrivals: Vec::new(),
            worked: None,
        })
    }

    /// Says whether there was another boundary.
    fn advance(&mut self) -> Result<bool> {
        let tick = self.reel.tick;
        let Some(entry) = self.reel.next(self.replay)? else { return Ok(false) };
        self.hash = entry.hash;
        self.hash_version = self.replay.hash_version();
        self.worked = self.worked.or((entry.ticks == 1).then_some(tick));
        // The other side is in a skip for all but the first, so two are enough to tell them apart.
        if !entry.journal.is_empty() && self.arrivals.len() < 2 {
            self.arrivals.push((tick, entry.journal));
        }
        Ok(true)
    }
}

/// Comparing.
impl Replay {
    /// Compares two recordings of one match, level by level, over the ticks that both hold and no
    /// rewind abandoned. They may begin and end anywhere. It needs none of the game's code.
    ///
    /// # Errors
    /// It is an error if they have no tick in common, or hashes of different [versions](Self::hash_version).
    pub fn diff(&mut self, other: &mut Self) -> Result<Comparison> {
        if self.hash_version() != other.hash_version() {
            return Err(error!(
                Version,
                "the replays have hashes of versions {} and {}, which cannot be compared",
                self.hash_version(),
                other.hash_version()
            ));
        }
        let (ours, theirs) = (self.levels(), other.levels());
        let (mut pairs, mut unpaired) = (Vec::new(), &theirs[..]);
        for level in &ours {
            let name = &self.segments[level[0].segment].header.level;
            let is_same = |own: &Vec<Stretch>| other.segments[own[0].segment].header.level == *name;
            if let Some(at) = unpaired.iter().position(is_same) {
                pairs.push((level, &unpaired[at]));
                unpaired = &unpaired[at + 1..];
            }
        }
        if pairs.is_empty() {
            pairs.push((&ours[0], &theirs[0]));
        }

        let mut total = None::<u64>;
        for (ours, theirs) in pairs {
            for (a, b) in ours.iter().flat_map(|a| theirs.iter().map(move |b| (*a, *b))) {
                let Some(found) = self.diff_stretches(other, a, b)? else { continue };
                let ticks_in_agreement =
                    total.unwrap_or(0).saturating_add(found.ticks_in_agreement);
                if found.desync.is_some() {
                    return Ok(Comparison { ticks_in_agreement, ..found });
                }
                total = Some(ticks_in_agreement);
            }
        }
        (total.map(|ticks_in_agreement| Comparison { ticks_in_agreement, desync: None }))
            .ok_or_else(|| error!(Argument, "the two replays have no tick in common"))
    }

    /// Each level that was played, as stretches in order of tick.
    fn levels(&self) -> Vec<Vec<Stretch>> {
        let mut levels = Vec::<Vec<Stretch>>::new();
        for (segment, own) in self.segments.iter().enumerate() {
            let new = Stretch { segment, first: own.header.tick, last: own.last_tick };
            let goes_on = |level: &&mut Vec<Stretch>| {
                new.first > level[0].first
                    && self.segments[level[0].segment].header.level == own.header.level
            };
            match levels.last_mut().filter(goes_on) {
                Some(level) => {
                    while level.pop_if(|old| old.first >= new.first).is_some() {}
                    level
                        .last_mut()
                        .into_iter()
                        .for_each(|old| old.last = old.last.min(new.first - 1));
                    level.push(new);
                }
                None => levels.push(vec![new]),
            }
        }
        levels
    }

    /// Nothing, if they have no boundary in common.
    fn diff_stretches(
        &mut self,
        other: &mut Self,
        a: Stretch,
        b: Stretch,
    ) -> Result<Option<Comparison>> {
        let end = a.last.min(b.last);
        if a.first.max(b.first) > end {
            return Ok(None);
        }
        let (mut left, mut right) = (Side::new(self, a.segment)?, Side::new(other, b.segment)?);
        let (mut met_at, mut agreed) = (None, 0);
        while left.reel.tick.max(right.reel.tick) <= end {
            let tick = left.reel.tick;
            let have_met = tick == right.reel.tick && left.hash_version == right.hash_version;
            if have_met && left.hash != right.hash {
                let desync = match met_at {
                    None => {
                        Desync { is_from_the_start: true, ..Desync::in_segment(a.segment, tick) }
                    }
                    Some(_) => parting(a.segment, &left, &right),
                };
                let fields = self.first_fields(other, [a.segment, b.segment], tick, end)?;
                let (ticks_in_agreement, desync) = (agreed, Some(Desync { fields, ..desync }));
                return Ok(Some(Comparison { ticks_in_agreement, desync }));
            }
            if have_met {
                agreed = tick - *met_at.get_or_insert(tick);
                for side in [&mut left.arrivals, &mut right.arrivals] {
                    side.clear();
                }
                (left.worked, right.worked) = (None, None);
            }
            if !(if tick <= right.reel.tick { left.advance() } else { right.advance() })? {
                break;
            }
        }
        Ok(met_at.map(|_| Comparison { ticks_in_agreement: agreed, desync: None }))
    }

    /// The first states that both can give, from `tick` to `end`.
    fn first_fields(
        &mut self,
        other: &mut Self,
        [ours, theirs]: [usize; 2],
        tick: u64,
        end: u64,
    ) -> Result<Option<(u64, Diff)>> {
        let keyframes = self.segments[ours].keyframes().chain(other.segments[theirs].keyframes());
        for &at in keyframes.chain([tick]).collect::<BTreeSet<_>>().range(tick..=end) {
            if let Some(left) = self.state(ours, at)?
                && let Some(right) = other.state(theirs, at)?
            {
                return Ok(Some((at, left.diff(&right)?)));
            }
        }
        Ok(None)
    }
}

/// The first bad tick between a boundary at which the sides agree and the next, at which they do not.
fn parting(segment: usize, left: &Side<'_>, right: &Side<'_>) -> Desync {
    let alone = [(left, right), (right, left)].into_iter().flat_map(|(one, other)| {
        one.arrivals.iter().filter(|own| !other.arrivals.contains(own)).map(|(tick, _)| *tick)
    });
    let (other_input, worked) = (alone.min(), left.worked.into_iter().chain(right.worked).min());
    let tick = other_input.or(worked).unwrap_or(left.reel.tick.saturating_sub(1));
    Desync { has_other_input: other_input.is_some(), ..Desync::in_segment(segment, tick) }
}
