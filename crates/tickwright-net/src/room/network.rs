//! What a room needs of its machine: a socket to the hub, and connections to other players.
//!
//! A [`Network`] takes requests and gives events, and never blocks. There are three: a program's and a
//! browser's, in `transport/webrtc/`, and a simulated one.

#![cfg_attr(
    not(feature = "hub"),
    expect(dead_code, reason = "only the real network uses all of it")
)]

use crate::hub::protocol::{ConnectionId, Signal};

pub trait Network: Send {
    fn request(&mut self, request: Request);

    fn poll(&mut self) -> Option<NetworkEvent>;
}

pub enum Request {
    /// It is dropped if there is no socket.
    TellHub(Vec<u8>),
    /// The socket seems to be dead. A network opens another by itself whenever it has none.
    ReconnectHub,
    Open(ConnectionId, Dial),
    /// From the other side.
    Signal(ConnectionId, Signal),
    Send(ConnectionId, Vec<u8>),
    Close(ConnectionId),
}

/// How to make a connection.
#[derive(Clone)]
pub struct Dial {
    /// The guest calls, and the host answers.
    pub is_caller: bool,
    /// Whether to try no direct path, and tell the other side of no address.
    pub is_relayed: bool,
    /// Where the hub says that its relay is. A program finds that out for itself.
    #[cfg_attr(
        not(all(feature = "hub", target_family = "wasm")),
        expect(dead_code, reason = "it is for a browser")
    )]
    pub relay_ips: Vec<String>,
}

pub enum NetworkEvent {
    HubConnected,
    /// The socket has closed, or could not be opened, for this cause.
    HubLost(String),
    /// What answered is not the hub of the address.
    #[cfg_attr(
        any(not(feature = "hub"), target_family = "wasm"),
        expect(dead_code, reason = "only a program can tell")
    )]
    HubUntrusted(String),
    FromHub(Vec<u8>),
    /// For the other side.
    Signal(ConnectionId, Signal),
    Opened(ConnectionId),
    PathChanged(ConnectionId, Path),
    Datagram(ConnectionId, Vec<u8>),
    Closed(ConnectionId),
}

/// The way that a player's packets take to the host of a [`Room`](crate::Room).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Path {
    /// Straight there, through any NATs.
    Direct,
    /// Through the hub's relay, by UDP.
    Relayed,
    /// Through the hub's relay by TCP, since UDP does not get out.
    RelayedOverTcp,
}

/// It prints as `direct`, `relayed` or `relayed over TCP`.
impl std::fmt::Display for Path {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Direct => "direct",
            Self::Relayed => "relayed",
            Self::RelayedOverTcp => "relayed over TCP",
        })
    }
}
