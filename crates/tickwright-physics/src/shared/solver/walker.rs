//! Sliding one character's shape through what is around it.
//!
//! Rapier has a controller, but it now and then loses a whole tick's move on level ground, and takes
//! a cliff for something to stand on.

use tickwright_core::math;

use super::one_way::{is_from_above, is_one_way};
use super::rapier::parry::bounding_volume::BoundingVolume;
use super::rapier::parry::query::{Contact, ShapeCastOptions};
use super::specifics::walking;
use super::stand_ins::is_loose;
use super::{real, rp};
use crate::gait::Gait;

/// The gap that a character keeps from everything, in metres. It is what lets a cast along a surface
/// miss that surface.
pub const SKIN: rp::Real = 0.01;
/// A cast goes this much further than the move, to find a surface before the move is within its skin.
const LOOK_AHEAD: rp::Real = 0.2;
/// How far above the ground a character still stands on it.
pub const GROUND_REACH: rp::Real = 0.02;
/// How many surfaces one move slides along.
pub const MOST_SLIDES: usize = 4;
/// How many surfaces a fall slides along. A round pit takes a few to find its opposite sides.
const MOST_FALL_SLIDES: usize = 8;
const UP: rp::Vector = rp::Vector::Y;

/// What a move ran into.
#[derive(Clone, Copy)]
pub struct Obstacle {
    pub collider: rp::ColliderHandle,
    pub point: rp::Vector,
    /// Out of the obstacle.
    pub normal: rp::Vector,
    /// The part of the move that there was room for.
    pub free: rp::Vector,
}

/// What ended a fall.
#[derive(PartialEq)]
enum Landing {
    None,
    Ground,
    /// Slopes that are each too steep to stand on, but leave no steep way down between them.
    Wedged,
}

#[derive(Clone)]
pub struct Walker<'a> {
    pub around: rp::QueryPipeline<'a>,
    pub is_character: &'a dyn Fn(&rp::RigidBody) -> bool,
    shape: &'a dyn rp::Shape,
    start: rp::Pose,
    step_height: rp::Real,
    /// The least upward part of the normal of what it can stand on.
    pub level_enough: rp::Real,
    gait: Gait,
    /// How far it has come. This is kept apart from `start` so as not to be rounded by a far place.
    pub moved: rp::Vector,
    pub is_grounded: bool,
    /// The dynamic bodies that were in its way.
    pub shoved: Vec<Obstacle>,
    /// All that has turned it aside or stopped it, where characters report that.
    pub bumped: Vec<Obstacle>,
}

impl<'a> Walker<'a> {
    pub fn new(
        around: rp::QueryPipeline<'a>,
        is_character: &'a dyn Fn(&rp::RigidBody) -> bool,
        own: &'a rp::Collider,
        gait: Gait,
    ) -> Self {
        Self {
            around,
            is_character,
            shape: own.shape(),
            start: *own.position(),
            step_height: real(gait.step_height.into()),
            level_enough: math::max(real(math::cos(gait.max_slope).into()), 0.01) - 1e-3,
            gait,
            moved: rp::Vector::ZERO,
            is_grounded: false,
            shoved: Vec::new(),
            bumped: Vec::new(),
        }
    }

    /// Goes across, and then up or down or along the ground. Gives the ground that it set off from.
    pub fn walk(&mut self, wanted: rp::Vector) -> Option<Obstacle> {
        let ground = self.ground_within(GROUND_REACH);
        let stands = ground.is_some() && wanted.y <= 0.0;
        self.go_across(wanted.with_y(0.0), stands);
        if stands && self.moved == rp::Vector::ZERO {
            // Not even a rounding error moves one who stands still, so that it can sleep.
            self.is_grounded = true;
        } else if stands && let Some(below) = self.ground_within(self.step_height + GROUND_REACH) {
            self.moved += below.free;
            self.is_grounded = true;
        } else {
            self.is_grounded = self.go_up_or_down(wanted.y) != Landing::None;
        }
        ground
    }

    /// Gets clear of whatever has moved into it and passes a test, one at a time. A dynamic body is the one to give way.
    /// It gives how deep it was in any.
    pub fn back_out(
        &mut self,
        wanted: rp::Vector,
        counts: impl Fn(&rp::Collider) -> bool,
    ) -> rp::Real {
        let around = self.around;
        let mut deepest = 0.0;
        for (handle, other) in around.intersect_aabb_conservative(self.bounds().loosened(SKIN)) {
            if !self.is_dynamic(handle)
                && counts(other)
                && let Some(contact) = self.contact_with(other)
                && contact.dist < SKIN / 2.0
                && !self.has_backed_out(handle, &contact)
                && (!is_one_way(other) || self.is_lifted(handle, &contact, wanted))
            {
                self.moved += other.rotation() * contact.normal1 * (SKIN - contact.dist);
                deepest = math::max(deepest, -contact.dist);
            }
        }
        deepest
    }

