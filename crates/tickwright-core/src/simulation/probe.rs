//! Watching a simulation work.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::Simulation;
use crate::hash::Hash;
use crate::journal::Journal;
use crate::snapshot::{Delta, Snapshot};
use crate::world::World;

/// Is told as a simulation works, to time it, to record it or to look at what it did.
///
/// A part of a tick is a system, by its name, or one of `commands`, `behaviours`, `events` and
/// `phase`.
pub trait Probe: Send {
    /// The part is about to run.
    fn begin(&mut self, _part: &str, _world: &World) {}
    /// It has run, and its deferred changes are applied.
    fn end(&mut self, _part: &str, _world: &World) {}
    /// A tick or a skip has been sealed. After a rewind, the same ticks come again. It is not called
    /// for a [predicted](crate::Tick::is_predicted) one, which nothing should record.
    fn sealed(&mut self, _step: &mut Step<'_>) {}
    /// The simulation has been rewound. It is here to be hashed or read, and not to be run or edited.
    fn rewound(&mut self, _simulation: &mut Simulation) {}
    /// Whether steps are to come with their [`delta`](Step::delta), which takes time to work out.
    fn wants_deltas(&self) -> bool {
        false
    }
}

/// One tick, or one skip of many, that has just been sealed.
pub struct Step<'a> {
    simulation: &'a mut Simulation,
    from: u64,
    journal: Journal,
    delta: Option<Delta>,
}

impl Step<'_> {
    /// The numbers of its ticks.
    pub fn ticks(&self) -> Range<u64> {
        self.from..self.simulation.tick()
    }

    /// What came into it from outside.
    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// What it changed, if some probe [wants](Probe::wants_deltas) that.
    pub fn delta(&self) -> Option<&Delta> {
        self.delta.as_ref()
    }

    /// The simulation after it.
    pub fn simulation(&self) -> &Simulation {
        self.simulation
    }

    /// See [`Simulation::hash`].
    pub fn hash(&mut self) -> Hash {
        self.simulation.hash()
    }

    /// See [`Simulation::snapshot`].
    pub fn snapshot(&mut self) -> Snapshot {
        self.simulation.snapshot()
    }
}

#[derive(Default)]
pub struct Probes(Vec<Weak<Mutex<dyn Probe>>>);

impl Probes {
    #[inline]
    fn tell(&self, mut tell: impl FnMut(&mut dyn Probe)) {
        for probe in self.0.iter().filter_map(Weak::upgrade) {
            tell(&mut *probe.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    pub fn want_deltas(&self) -> bool {
        let mut any = false;
        self.tell(|probe| any |= probe.wants_deltas());
        any
    }
}

/// Watching.
impl Simulation {
    /// Has a probe watch, for as long as the caller keeps it. Do not hold its lock over a tick.
    /// One that is watching already is not added again.
    pub fn watch(&mut self, probe: &Arc<Mutex<impl Probe + 'static>>) {
        if !self.is_watched_by(probe) {
            self.probes.0.push(Arc::downgrade(probe) as _);
        }
    }

    pub(crate) fn is_watched_by(&self, probe: &Arc<Mutex<impl Probe>>) -> bool {
        self.probes.0.iter().any(|own| std::ptr::addr_eq(own.as_ptr(), Arc::as_ptr(probe)))
    }

    #[inline]
    pub(super) fn probed<R>(&mut self, part: &str, run: impl FnOnce(&mut Self) -> R) -> R {
        self.probes.tell(|probe| probe.begin(part, &self.world));
        let outcome = run(self);
        self.probes.tell(|probe| probe.end(part, &self.world));
        self.world.trace_part(part);
        outcome
    }

    pub(super) fn tell_rewound(&mut self) {
        let probes = std::mem::take(&mut self.probes);
        probes.tell(|probe| probe.rewound(self));
        self.probes = probes;
    }

    /// Closes a step of so many ticks.
    pub(super) fn seal(&mut self, ticks: u64) {
        self.probes.0.retain(|probe| probe.strong_count() > 0);
        if self.probes.0.is_empty() || self.world.tick.is_predicted {
            return self.history.seal(&mut self.world, ticks, &mut self.pending);
        }
        let (from, journal) = (self.tick(), self.pending.clone());
        let delta = self.probes.want_deltas().then(|| Delta {
            from,
            to: from + ticks,
            patch: self.world.edits(),
        });
        self.history.seal(&mut self.world, ticks, &mut self.pending);
        let probes = std::mem::take(&mut self.probes);
        let mut step = Step { simulation: self, from, journal, delta };
        probes.tell(|probe| probe.sealed(&mut step));
        self.probes = probes;
    }
}
