//! A driver's hold on what has come from outside for the next tick.

use super::Simulation;
use crate::error::error;
use crate::journal::Body;
use crate::{Command, Journal, Occupant, Result, Seat};

/// The edits, commands and inputs that a simulation has been given for its next tick.
///
/// A local driver leaves them there, and the tick uses them. A network driver takes them out, to send
/// them and to choose the tick that they run in. [`Simulation::pending`] gives one.
pub struct Pending<'a>(&'a mut Simulation);

/// What is pending.
impl Simulation {
    /// What has come from outside for the next tick, for a [network driver](crate::netcode) to take or
    /// to put in order.
    pub fn pending(&mut self) -> Pending<'_> {
        Pending(self)
    }
}

impl Pending<'_> {
    /// Takes everything, and so leaves the simulation as its last tick did: any edits are undone, and are
    /// in the journal. Events from the bus are dropped, since no other machine has heard them.
    ///
    /// # Errors
    /// With history off, edits cannot be undone. All is then still pending.
    pub fn take(&mut self) -> Result<Journal> {
        let sim = &mut *self.0;
        sim.endpoint.collect(drop);
        let edits = sim.edits();
        if edits.is_some() && !sim.has_history() {
            return Err(error!(OutOfReach, "cannot take the edits back: history is off"));
        }
        let mut journal = std::mem::take(&mut sim.pending);
        journal.commands.retain(|command| !matches!(command.body, Body::Event(_)));
        journal.edits = edits;
        if journal.has_edits() {
            sim.rewind_to(sim.tick())?;
            // The rewind has kept the edits for a re-run, and they are the caller's now.
            sim.future.clear();
        } else {
            // The world may have been borrowed for editing, and left as it was.
            sim.edited = false;
        }
        Ok(journal)
    }

    /// How many commands there are, counting the events that have come from the bus. That is also the
    /// place of the next command to be sent.
    pub fn count_commands(&mut self) -> usize {
        self.0.count_commands()
    }

    /// Takes the commands, in order of arrival.
    pub fn take_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.0.pending.commands)
    }

    /// Takes out the command in this place, if there is one.
    pub fn remove_command(&mut self, place: usize) -> Option<Command> {
        let commands = &mut self.0.pending.commands;
        if place >= commands.len() {
            return None;
        }
        Some(commands.remove(place))
    }

    /// Takes out a seat's input, so that the tick has a stand-in for it.
    pub fn remove_input(&mut self, seat: Seat) {
        self.0.pending.inputs.retain(|(other, _)| *other != seat);
    }

    /// Treats the commands from this place on as having come at once, and puts their senders in the order
    /// of their [ranks](crate::World::tie_rank). Call it after feeding several seats in turn.
    pub fn break_ties_from(&mut self, place: usize) {
        self.0.break_ties_from(place);
    }

    /// Queues what [`Command::to_update_seat`] gives.
    pub fn update_seat(&mut self, seat: Seat, occupant: Option<Occupant>, is_away: bool) {
        self.0.queue_all(self.0.world.changes_for_seat(seat, occupant, is_away));
    }
}
