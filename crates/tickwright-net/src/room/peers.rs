//! A room's connections to other players, and the two transports that its server and its client have over them.
//!
//! A guest has a [`Line`] to its host, and a host has one to each guest. A line outlasts a connection: when one
//! falls silent the guest calls again, and the new connection takes the old one's place as it opens. The server
//! sees the same peer all along, so the link above goes on as if a few packets had been lost.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickwright_core::Result;

use super::hub_connection::HubConnection;
use super::network::{Dial, NetworkEvent, Path, Request};
use crate::hub::protocol::{ConnectionId, MemberId, Signal, ToHub};
use crate::transport::DATAGRAM_SIZE;
use crate::{Peer, Transport};

/// A guest calls again after so long a silence, gives a call so long to open, and leaves so long between calls.
const REDIAL_AFTER_SECONDS: f64 = 2.0;
const CALL_SECONDS: f64 = 8.0;
const BETWEEN_CALLS_SECONDS: f64 = 1.0;
/// A host gives up a line that has been silent for so long, and has at most so many.
const LINE_SECONDS: f64 = 20.0;
const MOST_LINES: usize = 128;

pub struct Peers {
    pub hub: HubConnection,
    own_id: MemberId,
    /// Who the client's datagrams are for.
    host: Option<MemberId>,
    lines: BTreeMap<MemberId, Line>,
    /// Exactly the connections of those lines.
    by_connection: BTreeMap<ConnectionId, MemberId>,
    pub relay_ips: Vec<String>,
    /// That of the latest connection to a host.
    pub path: Option<Path>,
    to_server: VecDeque<(Peer, Vec<u8>)>,
    to_client: VecDeque<Vec<u8>>,
}

struct Line {
    open: Option<ConnectionId>,
    calling: Option<ConnectionId>,
    /// On the hub connection's clock.
    called_at: f64,
    heard_at: f64,
    /// Whether its guest has been kicked. The line stays, to carry the word of that.
    is_barred: bool,
}

/// Which lines there are.
impl Peers {
    pub fn new(hub: HubConnection, own_id: MemberId) -> Self {
        Self {
            hub,
            own_id,
            host: None,
            lines: BTreeMap::new(),
            by_connection: BTreeMap::new(),
            relay_ips: Vec::new(),
            path: None,
            to_server: VecDeque::new(),
            to_client: VecDeque::new(),
        }
    }

    fn is_hosting(&self) -> bool {
        self.host == Some(self.own_id)
    }

    /// Closes every connection, and drops all that has come on them. With no host, nobody is called.
    pub fn set_host(&mut self, host: Option<MemberId>) {
        for member in Vec::from_iter(self.lines.keys().copied()) {
            self.remove_line(member);
        }
        self.to_server.clear();
        self.to_client.clear();
        self.host = host;
    }

    pub fn bar(&mut self, member: MemberId) {
        if let Some(line) = self.lines.get_mut(&member) {
            line.is_barred = true;
        }
    }

    pub fn drop_silent_guests(&mut self) {
        let now = self.hub.now();
        let is_silent =
            |line: &Line| now - line.heard_at > LINE_SECONDS && now - line.called_at > LINE_SECONDS;
        let silent = self.lines.iter().filter(|(_, line)| is_silent(line));
        for member in Vec::from_iter(silent.map(|(member, _)| *member)) {
            self.remove_line(member);
        }
    }

    fn remove_line(&mut self, member: MemberId) {
        if let Some(line) = self.lines.remove(&member) {
            self.close(line.open);
            self.close(line.calling);
        }
    }

    fn close(&mut self, connection: Option<ConnectionId>) {
        if let Some(connection) = connection {
            self.by_connection.remove(&connection);
            self.hub.request(Request::Close(connection));
        }
    }
}

/// Calling, and answering.
impl Peers {
    /// Calls the host, unless there is a connection that works or a call that may yet.
    pub fn call_host_if_silent(&mut self) {
        let Some(host) = self.host else { return };
        let now = self.hub.now();
        if let Some(line) = self.lines.get(&host) {
            let is_working = line.open.is_some() && now - line.heard_at < REDIAL_AFTER_SECONDS;
            let wait_seconds =
                if line.calling.is_some() { CALL_SECONDS } else { BETWEEN_CALLS_SECONDS };
            if is_working || now - line.called_at < wait_seconds {
                return;
            }
        }
        let connection = ConnectionId(self.hub.secrets.next_u128() as u64);
        self.begin_call(host, connection);
    }

    /// For a call whose signals may have been lost.
    pub fn give_up_calling(&mut self) {
        let Some(line) = self.host.and_then(|host| self.lines.get_mut(&host)) else { return };
        let calling = line.calling.take();
        self.close(calling);
    }

