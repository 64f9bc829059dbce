//! The client's inputs for the ticks that the server has yet to run.
//!
//! An input is first *staged*: it is the latest that the game has given its seat. When the clock reaches a
//! tick, what is staged is *committed* as that tick's inputs, and never changes again. Committed inputs are
//! sent with each of the next few ticks, and are used each time that their tick is predicted. They are
//! forgotten once the server has run the tick, whether or not they got there in time.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use tickwright_core::netcode::{Packed, SeatInputs};
use tickwright_core::{Field, Result, Seat};

use crate::error::error;
use crate::limits;
use crate::protocol::InputBatch;

#[derive(Default)]
pub struct UnackedInputs {
    staged: BTreeMap<Seat, Packed>,
    /// For a seat with a longer input delay than the others: what it staged, for the ticks to come.
    held_back: BTreeMap<Seat, VecDeque<Option<Packed>>>,
    /// By tick.
    committed: BTreeMap<u64, SeatInputs>,
    /// Each seat's last input among those that have been forgotten.
    last_acked: BTreeMap<Seat, Packed>,
}

/// By how many ticks a seat's inputs are committed late. See `input_delay.rs`.
pub struct Holdback {
    pub seat: Seat,
    pub ticks: u64,
}

impl UnackedInputs {
    pub fn stage(&mut self, seat: Seat, input: &Packed) -> Result {
        let bytes = input.to_bytes().len();
        if bytes > limits::INPUT_BYTES {
            return Err(error!(
                Limit,
                "an input has at most {} bytes over a network, not {bytes}",
                limits::INPUT_BYTES
            ));
        }
        self.staged.insert(seat, input.clone());
        Ok(())
    }

    /// Makes what is staged the inputs of a tick, or for a seat that is held back those of a later one.
    /// If they do not fit the `room` of one message, that is an error, and the tick has none.
    pub fn commit(
        &mut self,
        tick: u64,
        holdbacks: impl Iterator<Item = Holdback>,
        room: usize,
    ) -> Result {
        for holdback in holdbacks {
            self.hold_back(holdback);
        }
        self.committed.insert(tick, std::mem::take(&mut self.staged).into_iter().collect());
        // This bounds what is kept while the server is silent.
        self.forget_before(tick.saturating_sub(limits::AHEAD_TICKS));

        // One input is within its own limit, so only several are measured.
        if self.at(tick).len() < 2 || self.batch(tick..tick + 1).fits(room) {
            return Ok(());
        }
        self.committed.insert(tick, SeatInputs::new());
        Err(error!(
            Limit,
            "the inputs of one client's seats have to pack into {room} bytes together"
        ))
    }

    /// Swaps what a seat has staged for what it had staged so many ticks ago.
    fn hold_back(&mut self, Holdback { seat, ticks }: Holdback) {
        let held = self.held_back.entry(seat).or_default();
        let input = self.staged.remove(&seat);
        // A delay gets shorter only by dropping an input that repeats the last, so that no press is lost.
        let is_too_long = held.len() > ticks as usize;
        if !is_too_long || held.back() != Some(&input) {
            held.push_back(input);
        }
        if held.len() > ticks as usize
            && let Some(due) = held.pop_front().flatten()
        {
            self.staged.insert(seat, due);
        }
    }

    pub fn forget_before(&mut self, tick: u64) {
        while let Some(first) = self.committed.first_entry()
            && *first.key() < tick
        {
            self.last_acked.extend(first.remove());
        }
    }

    /// Forgets all but what is staged, since the ticks start again: on another link, or in another epoch.
    pub fn clear(&mut self) {
        self.committed.clear();
        self.held_back.clear();
        self.last_acked.clear();
    }

    /// The inputs of one tick.
    pub fn at(&self, tick: u64) -> &[(Seat, Packed)] {
        self.committed.get(&tick).map_or(&[], |inputs| inputs)
    }

    /// The inputs of these ticks, or of the first of them if they are too many for a batch.
    pub fn batch(&self, ticks: Range<u64>) -> InputBatch {
        let first_tick = ticks.start;
        let ticks = ticks.take(InputBatch::MOST_TICKS as usize);
        InputBatch { first_tick, ticks: ticks.map(|tick| self.at(tick).to_vec()).collect() }
    }

    /// What each seat was doing before the first tick that is kept.
    pub fn last_acked(&self) -> SeatInputs {
        self.last_acked.iter().map(|(seat, input)| (*seat, input.clone())).collect()
    }
}

#[cfg(test)]
mod tests {
    use tickwright_core::Random;

    use super::*;

    #[test]
    fn a_delay_that_changes_loses_no_input_but_a_repeated_one() -> Result {
        let (mut inputs, mut random) = (UnackedInputs::default(), Random::new(1));
        let (mut given, mut sent, mut last) = (Vec::new(), Vec::new(), 0);
        for tick in 0..2000 {
            let is_calm = tick >= 1980;
            last += u16::from(!is_calm && random.chance(0.7)?);
            given.push(Seat(last));
            inputs.stage(Seat(0), &Packed::new(&Seat(last)))?;
            let ticks = if is_calm { 0 } else { random.whole(0..=6)? };
            inputs.commit(tick, [Holdback { seat: Seat(0), ticks }].into_iter(), 1000)?;
            sent.extend(inputs.at(tick).iter().filter_map(|(_, input)| input.get::<Seat>()));
        }
        given.dedup();
        sent.dedup();
        assert_eq!(sent, given);
        assert!(inputs.held_back[&Seat(0)].is_empty());
        Ok(())
    }
}
