//! Neighbours, paths and crowds.

use super::{MILLISECONDS, SLOW};
use crate::harness::{Outcomes, Row};
use crate::ours::{self, Plight};
use crate::peers::{bare_crowd, bare_grid, pathfinding, polyanya};
use crate::workload::navigation::chase::AGENTS;

/// Ten times the agents, on the same map.
macro_rules! scale {
    ($name:literal, $plight:ident) => {
        Row {
            name: $name,
            target: 12.0,
            measure: MILLISECONDS,
            outcomes: Outcomes::Differ,
            ours: || ours::agents_in("Tickwright", 10 * AGENTS, Plight::$plight),
            references: &[|| ours::agents_in("Tickwright, 2,000", AGENTS, Plight::$plight)],
        }
    };
}

pub const ROWS: &[Row] = &[
    // Outcome: each entity's tally of its neighbours.
    Row {
        name: "neighbours",
        target: 1.3,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: ours::neighbours,
        references: &[bare_grid::neighbours],
    },
    // Outcome: each path's cost.
    Row {
        name: "path-grid",
        target: 0.2,
        measure: SLOW,
        outcomes: Outcomes::Agree,
        ours: ours::grid_paths,
        references: &[pathfinding::grid_paths],
    },
    // Outcome: the paths' mean length, in centimetres.
    Row {
        name: "path-mesh",
        target: 1.2,
        measure: SLOW,
        outcomes: Outcomes::Agree,
        ours: ours::mesh_paths,
        references: &[polyanya::mesh_paths],
    },
    // Outcome: `chase::outcome`.
    Row {
        name: "crowd",
        target: 1.5,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: ours::chase_rollback,
        references: &[bare_crowd::chase],
    },
    scale!("crowd-scale", Scattered),
    scale!("crowd-scale-heap", InOneSpot),
    scale!("crowd-scale-blocked", CutOff),
];
