//! Reading the tick's commands from a system.

use std::marker::PhantomData;

use crate::entity::Entity;
use crate::error::Result;
use crate::journal::Command;
use crate::panics;
use crate::registry::Message;
use crate::seat::Seat;
use crate::state::State;
use crate::world::{Declared, Loans, Param, World};

/// Reads the tick's commands of one type. (For spawning from a system, see
/// [`Deferred`](crate::Deferred).)
pub struct Commands<'w, C>(&'w [Command], PhantomData<C>);

impl<C: State> Commands<'_, C> {
    /// Each with its sender, in order of arrival. If the system fails while it has one in hand, that
    /// command is held to be the cause: see [`Simulation::resume`](crate::Simulation::resume).
    pub fn iter(&self) -> impl Iterator<Item = (Option<Seat>, C)> {
        let mut commands = self.0.iter().enumerate();
        std::iter::from_fn(move || {
            for (place, command) in commands.by_ref() {
                if let Some(body) = command.get() {
                    panics::set_command(Some(place));
                    return Some((command.seat, body));
                }
            }
            panics::set_command(None);
            None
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
