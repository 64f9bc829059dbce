//! Seats, and the sorts of player that can be in one. `players/` keeps track of who is.

use crate::state::State;

/// A numbered place for a player. What feeds it (a device, a bot or the network) is not state.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Seat(pub u16);

/// What sort of player is in a seat. See [`World::occupant`](crate::World::occupant).
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(name = "tickwright::Occupant")]
#[non_exhaustive]
pub enum Occupant {
    /// Someone at the controls.
    #[default]
    Person,
    /// A bot that plays in a person's place, to test the game. A match should go on for it.
    TestBot,
    /// A bot that has a seat only because nobody else does. A match need not start for it.
    FillerBot,
}
