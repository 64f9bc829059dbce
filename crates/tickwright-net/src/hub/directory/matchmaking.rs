//! Finding a match without a code: the list of public rooms, the studio's own servers, and quick matching.
//!
//! All of it is kept apart for each build of each game, so a player is never sent where they would be refused.
//! Each game's rooms are kept in the order in which they are offered, so neither a list nor a quick match looks
//! at more than the first few.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::Field;
use tickwright_core::netcode::Identity;

use super::{SocketId, limits};
use crate::hub::RoomCode;
use crate::hub::protocol::{QuickMatch, RoomListing};

/// For how long a seat is counted as taken by a player who has been sent to it.
const PROMISE_SECONDS: f64 = 5.0;
/// For how long others wait for the room of a player who has been told to open one.
const FOUNDING_SECONDS: f64 = 3.0;

#[derive(Default)]
pub struct Matchmaking {
    /// By the bytes of their identities.
    games: BTreeMap<Vec<u8>, Game>,
}

#[derive(Default)]
struct Game {
    rooms: BTreeMap<RoomCode, ListedRoom>,
    /// Exactly those rooms.
    ranking: BTreeSet<Rank>,
    servers: BTreeMap<SocketId, ListedServer>,
    founding_until: f64,
}

struct ListedRoom {
    listing: RoomListing,
    promises: Promises,
}

struct ListedServer {
    join_address: String,
    free_seats: u32,
    promises: Promises,
}

/// The least is offered first: a room that has yet to start, and is nearest to being full.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_full: bool,
    has_started: bool,
    free_seats: u16,
    code: RoomCode,
}

impl Rank {
    fn of(listing: &RoomListing) -> Self {
        let free_seats = listing.seats.saturating_sub(listing.players);
        Self {
            is_full: free_seats == 0,
            has_started: !listing.is_in_lobby,
            free_seats,
            code: listing.code,
        }
    }
}

/// The players who have been sent to a place, and have yet to show in its count of free seats.
#[derive(Clone, Copy, Default)]
struct Promises {
    count: u32,
    until: f64,
}

impl Promises {
    /// Promises one of so many seats, and says whether one was left.
    fn take_one_of(&mut self, free_seats: u32, now: f64) -> bool {
        if now > self.until {
            self.count = 0;
        }
        let is_one_left = self.count < free_seats;
        if is_one_left {
            self.count += 1;
            self.until = now + PROMISE_SECONDS;
        }
        is_one_left
    }

    fn kept_by(self, arrivals: u32) -> Self {
        Self { count: self.count.saturating_sub(arrivals), ..self }
    }
}

impl Matchmaking {
    /// Lists a room as it now is, or with no listing takes it off the list.
    pub fn update_room(&mut self, game: &Identity, code: RoomCode, listing: Option<RoomListing>) {
        let game = self.games.entry(game.to_bytes()).or_default();
        let old = game.rooms.remove(&code);
        if let Some(old) = &old {
            game.ranking.remove(&Rank::of(&old.listing));
        }
        let Some(listing) = listing else { return };
        let promises = match old {
            Some(old) => {
                old.promises.kept_by(listing.players.saturating_sub(old.listing.players).into())
            }
            None => {
                game.founding_until = 0.0;
                Promises::default()
            }
        };
        game.ranking.insert(Rank::of(&listing));
        game.rooms.insert(code, ListedRoom { listing, promises });
    }

    pub fn update_server(
        &mut self,
        game: &Identity,
        id: SocketId,
        join_address: String,
        free_seats: u32,
    ) {
        let servers = &mut self.games.entry(game.to_bytes()).or_default().servers;
        let promises = servers.get(&id).map_or(Promises::default(), |old| {
            old.promises.kept_by(old.free_seats.saturating_sub(free_seats))
        });
        servers.insert(id, ListedServer { join_address, free_seats, promises });
    }

    pub fn remove_server(&mut self, game: &Identity, id: SocketId) {
        if let Some(game) = self.games.get_mut(&game.to_bytes()) {
            game.servers.remove(&id);
        }
    }

    pub fn list(&self, game: &Identity) -> Vec<RoomListing> {
        let Some(game) = self.games.get(&game.to_bytes()) else { return Vec::new() };
        let best = game.ranking.iter().take(limits::LISTED_ROOMS);
        best.map(|rank| game.rooms[&rank.code].listing.clone()).collect()
    }

    /// Sends a player to a room that `is_allowed` passes, or else to a server.
    pub fn quick_match(
        &mut self,
        game: &Identity,
        is_allowed: impl Fn(RoomCode) -> bool,
        now: f64,
    ) -> QuickMatch {
        let game = self.games.entry(game.to_bytes()).or_default();
        for rank in game.ranking.iter().take_while(|rank| !rank.is_full) {
            let room = game.rooms.get_mut(&rank.code).expect("a ranked room is listed");
            if is_allowed(rank.code) && room.promises.take_one_of(rank.free_seats.into(), now) {
                return QuickMatch::Room(rank.code);
            }
        }
        // The oldest server is filled first, so that players meet and a fleet can let the newest go.
        for server in game.servers.values_mut() {
            if server.promises.take_one_of(server.free_seats, now) {
                return QuickMatch::Server(server.join_address.clone());
            }
        }
        if now < game.founding_until {
            return QuickMatch::AskAgain;
        }
        game.founding_until = now + FOUNDING_SECONDS;
        QuickMatch::Nothing
    }

    pub fn forget_idle(&mut self, now: f64) {
        self.games.retain(|_, game| {
            !game.rooms.is_empty() || !game.servers.is_empty() || now < game.founding_until
        });
    }
}
