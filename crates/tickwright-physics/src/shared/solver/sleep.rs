//! Letting only what is at rest sleep.
//!
//! Rapier puts to sleep whatever has been slower than 0.1 m/s for half a second. That suits a stack
//! that sways on its soft contacts, but not what rolls, slides, swings or drifts.

use tickwright_core::math;

use super::dim::index::Mover;
use super::engine::Engine;
use super::specifics::turning;
use super::stand_ins;
use super::step::MovingBody;
use super::travel::furthest_move;
use super::{Step, body_handle, rp};

/// In metres a second. Contacts and joints leave a tremble, so what they hold is at rest below this.
const HELD_REST_SPEED: rp::Real = 0.002;
/// In metres a second. A motor that moves its body by less is held by a limit or a load.
const STALLED_SPEED: rp::Real = 2e-5;
/// In metres or radians a second. What nothing holds has no tremble to allow for.
const FREE_REST_SPEED: rp::Real = 1e-6;
/// In metres or radians. A damped body is at rest once it has no further than this to go.
const REST_DISTANCE: rp::Real = 1e-4;
/// In metres. A body does not rest on a point that is further from it than this.
const WIDEST_GAP: rp::Real = 0.002;

/// Whether it has been still for long enough to sleep.
pub fn has_waited(body: &rp::RigidBody) -> bool {
    let activation = body.activation();
    activation.time_since_can_sleep >= activation.time_until_sleep
}

impl Step<'_, '_> {
    pub(super) fn restart_waits_of_those_that_stay_awake(&mut self) {
        for body in self.index.staying_awake(self.survey.world) {
            if let Some(handle) = self.known.bodies.handle(body) {
                self.engine.wake(body_handle(handle));
            }
        }
    }

    /// Makes stand-ins of the bodies that have come to rest. Once all have, the engine holds nothing.
    pub(super) fn put_to_sleep(&mut self) {
        let mut resting = std::mem::take(&mut self.moving);
        let moving_count = resting.len();
        resting.retain(|body| self.can_sleep(body));
        for MovingBody { entity, handle, .. } in &resting {
            if let Some(spec) = self.known.bodies.spec(*entity) {
                self.outcome.fallen_asleep.push((*entity, spec.transform));
            }
            stand_ins::hold_still(&mut self.engine.bodies[*handle]);
        }
        if resting.len() == moving_count {
            self.empty_engine();
        }
    }

    /// A kinematic body need not wait for the rest of its island, since nothing there can move it.
    fn can_sleep(&self, MovingBody { entity, handle, mover }: &MovingBody) -> bool {
        let body = &self.engine.bodies[*handle];
        match mover {
            Mover::Solver => body.is_sleeping(),
            Mover::Character => self.resting_characters.binary_search(entity).is_ok(),
            Mover::Game | Mover::Nothing => has_waited(body) && !self.travels.contains_key(entity),
        }
    }

    /// Starts the wait for sleep again for each body whose slow movement is real.
    pub(super) fn keep_slow_bodies_awake(&mut self) {
        let is_dozing_off = |handle: &rp::RigidBodyHandle| {
            let activation = self.engine.bodies[*handle].activation();
            activation.time_since_can_sleep > activation.time_until_sleep / 2.0
        };
        let dozing = self.engine.islands.active_bodies().filter(is_dozing_off);
        let moving: Vec<_> = dozing.filter(|handle| !self.is_at_rest(*handle)).collect();
        for handle in moving {
            self.engine.wake(handle);
        }
    }

    fn is_at_rest(&self, handle: rp::RigidBodyHandle) -> bool {
        let engine = &*self.engine;
        let body = &engine.bodies[handle];
        let rest_speed = |damping| math::max(FREE_REST_SPEED, REST_DISTANCE * damping);
        if body.linvel().length() <= rest_speed(body.linear_damping())
            && turning::size(body.angvel()) <= rest_speed(body.angular_damping())
        {
            return true;
        }
        let is_held = engine.is_touching(body) || engine.is_joined(handle);
        if !is_held {
            return false;
        }
        // A body under a load keeps a velocity that takes it nowhere, so this goes by its place.
        let moved = furthest_move(&self.path(handle), body.mass_properties().max_extent());
        if engine.is_driven(handle) {
            return moved < STALLED_SPEED * engine.parameters.dt;
        }
        moved < HELD_REST_SPEED * engine.parameters.dt || engine.is_seated(handle)
    }
}

impl Engine {
    fn is_driven(&self, body: rp::RigidBodyHandle) -> bool {
        let mut motors =
            self.joints.attached_joints(body).flat_map(|(.., joint)| joint.data.motors);
        motors.any(|motor| motor.target_vel != 0.0 && motor.max_force > 0.0)
    }

    /// Whether it stands without slipping on points that are far enough apart to keep it from tipping. It can then go
    /// nowhere unless what is under it does.
    fn is_seated(&self, handle: rp::RigidBodyHandle) -> bool {
        let feet = self.footholds(handle);
        let least_width = self.bodies[handle].mass_properties().max_extent() / 20.0;
        turning::is_steady_stance(&feet, least_width)
    }

    /// The points at which something holds a body up, and it is not sliding.
    fn footholds(&self, handle: rp::RigidBodyHandle) -> Vec<rp::Vector> {
        let body = &self.bodies[handle];
        let up = (-self.gravity * body.gravity_scale()).normalize_or_zero();
        let most_slip = math::max(HELD_REST_SPEED, body.linvel().length() / 2.0);
        let mut feet = Vec::new();
        for pair in self.contact_pairs(body) {
            let [first, second] = [pair.collider1, pair.collider2].map(|one| &self.colliders[one]);
            let is_first = first.parent() == Some(handle);
            let support = if is_first { second.parent() } else { first.parent() };
            for manifold in pair.manifolds() {
                let normal = if is_first { -manifold.data.normal } else { manifold.data.normal };
                if normal.dot(up) < 0.1 {
                    continue;
                }
                for contact in manifold.points.iter().filter(|contact| contact.dist < WIDEST_GAP) {
                    let point = first.position() * contact.local_p1;
                    let carried = support.map(|other| self.bodies[other].velocity_at_point(point));
                    let slip = body.velocity_at_point(point) - carried.unwrap_or_default();
                    if slip.reject_from_normalized(normal).length() < most_slip {
                        feet.push(point);
                    }
                }
            }
        }
        feet
    }
}
