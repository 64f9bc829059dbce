//! Who goes first, of those who send a command for the same tick.

use super::{Command, Seat};
use crate::random::mix;
use crate::rules::RANDOM;
use crate::{Random, World};

impl World {
    /// Senders go in the order of this in the next tick. The host is `None`.
    ///
    /// It is a lottery and not a rota, so that no rhythm in a game's ties can favour a seat. It draws
    /// nothing from the world's generator, and is the same after a rewind or from a save.
    pub(crate) fn tie_rank(&self, sender: Option<Seat>) -> u64 {
        let seed = self.builtin::<Random>(RANDOM).seed();
        let draw = mix(seed.into(), self.tick().number());
        mix(draw, sender.map_or(u64::MAX, |seat| seat.0.into()))
    }

    /// Puts commands in the order of their seats' ranks. Each seat's stay in their own order.
    pub(crate) fn break_ties(&self, commands: &mut [Command]) {
        commands.sort_by_key(|command| self.tie_rank(command.seat));
    }
}
