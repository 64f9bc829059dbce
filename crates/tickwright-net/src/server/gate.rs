//! The server's links: opening them, holding each to its limits, and closing them with a reason.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use tickwright_core::{Result, math};

use crate::allowance::Allowance;
use crate::link::{Datagram, Link};
use crate::network::Network;
use crate::transport::usable_size;
use crate::{Farewell, Peer, Reason, Secrets, Transport, limits, protocol};

/// What came of a datagram, or of silence.
pub enum Incident {
    Message(Vec<u8>),
    Note(Vec<u8>),
    /// The peer's link is no more.
    Gone(Farewell),
}

pub struct Gate {
    transport: Box<dyn Transport>,
    datagram_size: usize,
    pace: f64,
    timeout: f64,
    pub secrets: Secrets,
    visitors: BTreeMap<Peer, Visitor>,
    /// Those who are not admitted, or are no longer, each with since when.
    strangers: BTreeMap<Peer, f64>,
    pub bytes_in: u64,
    pub bytes_out: u64,
}

struct Visitor {
    /// Where it first was.
    address: Option<SocketAddr>,
    /// The nonce of its last knock, and the key that it was offered.
    offer: Option<(u64, u64)>,
    link: Option<Link>,
    /// The key of its last link and why that was closed, to tell it again while it goes on sending.
    closed: Option<(u64, Farewell)>,
    datagrams: Allowance,
    bytes: Allowance,
}

/// How long a closed link is remembered.
const LINGER_SECONDS: f64 = 3.0;

impl Gate {
    pub fn new(
        transport: Box<dyn Transport>,
        pace: f64,
        timeout: f64,
        secrets: Secrets,
    ) -> Result<Self> {
        Ok(Self {
            datagram_size: usable_size(&*transport)?,
            transport,
            pace,
            timeout,
            secrets,
            visitors: BTreeMap::new(),
            strangers: BTreeMap::new(),
            bytes_in: 0,
            bytes_out: 0,
        })
    }

    pub fn link(&mut self, peer: Peer) -> Option<&mut Link> {
        self.visitors.get_mut(&peer)?.link.as_mut()
    }

    pub fn network_of(&self, peer: Peer) -> Option<Network> {
        Network::of(self.visitors.get(&peer)?.address?)
    }

    /// What the log calls a peer.
    pub fn name_of(&self, peer: Peer) -> String {
        match self.visitors.get(&peer).and_then(|visitor| visitor.address) {
            Some(address) => format!("peer {} at {address}", peer.0),
            None => format!("peer {}", peer.0),
        }
    }

    /// The largest backlog of a peer that takes all that it is sent.
    pub fn own_backlog(&self) -> usize {
        let links = self.visitors.values().filter_map(|visitor| visitor.link.as_ref());
        let backlogs = links.filter(|link| link.is_keeping_up()).map(Link::backlog_besides_longest);
        backlogs.max().unwrap_or(0)
    }

    /// After so many seconds without a turn, lets all that they were worth come and go at once.
    pub fn allow_for(&mut self, seconds: f64) {
        for visitor in self.visitors.values_mut() {
            visitor.datagrams.grant(seconds);
            visitor.bytes.grant(seconds);
            if let Some(link) = &mut visitor.link {
                link.allow_for(math::min(seconds, 1.0));
            }
        }
    }

    /// Counts so many seconds towards no peer's silence, and no handshake's time.
    pub fn excuse(&mut self, seconds: f64) {
        for link in self.visitors.values_mut().filter_map(|visitor| visitor.link.as_mut()) {
            link.heard_at += seconds;
        }
        for since in self.strangers.values_mut() {
            *since += seconds;
        }
    }

    pub fn send(&mut self, peer: Peer, message: &[u8]) {
        if let Some(link) = self.link(peer) {
            link.send(message);
        }
    }

    pub fn admit(&mut self, peer: Peer) {
        // Its link may have been closed for what followed its hello.
        if self.link(peer).is_some() {
            self.strangers.remove(&peer);
        }
    }

