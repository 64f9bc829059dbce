//! Commands: what comes into a tick from outside, reliably and in order.

use std::marker::PhantomData;

use super::Seat;
use crate::events::Queued;
use crate::rules::{Declared, Loans, Message, Rulebook};
use crate::state::Packed;
use crate::{Entity, Param, Result, State, World, blame};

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
    Event(Queued),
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
    pub(crate) fn event(event: Queued) -> Self {
        Self { seat: None, body: Body::Event(event) }
    }

    /// Whether it is one of the game's, from a seat, and not a joining, a leaving or the host's.
    pub(crate) fn is_a_players_own(&self) -> bool {
        self.seat.is_some() && matches!(self.body, Body::Game(_))
    }

    /// For one that was not made under these rules.
    pub(crate) fn check(&self, book: &Rulebook) -> Result {
        match &self.body {
            Body::Game(command) => book.check_packed(Message::Command, command),
            Body::Join(data) if *data == Packed::nothing() => Ok(()),
            Body::Join(data) => book.check_packed(Message::JoinData, data),
            Body::Event(event) => book.check_packed(Message::Event, &event.payload),
            Body::Leave => Ok(()),
        }
    }
}

/// Reads the tick's commands of one type. (For spawning from a system, see
/// [`Deferred`](crate::Deferred).)
pub struct Commands<'w, C>(&'w [Command], PhantomData<C>);

impl<C: State> Commands<'_, C> {
    /// Each with its sender, in order of arrival. If the system fails while it has one in hand, that
    /// command is held to be the cause: see [`Simulation::resume`](crate::Simulation::resume).
    pub fn iter(&self) -> impl Iterator<Item = (Option<Seat>, C)> {
        let mut commands = self.0.iter().enumerate();
        std::iter::from_fn(move || {
            let next = commands.find_map(|(place, own)| Some((place, (own.seat, own.get()?))));
            blame::command(next.as_ref().map(|(place, _)| *place));
            next.map(|(_, command)| command)
        })
    }
}

impl<C: State> Param for Commands<'_, C> {
    type State = ();
    type Item<'w> = Commands<'w, C>;

    fn declare(declared: &mut Declared<'_>) {
        declared.book.add_message::<C>(Message::Command);
    }
    fn fetch<'w>(_: &(), loans: &mut Loans<'w>) -> Result<Commands<'w, C>> {
        Ok(Commands(loans.commands, PhantomData))
    }
    fn lend<'a>(commands: &'a mut Commands<'_, C>, _: Entity) -> Commands<'a, C> {
        Commands(commands.0, PhantomData)
    }
}

/// Commands.
impl World {
    /// The running tick's commands, in order of arrival.
    pub fn commands(&self) -> &[Command] {
        &self.commands
    }
}
