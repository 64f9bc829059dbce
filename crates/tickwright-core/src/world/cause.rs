//! Saying on whose behalf the world is being changed, which goes into the origins that it gives.

use super::World;
use super::origins::Cause;
use crate::entity::{Entity, Origin};
use crate::registry::ENTITIES;

impl World {
    /// An entity as a cause: its origin, since its number may differ in a re-run.
    #[inline]
    pub(super) fn cause_of(&self, Entity(number): Entity) -> u64 {
        // One that this tick despawned is still held, and one that `Out` reports is kept.
        let last = || self.store.column(self.book.columns[ENTITIES.index()].last?).get(number);
        self.store
            .column::<Origin>(ENTITIES)
            .held(number)
            .or_else(last)
            .map_or(0, |origin| origin.0)
    }

    #[inline]
    pub(crate) fn set_cause(&mut self, cause: Cause) {
        let cause = match cause {
            Cause::Nobody => 0,
            Cause::Entity(entity) => self.cause_of(entity),
            Cause::Sender(seat) => seat.map_or(1, |seat| u64::from(seat.0) + 2),
        };
        self.origins.set_cause(cause);
    }
}
