//! Telling which entities are new, and finding one that a peer knew by another number.
//!
//! Entities are numbered in order of spawning, so the newest are in the last pages of the store, and one
//! number divides the old from the new.

use std::collections::{BTreeMap, BTreeSet};

use crate::registry::ENTITIES;
use crate::store::join;
use crate::{Entity, Origin, World};

/// How many pages are searched for an origin: two of real entities, and one of provisional ones.
const PAGES_SEARCHED: usize = 3;

/// Spawns, for a [network driver](crate::netcode).
impl World {
    /// The handle that the next entity to be spawned will have. All that exist order before it.
    pub fn next_entity(&self) -> Entity {
        Entity(self.counter)
    }

    /// Finds entities by their [origins](Origin), among the last 4,096 or more to be spawned. A peer
    /// that predicted a spawn may have given it another number, but has given it the same origin.
    ///
    /// It is one search, however many are wanted. Of two entities with one origin, the later is found.
    pub fn find_recent_spawns(&self, wanted: &BTreeSet<Origin>) -> BTreeMap<Origin, Entity> {
        let mut found = BTreeMap::new();
        if wanted.is_empty() {
            return found;
        }
        let origins = self.store.column::<Origin>(ENTITIES);
        let pages = origins.shape.pages().iter().zip(origins.values.pages());
        for (shape, page) in pages.rev().take(PAGES_SEARCHED) {
            for (index, origin) in page.items.iter().enumerate().rev() {
                if !wanted.contains(origin) {
                    continue;
                }
                let entity = Entity(join(shape.run, shape.slots()[index].into()));
                // A despawned entity's origin stays in its page until the tick is sealed.
                if self.contains(entity) {
                    found.entry(*origin).or_insert(entity);
                }
            }
        }
        found
    }
}
