//! Playing a replay, and verifying it.

use std::ops::RangeInclusive;

use tickwright_core::{
    Diff, Driver, Error, ErrorKind, Past, Result, Rules, Setup, Simulation, Snapshot,
};

use super::reel::Reel;
use super::{Desync, Entry, Replay};
use crate::Header;
use crate::error::error;

/// The driver that plays a [`Replay`], and checks every tick against its recorded hash.
///
/// A seek or a change of level [replaces](Simulation::replace) the simulation.
pub struct Playback {
    replay: Replay,
    rules: Rules,
    adjust: Box<dyn Fn(Setup) -> Setup + Send>,
    head: Head,
    /// Where the simulation that was last given out as a [`Past`] has got to.
    scout: Head,
    /// Whether the segment was recorded under these rules.
    can_verify: bool,
    desync: Option<Desync>,
}

/// A place in a replay.
#[derive(Clone)]
struct Head {
    segment: usize,
    tick: u64,
    reel: Reel,
    /// The entry that has been begun: a skip can be stopped inside.
    entry: Option<Entry>,
}

/// Playing.
impl Replay {
    /// A playback, and a simulation at the replay's start for it to drive.
    pub fn play(self, rules: Rules) -> Result<(Playback, Simulation)> {
        self.play_with(rules, |setup| setup)
    }

    /// The same, with each [`Setup`] changed by `adjust`, to give it threads, for one.
    pub fn play_with(
        self,
        rules: Rules,
        adjust: impl Fn(Setup) -> Setup + Send + 'static,
    ) -> Result<(Playback, Simulation)> {
        let tick = self.segments[0].header.tick;
        let head = Head { segment: 0, tick, reel: self.reel(0, tick), entry: None };
        let mut playback = Playback {
            replay: self,
            rules,
            adjust: Box::new(adjust),
            scout: head.clone(),
            head,
            can_verify: false,
            desync: None,
        };
        playback.load(0, tick).map(|simulation| (playback, simulation))
    }
}

impl Playback {
    /// The replay.
    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// The index of the segment that it is in.
    pub fn segment(&self) -> usize {
        self.head.segment
    }

    /// Whether it is at the end of the last segment.
    pub fn is_finished(&self) -> bool {
        self.head.segment + 1 == self.replay.segments.len() && self.head.tick == self.last_tick()
    }

    /// An error that says so, if the segment was recorded under another fingerprint. Its ticks then
    /// cannot be run, but [`seek`](Self::seek) still loads its keyframes.
    pub fn check_rules(&self) -> Result {
        let Header { game_version, engine_version, fingerprint, .. } =
            &self.replay.segments[self.head.segment].header;
        match self.can_verify {
            true => Ok(()),
            false => Err(self.replay.blame(error!(
                Version,
                "it was recorded under other rules (game version {game_version}, engine {engine_version}, \
                 fingerprint {fingerprint}), so only its keyframes can be loaded"
            ))),
        }
    }

    /// Where playing went astray, if it has since the last seek.
    pub fn desync(&self) -> Option<&Desync> {
        self.desync.as_ref()
    }

    /// Plays a count of ticks, through changes of level, and returns how many: fewer only at the end.
    ///
    /// # Errors
    /// A tick that does not give its recorded hash is an error of the kind `Desync`, and playing stops
    /// there until a seek. [`desync`](Self::desync) has the details.
    pub fn run_ticks(&mut self, simulation: &mut Simulation, count: u64) -> Result<u64> {
        if simulation.tick() != self.head.tick && self.desync.is_none() {
            self.seek(simulation, self.head.segment, simulation.tick())?;
        }
        let mut ran = 0;
        while ran < count && !(self.is_finished() && self.desync.is_none()) {
            if self.head.tick == self.last_tick() && self.desync.is_none() {
                let next = self.head.segment + 1;
                self.seek(simulation, next, self.replay.segments[next].header.tick)?;
            }
            let start = self.head.tick;
            self.play_to(simulation, start.saturating_add(count - ran).min(self.last_tick()))?;
            ran += self.head.tick - start;
        }
        Ok(ran)
    }

