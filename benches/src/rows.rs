//! Every benchmark: its target, how it is measured, and who takes part.

use crate::harness::{Contender, Figure, Measure, Outcomes, Row};
use crate::ours::{self, Bodies, Job};
use crate::peers::flecs::Storage;
use crate::peers::{
    bare, bare_drawing, bare_flight, bevy_ecs, bevy_ggrs, flecs, hecs, hecs_columns, postcard,
    rapier,
};
use crate::workload::{ENTITIES, Movers, REWIND_TICKS};

// Named for how long the slowest contender takes over a run.
const MICROSECONDS: Measure = Measure::Time { samples: 101, batch: 8 };
const MILLISECONDS: Measure = Measure::Time { samples: 21, batch: 1 };
const SLOW: Measure = Measure::Time { samples: 7, batch: 1 };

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

fn measured(figure: tickwright::Result<Figure>) -> Box<dyn Contender> {
    Box::new(figure.expect("the match is played"))
}

pub const ROWS: &[Row] = &[
    // Outcome: `add_position` of every entity, here and wherever no other is given.
    Row {
        name: "iterate",
        target: 1.1,
        measure: MICROSECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::iterate(Bodies::Fresh(Movers::All)),
        references: &[
            || bevy_ecs::iterate(Movers::All),
            || hecs::iterate(Movers::All),
            || flecs::iterate(Movers::All),
        ],
    },
    Row {
        name: "iterate-slices",
        target: 1.2,
        measure: MICROSECONDS,
        outcomes: Outcomes::Agree,
        ours: ours::iterate_slices,
        references: &[bare::iterate_slices],
    },
    Row {
        name: "iterate-mixed",
        target: 2.5,
        measure: MICROSECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::iterate(Bodies::Fresh(Movers::Half)),
        references: &[
            || bevy_ecs::iterate(Movers::Half),
            || hecs::iterate(Movers::Half),
            || flecs::iterate(Movers::Half),
        ],
    },
    Row {
        name: "iterate-aged",
        target: 3.0,
        measure: MICROSECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::iterate(Bodies::Aged),
        references: &[|| ours::iterate(Bodies::Fresh(Movers::All))],
    },
    // Outcome: the last run's sum of `lookup_term`.
    Row {
        name: "lookup",
        target: 2.0,
        measure: MICROSECONDS,
        outcomes: Outcomes::Agree,
        ours: ours::lookup,
        references: &[bevy_ecs::lookup, hecs::lookup, flecs::lookup],
    },
    // Outcome: spawn once more, then `add_body` of every entity, which shows up any survivor too.
    Row {
        name: "spawn-despawn",
        target: 0.8,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: ours::spawn_despawn,
        references: &[bevy_ecs::spawn_despawn, hecs::spawn_despawn, flecs::spawn_despawn],
    },
    // Outcome: `add_health` of whatever still has health, and again after adding once more.
    Row {
        name: "add-remove",
        target: 0.5,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: ours::add_remove,
        references: &[
            bevy_ecs::add_remove,
            bevy_ecs::add_remove_sparse,
            hecs::add_remove,
            || flecs::add_remove(Storage::Tables),
            || flecs::add_remove(Storage::DontFragment),
        ],
    },
    // Outcome: the last run's sum of `link_term`, plus the
    // number of subjects that are alive and unlinked.
    Row {
        name: "relations",
        target: 0.5,
        measure: SLOW,
        outcomes: Outcomes::Agree,
        ours: ours::relations,
        references: &[
            || flecs::relations(Storage::Tables),
            || flecs::relations(Storage::DontFragment),
        ],
    },
    Row {
        name: "rollback",
        target: 0.01,
        measure: SLOW,
        outcomes: Outcomes::Agree,
        ours: || ours::rollback(Bodies::Fresh(Movers::All)),
        references: &[|| bevy_ggrs::rollback(Movers::All)],
    },
    Row {
        name: "rollback-by-hand",
        target: 1.0,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::rollback(Bodies::Fresh(Movers::All)),
        references: &[bare::rollback],
    },
    Row {
        name: "rollback-aged",
        target: 4.0,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: || ours::rollback(Bodies::Aged),
        references: &[|| ours::rollback(Bodies::Fresh(Movers::All))],
    },
    // Every entity moves as well. Outcome: `add_inventory` of every entity.
    Row {
        name: "rollback-heap",
        target: 0.2,
        measure: SLOW,
        outcomes: Outcomes::Agree,
        ours: ours::rollback_heap,
        references: &[bevy_ggrs::rollback_heap],
    },
    Row {
        name: "rollback-quiet",
        target: 0.0005,
        measure: SLOW,
        outcomes: Outcomes::Agree,
        ours: || ours::rollback(Bodies::Fresh(Movers::Neighbours)),
        references: &[|| bevy_ggrs::rollback(Movers::Neighbours)],
    },
    Row {
        name: "rollback-scattered",
        target: 0.004,
        measure: SLOW,
        outcomes: Outcomes::Agree,
        ours: || ours::rollback(Bodies::Fresh(Movers::EveryHundredth)),
        references: &[|| bevy_ggrs::rollback(Movers::EveryHundredth)],
    },
    Row {
        name: "rollback-million",
        target: 2.5,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: ours::rollback_million,
        references: &[bare::million_steps],
    },
    // Outcome: `add_tile` of every tile.
    Row {
        name: "rollback-grid",
        target: 0.02,
        measure: MILLISECONDS,
        outcomes: Outcomes::Agree,
        ours: ours::rollback_grid,
        references: &[bare::rollback_grid],
    },
    // A run is one step.
    Row {
        name: "memory",
        target: 1.0,
        measure: Measure::Bytes,
        outcomes: Outcomes::Agree,
        ours: || ours::iterate(Bodies::Fresh(Movers::All)),
        references: &[hecs::memory],
    },
    Row {
        name: "memory-history",
        target: 1.1,
        measure: Measure::Bytes,
        outcomes: Outcomes::Agree,
        ours: || ours::memory_with_history("Tickwright", 8),
        references: &[|| ours::memory_with_history("Tickwright, history off", 0)],
    },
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
    scale!("save-scale", Save, SLOW),
    scale!("load-scale", Load, SLOW),
    scale!("diff-scale", Diff, SLOW),
    scale!("save-scale-memory", Save, Measure::PeakBytes),
    scale!("load-scale-memory", Load, Measure::PeakBytes),
    scale!("diff-scale-memory", Diff, Measure::PeakBytes),
];
