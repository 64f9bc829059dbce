//! Filling the world's [`Trace`](super::Trace), if it has one, as a tick runs.

use super::World;
use super::trace::Watch;
use crate::entity::Entity;
use crate::panics;
use crate::store::{ColumnId, Moment};

impl World {
    /// Keeps a copy of the world as a part of the tick has left it.
    #[inline]
    pub(crate) fn trace_part(&mut self, part: &str) {
        if let Some(mut trace) = self.trace.take() {
            trace.parts.push((part.to_owned(), self.freeze(Moment::Now)));
            self.trace = Some(trace);
        }
    }

    /// A watch on one value, for a trace.
    pub(crate) fn new_watch(&self, column: ColumnId, number: u64) -> Watch {
        Watch::new(column, number, self.bytes_at(column, number))
    }

    /// Runs one of the game's hooks, handlers or phases, so that a trace or a panic can name it.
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
        let outcome = panics::with_system(name, entity, || run(self));
        if self.trace.is_some() {
            self.change_actor(None);
        }
        outcome
    }

    #[cold]
    fn change_actor(&mut self, next: Option<&str>) {
        let Some(mut trace) = self.trace.take() else { return };
        if let Some(watch) = &mut trace.watch {
            let now = self.bytes_at(watch.column, watch.number);
            watch.change_actor(next, now, trace.parts.len());
        }
        self.trace = Some(trace);
    }
}
