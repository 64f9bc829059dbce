//! The server's side of the handshake, which opens a link.
//!
//! The handshake is a challenge. A client sends a request with a nonce of its own. The server answers
//! with that nonce and a random key, and the client puts the key in every packet. The first packet
//! with the key completes the handshake, and proves that the client really is at the address that it
//! sends from. Nothing large is sent or allocated before that.
//!
//! The peer then has a link, and no seat. Its first message is a hello, on which
//! `main_loop/admission.rs` decides. Until it is admitted a peer is [`Unadmitted`], and those are
//! limited in number and in time, so that half-open connections cannot fill the server.

use std::collections::BTreeMap;

use crate::link::Datagram;
use crate::subnet::Subnet;
use crate::{Peer, Secrets, limits, protocol};

/// How long a peer whose link has been closed is remembered, to tell it why if it goes on sending.
const LINGER_SECONDS: f64 = 3.0;

/// One peer's handshake. A peer that has a link can begin another, to replace it.
#[derive(Default)]
pub struct Handshake {
    /// The last that was sent, until a packet answers it.
    challenge: Option<Challenge>,
}

#[derive(Clone, Copy)]
struct Challenge {
    /// The client's, by which it knows the answer to its own request.
    nonce: u64,
    key: u64,
}

impl Handshake {
    /// The answer to a request for a link, from a client with this version of the protocol.
    pub fn answer(
        &mut self,
        nonce: u64,
        version: u32,
        match_id: u32,
        secrets: &mut Secrets,
    ) -> Datagram<'static> {
        if version != protocol::VERSION {
            return Datagram::WrongVersion { nonce, version: protocol::VERSION };
        }
        // A request is repeated until it is answered, and every answer has to have the same key.
        let key = match self.challenge {
            Some(challenge) if challenge.nonce == nonce => challenge.key,
            _ => secrets.next_u128() as u64,
        };
        self.challenge = Some(Challenge { nonce, key });
        Datagram::Challenge { nonce, key, match_id }
    }

    /// Ends the handshake if a packet has the key of its challenge, and says whether it did.
    pub fn complete(&mut self, key: u64) -> bool {
        self.challenge.take_if(|challenge| challenge.key == key).is_some()
    }

    pub fn has_offered(&self, key: u64) -> bool {
        self.challenge.is_some_and(|challenge| challenge.key == key)
    }

    pub fn is_in_progress(&self) -> bool {
        self.challenge.is_some()
    }
}

/// The peers that have yet to be admitted, or whose links have been closed.
#[derive(Default)]
pub struct Unadmitted {
    peers: BTreeMap<Peer, Entry>,
}

struct Entry {
    /// In seconds, on the server's clock.
    since: f64,
    subnet: Option<Subnet>,
}

impl Unadmitted {
    /// A peer that is here already gets no more time.
    pub fn insert(&mut self, peer: Peer, subnet: Option<Subnet>, now: f64) {
        self.peers.entry(peer).or_insert(Entry { since: now, subnet });
    }

    pub fn remove(&mut self, peer: Peer) {
        self.peers.remove(&peer);
    }

    pub fn is_full(&self) -> bool {
        self.peers.len() >= limits::HANDSHAKES
    }

    /// Whether an address has as many as it may. One that is in no network has no limit.
    pub fn is_full_at(&self, subnet: Option<Subnet>) -> bool {
        if subnet.is_none() {
            return false;
        }
        let neighbours = self.peers.values().filter(|entry| entry.subnet == subnet);
        neighbours.count() >= limits::HANDSHAKES_PER_ADDRESS
    }

    /// A peer that has taken long enough to have to make way for a newcomer.
    pub fn find_slow(&self, now: f64) -> Option<Peer> {
        let is_slow = |entry: &Entry| now - entry.since > limits::HURRIED_HANDSHAKE_SECONDS;
        let (peer, _) = self.peers.iter().find(|(_, entry)| is_slow(entry))?;
        Some(*peer)
    }

    /// The peers whose time is up. One that is still trying to join has longer than one that is not.
    pub fn timed_out(&self, now: f64, is_trying: impl Fn(Peer) -> bool) -> Vec<Peer> {
        let mut timed_out = Vec::new();
        for (peer, entry) in &self.peers {
            let seconds = if is_trying(*peer) { limits::HANDSHAKE_SECONDS } else { LINGER_SECONDS };
            if now - entry.since > seconds {
                timed_out.push(*peer);
            }
        }
        timed_out
    }

    /// Gives every peer so many seconds more.
    pub fn extend_deadlines(&mut self, seconds: f64) {
        for entry in self.peers.values_mut() {
            entry.since += seconds;
        }
    }
}
