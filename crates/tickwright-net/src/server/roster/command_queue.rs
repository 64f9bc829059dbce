//! One client's commands, from their arrival until their tick.
//!
//! Commands come reliably and in order, each with a number and the tick that the client predicted it
//! for. One runs no sooner than that tick, so that the prediction holds, and one that is late runs in the
//! next. After a lost connection a client sends again all that it is not sure of, and the numbers see
//! that none runs twice. The queue is bounded in commands and in bytes.

use std::collections::VecDeque;

use tickwright_core::World;

use crate::protocol::NumberedCommand;
use crate::{Farewell, limits};

pub struct CommandQueue {
    waiting: VecDeque<Entry>,
    /// The sum of the entries' bytes.
    bytes: usize,
    /// The number of the last command to have come.
    last_received: u64,
}

struct Entry {
    numbered: NumberedCommand,
    bytes: usize,
}

impl CommandQueue {
    /// For a client whose commands up to this number have been handled.
    pub fn new(last_handled: u64) -> Self {
        Self { waiting: VecDeque::new(), bytes: 0, last_received: last_handled }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Adds a command, unless it has come before. The error is why its client has to be disconnected.
    pub fn push(&mut self, world: &World, mut numbered: NumberedCommand) -> Result<(), Farewell> {
        const TOO_MANY: &str = "it sent more commands than may wait for a tick";
        numbered.command.check_from_player(world).map_err(Farewell::of_bytes)?;
        if numbered.number <= self.last_received {
            return Ok(());
        }
        // A command for the far future would hold up those behind it for ever.
        let latest_tick = world.tick().number().saturating_add(limits::AHEAD_TICKS);
        numbered.tick = numbered.tick.min(latest_tick);

        let bytes = numbered.size();
        if self.waiting.len() == limits::WAITING_COMMANDS {
            return Err(Farewell::over(TOO_MANY, limits::WAITING_COMMANDS, "commands"));
        }
        if self.bytes + bytes > limits::WAITING_COMMAND_BYTES {
            return Err(Farewell::over(TOO_MANY, limits::WAITING_COMMAND_BYTES, "bytes"));
        }
        self.last_received = numbered.number;
        self.bytes += bytes;
        self.waiting.push_back(Entry { numbered, bytes });
        Ok(())
    }

    /// The next command, if its tick has come and `may_go` passes its size in bytes. One from another
    /// epoch is due at once, to be rejected.
    pub fn pop_due(
        &mut self,
        epoch: u32,
        tick: u64,
        may_go: impl FnOnce(usize) -> bool,
    ) -> Option<NumberedCommand> {
        let next = self.waiting.front()?;
        let is_due = next.numbered.tick <= tick || next.numbered.epoch != epoch;
        if !is_due || !may_go(next.bytes) {
            return None;
        }
        let Entry { numbered, bytes } = self.waiting.pop_front()?;
        self.bytes -= bytes;
        debug_assert_eq!(self.bytes, self.waiting.iter().map(|entry| entry.bytes).sum::<usize>());
        Some(numbered)
    }

    pub fn clear(&mut self) {
        self.waiting.clear();
        self.bytes = 0;
    }

    /// Expects the numbers to start again from 1. The commands that wait still run, and are given the
    /// number 0, so that they do not pass for the new ones.
    pub fn restart_numbering(&mut self) {
        for entry in &mut self.waiting {
            entry.numbered.number = 0;
        }
        self.last_received = 0;
    }
}
