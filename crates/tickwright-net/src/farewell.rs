//! Why a connection ended.
//!
//! Whichever side ends a connection makes a [`Farewell`]: a reason for code to match on, and words for a
//! person. It goes to the other side in a `Close` datagram, or at the end of a match as the last reliable
//! message. The client keeps it for the game to show. Both types are on the wire, so the order of the
//! reasons is part of the protocol.

use std::fmt;

use tickwright_core::{Error, State};

use crate::error::error;

/// Why a client is no longer connected. It prints as its detail.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Farewell {
    /// The sort of cause.
    pub reason: Reason,
    /// The cause, in words.
    pub detail: String,
}

/// The sort of a [`Farewell`].
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The game ended.
    Over,
    /// The server was stopped.
    Stopped,
    /// The client left.
    Left,
    /// The two speak different versions of the protocol.
    Protocol,
    /// The two have different rules.
    Rules,
    /// There is no room.
    Full,
    /// Its token or the game's own check turned it away, or the host removed it.
    Refused,
    /// Its player came back on another connection.
    Replaced,
    /// It went past a limit of size or rate.
    Limit,
    /// One side sent what no sound peer does.
    Malformed,
    /// Nothing was heard for too long, or it did not keep up.
    Lost,
    /// The server or the transport failed.
    Failed,
    /// The player who hosted has left or is gone, and nobody has taken over.
    HostGone,
    /// No room has the code, or the match that was asked for is not there.
    NotFound,
}

impl Farewell {
    /// The most bytes of detail, so that it fits the smallest datagram.
    const LONGEST: usize = 400;

    pub(crate) fn new(reason: Reason, detail: impl fmt::Display) -> Self {
        let mut detail = detail.to_string();
        detail.truncate(detail.floor_char_boundary(Self::LONGEST));
        Self { reason, detail }
    }

    /// For a client that has gone past a limit, which is `most` of these `units`.
    pub(crate) fn over(what: &str, most: impl fmt::Display, units: &str) -> Self {
        Self::new(Reason::Limit, format_args!("{what}: the limit is {most} {units}"))
    }

    /// For an error that came of reading a peer's bytes.
    pub(crate) fn of_bytes(error: Error) -> Self {
        let is_limit = error.kind() == tickwright_core::ErrorKind::Limit;
        Self::new(if is_limit { Reason::Limit } else { Reason::Malformed }, error)
    }

    /// Whether nothing went wrong.
    pub fn is_orderly(&self) -> bool {
        matches!(self.reason, Reason::Over | Reason::Stopped | Reason::Left)
    }
}

impl fmt::Display for Farewell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.detail)
    }
}

impl From<Farewell> for Error {
    fn from(farewell: Farewell) -> Self {
        error!(Network, "{farewell}")
    }
}
