//! A tick that fails: no client may bring the match down with a command or an input.
//!
//! When a tick returns an error or panics, the simulation undoes it, and looks for a *culprit* without
//! which it succeeds: one of its commands, one seat's input, or a command of an earlier tick, which takes
//! a rewind. The culprit is dropped, its sender is told, and the tick is run again. Only if there is no
//! culprit has the server itself failed.
//!
//! Every failure costs everyone time, so each is charged to its sender. A client that causes too many is
//! expelled.

use tickwright_core::netcode::{Blame, Culprit};
use tickwright_core::{Command, Error, ErrorKind, Result, Seat};

use super::tick::{PlannedCommand, TickPlan};
use crate::error::one_line;
use crate::server::roster::ClientId;
use crate::{Farewell, Reason, Server, limits};

/// What a failure that takes a rewind counts as. Every client has to load the state again after one.
const REWIND_WEIGHT: f64 = limits::FAILURES_AT_ONCE / 2.0;

impl Server {
    /// Takes what made the tick fail out of the simulation and the plan. If nothing is to blame, it gives
    /// the tick's error back.
    pub(super) fn recover_from_failed_tick(&mut self, plan: &mut TickPlan, error: Error) -> Result {
        let Some(Blame { culprit, error: cause, .. }) = self.simulation.resume_without_culprit()?
        else {
            return Err(error);
        };
        match culprit {
            Culprit::Command(index) => self.blame_command(plan, index, &cause),
            Culprit::Input(seat) => self.blame_input(plan, seat, &cause),
            Culprit::Earlier(undone) => self.blame_earlier_command(plan, undone, &cause),
            _ => return Err(error),
        }
        Ok(())
    }

    fn blame_command(&mut self, plan: &mut TickPlan, index: usize, error: &Error) {
        // Events that came from the bus at the last moment follow the plan's commands.
        let is_planned = index < plan.commands.len();
        let planned = if is_planned { Some(plan.commands.remove(index)) } else { None };
        let Some(PlannedCommand { client: Some(id), command, as_sent, .. }) = planned else {
            tracing::error!("a command of the host's was dropped: {error}");
            return;
        };
        let seat = command.seat().map(|seat| seat.0);
        tracing::warn!("a command from seat {seat:?} was rejected: {}", one_line(error));
        self.stats.rejected += 1;
        let why = self.words_for_a_player(error);

        if let Some(as_sent) = as_sent {
            let client = self.roster.client_mut(id);
            if client.charge_failure(self.clock.now(), 1.0) {
                client.reject(&mut self.endpoint, as_sent, why.into());
            } else {
                self.expel_for_failures(plan, id, "commands");
            }
        } else if command.joined().is_some() {
            // The game has refused its joining, so nothing else of that client's can run.
            self.expel(plan, id, Farewell::new(Reason::Refused, why), |_| true);
            plan.outcomes.retain(|outcome| outcome.id != id);
        }
    }

    /// A seat's input has made the tick fail, and so counts as missing.
    fn blame_input(&mut self, plan: &mut TickPlan, seat: Seat, error: &Error) {
        tracing::warn!("an input from seat {} was dropped: {}", seat.0, one_line(error));
        if let Some(id) = self.sender_in(seat)
            && !self.roster.client_mut(id).charge_failure(self.clock.now(), 1.0)
        {
            self.expel_for_failures(plan, id, "inputs");
        }
    }

    /// Tells their senders of commands that have been undone. The first made a later tick fail.
    fn blame_earlier_command(&mut self, plan: &mut TickPlan, undone: Vec<Command>, error: &Error) {
        for (index, command) in undone.into_iter().enumerate() {
            let Some(seat) = command.seat() else { continue };
            let is_culprit = index == 0;
            let why = if is_culprit {
                tracing::warn!("a command from seat {} was undone: {}", seat.0, one_line(error));
                self.words_for_a_player(error)
            } else {
                "it was undone with an earlier command, which made a tick fail"
            };
            self.stats.rejected += 1;
            let Some(id) = self.sender_in(seat) else { continue };
            let client = self.roster.client_mut(id);
            if is_culprit && !client.charge_failure(self.clock.now(), REWIND_WEIGHT) {
                self.expel_for_failures(plan, id, "commands");
            } else {
                client.reject(&mut self.endpoint, command, why.into());
            }
        }
    }

    /// The client that speaks for a seat. One that is about to leave may have the same seat as a newcomer.
    fn sender_in(&self, seat: Seat) -> Option<ClientId> {
        self.roster.find(|client| client.has_seat(seat) && !client.leaves_next_tick())
    }

    /// A panic's words were not written for a player, and may tell of what is hidden.
    fn words_for_a_player<'a>(&self, error: &'a Error) -> &'a str {
        if error.kind() == ErrorKind::Panic && self.sync.hides_anything() {
            "its handling panicked"
        } else {
            error.message()
        }
    }

    fn expel_for_failures(&mut self, plan: &mut TickPlan, id: ClientId, of_what: &str) {
        let what = format!("too many of its {of_what} failed");
        let units = format!("at once, and {} in a second", limits::FAILURES_PER_SECOND);
        let farewell = Farewell::over(&what, limits::FAILURES_AT_ONCE, &units);
        // What the server made for it, such as its joining, still runs.
        self.expel(plan, id, farewell, |planned| planned.as_sent.is_some());
    }

    /// Sends a client away, with its waiting commands, its inputs for this tick, and those of its commands
    /// in this tick that `is_dropped` passes.
    fn expel(
        &mut self,
        plan: &mut TickPlan,
        id: ClientId,
        farewell: Farewell,
        is_dropped: impl Fn(&PlannedCommand) -> bool,
    ) {
        if let Some(peer) = self.roster.client(id).peer() {
            self.disconnect(peer, farewell);
        }
        self.roster.start_leaving(id);
        let client = self.roster.client_mut(id);
        client.commands.clear();
        for seat in client.seats() {
            self.simulation.pending().remove_input(*seat);
        }
        // Backwards, so that a removal changes no index that is still to come.
        for index in (0..plan.commands.len()).rev() {
            let planned = &plan.commands[index];
            if planned.client == Some(id) && is_dropped(planned) {
                plan.commands.remove(index);
                self.simulation.pending().remove_command(index);
            }
        }
    }
}