    fn begin_call(&mut self, member: MemberId, connection: ConnectionId) {
        let now = self.hub.now();
        let new =
            Line { open: None, calling: None, called_at: now, heard_at: now, is_barred: false };
        let line = self.lines.entry(member).or_insert(new);
        line.called_at = now;
        let earlier = line.calling.replace(connection);
        self.close(earlier);
        self.by_connection.insert(connection, member);
        let dial = Dial {
            is_caller: !self.is_hosting(),
            is_relayed: self.hub.is_relayed,
            relay_ips: self.relay_ips.clone(),
        };
        self.hub.request(Request::Open(connection, dial));
    }

    /// Takes a signal that the hub has passed on. To a host, a description is a call.
    pub fn receive_signal(&mut self, from: MemberId, connection: ConnectionId, signal: Signal) {
        if !signal.is_well_formed() {
            return;
        }
        let has_room = self.lines.len() < MOST_LINES || self.lines.contains_key(&from);
        let is_call = matches!(signal, Signal::Description(_))
            && !self.by_connection.contains_key(&connection);
        if is_call && self.is_hosting() && has_room && from != self.own_id {
            self.begin_call(from, connection);
        }
        if self.by_connection.get(&connection) == Some(&from) {
            self.hub.request(Request::Signal(connection, signal));
        }
    }

    pub fn handle(&mut self, event: NetworkEvent) {
        match event {
            NetworkEvent::Signal(connection, signal) => {
                if let Some(&to) = self.by_connection.get(&connection) {
                    self.hub.tell(&ToHub::Signal { to, connection, signal });
                }
            }
            NetworkEvent::Opened(connection) => _ = self.note_heard(connection),
            NetworkEvent::PathChanged(connection, path)
                if !self.is_hosting() && self.by_connection.contains_key(&connection) =>
            {
                self.path = Some(path);
            }
            NetworkEvent::Datagram(connection, datagram) => match self.note_heard(connection) {
                Some(member) if self.is_hosting() => {
                    self.to_server.push_back((Peer(member.0), datagram));
                }
                Some(_) => self.to_client.push_back(datagram),
                None => {}
            },
            NetworkEvent::Closed(connection) => {
                let member = self.by_connection.remove(&connection);
                if let Some(line) = member.and_then(|member| self.lines.get_mut(&member)) {
                    line.open.take_if(|own| *own == connection);
                    line.calling.take_if(|own| *own == connection);
                }
            }
            _ => {}
        }
    }

    /// Makes a connection its line's own, and gives the member whose line that is, if they are to be heard.
    fn note_heard(&mut self, connection: ConnectionId) -> Option<MemberId> {
        let member = *self.by_connection.get(&connection)?;
        let line = self.lines.get_mut(&member).filter(|line| !line.is_barred)?;
        line.heard_at = self.hub.now();
        if line.calling.take_if(|own| *own == connection).is_some() {
            let replaced = line.open.replace(connection);
            self.close(replaced);
        }
        Some(member)
    }

    fn send(&mut self, to: MemberId, datagram: &[u8]) {
        if let Some(connection) = self.lines.get(&to).and_then(|line| line.open) {
            self.hub.request(Request::Send(connection, datagram.to_vec()));
        }
    }
}

/// The room, its server and its client each have one. They are on one thread, so none ever waits for the lock.
#[derive(Clone)]
pub struct SharedPeers(Arc<Mutex<Peers>>);

impl SharedPeers {
    pub fn new(peers: Peers) -> Self {
        Self(Arc::new(Mutex::new(peers)))
    }

    pub fn lock(&self) -> MutexGuard<'_, Peers> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A server's transport. Each peer is a member, and the host's own player is one too.
pub struct ServerEnd(pub SharedPeers);

impl Transport for ServerEnd {
    fn datagram_size(&self) -> usize {
        DATAGRAM_SIZE
    }

    fn send(&mut self, to: Peer, datagram: &[u8]) {
        let mut peers = self.0.lock();
        if to.0 == peers.own_id.0 {
            peers.to_client.push_back(datagram.to_vec());
        } else {
            peers.send(MemberId(to.0), datagram);
        }
    }

    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        Ok(self.0.lock().to_server.pop_front())
    }
}

/// A client's transport, which leads to whoever is hosting.
pub struct ClientEnd(pub SharedPeers);

impl Transport for ClientEnd {
    fn datagram_size(&self) -> usize {
        DATAGRAM_SIZE
    }

    fn send(&mut self, _: Peer, datagram: &[u8]) {
        let mut peers = self.0.lock();
        match peers.host {
            Some(host) if peers.is_hosting() => {
                peers.to_server.push_back((Peer(host.0), datagram.to_vec()));
            }
            Some(host) => peers.send(host, datagram),
            None => {}
        }
    }

    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        Ok(self.0.lock().to_client.pop_front().map(|datagram| (Peer::SERVER, datagram)))
    }
}
