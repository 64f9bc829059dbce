//! Finding which command or input made a tick fail, so that a server can go on without it.
//!
//! A system may fail long after it has read a command, and one that has a command in hand may be
//! failing for another. So the tick is tried with only the first so many of its arrivals, which are its
//! commands and then its inputs. The culprit is the one with which it begins to fail.

use super::Simulation;
use super::tick::Report;
use crate::replica::SeatInputs;
use crate::{Command, Error, Result, Seat};

/// What made a tick fail.
pub enum Culprit {
    /// The command in this place.
    Command(usize),
    /// This seat's input.
    Input(Seat),
}

struct Arrivals {
    commands: Vec<Command>,
    inputs: SeatInputs,
}

impl Arrivals {
    fn len(&self) -> usize {
        self.commands.len() + self.inputs.len()
    }
}

/// Resumes after a failed tick without its culprit, and gives that with the error that it causes.
/// If the tick fails whatever arrives, the simulation stays halted.
pub fn resume_without_culprit(sim: &mut Simulation) -> Result<Option<(Culprit, Error)>> {
    let Some(halt) = &mut sim.halt else { return Ok(None) };
    let error = halt.error.clone();
    let in_hand = halt.command.take().map(|(place, _)| place);
    sim.resume()?;

    let arrivals = Arrivals {
        commands: std::mem::take(&mut sim.pending.commands),
        inputs: std::mem::take(&mut sim.pending.inputs),
    };
    let found = search(sim, &arrivals, in_hand)?;
    sim.pending.commands = arrivals.commands;
    sim.pending.inputs = arrivals.inputs;

    let Some((place, error)) = found.or(in_hand.map(|place| (place, error.clone()))) else {
        sim.fail(error, None);
        return Ok(None);
    };
    let culprit = match place.checked_sub(sim.pending.commands.len()) {
        Some(nth) => Culprit::Input(sim.pending.inputs.remove(nth).0),
        None => {
            sim.pending.commands.remove(place);
            Culprit::Command(place)
        }
    };
    Ok(Some((culprit, error)))
}

/// Bisects, and gives the culprit's place among the arrivals.
fn search(
    sim: &mut Simulation,
    arrivals: &Arrivals,
    in_hand: Option<usize>,
) -> Result<Option<(usize, Error)>> {
    if arrivals.len() == 0 {
        return Ok(None);
    }
    // The counts of arrivals that may be the least to fail. One more than there are is never tried.
    let mut untried = 0..arrivals.len() + 1;
    let mut failure = None;
    // The likely answers take fewer tries: the command that was in hand, or else no arrival at all.
    let mut likely = in_hand.map_or(0..1, |place| place..place + 2);
    while !untried.is_empty() {
        let middle = untried.start.midpoint(untried.end);
        let count = likely.find(|count| untried.contains(count)).unwrap_or(middle);
        match rehearse(sim, arrivals, count)? {
            Some(error) => {
                untried.end = count;
                failure = Some(error);
            }
            None => untried.start = count + 1,
        }
    }
    Ok(untried.end.checked_sub(1).zip(failure))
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
