//! Commands, inputs and events on their way between machines, with their types erased.
//!
//! A driver cannot name a game's types, but the rules know them all. So whatever needs to look inside
//! one of these values takes a `World`, and asks the rules of that world.

use crate::error::error;
use crate::events::PackedEvent;
use crate::journal::{Body, SeatInputs};
use crate::registry::Message;
use crate::state::Packed;
use crate::{Command, Entity, Event, Journal, Occupant, Origin, Result, Seat, State, World};

/// For a [network driver](crate::netcode).
impl Journal {
    /// A journal with these commands and real inputs, and no edits.
    pub fn new(commands: Vec<Command>, inputs: SeatInputs) -> Self {
        let mut journal = Self { edits: None, commands, inputs: Vec::new() };
        journal.replace_inputs(inputs);
        journal
    }

    /// Checks that a peer who has these seats may send this: it has no edits, and only the game's
    /// commands and inputs, which can be read and are from those seats.
    pub fn check_from_player(&self, world: &World, seats: &[Seat]) -> Result {
        if self.has_edits() {
            return Err(error!(Argument, "a player cannot edit the world"));
        }
        let check_seat = |seat: Option<Seat>| match seat {
            Some(seat) if seats.contains(&seat) => Ok(()),
            _ => Err(error!(Argument, "a player can act only for their own seats")),
        };
        for command in &self.commands {
            command.check_from_player(world)?;
            check_seat(command.seat)?;
        }
        for (seat, input) in &self.inputs {
            input.check_as_input(world)?;
            check_seat(Some(*seat))?;
        }
        Ok(())
    }

    /// The real inputs, in order of seat.
    pub fn inputs(&self) -> &[(Seat, Packed)] {
        &self.inputs
    }

    /// Gives the journal other real inputs, and returns the ones that it had.
    pub fn replace_inputs(&mut self, mut inputs: SeatInputs) -> SeatInputs {
        // A long sort allocates, even when it has nothing to do.
        if !inputs.is_sorted_by_key(|(seat, _)| *seat) {
            inputs.sort_by_key(|(seat, _)| *seat);
        }
        std::mem::replace(&mut self.inputs, inputs)
    }
}

/// For a [network driver](crate::netcode).
impl Command {
    /// The commands that put a player in a seat in the next tick of `world`. They are what
    /// [`Simulation::join_as`](crate::Simulation::join_as) queues, and the last is the join itself.
    pub fn to_join(
        world: &World,
        seat: Seat,
        occupant: Occupant,
        join_data: Option<Packed>,
    ) -> impl Iterator<Item = Self> + use<> {
        let body = Body::Join(join_data.unwrap_or_else(Packed::nothing));
        world.changes_for_joining(seat, occupant).chain([Self { seat: Some(seat), body }])
    }

    /// The commands that say who is in a seat and whether they are [away](World::is_away). There are
    /// none if `world` says so already, or the seat is empty. With no `occupant`, that stays as it is.
    pub fn to_update_seat(
        world: &World,
        seat: Seat,
        occupant: Option<Occupant>,
        is_away: bool,
    ) -> impl Iterator<Item = Self> + use<> {
        world.changes_for_seat(seat, occupant, is_away)
    }

    /// The command that empties a seat.
    pub fn to_leave(seat: Seat) -> Self {
        Self { seat: Some(seat), body: Body::Leave }
    }

    /// Checks that a player may send this: it is one of the game's commands, and its bytes can be read.
    /// Whether the seat is the sender's is for the caller to check.
    pub fn check_from_player(&self, world: &World) -> Result {
        match self.body {
            Body::Game(_) if !self.is_seat_change() => self.check(&world.book.types),
            _ => Err(error!(Argument, "a player can send only the game's commands")),
        }
    }

    /// Shows `visit` each entity that the command names, in a fixed order. `visit` may replace it, as
    /// when its sender knew it by another number.
    pub fn visit_entities(&mut self, world: &World, mut visit: impl FnMut(&mut Entity)) {
        if let Body::Game(packed) | Body::Join(packed) = &mut self.body {
            world.book.types.visit_packed(packed, &mut visit);
        }
    }
}

/// Inputs and join data.
impl Packed {
    /// Checks that this is of the game's input type, and that its bytes can be read.
    pub fn check_as_input(&self, world: &World) -> Result {
        world.book.types.check_packed(Message::Input, self)
    }

    /// Checks that this is of one of the game's types of join data, and that its bytes can be read.
    pub fn check_as_join_data(&self, world: &World) -> Result {
        Command { seat: None, body: Body::Join(self.clone()) }.check(&world.book.types)
    }

    /// The input that the rules [predict](crate::Rules::predict_input) for the tick after this one.
    /// A value that is not an input is returned as it is.
    #[must_use]
    pub fn stand_in(&self, world: &World) -> Self {
        let input = world.book.input.as_ref();
        let predicted = input.and_then(|input| (input.predict_packed)(world, self));
        predicted.unwrap_or_else(|| self.clone())
    }
}

impl PackedEvent {
    /// Packs an event that no tick emitted. It is an error if the rules do not know its type.
    pub fn new<E: State>(world: &World, event: Event<E>) -> Result<Self> {
        Ok(Self {
            payload: world.book.types.pack_checked(Message::Event, &event.data)?,
            sender: event.sender,
            target: event.target,
            origin: event.origin.unwrap_or(Origin(0)),
            is_foreign: false,
        })
    }

    /// Checks that this is one of the game's events, and that its bytes can be read.
    pub fn check(&self, world: &World) -> Result {
        world.book.types.check_packed(Message::Event, &self.payload)
    }

    /// Every entity that the event tells of: its sender, its target, and those in its data.
    pub fn entities(&self, world: &World) -> Vec<Entity> {
        let mut entities = Vec::from_iter(self.sender.into_iter().chain(self.target));
        world
            .book
            .types
            .visit_packed(&mut self.payload.clone(), &mut |entity| entities.push(*entity));
        entities
    }
}
