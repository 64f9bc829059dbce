//! Going back, going forward again, and what follows a failed tick.

use std::collections::VecDeque;
use std::mem::replace;

use super::Simulation;
use crate::error::error;
use crate::journal::Journal;
use crate::{Command, Error, Result};

/// The ticks that a rewind undid.
#[derive(Default)]
pub struct Future {
    /// The boundary that the simulation had reached.
    end: u64,
    /// In order of tick. A tick without one had an empty journal. One at `end` is for a tick that
    /// had yet to run.
    journals: VecDeque<(u64, Journal)>,
    spare: Vec<Journal>,
}

impl Future {
    pub fn clear(&mut self) {
        self.end = 0;
        while let Some((_, journal)) = self.journals.pop_front() {
            self.recycle(journal);
        }
    }

    fn has_edits(&self, tick: u64) -> bool {
        self.journals.front().is_some_and(|(own, journal)| *own == tick && journal.has_edits())
    }

    /// Takes the journal of a tick before all that are here, and leaves an empty one in its place.
    fn prepend(&mut self, tick: u64, journal: &mut Journal) {
        if !journal.is_empty() {
            self.journals
                .push_front((tick, replace(journal, self.spare.pop().unwrap_or_default())));
        }
    }

    fn recycle(&mut self, mut journal: Journal) {
        journal.clear();
        self.spare.push(journal);
    }
}

/// Why a simulation will not step.
pub struct Halt {
    pub error: Error,
    /// The command whose handling failed, and its place in the tick's journal.
    pub command: Option<(usize, Command)>,
}

/// Rewinding.
impl Simulation {
    /// The earliest tick that [`rewind_to`](Self::rewind_to) reaches.
    pub fn oldest_tick(&self) -> u64 {
        self.history.oldest_tick()
    }

    /// The tick that [`rerun_to`](Self::rerun_to) reaches: where the simulation was before it was
    /// rewound, or else where it is.
    pub fn latest_tick(&self) -> u64 {
        self.future.end.max(self.tick())
    }

    /// Goes back, in place, to when this many ticks were complete, before any edits made since.
    ///
    /// From there, either [`rerun_to`](Self::rerun_to) with the journals of the undone ticks,
    /// [corrected](Self::undone_journal) or not, or play on and so drop them.
    pub fn rewind_to(&mut self, tick: u64) -> Result {
        let (oldest, now) = (self.oldest_tick(), self.tick());
        if !self.history.is_on() {
            return Err(error!(OutOfReach, "cannot rewind to tick {tick}: history is off"));
        }
        if !(oldest..=now).contains(&tick) {
            return Err(error!(
                OutOfReach,
                "cannot rewind to tick {tick}: history has ticks {oldest} to {now}"
            ));
        }
        if self.history.prediction().is_some_and(|base| tick < base.tick) {
            self.end_prediction()?;
        }
        if !self.pending.is_empty() || self.edited {
            // What is pending and what was undone for the same tick become one journal.
            self.resubmit()?;
            self.pending.edits = self.edits();
        }
        self.halt = None;
        self.metrics.rewinds += 1;
        self.event_log.undo_from(tick);
        if self.history.prediction().is_none() {
            self.history.note_rewind(tick);
        }
        self.go_back(tick).map(|()| self.tell_rewound())
    }

    /// Runs undone ticks again, each with its journal, until this many are complete or the game ends.
    ///
    /// Edits, commands and inputs from since the rewind are added to the first of them. On reaching
    /// [`latest_tick`](Self::latest_tick), whatever was pending there is pending again.
    pub fn rerun_to(&mut self, tick: u64) -> Result {
        self.check_running()?;
        let (now, latest) = (self.tick(), self.latest_tick());
        if !(now..=latest).contains(&tick) {
            return Err(error!(
                OutOfReach,
                "cannot re-run to tick {tick}: only ticks {now} to {latest} can be"
            ));
        }
        self.run(|sim| {
            let outcome = sim.replay(tick, true);
            let is_back = sim.tick() == latest && sim.halt.is_none();
            outcome.and(if is_back { sim.resubmit() } else { Ok(()) })
        })
    }

    /// The journal of an undone tick, to be corrected before it is run again.
    pub fn undone_journal(&mut self, tick: u64) -> Option<&mut Journal> {
        let is_failed = self.halt.is_some() && tick == self.tick();
        if !(self.tick()..self.future.end).contains(&tick) && !is_failed {
            return None;
        }
        let Future { journals, spare, .. } = &mut self.future;
        let at = journals.partition_point(|(own, _)| *own < tick);
        if journals.get(at).is_none_or(|(own, _)| *own != tick) {
            journals.insert(at, (tick, spare.pop().unwrap_or_default()));
        }
        Some(&mut journals[at].1)
    }

