//! The lobby: holding the match until it is started, the list of players, chat, and kicking.
//!
//! While a lobby is open no tick runs, so the world is as it was loaded. The seats that are taken in it are
//! those of a save, and are kept for their players for as long as the lobby lasts.

use std::cell::LazyCell;

use tickwright_core::Result;

use crate::error::error;
use crate::protocol::ToClient;
use crate::server::ClientId;
use crate::server::roster::RemoteClient;
use crate::text::plain_line;
use crate::{
    ChatLine, Farewell, Lobby, LobbyPlayer, Peer, PlayerId, Reason, Server, Ticket, limits,
};

/// The lobby.
impl Server {
    /// Lets players join, load and chat, and runs no tick until [`start`](Self::start).
    pub fn open_lobby(&mut self) {
        self.lobby.is_kept = true;
        self.lobby.is_open = true;
    }

    /// Closes the lobby, whether or not everyone is ready.
    pub fn start(&mut self) {
        self.lobby.is_open = false;
    }

    /// Whether the match waits for [`start`](Self::start).
    pub fn is_in_lobby(&self) -> bool {
        self.lobby.is_open
    }

    /// Who is here, if a player hosts the match or it has opened a lobby.
    pub fn lobby(&self) -> Option<&Lobby> {
        self.lobby.is_kept.then_some(self.lobby.told())
    }

    /// Sends a player or a spectator away, or gives up the seat that is being kept for one.
    ///
    /// Before the match has started, the seat of a save stays as it was saved, for whoever comes next.
    pub fn kick(&mut self, player: PlayerId) -> Result {
        let id = self.client_of(player).ok_or_else(|| error!(Missing, "that player has gone"))?;
        if self.lobby.host == Some(id) {
            return Err(error!(Argument, "the host cannot kick their own player"));
        }
        if let Some(peer) = self.roster.client(id).peer() {
            self.disconnect(peer, Farewell::new(Reason::Refused, "the host has removed you"));
        }
        self.roster.start_leaving(id);
        if self.lobby.is_open {
            // The world is then never told that the player has left.
            self.roster.client_mut(id).set_joined(false);
        }
        if let Some(succession) = &mut self.succession {
            succession.forget(id);
        }
        Ok(())
    }

    /// Where a player of the lobby is connected from.
    pub(crate) fn peer_of(&self, player: PlayerId) -> Option<Peer> {
        self.roster.client(self.client_of(player)?).peer()
    }

    fn client_of(&self, player: PlayerId) -> Option<ClientId> {
        self.roster.iter().map(|(id, _)| id).find(|id| id.in_the_lobby() == player)
    }

    /// Says that a player hosts the match, and which client is theirs, once it has been admitted.
    pub(crate) fn set_own_player(&mut self, ticket: Option<Ticket>) {
        self.lobby.is_kept = true;
        self.lobby.host = ticket.map(Ticket::digest);
    }

    /// Passes a client's line on to everyone. One that comes too soon is answered, and goes no further.
    pub(super) fn relay_chat(&mut self, id: ClientId, text: &str) {
        let text = plain_line(text, limits::CHAT_CHARS);
        let client = self.roster.client_mut(id);
        let Some(sender) = client.peer() else { return };
        let refusal = if !self.lobby.is_kept {
            "This server has no chat."
        } else if !client.chat_limit.spend(self.clock.now(), 1.0) {
            "That was not sent: wait a moment between lines."
        } else {
            let message =
                ToClient::Chat(ChatLine { name: Some(shown_name(client)), text }).encode();
            for (peer, _) in self.roster.peers() {
                self.endpoint.send(peer, &message);
            }
            return;
        };
        let line = ChatLine { name: None, text: refusal.into() };
        self.endpoint.send(sender, &ToClient::Chat(line).encode());
    }

    /// Tells each client who is here, if that has changed.
    pub(super) fn send_lobby(&mut self) {
        if !self.lobby.is_time_to_look(self.clock.now()) {
            return;
        }
        self.lobby.update(self.lobby_players(), self.clock.now());
        let message = LazyCell::new(|| self.lobby.message());
        for client in self.roster.clients_mut() {
            let Some(connection) = client.connection_mut() else { continue };
            if connection.sent_lobby_version != self.lobby.version() {
                connection.sent_lobby_version = self.lobby.version();
                self.endpoint.send(connection.peer, &message);
            }
        }
    }

    fn lobby_players(&self) -> Vec<LobbyPlayer> {
        let mut players = Vec::new();
        for (id, client) in self.roster.iter().filter(|(_, client)| !client.is_leaving()) {
            let link = client.peer().and_then(|peer| self.endpoint.link(peer));
            players.push(LobbyPlayer {
                id: id.in_the_lobby(),
                name: shown_name(client),
                seats: client.seats().to_vec(),
                ping_ms: link.map(|link| (link.quality().round_trip_seconds * 1e3).round() as u16),
                is_ready: client.connection().is_some_and(|connection| connection.is_ready),
                is_host: self.lobby.host == Some(id),
            });
        }
        players.sort_by_key(|player| (player.seats.is_empty(), player.seats.first().copied()));
        players.truncate(limits::LOBBY_PLAYERS);
        players
    }
}

fn shown_name(client: &RemoteClient) -> String {
    match client.seats().first() {
        _ if !client.name.is_empty() => client.name.clone(),
        Some(seat) => format!("Player {}", u32::from(seat.0) + 1),
        None => "Spectator".into(),
    }
}
