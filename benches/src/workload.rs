//! The work that every contender does, defined once so that their outcomes can be compared.
//!
//! Entities are known by their index in spawn order. A new world is at tick 0, and running tick `t`
//! takes it from `t - 1` to `t`.

pub mod caves;
pub mod level;
pub mod mixed;
pub mod navigation;
pub mod realm;

use bytemuck::{bytes_of, cast_slice};
use twox_hash::XxHash3_64;

pub type Vector = [f32; 3];

pub const ENTITIES: usize = 100_000;
/// The entities of `rollback-million`.
pub const MILLION: usize = 1_000_000;
/// The objects of `relations`. Its subjects are the usual entities.
pub const OBJECTS: usize = 10_000;
pub const GRID_SIDE: usize = 2048;
pub const DT: f32 = 1.0 / 60.0;

/// The entities of `net-state-bytes`, and how many of them move.
pub const VISIBLE: usize = 10_000;
pub const MOVERS: usize = 100;
/// The ticks before traffic is counted, and those for which it is.
pub const SETTLING_TICKS: u64 = 120;
pub const UPDATES: u64 = 600;

/// A rollback contender is built at this tick, and each run ends on it again.
pub const LAST_TICK: u64 = 16;
pub const REWIND_TICKS: u64 = 8;
/// The tick that a rollback run rewinds to.
pub const REWOUND_TICK: u64 = LAST_TICK - REWIND_TICKS;

/// No two entities start at the same position, so a checksum can tell them apart.
pub fn position(index: usize) -> Vector {
    [index % 100, index / 100 % 100, index / 10_000].map(|coordinate| coordinate as f32)
}

/// No part is zero, so every step changes every coordinate.
pub fn velocity(index: usize) -> Vector {
    [1.0 + (index % 7) as f32, -0.5 - (index % 11) as f32, 0.25 + (index % 13) as f32]
}

#[inline]
pub fn step(position: &mut Vector, velocity: &Vector) {
    *position = [
        position[0] + velocity[0] * DT,
        position[1] + velocity[1] * DT,
        position[2] + velocity[2] * DT,
    ];
}

/// Which entities have a velocity. The others have only a position.
#[derive(Clone, Copy)]
pub enum Movers {
    All,
    /// A seeded random half, for `iterate-mixed`.
    Half,
    /// 1,000 in a row, for `rollback-quiet` and `memory-history`.
    Neighbours,
    /// For `rollback-scattered`.
    EveryHundredth,
}

impl Movers {
    pub fn includes(self, index: usize) -> bool {
        match self {
            Self::All => true,
            Self::Half => random(Stream::Half, index as u64).is_multiple_of(2),
            Self::Neighbours => (50_000..51_000).contains(&index),
            Self::EveryHundredth => index.is_multiple_of(100),
        }
    }

    /// The position and velocity of every entity, in spawn order.
    pub fn bodies(self) -> impl Iterator<Item = (Vector, Option<Vector>)> {
        (0..ENTITIES).map(move |i| (position(i), self.includes(i).then(|| velocity(i))))
    }
}

/// In the aged world each entity is one of a hundred spawned in a row. This says which.
pub fn survivor(index: usize) -> u64 {
    random(Stream::Survivors, index as u64) % 100
}

/// Every index once, shuffled. Contenders turn it into a list of handles before timing starts.
pub fn lookup_order() -> Vec<usize> {
    let mut order: Vec<usize> = (0..ENTITIES).collect();
    order.sort_by_cached_key(|&index| random(Stream::Lookup, index as u64));
    order
}

/// What `lookup` adds up for each position: all of it is read, at almost no cost.
#[inline]
pub fn lookup_term(position: &Vector) -> u64 {
    position.iter().map(|coordinate| u64::from(coordinate.to_bits())).sum()
}

/// The component that `add-remove` adds.
pub fn health(index: usize) -> u32 {
    index as u32
}

/// The object that a subject links to, and the data on the link. Each object gets ten subjects.
pub fn link(subject: usize) -> (usize, u32) {
    (subject * 7919 % OBJECTS, subject as u32)
}

/// What `relations` adds up for each link that it finds under an object.
#[inline]
pub fn link_term(object: usize, data: u32) -> u64 {
    (object as u64 + 1) * u64::from(data)
}

