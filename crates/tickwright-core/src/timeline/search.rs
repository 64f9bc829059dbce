//! Finding the last tick that changed a field, and who did it.

use std::sync::{Arc, Mutex, PoisonError};
use std::task::Poll;

use super::field::FieldPath;
use super::{Past, check_reach, run_to};
use crate::error::Result;
use crate::simulation::{Probe, Simulation};
use crate::state::Value;
use crate::store::ColumnId;
use crate::world::{Trace, World};

/// One write to a field.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The number of the tick. The new value is there once one more than this are complete.
    pub tick: u64,
    /// The last system, hook, handler or phase to change it in that tick, unless it was an edit.
    pub system: Option<String>,
    /// Its value before the tick, if it had one.
    pub before: Option<Value>,
    /// Its value after.
    pub after: Option<Value>,
}

/// A search for the last tick that left a field with another value. It runs the past again, from one
/// keyframe to the next and latest first, so it can be given a little time in each frame.
pub struct Search {
    field: FieldPath,
    /// No tick from here on changed it.
    end: u64,
    stretch: Option<Stretch>,
}

/// The ticks from a keyframe up to the search's `end`, as far as they have been run.
struct Stretch {
    simulation: Simulation,
    start: u64,
    column: ColumnId,
    last_change: Option<u64>,
}

impl Search {
    /// A search among the ticks that lead up to this boundary.
    pub fn new(field: FieldPath, boundary: u64) -> Self {
        Self { field, end: boundary, stretch: None }
    }

    /// The boundary that it has got back to.
    pub fn reached(&self) -> u64 {
        self.end
    }

    /// Searches to the end. There is no change if the field is as it was where the past begins.
    pub fn finish(mut self, past: &mut dyn Past) -> Result<Option<Change>> {
        loop {
            if let Poll::Ready(change) = self.advance(past)? {
                return Ok(change);
            }
        }
    }

    /// Searches one more tick. Until it is ready, nothing else may use that past.
    pub fn advance(&mut self, past: &mut dyn Past) -> Result<Poll<Option<Change>>> {
        check_reach(past.ticks(), self.end)?;
        let stretch = match &mut self.stretch {
            Some(stretch) => stretch,
            None if self.end == *past.ticks().start() => return Ok(Poll::Ready(None)),
            none => {
                let simulation = past.keyframe(self.end - 1)?;
                let (start, column) = (simulation.tick(), self.field.column(simulation.world())?);
                none.insert(Stretch { simulation, start, column, last_change: None })
            }
        };
        let Stretch { simulation, start, column, last_change } = stretch;
        let (tick, before) =
            (simulation.tick(), simulation.world.bytes_at(*column, self.field.number));
        past.step(simulation, self.end)?;
        let after = simulation.world.bytes_at(*column, self.field.number);
        if differ(&self.field, &simulation.world, [&before, &after]) {
            *last_change = Some(tick);
        }
        if simulation.tick() < self.end {
            return Ok(Poll::Pending);
        }
        let (start, last_change) = (*start, *last_change);
        self.stretch = None;
        let Some(tick) = last_change else {
            self.end = start;
            return Ok(Poll::Pending);
        };
        explain(past, &self.field, tick).map(|change| Poll::Ready(Some(change)))
    }
}

/// Text tells 0 from -0, and takes a NaN for itself.
fn differ(field: &FieldPath, world: &World, bytes: [&Option<Vec<u8>>; 2]) -> bool {
    let text =
        |bytes: &Option<Vec<u8>>| field.read(world, bytes.as_deref()).map(|own| own.to_string());
    bytes[0] != bytes[1] && text(bytes[0]) != text(bytes[1])
}

/// Runs the tick once more, and watches the field.
fn explain(past: &mut dyn Past, field: &FieldPath, tick: u64) -> Result<Change> {
    let mut simulation = run_to(past, tick)?;
    let (column, before) = (field.column(&simulation.world)?, simulation.world.field(field));
    let watch = Some(simulation.world.new_watch(column, field.number));
    simulation.world.trace = Some(Box::new(Trace { watch, ..Trace::default() }));
    let witness = Witness { field: field.clone(), column, value: None, culprit: None };
    let witness = Arc::new(Mutex::new(witness));
    simulation.watch(&witness);
    past.step(&mut simulation, tick + 1)?;
    let system = witness.lock().unwrap_or_else(PoisonError::into_inner).culprit.take();
    Ok(Change { tick, system, before, after: simulation.world.field(field) })
}

struct Witness {
    field: FieldPath,
    column: ColumnId,
    /// As the running part of the tick found it.
    value: Option<Vec<u8>>,
    culprit: Option<String>,
}

impl Probe for Witness {
    fn begin(&mut self, _: &str, world: &World) {
        self.value = world.bytes_at(self.column, self.field.number);
    }

    fn end(&mut self, part: &str, world: &World) {
        let value = world.bytes_at(self.column, self.field.number);
        if !differ(&self.field, world, [&self.value, &value]) {
            return;
        }
        // A part may be many hooks and handlers. The last write is theirs if it left this value.
        let actor = world.trace.as_deref().and_then(|Trace { parts, watch, .. }| {
            let mut writes = watch.as_ref()?.writes.iter().filter(|own| own.part == parts.len());
            let write = writes.rfind(|own| differ(&self.field, world, own.values.each_ref()))?;
            (!differ(&self.field, world, [&write.values[1], &value])).then_some(&*write.actor)
        });
        self.culprit = Some(actor.unwrap_or(part).into());
    }
}
