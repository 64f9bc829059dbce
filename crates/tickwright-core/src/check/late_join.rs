//! The trial in a fresh process: what a player who joins late would come to.
//!
//! A static that is set once gives every run in one process the same result. Only a process that has
//! not run the earlier ticks can show it.

use super::Checker;
use super::explain::explain;
use super::finding::{Finding, Trial};
use super::run::{Account, Manner, Run};
use crate::error::{Error, ErrorKind, Result, error};
use crate::hash::Hash;
use crate::journal::Journal;
use crate::rules::Rules;
use crate::simulation::Setup;
use crate::snapshot::Snapshot;
use crate::state::{Decoder, Field, State};
use crate::time::TickRate;
use crate::world::LevelData;

/// The most places to join at that are spread over a run, besides its start and its last tick.
const MOST_SPREAD: usize = 6;

/// The ticks that have been checked, and some boundaries among them to join at.
#[derive(Default)]
pub struct Logbook {
    ticks: Vec<Checked>,
    /// The boundaries before the first two ticks, since most statics are set in the first.
    early: Vec<Snapshot>,
    /// Those at each multiple of `1 << spacing_log2` ticks after that.
    spread: Vec<Snapshot>,
    spacing_log2: u32,
    latest: Option<Snapshot>,
}

#[derive(State, Clone)]
struct Checked {
    journal: Journal,
    hash: [u8; 16],
}

#[derive(State, Clone)]
struct Question {
    tick_seconds: f64,
    level_data: Option<LevelData>,
    start: Vec<u8>,
    ticks: Vec<Checked>,
}

/// The first tick to give another hash, with each world as a snapshot's bytes.
#[derive(State, Clone)]
struct Divergence {
    tick: u64,
    start: Vec<u8>,
    parts: Vec<(String, Vec<u8>)>,
    end: Vec<u8>,
    failure: Option<Failure>,
}

#[derive(State, Clone)]
struct Failure {
    is_panic: bool,
    system: Option<String>,
    message: String,
}

impl Logbook {
    /// Adds a tick, with the snapshot from before it.
    pub fn add(&mut self, mut before: Snapshot, journal: Journal, hash: Hash) {
        before.drop_pending();
        let ticks_before = self.ticks.len() as u64;
        self.ticks.push(Checked { journal, hash: hash.0.to_le_bytes() });
        self.latest = Some(before.clone());
        if ticks_before < 2 {
            self.early.push(before);
        } else if ticks_before.is_multiple_of(1 << self.spacing_log2) {
            self.spread.push(before);
        }
        if self.spread.len() > MOST_SPREAD {
            self.spacing_log2 += 1;
            let (first, spacing) = (self.early[0].tick(), 1 << self.spacing_log2);
            self.spread.retain(|kept| (kept.tick() - first).is_multiple_of(spacing));
        }
    }

    /// In order.
    fn starts(&self) -> Vec<Snapshot> {
        let all = self.early.iter().chain(&self.spread).chain(&self.latest);
        let mut starts: Vec<_> = all.cloned().collect();
        starts.dedup_by_key(|start| start.tick());
        starts
    }

    fn ticks_from(&self, start: &Snapshot) -> &[Checked] {
        &self.ticks[(start.tick() - self.early[0].tick()) as usize..]
    }
}

/// Late joins.
impl Checker {
    /// Has fresh processes join the ticks that were checked so far, at several places, and play on
    /// to their end. That finds a `OnceLock`, or whatever else remembers a tick outside the world.
    /// The `check` of a game's command line does this.
    ///
    /// `ask` starts a new process of this program, gives it the bytes to pass to
    /// [`join_late`](Self::join_late), and returns what that gave. After a finding it is not called.
    pub fn try_late_joins(
        &mut self,
        mut ask: impl FnMut(&[u8]) -> Result<Vec<u8>>,
    ) -> Result<Option<Finding>> {
        for start in self.logbook.starts() {
            if self.finding.is_some() {
                break;
            }
            let question = Question {
                tick_seconds: self.plain.rate().tick_seconds(),
                level_data: self.setup.rules().level_data().cloned(),
                start: start.to_bytes()?,
                ticks: self.logbook.ticks_from(&start).to_vec(),
            };
            let answer = ask(&question.to_bytes())?;
            if let Some(divergence) = Decoder::whole(&answer, Option::<Divergence>::decode)? {
                self.finding = Some(self.explain_late_join(&start, divergence)?);
            }
        }
        Ok(self.finding.clone())
    }

    /// The other end of [`try_late_joins`](Self::try_late_joins), for a process that has run no tick.
    pub fn join_late(rules: Rules, question: &[u8]) -> Result<Vec<u8>> {
        let Question { tick_seconds, level_data, start, ticks } =
            Decoder::whole(question, Question::decode)?;
        let rules = rules.with_level_data(level_data)?;
        let setup = Setup::new(TickRate::from_tick_seconds(tick_seconds), rules);
        let mut sim = setup.restore(&Snapshot::from_bytes(&start)?)?;
        for Checked { journal, hash } in ticks {
            sim.submit(&journal)?;
            let run = Run::of(&mut sim, Manner::Plain);
            if !run.outcome.as_ref().is_ok_and(|own| own.0.to_le_bytes() == hash) {
                return Ok(Some(Divergence::of(&run.account())?).to_bytes());
            }
        }
        Ok(None::<Divergence>.to_bytes())
    }

    /// Runs up to the tick that diverged, since the plain simulation is long past it.
    fn explain_late_join(&self, start: &Snapshot, divergence: Divergence) -> Result<Finding> {
        let ticks_before = divergence.tick.wrapping_sub(start.tick()) as usize;
        let Some((before, [diverged, ..])) =
            self.logbook.ticks_from(start).split_at_checked(ticks_before)
        else {
            return Err(error!(Data, "the other process tells of a tick that it was not given"));
        };
        let mut sim = self.setup.clone().restore(start)?;
        for Checked { journal, .. } in before {
            sim.submit(journal)?;
            Run::of(&mut sim, Manner::Plain).outcome?;
        }
        sim.submit(&diverged.journal)?;
        let plain = Run::of(&mut sim, Manner::Plain).account();
        explain(&mut sim, Trial::Process, &plain, &divergence.account()?, &diverged.journal)
    }
}

impl Divergence {
    fn of(account: &Account) -> Result<Self> {
        let parts = account.parts.iter().map(|(name, world)| Ok((name.clone(), world.to_bytes()?)));
        let failure = account.failure.as_ref().map(|error| Failure {
            is_panic: error.kind() == ErrorKind::Panic,
            system: error.system().map(str::to_owned),
            message: error.message().to_string(),
        });
        Ok(Self {
            tick: account.start.tick(),
            start: account.start.to_bytes()?,
            parts: parts.collect::<Result<_>>()?,
            end: account.end.to_bytes()?,
            failure,
        })
    }

    fn account(self) -> Result<Account> {
        let parts = self.parts.into_iter();
        let parts = parts.map(|(name, world)| Ok((name, Snapshot::from_bytes(&world)?)));
        Ok(Account {
            start: Snapshot::from_bytes(&self.start)?,
            parts: parts.collect::<Result<_>>()?,
            end: Snapshot::from_bytes(&self.end)?,
            failure: self.failure.map(Failure::into_error),
        })
    }
}

impl Failure {
    fn into_error(self) -> Error {
        let kind = if self.is_panic { ErrorKind::Panic } else { ErrorKind::Game };
        let error = Error::new(kind, self.message);
        match self.system {
            Some(system) => error.by(&system),
            None => error,
        }
    }
}
