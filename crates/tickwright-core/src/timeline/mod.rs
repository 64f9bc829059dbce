//! Going to any tick of a run, and asking what happened there.

mod field;
mod search;

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use field::FieldPath;
pub use search::{Change, Search};

use crate::error::{ErrorKind, Result, error};
use crate::journal::Journal;
use crate::simulation::{Probe, Setup, Simulation, Step};
use crate::snapshot::{Diff, Snapshot};

const KEYFRAME_STEPS: usize = 60;
const MOST_KEYFRAMES: usize = 32;
/// An hour, at 60 ticks a second.
const MOST_STEPS: usize = 216_000;

/// Ticks that can be run again: those of a [`Timeline`], or of a replay. It is not for a game to implement.
pub trait Past {
    /// The boundaries that it has.
    fn ticks(&self) -> RangeInclusive<u64>;

    /// A simulation of its own at a boundary up to `tick`, and as near to that as can be had without
    /// running any.
    #[doc(hidden)]
    fn keyframe(&mut self, tick: u64) -> Result<Simulation>;

    /// Runs the latest of those on by one tick, or by a skip that goes no further than `end`.
    #[doc(hidden)]
    fn step(&mut self, simulation: &mut Simulation, end: u64) -> Result;

    /// What the tick of this number changed. The state before it is on the left.
    fn changes(&mut self, tick: u64) -> Result<Diff> {
        check_reach(self.ticks(), tick.saturating_add(1))?;
        let mut simulation = run_to(self, tick)?;
        let before = simulation.snapshot();
        self.step(&mut simulation, tick + 1)?;
        before.diff(&simulation.snapshot())
    }
}

fn run_to(past: &mut (impl Past + ?Sized), tick: u64) -> Result<Simulation> {
    let mut simulation = past.keyframe(tick)?;
    while simulation.tick() < tick {
        past.step(&mut simulation, tick)?;
    }
    Ok(simulation)
}

fn check_reach(ticks: RangeInclusive<u64>, tick: u64) -> Result {
    match (ticks.contains(&tick), ticks.into_inner()) {
        (true, _) => Ok(()),
        (_, (first, last)) => {
            Err(error!(OutOfReach, "there is no tick {tick}: there are ticks {first} to {last}"))
        }
    }
}

/// Remembers a simulation's run, far beyond its history: every journal for 216,000 steps, and 32
/// snapshots, which are closest together around the present.
///
/// ```
/// # use tickwright_core::*;
/// # #[derive(State, Clone)] struct Age(u32);
/// fn grow(mut age: ResMut<Age>) {
///     age.0 += 1;
/// }
///
/// let mut sim = Simulation::new("tree", TickRate::hz(60), Rules::new().resource(Age(0)).system(grow))?;
/// let mut timeline = Timeline::new(&mut sim);
/// sim.run_ticks(1000)?;
///
/// timeline.seek(&mut sim, 250)?;
/// assert_eq!(sim.world().resource::<Age>()?.0, 250);
/// let change = Search::new(FieldPath::resource("Age"), 250).finish(&mut timeline)?.unwrap();
/// assert_eq!((change.tick, change.system.as_deref()), (249, Some("grow")));
/// # Ok::<(), Error>(())
/// ```
pub struct Timeline {
    record: Arc<Mutex<Record>>,
    setup: Setup,
}

struct Record {
    /// The first is where the steps start.
    keyframes: BTreeMap<u64, Snapshot>,
    steps: VecDeque<(Range<u64>, Journal)>,
    steps_since_keyframe: usize,
}

impl Timeline {
    /// Starts watching a simulation.
    pub fn new(simulation: &mut Simulation) -> Self {
        let mut record =
            Record { keyframes: BTreeMap::new(), steps: VecDeque::new(), steps_since_keyframe: 0 };
        record.keep(simulation.snapshot());
        let record = Arc::new(Mutex::new(record));
        simulation.watch(&record);
        Self { record, setup: Setup::exactly_like(simulation) }
    }

    /// Whether this is the simulation that it watches. One that has been replaced is not.
    pub fn is_watching(&self, simulation: &Simulation) -> bool {
        simulation.is_watched_by(&self.record)
    }

