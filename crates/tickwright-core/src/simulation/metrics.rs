//! Counting what a simulation does.

use super::Simulation;

/// Counts of what a simulation has done since it was built. They are not state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metrics {
    /// Ticks that ran, re-runs included.
    pub ticks_run: u64,
    /// Ticks that were passed over as idle.
    pub ticks_skipped: u64,
    /// Rewinds.
    pub rewinds: u64,
}

/// Counting.
impl Simulation {
    /// What it has done so far.
    pub fn metrics(&self) -> Metrics {
        self.metrics
    }
}
