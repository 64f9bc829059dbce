//! Joining and leaving seats.

use std::collections::BTreeMap;

use crate::journal::{Body, Command};
use crate::registry::SEATS;
use crate::seat::Seat;
use crate::state::{Packed, State, TypeKey};
use crate::world::World;

/// The seats that are taken, with their join data.
#[derive(State, Clone, Default)]
#[state(name = "tickwright::Seats")]
pub struct Seats(pub(super) BTreeMap<Seat, Packed>);

impl Seats {
    /// The same seats, without the data whose type is secret.
    pub fn without(&self, is_secret: impl Fn(TypeKey) -> bool) -> Self {
        let shown =
            |data: &Packed| if is_secret(data.key()) { Packed::nothing() } else { data.clone() };
        Self(self.0.iter().map(|(seat, data)| (*seat, shown(data))).collect())
    }
}

/// Seats.
impl World {
    /// The seats that players have [joined](crate::Simulation::join), in order.
    pub fn seats(&self) -> impl Iterator<Item = Seat> {
        self.builtin::<Seats>(SEATS).0.keys().copied()
    }

    /// What the player in a seat joined with, if that is a `J`.
    pub fn join_data<J: State>(&self, seat: Seat) -> Option<J> {
        self.builtin::<Seats>(SEATS).0.get(&seat)?.get()
    }

    /// Drops the last input of each player who left in this tick, which would else stand for ever.
    pub(crate) fn forget_leavers(&mut self) {
        for index in 0..self.commands.len() {
            if let Some(seat) = self.commands[index].left()
                && !self.builtin::<Seats>(SEATS).0.contains_key(&seat)
            {
                self.forget_input(seat);
            }
        }
    }

    fn forget_input(&mut self, seat: Seat) {
        if let Some(forget) = self.book.input.as_ref().map(|input| input.forget) {
            forget(self, seat);
        }
    }

    /// Does the engine's part of a command, before the phase sees it.
    pub(crate) fn admit_command(&mut self, command: &Command) {
        match (&command.body, command.seat) {
            (Body::Join(data), Some(seat)) => {
                self.builtin_mut::<Seats>(SEATS).0.insert(seat, data.clone());
                // Whoever played the seat before may have left a button down.
                self.forget_input(seat);
            }
            (Body::Leave, Some(seat)) => {
                self.builtin_mut::<Seats>(SEATS).0.remove(&seat);
                self.forget_status(seat);
            }
            (Body::Game(packed), Some(seat)) => {
                if let Some(change) = packed.get() {
                    self.change_seat(seat, change);
                }
            }
            (Body::Event(event), _) => self.enqueue(event.clone()),
            _ => {}
        }
    }
}
