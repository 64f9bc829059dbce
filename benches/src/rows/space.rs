//! Flight, coasting and time warp.

use super::MICROSECONDS;
use crate::harness::{Figure, Measure, Outcomes, Row};
use crate::ours;
use crate::peers::bare_flight;
use crate::workload::ENTITIES;

pub const ROWS: &[Row] = &[
    // Outcome: the positions of those under thrust.
    Row {
        name: "flight",
        target: 3.0,
        measure: MICROSECONDS,
        outcomes: Outcomes::Agree,
        ours: ours::flight,
        references: &[bare_flight::flight],
    },
    Row {
        name: "coasting",
        target: 1.2,
        measure: MICROSECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::coasting("Tickwright", ENTITIES),
        references: &[|| ours::coasting("Tickwright, none coasting", 0)],
    },
    Row {
        name: "warp",
        target: 1e-6,
        measure: Measure::OwnTime,
        outcomes: Outcomes::Differ,
        ours: ours::warp,
        references: &[|| {
            Box::new(Figure { name: "a month", value: ours::MONTH.as_nanos() as f64, outcome: 0 })
        }],
    },
];
