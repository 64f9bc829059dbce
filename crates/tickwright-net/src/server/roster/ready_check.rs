//! The ready check: the wait for players before a level's first tick.
//!
//! A server that starts with `Hosting::wait_for` waits, for as long as it takes, until so many seats
//! have clients that have loaded. A server that switches level waits until all who are connected have
//! loaded the new one, and gives up on them after a minute. One that has taken over from another
//! host waits a moment for that host's players.

use super::Clients;
use crate::Waiting;

/// How long a new level waits for clients to load it.
const LOADING_SECONDS: f64 = 60.0;
/// How long a new host waits for the players to find it.
const RETURNING_SECONDS: f64 = 2.0;

pub struct ReadyCheck {
    /// How many seats have to have loaded.
    required_seats: u16,
    /// Until when, on the server's clock, it also waits for any others who are connected.
    deadline: f64,
    /// Whether it stops waiting for the required seats too, at the deadline.
    gives_up: bool,
}

impl ReadyCheck {
    /// For a server that is starting. No check is needed for no players.
    pub fn for_players(required_seats: u16) -> Option<Self> {
        if required_seats == 0 {
            return None;
        }
        Some(Self { required_seats, deadline: 0.0, gives_up: false })
    }

    /// For a server that has switched level.
    pub fn for_loading(now: f64) -> Self {
        Self { required_seats: 0, deadline: now + LOADING_SECONDS, gives_up: true }
    }

    /// For a server that has taken over from another host.
    pub fn for_return(required_seats: u16, now: f64) -> Self {
        Self { required_seats, deadline: now + RETURNING_SECONDS, gives_up: true }
    }

    /// The seats that it waits for however long they take.
    pub fn awaited_seats(&self) -> u16 {
        if self.gives_up { 0 } else { self.required_seats }
    }

    pub fn extend_deadline(&mut self, seconds: f64) {
        self.deadline += seconds;
    }

    /// What it still waits for, in a level that has so many seats.
    pub fn waiting(&self, clients: &Clients, seat_count: usize, now: f64) -> Option<Waiting> {
        if self.gives_up && now > self.deadline {
            return None;
        }
        let mut loaded_count = 0;
        let mut loading = Vec::new();
        for client in clients.values() {
            let Some(connection) = client.connection() else { continue };
            if connection.is_loaded {
                loaded_count += client.seats().len();
            } else {
                loading.extend(client.seats());
            }
        }
        // The server may have switched to a level with fewer seats while it waited.
        let required = usize::from(self.required_seats).min(seat_count);
        let absent = required.saturating_sub(loaded_count + loading.len());
        if absent > 0 {
            return Some(Waiting::MorePlayers(absent as u16));
        }
        if loaded_count >= required && (loading.is_empty() || now > self.deadline) {
            return None;
        }
        loading.sort();
        Some(Waiting::PlayersLoading(loading))
    }
}
