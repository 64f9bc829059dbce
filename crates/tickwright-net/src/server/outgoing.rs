//! The way from the links to the transport.
//!
//! Links can make their datagrams on any thread, and a transport takes them on the server's own. So a batch
//! of links is flushed into [`Datagrams`], which the [`DatagramSender`] then sends.

use crate::link::Link;
use crate::{Peer, Transport};

/// Datagrams that are ready to go, end to end in one buffer.
pub struct Datagrams {
    bytes: Vec<u8>,
    addressed: Vec<Addressed>,
}

struct Addressed {
    peer: Peer,
    length: usize,
}

impl Datagrams {
    /// With room for what so many links mostly send.
    pub fn for_links(count: usize) -> Self {
        Self { bytes: Vec::with_capacity(count * 2048), addressed: Vec::with_capacity(count * 2) }
    }

    /// Adds what a peer's link has to send now.
    pub fn flush(&mut self, peer: Peer, link: &mut Link, now: f64) {
        link.flush(now, |datagram| {
            self.bytes.extend_from_slice(datagram);
            self.addressed.push(Addressed { peer, length: datagram.len() });
        });
    }
}

/// The transport, while the links are lent out.
pub struct DatagramSender<'a> {
    pub transport: &'a mut dyn Transport,
    pub bytes_sent: &'a mut u64,
}

impl DatagramSender<'_> {
    pub fn send(&mut self, datagrams: Datagrams) {
        *self.bytes_sent += datagrams.bytes.len() as u64;
        let mut rest = &datagrams.bytes[..];
        for Addressed { peer, length } in datagrams.addressed {
            let (datagram, later) = rest.split_at(length);
            self.transport.send(peer, datagram);
            rest = later;
        }
    }
}

/// Every link, each of which can be taken once, and so go to a thread of its own.
pub struct Links<'a> {
    /// In order of peer.
    by_peer: Vec<(Peer, Option<&'a mut Link>)>,
}

impl<'a> Links<'a> {
    /// They have to come in order of peer.
    pub fn new(links: impl Iterator<Item = (Peer, &'a mut Link)>) -> Self {
        Self { by_peer: links.map(|(peer, link)| (peer, Some(link))).collect() }
    }

    pub fn take(&mut self, peer: Peer) -> Option<&'a mut Link> {
        let index = self.by_peer.binary_search_by_key(&peer, |(peer, _)| *peer).ok()?;
        self.by_peer[index].1.take()
    }
}
