//! What the router and one match share: the datagrams for it, and how it stands.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard};

use tickwright_core::Result;

use super::lock;
use crate::server::ClientId;
use crate::server::roster::{Capacity, Credential};
use crate::{Peer, Remote, Server, Transport};

/// The datagrams that can wait for one match's next pass.
const WAITING_DATAGRAMS: usize = 8192;

#[derive(Clone)]
pub struct SharedTransport {
    datagram_size: usize,
    transport: Arc<Mutex<Box<dyn Transport>>>,
}

impl SharedTransport {
    pub fn new(datagram_size: usize, transport: Box<dyn Transport>) -> Self {
        Self { datagram_size, transport: Arc::new(Mutex::new(transport)) }
    }

    pub fn lock(&self) -> MutexGuard<'_, Box<dyn Transport>> {
        lock(&self.transport)
    }
}

#[derive(Default)]
pub struct Lane(Mutex<LaneState>);

#[derive(Default)]
pub struct LaneState {
    inbox: VecDeque<(Peer, Vec<u8>)>,
    /// These two are there once the match has started.
    pub remote: Option<Remote>,
    pub capacity: Option<Capacity>,
    pub clients: Vec<KnownClient>,
    pub is_asked_to_stop: bool,
    pub is_closing: bool,
    pub ending: Option<Ending>,
}

/// What leads a client back to its match.
pub struct KnownClient {
    pub id: ClientId,
    pub credential: Option<Credential>,
    pub peer: Option<Peer>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Orderly,
    Failed,
}

impl Lane {
    pub fn lock(&self) -> MutexGuard<'_, LaneState> {
        lock(&self.0)
    }

    pub fn deliver(&self, peer: Peer, datagram: Vec<u8>) {
        let inbox = &mut self.lock().inbox;
        if inbox.len() < WAITING_DATAGRAMS {
            inbox.push_back((peer, datagram));
        }
    }

    /// Tells the router how the match stands, after a pass.
    pub fn publish(&self, server: &Server) {
        let mut state = self.lock();
        state.remote.get_or_insert_with(|| server.remote());
        state.capacity = Some(server.capacity());
        state.is_closing = server.shutdown.is_some();
        state.clients.clear();
        for (id, client) in server.roster.iter().filter(|(_, client)| !client.is_leaving()) {
            state.clients.push(KnownClient {
                id,
                credential: client.registration().credential,
                peer: client.peer(),
            });
        }
    }
}

/// A match's transport.
pub struct LaneEnd {
    pub lane: Arc<Lane>,
    pub transport: SharedTransport,
}

/// It closes no peer, since one that this match is done with may be in another by now. The router does that.
impl Transport for LaneEnd {
    fn datagram_size(&self) -> usize {
        self.transport.datagram_size
    }

    fn send(&mut self, to: Peer, datagram: &[u8]) {
        self.transport.lock().send(to, datagram);
    }

    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        Ok(self.lane.lock().inbox.pop_front())
    }

    fn address(&self, peer: Peer) -> Option<SocketAddr> {
        self.transport.lock().address(peer)
    }
}
