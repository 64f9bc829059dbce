//! What one would write by hand, with no library but the hash.

use std::hint::black_box;

use bytemuck::{Pod, cast_slice};
use twox_hash::XxHash3_128;

use crate::harness::Contender;
use crate::workload::{
    self, Checksum, DT, ENTITIES, GRID_SIDE, LAST_TICK, MILLION, REWIND_TICKS, REWOUND_TICK, Vector,
};

pub fn iterate_slices() -> Box<dyn Contender> {
    Box::new(Slices { positions: flat(workload::position), velocities: flat(workload::velocity) })
}

pub fn rollback() -> Box<dyn Contender> {
    // The two arrays lie end to end, so that a tick needs one copy and one hash.
    Rollback::build(
        "arrays, copied and hashed",
        [flat(workload::position), flat(workload::velocity)].concat(),
        |state, _| {
            let (positions, velocities) = state.split_at_mut(3 * ENTITIES);
            step_flat(positions, velocities);
        },
        |state| flat_checksum(&state[..3 * ENTITIES]),
    )
}

pub fn rollback_grid() -> Box<dyn Contender> {
    Rollback::build(
        "a Vec, copied and hashed",
        (0..GRID_SIDE * GRID_SIDE).map(workload::tile).collect(),
        |tiles, tick| workload::grid_edits(tick).for_each(|(index, tile)| tiles[index] = tile),
        |tiles| {
            let mut checksum = Checksum::default();
            tiles.iter().enumerate().for_each(|(index, &tile)| checksum.add_tile(index, tile));
            checksum.finish()
        },
    )
}

pub fn million_steps() -> Box<dyn Contender> {
    let mut steps = Steps {
        positions: (0..MILLION).map(workload::position).collect(),
        velocities: (0..MILLION).map(workload::velocity).collect(),
        rewound: Vec::new(),
    };
    steps.advance(REWOUND_TICK);
    steps.rewound = steps.positions.clone();
    Box::new(steps)
}

fn flat(vector: fn(usize) -> Vector) -> Vec<f32> {
    (0..ENTITIES).flat_map(vector).collect()
}

fn step_flat(positions: &mut [f32], velocities: &[f32]) {
    for (position, velocity) in positions.iter_mut().zip(velocities) {
        *position += velocity * DT;
    }
}

fn flat_checksum(positions: &[f32]) -> u64 {
    let mut checksum = Checksum::default();
    cast_slice(positions).iter().for_each(|position| checksum.add_position(position));
    checksum.finish()
}

struct Slices {
    positions: Vec<f32>,
    velocities: Vec<f32>,
}

impl Contender for Slices {
    fn name(&self) -> &'static str {
        "two flat Vecs"
    }

    fn run(&mut self) {
        step_flat(&mut self.positions, &self.velocities);
    }

    fn outcome(&mut self) -> u64 {
        flat_checksum(&self.positions)
    }
}

/// Copies and hashes the whole state after every tick.
struct Rollback<T> {
    name: &'static str,
    state: Vec<T>,
    /// A ring, indexed by tick.
    snapshots: Vec<Vec<T>>,
    step: fn(&mut [T], u64),
    checksum: fn(&[T]) -> u64,
}

impl<T: Pod> Rollback<T> {
    fn build(
        name: &'static str,
        state: Vec<T>,
        step: fn(&mut [T], u64),
        checksum: fn(&[T]) -> u64,
    ) -> Box<dyn Contender> {
        let snapshots = vec![state.clone(); REWIND_TICKS as usize + 1];
        let mut rollback = Self { name, state, snapshots, step, checksum };
        rollback.advance_from(0);
        Box::new(rollback)
    }

    fn slot(&self, tick: u64) -> usize {
        tick as usize % self.snapshots.len()
    }

    fn advance_from(&mut self, start: u64) {
        for tick in start + 1..=LAST_TICK {
            (self.step)(&mut self.state, tick);
            let slot = self.slot(tick);
            self.snapshots[slot].copy_from_slice(&self.state);
            black_box(XxHash3_128::oneshot(cast_slice(&self.state)));
        }
    }
}

impl<T: Pod> Contender for Rollback<T> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn run(&mut self) {
        let slot = self.slot(REWOUND_TICK);
        self.state.copy_from_slice(&self.snapshots[slot]);
        self.advance_from(REWOUND_TICK);
    }

    fn outcome(&mut self) -> u64 {
        (self.checksum)(&self.state)
    }
}

/// Only the steps of a rollback: going back is not timed, and nothing is saved or hashed.
struct Steps {
    positions: Vec<Vector>,
    velocities: Vec<Vector>,
    rewound: Vec<Vector>,
}

impl Steps {
    fn advance(&mut self, ticks: u64) {
        for _ in 0..ticks {
            // Each tick must be its own pass over memory, as it is in a game.
            for (position, velocity) in
                black_box(&mut self.positions).iter_mut().zip(&self.velocities)
            {
                workload::step(position, velocity);
            }
        }
    }
}

impl Contender for Steps {
    fn name(&self) -> &'static str {
        "8 steps on arrays of structs"
    }

    fn prepare(&mut self) {
        self.positions.copy_from_slice(&self.rewound);
    }

    fn run(&mut self) {
        self.advance(REWIND_TICKS);
    }

    fn outcome(&mut self) -> u64 {
        flat_checksum(self.positions.as_flattened())
    }
}
