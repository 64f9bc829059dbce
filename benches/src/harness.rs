//! Runs the contenders of a row side by side, and checks that they did the same work.

use std::fmt;
use std::time::{Duration, Instant};

use crate::{allocator, report};

/// One implementation of a row's work.
pub trait Contender {
    /// What the report calls it.
    fn name(&self) -> &'static str;

    /// Puts back what a run uses up. Called before every run, and not timed.
    fn prepare(&mut self) {}

    /// Does the work once.
    fn run(&mut self);

    /// A checksum of the results that does not depend on iteration order. Called once, after the
    /// last run, and not timed.
    fn outcome(&mut self) -> u64;

    /// What it has measured by itself, in a row that leaves that to it.
    fn figure(&self) -> f64 {
        unreachable!("{} measures nothing by itself", self.name())
    }
}

/// A contender that did its work, and measured it, as it was built.
pub struct Figure {
    pub name: &'static str,
    pub value: f64,
    pub outcome: u64,
}

impl Contender for Figure {
    fn name(&self) -> &'static str {
        self.name
    }

    fn run(&mut self) {}

    fn outcome(&mut self) -> u64 {
        self.outcome
    }

    fn figure(&self) -> f64 {
        self.value
    }
}

/// Makes a contender that is ready to run.
pub type Build = fn() -> Box<dyn Contender>;

/// One benchmark.
pub struct Row {
    pub name: &'static str,
    /// The highest acceptable ratio of ours to the best reference.
    pub target: f64,
    pub measure: Measure,
    pub outcomes: Outcomes,
    pub ours: Build,
    pub references: &'static [Build],
}

/// What is measured, and so the unit.
#[derive(Clone, Copy)]
pub enum Measure {
    /// Nanoseconds for a run: the median of `samples`, each the mean of `batch` runs.
    Time {
        samples: usize,
        batch: u32,
    },
    /// Bytes that a contender holds once it has been built and has run once.
    Bytes,
    /// The most bytes that a run needs at once, beyond those that the contender held before it.
    PeakBytes,
    /// Nanoseconds or bytes, as each [`Figure`] has them.
    OwnTime,
    OwnBytes,
}

/// Whether the sides of a row compute the same thing.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcomes {
    Agree,
    Differ,
}

/// What one contender measured and computed.
#[derive(Clone, Copy)]
pub struct Score {
    pub name: &'static str,
    pub value: f64,
    outcome: u64,
}

/// Ours against the best reference.
pub struct Comparison<'a> {
    pub row: &'a Row,
    pub ours: Score,
    pub reference: Score,
}

impl Comparison<'_> {
    pub fn ratio(&self) -> f64 {
        self.ours.value / self.reference.value
    }
}

/// Contenders that should have computed the same thing did not.
pub struct Disagreement {
    row: &'static str,
    scores: Vec<Score>,
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the contenders of `{}` did not do the same work; their outcomes are", self.row)?;
        self.scores.iter().try_for_each(|s| write!(f, "\n  {:016x} {}", s.outcome, s.name))
    }
}

/// Measures every contender of a row.
pub fn compare(row: &Row) -> Result<Comparison<'_>, Disagreement> {
    eprintln!("{}", row.name);
    let builds = [&row.ours].into_iter().chain(row.references);
    let scores = match row.measure {
        Measure::Time { samples, batch } => {
            time_interleaved(builds.map(|build| build()).collect(), samples, batch)
        }
        Measure::Bytes => builds.copied().map(weigh).collect(),
        Measure::PeakBytes => builds.copied().map(weigh_run).collect(),
        Measure::OwnTime | Measure::OwnBytes => builds.copied().map(ask).collect(),
    };
    for score in &scores {
        eprintln!("  {:>10}  {}", report::readable(score.value, row.measure), score.name);
    }

    let agree = scores.windows(2).all(|pair| pair[0].outcome == pair[1].outcome);
    if row.outcomes == Outcomes::Agree && !agree {
        return Err(Disagreement { row: row.name, scores });
    }
    let best = scores[1..].iter().min_by(|a, b| a.value.total_cmp(&b.value));
    Ok(Comparison { row, ours: scores[0], reference: *best.expect("a row has a reference") })
}

/// Contenders take turns, so that a busy spell on the machine falls on all of them.
fn time_interleaved(
    mut contenders: Vec<Box<dyn Contender>>,
    samples: usize,
    batch: u32,
) -> Vec<Score> {
    let mut times = vec![Vec::with_capacity(samples); contenders.len()];
    for _ in 0..samples {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            // The previous contender has just filled the cache with its own data.
            let _warm_up = time_run(contender.as_mut());
            let total: Duration = (0..batch).map(|_| time_run(contender.as_mut())).sum();
            times.push(total / batch);
        }
    }
    let medians = times.into_iter().map(|mut times| {
        times.sort_unstable();
        times[samples / 2].as_nanos() as f64
    });
    contenders.into_iter().zip(medians).map(|(contender, ns)| score(contender, ns)).collect()
}

fn time_run(contender: &mut dyn Contender) -> Duration {
    contender.prepare();
    let start = Instant::now();
    contender.run();
    start.elapsed()
}

fn weigh(build: Build) -> Score {
    let (contender, bytes) = allocator::count_held_bytes(|| {
        let mut contender = build();
        contender.prepare();
        contender.run();
        contender
    });
    score(contender, bytes as f64)
}

fn weigh_run(build: Build) -> Score {
    let mut contender = build();
    contender.prepare();
    let bytes = allocator::count_peak_bytes(|| contender.run());
    score(contender, bytes as f64)
}

fn ask(build: Build) -> Score {
    let contender = build();
    let figure = contender.figure();
    score(contender, figure)
}

fn score(mut contender: Box<dyn Contender>, value: f64) -> Score {
    Score { name: contender.name(), value, outcome: contender.outcome() }
}
