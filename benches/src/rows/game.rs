//! Threads, a whole game, and saving and recording one.

use super::MILLISECONDS;
use crate::harness::{Outcomes, Row};
use crate::ours;
use crate::peers::hecs_columns;

pub const ROWS: &[Row] = &[
    Row {
        name: "threads",
        target: 0.6,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::threads("Tickwright", 2),
        references: &[|| ours::threads("Tickwright, 1 thread", 1)],
    },
    Row {
        name: "game-scale",
        target: 12.0,
        measure: MILLISECONDS,
        outcomes: Outcomes::Differ,
        ours: || ours::skirmish("Tickwright", 50),
        references: &[|| ours::skirmish("Tickwright, 10,000 ships", 5)],
    },
    // Outcome: `add_body` of every entity of the loaded world.
    Row {
        name: "save-load",
        target: 1.0,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: ours::save_load,
        references: &[hecs_columns::save_load],
    },
    // Outcome: the hash.
    Row {
        name: "record",
        target: 1.1,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::battle("Tickwright", true),
        references: &[|| ours::battle("Tickwright, not recording", false)],
    },
];
