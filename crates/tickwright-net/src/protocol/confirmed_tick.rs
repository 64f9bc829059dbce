//! A tick as the server ran it, which is all that input sync sends while a match goes on.
//!
//! One tick's journal is much like the last: the same seats, with inputs that have barely changed. So it
//! goes as a difference from the one before. Ticks are reliable messages, so both sides always have that.

use tickwright_core::netcode::SeatInputs;
use tickwright_core::{Field, Hash, Journal, Result};

use super::delta;
use super::wire::{Reader, put};
use crate::limits;

const HASH_BYTES: usize = 16;

pub struct ConfirmedTick {
    /// How many ticks with empty journals come before it. There are none but in time warp.
    pub empty_ticks_before: u64,
    pub journal: Journal,
    /// Of the world after the tick.
    pub hash: Hash,
}

impl ConfirmedTick {
    /// Encodes it as a difference from `last_journal`, which becomes this one's.
    pub fn encode(mut self, last_journal: &mut Vec<u8>) -> Vec<u8> {
        // The inputs are put first, where commands cannot shift them from one tick to the next.
        let inputs = self.journal.replace_inputs(Vec::new());
        let journal = (inputs, self.journal).to_bytes();

        let mut out = self.hash.to_bytes();
        put(&mut out, self.empty_ticks_before);
        delta::write_sized(last_journal, &journal, &mut out);
        *last_journal = journal;
        out
    }

    /// Decodes a difference from `last_journal`, which becomes this one's.
    pub fn decode(bytes: &[u8], last_journal: &mut Vec<u8>) -> Result<Self> {
        let mut input = Reader(bytes);
        let hash = Hash::from_bytes(input.take(HASH_BYTES)?)?;
        let empty_ticks_before = input.number()?;
        *last_journal = delta::read_sized(last_journal, limits::MESSAGE_BYTES, &mut input)?;

        let (inputs, mut journal) = <(SeatInputs, Journal)>::from_bytes(last_journal)?;
        journal.replace_inputs(inputs);
        Ok(Self { empty_ticks_before, journal, hash })
    }

    /// How many ticks it moves a simulation on by.
    pub fn span(&self) -> u64 {
        self.empty_ticks_before + 1
    }
}
