//! The server's end of the transport, with a link to each peer.
//!
//! The [`Endpoint`] knows nothing of seats or ticks. Each datagram that comes goes to its peer's
//! [`Handshake`], or to its [`Link`] if it has the link's key, and what the link makes of it comes out as
//! [`LinkEvent`]s. A link that passes a limit, sends what cannot be read or falls silent is closed, and its
//! peer is told why.
//!
//! Anyone can put a peer's address on a datagram. So only one that has the peer's key is charged to the
//! peer's rate limits. The rest have limits of their own, past which they are ignored.
//!
//! What is sent on a link waits there until the endpoint is flushed.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use tickwright_core::{Result, math};

use super::handshake::{Handshake, Unadmitted};
use super::outgoing::{DatagramSender, Datagrams, Links};
use crate::link::{Datagram, Link};
use crate::rate_limit::TokenBucket;
use crate::subnet::Subnet;
use crate::transport::usable_size;
use crate::workers::Workers;
use crate::{Farewell, Peer, Reason, Secrets, Transport, limits};

/// How many links a thread flushes at a time.
const LINKS_PER_BATCH: usize = 64;

/// What came of a datagram.
pub enum LinkEvent {
    Reliable(Vec<u8>),
    Unreliable(Vec<u8>),
    /// The peer's link is no more. The peer may have a new one already.
    Closed(Farewell),
}

pub struct Endpoint {
    transport: Box<dyn Transport>,
    datagram_bytes: usize,
    /// The pace of each link's messages.
    bytes_per_second: f64,
    timeout_seconds: f64,
    secrets: Secrets,
    /// It is drawn once for a match, and outlasts a checkpoint and a change of host.
    match_id: u32,
    peers: BTreeMap<Peer, PeerState>,
    /// Each of these is also in `peers`.
    unadmitted: Unadmitted,
    bytes_received: u64,
    bytes_sent: u64,
}

struct PeerState {
    /// Where it first was.
    address: Option<SocketAddr>,
    handshake: Handshake,
    link: Option<Link>,
    last_closed: Option<ClosedLink>,
    /// For the datagrams that have its key, and for those that do not.
    keyed: RateLimits,
    keyless: RateLimits,
}

struct RateLimits {
    datagrams: TokenBucket,
    bytes: TokenBucket,
}

/// The datagram that closes a link can be lost, so it is sent again for each packet that still comes.
struct ClosedLink {
    key: u64,
    farewell: Farewell,
}

/// Its peers and their links.
impl Endpoint {
    pub fn new(
        transport: Box<dyn Transport>,
        bytes_per_second: f64,
        timeout_seconds: f64,
        mut secrets: Secrets,
        match_id: Option<u32>,
    ) -> Result<Self> {
        Ok(Self {
            match_id: match_id.unwrap_or_else(|| secrets.next_u128() as u32),
            datagram_bytes: usable_size(&*transport)?,
            transport,
            bytes_per_second,
            timeout_seconds,
            secrets,
            peers: BTreeMap::new(),
            unadmitted: Unadmitted::default(),
            bytes_received: 0,
            bytes_sent: 0,
        })
    }

    pub fn match_id(&self) -> u32 {
        self.match_id
    }

    pub fn link(&self, peer: Peer) -> Option<&Link> {
        self.peers.get(&peer)?.link.as_ref()
    }

    pub fn link_mut(&mut self, peer: Peer) -> Option<&mut Link> {
        self.peers.get_mut(&peer)?.link.as_mut()
    }

    pub fn subnet_of(&self, peer: Peer) -> Option<Subnet> {
        self.peers.get(&peer)?.subnet()
    }

    /// What the log calls a peer.
    pub fn name_of(&self, peer: Peer) -> String {
        match self.peers.get(&peer).and_then(|state| state.address) {
            Some(address) => format!("peer {} at {address}", peer.0),
            None => format!("peer {}", peer.0),
        }
    }

    pub fn bytes_received(&self) -> u64 {
        self.bytes_received
    }

    pub fn bytes_sent(&self) -> u64 {
        self.bytes_sent
    }

    /// A number that nobody can guess, from the same source as the links' keys.
    pub fn draw_secret(&mut self) -> u128 {
        self.secrets.next_u128()
    }

    /// Frees a peer from the limits on those that have yet to be admitted.
    pub fn admit(&mut self, peer: Peer) {
        // Its link may have been closed for what followed its hello.
        if self.link(peer).is_some() {
            self.unadmitted.remove(peer);
        }
    }

    /// Closes a peer's link, if it has one, and tells it why.
    pub fn close(&mut self, now: f64, peer: Peer, farewell: Farewell) {
        let Some(state) = self.peers.get_mut(&peer) else { return };
        let Some(Link { key, .. }) = state.link.take() else { return };
        state.last_closed = Some(ClosedLink { key, farewell: farewell.clone() });
        self.unadmitted.insert(peer, state.subnet(), now);
        self.send_datagram(peer, &Datagram::Close { key, farewell });
    }

