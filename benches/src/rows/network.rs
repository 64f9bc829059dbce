//! Traffic, and the time that a server takes.

use super::measured;
use crate::harness::{Figure, Measure, Outcomes, Row};
use crate::ours;
use crate::peers::{bevy_replicon, postcard};
use crate::workload::ENTITIES;

pub const ROWS: &[Row] = &[
    Row {
        name: "net-state-bytes",
        target: 0.5,
        measure: Measure::OwnBytes,
        outcomes: Outcomes::Agree,
        ours: || measured(ours::state_bytes()),
        references: &[|| Box::new(postcard::state_bytes())],
    },
    Row {
        name: "net-input-bytes",
        target: 1.05,
        measure: Measure::OwnBytes,
        outcomes: Outcomes::Differ,
        ours: || measured(ours::input_bytes("Tickwright", ENTITIES)),
        references: &[|| measured(ours::input_bytes("Tickwright, 100 entities", 100))],
    },
    Row {
        name: "net-players",
        target: 0.5,
        measure: Measure::OwnTime,
        outcomes: Outcomes::Differ,
        ours: || measured(ours::players()),
        references: &[|| {
            let value = ours::PERIOD.as_nanos() as f64;
            Box::new(Figure { name: "the tick period", value, outcome: 0 })
        }],
    },
    Row {
        name: "net-server",
        target: 0.25,
        measure: Measure::OwnTime,
        outcomes: Outcomes::Agree,
        ours: || measured(ours::server()),
        references: &[|| Box::new(bevy_replicon::server())],
    },
];