    pub fn close(&mut self, now: f64, peer: Peer, farewell: Farewell) {
        let Some(visitor) = self.visitors.get_mut(&peer) else { return };
        let Some(Link { key, .. }) = visitor.link.take() else { return };
        self.strangers.entry(peer).or_insert(now);
        visitor.closed = Some((key, farewell.clone()));
        self.reply(peer, &Datagram::Close { key, farewell });
    }

    /// Takes in one datagram, and gives its peer, unless none has come.
    pub fn receive(&mut self, now: f64, incidents: &mut Vec<Incident>) -> Result<Option<Peer>> {
        let Some((peer, bytes)) = self.transport.receive()? else { return Ok(None) };
        self.bytes_in += bytes.len() as u64;
        if !self.visitors.contains_key(&peer) {
            let address = self.transport.address(peer);
            if !self.has_room_at(address) || !self.make_room(now) {
                return Ok(Some(peer));
            }
            self.strangers.insert(peer, now);
            self.visitors.insert(peer, Visitor::new(address));
        }
        let visitor = self.visitors.get_mut(&peer).expect("the peer has just been seen");
        let too_fast = |most, units| Err(Farewell::over("it sent too fast", most, units));
        let longest = *limits::DATAGRAM_BYTES.end();
        let outcome = match Datagram::decode(&bytes) {
            _ if !visitor.datagrams.spend(now, 1.0) => {
                too_fast(limits::DATAGRAMS_PER_SECOND, "datagrams in a second")
            }
            _ if !visitor.bytes.spend(now, bytes.len() as f64) => {
                too_fast(limits::BYTES_PER_SECOND, "bytes in a second")
            }
            _ if bytes.len() > longest => {
                Err(Farewell::over("it sent too long a datagram", longest, "bytes"))
            }
            Ok(datagram) => self.take_in(now, peer, datagram, incidents),
            Err(_) => Ok(()),
        };
        if let Some(farewell) = outcome.err().filter(|_| self.link(peer).is_some()) {
            self.close(now, peer, farewell.clone());
            incidents.push(Incident::Gone(farewell));
        }
        Ok(Some(peer))
    }

    /// Whether an address may have another stranger.
    fn has_room_at(&self, address: Option<SocketAddr>) -> bool {
        let Some(network) = address.and_then(Network::of) else { return true };
        let strangers = self.strangers.keys();
        let neighbours = strangers.filter(|peer| self.network_of(**peer) == Some(network));
        neighbours.count() < limits::HANDSHAKES_PER_ADDRESS
    }

    /// Says whether there is room for another stranger.
    fn make_room(&mut self, now: f64) -> bool {
        if self.strangers.len() < limits::HANDSHAKES {
            return true;
        }
        let is_slow = |since: &f64| now - since > limits::HURRIED_HANDSHAKE_SECONDS;
        let slow = self.strangers.iter().find(|(_, since)| is_slow(since)).map(|(peer, _)| *peer);
        slow.map(|peer| self.forget(peer)).is_some()
    }

    fn forget(&mut self, peer: Peer) {
        self.strangers.remove(&peer);
        self.visitors.remove(&peer);
        self.transport.close(peer);
    }