    /// Whether a collider is that of another character, which has just left it by the way that it would take itself.
    /// Two that are in one place find the same way out, and would take it together in every tick.
    fn has_backed_out(&self, handle: rp::ColliderHandle, contact: &Contact) -> bool {
        let Some(body) = self.body(handle).filter(|body| (self.is_character)(body)) else {
            return false;
        };
        let way_out = self.around.colliders[handle].rotation() * contact.normal1;
        let gone = (body.next_position().translation - body.translation()).dot(way_out);
        -contact.dist > GROUND_REACH && gone >= -contact.dist
    }

    /// There is one if it is within its skin of the other. It is in the other's frame.
    pub fn contact_with(&self, other: &rp::Collider) -> Option<Contact> {
        let pose = other.position().inv_mul(&self.pose());
        self.around.dispatcher.contact(&pose, other.shape(), self.shape, SKIN).ok()?
    }

    /// Whether a one-way collider that it overlaps has come up under its feet, and is not one that it is
    /// passing through.
    fn is_lifted(&self, handle: rp::ColliderHandle, contact: &Contact, wanted: rp::Vector) -> bool {
        let platform = &self.around.colliders[handle];
        let normal = platform.rotation() * contact.normal1;
        let carried = self.carried_by(handle, platform.position() * contact.point1);
        let rise = math::max(carried.unwrap_or_default().dot(normal), 0.0);
        !self.gait.drops_through
            && is_from_above(platform.rotation(), normal)
            && wanted.y <= rise
            && -contact.dist <= rise + GROUND_REACH
    }

    fn go_across(&mut self, wanted: rp::Vector, stands: bool) {
        let mut rest = wanted;
        for _ in 0..MOST_SLIDES {
            let Some(obstacle) = self.advance(rest) else { return };
            rest -= obstacle.free;
            if obstacle.normal.y >= self.level_enough {
                rest.y = -rest.with_y(0.0).dot(obstacle.normal) / obstacle.normal.y;
                continue;
            }
            if self.is_dynamic(obstacle.collider) {
                self.shoved.push(obstacle);
            } else if stands && self.step_up(rest.with_y(0.0)) {
                return;
            }
            self.note_bump(obstacle);
            // What is too steep counts as upright, or sliding along it would climb it.
            let wall = obstacle.normal.with_y(0.0).normalize_or_zero();
            rest = rest.with_y(0.0).reject_from_normalized(wall);
            if rest.dot(wanted) <= 0.0 {
                return;
            }
        }
    }

    fn note_bump(&mut self, obstacle: Obstacle) {
        if walking::REPORTS_SCENERY {
            self.bumped.push(obstacle);
        }
    }

    /// Goes up, across and down, and keeps that if it ends on a step that is low enough.
    fn step_up(&mut self, across: rp::Vector) -> bool {
        let before = self.moved;
        let highest = self.feet() + self.step_height;
        self.advance(UP * self.step_height);
        let is_blocked = self.advance(across).is_some_and(|wall| wall.free.length() < SKIN / 10.0);
        match self.ground_within(self.step_height + GROUND_REACH) {
            Some(step) if !is_blocked && step.point.y <= highest => {
                self.moved += step.free;
                true
            }
            _ => {
                self.moved = before;
                false
            }
        }
    }

    fn go_up_or_down(&mut self, rise: rp::Real) -> Landing {
        let is_falling = rise < 0.0;
        let way = if is_falling { -UP } else { UP };
        let mut distance = rise.abs();
        let mut slide = way;
        let mut normals = Vec::new();
        for _ in 0..MOST_FALL_SLIDES {
            let Some(obstacle) = self.advance(slide * distance) else { break };
            self.note_bump(obstacle);
            if is_falling && self.is_ground(&obstacle, self.feet()) {
                return Landing::Ground;
            }
            distance -= obstacle.free.length() / slide.length();
            normals.push(obstacle.normal);
            slide = slide_along(way, &normals);
            // The length of a slide is the sine of its slope.
            let is_gentle = 1.0 - slide.length_squared() >= self.level_enough * self.level_enough;
            if is_falling && normals.len() > 1 && is_gentle {
                return Landing::Wedged;
            }
        }
        Landing::None
    }

