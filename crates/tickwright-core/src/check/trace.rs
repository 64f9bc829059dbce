//! What a tick did, part by part. A fault that does not repeat cannot be found by running the tick
//! again, so every run that is compared keeps this.

use crate::snapshot::FrozenWorld;
use crate::store::{ColumnId, Moment};
use crate::{Entity, World, blame};

#[derive(Default)]
pub struct Trace {
    /// The world after each part that has run. They share the pages that a part did not write.
    pub parts: Vec<(String, FrozenWorld)>,
    /// Whether ticks run even though the rules say that they are idle.
    pub is_restless: bool,
    pub watch: Option<Watch>,
}

/// Finds which hooks, handlers and phases write one value. There are too many calls to keep the
/// world after each.
pub struct Watch {
    column: ColumnId,
    number: u64,
    value: Option<Vec<u8>>,
    /// Who is running, innermost last.
    actors: Vec<String>,
    pub writes: Vec<Write>,
}

pub struct Write {
    /// The index of the part of the tick.
    pub part: usize,
    pub actor: String,
    /// Before and after.
    pub values: [Option<Vec<u8>>; 2],
}

impl Watch {
    pub fn new(world: &World, column: ColumnId, number: u64) -> Self {
        let value = world.bytes_at(column, number);
        Self { column, number, value, actors: Vec::new(), writes: Vec::new() }
    }
}

impl World {
    #[inline]
    pub(crate) fn trace_part(&mut self, part: &str) {
        if let Some(mut trace) = self.trace.take() {
            trace.parts.push((part.to_owned(), self.freeze(Moment::Now)));
            self.trace = Some(trace);
        }
    }

    /// Runs one of the game's hooks, handlers or phases, under its name.
    #[inline]
    pub(crate) fn acting_as<R>(
        &mut self,
        name: &str,
        entity: Option<Entity>,
        run: impl FnOnce(&mut Self) -> R,
    ) -> R {
        if self.trace.is_some() {
            self.change_actor(Some(name));
        }
        let outcome = blame::system(name, entity, || run(self));
        if self.trace.is_some() {
            self.change_actor(None);
        }
        outcome
    }

    /// Puts any change to the watched value down to whoever was running. Then `next` begins, or
    /// with none, that one ends.
    #[cold]
    fn change_actor(&mut self, next: Option<&str>) {
        let watched = self.trace.as_ref().and_then(|trace| trace.watch.as_ref());
        let Some(now) = watched.map(|watch| self.bytes_at(watch.column, watch.number)) else {
            return;
        };
        let Some(Trace { parts, watch: Some(watch), .. }) = self.trace.as_deref_mut() else {
            return;
        };
        let before = std::mem::replace(&mut watch.value, now.clone());
        if let Some(actor) = watch.actors.last().filter(|_| before != now) {
            watch.writes.push(Write {
                part: parts.len(),
                actor: actor.clone(),
                values: [before, now],
            });
        }
        match next {
            Some(name) => watch.actors.push(name.to_owned()),
            None => _ = watch.actors.pop(),
        }
    }
}
