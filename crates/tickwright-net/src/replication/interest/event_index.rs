//! Finding the few of a tick's events that a client may hear, without trying them all.
//!
//! The events of a crowd grow with its players, so to try each for each would take the square of that. But
//! a client hears an event only if it sees every living entity that the event names. So an event is listed
//! under one of those, its *anchor*, and a client tries only those whose anchors it sees.

use tickwright_core::{Entity, World};

/// Events go by their position among the tick's.
#[derive(Default)]
pub struct EventIndex {
    count: usize,
    /// In order of anchor.
    anchored: Vec<Anchored>,
    /// Those that name no living entity.
    unanchored: Vec<usize>,
}

struct Anchored {
    anchor: Entity,
    event: usize,
}

impl EventIndex {
    /// `named` has the entities that each event names.
    pub fn new<'a>(world: &World, named: impl Iterator<Item = &'a [Entity]>) -> Self {
        let mut index = Self::default();
        for (event, entities) in named.enumerate() {
            match entities.iter().find(|entity| world.contains(**entity)) {
                Some(&anchor) => index.anchored.push(Anchored { anchor, event }),
                None => index.unanchored.push(event),
            }
            index.count += 1;
        }
        index.anchored.sort_by_key(|listed| listed.anchor);
        index
    }

    /// The events, in order, that are worth trying for a client that sees these entities.
    pub fn candidates(&self, visible: &[Entity]) -> Vec<usize> {
        if self.anchored.len() <= visible.len() {
            return (0..self.count).collect();
        }
        let mut candidates = self.unanchored.clone();
        let mut rest = &self.anchored[..];
        for entity in visible {
            rest = &rest[rest.partition_point(|listed| listed.anchor < *entity)..];
            let its_own = rest.iter().take_while(|listed| listed.anchor == *entity);
            candidates.extend(its_own.map(|listed| listed.event));
        }
        candidates.sort();
        candidates
    }
}
