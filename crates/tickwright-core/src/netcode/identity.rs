//! What two peers compare before they play together.

use crate::{Hash, Rules, State, TickRate};

/// Which game some rules are, for a handshake. Peers whose identities differ cannot play together, and
/// the first field that differs says why.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(name = "tickwright::Identity")]
#[non_exhaustive]
pub struct Identity {
    /// The name given to [`Rules::game`], or the empty text.
    pub game: String,
    /// The game's [version](Rules::version).
    pub version: u32,
    /// Like [`Simulation::fingerprint`](crate::Simulation::fingerprint), but without the tick rate and the
    /// [level's data](crate::LevelData), so that a peer who joins can be told those afterwards.
    pub fingerprint: Hash,
}

/// Identity.
impl Rules {
    /// The game's name and version, and the fingerprint of these rules.
    pub fn identity(&self) -> Identity {
        let book = &self.0;
        Identity {
            game: book.game.clone(),
            version: book.version,
            // Every identity is taken at one rate, so the real rate does not count.
            fingerprint: book.own_fingerprint(TickRate::hz(1)),
        }
    }
}
