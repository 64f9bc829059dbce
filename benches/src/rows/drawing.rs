//! Preparing a frame.

use super::{MICROSECONDS, MILLISECONDS};
use crate::harness::{Outcomes, Row};
use crate::ours;
use crate::peers::bare_drawing;

pub const ROWS: &[Row] = &[
    // Outcome: `swarm::checksum` of the instances.
    Row {
        name: "draw-prepare",
        target: 3.0,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::draw_prepare(false),
        references: &[bare_drawing::draw_prepare],
    },
    Row {
        name: "draw-prepare-crowd",
        target: 3.0,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::draw_prepare(true),
        references: &[bare_drawing::draw_prepare],
    },
    // Outcome: how many tiles are in view.
    Row {
        name: "draw-tiles",
        target: 1.5,
        measure: MICROSECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::draw_tiles("Tickwright, 2048 by 2048", 2048),
        references: &[|| ours::draw_tiles("Tickwright, 64 by 64", 64)],
    },
];
