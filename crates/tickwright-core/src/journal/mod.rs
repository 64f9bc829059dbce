//! What comes into a tick from outside, as plain data: edits, commands and inputs.
//!
//! `simulation/journal.rs` gathers a journal for each tick, and `players/` handles its commands and
//! inputs.

mod command;
mod patch;

pub use command::Command;
pub(crate) use command::{Body, SeatChange};
pub(crate) use patch::{ColumnPatch, Patch};

use crate::seat::Seat;
use crate::state::{Packed, State};

/// One tick's real inputs, in order of seat.
pub type SeatInputs = Vec<(Seat, Packed)>;

/// A journal's commands and inputs, as a snapshot encodes them.
pub type Arrivals = (Vec<Command>, SeatInputs);

/// Everything that came into one tick from outside: edits, commands and real inputs.
///
/// A starting state and the journals are the whole of a run. A journal is itself state, so that it
/// can be stored and sent.
#[derive(State, Clone, Debug, Default, PartialEq)]
#[state(name = "tickwright::Journal")]
pub struct Journal {
    pub(crate) edits: Option<Patch>,
    pub(crate) commands: Vec<Command>,
    pub(crate) inputs: SeatInputs,
}

impl Journal {
    /// Whether nothing came.
    pub fn is_empty(&self) -> bool {
        self.edits.is_none() && self.commands.is_empty() && self.inputs.is_empty()
    }

    /// Whether the world was edited before the tick.
    pub fn has_edits(&self) -> bool {
        self.edits.is_some()
    }

    /// The commands, in order of arrival.
    pub fn commands(&self) -> &[Command] {
        &self.commands
    }

    /// A seat's real input, if it had one and that is an `I`.
    pub fn input<I: State>(&self, seat: Seat) -> Option<I> {
        self.inputs.iter().find(|(sender, _)| *sender == seat)?.1.get()
    }

    /// Adds a command after the others.
    pub fn send(&mut self, from: impl Into<Option<Seat>>, command: impl State) {
        self.commands.push(Command { seat: from.into(), body: Body::Game(Packed::new(&command)) });
    }

    /// Removes the commands that `keep` turns down.
    pub fn retain_commands(&mut self, keep: impl FnMut(&Command) -> bool) {
        self.commands.retain(keep);
    }

    /// Sets a seat's real input.
    pub fn set_input(&mut self, seat: Seat, input: impl State) {
        self.put_input(seat, Packed::new(&input));
    }

    /// Removes everything.
    pub fn clear(&mut self) {
        self.edits = None;
        self.commands.clear();
        self.inputs.clear();
    }

    /// Where a command that was in this place is now. A correction may have moved it up, or taken it out.
    pub(crate) fn find_again(&self, place: usize, command: &Command) -> Option<usize> {
        self.commands.iter().take(place + 1).rposition(|other| other == command)
    }

    pub(crate) fn put_input(&mut self, seat: Seat, input: Packed) {
        match self.inputs.binary_search_by_key(&seat, |(sender, _)| *sender) {
            Ok(at) => self.inputs[at].1 = input,
            Err(at) => self.inputs.insert(at, (seat, input)),
        }
    }
}