    /// The error of the tick that failed, for as long as the simulation refuses to step.
    pub fn failure(&self) -> Option<&Error> {
        self.halt.as_ref().map(|halt| &halt.error)
    }

    /// The same, if the tick could not be undone and so left the world half written.
    pub(crate) fn torn_by(&self) -> Option<&Error> {
        self.failure().filter(|_| !self.history.is_on())
    }

    /// Lets a simulation step again after a failed tick, from the boundary before it.
    ///
    /// The tick's edits, commands and inputs are pending again, except a command whose handling was
    /// what failed. To be rid of them all, rewind to the present tick instead. With history off
    /// the failed tick could not be undone, and the simulation can only be replaced.
    ///
    /// To take back a press that made it fail, first set the input in the [undone journal](Self::undone_journal).
    /// To put the world right, edit it after this call: the tick's own edits are made again here,
    /// over any made while it was halted.
    pub fn resume(&mut self) -> Result {
        if !self.history.is_on() {
            return self.check_running();
        }
        let Some(Halt { command, .. }) = self.halt.take() else { return Ok(()) };
        let now = self.tick();
        if let Some((_, journal)) =
            self.future.journals.front_mut().filter(|(tick, _)| *tick == now)
            && let Some((place, command)) = command
            && let Some(at) = journal.find_again(place, &command)
        {
            journal.commands.remove(at);
        }
        self.resubmit()
    }

    pub(crate) fn check_running(&self) -> Result {
        let Some(Halt { error, .. }) = &self.halt else { return Ok(()) };
        let remedy = match self.history.is_on() {
            true => "resume it, rewind it or replace it",
            false => "with history off it can only be replaced",
        };
        Err(error!(Halted, "the simulation halted when a tick failed; {remedy}")
            .caused_by(vec![error.clone()]))
    }

    /// Undoes a tick that did not finish, if there is history to do it with, and gives its error.
    /// `command` is the place of the command whose handling failed.
    pub(super) fn fail(&mut self, error: Error, command: Option<usize>) -> Error {
        let error = error.during(self.name(), self.tick());
        let command = command.map(|place| (place, self.pending.commands[place].clone()));
        if self.history.is_on() {
            // If getting back fails as well, the first error is still the one that explains it.
            _ = self.go_back(self.tick());
        }
        self.world.abandon_tick();
        self.halt = Some(Halt { error: error.clone(), command });
        error
    }

    pub(super) fn go_back(&mut self, tick: u64) -> Result {
        let now = self.tick();
        self.future.end = self.latest_tick();
        self.future.prepend(now, &mut self.pending);
        self.edited = false;
        let detour = self.history.detour(&self.world, tick);
        let undone = |tick, journal: &mut Journal| self.future.prepend(tick, journal);
        self.history.unwind(&mut self.world, detour.unwrap_or(tick), undone);
        let is_at_base = self.history.prediction().is_some_and(|base| base.tick == self.tick());
        if is_at_base && self.world.tick.is_predicted {
            self.start_from_base()?;
        }
        if detour.is_some() {
            let probes = std::mem::take(&mut self.probes);
            let outcome = self.replay(tick, false);
            self.probes = probes;
            outcome?;
            // The next rewind is likely to be to about here again.
            self.history.keep_keyframe(&self.world);
        }
        Ok(())
    }

    pub(super) fn replay(&mut self, end: u64, aloud: bool) -> Result {
        while self.tick() < end {
            // Only an edit can give a game that is over a new phase.
            if self.is_over() && !self.future.has_edits(self.tick()) {
                break;
            }
            self.resubmit()?;
            if self.is_over() {
                self.pending.edits = self.edits();
                return self.go_back(self.tick());
            }
            let next_journal = self.future.journals.front().map_or(end, |(tick, _)| *tick);
            self.run_step(next_journal.min(end), aloud)?;
        }
        Ok(())
    }

    /// Makes the undone journal of the next tick, if there is one, pending again.
    pub(super) fn resubmit(&mut self) -> Result {
        let now = self.tick();
        let Some((_, journal)) = self.future.journals.pop_front_if(|(tick, _)| *tick == now) else {
            return Ok(());
        };
        let outcome = self.submit(&journal);
        match outcome {
            Ok(()) => self.future.recycle(journal),
            Err(_) => self.future.journals.push_front((now, journal)),
        }
        outcome
    }
}
