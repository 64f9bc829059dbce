//! Watching a simulation work.

use super::Simulation;
use crate::World;

/// Is told as each part of a tick begins and ends, to time it or to look at what it did.
///
/// A part is a system, by its name, or one of `commands`, `behaviours`, `events` and `phase`.
pub trait Probe: Send {
    /// The part is about to run.
    fn begin(&mut self, _part: &str, _world: &World) {}
    /// It has run, and its deferred changes are applied.
    fn end(&mut self, _part: &str, _world: &World) {}
}

/// Watching.
impl Simulation {
    /// Sets or removes the probe, and returns the one that was there.
    pub fn set_probe(&mut self, probe: Option<Box<dyn Probe>>) -> Option<Box<dyn Probe>> {
        std::mem::replace(&mut self.probe, probe)
    }

    #[inline]
    pub(super) fn probed<R>(&mut self, part: &str, run: impl FnOnce(&mut Self) -> R) -> R {
        self.probe.iter_mut().for_each(|probe| probe.begin(part, &self.world));
        let outcome = run(self);
        self.probe.iter_mut().for_each(|probe| probe.end(part, &self.world));
        outcome
    }
}
