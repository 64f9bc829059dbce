//! The traffic of state with a stated precision.

use super::measured;
use crate::harness::{Figure, Measure, Outcomes, Row};
use crate::ours;

pub const ROWS: &[Row] = &[
    Row {
        name: "net-rocks",
        target: 1.0,
        measure: Measure::OwnBytes,
        outcomes: Outcomes::Differ,
        ours: || measured(ours::rocks_bytes()),
        references: &[|| {
            Box::new(Figure { name: "Reactor, as published", value: 10_000.0, outcome: 0 })
        }],
    },
    Row {
        name: "net-horde",
        target: 1.0,
        measure: Measure::OwnBytes,
        outcomes: Outcomes::Differ,
        ours: || measured(ours::horde_bytes()),
        references: &[|| {
            let value = f64::from(ours::ENEMIES * ours::UPDATES_PER_SECOND);
            Box::new(Figure { name: "a byte for each", value, outcome: 0 })
        }],
    },
];