/// The items and the label that an entity of `rollback-heap` starts with.
pub fn inventory(index: usize) -> (Vec<u32>, String) {
    ((0..8).map(|slot| index as u32 + slot).collect(), format!("entity {index:06}"))
}

/// Whether an entity's inventory is edited on every tick. Contenders mark these with a tag.
pub fn is_edited(index: usize) -> bool {
    index.is_multiple_of(10)
}

/// Changes both allocations and leaves their lengths alone.
#[inline]
pub fn edit_inventory(items: &mut [u32], label: &mut String, tick: u64) {
    items[tick as usize % items.len()] += tick as u32;
    label.pop();
    label.push(char::from(b'a' + (tick % 26) as u8));
}

/// The tile that the grid starts with. Tiles are indexed by `y * GRID_SIDE + x`.
pub fn tile(index: usize) -> u16 {
    (random(Stream::Tiles, index as u64) % 16) as u16
}

/// The index and new value of each tile that a tick sets.
pub fn grid_edits(tick: u64) -> impl Iterator<Item = (usize, u16)> {
    const EDITS: u64 = 20;
    (0..EDITS).map(move |edit| {
        let bits = random(Stream::Edits, tick * EDITS + edit);
        (bits as usize % (GRID_SIDE * GRID_SIDE), (bits >> 48) as u16)
    })
}

/// A sum of hashes, so the order of additions does not matter.
#[derive(Default)]
pub struct Checksum(u64);

impl Checksum {
    pub fn add_position(&mut self, position: &Vector) {
        self.add(&[bytes_of(position)]);
    }

    pub fn add_body(&mut self, position: &Vector, velocity: &Vector) {
        self.add(&[bytes_of(position), bytes_of(velocity)]);
    }

    pub fn add_health(&mut self, position: &Vector, health: u32) {
        self.add(&[bytes_of(position), bytes_of(&health)]);
    }

    pub fn add_inventory(&mut self, position: &Vector, items: &[u32], label: &str) {
        self.add(&[bytes_of(position), cast_slice(items), label.as_bytes()]);
    }

    pub fn add_tile(&mut self, index: usize, tile: u16) {
        self.add(&[bytes_of(&index), bytes_of(&tile)]);
    }

    pub fn add_count(&mut self, index: usize, count: u64) {
        self.add(&[bytes_of(&index), bytes_of(&count)]);
    }

    pub fn finish(self) -> u64 {
        self.0
    }

    fn add(&mut self, parts: &[&[u8]]) {
        let hash = parts.iter().fold(0, |seed, part| XxHash3_64::oneshot_with_seed(seed, part));
        self.0 = self.0.wrapping_add(hash);
    }
}

enum Stream {
    Half,
    Lookup,
    Tiles,
    Edits,
    Survivors,
    Armed,
    Targets,
    Cooldowns,
    Realm,
    Navigation,
}

fn random(stream: Stream, counter: u64) -> u64 {
    XxHash3_64::oneshot_with_seed(stream as u64, &counter.to_le_bytes())
}

/// The cubes of [`heap`] in many small heaps, each on a table of its own that keeps it awake.
pub mod heaps {
    use super::{Vector, heap};

    pub const HEAPS: usize = 20;
    /// From one table's middle to the next.
    pub const APART: f32 = 60.0;
    pub const TABLE_SIZE: Vector = [30.0, 1.0, 30.0];
    /// As many as a client's match has run before it is timed.
    pub const FALLING_TICKS: u64 = 220;

    pub fn table(nth: usize) -> Vector {
        [(nth % 5) as f32 * APART, 0.0, (nth / 5) as f32 * APART]
    }

    /// Each heap has layers of four by four, each shifted so that it lands on the gaps of the one below.
    pub fn position(index: usize) -> Vector {
        let cubes_a_heap = heap::CUBES / HEAPS;
        let [table_x, _, table_z] = table(index / cubes_a_heap);
        let nth = index % cubes_a_heap;
        let [x, z, layer] = [nth % 4, nth / 4 % 4, nth / 16].map(|place| place as f32);
        let shift = 0.3 * (nth / 16 % 3) as f32 - 2.0;
        [table_x + 1.25 * x + shift, 1.25 * (layer + 1.0), table_z + 1.25 * z + shift]
    }
}

