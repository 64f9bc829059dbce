//! One run of one tick, with the world after each of its parts.

use crate::error::{Error, ErrorKind, Result};
use crate::hash::Hash;
use crate::image::FrozenWorld;
use crate::journal::Journal;
use crate::simulation::Simulation;
use crate::snapshot::Snapshot;
use crate::store::Moment;
use crate::world::Trace;

pub struct Run {
    /// The world as the tick began, with the edits for it made.
    pub start: FrozenWorld,
    pub parts: Vec<(String, FrozenWorld)>,
    pub end: FrozenWorld,
    pub outcome: Result<Hash>,
    /// Whether it had a parallel query.
    pub used_threads: bool,
}

/// What a run is compared by. Unlike the run, it can come from another process.
pub struct Account {
    pub start: Snapshot,
    pub parts: Vec<(String, Snapshot)>,
    pub end: Snapshot,
    pub failure: Option<Error>,
}

/// How a tick is run.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Plain,
    /// Even if the rules say that it is idle.
    Restless,
    /// With derived data and memos built from nothing.
    Forgetful,
}

impl Run {
    /// Runs the next tick.
    pub fn of(sim: &mut Simulation, manner: Manner) -> Self {
        if manner == Manner::Forgetful {
            sim.world.forget_derived();
        }
        let start = sim.world.freeze(Moment::Now);
        let is_restless = manner == Manner::Restless;
        sim.world.trace = Some(Box::new(Trace { is_restless, ..Trace::default() }));
        let ran = match sim.run_ticks(1) {
            // A tick stands though its handlers fail.
            Err(error) if error.kind() != ErrorKind::Handlers => Err(error),
            _ => Ok(()),
        };
        Self {
            start,
            parts: sim.world.trace.take().map_or(Vec::new(), |trace| trace.parts),
            end: sim.world.freeze(Moment::Now),
            outcome: ran.map(|()| sim.hash()),
            used_threads: sim.world.workers.take_has_shared(),
        }
    }

    /// Runs a tick that has just been run, or has just failed, once more.
    pub fn again(
        sim: &mut Simulation,
        tick: u64,
        journal: &Journal,
        manner: Manner,
    ) -> Result<Self> {
        sim.rewind_to(tick)?;
        sim.submit(journal)?;
        Ok(Self::of(sim, manner))
    }

    /// Whether both gave one hash, or both failed.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.outcome.as_ref().ok() == other.outcome.as_ref().ok()
    }

    pub fn account(&self) -> Account {
        let parts =
            self.parts.iter().map(|(name, world)| (name.clone(), Snapshot::of_world(world)));
        Account {
            start: Snapshot::of_world(&self.start),
            parts: parts.collect(),
            end: Snapshot::of_world(&self.end),
            failure: self.outcome.clone().err(),
        }
    }
}

impl Account {
    /// The world after a part. A skip has none.
    pub fn after(&self, part: usize) -> &Snapshot {
        self.parts.get(part).or(self.parts.last()).map_or(&self.start, |(_, world)| world)
    }
}
