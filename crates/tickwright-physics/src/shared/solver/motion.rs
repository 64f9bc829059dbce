//! Pushing bodies before a step, and reading where they are after it.

use tickwright_core::{Entity, Field};

use super::dim::index::Mover;
use super::dim::placement::Placement;
use super::dim::{Forces, Point, Velocity, narrow, raise, turn_by};
use super::specifics::{placed, spin, world_spin};
use super::{Step, body_handle, pose, rp, vector, world_vector};
use crate::roster::Held;

impl Step<'_, '_> {
    pub(super) fn apply_forces(&mut self) {
        let (world, index) = (self.survey.world, self.index);
        for entity in index.pushed(world) {
            let Some(forces) = world.get::<Forces>(entity) else { continue };
            self.outcome.pushed.push(entity);
            if let Err(problem) = forces.check() {
                self.outcome.error(entity, "its forces are dropped", &problem);
                continue;
            }
            let Some(handle) = self.dynamic_body_above(entity) else {
                self.outcome.error(entity, "its forces are dropped", "it has no dynamic body");
                continue;
            };
            let body = &mut self.engine.bodies[handle];
            body.add_force(vector(forces.force.into()), true);
            body.add_torque(spin(forces.torque), true);
            body.apply_impulse(vector(forces.impulse.into()), true);
            body.apply_torque_impulse(spin(forces.angular_impulse), true);
            for (impulse, point) in &forces.blows {
                body.apply_impulse_at_point(vector(Point::from(*impulse)), vector(*point), true);
            }
        }
    }

    pub(super) fn clear_forces(&mut self) {
        for entity in &self.outcome.pushed {
            if let Some(handle) = self.dynamic_body_above(*entity) {
                let body = &mut self.engine.bodies[handle];
                body.reset_forces(false);
                body.reset_torques(false);
            }
        }
    }

    /// The entity's own body, or that of its nearest ancestor that has one, if that is dynamic and moving.
    fn dynamic_body_above(&self, entity: Entity) -> Option<rp::RigidBodyHandle> {
        let bodies = &self.known.bodies;
        let above = || bodies.handle(Placement::of(self.survey.world, entity).body?);
        let handle = body_handle(bodies.handle(entity).or_else(above)?);
        self.engine.bodies[handle].is_dynamic().then_some(handle)
    }

    pub(super) fn move_kinematic_bodies(&mut self) {
        for body in self.moved_by(Mover::Game) {
            self.drive(body);
        }
    }

    /// Has a kinematic body go by its `Velocity`.
    pub(super) fn drive(&mut self, entity: Entity) {
        let Some(Held { mut spec, handle }) = self.known.bodies.get(entity).cloned() else {
            return;
        };
        if spec.velocity == Velocity::ZERO {
            return;
        }
        let seconds = self.survey.tick_seconds();
        let turn = spec.velocity.angular * seconds as f32;
        spec.transform.translation += raise(Point::from(spec.velocity.linear) * seconds);
        spec.transform.rotation = (turn_by(turn) * spec.transform.rotation).normalize();
        self.outcome.write(entity, &spec);
        self.known.bodies.insert(entity, spec, handle);
        self.travel(entity, body_handle(handle), pose(&spec.transform), spin(turn));
    }

    pub(super) fn read_dynamic_bodies(&mut self) {
        for (entity, spec, handle) in self.known.bodies.iter_mut() {
            let body = &self.engine.bodies[body_handle(handle)];
            if !body.is_dynamic() {
                continue;
            }
            let transform = placed(&spec.transform, body.position());
            let velocity = Velocity {
                linear: narrow(world_vector(body.linvel())),
                angular: world_spin(body.angvel()),
            };
            if transform.same(&spec.transform) && velocity.same(&spec.velocity) {
                continue;
            }
            if let Err(problem) = velocity.check() {
                self.outcome.error(entity, "it is stopped", &problem);
                let body = &mut self.engine.bodies[body_handle(handle)];
                body.set_position(pose(&spec.transform), true);
                body.set_vels(rp::RigidBodyVelocity::zero(), true);
                spec.velocity = Velocity::ZERO;
            } else {
                spec.transform = transform;
                spec.velocity = velocity;
            }
            self.outcome.write(entity, spec);
        }
    }
}

/// What gravity does to a body that nothing holds up.
pub fn acceleration(body: &rp::RigidBody, gravity: rp::Vector) -> rp::Vector {
    let is_free = body.mass_properties().effective_inv_mass.cmpgt(rp::Vector::ZERO);
    rp::Vector::select(is_free, gravity * body.gravity_scale(), rp::Vector::ZERO)
}
