//! A client's connection: its transport, and the link that it has over that, if it has one.
//!
//! While there is no link it sends the handshake's requests, and opens a link when the server answers. While
//! there is one it passes packets to and from it. A link is lost when the server has been silent for too
//! long, or says that it does not know the link, and the handshake then starts again. The rest of the client
//! sees only [`ConnectionEvent`]s.

use tickwright_core::{Field, Result};

use super::handshake::{Challenge, LinkRequest};
use super::impairment::Impairment;
use crate::link::{Datagram, Link};
use crate::protocol::Destination;
use crate::transport::usable_size;
use crate::{Conditions, Farewell, Peer, Reason, Transport, limits};

/// What came of a datagram, or of silence.
pub enum ConnectionEvent {
    /// There is a new link, on which nothing has been said.
    Opened {
        match_id: u32,
    },
    Reliable(Vec<u8>),
    Unreliable {
        bytes: Vec<u8>,
        /// Whether it came in the latest packet so far.
        is_latest: bool,
    },
    /// The link is gone, and another is being asked for.
    Lost,
}

pub struct Connection {
    transport: Box<dyn Transport>,
    datagram_size: usize,
    impairment: Option<Impairment>,
    request: LinkRequest,
    /// What follows each request.
    destination: Vec<u8>,
    pub link: Option<Link>,
    /// When the last packet came, on this link or an earlier one.
    pub heard_at: f64,
    /// After so long a silence the link is lost.
    pub timeout_seconds: f64,
    pub bytes_in: u64,
    pub bytes_out: u64,
}

impl Connection {
    pub fn new(transport: Box<dyn Transport>, conditions: Option<Conditions>) -> Result<Self> {
        Ok(Self {
            datagram_size: usable_size(&*transport)?,
            transport,
            impairment: conditions.map(Impairment::new),
            request: LinkRequest::default(),
            destination: Vec::new(),
            link: None,
            heard_at: 0.0,
            // The welcome brings the server's own.
            timeout_seconds: limits::HANDSHAKE_SECONDS,
            bytes_in: 0,
            bytes_out: 0,
        })
    }

    /// Says which match later requests are for.
    pub fn set_destination(&mut self, mut destination: Destination) {
        /// The most of a request's own bytes.
        const REQUEST_BYTES: usize = 32;
        if REQUEST_BYTES + destination.to_bytes().len() > self.datagram_size {
            destination.token = None;
        }
        self.destination = destination.to_bytes();
        // Only a name that no match can have is still too long.
        self.destination.truncate(self.datagram_size - REQUEST_BYTES);
    }

    /// Takes in one datagram, and says whether one had come. An error ends the client.
    pub fn receive(
        &mut self,
        now: f64,
        events: &mut Vec<ConnectionEvent>,
    ) -> Result<bool, Farewell> {
        let next = self.next_datagram(now).map_err(|error| Farewell::new(Reason::Failed, error))?;
        let Some(bytes) = next else {
            // The timeout is checked only now, so that a long frame of ours is not taken for silence.
            if self.link.is_some() && self.silence_seconds(now) > self.timeout_seconds {
                self.transport.close(Peer::SERVER);
                self.drop_link(events);
            }
            return Ok(false);
        };
        self.bytes_in += bytes.len() as u64;
        // Anyone can send to the client's address, so what is not a datagram of ours is ignored.
        if let Ok(datagram) = Datagram::decode(&bytes) {
            self.handle(datagram, now, events)?;
        }
        Ok(true)
    }

    fn handle(
        &mut self,
        datagram: Datagram<'_>,
        now: f64,
        events: &mut Vec<ConnectionEvent>,
    ) -> Result<(), Farewell> {
        let Some(link) = &mut self.link else {
            if let Some(Challenge { key, match_id }) = self.request.read_answer(&datagram)? {
                self.link = Some(Link::new(key, self.datagram_size, limits::CLIENT_PACE, now));
                events.push(ConnectionEvent::Opened { match_id });
            }
            return Ok(());
        };
        match datagram {
            Datagram::Packet { key, body } if key == link.key => {
                self.heard_at = now;
                read_packet(link, body, now, events).map_err(Farewell::of_bytes)?;
            }
            Datagram::Close { key, farewell } if key == link.key => {
                // A server that has only lost touch keeps the seats, so the client tries again.
                if farewell.reason != Reason::Lost {
                    return Err(farewell);
                }
                self.drop_link(events);
            }
            Datagram::Reset { key } if key == link.key => self.drop_link(events),
            _ => {}
        }
        Ok(())
    }

    /// Sends what is due: the link's packets, or else a request for a link.
    pub fn flush(&mut self, now: f64) {
        let mut datagrams = Vec::new();
        match &mut self.link {
            Some(link) => link.flush(now, |datagram| datagrams.push(datagram.to_vec())),
            None => datagrams.extend(self.request.poll(now, &self.destination)),
        }
        self.bytes_out += datagrams.iter().map(|datagram| datagram.len() as u64).sum::<u64>();
        if let Some(impairment) = &mut self.impairment {
            impairment.filter_outgoing(now, &mut datagrams);
        }
        for datagram in &datagrams {
            self.transport.send(Peer::SERVER, datagram);
        }
    }

    /// Tells the server that the client has gone, and lets the transport go.
    pub fn close(&mut self) {
        self.say_goodbye();
        // A transport goes on connecting for as long as it lives, and a game may keep its client.
        self.transport = Box::new(Closed);
    }

    /// Ends the link, if there is one, and tells the server so.
    pub fn say_goodbye(&mut self) {
        /// Nothing will say whether the server heard.
        const COPIES: usize = 3;
        if let Some(link) = self.link.take() {
            let farewell = Farewell::new(Reason::Left, "");
            let datagram = Datagram::Close { key: link.key, farewell }.encode();
            for _ in 0..COPIES {
                self.transport.send(Peer::SERVER, &datagram);
            }
        }
    }

    /// Forgets the link, if there is one, and asks for another.
    pub fn abandon_link(&mut self) {
        self.link = None;
        self.request.restart();
    }

    /// How long it is since a packet came. With no link it is 0.
    pub fn silence_seconds(&self, now: f64) -> f64 {
        self.link.as_ref().map_or(0.0, |link| now - link.heard_at)
    }

    fn drop_link(&mut self, events: &mut Vec<ConnectionEvent>) {
        self.abandon_link();
        events.push(ConnectionEvent::Lost);
    }

    fn next_datagram(&mut self, now: f64) -> Result<Option<Vec<u8>>> {
        match &mut self.impairment {
            Some(impairment) => impairment.receive(now, &mut *self.transport),
            None => Ok(self.transport.receive()?.map(|(_, bytes)| bytes)),
        }
    }
}

fn read_packet(
    link: &mut Link,
    body: &[u8],
    now: f64,
    events: &mut Vec<ConnectionEvent>,
) -> Result {
    let arrival = link.receive(now, body)?;
    // The reliable messages go first, since one may start the epoch that the others are of.
    while let Some(message) = link.next_reliable(limits::MESSAGE_BYTES)? {
        events.push(ConnectionEvent::Reliable(message));
    }
    for message in arrival.unreliable {
        let is_latest = arrival.is_latest;
        events.push(ConnectionEvent::Unreliable { bytes: message.to_vec(), is_latest });
    }
    Ok(())
}

/// Stands in for a transport that has been let go.
struct Closed;

impl Transport for Closed {
    fn datagram_size(&self) -> usize {
        *limits::DATAGRAM_BYTES.start()
    }

    fn send(&mut self, _: Peer, _: &[u8]) {}

    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        Ok(None)
    }
}
