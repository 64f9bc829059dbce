//! What a tick did, part by part, for check mode and the timeline's search.
//!
//! A fault that does not repeat cannot be found by running the tick again, so every run that is
//! compared keeps a trace. `record_trace.rs` fills it.

use crate::image::FrozenWorld;
use crate::store::ColumnId;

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
    pub(super) column: ColumnId,
    pub(super) number: u64,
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
    /// `value` is what the column has for `number` now.
    pub fn new(column: ColumnId, number: u64, value: Option<Vec<u8>>) -> Self {
        Self { column, number, value, actors: Vec::new(), writes: Vec::new() }
    }

    /// Puts any change to the value down to whoever was running. Then `next` begins, or with none,
    /// the one that was running ends.
    pub fn change_actor(&mut self, next: Option<&str>, now: Option<Vec<u8>>, part: usize) {
        let before = std::mem::replace(&mut self.value, now.clone());
        if let Some(actor) = self.actors.last()
            && before != now
        {
            self.writes.push(Write { part, actor: actor.clone(), values: [before, now] });
        }
        match next {
            Some(name) => self.actors.push(name.to_owned()),
            None => _ = self.actors.pop(),
        }
    }
}
