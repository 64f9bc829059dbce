//! Iterating, looking up, spawning and relating.

use super::{MICROSECONDS, MILLISECONDS, SLOW};
use crate::harness::{Outcomes, Row};
use crate::ours::{self, Bodies};
use crate::peers::flecs::Storage;
use crate::peers::{bare, bevy_ecs, flecs, hecs};
use crate::workload::Movers;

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
];
