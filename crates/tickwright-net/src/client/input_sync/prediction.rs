//! Prediction in input sync: running ahead of the server, on a guess at what each tick's journal will be.
//!
//! The guess has the client's own commands and inputs, which it knows. For each other player it has no
//! commands, and the input that the rules predict from their last. In fair mode the server also passes inputs
//! on as hints, ahead of their ticks, and a hint takes the place of that guess.
//!
//! The guesses are made afresh in each frame. A tick that has been run already stands while its guess is the
//! same, and from the first that has changed, the ticks are rolled back and run again. A region's ticks
//! stand until the next confirmed tick, after which they are all run again anyway.

use std::collections::BTreeMap;

use tickwright_core::netcode::{Packed, SeatInputs};
use tickwright_core::{Journal, Result, Seat, Simulation};

use super::{InputSync, TickResult};
use crate::client::unacked::Unacked;
use crate::limits;
use crate::protocol::InputBatch;

pub struct PredictedTick {
    guess: Guess,
    /// One that simulated only a region has none, and so cannot be kept.
    pub(super) result: Option<TickResult>,
}

/// What a predicted journal is made from.
#[derive(PartialEq)]
struct Guess {
    /// The client's own commands. They are compared by number, since the entities in them can be resolved
    /// only in the world that the tick begins with.
    command_numbers: Vec<u64>,
    /// Everyone's.
    inputs: SeatInputs,
}

/// What is known of the other players' inputs.
#[derive(Default)]
pub struct RemoteInputs {
    /// The real inputs of the last confirmed tick.
    last_confirmed: SeatInputs,
    /// Those of later ticks that the server has passed on, by tick.
    hints: BTreeMap<u64, SeatInputs>,
}

impl RemoteInputs {
    pub fn add_hints(&mut self, batch: InputBatch, confirmed_ticks: u64) {
        let useful_ticks = confirmed_ticks..confirmed_ticks.saturating_add(limits::AHEAD_TICKS);
        for (tick, inputs) in batch.by_tick() {
            if !useful_ticks.contains(&tick) {
                continue;
            }
            // Each hint has all that the server had for the tick, so the longest is the latest.
            let known = self.hints.entry(tick).or_default();
            if inputs.len() > known.len() {
                *known = inputs;
            }
        }
    }

    /// Takes the real inputs of a tick.
    pub fn confirm(&mut self, tick: u64, journal: &Journal) {
        self.last_confirmed.clear();
        self.last_confirmed.extend_from_slice(journal.inputs());
        self.hints.remove(&tick);
    }
}

impl InputSync {
    /// Brings the predicted ticks up to date, and runs more of them until `goal_tick`.
    pub(super) fn predict(
        &mut self,
        sim: &mut Simulation,
        unacked: &Unacked,
        seats: &[Seat],
        goal_tick: u64,
    ) -> Result {
        let last_confirmed = self.remote_inputs.last_confirmed.iter().cloned();
        let mut others: BTreeMap<Seat, Packed> = last_confirmed.collect();
        for (index, tick) in (self.confirmed_ticks..goal_tick).enumerate() {
            // A seat that gave an input is taken to give its stand-in next. The rules would use that
            // anyway, but a right guess is then the very journal that the server sends, and costs no rewind.
            for input in others.values_mut() {
                *input = input.stand_in(sim.world());
            }
            if let Some(hints) = self.remote_inputs.hints.get(&tick) {
                others.extend(hints.iter().cloned());
            }
            // With a region, ticks that have come may be waiting for their time.
            if let Some(journal) = self.queue.journal(index) {
                others = journal.inputs().iter().cloned().collect();
            }
            others.retain(|seat, _| !seats.contains(seat));

            let guess = self.guess(tick, &others, unacked);
            let stands = |earlier: &PredictedTick| self.region.is_some() || earlier.guess == guess;
            if self.predicted.get(index).is_some_and(stands) {
                continue;
            }
            self.roll_back(sim, index)?;
            let commands = unacked.commands.resolve_due(sim.world(), self.epoch, index == 0);
            let journal = Journal::new(commands, guess.inputs.clone());
            let Ok(result) = self.run_guess(sim, journal, seats, goal_tick) else {
                // The real tick may well not fail, so this only ends the prediction.
                self.prediction_failed_at = Some(self.confirmed_ticks);
                break;
            };
            self.predicted.push_back(PredictedTick { guess, result });
        }
        Ok(())
    }

    /// Runs a predicted tick, and gives what came of it if it is one that can be kept.
    fn run_guess(
        &mut self,
        sim: &mut Simulation,
        journal: Journal,
        seats: &[Seat],
        goal_tick: u64,
    ) -> Result<Option<TickResult>> {
        let Some(region) = &mut self.region else {
            return self.run_whole_tick(sim, journal).map(Some);
        };
        if self.predicted.is_empty() {
            region.begin_prediction(sim, seats, goal_tick - self.confirmed_ticks)?;
        }
        self.run_tick(sim, &journal).map(|()| None)
    }

    fn guess(&self, tick: u64, others: &BTreeMap<Seat, Packed>, unacked: &Unacked) -> Guess {
        let commands = unacked.commands.due_at(self.epoch, tick, tick == self.confirmed_ticks);
        let others = others.iter().map(|(seat, input)| (*seat, input.clone()));
        Guess {
            command_numbers: commands.map(|command| command.number).collect(),
            inputs: others.chain(unacked.inputs.at(tick).iter().cloned()).collect(),
        }
    }
}