    /// Takes the simulation to where so many ticks are complete, in either direction. The ticks on the
    /// way are not heard, and edits that no tick has taken yet are dropped.
    ///
    /// The later ticks are remembered until the simulation plays on, and so makes others.
    pub fn seek(&mut self, simulation: &mut Simulation, tick: u64) -> Result {
        if !self.is_watching(simulation) {
            return Err(error!(Argument, "the timeline is of another simulation"));
        }
        let mut arrived = self.keyframe(tick)?;
        while arrived.tick() < tick {
            // A keyframe at half of each distance makes stepping back cheap on average.
            let stop = tick - (tick - arrived.tick()) / 2;
            while arrived.tick() < stop {
                self.step(&mut arrived, stop)?;
            }
            self.record().keep(arrived.snapshot());
        }
        simulation.jump_to(arrived)
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Past for Timeline {
    fn ticks(&self) -> RangeInclusive<u64> {
        self.record().ticks()
    }

    fn keyframe(&mut self, tick: u64) -> Result<Simulation> {
        let record = self.record();
        check_reach(record.ticks(), tick)?;
        let (_, keyframe) = record.keyframes.range(..=tick).next_back().expect("it is in reach");
        self.setup.clone().restore(keyframe)
    }

    fn step(&mut self, simulation: &mut Simulation, end: u64) -> Result {
        let (record, now) = (self.record(), simulation.tick());
        check_reach(record.ticks(), now)?;
        check_reach(record.ticks(), now + 1)?;
        let (ticks, journal) =
            &record.steps[record.steps.partition_point(|(ticks, _)| ticks.end <= now)];
        if ticks.start == now {
            simulation.submit(journal)?;
        }
        match simulation.step(ticks.end.min(end).saturating_sub(now).max(1)) {
            // A tick stands though its handlers fail, and did the first time.
            Err(error) if error.kind() != ErrorKind::Handlers => Err(error),
            _ if simulation.tick() > now => Ok(()),
            _ => Err(error!(Desync, "run again, the game is over at tick {now}; try check mode")),
        }
    }
}

impl Record {
    fn ticks(&self) -> RangeInclusive<u64> {
        let first = *self.keyframes.keys().next().expect("there is always a keyframe");
        first..=self.steps.back().map_or(first, |(ticks, _)| ticks.end)
    }

    /// Adds a keyframe. To make room, it drops the one that leaves the least gap for its distance.
    fn keep(&mut self, mut keyframe: Snapshot) {
        let now = keyframe.tick();
        keyframe.drop_pending();
        self.keyframes.insert(now, keyframe);
        if self.keyframes.len() > MOST_KEYFRAMES {
            let ticks: Vec<_> = self.keyframes.keys().copied().collect();
            let loss = |[before, own, after]: &[u64; 3]| {
                (u128::from(after - before) << 32) / (u128::from(own.abs_diff(now)) + 1)
            };
            let spare =
                ticks.array_windows().filter(|[_, own, _]| *own != now).min_by_key(|own| loss(own));
            self.keyframes.remove(&spare.expect("there are more than three")[1]);
        }
    }

    /// Forgets what follows a boundary. Going back into a skip only shortens it.
    fn cut(&mut self, tick: u64) {
        while self.steps.pop_back_if(|(ticks, _)| ticks.start >= tick).is_some() {}
        self.steps.back_mut().into_iter().for_each(|(ticks, _)| ticks.end = tick);
        while self.keyframes.last_key_value().is_some_and(|(own, _)| *own > tick) {
            self.keyframes.pop_last();
        }
    }

    /// Forgets the oldest steps, if there are too many.
    fn trim(&mut self, newest: Snapshot) {
        self.keep(newest);
        while self.steps.len() > MOST_STEPS {
            self.keyframes.pop_first();
            let first = *self.ticks().start();
            while self.steps.pop_front_if(|(ticks, _)| ticks.end <= first).is_some() {}
        }
    }
}

impl Probe for Record {
    fn sealed(&mut self, step: &mut Step<'_>) {
        self.cut(step.ticks().start);
        // With none left, the simulation has been rewound to before it was watched.
        if self.keyframes.is_empty() {
            return self.keep(step.snapshot());
        }
        self.steps.push_back((step.ticks(), step.journal().clone()));
        self.steps_since_keyframe = (self.steps_since_keyframe + 1) % KEYFRAME_STEPS;
        if self.steps_since_keyframe == 0 {
            self.trim(step.snapshot());
        }
    }
}
