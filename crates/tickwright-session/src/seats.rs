//! Who is in which seat.

use tickwright_core::{Feed, Occupant, Result, Seat};

use crate::driver::Kind;
use crate::session::Running;
use crate::{Session, refusal};

/// A seat that is taken, from [`Session::seats`]. Its player's name, or whatever else they joined
/// with, is the world's [`join_data`](tickwright_core::World::join_data).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SeatInfo {
    /// The seat.
    pub seat: Seat,
    /// Whether a person or a bot has it.
    pub occupant: Occupant,
    /// Whether it is kept for a player who is [not there](tickwright_core::World::is_away).
    pub is_away: bool,
    /// Whether it is one of the [local seats](Session::local_seats).
    pub is_local: bool,
    /// A round trip between its player and the server. A guest knows only its own.
    pub round_trip_seconds: Option<f64>,
}

/// Seats.
impl Session {
    /// Each seat that is taken, in order.
    pub fn seats(&self) -> Vec<SeatInfo> {
        let world = self.simulation().world();
        let local_seats = self.local_seats();
        let stats = self.stats();
        let describe = |seat: Seat| {
            let is_local = local_seats.contains(&seat);
            let round_trip_seconds = match (&stats.server, &stats.client) {
                (Some(server), _) => {
                    let player = server.players.iter().find(|(taken, _)| *taken == seat);
                    player.map(|(_, seconds)| *seconds)
                }
                (None, Some(client)) if is_local => Some(client.round_trip),
                (None, _) => None,
            };
            SeatInfo {
                seat,
                occupant: world.occupant(seat).unwrap_or_default(),
                is_away: world.is_away(seat),
                is_local,
                round_trip_seconds,
            }
        };
        world.seats().map(describe).collect()
    }

    /// The seats of the players at this machine, whose view is the one to draw. Bots that fill seats
    /// are not among them, and a spectator or a replay has none.
    pub fn local_seats(&self) -> Vec<Seat> {
        match &self.running {
            Running::Driven { driver, .. } => driver.as_driver().local_seats(),
            Running::Dedicated(_) => Vec::new(),
        }
    }

    /// Has a feed play a seat from now on: any seat in local play, and over a network one that the
    /// server has given this machine.
    pub fn assign(&mut self, seat: Seat, feed: impl Feed + 'static) -> Result {
        if let Some(client) = self.client_mut() {
            return client.assign(seat, feed);
        }
        let Some((_, Kind::Local(local))) = self.driven() else {
            return Err(refusal("only local play, a host and a guest have seats to assign"));
        };
        local.assign(seat, feed);
        Ok(())
    }
}
