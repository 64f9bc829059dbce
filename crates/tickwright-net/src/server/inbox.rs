//! What clients send.

use tickwright_core::{Field, Result};

use super::feed::Feed;
use super::gate::Incident;
use super::{Mode, Server};
use crate::protocol::{Note, ToServer};
use crate::{Farewell, Peer, Reason, limits};

impl Server {
    pub(super) fn receive(&mut self) -> Result {
        let mut incidents = Vec::new();
        for _ in 0..limits::DATAGRAMS_AT_ONCE {
            let Some(peer) = self.gate.receive(self.now, &mut incidents)? else { break };
            let outcome = incidents.drain(..).try_for_each(|incident| match incident {
                Incident::Message(bytes) => {
                    self.hear(peer, ToServer::from_bytes(&bytes).map_err(Farewell::of_bytes)?)
                }
                Incident::Note(bytes) => self.read_note(peer, &bytes),
                // The peer may have a new link already, which is not to be closed.
                Incident::Gone(farewell) => {
                    self.lose(peer, farewell);
                    Ok(())
                }
            });
            outcome.unwrap_or_else(|farewell| self.dismiss(peer, farewell));
        }
        for (peer, farewell) in self.gate.expire(self.now) {
            self.lose(peer, farewell);
        }
        self.sweep_members();
        self.take_attendance();
        self.validate_tickets();
        Ok(())
    }

    /// In a debug build, checks that the admitted peers are exactly the members who are here.
    fn validate_tickets(&self) {
        if cfg!(debug_assertions) {
            let here = self.members.iter().filter_map(|(ticket, own)| Some((own.peer()?, *ticket)));
            assert!(self.tickets == here.collect(), "the peers and the members disagree");
        }
    }

    fn hear(&mut self, peer: Peer, message: ToServer) -> Result<(), Farewell> {
        let member = self.tickets.get(&peer).and_then(|ticket| self.members.get_mut(ticket));
        match (message, member) {
            (ToServer::Hello(hello), None) => self.greet(peer, hello)?,
            (ToServer::Hello(_), _) | (_, None) => {
                return Err(Farewell::new(Reason::Malformed, "it did not start with one hello"));
            }
            (ToServer::Order(order), Some(member)) => {
                member.accept_order(self.simulation.world(), order)?;
            }
            (ToServer::Loaded { round }, Some(member)) if round == self.round => {
                if let Some(connection) = member.connection_mut() {
                    connection.is_loaded = true;
                }
                let is_awaited = self.hosting.mode == Mode::Fair && !member.seats.is_empty();
                member.awaited = member.awaited.or(is_awaited.then(|| self.simulation.tick()));
            }
            (ToServer::Desynced { round, tick }, Some(member)) if round == self.round => {
                if let Some(Feed::Inputs(relay)) = member.connection_mut().map(|own| &mut own.feed)
                    && !relay.wants_state
                {
                    relay.wants_state = true;
                    tracing::warn!("{} has desynced at tick {tick}", self.gate.name_of(peer));
                    self.counts.desyncs += 1;
                }
            }
            (ToServer::Absence(absence), Some(member)) => {
                if let Some(connection) = member.connection_mut() {
                    connection.absence = absence;
                }
            }
            (ToServer::Loaded { .. } | ToServer::Desynced { .. }, _) => {}
        }
        Ok(())
    }

    fn read_note(&mut self, peer: Peer, bytes: &[u8]) -> Result<(), Farewell> {
        let member = self.tickets.get(&peer).and_then(|ticket| self.members.get_mut(ticket));
        let is_current = Note::round_of(bytes).map_err(Farewell::of_bytes)? == self.round;
        let Some(member) = member.filter(|_| is_current) else { return Ok(()) };
        let note = Note::decode(bytes).map_err(Farewell::of_bytes)?;
        match (note, member.connection_mut().map(|own| &mut own.feed)) {
            (Note::Ack { updates: ack, events_before }, Some(Feed::State(updates))) => {
                updates.outlook.acknowledge(ack);
                member.interest.events.forget_before(events_before);
            }
            (Note::Inputs(inputs), _) => {
                self.has_hints |=
                    member.accept_inputs(self.simulation.world(), inputs, self.now)?;
            }
            _ => {
                return Err(Farewell::new(
                    Reason::Malformed,
                    "it sent a note that is not a client's to send",
                ));
            }
        }
        Ok(())
    }
}
