//! A client's link: opening it, and opening another when it is lost.

use tickwright_core::{Random, Result};

use crate::link::{Datagram, Link};
use crate::transport::{Wire, usable_size};
use crate::{Conditions, Farewell, Peer, Reason, Transport, limits, protocol};

/// What came of a datagram, or of silence.
pub enum Call {
    /// There is a new link, on which nothing has been said.
    Opened,
    Message(Vec<u8>),
    /// With whether it was in the latest packet so far.
    Note(Vec<u8>, bool),
    /// The link is gone, and another is being sought.
    Lost,
}

pub struct Dial {
    transport: Box<dyn Transport>,
    datagram_size: usize,
    impairment: Option<Impairment>,
    pub link: Option<Link>,
    pub timeout: f64,
    /// It tells the answers to this attempt from those to earlier ones.
    nonce: u64,
    knock_at: f64,
    pub bytes_in: u64,
    pub bytes_out: u64,
}

struct Impairment {
    conditions: Conditions,
    random: Random,
    incoming: Wire<Vec<u8>>,
    outgoing: Wire<Vec<u8>>,
}

/// In place of a transport that has been let go.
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

impl Dial {
    pub fn new(transport: Box<dyn Transport>, conditions: Option<Conditions>) -> Result<Self> {
        let impairment = conditions.map(|conditions| Impairment {
            conditions,
            random: Random::new("impairment"),
            incoming: Wire::default(),
            outgoing: Wire::default(),
        });
        let (datagram_size, timeout) = (usable_size(&*transport)?, limits::HANDSHAKE_SECONDS);
        Ok(Self {
            transport,
            datagram_size,
            impairment,
            link: None,
            timeout,
            nonce: 0,
            knock_at: 0.0,
            bytes_in: 0,
            bytes_out: 0,
        })
    }

    /// Takes in one datagram, and says whether one had come.
    pub fn receive(&mut self, now: f64, calls: &mut Vec<Call>) -> Result<bool, Farewell> {
        let Some(bytes) =
            self.next_datagram(now).map_err(|error| Farewell::new(Reason::Failed, error))?
        else {
            if self.link.as_ref().is_some_and(|link| now - link.heard_at > self.timeout) {
                self.transport.close(Peer::SERVER);
                self.hang_up(calls);
            }
            return Ok(false);
        };
        self.bytes_in += bytes.len() as u64;
        let Ok(datagram) = Datagram::decode(&bytes) else { return Ok(true) };
        match (datagram, &mut self.link) {
            (Datagram::Offer { nonce, key }, None) if nonce == self.nonce => {
                self.link = Some(Link::new(key, self.datagram_size, limits::CLIENT_PACE, now));
                calls.push(Call::Opened);
            }
            (Datagram::Refusal { nonce, version }, None) if nonce == self.nonce => {
                let detail = format!(
                    "the server speaks version {version} of the protocol, and the client version {}",
                    protocol::VERSION
                );
                return Err(Farewell::new(Reason::Protocol, detail));
            }
            (Datagram::Packet { key, body }, Some(link)) if key == link.key => {
                let arrival = link.receive(now, body).map_err(Farewell::of_bytes)?;
                while let Some(message) =
                    link.message(limits::MESSAGE_BYTES).map_err(Farewell::of_bytes)?
                {
                    calls.push(Call::Message(message));
                }
                calls.extend(
                    arrival
                        .notes
                        .into_iter()
                        .map(|note| Call::Note(note.to_vec(), arrival.is_latest)),
                );
            }
            (Datagram::Close { key, farewell }, Some(link)) if key == link.key => {
                match farewell.reason {
                    Reason::Lost => self.hang_up(calls),
                    _ => return Err(farewell),
                }
            }
            (Datagram::Reset { key }, Some(link)) if key == link.key => self.hang_up(calls),
            _ => {}
        }
        Ok(true)
    }

    pub fn flush(&mut self, now: f64) {
        const KNOCK_SECONDS: f64 = 0.25;
        let mut datagrams = Vec::new();
        match &mut self.link {
            Some(link) => link.flush(now, |datagram| datagrams.push(datagram.to_vec())),
            None if now >= self.knock_at => {
                self.knock_at = now + KNOCK_SECONDS;
                datagrams.push(
                    Datagram::Knock { nonce: self.nonce, version: protocol::VERSION }.encode(),
                );
            }
            None => {}
        }
        self.bytes_out += datagrams.iter().map(|datagram| datagram.len() as u64).sum::<u64>();
        if let Some(Impairment { conditions, random, outgoing, .. }) = &mut self.impairment {
            datagrams
                .drain(..)
                .for_each(|datagram| outgoing.put(now, datagram, conditions, random));
            datagrams.extend(std::iter::from_fn(|| outgoing.take(now)));
        }
        datagrams.iter().for_each(|datagram| self.transport.send(Peer::SERVER, datagram));
    }

    /// Tells the server that it has gone, a few times, since nothing will say whether it heard.
    pub fn close(&mut self) {
        if let Some(Link { key, .. }) = self.link.take() {
            let farewell = Farewell::new(Reason::Left, "");
            let datagram = Datagram::Close { key, farewell }.encode();
            (0..3).for_each(|_| self.transport.send(Peer::SERVER, &datagram));
        }
        // A transport goes on connecting for as long as it lives, and a game may keep its client.
        self.transport = Box::new(Closed);
    }

    fn hang_up(&mut self, calls: &mut Vec<Call>) {
        (self.link, self.nonce) = (None, self.nonce + 1);
        calls.push(Call::Lost);
    }

    fn next_datagram(&mut self, now: f64) -> Result<Option<Vec<u8>>> {
        let Some(Impairment { conditions, random, incoming, .. }) = &mut self.impairment else {
            return Ok(self.transport.receive()?.map(|(_, bytes)| bytes));
        };
        for _ in 0..limits::DATAGRAMS_AT_ONCE {
            let Some((_, bytes)) = self.transport.receive()? else { break };
            incoming.put(now, bytes, conditions, random);
        }
        Ok(incoming.take(now))
    }
}
