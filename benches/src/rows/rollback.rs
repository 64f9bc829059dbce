//! Rolling back, and the memory that history takes.

use super::{MILLISECONDS, SLOW};
use crate::harness::{Measure, Outcomes, Row};
use crate::ours::{self, Bodies};
use crate::peers::{bare, bevy_ggrs, hecs};
use crate::workload::Movers;

pub const ROWS: &[Row] = &[
    Row {
        name: "rollback",
        target: 0.01,
        measure: SLOW,
        outcomes: Outcomes::Agree,
        ours: || ours::rollback(Bodies::Fresh(Movers::All)),
        references: &[|| bevy_ggrs::rollback(Movers::All)],
    },
    Row {
        name: "rollback-by-hand",
        target: 1.0,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::rollback(Bodies::Fresh(Movers::All)),
        references: &[bare::rollback],
    },
    Row {
        name: "rollback-aged",
        target: 4.0,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::rollback(Bodies::Aged),
        references: &[|| ours::rollback(Bodies::Fresh(Movers::All))],
    },
    // Every entity moves as well. Outcome: `add_inventory` of every entity.
    Row {
        name: "rollback-heap",
        target: 0.2,
        measure: SLOW,
        outcomes: Outcomes::Agree,
        ours: ours::rollback_heap,
        references: &[bevy_ggrs::rollback_heap],
    },
    Row {
        name: "rollback-quiet",
        target: 0.0005,
        measure: SLOW,
        outcomes: Outcomes::Agree,
        ours: || ours::rollback(Bodies::Fresh(Movers::Neighbours)),
        references: &[|| bevy_ggrs::rollback(Movers::Neighbours)],
    },
    Row {
        name: "rollback-scattered",
        target: 0.004,
        measure: SLOW,
        outcomes: Outcomes::Agree,
        ours: || ours::rollback(Bodies::Fresh(Movers::EveryHundredth)),
        references: &[|| bevy_ggrs::rollback(Movers::EveryHundredth)],
    },
    Row {
        name: "rollback-million",
        target: 2.5,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: ours::rollback_million,
        references: &[bare::million_steps],
    },
    // Outcome: `add_tile` of every tile.
    Row {
        name: "rollback-grid",
        target: 0.02,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: ours::rollback_grid,
        references: &[bare::rollback_grid],
    },
    // A run is one step.
    Row {
        name: "memory",
        target: 1.0,
        measure: Measure::Bytes,
        outcomes: Outcomes::Agree,
        ours: || ours::iterate(Bodies::Fresh(Movers::All)),
        references: &[hecs::memory],
    },
    Row {
        name: "memory-history",
        target: 1.1,
        measure: Measure::Bytes,
        outcomes: Outcomes::Agree,
        ours: || ours::memory_with_history("Tickwright", 8),
        references: &[|| ours::memory_with_history("Tickwright, history off", 0)],
    },
];
