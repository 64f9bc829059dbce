//! An event, with its type and without.

use std::ops::Deref;

use crate::entity::{Entity, Origin};
use crate::error::Result;
use crate::state::{Packed, State};

/// Something that happened, with an optional sender and target. It dereferences to its data.
///
/// Where one is wanted, the data alone will do: `world.emit(Thunder)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event<E> {
    /// What happened.
    pub data: E,
    /// Who it is from.
    pub sender: Option<Entity>,
    /// Whose behaviours hear it. With no target, all that listen for its type do.
    pub target: Option<Entity>,
    /// What makes it the same event in a re-run. One that a tick has queued always has an origin.
    pub origin: Option<Origin>,
}

impl<E: State> Event<E> {
    /// An event from nobody, for everybody.
    pub fn new(data: E) -> Self {
        Self { data, sender: None, target: None, origin: None }
    }

    /// Sets the sender.
    #[must_use]
    pub fn by(self, sender: Entity) -> Self {
        Self { sender: Some(sender), ..self }
    }

    /// Sets the target.
    #[must_use]
    pub fn to(self, target: Entity) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Gives it an origin of the game's own, so that it counts as the same event even if a re-run
    /// emits it in another tick. If that is a later one, both have to be re-run in one call.
    #[must_use]
    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin: Some(origin), ..self }
    }
}

impl<E: State> From<E> for Event<E> {
    fn from(data: E) -> Self {
        Self::new(data)
    }
}

impl<E> Deref for Event<E> {
    type Target = E;
    fn deref(&self) -> &E {
        &self.data
    }
}

/// An event of any type, as a world queues it and a network driver sends it.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tickwright::Queued")]
#[non_exhaustive]
pub struct PackedEvent {
    /// What happened.
    pub payload: Packed,
    /// See [`Event::sender`].
    pub sender: Option<Entity>,
    /// See [`Event::target`].
    pub target: Option<Entity>,
    /// See [`Event::origin`].
    pub origin: Origin,
    /// It came from the bus, and so does not go back there.
    pub(crate) is_foreign: bool,
}

impl PackedEvent {
    /// The event, if it is an `E`.
    pub fn get<E: State>(&self) -> Option<Event<E>> {
        let Self { sender, target, origin, .. } = *self;
        Some(Event { data: self.payload.get()?, sender, target, origin: Some(origin) })
    }

    /// For a caller that found `E` by the payload's key.
    pub(crate) fn unpack<E: State>(&self) -> Result<Event<E>> {
        let Self { sender, target, origin, .. } = *self;
        Ok(Event { data: self.payload.unpack()?, sender, target, origin: Some(origin) })
    }
}
