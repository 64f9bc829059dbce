//! Finding which command or input made a tick fail, so that a server can go on without it.
//!
//! A system may fail long after it has read a command, and one that has a command in hand may be
//! failing for another. So the tick is tried with only the first so many of its arrivals, which are its
//! commands and then its inputs. The culprit is the one with which it begins to fail.
//!
//! If it fails with none of them, the commands of the ticks just before are searched in the same way:
//! what one left in the world, or an event that it sent, may only now have been read.

use std::ops::Range;

use super::Simulation;
use super::tick::Report;
use crate::journal::{Journal, SeatInputs};
use crate::{Command, Error, Result, Seat};

/// What [`Simulation::resume_without_culprit`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Blame {
    /// What made the tick fail.
    pub culprit: Culprit,
    /// The error that the culprit causes.
    pub error: Error,
}

/// What made a tick fail.
#[derive(Debug)]
#[non_exhaustive]
pub enum Culprit {
    /// The command that was in this place among the tick's.
    Command(usize),
    /// This seat's input.
    Input(Seat),
    /// A command of an earlier tick, and then those that had to go with it. The simulation has been
    /// rewound, and run again without them.
    Earlier(Vec<Command>),
}

/// How many ticks back a culprit is looked for, if the history has so many.
const TICKS_SEARCHED: u64 = 32;

#[derive(Default)]
struct Arrivals {
    commands: Vec<Command>,
    inputs: SeatInputs,
}

impl Arrivals {
    fn len(&self) -> usize {
        self.commands.len() + self.inputs.len()
    }
}

/// Failed ticks, for a [network driver](crate::netcode).
impl Simulation {
    /// Finds the command or input that made the last tick fail, and [resumes](Self::resume) without it.
    /// The tick has then yet to run, and may fail again for another culprit.
    ///
    /// The search tries the tick several times, unheard. It gives `None` if no tick has failed, or if the
    /// tick fails whatever the players send, in which case the simulation stays halted.
    /// [`run_journal`](Self::run_journal) forgets a tick that fails, so run ticks for this with
    /// [`submit`](Self::submit) and [`step`](Self::step).
    pub fn resume_without_culprit(&mut self) -> Result<Option<Blame>> {
        let Some(halt) = &mut self.halt else { return Ok(None) };
        let first_error = halt.error.clone();
        // `resume` would drop the command that was in hand, which may be innocent.
        let handled = halt.command.take();
        self.resume()?;
        let in_hand = handled.and_then(|(place, command)| self.pending.find_again(place, &command));

        let arrivals = Arrivals {
            commands: std::mem::take(&mut self.pending.commands),
            inputs: std::mem::take(&mut self.pending.inputs),
        };
        let found = search_arrivals(self, &arrivals, in_hand)?;
        let found_earlier = if found.is_none() { search_earlier_ticks(self)? } else { None };
        self.pending.commands = arrivals.commands;
        self.pending.inputs = arrivals.inputs;

        if let Some((suspects, error)) = found_earlier {
            let culprit = Culprit::Earlier(undo(self, &suspects)?);
            return Ok(Some(Blame { culprit, error }));
        }
        if let Some((place, error)) = found {
            return Ok(Some(Blame { culprit: self.remove_arrival(place), error }));
        }
        if let Some(place) = in_hand {
            return Ok(Some(Blame { culprit: self.remove_arrival(place), error: first_error }));
        }
        self.fail(first_error, None);
        Ok(None)
    }

    /// Takes one arrival out of what is pending. The commands are counted first, and then the inputs.
    fn remove_arrival(&mut self, place: usize) -> Culprit {
        let command_count = self.pending.commands.len();
        if place < command_count {
            self.pending.commands.remove(place);
            return Culprit::Command(place);
        }
        let (seat, _) = self.pending.inputs.remove(place - command_count);
        Culprit::Input(seat)
    }
}

/// Gives the culprit's place among the arrivals.
fn search_arrivals(
    sim: &mut Simulation,
    arrivals: &Arrivals,
    in_hand: Option<usize>,
) -> Result<Option<(usize, Error)>> {
    if arrivals.len() == 0 {
        return Ok(None);
    }
    // The likely answers take fewer tries: the command that was in hand, or else no arrival at all.
    let likely = in_hand.map_or(0..1, |place| place..place + 2);
    bisect(arrivals.len(), likely, |count| rehearse(sim, arrivals, count))
}

/// Finds the place of the suspect with which a trial begins to fail, and gives that with the error.
/// A trial is given how many of the suspects to keep. The `likely` counts are tried first.
fn bisect(
    suspects: usize,
    mut likely: Range<usize>,
    mut trial: impl FnMut(usize) -> Result<Option<Error>>,
) -> Result<Option<(usize, Error)>> {
    // The counts that may be the least to fail.
    let mut untried = 0..suspects + 1;
    let mut failure = None;
    while !untried.is_empty() {
        let middle = untried.start.midpoint(untried.end);
        let count = likely.find(|count| untried.contains(count)).unwrap_or(middle);
        match trial(count)? {
            Some(error) => {
                untried.end = count;
                failure = Some(error);
            }
            None => untried.start = count + 1,
        }
    }
    Ok(untried.end.checked_sub(1).zip(failure))
}

