//! A level's seats: which are free, which have bots, and which are reserved.
//!
//! A newcomer gets the lowest seats that no client has, if there is room for it in the match and at its
//! address. A bot plays its seat whenever no client has that, and so never keeps a player out. If the
//! game asks, it also stands in while the seat's player is away.
//!
//! A save, a rewind or a new level can bring seats that are taken in the world, and that no client has.
//! Those are *reserved* for the grace period: the world is told that their players are away, and a
//! newcomer who is given one finds it as it was left. Any that nobody comes for are then emptied.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::{Controls, Feed, Idle, Occupant, Result, Seat, Simulation, World};

use super::{Clients, RemoteClient};
use crate::subnet::Subnet;
use crate::{Farewell, Hosting, Reason};

pub struct Seats {
    all: BTreeSet<Seat>,
    bots: BTreeMap<Seat, Box<dyn Feed>>,
    stand_in_after_seconds: Option<f64>,
    /// The seats in which a bot stands in for the coming tick, and those in which one did for the last.
    stood_in: BTreeSet<Seat>,
    last_stood_in: BTreeSet<Seat>,
    /// The seats that were taken as the epoch began, and until when on the server's clock they are kept.
    reserved: Vec<Seat>,
    reserved_until: f64,
    most_spectators: u16,
    most_per_address: u16,
}

impl Seats {
    /// Asks the game for the bots and the seats of a level that is beginning.
    pub fn new(hosting: &mut Hosting, world: &World) -> Self {
        Self {
            bots: (hosting.bots)(world).into_iter().collect(),
            stand_in_after_seconds: hosting.stand_in_after_seconds,
            stood_in: BTreeSet::new(),
            last_stood_in: BTreeSet::new(),
            all: hosting.seats_in(world),
            reserved: Vec::new(),
            reserved_until: 0.0,
            most_spectators: hosting.spectators,
            most_per_address: hosting.per_address,
        }
    }

    pub fn add(&mut self, seats: &[Seat]) {
        self.all.extend(seats);
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn contains(&self, seat: Seat) -> bool {
        self.all.contains(&seat)
    }

    /// The lowest free seats for a newcomer at this address, who is a spectator if it wants none.
    pub fn find_free(
        &self,
        clients: &Clients,
        wanted: usize,
        subnet: Option<Subnet>,
    ) -> Result<Vec<Seat>, Farewell> {
        // A seat is free as soon as its player is to leave in the next tick.
        let staying = || clients.values().filter(|client| !client.leaves_next_tick());

        let is_watching = |client: &&RemoteClient| client.is_spectator() && client.peer().is_some();
        if wanted == 0 && staying().filter(is_watching).count() >= self.most_spectators.into() {
            return Err(Farewell::new(Reason::Full, "there is no room for another spectator"));
        }

        let taken: BTreeSet<_> = staying().flat_map(RemoteClient::seats).collect();
        let free = self.all.iter().filter(|seat| !taken.contains(seat));
        let seats: Vec<_> = free.take(wanted).copied().collect();
        if seats.len() < wanted {
            return Err(Farewell::new(Reason::Full, "there is no free seat"));
        }

        // A spectator takes one of its address's places too.
        let neighbours = staying().filter(|client| client.subnet() == subnet);
        let places_taken: usize = neighbours.map(|client| client.seats().len().max(1)).sum();
        let most = self.most_per_address;
        if subnet.is_some() && places_taken + wanted.max(1) > most.into() {
            let why = format!("one address can have at most {most} players and spectators here");
            return Err(Farewell::new(Reason::Full, why));
        }
        Ok(seats)
    }

    /// Has the bots play the seats that no client has, and gives how long they are all idle.
    pub fn run_bots(
        &mut self,
        clients: &Clients,
        simulation: &mut Simulation,
        now: f64,
    ) -> Result<Idle> {
        let mut idle = Idle::Always;
        let taken = LazyCell::new(|| seats_of(clients));
        let stood_in = match self.stand_in_after_seconds {
            Some(seconds) => seats_of_the_away(clients, now - seconds),
            None => BTreeSet::new(),
        };
        self.last_stood_in = std::mem::replace(&mut self.stood_in, stood_in);
        for (seat, bot) in &mut self.bots {
            if !taken.contains(seat) {
                // It may be taking over from the player of a save.
                simulation.pending().update_seat(*seat, Some(Occupant::FillerBot), false);
            } else if !self.stood_in.contains(seat) {
                continue;
            }
            let mut controls = Controls::new(simulation, *seat).played_by(Occupant::FillerBot);
            bot.feed(&mut controls)?;
            idle = idle.min(bot.idle(simulation.world()));
        }
        Ok(idle)
    }

    pub fn had_stand_in(&self, seat: Seat) -> bool {
        self.last_stood_in.contains(&seat)
    }

    /// Reserves every seat that is taken in a world, until a time on the server's clock.
    pub fn reserve_occupied(&mut self, world: &World, until: f64) {
        self.reserved = world.seats().collect();
        self.reserved_until = until;
    }

    pub fn extend_reservations(&mut self, seconds: f64) {
        self.reserved_until += seconds;
    }

    /// Tells the world that the players of unclaimed seats are away, and in the end that they have left.
    pub fn update_reserved(&mut self, clients: &Clients, simulation: &mut Simulation, now: f64) {
        let has_expired = now > self.reserved_until;
        let taken = LazyCell::new(|| seats_of(clients));
        for &seat in &self.reserved {
            let is_claimed = self.bots.contains_key(&seat) || taken.contains(&seat);
            if is_claimed || simulation.world().occupant(seat).is_none() {
                continue;
            }
            if has_expired {
                tracing::info!("nobody came for seat {}, which is emptied", seat.0);
                simulation.leave(seat);
            } else {
                simulation.pending().update_seat(seat, None, true);
            }
        }
        if has_expired {
            self.reserved.clear();
        }
    }
}

fn seats_of(clients: &Clients) -> BTreeSet<Seat> {
    clients.values().flat_map(RemoteClient::seats).copied().collect()
}

/// Of the players who are in the world, and have been away since a time or longer.
fn seats_of_the_away(clients: &Clients, since: f64) -> BTreeSet<Seat> {
    let is_away = |client: &&RemoteClient| {
        client.away_since().is_some_and(|own| own <= since)
            && client.registration().has_joined
            && !client.is_leaving()
    };
    clients.values().filter(is_away).flat_map(RemoteClient::seats).copied().collect()
}
