//! Making sure that a trial which gave another result is the reason for it.
//!
//! A system that takes the first of two keys of a `HashMap` gives the plain run's result every other
//! time. So it can pass a rewind by luck, and then fail a trial that has nothing to do with it.

use super::Checker;
use super::finding::Trial;
use super::run::{Manner, Run};
use crate::error::Result;
use crate::journal::Journal;
use crate::simulation::Simulation;

/// How often a tick has to give one result for that to count as no luck. This is paid once, for a
/// finding.
const REPEATS: usize = 64;

/// A trial that gave another result than the plain run.
pub struct Disagreement {
    pub trial: Trial,
    pub run: Run,
}

/// The tick in question.
pub struct Case<'a> {
    pub tick: u64,
    pub journal: &'a Journal,
    pub plain: &'a Run,
}

impl Checker {
    /// The simplest trial that shows the fault. `tried` is where the one that found it ran, unless
    /// that is the plain simulation.
    pub(super) fn true_cause(
        &mut self,
        found: Disagreement,
        tried: Option<Simulation>,
        case: &Case<'_>,
    ) -> Result<Disagreement> {
        if found.trial == Trial::Rewind {
            return Ok(found);
        }
        if let Some(run) = case.stray(&mut self.plain, Manner::Plain, case.plain)? {
            return Ok(Disagreement { trial: Trial::Rewind, run });
        }
        let (mut found, mut tried) = (found, tried);
        // Another simulation has memos of its own, and so has been tried in two ways at once.
        if matches!(found.trial, Trial::Load | Trial::Threads)
            && let Some(run) = case.stray(&mut self.plain, Manner::Forgetful, case.plain)?
        {
            found = Disagreement { trial: Trial::Derived, run };
            tried = None;
        }
        let is_genuine = match found.trial {
            // A race need not repeat, but it does need threads.
            Trial::Threads => found.run.used_threads,
            trial => {
                let sim = tried.as_mut().unwrap_or(&mut self.plain);
                case.stray(sim, trial.manner(), &found.run)?.is_none()
            }
        };
        if !is_genuine {
            found.trial = Trial::Rewind;
        }
        Ok(found)
    }
}

impl Case<'_> {
    /// Runs the tick over and over, until it gives another result than it did in `usual`.
    fn stray(&self, sim: &mut Simulation, manner: Manner, usual: &Run) -> Result<Option<Run>> {
        for _ in 0..REPEATS {
            let run = Run::again(sim, self.tick, self.journal, manner)?;
            if !run.agrees_with(usual) {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }
}

impl Trial {
    pub(super) fn manner(self) -> Manner {
        match self {
            Self::Idle => Manner::Restless,
            Self::Derived => Manner::Forgetful,
            _ => Manner::Plain,
        }
    }
}
