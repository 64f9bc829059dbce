//! What a simulation has to do for a campaign's travellers to arrive in it.

use super::{Setup, Simulation};
use crate::error::Result;
use crate::matching::EarlierReports;
use crate::random::Seed;
use crate::snapshot::Snapshot;
use crate::time::TickRate;

impl Simulation {
    /// Becomes its level as that was left, and keeps its own rules, setup and subscribers. The rate
    /// and the seed are those that the level had, as a save's are.
    pub(crate) fn restore_as(&mut self, left: &Snapshot, rate: TickRate, seed: Seed) -> Result {
        self.world.tick.rate = rate;
        let restored = Setup::exactly_like(self).seed(seed).restore(left)?;
        self.replace(restored)
    }

    /// Makes a new level, with its arrivals, the first boundary. All is as if they had been built
    /// with it: monitors report that they are in, and nothing of what they replaced.
    pub(crate) fn begin_first_visit(&mut self) -> Result {
        self.settle_arrivals();
        let world = &mut self.world;
        world.book.monitors.keep_only_entries(&mut world.store);
        self.rebuild_opaques()?;
        self.restart_history();
        Ok(())
    }

    /// The same for a level that is found again. Its monitors report how it differs from when it was
    /// left, and its opaque state finds the arrivals as it would any edit.
    pub(crate) fn begin_later_visit(&mut self) {
        self.settle_arrivals();
        self.restart_history();
    }

    fn settle_arrivals(&mut self) {
        self.pending.edits = None;
        // No tick has read what the monitors have so far.
        self.settle_monitors(EarlierReports::Kept);
    }
}
