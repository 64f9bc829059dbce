//! The client's commands that the server has yet to acknowledge.
//!
//! Each command gets the next number, and is sent once on a link, as a reliable message. The server
//! acknowledges a number when it has run or rejected all the commands up to it, and they are then forgotten.
//! If the link is lost first, those that are left are sent again on the next. The server passes over any
//! number that it has seen, so each command runs at most once.
//!
//! In a room, acknowledged commands are kept a while longer. A host that is cut off runs a few ticks that no
//! guest hears of, and its own player's commands in those have to run again under the next host.
//!
//! The server's limits on waiting commands are applied here too. A game that goes over them then has a
//! command rejected, and does not lose its connection.

use std::collections::VecDeque;

use tickwright_core::{Command, Field, Result, World};

use crate::error::error;
use crate::limits;
use crate::link::Link;
use crate::protocol::{NumberedCommand, ToServer};

#[derive(Default)]
pub struct UnackedCommands {
    /// In order of number.
    waiting: VecDeque<Waiting>,
    waiting_bytes: usize,
    /// The numbers of the last command to be given, and of the last to be sent on this link.
    last_given: u64,
    last_sent: u64,
    /// In a room, the latest to have been acknowledged, in order of number.
    acknowledged: Option<VecDeque<Waiting>>,
    acknowledged_bytes: usize,
}

struct Waiting {
    numbered: NumberedCommand,
    bytes: usize,
    /// On the client's clock.
    given_at: f64,
}

impl UnackedCommands {
    /// Takes a command that was given in this world for this tick, unless the server would not.
    pub fn push(
        &mut self,
        world: &World,
        command: Command,
        epoch: u32,
        tick: u64,
        now: f64,
    ) -> Result {
        command.check_from_player(world)?;
        let numbered = NumberedCommand::new(world, self.last_given + 1, epoch, tick, command);
        let bytes = numbered.size();
        self.check_room(bytes)?;
        self.last_given = numbered.number;
        self.waiting_bytes += bytes;
        self.waiting.push_back(Waiting { numbered, bytes, given_at: now });
        Ok(())
    }

    fn check_room(&self, bytes: usize) -> Result {
        /// The most that the message around a command adds to it.
        const ENVELOPE_BYTES: usize = 8;
        if bytes + ENVELOPE_BYTES > limits::COMMAND_BYTES {
            return Err(error!(
                Limit,
                "a command has at most {} KiB, and this has {bytes} bytes",
                limits::COMMAND_BYTES >> 10
            ));
        }
        if self.waiting.len() == limits::WAITING_COMMANDS
            || self.waiting_bytes + bytes > limits::WAITING_COMMAND_BYTES
        {
            return Err(error!(
                Limit,
                "too many commands are waiting for the server: the limit is {}, or {} KiB",
                limits::WAITING_COMMANDS,
                limits::WAITING_COMMAND_BYTES >> 10
            ));
        }
        Ok(())
    }

    /// Sends those that have not gone on this link.
    pub fn send_new(&mut self, link: &mut Link) {
        for Waiting { numbered, .. } in &self.waiting {
            if numbered.number > self.last_sent {
                link.send_reliable(&ToServer::Command(numbered.clone()).to_bytes());
            }
        }
        self.last_sent = self.last_given;
    }

    /// Has them all sent again, on a new link.
    pub fn resend_all(&mut self) {
        self.last_sent = 0;
        for waiting in &mut self.waiting {
            // A server that has restarted may be at an earlier tick, and should not wait for the old one.
            waiting.numbered.tick = 0;
        }
    }

    /// Forgets the commands up to this number.
    pub fn acknowledge(&mut self, number: u64) {
        while let Some(acked) = self.waiting.pop_front_if(|first| first.numbered.number <= number) {
            self.waiting_bytes -= acked.bytes;
            self.remember(acked);
        }
        debug_assert_eq!(
            self.waiting_bytes,
            self.waiting.iter().map(|waiting| waiting.bytes).sum::<usize>()
        );
    }

    pub fn keep_acknowledged(&mut self) {
        self.acknowledged.get_or_insert_default();
    }

    /// It keeps as many as could be waiting.
    fn remember(&mut self, acked: Waiting) {
        let Some(acknowledged) = &mut self.acknowledged else { return };
        self.acknowledged_bytes += acked.bytes;
        acknowledged.push_back(acked);
        while (acknowledged.len() > limits::WAITING_COMMANDS
            || self.acknowledged_bytes > limits::WAITING_COMMAND_BYTES)
            && let Some(oldest) = acknowledged.pop_front()
        {
            self.acknowledged_bytes -= oldest.bytes;
        }
    }

    /// Has the acknowledged commands after this number wait again, and gives any that there is no room for.
    pub fn take_back_after(&mut self, handled: u64) -> Vec<Command> {
        let mut without_room = Vec::new();
        while let Some(acknowledged) = &mut self.acknowledged
            && let Some(mut undone) =
                acknowledged.pop_back_if(|last| last.numbered.number > handled)
        {
            self.acknowledged_bytes -= undone.bytes;
            if self.check_room(undone.bytes).is_err() {
                without_room.push(undone.numbered.command);
                continue;
            }
            undone.numbered.tick = 0;
            self.waiting_bytes += undone.bytes;
            self.waiting.push_front(undone);
        }
        without_room
    }

    /// Gives up on them all.
    pub fn abandon(&mut self) -> impl Iterator<Item = Command> {
        if let Some(acknowledged) = &mut self.acknowledged {
            acknowledged.clear();
            self.acknowledged_bytes = 0;
        }
        self.waiting_bytes = 0;
        self.waiting.drain(..).map(|waiting| waiting.numbered.command)
    }

    /// How many have been waiting since before this time.
    pub fn count_given_before(&self, time: f64) -> usize {
        self.waiting.partition_point(|waiting| waiting.given_at < time)
    }

    /// Those that are expected to run in a tick. Any that the server has not run in their own tick are
    /// late, and are expected in the first tick that is predicted.
    pub fn due_at(
        &self,
        epoch: u32,
        tick: u64,
        is_first_predicted: bool,
    ) -> impl Iterator<Item = &NumberedCommand> {
        let commands = self.waiting.iter().map(|waiting| &waiting.numbered);
        commands.filter(move |command| {
            let is_late = command.tick < tick;
            command.epoch == epoch && (command.tick == tick || (is_late && is_first_predicted))
        })
    }

    /// The commands [`due_at`](Self::due_at) the tick that `world` is about to run, ready for its journal.
    pub fn resolve_due(&self, world: &World, epoch: u32, is_first_predicted: bool) -> Vec<Command> {
        let due = self.due_at(epoch, world.tick().number(), is_first_predicted);
        due.filter_map(|command| command.resolve(world)).collect()
    }
}
