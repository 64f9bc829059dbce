//! Transports: what carries datagrams between a server and its clients.
//!
//! A [`Transport`] is all the I/O that the network does. It promises very little: datagrams may be lost,
//! repeated or reordered. The handshake, reliability and order are added above it, in `link/`, so they are
//! the same over every transport, and the tests can run them on a simulated one.
//!
//! | File | Job |
//! |---|---|
//! | `simulated.rs` | a network inside the process, on a virtual clock |
//! | `conditions.rs` | the delay, loss and other faults that a simulated network, or a client, can add |
//! | `web/` | WebTransport over QUIC, for a native server and client |
//! | `browser.rs` | the client's end of that, in a browser |
//! | `webrtc/` | the connections between the players of a room, and their socket to its hub |
//! | `sockets.rs` | opening what a server or a hub listens on |
//! | `backoff.rs` | how often a browser tries to connect |
//! | `address.rs` | the join address |
//! | `pin.rs` | how a join address pins a server's own certificate |

mod address;
#[cfg(all(feature = "quic", any(test, target_family = "wasm")))]
mod backoff;
#[cfg(all(feature = "quic", target_family = "wasm"))]
mod browser;
mod conditions;
#[cfg(feature = "quic")]
mod pin;
mod simulated;
#[cfg(all(feature = "quic", not(target_family = "wasm")))]
pub mod sockets;
#[cfg(all(feature = "quic", not(target_family = "wasm")))]
mod web;
#[cfg(feature = "hub")]
pub mod webrtc;

pub use address::JoinAddress;
#[cfg(all(feature = "quic", target_family = "wasm"))]
pub use browser::WebClient;
pub use conditions::Conditions;
pub(crate) use conditions::{BottleneckQueue, DelayLine};
pub use simulated::{Port, SimulatedNetwork, in_process};
use tickwright_core::Result;
#[cfg(all(feature = "quic", not(target_family = "wasm")))]
pub use web::{Certificate, WebClient, WebHost};

use crate::error::error;
use crate::limits;

/// It fits the smallest packet that QUIC allows, with the bytes of WebTransport or of WebRTC around it.
pub const DATAGRAM_SIZE: usize = 1100;
/// How many datagrams of one WebTransport connection wait to be received.
#[cfg(feature = "quic")]
const WAITING: usize = 512;

/// The other end of some datagrams, by a number that only the transport can make sense of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Peer(pub u64);

impl Peer {
    /// What a client sends to.
    pub const SERVER: Self = Self(0);
}

/// Carries datagrams, which it may lose, repeat or reorder, but not alter. Connections, reliability
/// and order are added above it. Encryption is not.
///
/// No method may block.
pub trait Transport: Send {
    /// How many bytes a datagram can have. It must be at least 512, and must not change.
    fn datagram_size(&self) -> usize;

    /// Sends a datagram, or drops it.
    fn send(&mut self, to: Peer, datagram: &[u8]);

    /// The next datagram that has come, if there is one. An error ends the server or the client, so
    /// it is for what trying again will not mend.
    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>>;

    /// Lets go of whatever it keeps for a peer that has gone. A client that is still sending wants a
    /// new connection.
    fn close(&mut self, _peer: Peer) {}

    /// Where a peer is, if it knows. A server logs that, and [limits](crate::Hosting::per_address) what
    /// one address can take.
    fn address(&self, _peer: Peer) -> Option<std::net::SocketAddr> {
        None
    }
}

/// How many bytes of a transport's datagrams to use.
pub(crate) fn usable_size(transport: &dyn Transport) -> Result<usize> {
    let (least, most) = limits::DATAGRAM_BYTES.into_inner();
    match transport.datagram_size() {
        size if size >= least => Ok(size.min(most)),
        size => {
            Err(error!(Argument, "a transport's datagrams must hold {least} bytes, not {size}"))
        }
    }
}
