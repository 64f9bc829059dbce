//! How the two kinds of character get through what is around them.

use tickwright_core::math;

use super::rapier::parry::bounding_volume::BoundingVolume;
use super::rapier::parry::query::{ShapeCastHit, ShapeCastOptions, ShapeCastStatus};
use super::room::{self, Room};
use super::solver::one_way::{is_from_above, is_one_way};
use super::solver::walker::{GROUND_REACH, MOST_SLIDES, Obstacle, Walker};
use super::{entity_of, rp};
use crate::gait::Gait;
use crate::physics2d::characters::{Character, Footing};
use crate::physics2d::{Platformer, TopDown};

/// Whether a character reports more than the dynamic bodies that it shoves.
pub const REPORTS_SCENERY: bool = true;
/// The least downward part of the normal of a ceiling that ends a jump. It slides along a steeper one.
const CEILING: rp::Real = 0.6;
/// The least cosine between a move and the way into a wall, for it to be head-on.
const HEAD_ON: rp::Real = 0.95;
/// How many distances a slip round a ceiling's corner tries.
const SLIP_STEPS: u8 = 8;

pub fn walk(
    walker: &mut Walker<'_>,
    character: &mut Character,
    wanted: rp::Vector,
    seconds: rp::Real,
) {
    let room = room::make(walker, wanted);
    match character {
        Character::Platformer(own) if room == Room::Buried => own.hold_fast(),
        Character::Platformer(own) => run_and_jump(walker, own, wanted, seconds),
        Character::TopDown(_) if room == Room::Buried => {}
        Character::TopDown(own) => slide(walker, own, wanted),
    }
    character.set_crushed(room != Room::Enough);
}

fn run_and_jump(
    walker: &mut Walker<'_>,
    own: &mut Platformer,
    wanted: rp::Vector,
    seconds: rp::Real,
) {
    if wanted.y > 0.0 {
        miss_ceiling(walker, wanted, own.corner_slip);
    }
    let start = walker.moved;
    let left = walker.walk(wanted);

    let is_held_back = (walker.moved.x - start.x) * wanted.x < 0.99 * wanted.x * wanted.x;
    let is_wall = |obstacle: &Obstacle| {
        obstacle.normal.x * wanted.x < 0.0
            && obstacle.normal.y < walker.level_enough
            // It keeps its speed against a crate, to shove that.
            && !walker.is_dynamic(obstacle.collider)
    };
    let has_hit_wall = is_held_back && walker.bumped.iter().any(is_wall);
    let mut footing = Footing {
        is_grounded: walker.is_grounded,
        has_hit_ceiling: wanted.y > 0.0 && walker.bumped.iter().any(is_ceiling),
        wall: if has_hit_wall { wanted.x.signum() as i8 } else { 0 },
        carried: if has_hit_wall { rp::Vector::ZERO } else { own.carried() },
    };

    // It goes with what it has just landed on too, or it would never catch up with a lift on its way down.
    let reached = if walker.is_grounded { walker.ground_within(GROUND_REACH) } else { None };
    if let Some(ground) = reached.filter(|_| !own.is_grounded()) {
        // A fall can end a little short of the ground, which shows where pixels are large.
        walker.moved += ground.free;
    }
    if let Some(ground) = reached.or(left) {
        let before = walker.moved;
        walker.ride(&ground);
        footing.carried = (walker.moved - before) / seconds;
    }
    own.arrive(footing);
}

fn is_ceiling(obstacle: &Obstacle) -> bool {
    obstacle.normal.y <= -CEILING
}

/// Moves a jump aside, if only the corner of a ceiling is in its way.
fn miss_ceiling(walker: &mut Walker<'_>, wanted: rp::Vector, furthest: rp::Real) {
    let rise = wanted.with_x(0.0);
    if !walker.cast(rise).as_ref().is_some_and(is_ceiling) {
        return;
    }
    let distances = (1..=SLIP_STEPS).map(|step| furthest * f32::from(step) / f32::from(SLIP_STEPS));
    let mut slips = distances.flat_map(|distance| [distance, -distance]).map(|x| rp::Vector::X * x);
    // It is not moved against its run, which would only take it under the ceiling again.
    let helps = |slip: &rp::Vector| slip.x * wanted.x >= 0.0 && gets_past(walker, *slip, rise);
    if let Some(slip) = slips.find(helps) {
        walker.moved += slip;
    }
}

