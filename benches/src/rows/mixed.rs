//! The mixed world: units, props and shots, with scattered damage.

use super::{MICROSECONDS, MILLISECONDS};
use crate::harness::{Outcomes, Row};
use crate::ours;
use crate::peers::mixed::{BevyEcs, Flecs, Hecs, ticks};
use crate::workload::REWIND_TICKS;
use crate::workload::mixed::{LARGE, SMALL};

/// So many plain ticks of each ECS.
macro_rules! plain {
    ($count:expr, $ticks:expr) => {
        &[
            || ticks::<BevyEcs>($count, $ticks),
            || ticks::<Hecs>($count, $ticks),
            || ticks::<Flecs>($count, $ticks),
        ]
    };
}

// Outcome: `add_lasting` of every lasting entity, and the position and life of every shot.
pub const ROWS: &[Row] = &[
    Row {
        name: "mixed-tick",
        target: 1.2,
        measure: MICROSECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::mixed_tick(LARGE),
        references: plain!(LARGE, 1),
    },
    Row {
        name: "mixed-tick-small",
        target: 2.0,
        measure: MICROSECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::mixed_tick(SMALL),
        references: plain!(SMALL, 1),
    },
    Row {
        name: "mixed-rollback",
        target: 3.0,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::mixed_rollback(LARGE),
        references: plain!(LARGE, REWIND_TICKS),
    },
    Row {
        name: "mixed-rollback-small",
        target: 4.0,
        measure: MICROSECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::mixed_rollback(SMALL),
        references: plain!(SMALL, REWIND_TICKS),
    },
    Row {
        name: "many-types",
        target: 1.2,
        measure: MICROSECONDS,
        outcomes: Outcomes::Agree,
        ours: ours::many_types,
        references: &[ours::few_types],
    },
];
