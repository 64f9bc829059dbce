//! The inputs of several ticks in a row, as unreliable messages.
//!
//! An input that had to be asked for again would be too late. So a client sends its last few ticks' inputs
//! every time, and a lost packet is made good by the next. Within a message each tick goes as a difference
//! from the one before, which makes the repeats cheap.

use tickwright_core::netcode::SeatInputs;
use tickwright_core::{Field, Result};

use super::delta;
use super::unreliable::{self, INPUTS};
use super::wire::{Reader, put};
use crate::error::malformed;
use crate::limits;

/// The most messages that one batch is sent in.
const MOST_MESSAGES: usize = 3;

pub struct InputBatch {
    pub first_tick: u64,
    /// The real inputs of each tick from that on.
    pub ticks: Vec<SeatInputs>,
}

impl InputBatch {
    /// The most ticks in one message.
    pub const MOST_TICKS: u64 = 64;
    /// The most bytes that one tick's inputs unpack to.
    pub const MOST_TICK_BYTES: usize = (limits::INPUT_BYTES + 4) * limits::SEATS_PER_CLIENT;

    /// Writes one message, of as many ticks after the first `skipped` as fit in `room`, and counts them.
    pub(super) fn write(
        &self,
        skipped: usize,
        epoch: u32,
        room: usize,
        out: &mut Vec<u8>,
    ) -> usize {
        unreliable::put_header(out, epoch, INPUTS);
        put(out, self.first_tick + skipped as u64);
        let mut previous = Vec::new();
        for (written, inputs) in self.ticks[skipped..].iter().enumerate() {
            let length_before = out.len();
            let bytes = inputs.to_bytes();
            delta::write_sized(&previous, &bytes, out);
            if out.len() > room {
                out.truncate(length_before);
                return written;
            }
            previous = bytes;
        }
        self.ticks.len() - skipped
    }

    /// Whether one message holds it all, in any epoch.
    pub fn fits(&self, room: usize) -> bool {
        self.write(0, u32::MAX, room, &mut Vec::new()) == self.ticks.len()
    }

    /// Encodes it as unreliable messages. If that takes too many, those kept are the oldest, which a
    /// server in fair mode is waiting for, and the newest.
    pub fn to_messages(&self, epoch: u32, room: usize) -> Vec<Vec<u8>> {
        let mut messages = Vec::new();
        let mut skipped = 0;
        while skipped < self.ticks.len() {
            let mut message = Vec::new();
            let written = self.write(skipped, epoch, room, &mut message);
            // A tick that fits no message is passed over.
            skipped += written.max(1);
            if messages.len() == MOST_MESSAGES {
                messages.remove(1);
            }
            messages.push(message);
        }
        messages
    }

    /// Reads what follows a message's header.
    pub(super) fn read(input: &mut Reader<'_>) -> Result<Self> {
        let first_tick = input.number()?;
        let may_overflow = first_tick.checked_add(Self::MOST_TICKS).is_none();
        let mut ticks = Vec::new();
        let mut previous = Vec::new();
        while !input.0.is_empty() {
            if ticks.len() as u64 == Self::MOST_TICKS || may_overflow {
                return Err(malformed("a message has the inputs of too many ticks"));
            }
            previous = delta::read_sized(&previous, Self::MOST_TICK_BYTES, input)?;
            ticks.push(SeatInputs::from_bytes(&previous)?);
        }
        Ok(Self { first_tick, ticks })
    }

    /// About the bytes that it unpacks to.
    pub fn size(&self) -> usize {
        self.ticks.iter().map(|inputs| inputs.to_bytes().len()).sum()
    }

    /// Each tick's number, and its inputs.
    pub fn by_tick(self) -> impl Iterator<Item = (u64, SeatInputs)> {
        let first_tick = self.first_tick;
        self.ticks.into_iter().zip(0..).map(move |(inputs, offset)| (first_tick + offset, inputs))
    }
}
