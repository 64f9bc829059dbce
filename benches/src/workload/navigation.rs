//! Neighbours, paths and crowds.

use std::path::Path;

use tickwright::math::{DVec2, DVec3, UVec2, Vec2, Vec3};

use super::{DT, ENTITIES, Stream, random};

/// From 0 up to 1. Each use has a range of counters of its own.
fn unit(purpose: u64, counter: usize) -> f64 {
    (random(Stream::Navigation, purpose << 32 | counter as u64) >> 11) as f64 / (1_u64 << 53) as f64
}

fn unit_square(purpose: u64, index: usize) -> DVec2 {
    DVec2::new(unit(purpose, 2 * index), unit(purpose, 2 * index + 1))
}

/// The usual number of entities, which drift about a square.
pub mod drift {
    use super::*;

    pub const RADIUS: f32 = 4.0;
    /// So that about 8 are within the radius.
    pub const SIDE: f32 = 792.0;

    /// Each one's position and velocity.
    pub fn bodies() -> impl Iterator<Item = [Vec2; 2]> {
        let position = |index| unit_square(0, index).as_vec2() * SIDE;
        let velocity = |index| (unit_square(1, index).as_vec2() - 0.5) * 8.0;
        (0..ENTITIES).map(move |index| [position(index), velocity(index)])
    }

    #[inline]
    pub fn step(position: &mut Vec2, velocity: Vec2) {
        *position += velocity * DT;
    }

    /// What a neighbour adds to an entity's tally, in any order.
    #[inline]
    pub fn term(neighbour: Vec2) -> u32 {
        neighbour.x.to_bits()
    }
}

/// Tiles, and paths to find on them.
pub struct Map {
    pub size: UVec2,
    /// Row by row.
    pub is_open: Vec<bool>,
    pub problems: Vec<[UVec2; 2]>,
}

impl Map {
    /// Rooms of 15 by 15 tiles, with a door of two tiles in each wall.
    pub fn rooms(side: u32) -> Self {
        let is_door = |along: u32, wall: u32, purpose| {
            let first = 1 + (unit(purpose, (along / 16 * side + wall) as usize) * 13.0) as u32;
            (first..first + 2).contains(&(along % 16))
        };
        let is_open = |x: u32, y: u32| match (x % 16, y % 16) {
            (0, _) => is_door(y, x, 2),
            (_, 0) => is_door(x, y, 3),
            _ => true,
        };
        let tiles = (0..side * side).map(|index| is_open(index % side, index / side));
        Self { size: UVec2::splat(side), is_open: tiles.collect(), problems: Vec::new() }
    }

    /// Those of `path-grid`: the shared folder's, and 1,000 across at least half of 512 by 512 tiles.
    pub fn with_problems() -> Vec<Self> {
        let mut rooms = Self::rooms(512);
        let ends = (0..).map(|index| [4, 5].map(|purpose| rooms.tile_in_a_room(purpose, index)));
        let is_long = |[from, to]: &[UVec2; 2]| from.chebyshev_distance(*to) >= 256;
        rooms.problems = ends.filter(is_long).take(1000).collect();
        vec![Self::shared(), rooms]
    }

    fn tile_in_a_room(&self, purpose: u64, index: usize) -> UVec2 {
        (unit_square(purpose, index) * self.size.as_dvec2()).as_uvec2() | 1
    }

    fn shared() -> Self {
        let shared = std::env::var_os("TICKWRIGHT_SHARED").unwrap_or("../shared".into());
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(shared).join("paths");
        let read = |name| {
            std::fs::read_to_string(folder.join(name)).expect("the shared folder has `paths`")
        };
        let map = read("arena.map");
        let rows = Vec::from_iter(map.lines().skip(4));
        let problem = |line: &str| {
            let numbers = line.split('\t').skip(4).take(4).map(|own| own.parse().expect("a tile"));
            let numbers = Vec::from_iter(numbers);
            [UVec2::from_slice(&numbers), UVec2::from_slice(&numbers[2..])]
        };
        Self {
            size: UVec2::new(rows[0].len() as u32, rows.len() as u32),
            is_open: rows.concat().bytes().map(|tile| tile == b'.').collect(),
            problems: read("arena.map.scen").lines().skip(1).map(problem).collect(),
        }
    }

    #[inline]
    pub fn is_open_at(&self, x: i32, y: i32) -> bool {
        let is_inside = (x as u32) < self.size.x && (y as u32) < self.size.y;
        is_inside && self.is_open[(y as u32 * self.size.x + x as u32) as usize]
    }
}

/// What a straight step and a diagonal one cost, on both sides.
pub const STEP_COSTS: [u32; 2] = [816, 1154];

/// A floor of 200 m with 1,500 crates on it.
pub mod yard {
    use super::*;

    pub const SIDE: f32 = 200.0;

    /// Each one's middle, size and turn.
    pub fn crates() -> impl Iterator<Item = (DVec3, Vec3, f32)> {
        (0..1500).map(|index| {
            let size = 1.0 + 2.0 * unit_square(7, index).as_vec2();
            (
                place(6, index).with_y(1.0),
                Vec3::new(size.x, 2.0, size.y),
                3.0 * unit(8, index) as f32,
            )
        })
    }

    /// Without end. Not all have a path.
    pub fn problems() -> impl Iterator<Item = [DVec3; 2]> {
        (0..).map(|index| [place(9, index), place(10, index)])
    }

    fn place(purpose: u64, index: usize) -> DVec3 {
        let flat = (unit_square(purpose, index) - 0.5) * f64::from(SIDE);
        DVec3::new(flat.x, 0.0, flat.y)
    }
}

/// Agents that chase four goals through rooms.
pub mod chase {
    use super::*;

    pub const SIDE: u32 = 256;
    pub const AGENTS: usize = 2000;
    pub const GOALS: usize = 4;
    pub const RADIUS: f32 = 0.3;
    pub const SPEED: f32 = 4.0;
    /// The ticks before the first run, in which the agents form streams.
    pub const WARM_UP: u64 = 300;

    pub fn start(map: &Map, index: usize) -> DVec2 {
        map.tile_in_a_room(11, index).as_dvec2() + 0.3 + 0.4 * unit_square(12, index)
    }

    /// Each circles the middle of a room, at 3 tiles a second.
    pub fn goal(nth: usize, tick: u64) -> DVec2 {
        let middle = DVec2::new((nth % 2) as f64, (nth / 2) as f64) * 128.0 + 72.5;
        middle + DVec2::from_angle(tick as f64 * f64::from(DT) * 0.6 + nth as f64) * 5.0
    }

    /// How far the agents are from their goals on average, in whole tiles. Crowds are chaotic, so two
    /// that differ in rounding agree on no more than that.
    pub fn outcome(places: impl Iterator<Item = DVec2>, tick: u64) -> u64 {
        let distances =
            places.enumerate().map(|(index, own)| own.distance(goal(index % GOALS, tick)));
        (distances.sum::<f64>() / AGENTS as f64).round() as u64
    }
}
