//! Input sync: sending a client the state once, and then each tick.

use tickwright_core::{Field, Snapshot};

use super::feed::Feed;
use super::member::Presence;
use super::{Mode, Server};
use crate::link::Link;
use crate::protocol::{Confirmed, Inputs, Note, ToClient};

pub struct Relay {
    /// What is left to send of the state that it began at.
    pieces: Option<Box<dyn Iterator<Item = Vec<u8>> + Send>>,
    began_at: f64,
    pub wants_state: bool,
    /// What it was last told of its orders.
    handled: u64,
}

impl Relay {
    pub fn new(mut state: Snapshot, now: f64) -> Self {
        state.drop_pending();
        Self { pieces: Some(state.into_pieces()), began_at: now, wants_state: false, handled: 0 }
    }

    pub fn is_complete(&self) -> bool {
        self.pieces.is_none() && !self.wants_state
    }

    /// Sends a little more of the state, if the link is ready for it. So a large one costs no tick much.
    pub fn send_pieces(&mut self, link: &mut Link, budget: f64) {
        const PIECE_BYTES: usize = 64 << 10;
        const PIECES_AT_ONCE: usize = 16;
        let Some(pieces) = &mut self.pieces else { return };
        for _ in 0..PIECES_AT_ONCE {
            if link.backlog() as f64 >= 2.0 * budget {
                return;
            }
            let mut bytes = Vec::new();
            while bytes.len() < PIECE_BYTES
                && let Some(piece) = pieces.next()
            {
                bytes.extend(piece);
            }
            let is_last = bytes.len() < PIECE_BYTES;
            link.send(&ToClient::Piece(bytes).encode());
            if is_last {
                self.pieces = None;
                return link.send(&ToClient::Whole.encode());
            }
        }
    }
}

impl Server {
    /// Passes on the last tick, and so many before it that had nothing from outside. It gives the bytes
    /// that each client is sent.
    pub(super) fn relay(&mut self, leap: u64) -> usize {
        if self.tickets.is_empty() || self.scene.is_some() {
            return 0;
        }
        let journal =
            self.simulation.journal(self.simulation.tick() - 1).cloned().unwrap_or_default();
        let confirmed = Confirmed { leap, journal, hash: self.simulation.hash() };
        let message = ToClient::Tick(confirmed.encode(&mut self.last_journal)).encode();
        for member in self.members.values_mut() {
            let Presence::Here(connection) = &mut member.presence else { continue };
            let Feed::Inputs(relay) = &mut connection.feed else { continue };
            let Some(link) = self.gate.link(connection.peer) else { continue };
            if relay.handled != member.standing.handled {
                relay.handled = member.standing.handled;
                link.send(&ToClient::Handled(relay.handled).encode());
            }
            link.send(&message);
        }
        message.len()
    }

    /// Sends the state again to those who have desynced, but to none more than once a second.
    pub(super) fn heal(&mut self) {
        let now = self.now;
        for (peer, ticket) in self.tickets.clone() {
            let Feed::Inputs(relay) = &self.connection_mut(ticket).feed else { return };
            if relay.wants_state && relay.pieces.is_none() && now - relay.began_at >= 1.0 {
                self.connection_mut(ticket).feed = self.begin(peer);
            }
        }
    }

    /// In fair mode, passes on inputs before their tick, so that all hear of them equally soon.
    pub(super) fn send_hints(&mut self) {
        if !std::mem::take(&mut self.has_hints) || self.hosting.mode != Mode::Fair {
            return;
        }
        let first = self.simulation.tick();
        for (peer, ticket) in &self.tickets {
            let others = self.members.iter().filter(|(own, _)| *own != ticket);
            let others = others.map(|(_, other)| &other.inputs);
            let latest = others.clone().filter_map(|inputs| inputs.keys().next_back()).max();
            let of_tick = |tick| -> Vec<_> {
                others.clone().filter_map(|inputs| inputs.get(&tick)).flatten().cloned().collect()
            };
            let ticks = (first..latest.map_or(first, |latest| latest + 1))
                .take(Inputs::MOST as usize)
                .map(of_tick)
                .take_while(|inputs| inputs.to_bytes().len() <= Inputs::MOST_BYTES)
                .collect();
            let Some(link) = self.gate.link(*peer) else { continue };
            link.note(Note::Inputs(Inputs { first, ticks }).encode(self.round, link.room()));
        }
    }
}
