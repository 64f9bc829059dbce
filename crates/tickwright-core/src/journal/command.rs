//! Commands: what comes into a tick from outside, reliably and in order.

use crate::error::Result;
use crate::events::PackedEvent;
use crate::registry::{Message, Types};
use crate::seat::{Occupant, Seat};
use crate::state::{Packed, State, TypeKey};

/// A command of any type, with its sender. A player's joining and leaving are commands too.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tickwright::Command")]
pub struct Command {
    pub(crate) seat: Option<Seat>,
    pub(crate) body: Body,
}

#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tickwright::CommandBody")]
pub enum Body {
    Game(Packed),
    Join(Packed),
    Leave,
    /// From the bus.
    Event(PackedEvent),
}

impl Command {
    /// Who sent it, unless the host did.
    pub fn seat(&self) -> Option<Seat> {
        self.seat
    }

    /// The command, if it is a `C`.
    pub fn get<C: State>(&self) -> Option<C> {
        match &self.body {
            Body::Game(command) => command.get(),
            _ => None,
        }
    }

    /// The seat, if this is a player joining it.
    pub fn joined(&self) -> Option<Seat> {
        self.seat.filter(|_| matches!(self.body, Body::Join(_)))
    }

    /// The seat, if this is its player leaving.
    pub fn left(&self) -> Option<Seat> {
        self.seat.filter(|_| self.body == Body::Leave)
    }

    /// An event from the bus.
    pub(crate) fn event(event: PackedEvent) -> Self {
        Self { seat: None, body: Body::Event(event) }
    }

    /// Whether it is one of the game's, from a seat, and not a joining, a leaving or the host's.
    pub(crate) fn is_from_a_player(&self) -> bool {
        self.seat.is_some() && matches!(self.body, Body::Game(_))
    }

    /// Checks a command that was not made under these rules, such as one from a peer.
    pub(crate) fn check(&self, types: &Types) -> Result {
        match &self.body {
            Body::Game(command) => types.check_packed(Message::Command, command),
            Body::Join(data) if *data == Packed::nothing() => Ok(()),
            Body::Join(data) => types.check_packed(Message::JoinData, data),
            Body::Event(event) => types.check_packed(Message::Event, &event.payload),
            Body::Leave => Ok(()),
        }
    }
}

/// The command by which a driver changes a seat's status. No client can send it.
#[derive(State, Clone, Copy)]
#[state(name = "tickwright::SeatChange")]
pub enum SeatChange {
    Occupant(Occupant),
    Away(bool),
}

impl Command {
    pub(crate) fn change_seat(seat: Seat, change: SeatChange) -> Self {
        Self { seat: Some(seat), body: Body::Game(Packed::new(&change)) }
    }

    pub(crate) fn is_seat_change(&self) -> bool {
        matches!(&self.body, Body::Game(packed) if packed.key() == TypeKey::of::<SeatChange>())
    }
}
