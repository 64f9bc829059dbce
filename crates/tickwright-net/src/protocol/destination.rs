//! Which of a server's many matches a client wants.
//!
//! A link belongs to one match, so the match is chosen before there is a link: by what follows the client's
//! request for one. The match then admits the client or not, as any server does.

use tickwright_core::State;

use crate::{Farewell, Reason};

#[derive(State, Clone, Default)]
pub struct Destination {
    /// With none, any match that has room will do.
    pub match_name: Option<String>,
    /// It is left out if the request would not fit a datagram.
    pub token: Option<String>,
    /// The digest of the client's ticket, which leads back to the match that gave it.
    pub ticket_digest: Option<u128>,
    /// Whether the client is in the middle of a match, and so wants no other.
    pub is_returning: bool,
    pub seats: u8,
}

/// An answer to a stranger has to be short, so the words for these are the client's.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub enum NoMatch {
    Full,
    Draining,
    Ended,
    BadName,
    BadToken,
    TooManyFromOneAddress,
    FailedToStart,
}

impl From<NoMatch> for Farewell {
    fn from(why: NoMatch) -> Self {
        let (reason, detail) = match why {
            NoMatch::Full => (Reason::Full, "the server has no room for another match"),
            NoMatch::Draining => (Reason::Full, "the server is shutting down, and begins no match"),
            NoMatch::Ended => (Reason::NotFound, "the match has ended, or has given up the seat"),
            NoMatch::BadName => {
                (Reason::NotFound, "a match's name has 1 to 64 letters, digits, `-` and `_`")
            }
            NoMatch::BadToken => {
                (Reason::Refused, "this server needs a token for the match that has not run out")
            }
            NoMatch::TooManyFromOneAddress => {
                (Reason::Limit, "one address has begun as many matches here as it may")
            }
            NoMatch::FailedToStart => (Reason::Failed, "the server could not begin the match"),
        };
        Self::new(reason, detail)
    }
}
