//! The mixed world: props and units that last, and the shots that the units fire at them.
//!
//! A tick has three steps. Whatever has a velocity moves. Each shot ages, and at the end of its life
//! hits its target and is despawned. Each gun cools down, and then fires. Hits only add and subtract
//! whole numbers, so their order does not matter.

use bytemuck::{bytes_of, cast_slice};

use super::{Checksum, Stream, Vector, random};

/// How many entities last.
pub const LARGE: usize = 70_000;
pub const SMALL: usize = 1_400;
/// The ticks that have run before anything is timed.
pub const AGE_TICKS: u64 = 3_000;

pub const HEALTH: u32 = 1_000_000;
pub const SHOT_VELOCITY: Vector = [30.0, 0.5, -20.0];
pub const SHOT_LIFE_TICKS: u32 = 60;
const RELOAD_TICKS: u32 = 40;

/// 64 bytes.
pub type Stats = [f32; 16];
pub const STATS: Stats = [1.0; 16];

/// The gun that a lasting entity starts with.
pub struct Armament {
    /// The index of another lasting entity.
    pub target: usize,
    pub cooldown_ticks: u32,
}

/// The gun of one of `count` lasting entities, if it is among the two in seven that move and have one.
pub fn armament(index: usize, count: usize) -> Option<Armament> {
    let index = index as u64;
    if random(Stream::Armed, index) % 7 >= 2 {
        return None;
    }
    let target = random(Stream::Targets, index) as usize % count;
    let cooldown_ticks = 1 + random(Stream::Cooldowns, index) as u32 % RELOAD_TICKS;
    Some(Armament { target, cooldown_ticks })
}

/// Says whether the gun fires in this tick.
#[inline]
pub fn cool_down(cooldown_ticks: &mut u32) -> bool {
    *cooldown_ticks -= 1;
    let fires = *cooldown_ticks == 0;
    if fires {
        *cooldown_ticks = RELOAD_TICKS;
    }
    fires
}

/// Says whether the shot hits in this tick.
#[inline]
pub fn age(life_ticks: &mut u32) -> bool {
    *life_ticks -= 1;
    *life_ticks == 0
}

#[inline]
pub fn hit(health: &mut u32, stats: &mut Stats) {
    *health -= 1;
    stats[*health as usize % 16] += 1.0;
}

impl Checksum {
    pub fn add_lasting(&mut self, position: &Vector, health: u32, stats: &Stats) {
        self.add(&[bytes_of(position), bytes_of(&health), cast_slice(stats)]);
    }
}