/// The physics rows: cubes of one metre that tumble into a heap on a turntable, which keeps every
/// one of them awake.
pub mod heap {
    use super::Vector;

    pub const CUBES: usize = 1000;
    /// The ticks in which the cubes fall and meet, before anything is timed.
    pub const FALLING_TICKS: u64 = 90;
    pub const TABLE_SIZE: Vector = [200.0, 1.0, 200.0];
    /// In radians a second.
    pub const TABLE_SPIN: f32 = 0.1;

    /// Ten layers of ten by ten, each shifted so that it lands on the gaps of the one below.
    pub fn position(index: usize) -> Vector {
        let [x, z, layer] = [index % 10, index / 10 % 10, index / 100].map(|place| place as f32);
        let shift = 0.3 * (index / 100 % 3) as f32 - 6.0;
        [1.25 * x + shift, 1.25 * (layer + 1.0), 1.25 * z + shift]
    }
}

/// Things to draw, all of them moving, turning and in view.
pub mod swarm {
    use tickwright::math::{self, DVec3, Quat, Transform};

    /// The camera, which looks along -Z.
    pub const EYE: DVec3 = DVec3::new(0.0, 0.0, 1000.0);
    pub const FRACTION: f64 = 0.5;

    pub fn start() -> impl Iterator<Item = Transform> {
        (0..super::ENTITIES as u32).map(|nth| Transform {
            rotation: Quat::from_rotation_x(nth as f32),
            ..Transform::at(DVec3::new((nth % 400).into(), (nth / 400).into(), 0.0))
        })
    }

    pub fn step(own: &mut Transform) {
        own.translation.z -= 0.1;
        own.rotation *= Quat::from_xyzw(0.0, 0.016, 0.0, 0.999_872);
    }

    /// Of instances that each start with three rows of a matrix. Places are taken exactly, and axes
    /// in sum, since those may be rounded at another step.
    pub fn checksum(instances: &[[f32; 14]]) -> u64 {
        let places = instances.iter().flat_map(|own| [own[3], own[7], own[11]]);
        let axes =
            instances.iter().flat_map(|own| [0, 1, 2, 4, 5, 6, 8, 9, 10].map(|nth| own[nth].abs()));
        places.map(|own| u64::from(math::to_bits(own))).sum::<u64>()
            + axes.map(f64::from).sum::<f64>() as u64
    }
}

/// Ships around the Earth, each as a position and a velocity.
pub mod orbits {
    use tickwright::math::{self, DVec3};

    pub const GRAVITY: f64 = 3.986004418e14;
    pub const BURNING: usize = 1000;
    pub const THROTTLE: f64 = 0.1;
    /// Slight, so that they stay above the air and spin slowly for as long as a row runs.
    pub const TURN: DVec3 = DVec3::new(0.002, 0.001, -0.001);

    /// An ellipse, from its periapsis, in a plane that is tilted by up to a radian.
    fn ellipse(index: usize, lowest: f64, highest: f64) -> [DVec3; 2] {
        let share = |salt: f64| (index as f64 * salt).fract();
        let (around, tilt) = (
            std::f64::consts::TAU * share(0.618_033_988_7),
            share(0.414_213_562_4) * share(0.732_050_807_6),
        );
        let out = DVec3::new(math::cos(around), math::sin(around), 0.0);
        let along = DVec3::Z.cross(out) * math::cos(tilt) + DVec3::Z * math::sin(tilt);
        [out * lowest, along * (2.0 * GRAVITY * highest / (lowest * (lowest + highest))).sqrt()]
    }

    pub fn low(index: usize) -> [DVec3; 2] {
        let lowest = 8e6 + 1e3 * (index % 997) as f64;
        ellipse(index, lowest, lowest + 3e4 * (index % 1009) as f64)
    }

    /// Every tenth goes beyond the Moon.
    pub fn mixed(index: usize) -> [DVec3; 2] {
        if index.is_multiple_of(10) {
            ellipse(index, 8e6, 4.1e8 + 2e4 * index as f64)
        } else {
            low(index)
        }
    }
}
