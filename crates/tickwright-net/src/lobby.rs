//! Who is in a match that a player hosts, and what they say to each other.
//!
//! None of it is in the world: it changes while no tick runs, and no rule can depend on it. The server keeps
//! it, in `server/lobby.rs`, and every client has a copy. These types are on the wire.

use tickwright_core::{Seat, State};

/// The people in a hosted match, before it starts and after.
#[derive(State, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Lobby {
    /// Whether the match still waits for its host to start it.
    pub is_open: bool,
    /// In order of seat, with spectators last.
    pub players: Vec<LobbyPlayer>,
}

/// One player or spectator in a [`Lobby`].
#[derive(State, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LobbyPlayer {
    /// What to [kick](crate::Server::kick) them by.
    pub id: PlayerId,
    /// What they gave [`Joining::name`](crate::Joining::name), with a number after it if another had that.
    pub name: String,
    /// A spectator has none.
    pub seats: Vec<Seat>,
    /// A round trip to the host. There is none while their seat is only being kept for them.
    pub ping_ms: Option<u16>,
    /// Whether they have [said](crate::Client::set_ready) that they are ready.
    pub is_ready: bool,
    /// Whether the server runs on their machine.
    pub is_host: bool,
}

/// Tells apart the players of a [`Lobby`].
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlayerId(pub(crate) u64);

/// Something that has been [said](crate::Client::say). It is one line of plain text, of up to 200 characters.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChatLine {
    /// Who said it. The server's own remarks have no name.
    pub name: Option<String>,
    /// What they said.
    pub text: String,
}
