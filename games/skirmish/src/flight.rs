//! How ships move.

use tickwright::prelude::*;

use crate::gunnery::Targeting;
use crate::hangar::Flying;
use crate::ships::{Design, Model, Position, Velocity};

/// The share of its range at which a ship circles its target.
const CIRCLING_DISTANCE: f32 = 0.6;

/// What a ship has been told to do.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub enum Course {
    /// Stay, but fight whatever comes near.
    #[default]
    Hold,
    /// Go there, stopping to fight on the way.
    Advance(Vec2),
    /// Go there whatever happens, shooting in passing.
    Move(Vec2),
}

/// Turns each ship towards its goal, or into a circle round its target.
pub fn steer(
    mut ships: Query<(&Model, &Position, &mut Velocity, &Course, Option<Pair<&Targeting>>), Flying>,
    positions: Query<&Position>,
    designs: &Table<Design>,
    tick: Tick,
) {
    ships.par_each(|ship, (model, &Position(here), Velocity(velocity), course, target)| {
        let design = &designs[model.0];
        let wanted = match (*course, target.and_then(|target| positions.get(target.object))) {
            (Course::Move(goal), _) | (Course::Advance(goal), None) => goal - here,
            (_, Some(&Position(enemy))) => {
                circle(enemy - here, design, ship.number().is_multiple_of(2))
            }
            (Course::Hold, None) => Vec2::ZERO,
        };
        let wanted = wanted.clamp_length_max(design.speed);
        *velocity += (wanted - *velocity).clamp_length_max(design.thrust * tick.seconds());
    });
}

/// The velocity that closes to fighting distance, and then goes round.
fn circle(to_enemy: Vec2, design: &Design, clockwise: bool) -> Vec2 {
    let (inward, distance) = to_enemy.normalize_and_length();
    let around = if clockwise { inward.perp() } else { -inward.perp() };
    inward * (distance - design.range * CIRCLING_DISTANCE) + around * (design.speed / 2.0)
}

/// Moves every ship by its velocity. That of a docked one is zero.
pub fn coast(mut ships: Query<(&mut Position, &Velocity)>, tick: Tick) {
    ships.each_slice(|_, (positions, velocities)| {
        for (position, velocity) in positions.iter_mut().zip(velocities) {
            position.0 += velocity.0 * tick.seconds();
        }
    });
}
