//! Getting a character out of what it has been put in, or what has closed on it.
//!
//! Backing out of each collider by itself does for a shallow overlap. From deeper in, the nearest side of one piece of a
//! floor may lead only into the next. So then all that is fixed counts as one solid.

use super::rp;
use super::solver::one_way::is_one_way;
use super::solver::walker::{GROUND_REACH, Walker};

/// An overlap of up to this is shallow.
const SHALLOW: rp::Real = GROUND_REACH;
/// An overlap of more than this, with what it cannot back out of, crushes it.
const CRUSHING: rp::Real = 0.05;
/// A way out is looked for at so many distances for each of the character's own lengths, and up to so many of those.
const TRIES_A_LENGTH: u8 = 16;
const MOST_LENGTHS: u8 = 4;
/// Of two that are as near, the earlier is taken.
const WAYS_OUT: [[rp::Real; 2]; 8] = [
    [0.0, 1.0],
    [1.0, 0.0],
    [-1.0, 0.0],
    [0.0, -1.0],
    [1.0, 1.0],
    [-1.0, 1.0],
    [1.0, -1.0],
    [-1.0, -1.0],
];

/// How a character is left.
#[derive(Clone, Copy, PartialEq)]
pub enum Room {
    Enough,
    /// A platform presses it against something.
    Pressed,
    /// It is in what is fixed, with no way out nearby.
    Buried,
}

pub fn make(walker: &mut Walker<'_>, wanted: rp::Vector) -> Room {
    let start = walker.moved;
    if walker.back_out(wanted, |_| true) <= SHALLOW {
        return Room::Enough;
    }
    walker.moved = start;
    let bodies = walker.around.bodies;
    let body_of = |collider: &rp::Collider| collider.parent().map(|body| &bodies[body]);
    let is_fixed = |collider: &rp::Collider| body_of(collider).is_none_or(rp::RigidBody::is_fixed);

    // What is fixed comes last, so nothing presses it into that.
    walker.back_out(wanted, |other| !is_fixed(other));
    if is_sunk(walker, SHALLOW, is_fixed) {
        let Some(way_out) = way_out(walker, is_fixed) else {
            walker.moved = start;
            return Room::Buried;
        };
        walker.moved += way_out;
        walker.back_out(wanted, is_fixed);
        // It has gone a little further than it had to.
        walker.advance(-way_out.with_y(0.0));
        walker.advance(-way_out.with_x(0.0));
    } else {
        walker.back_out(wanted, is_fixed);
    }
    let is_platform =
        |other: &rp::Collider| !is_fixed(other) && !body_of(other).is_some_and(walker.is_character);
    if is_sunk(walker, CRUSHING, is_platform) { Room::Pressed } else { Room::Enough }
}

/// The shortest move along one of the [`WAYS_OUT`] that takes it out of all the colliders which pass a test.
fn way_out(walker: &Walker<'_>, counts: impl Fn(&rp::Collider) -> bool) -> Option<rp::Vector> {
    let stride = walker.bounds().extents().max_element() / f32::from(TRIES_A_LENGTH);
    let distances = (1..=TRIES_A_LENGTH * MOST_LENGTHS).map(|nth| f32::from(nth) * stride);
    let mut moves =
        distances.flat_map(|distance| WAYS_OUT.map(|way| rp::Vector::from(way) * distance));
    moves.find(|way| {
        let mut trial = walker.clone();
        trial.moved += *way;
        !is_sunk(&trial, SHALLOW, &counts)
    })
}

/// Whether it is deeper than this in a collider that stops it from every side, and passes a test.
fn is_sunk(walker: &Walker<'_>, depth: rp::Real, counts: impl Fn(&rp::Collider) -> bool) -> bool {
    walker.around.intersect_aabb_conservative(walker.bounds()).any(|(handle, other)| {
        !is_one_way(other)
            && !walker.is_dynamic(handle)
            && counts(other)
            && walker.contact_with(other).is_some_and(|contact| -contact.dist > depth)
    })
}