    /// Forgets the unadmitted peers whose time is up. It closes the links that have fallen silent, and
    /// gives their peers, each with why.
    pub fn expire(&mut self, now: f64) -> Vec<(Peer, Farewell)> {
        let timed_out =
            self.unadmitted.timed_out(now, |peer| self.peers[&peer].is_trying_to_join());
        for peer in timed_out {
            self.forget(peer);
        }

        let mut silent = Vec::new();
        for (peer, state) in &self.peers {
            if let Some(link) = &state.link
                && now - link.heard_at > self.timeout_seconds
            {
                let why = format!("nothing came from it for {} s", self.timeout_seconds);
                silent.push((*peer, Farewell::new(Reason::Lost, why)));
            }
        }
        for (peer, farewell) in &silent {
            self.close(now, *peer, farewell.clone());
        }
        silent
    }

    fn forget(&mut self, peer: Peer) {
        self.unadmitted.remove(peer);
        self.peers.remove(&peer);
        self.transport.close(peer);
    }

    /// After so many seconds in which the server did not look, lets all that they were worth come and
    /// go at once.
    pub fn allow_burst(&mut self, seconds: f64) {
        for state in self.peers.values_mut() {
            state.keyed.datagrams.grant(seconds);
            state.keyed.bytes.grant(seconds);
            if let Some(link) = &mut state.link {
                link.allow_for(math::min(seconds, 1.0));
            }
        }
    }

    /// Counts so many seconds towards no peer's silence, and no handshake's time.
    pub fn extend_deadlines(&mut self, seconds: f64) {
        for state in self.peers.values_mut() {
            if let Some(link) = &mut state.link {
                link.heard_at += seconds;
            }
        }
        self.unadmitted.extend_deadlines(seconds);
    }
}

/// Receiving.
impl Endpoint {
    /// Takes in one datagram, and gives its peer, unless none has come. Any `events` are that peer's.
    pub fn receive(&mut self, now: f64, events: &mut Vec<LinkEvent>) -> Result<Option<Peer>> {
        let Some((peer, bytes)) = self.transport.receive()? else { return Ok(None) };
        self.bytes_received += bytes.len() as u64;
        if !self.peers.contains_key(&peer) && !self.add_peer(now, peer) {
            return Ok(Some(peer));
        }
        if let Err(farewell) = self.handle_datagram(now, peer, &bytes, events)
            && self.link(peer).is_some()
        {
            self.close(now, peer, farewell.clone());
            events.push(LinkEvent::Closed(farewell));
        }
        Ok(Some(peer))
    }

    /// Starts keeping a new peer if there is room, and says whether there was.
    fn add_peer(&mut self, now: f64, peer: Peer) -> bool {
        let state = PeerState::new(self.transport.address(peer));
        if self.unadmitted.is_full_at(state.subnet()) {
            return false;
        }
        if self.unadmitted.is_full() {
            let Some(slow) = self.unadmitted.find_slow(now) else { return false };
            self.forget(slow);
        }
        self.unadmitted.insert(peer, state.subnet(), now);
        self.peers.insert(peer, state);
        true
    }

    /// The error is why the peer's link has to be closed.
    fn handle_datagram(
        &mut self,
        now: f64,
        peer: Peer,
        bytes: &[u8],
        events: &mut Vec<LinkEvent>,
    ) -> Result<(), Farewell> {
        let state = self.peers.get_mut(&peer).expect("the peer has just been seen");
        if Datagram::key_of(bytes).is_some_and(|key| state.knows(key)) {
            state.keyed.charge(now, bytes.len())?;
        } else if state.keyless.charge(now, bytes.len()).is_err() {
            return Ok(());
        }
        let Ok(datagram) = Datagram::decode(bytes) else { return Ok(()) };
        let answer = match datagram {
            Datagram::ConnectRequest { nonce, version } => {
                state.handshake.answer(nonce, version, self.match_id, &mut self.secrets)
            }
            Datagram::Close { key, .. } if state.has_link_with(key) => {
                return Err(Farewell::new(Reason::Left, "it left"));
            }
            Datagram::Packet { key, body } => {
                if !state.has_link_with(key) && state.handshake.complete(key) {
                    if state.link.is_some() {
                        let farewell = Farewell::new(Reason::Lost, "it opened another link");
                        events.push(LinkEvent::Closed(farewell));
                    }
                    state.link =
                        Some(Link::new(key, self.datagram_bytes, self.bytes_per_second, now));
                    self.unadmitted.insert(peer, state.subnet(), now);
                }
                if let Some(link) = &mut state.link
                    && link.key == key
                {
                    return read_packet(now, link, body, events).map_err(Farewell::of_bytes);
                }
                state.answer_to_stale_packet(key)
            }
            _ => return Ok(()),
        };
        self.send_datagram(peer, &answer);
        Ok(())
    }
}

