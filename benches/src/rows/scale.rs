//! How saving, loading and comparing grow with the world.

use super::SLOW;
use crate::harness::{Measure, Outcomes, Row};
use crate::ours::{self, Bodies, Job};
use crate::workload::Movers;

/// A job on a world of ten times the size. In step with the world is 10, and caches take some more.
macro_rules! scale {
    ($name:literal, $job:ident, $measure:expr) => {
        Row {
            name: $name,
            target: 12.0,
            measure: $measure,
            outcomes: Outcomes::Differ,
            ours: || ours::file_job("Tickwright", Job::$job, Bodies::Million),
            references: &[|| {
                ours::file_job("Tickwright, 100,000", Job::$job, Bodies::Fresh(Movers::All))
            }],
        }
    };
}

pub const ROWS: &[Row] = &[
    scale!("save-scale", Save, SLOW),
    scale!("load-scale", Load, SLOW),
    scale!("diff-scale", Diff, SLOW),
    scale!("save-scale-memory", Save, Measure::PeakBytes),
    scale!("load-scale-memory", Load, Measure::PeakBytes),
    scale!("diff-scale-memory", Diff, Measure::PeakBytes),
];
