//! Physics, beside bare Rapier.

use super::{MICROSECONDS, MILLISECONDS};
use crate::harness::{Measure, Outcomes, Row};
use crate::ours;
use crate::peers::{rapier, rapier_caves, rapier_level};
use crate::workload::REWIND_TICKS;

pub const ROWS: &[Row] = &[
    // Outcome: `add_body` of every cube, here and in the next. Ours handles fast cubes in its own
    // way, so the two heaps part after about two seconds.
    Row {
        name: "physics-step",
        target: 1.1,
        measure: Measure::Time { samples: 101, batch: 1 },
        outcomes: Outcomes::Differ,
        ours: ours::physics_step,
        references: &[|| rapier::steps(1)],
    },
    Row {
        name: "physics-rollback",
        target: 1.4,
        measure: MILLISECONDS,
        outcomes: Outcomes::Differ,
        ours: ours::physics_rollback,
        references: &[|| rapier::steps(REWIND_TICKS)],
    },
    // Outcome: `add_body` of every ball, here and in the next.
    Row {
        name: "level-tick",
        target: 2.0,
        measure: MICROSECONDS,
        outcomes: Outcomes::Differ,
        ours: ours::level_tick,
        references: &[|| rapier_level::steps(1)],
    },
    Row {
        name: "level-rollback",
        target: 4.0,
        measure: MICROSECONDS,
        outcomes: Outcomes::Differ,
        ours: ours::level_rollback,
        references: &[|| rapier_level::steps(1 + REWIND_TICKS)],
    },
    // Outcome: `add_body` of every body.
    Row {
        name: "physics-2d",
        target: 1.5,
        measure: MICROSECONDS,
        outcomes: Outcomes::Differ,
        ours: ours::physics_2d,
        references: &[rapier_caves::on_voxels, rapier_caves::on_boxes],
    },
];
