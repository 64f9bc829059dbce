//! What the clients of a hosted match are told of each other.
//!
//! The list goes to everyone whenever it changes, which costs the square of the players. So only a match that a
//! player hosts has one, or a server that has opened a lobby. Pings change all the time, and go at a slower
//! pace of their own.

use super::ClientId;
use crate::protocol::ToClient;
use crate::{Lobby, LobbyPlayer};

/// How often the list is looked at for changes.
const LOOK_SECONDS: f64 = 0.1;
/// How often new pings are sent, before the match starts and after.
const PINGS_SECONDS_WHILE_OPEN: f64 = 1.0;
const PINGS_SECONDS: f64 = 5.0;

#[derive(Default)]
pub struct LobbyStatus {
    /// Whether the match has a lobby at all.
    pub is_kept: bool,
    /// Whether its ticks wait for it to be started.
    pub is_open: bool,
    /// The client of the player who hosts, once that has been admitted.
    pub host: Option<ClientId>,
    told: Lobby,
    /// It goes up with each change, and is 0 until there is anything to tell.
    version: u64,
    /// On the server's clock.
    next_look_at: f64,
    changed_at: f64,
}

impl LobbyStatus {
    pub fn is_time_to_look(&self, now: f64) -> bool {
        self.is_kept && (now >= self.next_look_at || self.is_open != self.told.is_open)
    }

    pub fn update(&mut self, players: Vec<LobbyPlayer>, now: f64) {
        self.next_look_at = now + LOOK_SECONDS;
        let lobby = Lobby { is_open: self.is_open, players };
        let pings_seconds = if self.is_open { PINGS_SECONDS_WHILE_OPEN } else { PINGS_SECONDS };
        let is_news = if now - self.changed_at >= pings_seconds {
            lobby != self.told
        } else {
            without_pings(&lobby) != without_pings(&self.told)
        };
        if is_news {
            self.told = lobby;
            self.version += 1;
            self.changed_at = now;
        }
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn told(&self) -> &Lobby {
        &self.told
    }

    pub fn message(&self) -> Vec<u8> {
        ToClient::Lobby(self.told.clone()).encode()
    }
}

/// It still says who has a ping.
fn without_pings(lobby: &Lobby) -> Lobby {
    let mut lobby = lobby.clone();
    for player in &mut lobby.players {
        player.ping_ms = player.ping_ms.and(Some(0));
    }
    lobby
}
