//! Commands, inputs and events on their way between machines.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::error;
use crate::events::Queued;
use crate::journal::{Body, SeatInputs};
use crate::registry::Message;
use crate::state::Packed;
use crate::{Command, Entity, Event, Journal, Occupant, Origin, Result, Seat, State, World};

/// A journal with no edits.
pub fn journal(commands: Vec<Command>, mut inputs: SeatInputs) -> Journal {
    inputs.sort_by_key(|(seat, _)| *seat);
    Journal { edits: None, commands, inputs }
}

/// A journal's inputs.
pub fn inputs_of(journal: &Journal) -> &SeatInputs {
    &journal.inputs
}

/// Exchanges a journal's inputs for others.
pub fn swap_inputs(journal: &mut Journal, inputs: SeatInputs) -> SeatInputs {
    std::mem::replace(&mut journal.inputs, inputs)
}

/// A player's joining, with or without data.
pub fn join(seat: Seat, data: Option<Packed>) -> Command {
    Command { seat: Some(seat), body: Body::Join(data.unwrap_or_else(Packed::nothing)) }
}

/// A player's leaving.
pub fn leave(seat: Seat) -> Command {
    Command { seat: Some(seat), body: Body::Leave }
}

/// The commands, if any, that go before a player's joining.
pub fn changes_for_joining(
    world: &World,
    seat: Seat,
    occupant: Occupant,
) -> impl Iterator<Item = Command> + use<> {
    world.changes_for_joining(seat, occupant)
}

/// The commands, if any, that give a seat that is taken this status. With no `occupant`, that stays.
pub fn changes_for_seat(
    world: &World,
    seat: Seat,
    occupant: Option<Occupant>,
    is_away: bool,
) -> impl Iterator<Item = Command> + use<> {
    world.changes_for_seat(seat, occupant, is_away)
}

/// Senders go in the order of this in the next tick. The host is `None`.
pub fn tie_rank(world: &World, sender: Option<Seat>) -> u64 {
    world.tie_rank(sender)
}

/// Checks that a command is of a sort that a player can send, and can be read.
pub fn check_command(world: &World, command: &Command) -> Result {
    match command.body {
        Body::Game(_) if !command.is_seat_change() => command.check(&world.book.types),
        _ => Err(error!(Argument, "a player can send only the game's commands")),
    }
}

/// Checks that join data can be read.
pub fn check_join_data(world: &World, data: &Packed) -> Result {
    join(Seat(0), Some(data.clone())).check(&world.book.types)
}

/// Checks that an input can be read.
pub fn check_input(world: &World, input: &Packed) -> Result {
    world.book.types.check_packed(Message::Input, input)
}

/// Checks that an event can be read.
pub fn check_event(world: &World, event: &Queued) -> Result {
    world.book.types.check_packed(Message::Event, &event.payload)
}

/// The stand-in that would follow an input.
pub fn predict_input(world: &World, input: &Packed) -> Packed {
    let predicted = world.book.input.as_ref().and_then(|spec| (spec.predict_packed)(world, input));
    predicted.unwrap_or_else(|| input.clone())
}

/// Shows `visit` each entity that a command names, which it may replace.
pub fn visit_command(world: &World, command: &mut Command, visit: &mut dyn FnMut(&mut Entity)) {
    if let Body::Game(packed) | Body::Join(packed) = &mut command.body {
        world.book.types.visit_packed(packed, visit);
    }
}

/// An event's sender and target, and the entities in its data.
pub fn ends_of(world: &World, event: &Queued) -> Vec<Entity> {
    let mut ends = Vec::from_iter(event.sender.into_iter().chain(event.target));
    world.book.types.visit_packed(&mut event.payload.clone(), &mut |entity| ends.push(*entity));
    ends
}

/// An event whose type the rules know.
pub fn queue_event<E: State>(world: &World, event: Event<E>) -> Result<Queued> {
    let Event { data, sender, target, origin } = event;
    let payload = world.book.types.pack_checked(Message::Event, &data)?;
    Ok(Queued { payload, sender, target, origin: origin.unwrap_or(Origin(0)), is_foreign: false })
}

/// The entities with these origins, among the last so many of the real numbers and the provisional
/// ones. It is one search, however many are wanted.
pub fn find_recent(world: &World, wanted: &BTreeSet<Origin>) -> BTreeMap<Origin, Entity> {
    const PAGES: usize = 3;
    let mut found = BTreeMap::new();
    if wanted.is_empty() {
        return found;
    }
    let origins = world.store.column::<Origin>(crate::registry::ENTITIES);
    for (slots, page) in origins.shape.pages().iter().zip(origins.values.pages()).rev().take(PAGES)
    {
        let matches = page.items.iter().enumerate().rev().filter(|(_, own)| wanted.contains(own));
        for (index, origin) in matches {
            let entity = Entity(crate::store::join(slots.run, slots.slots()[index].into()));
            if world.contains(entity) {
                found.entry(*origin).or_insert(entity);
            }
        }
    }
    found
}
