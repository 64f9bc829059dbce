//! What a predicting client spends on a frame.

use crate::harness::{Outcomes, Row};
use crate::ours::{self, FRAMES, Prediction, Scenery};
use crate::peers::rapier;

pub const ROWS: &[Row] = &[
    Row {
        name: "predict-level",
        target: 2.0,
        measure: FRAMES,
        outcomes: Outcomes::Differ,
        ours: || ours::predict_level(Scenery::BoxesAndCrates),
        references: &[|| ours::predict_level(Scenery::Nothing)],
    },
    Row {
        name: "predict-horde",
        target: 1.3,
        measure: FRAMES,
        outcomes: Outcomes::Differ,
        ours: || ours::predict_horde(Prediction::Hero),
        references: &[|| ours::predict_horde(Prediction::Nothing)],
    },
    Row {
        name: "predict-region",
        target: 2.5,
        measure: FRAMES,
        outcomes: Outcomes::Differ,
        ours: ours::predict_region,
        references: &[rapier::heaps],
    },
];
