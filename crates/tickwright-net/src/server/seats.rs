//! Which seats there are, who gets them, and what the world is told of who is in them.

use std::collections::BTreeSet;

use tickwright_core::{__net, Result, Seat, World, math};

use super::member::{Member, Presence};
use super::{Hosting, Server};
use crate::error::error;
use crate::network::Network;
use crate::{Farewell, Reason, limits};

impl Hosting {
    pub(super) fn seats_in(&mut self, world: &World) -> BTreeSet<Seat> {
        let named = self.seats_of.as_mut().map(|seats_of| seats_of(world)).unwrap_or_default();
        if named.is_empty() {
            return (0..self.seats).map(Seat).collect();
        }
        named.into_iter().collect()
    }
}

impl Server {
    /// For a server that is starting.
    pub(super) fn open_seats(&mut self) -> Result {
        self.seats = self.hosting.seats_in(self.simulation.world());
        // The players of a checkpoint have seats that the level had when it began.
        self.seats.extend(self.members.values().flat_map(|member| &member.seats));
        let (wanted, seats) = (self.hosting.wait_for, self.seats.len());
        if usize::from(wanted) > seats {
            return Err(error!(
                Argument,
                "{wanted} players cannot be waited for with {seats} seats"
            ));
        }
        Ok(())
    }

    /// For a server that has switched to another level.
    pub(super) fn reopen_seats(&mut self) {
        self.seats = self.hosting.seats_in(self.simulation.world());
        let mut unseated = Vec::new();
        self.members.retain(|_, member| {
            let fits = member.seats.iter().all(|seat| self.seats.contains(seat));
            if !fits {
                unseated.extend(member.peer());
            }
            fits
        });
        for peer in unseated {
            // A client that has lost its link opens another, and is then a newcomer.
            self.dismiss(peer, Farewell::new(Reason::Lost, "the next level lacks its seat"));
        }
    }

    /// The lowest. A seat is free as soon as its player is to leave in the next tick.
    pub(super) fn free_seats(
        &self,
        wanted: usize,
        network: Option<Network>,
    ) -> Result<Vec<Seat>, Farewell> {
        let staying = || self.members.values().filter(|member| !member.is_done());
        let is_watching = |member: &&Member| member.seats.is_empty() && member.peer().is_some();
        let watching = staying().filter(is_watching).count();
        if wanted == 0 && watching >= self.hosting.spectators.into() {
            return Err(Farewell::new(Reason::Full, "there is no room for another spectator"));
        }
        let taken: BTreeSet<_> = staying().flat_map(|member| &member.seats).collect();
        let free = self.seats.iter().filter(|seat| !taken.contains(seat));
        let seats: Vec<_> = free.take(wanted).copied().collect();
        if seats.len() < wanted {
            return Err(Farewell::new(Reason::Full, "there is no free seat"));
        }

        let neighbours = staying().filter(|member| member.network == network);
        let places: usize = neighbours.map(|member| member.seats.len().max(1)).sum();
        let most = self.hosting.per_address;
        if network.is_some() && places + wanted.max(1) > most.into() {
            let why = format!("one address can have at most {most} players and spectators here");
            return Err(Farewell::new(Reason::Full, why));
        }
        Ok(seats)
    }

    /// Works out who is away, after all that has come has been read.
    pub(super) fn take_attendance(&mut self) {
        let patience = math::max(limits::AWAY_SECONDS, 2.0 * self.period());
        let is_behind = self.is_behind();
        for member in self.members.values_mut() {
            let Presence::Here(connection) = &member.presence else {
                member.is_away = true;
                continue;
            };
            if let Some(link) = self.gate.link(connection.peer) {
                member.heard_at = link.heard_at;
            }
            // Everyone is out of touch with a server that has stalled.
            let is_out_of_touch = connection.absence.is_out_of_touch && !is_behind;
            let is_silent = self.now - member.heard_at > patience;
            member.is_away = is_silent || is_out_of_touch || connection.absence.is_paused;
        }
    }

    /// Keeps the seats that a save or a rewind brought with it, as those of players who are away, and
    /// in the end empties those that nobody has come for.
    pub(super) fn tend_unclaimed_seats(&mut self) {
        let (seats, kept_until) = &mut self.inherited;
        let is_kept = self.now <= *kept_until;
        for seat in seats.iter() {
            let has_it = |member: &Member| member.seats.contains(seat);
            let is_held = self.bots.contains_key(seat) || self.members.values().any(has_it);
            if is_held || self.simulation.world().occupant(*seat).is_none() {
                continue;
            }
            if is_kept {
                __net::update_seat(&mut self.simulation, *seat, None, true);
            } else {
                tracing::info!("nobody came for seat {}, which is emptied", seat.0);
                self.simulation.leave(*seat);
            }
        }
        if !is_kept {
            seats.clear();
        }
    }
}
