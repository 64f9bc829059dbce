//! The server's ticks that have come and have yet to be run.
//!
//! Mostly a tick is run in the frame that it comes in. The queue grows while the snapshot that it follows is
//! still loading, while an input delay holds the world back, and when the client cannot keep up. It is
//! bounded, so in the last case the client ends with an error, and does not run out of memory.

use std::collections::VecDeque;

use tickwright_core::{Journal, Result, Simulation};

use super::inheritance::Heir;
use crate::error::{error, malformed};
use crate::limits;
use crate::protocol::ConfirmedTick;

#[derive(Default)]
pub struct TickQueue {
    ticks: VecDeque<QueuedTick>,
    bytes: usize,
    span_ticks: u64,
    /// It goes with the ticks that have come, whether or not they have been run.
    pub heir: Heir,
}

pub struct QueuedTick {
    pub tick: ConfirmedTick,
    /// With this tick, the client's commands up to this number have run or been rejected.
    pub commands_acked: u64,
    bytes: usize,
}

impl TickQueue {
    /// Decodes a tick that is a difference from `last_journal`, which becomes that tick's.
    pub fn push(
        &mut self,
        encoded: &[u8],
        last_journal: &mut Vec<u8>,
        commands_acked: u64,
    ) -> Result {
        let tick = ConfirmedTick::decode(encoded, last_journal)?;
        if tick.empty_ticks_before as f64 > limits::WARP_BATCHES_OWED * Simulation::MAX_WARP {
            return Err(malformed("a run of empty ticks is longer than any that a server makes"));
        }
        self.heir.apply_change()?;
        let bytes = last_journal.len();
        self.bytes += bytes;
        self.span_ticks += tick.span();
        self.ticks.push_back(QueuedTick { tick, commands_acked, bytes });
        if self.ticks.len() > limits::CLIENT_QUEUE || self.bytes > limits::CLIENT_BYTES {
            return Err(error!(
                Limit,
                "the client cannot run the ticks as fast as the server does: over {} of them, or {} MiB, are waiting",
                limits::CLIENT_QUEUE,
                limits::CLIENT_BYTES >> 20
            ));
        }
        Ok(())
    }

    pub fn pop(&mut self) -> Option<QueuedTick> {
        let queued = self.ticks.pop_front()?;
        self.bytes -= queued.bytes;
        self.span_ticks -= queued.tick.span();
        Some(queued)
    }

    /// The journal of the tick that so many are waiting before.
    pub fn journal(&self, index: usize) -> Option<&Journal> {
        self.ticks.get(index).map(|queued| &queued.tick.journal)
    }

    pub fn is_empty(&self) -> bool {
        self.ticks.is_empty()
    }

    /// How many ticks they come to, with any empty ones before them.
    pub fn span_ticks(&self) -> u64 {
        self.span_ticks
    }
}
