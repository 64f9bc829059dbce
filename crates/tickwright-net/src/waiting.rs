//! What holds a match up, as something that can be shown to a player.
//!
//! A server works out what it is waiting for, and sends that to its clients whenever it changes. Each client
//! puts what only it can know, such as a lost connection, in front of that: see `client/waiting.rs`. The
//! type is on the wire, so the order of its variants is part of the protocol.

use std::fmt;

use tickwright_core::{Seat, State};

/// What a match is waiting for. It prints as a line that can be shown to a player.
///
/// [`Client::waiting`](crate::Client::waiting) gives the first of these that holds.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(name = "tickwright::Waiting")]
#[non_exhaustive]
pub enum Waiting {
    /// The server has yet to admit this client.
    Connecting,
    /// The connection was lost, and the client is not back in the match.
    Reconnecting,
    /// Nothing has come from the server for a second.
    SilentServer,
    /// The level's state is on its way.
    Loading,
    /// The host has paused the match.
    Paused,
    /// So many more players have to [join](crate::Hosting::wait_for).
    MorePlayers(u16),
    /// The players in these seats have yet to load the level.
    PlayersLoading(Vec<Seat>),
    /// In fair mode, the inputs of these seats have not come.
    Inputs(Vec<Seat>),
    /// This machine cannot keep up with the match.
    ClientBehind,
    /// The server cannot keep the match's rate.
    ServerBehind,
    /// So many of this client's commands are overdue, and have yet to be sent or to run.
    Commands(u32),
    /// The [lobby](crate::Lobby) is open, and the host has yet to start the match.
    Start,
    /// The [room](crate::Room)'s host has gone, and another player is to take over.
    NewHost,
    /// The host can reach neither the hub nor enough of its guests, who may have gone on without it.
    CutOff,
    /// The room's hub does not answer.
    Hub,
}

impl fmt::Display for Waiting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Connecting => f.write_str("Connecting to the server"),
            Self::Reconnecting => f.write_str("The connection was lost. Trying to get it back"),
            Self::SilentServer => f.write_str("The server is not answering"),
            Self::Loading => f.write_str("Loading the match"),
            Self::Paused => f.write_str("The host has paused the match"),
            Self::MorePlayers(1) => f.write_str("Waiting for another player"),
            Self::MorePlayers(count) => write!(f, "Waiting for {count} more players"),
            Self::PlayersLoading(seats) => write!(f, "Waiting for {} to load", list(seats)),
            Self::Inputs(seats) => write!(f, "Waiting for {}", list(seats)),
            Self::ClientBehind => f.write_str("This machine cannot keep up with the match"),
            Self::ServerBehind => f.write_str("The server cannot keep up with the match"),
            Self::Start => f.write_str("Waiting for the host to start the match"),
            Self::NewHost => {
                f.write_str("The host has gone. Waiting for another player to take over")
            }
            Self::CutOff => f.write_str("The host has lost touch with the other players"),
            Self::Hub => f.write_str("Connecting to the hub"),
            Self::Commands(1) => f.write_str("A command is waiting for the server"),
            Self::Commands(count) => write!(f, "{count} commands are waiting for the server"),
        }
    }
}

fn list(seats: &[Seat]) -> String {
    let names: Vec<_> = seats.iter().map(|seat| format!("seat {}", seat.0)).collect();
    names.join(" and ")
}