/// Where a command is in the history.
#[derive(Clone, Copy)]
struct Suspect {
    tick: u64,
    place: usize,
    seat: Option<Seat>,
}

/// The latest ticks, as they were run.
struct Recent {
    ticks: Range<u64>,
    journals: Vec<(u64, Journal)>,
    /// The game's commands that came from a seat, in order.
    suspects: Vec<Suspect>,
}

impl Recent {
    fn of(sim: &Simulation) -> Self {
        let ticks = sim.oldest_tick().max(sim.tick().saturating_sub(TICKS_SEARCHED))..sim.tick();
        let journal = |tick| Some((tick, sim.journal(tick)?.clone()));
        let journals: Vec<_> = ticks.clone().filter_map(journal).collect();
        let mut suspects = Vec::new();
        for (tick, journal) in &journals {
            let commands = journal.commands.iter().enumerate();
            let own = commands.filter(|(_, command)| command.is_from_a_player());
            suspects.extend(own.map(|(place, own)| Suspect {
                tick: *tick,
                place,
                seat: own.seat(),
            }));
        }
        Self { ticks, journals, suspects }
    }

    /// Runs them again in silence, without some of the suspects.
    fn rerun(&self, sim: &mut Simulation, dropped: &[Suspect]) -> Result {
        sim.halt = None;
        sim.go_back(self.ticks.start)?;
        for (tick, journal) in &self.journals {
            let undone = sim.undone_journal(*tick).expect("it has just been undone");
            undone.clone_from(journal);
            for suspect in dropped.iter().rev().filter(|own| own.tick == *tick) {
                undone.commands.remove(suspect.place);
            }
        }
        sim.replay(self.ticks.end, false)?;
        sim.resubmit()
    }

    /// The culprit's seat loses its later commands too, so one seat costs one search however many it
    /// has sent. If another's cannot run without them, all the later ones go: the search has tried that.
    fn to_drop(&self, sim: &mut Simulation, culprit: usize) -> Vec<Suspect> {
        let later = &self.suspects[culprit..];
        let own: Vec<_> = later.iter().copied().filter(|own| own.seat == later[0].seat).collect();
        if self.rerun(sim, &own).is_ok() { own } else { later.to_vec() }
    }
}

/// Gives the culprit, and after it what has to go with it. It leaves the simulation as it was, and no
/// probe hears of the trials.
fn search_earlier_ticks(sim: &mut Simulation) -> Result<Option<(Vec<Suspect>, Error)>> {
    let recent = Recent::of(sim);
    if recent.suspects.is_empty() {
        return Ok(None);
    }
    let probes = std::mem::take(&mut sim.probes);
    let trial = |count| match recent.rerun(sim, &recent.suspects[count..]) {
        Ok(()) if sim.is_over() => Ok(None),
        Ok(()) => rehearse(sim, &Arrivals::default(), 0),
        Err(error) => Ok(Some(error)),
    };
    let found = bisect(recent.suspects.len(), 0..1, trial);
    let found = found.map(|found| found.map(|(nth, error)| (recent.to_drop(sim, nth), error)));
    let restored = recent.rerun(sim, &[]);
    sim.probes = probes;
    restored.and(found)
}

/// Takes commands out of the past, and comes back to the present, unless the game now ends before it.
fn undo(sim: &mut Simulation, suspects: &[Suspect]) -> Result<Vec<Command>> {
    let now = sim.tick();
    sim.rewind_to(suspects[0].tick)?;
    let mut commands = Vec::new();
    for Suspect { tick, place, .. } in suspects.iter().rev() {
        let journal = sim.undone_journal(*tick).expect("it has just been undone");
        commands.push(journal.commands.remove(*place));
    }
    commands.reverse();
    sim.rerun_to(now)?;
    Ok(commands)
}

/// Runs the next tick with the first so many arrivals and undoes it. It gives the error, if it failed.
fn rehearse(sim: &mut Simulation, arrivals: &Arrivals, count: usize) -> Result<Option<Error>> {
    let commands = count.min(arrivals.commands.len());
    sim.pending.commands = arrivals.commands[..commands].to_vec();
    sim.pending.inputs = arrivals.inputs[..count - commands].to_vec();
    if sim.pending.has_edits() {
        sim.world.store.compact();
    }
    let book = sim.world.book.clone();
    let outcome = sim.run_rules(&book, &mut Report::default());
    let has_failed = outcome.is_err();
    let error = sim.fail(outcome.err().unwrap_or_else(|| "it was only a trial".into()), None);
    sim.resume()?;
    Ok(has_failed.then_some(error))
}