/// Sending.
impl Endpoint {
    /// Queues a reliable message, if the peer has a link.
    pub fn send(&mut self, peer: Peer, message: &[u8]) {
        if let Some(link) = self.link_mut(peer) {
            link.send_reliable(message);
        }
    }

    /// The most bytes that wait for any peer that takes all that it is sent. Such a backlog is the
    /// server's own doing.
    pub fn backlog_of_healthy_links(&self) -> usize {
        let links = self.peers.values().filter_map(|state| state.link.as_ref());
        let healthy = links.filter(|link| link.is_keeping_up() && !link.is_congested());
        healthy.map(Link::backlog_besides_longest).max().unwrap_or(0)
    }

    /// Gives the transport what every link has to send.
    pub fn flush(&mut self, now: f64, workers: &mut Workers) {
        let (links, mut sender) = self.links_and_sender();
        let mut due: Vec<_> = links.filter(|(_, link)| link.needs_flush(now)).collect();
        let flush = |batch: &mut [(Peer, &mut Link)]| {
            let mut datagrams = Datagrams::for_links(batch.len());
            for (peer, link) in batch {
                datagrams.flush(*peer, link, now);
            }
            datagrams
        };
        workers.run(&mut due, LINKS_PER_BATCH, flush, |datagrams| sender.send(datagrams));
    }

    /// Lends all the links at once, and apart from them the way to send what they make.
    pub fn lend(&mut self) -> (Links<'_>, DatagramSender<'_>) {
        let (links, sender) = self.links_and_sender();
        (Links::new(links), sender)
    }

    fn links_and_sender(
        &mut self,
    ) -> (impl Iterator<Item = (Peer, &mut Link)>, DatagramSender<'_>) {
        let links =
            self.peers.iter_mut().filter_map(|(peer, state)| Some((*peer, state.link.as_mut()?)));
        (
            links,
            DatagramSender { transport: &mut *self.transport, bytes_sent: &mut self.bytes_sent },
        )
    }

    fn send_datagram(&mut self, peer: Peer, datagram: &Datagram<'_>) {
        let bytes = datagram.encode();
        self.bytes_sent += bytes.len() as u64;
        self.transport.send(peer, &bytes);
    }
}

impl PeerState {
    fn new(address: Option<SocketAddr>) -> Self {
        Self {
            address,
            handshake: Handshake::default(),
            link: None,
            last_closed: None,
            keyed: RateLimits::new(),
            keyless: RateLimits::new(),
        }
    }

    fn subnet(&self) -> Option<Subnet> {
        Subnet::of(self.address?)
    }

    fn has_link_with(&self, key: u64) -> bool {
        self.link.as_ref().is_some_and(|link| link.key == key)
    }

    /// Whether a key is one that only the peer can have.
    fn knows(&self, key: u64) -> bool {
        self.has_link_with(key) || self.handshake.has_offered(key)
    }

    fn is_trying_to_join(&self) -> bool {
        self.link.is_some() || self.handshake.is_in_progress()
    }

    /// What to say to a packet whose key is not that of the peer's link.
    fn answer_to_stale_packet(&self, key: u64) -> Datagram<'static> {
        match &self.last_closed {
            Some(closed) if closed.key == key => {
                Datagram::Close { key, farewell: closed.farewell.clone() }
            }
            _ => Datagram::Reset { key },
        }
    }
}

impl RateLimits {
    fn new() -> Self {
        let a_second_of = |rate| TokenBucket::new(rate, rate);
        Self {
            datagrams: a_second_of(limits::DATAGRAMS_PER_SECOND),
            bytes: a_second_of(limits::BYTES_PER_SECOND),
        }
    }

    /// Holds a datagram of so many bytes to the limits of rate and size.
    fn charge(&mut self, now: f64, bytes: usize) -> Result<(), Farewell> {
        const TOO_FAST: &str = "it sent too fast";
        if !self.datagrams.spend(now, 1.0) {
            let most = limits::DATAGRAMS_PER_SECOND;
            return Err(Farewell::over(TOO_FAST, most, "datagrams in a second"));
        }
        if !self.bytes.spend(now, bytes as f64) {
            return Err(Farewell::over(TOO_FAST, limits::BYTES_PER_SECOND, "bytes in a second"));
        }
        let longest = *limits::DATAGRAM_BYTES.end();
        if bytes > longest {
            return Err(Farewell::over("it sent too long a datagram", longest, "bytes"));
        }
        Ok(())
    }
}

/// Reliable messages come out first, so that a hello is heard before anything else in the same packet.
fn read_packet(now: f64, link: &mut Link, body: &[u8], events: &mut Vec<LinkEvent>) -> Result {
    let unreliable = link.receive(now, body)?.unreliable;
    while let Some(message) = link.next_reliable(limits::COMMAND_BYTES)? {
        events.push(LinkEvent::Reliable(message));
    }
    for message in unreliable {
        events.push(LinkEvent::Unreliable(message.to_vec()));
    }
    Ok(())
}
