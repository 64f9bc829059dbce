//! The level: a floor, fixed boxes, sleeping crates and, away from those, a few balls that are kept
//! rolling. Boxes and crates are cubes of one metre that stand on the floor, whose top is at zero.

use super::Vector;

pub const BOXES: usize = 10_000;
pub const CRATES: usize = 2000;
pub const BALLS: usize = 10;
/// The ticks in which the crates fall asleep, before anything is timed.
pub const SETTLING_TICKS: u64 = 120;
pub const FLOOR_SIZE: Vector = [1000.0, 1.0, 1000.0];
pub const FLOOR_CENTRE: Vector = [0.0, -0.5, 0.0];
pub const BALL_RADIUS: f32 = 0.5;
/// In radians a second, about the origin.
const BALL_TURN_RATE: f32 = 0.2;

/// In rows of a hundred, to the east.
pub fn box_position(index: usize) -> Vector {
    [50.0 + 3.0 * (index % 100) as f32, 0.5, 3.0 * (index / 100) as f32 - 150.0]
}

/// In rows of fifty, to the west.
pub fn crate_position(index: usize) -> Vector {
    [-50.0 - 3.0 * (index % 50) as f32, 0.5, 3.0 * (index / 50) as f32 - 60.0]
}

/// Each has a circle of its own around the origin.
pub fn ball_position(index: usize) -> Vector {
    [5.0 + 2.0 * index as f32, BALL_RADIUS, 0.0]
}

/// The velocity that a ball is given in every tick. It keeps its fall, and friction spins it.
pub fn ball_velocity([x, _, z]: Vector, [_, rise, _]: Vector) -> Vector {
    // The pull inwards makes up for each tick's step along a tangent.
    let pull = BALL_TURN_RATE * BALL_TURN_RATE * super::DT / 2.0;
    [-z * BALL_TURN_RATE - x * pull, rise, x * BALL_TURN_RATE - z * pull]
}