/// Whether there is room to move aside, and then ahead.
fn gets_past(walker: &Walker<'_>, aside: rp::Vector, ahead: rp::Vector) -> bool {
    let mut trial = walker.clone();
    trial.advance(aside).is_none() && trial.cast(ahead).is_none()
}

fn slide(walker: &mut Walker<'_>, own: &mut TopDown, wanted: rp::Vector) {
    let mut rest = wanted;
    for _ in 0..MOST_SLIDES {
        let Some(obstacle) = walker.advance(rest) else { return };
        rest -= obstacle.free;
        walker.bumped.push(obstacle);
        if walker.is_dynamic(obstacle.collider) {
            walker.shoved.push(obstacle);
        } else if let Some(aside) = way_round(walker, &obstacle, wanted, own.corner_slip) {
            walker.advance(aside * math::min(rest.length(), own.corner_slip));
            return;
        }
        own.meet_wall(obstacle.normal);
        rest = rest.reject_from_normalized(obstacle.normal);
        // In a corner, each wall would slide it into the other.
        let is_cornered =
            walker.bumped.iter().any(|wall| rest.dot(wall.normal) < -0.01 * rest.length());
        if is_cornered || rest.length() < 0.001 * wanted.length() {
            return;
        }
    }
}

/// The direction along a wall that was met head-on in which its end is near.
fn way_round(
    walker: &Walker<'_>,
    wall: &Obstacle,
    wanted: rp::Vector,
    furthest: rp::Real,
) -> Option<rp::Vector> {
    if -wall.normal.dot(wanted) < HEAD_ON * wanted.length() {
        return None;
    }
    let along = wall.normal.perp();
    let leads_round = |way: &rp::Vector| {
        // A gap that it only just fits is passed over by a longer slip, so shorter ones are tried too.
        let slips = [1.0, 0.67, 0.33].map(|share| *way * furthest * share);
        way.dot(wanted) >= -0.01 * wanted.length()
            && slips.into_iter().any(|slip| gets_past(walker, slip, wanted))
    };
    [along, -along].into_iter().find(leads_round)
}

/// The first thing in a character's way. Of several as near, it is the one that was spawned first.
pub fn cast(
    around: &rp::QueryPipeline<'_>,
    pose: &rp::Pose,
    direction: rp::Vector,
    shape: &dyn rp::Shape,
    options: ShapeCastOptions,
    gait: Gait,
) -> Option<(rp::ColliderHandle, ShapeCastHit)> {
    let start = shape.compute_aabb(pose);
    let way = start.merged(&start.translated(direction * options.max_time_of_impact));
    let hits = around.intersect_aabb_conservative(way).filter_map(|(handle, other)| {
        let relative = other.position().inv_mul(pose);
        let velocity = other.rotation().inverse() * direction;
        let hit = around.dispatcher.cast_shapes(&relative, velocity, other.shape(), shape, options);
        let mut hit = hit.ok()??.transform1_by(other.position());
        let lands = !gait.drops_through
            && hit.status != ShapeCastStatus::PenetratingOrWithinTargetDist
            && is_from_above(other.rotation(), hit.normal1);
        if !(gait.rides && hit.normal1.y > 0.0) {
            hit.time_of_impact -= room_taken(around, other, &hit, direction);
        }
        (lands || !is_one_way(other)).then_some((handle, hit))
    });
    let entity = |handle: &rp::ColliderHandle| entity_of(around.colliders[*handle].user_data);
    hits.min_by(|(one, first), (other, second)| {
        let by_time = math::total_cmp(first.time_of_impact, second.time_of_impact);
        by_time.then_with(|| entity(one).cmp(&entity(other)))
    })
}

/// How much of the way to a collider that is about to take up itself. Two characters that walk at each
/// other would otherwise both step into the gap between them.
fn room_taken(
    around: &rp::QueryPipeline<'_>,
    other: &rp::Collider,
    hit: &ShapeCastHit,
    direction: rp::Vector,
) -> rp::Real {
    let Some(body) = other.parent().map(|body| &around.bodies[body]) else { return 0.0 };
    let coming = (body.next_position().translation - body.translation()).dot(hit.normal1);
    let approach = -direction.dot(hit.normal1);
    if body.is_kinematic() && coming > 0.0 && approach > 0.0 {
        math::min(coming / approach, hit.time_of_impact)
    } else {
        0.0
    }
}

/// Two surfaces meet at a point, and there is no sliding along that.
pub fn crease(_: rp::Vector, _: rp::Vector) -> Option<rp::Vector> {
    None
}