    /// Goes to where so many ticks of a segment are complete, in either direction, by running no more
    /// than one keyframe interval. Under other rules it stops at the keyframe before.
    pub fn seek(&mut self, simulation: &mut Simulation, segment: usize, tick: u64) -> Result {
        let (keyframe, _) = self.replay.locate(segment, tick)?.keyframe_for(tick);
        let is_on_the_way = self.desync.is_none()
            && (segment, simulation.tick()) == (self.head.segment, self.head.tick)
            && (keyframe..=tick).contains(&self.head.tick);
        let catch_up = |playback: &mut Self, simulation: &mut Simulation| match playback.can_verify
        {
            true => playback.play_to(simulation, tick),
            false => Ok(()),
        };
        if is_on_the_way {
            return catch_up(self, simulation);
        }
        // The ticks on the way are run before the subscribers move over, so they are not heard.
        let mut loaded = self.load(segment, keyframe)?;
        let outcome = catch_up(self, &mut loaded);
        simulation.replace(loaded).and(outcome)
    }

    fn last_tick(&self) -> u64 {
        self.replay.segments[self.head.segment].last_tick
    }

    fn load(&mut self, segment: usize, keyframe: u64) -> Result<Simulation> {
        let snapshot =
            self.replay.keyframe(self.replay.segments[segment].keyframe_for(keyframe).1)?;
        let mut simulation =
            self.restore(segment, &snapshot).map_err(|error| self.replay.blame(error))?;
        let can_verify =
            simulation.fingerprint() == self.replay.segments[segment].header.fingerprint;
        if can_verify
            && self.replay.hash_at(segment, keyframe)?.is_some_and(|hash| hash != simulation.hash())
        {
            let error =
                error!(Data, "the keyframe of tick {keyframe} does not have the hash of that tick");
            return Err(self.replay.blame(error));
        }
        self.head = Head {
            segment,
            tick: keyframe,
            reel: self.replay.reel(segment, keyframe),
            entry: None,
        };
        (self.can_verify, self.desync) = (can_verify, None);
        Ok(simulation)
    }

    fn restore(&self, segment: usize, snapshot: &Snapshot) -> Result<Simulation> {
        let header = &self.replay.segments[segment].header;
        let rules = header.rules_of_segment(self.rules.clone())?;
        (self.adjust)(header.setup(rules)).restore(snapshot)
    }

    fn play_to(&mut self, simulation: &mut Simulation, end: u64) -> Result {
        while self.desync.is_none() && self.head.tick < end {
            self.check_rules()?;
            let tick = self.head.tick;
            let failure = match self.head.step(&mut self.replay, simulation, end)? {
                Stepped::Right => continue,
                Stepped::Wrong => None,
                Stepped::Failed(error) => Some(error),
            };
            // The tick is worth naming even where the fields cannot be had.
            let fields =
                failure.is_none().then(|| self.find_fields(simulation).ok()).flatten().flatten();
            self.desync =
                Some(Desync { failure, fields, ..Desync::in_segment(self.head.segment, tick) });
        }
        self.desync
            .as_ref()
            .map_or(Ok(()), |desync| Err(self.replay.blame(error!(Desync, "{desync}"))))
    }

    /// Compares with the first state that the replay holds from the bad tick on. To get there it plays
    /// a copy, which leaves the simulation where it went wrong.
    fn find_fields(&mut self, simulation: &mut Simulation) -> Result<Option<(u64, Diff)>> {
        let (mut head, mut played) = (self.head.clone(), simulation.snapshot());
        let mut recorded = self.replay.state(head.segment, head.tick)?;
        let keyframe =
            self.replay.segments[head.segment].keyframes().find(|tick| *tick > head.tick);
        if let Some(keyframe) = keyframe.filter(|_| recorded.is_none()) {
            let mut copy = self.restore(head.segment, &played)?;
            // A copy that cannot go on is compared as it stands.
            while head.tick < keyframe
                && !matches!(head.step(&mut self.replay, &mut copy, keyframe)?, Stepped::Failed(_))
            {
            }
            played = copy.snapshot();
            played.drop_pending();
            recorded = self.replay.state(head.segment, keyframe)?;
        }
        recorded
            .map(|recorded| recorded.diff(&played).map(|diff| (recorded.tick(), diff)))
            .transpose()
    }
}

