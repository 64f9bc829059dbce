//! The work of `net-server`: bodies that cross a square, the first of which are players' eyes.

use std::time::Duration;

use super::{Stream, Vector, random};

pub const CLIENTS: usize = 1000;
pub const BODIES: usize = 20_000;
pub const TICKS_PER_SECOND: u32 = 20;
/// The side of the square, and a distance within which there are about 100 bodies.
pub const SIDE: f32 = 1414.0;
pub const SIGHT: f64 = 55.5;
/// What is in view stays so up to this many times as far away.
pub const HYSTERESIS: f64 = 1.1;
/// The ticks that are run, of which the first few are not timed.
pub const TICKS: usize = 25;
const WARM_UP_TICKS: usize = 4;

/// A body's position and velocity at the start.
pub fn body(index: usize) -> (Vector, Vector) {
    let draw = |part: usize, low: f32, high: f32| {
        let word = random(Stream::Realm, (4 * index + part) as u64) as u16;
        low + (high - low) * f32::from(word) / 65_536.0
    };
    ([draw(0, 0.0, SIDE), draw(1, 0.0, SIDE), 0.0], [draw(2, -5.0, 5.0), draw(3, -5.0, 5.0), 0.0])
}

#[inline]
pub fn step(position: &mut Vector, velocity: &Vector) {
    for (place, speed) in position.iter_mut().zip(velocity) {
        *place = (*place + speed / TICKS_PER_SECOND as f32).rem_euclid(SIDE);
    }
}

/// The median of the ticks' times, in nanoseconds.
pub fn median(mut times: Vec<Duration>) -> f64 {
    let timed = &mut times[WARM_UP_TICKS..];
    timed.sort_unstable();
    timed[timed.len() / 2].as_nanos() as f64
}
