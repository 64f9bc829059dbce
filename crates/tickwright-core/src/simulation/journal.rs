//! What came into one tick from outside.

use super::Simulation;
use crate::players::Body;
use crate::rules::Message;
use crate::state::Packed;
use crate::world::Patch;
use crate::{Command, Result, Seat, State};

/// Everything that came into one tick from outside: edits, commands and real inputs.
///
/// A starting state and the journals are the whole of a run. A journal is itself state, so that it
/// can be stored and sent.
#[derive(State, Clone, Debug, Default, PartialEq)]
#[state(name = "tickwright::Journal")]
pub struct Journal {
    pub(crate) edits: Option<Patch>,
    pub(crate) commands: Vec<Command>,
    /// In order of seat.
    pub(crate) inputs: Vec<(Seat, Packed)>,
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
        self.inputs.iter().find(|(own, _)| *own == seat)?.1.get()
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

    pub(super) fn put_input(&mut self, seat: Seat, input: Packed) {
        match self.inputs.binary_search_by_key(&seat, |(own, _)| *own) {
            Ok(at) => self.inputs[at].1 = input,
            Err(at) => self.inputs.insert(at, (seat, input)),
        }
    }
}

/// Journals.
impl Simulation {
    /// Takes in a journal for the next tick, such as one from another simulation under the same
    /// rules: makes its edits, and queues its commands and inputs. Commands that are queued already
    /// come after its own, and inputs that are set already stay.
    pub fn submit(&mut self, journal: &Journal) -> Result {
        let book = &self.world.book;
        journal.commands.iter().try_for_each(|command| command.check(book))?;
        journal
            .inputs
            .iter()
            .try_for_each(|(_, input)| book.check_packed(Message::Input, input))?;
        if let Some(edits) = &journal.edits {
            self.world.apply(edits)?;
            // They are kept as given. What they came to on this boundary may be less, and a later
            // correction must not lose the rest.
            self.edited |= self.pending.edits.replace(edits.clone()).is_some();
        }
        self.pending.commands.splice(..0, journal.commands.iter().cloned());
        for (seat, input) in &journal.inputs {
            if self.pending.inputs.binary_search_by_key(seat, |(own, _)| *own).is_err() {
                self.pending.put_input(*seat, input.clone());
            }
        }
        Ok(())
    }

    /// The journal of a completed tick that a rewind can still reach.
    pub fn journal(&self, tick: u64) -> Option<&Journal> {
        self.history.journal(tick)
    }

    /// Whether the world has been edited since the last tick.
    pub fn is_edited(&self) -> bool {
        self.edits().is_some()
    }

    /// All that has come for the next tick, with the edits as just what they changed.
    pub(crate) fn pending_exactly(&self) -> Journal {
        let is_edited = self.edited || self.pending.has_edits();
        let mut pending = Journal {
            edits: is_edited.then(|| self.world.edits()).flatten(),
            ..self.pending.clone()
        };
        pending.commands.extend(self.station.arrivals().into_iter().map(Command::event));
        pending
    }

    /// How the world has been edited since the last boundary.
    pub(super) fn edits(&self) -> Option<Patch> {
        if self.edited { self.world.edits() } else { self.pending.edits.clone() }
    }
}