    /// Goes with a kinematic body that it stands on, which has been told where to be after this step.
    pub fn ride(&mut self, ground: &Obstacle) {
        let Some(carried) = self.carried_by(ground.collider, ground.point) else { return };
        self.around.filter.exclude_collider = Some(ground.collider);
        self.advance(carried);
    }

    /// How far a point of a collider is to go in this tick, if that is part of a kinematic body that moves.
    fn carried_by(&self, collider: rp::ColliderHandle, point: rp::Vector) -> Option<rp::Vector> {
        let platform = self.body(collider).filter(|body| body.is_kinematic())?;
        if platform.next_position() == platform.position() {
            return None;
        }
        Some(platform.next_position() * platform.position().inverse_transform_point(point) - point)
    }

    pub fn ground_within(&self, depth: rp::Real) -> Option<Obstacle> {
        let below = self.cast(-UP * depth)?;
        if self.is_ground(&below, self.feet() + below.free.y) {
            return Some(below);
        }
        // A steep slope will do if another keeps it from sliding down.
        let mut trial = Self { moved: self.moved + below.free, ..self.clone() };
        let is_wedged = trial.go_up_or_down(-GROUND_REACH) == Landing::Wedged;
        is_wedged.then_some(below)
    }

    /// Whether it can stand there. A round foot on the edge of a step has a steep normal, so then
    /// what counts is the surface just behind the edge.
    fn is_ground(&self, obstacle: &Obstacle, feet: rp::Real) -> bool {
        if obstacle.normal.y >= self.level_enough {
            return true;
        }
        let inward = -obstacle.normal.with_y(0.0).normalize_or_zero();
        let probe = rp::Ray::new(obstacle.point + (inward + UP * 2.0) * SKIN, -UP);
        let other = &self.around.colliders[obstacle.collider];
        let top = other.shape().cast_ray_and_get_normal(other.position(), &probe, SKIN * 4.0, true);
        obstacle.point.y <= feet + self.step_height
            && top.is_some_and(|top| top.time_of_impact > 0.0 && top.normal.y >= self.level_enough)
    }

    /// Makes as much of a move as there is room for.
    pub fn advance(&mut self, wanted: rp::Vector) -> Option<Obstacle> {
        let obstacle = self.cast(wanted);
        self.moved += obstacle.map_or(wanted, |obstacle| obstacle.free);
        obstacle
    }

    pub fn cast(&self, wanted: rp::Vector) -> Option<Obstacle> {
        let direction = wanted.try_normalize()?;
        let length = wanted.length();
        let options = ShapeCastOptions {
            stop_at_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(length + LOOK_AHEAD)
        };
        let Self { around, shape, gait, .. } = self;
        let (collider, hit) =
            walking::cast(around, &self.pose(), direction, *shape, options, *gait)?;
        let approach = math::max(-hit.normal1.dot(direction), SKIN / LOOK_AHEAD);
        let room = math::max(hit.time_of_impact - SKIN / approach, 0.0);
        let free = direction * room;
        (room < length).then_some(Obstacle {
            collider,
            point: hit.witness1,
            normal: hit.normal1,
            free,
        })
    }

    fn pose(&self) -> rp::Pose {
        rp::Pose::from_parts(self.start.translation + self.moved, self.start.rotation)
    }

    pub fn bounds(&self) -> rp::Aabb {
        self.shape.compute_aabb(&self.pose())
    }

    fn feet(&self) -> rp::Real {
        self.bounds().mins.y
    }

    fn body(&self, collider: rp::ColliderHandle) -> Option<&'a rp::RigidBody> {
        self.around.bodies.get(self.around.colliders[collider].parent()?)
    }

    pub fn is_dynamic(&self, collider: rp::ColliderHandle) -> bool {
        self.body(collider).is_some_and(is_loose)
    }
}

/// As much of a unit move as goes into none of these surfaces: along one, or along the crease of two.
fn slide_along(way: rp::Vector, normals: &[rp::Vector]) -> rp::Vector {
    // The normals that casts find are this rough.
    const ROUGHNESS: rp::Real = 0.01;
    let mut best = rp::Vector::ZERO;
    for (index, normal) in normals.iter().enumerate() {
        let creases = normals[..index].iter().filter_map(|other| walking::crease(*normal, *other));
        let along_creases = creases.map(|crease| way.project_onto_normalized(crease));
        for slide in along_creases.chain([way.reject_from_normalized(*normal)]) {
            let is_clear = normals.iter().all(|other| slide.dot(*other) >= -ROUGHNESS);
            if is_clear && slide.length_squared() > best.length_squared() {
                best = slide;
            }
        }
    }
    best
}