impl Driver for Playback {
    fn advance(&mut self, simulation: &mut Simulation, seconds: f64) -> Result<u64> {
        let due = simulation.accumulate(seconds)?;
        if simulation.warp() <= 1.0 {
            return self.run_ticks(simulation, due);
        }
        simulation.run_within_budget(due, |simulation, most| {
            // A skip shows its length once it has been begun.
            let in_this_entry = self.head.reel.tick.saturating_sub(self.head.tick);
            self.run_ticks(simulation, in_this_entry.clamp(1, most))
        })
    }
}

/// The segment that it is in. Looking into that does not move the playback.
impl Past for Playback {
    fn ticks(&self) -> RangeInclusive<u64> {
        self.replay.segments[self.head.segment].header.tick..=self.last_tick()
    }

    fn keyframe(&mut self, tick: u64) -> Result<Simulation> {
        self.check_rules()?;
        let segment = self.head.segment;
        let (tick, position) = self.replay.locate(segment, tick)?.keyframe_for(tick);
        self.scout = Head { segment, tick, reel: self.replay.reel(segment, tick), entry: None };
        let keyframe = self.replay.keyframe(position)?;
        self.restore(segment, &keyframe)
    }

    fn step(&mut self, simulation: &mut Simulation, end: u64) -> Result {
        let tick = self.scout.tick;
        if simulation.tick() != tick || end <= tick {
            return Err(error!(Argument, "the replay's last keyframe has been run to tick {tick}"));
        }
        match self.scout.step(&mut self.replay, simulation, end)? {
            Stepped::Right => Ok(()),
            Stepped::Wrong => Err(error!(Desync, "tick {tick} does not give its recorded hash")),
            Stepped::Failed(error) => Err(error),
        }
    }
}

enum Stepped {
    Right,
    Wrong,
    /// The simulation did not get as far as the recording did.
    Failed(Error),
}

impl Head {
    /// Plays one entry, or as much of a skip as comes before `end`.
    fn step(
        &mut self,
        replay: &mut Replay,
        simulation: &mut Simulation,
        end: u64,
    ) -> Result<Stepped> {
        let is_begun = self.entry.is_some();
        let Some(entry) =
            self.entry.take().map_or_else(|| self.reel.next(replay), |entry| Ok(Some(entry)))?
        else {
            return Err(error!(OutOfReach, "the replay ends at tick {}", self.tick));
        };
        let (start, goal) = (self.tick, self.reel.tick.min(end));
        // One step and no more, so that no file can ask for a year of real ticks as one skip.
        let submitted = if is_begun { Ok(()) } else { simulation.submit(&entry.journal) };
        let outcome = submitted.and_then(|()| simulation.step(goal - start));
        self.tick = goal;
        Ok(match outcome {
            // A tick stands though its handlers fail, and did when it was recorded.
            Err(error) if error.kind() != ErrorKind::Handlers => Stepped::Failed(error),
            _ if simulation.tick() < goal && simulation.is_over() => {
                Stepped::Failed(error!(Desync, "the game is over"))
            }
            _ if simulation.tick() < goal => {
                Stepped::Failed(error!(Desync, "the game is not idle, as it was"))
            }
            _ if goal < self.reel.tick => {
                self.entry = Some(entry);
                Stepped::Right
            }
            _ if simulation.hash() == entry.hash => Stepped::Right,
            _ => Stepped::Wrong,
        })
    }
}
