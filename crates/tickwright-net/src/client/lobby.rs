//! A client's copy of the lobby, and its part in it: being ready, and chat.

use std::collections::VecDeque;

use tickwright_core::{Field, Result};

use super::Client;
use crate::error::error;
use crate::protocol::ToServer;
use crate::text::plain_line;
use crate::{ChatLine, Lobby, LobbyPlayer, limits};

#[derive(Default)]
pub struct LobbyView {
    lobby: Option<Lobby>,
    /// The oldest comes first.
    chat: VecDeque<ChatLine>,
    is_ready: bool,
}

/// A host is just another player, so what it sends is made plain here too.
impl LobbyView {
    pub fn replace(&mut self, mut lobby: Lobby) {
        lobby.players.truncate(limits::LOBBY_PLAYERS);
        for player in &mut lobby.players {
            player.name = plain_line(&player.name, limits::NAME_CHARS);
        }
        self.lobby = Some(lobby);
    }

    /// Keeps a line, and gives it as it was kept.
    pub fn hear(&mut self, line: &ChatLine) -> ChatLine {
        let name = line.name.as_deref().map(|name| plain_line(name, limits::NAME_CHARS));
        let line = ChatLine { name, text: plain_line(&line.text, limits::CHAT_CHARS) };
        if self.chat.len() == limits::CHAT_LINES_KEPT {
            self.chat.pop_front();
        }
        self.chat.push_back(line.clone());
        line
    }
}

/// The lobby.
impl Client {
    /// Who is in the match, if a player hosts it or its server has opened a lobby.
    pub fn lobby(&self) -> Option<&Lobby> {
        self.lobby.lobby.as_ref()
    }

    /// Its own player in that.
    pub fn own_player(&self) -> Option<&LobbyPlayer> {
        let id = self.ticket()?.digest().in_the_lobby();
        self.lobby()?.players.iter().find(|player| player.id == id)
    }

    /// Tells the others whether its player is ready. It is the host who starts the match.
    pub fn set_ready(&mut self, is_ready: bool) {
        self.lobby.is_ready = is_ready;
        self.report_readiness();
    }

    /// Says a line to everyone in the lobby, before the match starts or after. It is heard here too.
    ///
    /// # Errors
    /// It is empty or over 200 characters, or the client is not connected.
    pub fn say(&mut self, text: &str) -> Result {
        let text = plain_line(text, usize::MAX);
        let most = limits::CHAT_CHARS;
        if !(1..=most).contains(&text.chars().count()) {
            return Err(error!(Limit, "a line of chat has 1 to {most} characters"));
        }
        match &mut self.connection.link {
            Some(link) if self.admission.is_welcome => {
                link.send_reliable(&ToServer::Chat(text).to_bytes());
                Ok(())
            }
            _ => Err(error!(Network, "nothing can be said without a connection to the match")),
        }
    }

    /// The last 100 lines that have been said, from the oldest.
    pub fn chat(&self) -> impl DoubleEndedIterator<Item = &ChatLine> {
        self.lobby.chat.iter()
    }

    /// Each link starts as not ready.
    pub(super) fn report_readiness_again(&mut self) {
        if self.lobby.is_ready {
            self.report_readiness();
        }
    }

    fn report_readiness(&mut self) {
        if let Some(link) = &mut self.connection.link
            && self.admission.is_welcome
        {
            link.send_reliable(&ToServer::Ready(self.lobby.is_ready).to_bytes());
        }
    }
}
