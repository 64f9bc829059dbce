//! Gathering the [`Journal`] of the next tick, and reading those of earlier ones.

use super::Simulation;
use crate::error::Result;
use crate::journal::{Command, Journal, Patch};
use crate::registry::Message;

/// Journals.
impl Simulation {
    /// Takes in a journal for the next tick, such as one from another simulation under the same
    /// rules: makes its edits, and queues its commands and inputs. Commands that are queued already
    /// come after its own, and inputs that are set already stay.
    pub fn submit(&mut self, journal: &Journal) -> Result {
        let types = &self.world.book.types;
        for command in &journal.commands {
            command.check(types)?;
        }
        for (_, input) in &journal.inputs {
            types.check_packed(Message::Input, input)?;
        }
        if let Some(edits) = &journal.edits {
            self.world.apply(edits)?;
            // They are kept as given. What they came to on this boundary may be less, and a later
            // correction must not lose the rest.
            self.edited |= self.pending.edits.replace(edits.clone()).is_some();
        }
        self.pending.commands.splice(..0, journal.commands.iter().cloned());
        for (seat, input) in &journal.inputs {
            if self.pending.inputs.binary_search_by_key(seat, |(sender, _)| *sender).is_err() {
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
        pending.commands.extend(self.endpoint.arrivals().into_iter().map(Command::event));
        pending
    }

    /// How the world has been edited since the last boundary.
    pub(super) fn edits(&self) -> Option<Patch> {
        if self.edited { self.world.edits() } else { self.pending.edits.clone() }
    }
}
