//! Asking a hub for its public rooms, or for a quick match.

use tickwright_core::Result;
use tickwright_core::netcode::Identity;

use super::HubConnection;
use super::hub_connection::Event;
use crate::hub::protocol::{FromHub, QuickMatch, TITLE_CHARS, ToHub};
use crate::text::plain_line;
use crate::{JoinAddress, Joining, RoomCode, RoomListing};

const LIST_EVERY_SECONDS: f64 = 3.0;
const ASK_AGAIN_SECONDS: f64 = 0.5;

/// Finds a match for a player who has no code. It sees only those of the very same game and rules.
///
/// ```
/// # use tickwright_core::*;
/// use tickwright_net::{Found, Joining, Matchmaker, SimulatedHub};
///
/// let hub = SimulatedHub::new("a seed");
/// let mut matchmaker = Matchmaker::new(hub.machine().connect(), &Joining::new(Rules::new()));
/// matchmaker.quick_match();
/// while matchmaker.found().is_none() {
///     hub.advance(0.05);
///     matchmaker.advance(0.05)?;
/// }
/// assert_eq!(matchmaker.found(), Some(&Found::Nothing));
/// # Ok::<(), Error>(())
/// ```
pub struct Matchmaker {
    hub: HubConnection,
    game: Identity,
    rooms: Option<Vec<RoomListing>>,
    /// On the hub connection's clock.
    list_at: f64,
    search: Search,
}

enum Search {
    NotWanted,
    Due { at: f64 },
    Asked,
    Done(Found),
}

/// Where a [quick match](Matchmaker::quick_match) is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    /// A public room has a free seat.
    Room(RoomCode),
    /// One of the game's [servers](crate::ServerListing) has.
    Server(JoinAddress),
    /// Open a [public](crate::RoomOptions::public) room at once. The next players to ask are sent there.
    Nothing,
}

impl Matchmaker {
    /// For a player who would join so.
    pub fn new(hub: HubConnection, joining: &Joining) -> Self {
        Self { hub, game: joining.identity(), rooms: None, list_at: 0.0, search: Search::NotWanted }
    }

    /// Up to 50 public rooms, the best to join first, once the hub has answered. They are kept up to date.
    pub fn rooms(&self) -> Option<&[RoomListing]> {
        self.rooms.as_deref()
    }

    /// Asks for a free seat anywhere.
    pub fn quick_match(&mut self) {
        self.search = Search::Due { at: 0.0 };
    }

    /// The answer to that, once it has come.
    pub fn found(&self) -> Option<&Found> {
        match &self.search {
            Search::Done(found) => Some(found),
            _ => None,
        }
    }

    /// Takes in what has come, after so many more seconds.
    ///
    /// # Errors
    /// The hub has refused it, or has not answered in ten seconds.
    pub fn advance(&mut self, seconds: f64) -> Result {
        self.hub.advance(seconds);
        while let Some(event) = self.hub.poll() {
            self.handle(event)?;
        }
        if !self.hub.is_connected() {
            return Ok(());
        }
        let now = self.hub.now();
        if now >= self.list_at {
            self.list_at = now + LIST_EVERY_SECONDS;
            self.hub.ask(&ToHub::List(self.game.clone()));
        }
        if matches!(self.search, Search::Due { at } if now >= at) {
            self.search = Search::Asked;
            self.hub.ask(&ToHub::QuickMatch(self.game.clone()));
        }
        Ok(())
    }

    fn handle(&mut self, event: Event) -> Result {
        match event {
            Event::Connected if matches!(self.search, Search::Asked) => self.quick_match(),
            Event::Failed(farewell) | Event::Message(FromHub::Refused(farewell)) => {
                return Err(farewell.into());
            }
            Event::Message(FromHub::Rooms(mut rooms)) => {
                for room in &mut rooms {
                    room.title = plain_line(&room.title, TITLE_CHARS);
                    room.level = plain_line(&room.level, TITLE_CHARS);
                }
                self.rooms = Some(rooms);
            }
            Event::Message(FromHub::QuickMatch(answer)) => {
                self.search = match answer {
                    QuickMatch::Room(code) => Search::Done(Found::Room(code)),
                    QuickMatch::Server(address) => Search::Done(Found::Server(address.parse()?)),
                    QuickMatch::Nothing => Search::Done(Found::Nothing),
                    QuickMatch::AskAgain => Search::Due { at: self.hub.now() + ASK_AGAIN_SECONDS },
                };
            }
            _ => {}
        }
        Ok(())
    }
}
