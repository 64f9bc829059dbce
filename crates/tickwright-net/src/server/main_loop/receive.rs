//! Receiving: taking in what the clients have sent.
//!
//! The endpoint turns each datagram into reliable and unreliable messages, and this file hands each
//! of those to the part that wants it. Nothing here touches the world: commands and inputs wait in the
//! roster for their tick. Whatever no sound client would send gives a [`Farewell`], and its sender is
//! disconnected with that. What is for an earlier epoch is only late, and is ignored.

use tickwright_core::{Field, Result, math};

use crate::protocol::{ToServer, Unreliable};
use crate::server::endpoint::LinkEvent;
use crate::server::sync::unexpected_message;
use crate::{Farewell, Peer, Reason, Server, limits};

impl Server {
    pub(super) fn receive(&mut self) -> Result {
        let now = self.clock.now();
        let mut events = Vec::new();
        for _ in 0..limits::DATAGRAMS_AT_ONCE {
            let Some(peer) = self.endpoint.receive(now, &mut events)? else { break };
            for event in events.drain(..) {
                if let Err(farewell) = self.handle_link_event(peer, event) {
                    self.disconnect(peer, farewell);
                    break;
                }
            }
        }
        for (peer, farewell) in self.endpoint.expire(now) {
            self.handle_closed_link(peer, farewell);
        }
        self.sweep_roster();

        // Where ticks are far apart, so are a client's packets.
        let patience_seconds = math::max(limits::AWAY_SECONDS, 2.0 * self.period());
        self.roster.update_away(&self.endpoint, now, patience_seconds, self.clock.is_behind());
        self.roster.validate();
        Ok(())
    }

    fn handle_link_event(&mut self, peer: Peer, event: LinkEvent) -> Result<(), Farewell> {
        match event {
            LinkEvent::Reliable(bytes) => {
                let message = ToServer::from_bytes(&bytes).map_err(Farewell::of_bytes)?;
                self.handle_reliable(peer, message)
            }
            LinkEvent::Unreliable(bytes) => self.handle_unreliable(peer, &bytes),
            LinkEvent::Closed(farewell) => {
                // This is no error, since the peer may have a new link already, which is not to be closed.
                self.handle_closed_link(peer, farewell);
                Ok(())
            }
        }
    }

    fn handle_reliable(&mut self, peer: Peer, message: ToServer) -> Result<(), Farewell> {
        let not_one_hello = || Farewell::new(Reason::Malformed, "it did not start with one hello");
        let Some(id) = self.roster.id_of(peer) else {
            let ToServer::Hello(hello) = message else { return Err(not_one_hello()) };
            return self.admit(peer, hello);
        };
        let client = self.roster.client_mut(id);
        match message {
            ToServer::Hello(_) => return Err(not_one_hello()),
            ToServer::Command(numbered) => {
                client.accept_command(self.simulation.world(), numbered)?;
            }
            ToServer::Loaded { epoch } if epoch == self.epoch.number() => {
                if let Some(connection) = client.connection_mut() {
                    connection.is_loaded = true;
                }
                self.sync.note_loaded(id, client, self.simulation.tick());
            }
            ToServer::Desynced { epoch, tick } if epoch == self.epoch.number() => {
                let is_news = self.sync.note_desync(id);
                if is_news {
                    tracing::warn!("{} has desynced at tick {tick}", self.endpoint.name_of(peer));
                    self.stats.desyncs += 1;
                }
            }
            ToServer::Loaded { .. } | ToServer::Desynced { .. } => {}
            ToServer::Absence(absence) => {
                if let Some(connection) = client.connection_mut() {
                    connection.absence = absence;
                }
            }
            ToServer::Ready(is_ready) => {
                if let Some(connection) = client.connection_mut() {
                    connection.is_ready = is_ready;
                }
            }
            ToServer::Chat(text) => self.relay_chat(id, &text),
            ToServer::QuorumHeard(number) => {
                if let Some(succession) = &mut self.succession {
                    succession.note_quorum_heard(id, number);
                }
            }
        }
        Ok(())
    }

    fn handle_unreliable(&mut self, peer: Peer, bytes: &[u8]) -> Result<(), Farewell> {
        let epoch = Unreliable::epoch_of(bytes).map_err(Farewell::of_bytes)?;
        let Some(id) = self.roster.id_of(peer) else { return Ok(()) };
        if epoch != self.epoch.number() {
            return Ok(());
        }
        match Unreliable::decode(bytes).map_err(Farewell::of_bytes)? {
            Unreliable::Ack { updates, events_before } => {
                self.sync.acknowledge(id, updates, events_before)
            }
            Unreliable::Inputs(inputs) => {
                let client = self.roster.client_mut(id);
                let world = self.simulation.world();
                let has_new = client.accept_inputs(world, inputs, self.clock.now())?;
                self.sync.note_inputs(id, &client.inputs, self.simulation.tick(), has_new);
                Ok(())
            }
            Unreliable::ServerTime(_) | Unreliable::Shard(_) => Err(unexpected_message()),
        }
    }
}
