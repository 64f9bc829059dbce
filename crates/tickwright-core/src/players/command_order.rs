//! The order of commands that arrive for the same tick: a fair tie-break between seats.

use crate::journal::Command;
use crate::random::{Random, mix};
use crate::registry::RANDOM;
use crate::seat::Seat;
use crate::world::World;

impl World {
    /// A sender's rank in the next tick: the lower goes first. The host is `None`.
    ///
    /// The order is a lottery and not a rota, so that no rhythm in a game's ties can favour a seat.
    /// It draws nothing from the world's generator, and is the same after a rewind or from a save.
    pub fn tie_rank(&self, sender: Option<Seat>) -> u64 {
        let seed = self.builtin::<Random>(RANDOM).seed();
        let draw = mix(seed.into(), self.tick().number());
        mix(draw, sender.map_or(u64::MAX, |seat| seat.0.into()))
    }

    /// Puts commands in the order of their seats' ranks. Each seat's stay in their own order.
    pub(crate) fn break_ties(&self, commands: &mut [Command]) {
        commands.sort_by_key(|command| self.tie_rank(command.seat));
    }
}
