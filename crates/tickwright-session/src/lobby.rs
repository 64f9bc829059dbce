//! Starting a hosted match, who is in it, and chat.

use tickwright_core::Result;
use tickwright_net::{ChatLine, Client, Lobby, LobbyPlayer, PlayerId};

use crate::driver::Kind;
use crate::{Session, refusal};

/// The lobby.
impl Session {
    /// Lets players join, load and chat, and runs no tick until [`start`](Self::start).
    ///
    /// # Errors
    /// It needs the server to be on this machine.
    pub fn open_lobby(&mut self) -> Result {
        self.server_mut().ok_or_else(|| refusal("only a server has a lobby"))?.open_lobby();
        Ok(())
    }

    /// Whether the match waits for its host to [`start`](Self::start) it.
    pub fn is_in_lobby(&self) -> bool {
        match self.server() {
            Some(server) => server.is_in_lobby(),
            None => self.lobby().is_some_and(|lobby| lobby.is_open),
        }
    }

    /// Closes the lobby, if this machine has one, and lets the ticks run.
    pub fn start(&mut self) {
        if let Some(server) = self.server_mut() {
            server.start();
        }
    }

    /// The names, seats and pings of everyone in a match that a player hosts, before it starts and after.
    pub fn lobby(&self) -> Option<&Lobby> {
        match self.client() {
            Some(client) => client.lobby(),
            None => self.server()?.lobby(),
        }
    }

    /// The player at this machine, among those.
    pub fn own_player(&self) -> Option<&LobbyPlayer> {
        self.client()?.own_player()
    }

    /// Tells the others whether the player here is ready to start.
    pub fn set_ready(&mut self, is_ready: bool) {
        if let Some(client) = self.client_mut() {
            client.set_ready(is_ready);
        }
    }

    /// Says a line to everyone in the lobby.
    ///
    /// # Errors
    /// It is empty or over 200 characters, or there is no connection.
    pub fn say(&mut self, text: &str) -> Result {
        self.client_mut()
            .ok_or_else(|| refusal("only a host's player and a guest can chat"))?
            .say(text)
    }

    /// The last 100 lines that have been said, from the oldest.
    pub fn chat(&self) -> impl DoubleEndedIterator<Item = &ChatLine> {
        self.client().into_iter().flat_map(Client::chat)
    }

    /// Sends a player away, or gives up the seat that is being kept for one. A room then keeps them out.
    ///
    /// # Errors
    /// It needs the server to be on this machine, and the player to be another's.
    pub fn kick(&mut self, player: PlayerId) -> Result {
        if let Some((_, Kind::Room(room))) = self.driven() {
            return room.kick(player);
        }
        self.server_mut().ok_or_else(|| refusal("only the host can kick"))?.kick(player)
    }
}