    fn take_in(
        &mut self,
        now: f64,
        peer: Peer,
        datagram: Datagram<'_>,
        incidents: &mut Vec<Incident>,
    ) -> Result<(), Farewell> {
        let visitor = self.visitors.get_mut(&peer).expect("the peer has just been seen");
        let is_current = |key: u64| visitor.link.as_ref().is_some_and(|link| link.key == key);
        let answer = match datagram {
            Datagram::Knock { nonce, version: protocol::VERSION } => {
                let known = visitor.offer.filter(|(own, _)| *own == nonce);
                let (_, key) = *visitor
                    .offer
                    .insert(known.unwrap_or_else(|| (nonce, self.secrets.wide() as u64)));
                Datagram::Offer { nonce, key }
            }
            Datagram::Knock { nonce, .. } => {
                Datagram::Refusal { nonce, version: protocol::VERSION }
            }
            Datagram::Close { key, .. } if is_current(key) => {
                return Err(Farewell::new(Reason::Left, "it left"));
            }
            Datagram::Packet { key, body } => {
                if !is_current(key)
                    && visitor.offer.take_if(|(_, offered)| *offered == key).is_some()
                {
                    let old =
                        visitor.link.replace(Link::new(key, self.datagram_size, self.pace, now));
                    if old.is_some() {
                        let farewell = Farewell::new(Reason::Lost, "it opened another link");
                        incidents.push(Incident::Gone(farewell));
                    }
                    self.strangers.entry(peer).or_insert(now);
                }
                match (&mut visitor.link, &visitor.closed) {
                    (Some(link), _) if link.key == key => {
                        return read_packet(now, link, body, incidents).map_err(Farewell::of_bytes);
                    }
                    (_, Some((closed, farewell))) if *closed == key => {
                        Datagram::Close { key, farewell: farewell.clone() }
                    }
                    _ => Datagram::Reset { key },
                }
            }
            _ => return Ok(()),
        };
        self.reply(peer, &answer);
        Ok(())
    }

    /// Forgets the strangers whose time is up, and closes the links of those who have fallen silent.
    pub fn expire(&mut self, now: f64) -> Vec<(Peer, Farewell)> {
        let is_up = |(peer, since): &(&Peer, &f64)| {
            let Visitor { link, offer, .. } = &self.visitors[peer];
            let is_trying = link.is_some() || offer.is_some();
            now - *since > if is_trying { limits::HANDSHAKE_SECONDS } else { LINGER_SECONDS }
        };
        let expired: Vec<_> = self.strangers.iter().filter(is_up).map(|(peer, _)| *peer).collect();
        expired.into_iter().for_each(|peer| self.forget(peer));

        let is_silent = |visitor: &Visitor| {
            visitor.link.as_ref().is_some_and(|link| now - link.heard_at > self.timeout)
        };
        let farewell = || {
            Farewell::new(Reason::Lost, format_args!("nothing came from it for {} s", self.timeout))
        };
        let silent: Vec<_> = self
            .visitors
            .iter()
            .filter(|(_, own)| is_silent(own))
            .map(|(peer, _)| (*peer, farewell()))
            .collect();
        silent.iter().for_each(|(peer, farewell)| self.close(now, *peer, farewell.clone()));
        silent
    }

    pub fn flush(&mut self, now: f64) {
        let peers: Vec<_> = self.visitors.keys().copied().collect();
        self.flush_to(now, &peers);
    }

    pub fn flush_to(&mut self, now: f64, peers: &[Peer]) {
        for peer in peers {
            let Some(link) = self.visitors.get_mut(peer).and_then(|own| own.link.as_mut()) else {
                continue;
            };
            link.flush(now, |datagram| {
                self.bytes_out += datagram.len() as u64;
                self.transport.send(*peer, datagram);
            });
        }
    }

    fn reply(&mut self, peer: Peer, datagram: &Datagram<'_>) {
        let bytes = datagram.encode();
        self.bytes_out += bytes.len() as u64;
        self.transport.send(peer, &bytes);
    }
}

impl Visitor {
    fn new(address: Option<SocketAddr>) -> Self {
        let [datagrams, bytes] = [limits::DATAGRAMS_PER_SECOND, limits::BYTES_PER_SECOND]
            .map(|rate| Allowance::new(rate, rate));
        Self { address, offer: None, link: None, closed: None, datagrams, bytes }
    }
}

fn read_packet(now: f64, link: &mut Link, body: &[u8], incidents: &mut Vec<Incident>) -> Result {
    let notes = link.receive(now, body)?.notes;
    while let Some(message) = link.message(limits::COMMAND_BYTES)? {
        incidents.push(Incident::Message(message));
    }
    incidents.extend(notes.into_iter().map(|note| Incident::Note(note.to_vec())));
    Ok(())
}
