//! Holding a body that this tick does not move.
//!
//! A sleeper that is near a moving body is in the engine as a *stand-in*: a kinematic body that stays where it
//! is. Unlike a sleeper of Rapier's own it needs nothing under it, so the rest of its heap can stay out. Sensors
//! see it and characters meet it, and it is woken before the step in which anything would push it.

use tickwright_core::Entity;

use super::dim::index::{self, Mover};
use super::step::MovingBody;
use super::{Step, bodies, body_handle, rp};
use crate::roster::Handle;

/// In a body's user data, above its entity's number.
const STAND_IN: u128 = 1 << 64;
const FOR_DYNAMIC: u128 = 1 << 65;

pub fn is_stand_in(body: &rp::RigidBody) -> bool {
    body.user_data & STAND_IN != 0
}

/// Whether it is awake and simulated.
pub fn is_moving(body: &rp::RigidBody) -> bool {
    !body.is_fixed() && !is_stand_in(body)
}

/// Whether it is dynamic, or stands in for a body that is.
pub fn is_loose(body: &rp::RigidBody) -> bool {
    body.is_dynamic() || body.user_data & FOR_DYNAMIC != 0
}

/// Makes a body a stand-in, unless it is fixed.
pub fn hold_still(body: &mut rp::RigidBody) {
    if body.is_fixed() {
        return;
    }
    body.user_data |= STAND_IN;
    if body.is_dynamic() {
        body.user_data |= FOR_DYNAMIC;
        body.set_vels(rp::RigidBodyVelocity::zero(), false);
        body.set_body_type(rp::RigidBodyType::KinematicPositionBased, false);
    }
}

/// Undoes [`hold_still`], but for the body's type.
pub fn unmark(body: &mut rp::RigidBody) {
    body.user_data &= !(STAND_IN | FOR_DYNAMIC);
}

impl Step<'_, '_> {
    /// Has a body move from here on, though it is asleep or the prediction has left it out.
    pub(super) fn wake(&mut self, body: Entity) {
        if self.outcome.woken.insert(body)
            && let Some(handle) = self.hold_body(body)
        {
            self.release(body, handle);
        }
    }

    pub(super) fn should_move(&self, body: Entity) -> bool {
        let is_awake = !self.survey.is_asleep(body) && self.survey.world.is_simulated(body);
        is_awake || self.outcome.woken.contains(&body)
    }

    /// Turns a stand-in into the body that it stands for. It keeps its colliders and their contacts.
    pub(super) fn release(&mut self, entity: Entity, handle: Handle) {
        let handle = body_handle(handle);
        if !is_stand_in(&self.engine.bodies[handle]) {
            return;
        }
        let Some(spec) = self.known.bodies.spec(entity) else { return };
        let body = &mut self.engine.bodies[handle];
        unmark(body);
        bodies::configure(body, &spec.body);
        bodies::set_velocity(body, &spec.velocity);
        self.reshaped.push(handle);
        self.set_going(MovingBody { entity, handle, mover: Mover::of(spec) });
    }

    /// Sees to it that a body which begins to move gets its parts and its surroundings.
    pub(super) fn set_going(&mut self, body: MovingBody) {
        self.incomplete.push(body.entity);
        self.disturbed.insert(body.entity);
        self.moving.push(body);
        self.unexplored.push(body);
    }

    /// The bodies that the engine now moves, in spawn order.
    pub(super) fn find_moving(&self) -> Vec<MovingBody> {
        let mut moving = Vec::with_capacity(self.known.bodies.len());
        for (entity, spec, handle) in self.known.bodies.iter() {
            let handle = body_handle(handle);
            if is_moving(&self.engine.bodies[handle]) {
                moving.push(MovingBody { entity, handle, mover: Mover::of(spec) });
            }
        }
        moving
    }

    /// Those of the moving bodies that are of one sort, in spawn order.
    pub(super) fn moved_by(&self, mover: Mover) -> Vec<Entity> {
        let bodies = self.moving.iter().filter(|body| body.mover == mover);
        let mut entities = bodies.map(|body| body.entity).collect();
        index::put_in_order(&mut entities);
        entities
    }
}
