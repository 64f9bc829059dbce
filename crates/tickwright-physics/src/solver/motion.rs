//! Pushing bodies before a step, and reading where they are after it.

use tickwright_core::Field;
use tickwright_core::math::{Quat, Transform};

use super::precision::world_rotation;
use super::{Step, body_handle, pose, rp, vector, world_vector};
use crate::roster::Handle;
use crate::{BodyKind, Velocity};

impl Step<'_, '_> {
    pub(super) fn apply_forces(&mut self) {
        for (entity, forces) in self.survey.pushes() {
            self.outcome.pushed.push(entity);
            if let Err(problem) = forces.check() {
                self.outcome.error(entity, "its forces are dropped", &problem);
                continue;
            }
            let handle = self.survey.body_of(entity, &self.known.bodies);
            let is_dynamic =
                |handle: &Handle| self.engine.bodies[body_handle(*handle)].is_dynamic();
            let Some(handle) = handle.filter(is_dynamic) else {
                self.outcome.error(entity, "its forces are dropped", "it has no dynamic body");
                continue;
            };
            self.disturbed.push(body_handle(handle));
            let body = &mut self.engine.bodies[body_handle(handle)];
            body.add_force(vector(forces.force.into()), true);
            body.add_torque(vector(forces.torque.into()), true);
            body.apply_impulse(vector(forces.impulse.into()), true);
            body.apply_torque_impulse(vector(forces.angular_impulse.into()), true);
            for (impulse, point) in &forces.blows {
                body.apply_impulse_at_point(vector(impulse.as_dvec3()), vector(*point), true);
            }
        }
    }

    pub(super) fn clear_forces(&mut self) {
        for entity in &self.outcome.pushed {
            if let Some(handle) = self.survey.body_of(*entity, &self.known.bodies) {
                let body = &mut self.engine.bodies[body_handle(handle)];
                body.reset_forces(false);
                body.reset_torques(false);
            }
        }
    }

    pub(super) fn move_kinematic_bodies(&mut self) {
        let seconds = self.survey.tick_seconds();
        let mut moves = Vec::new();
        for (entity, spec, handle) in self.known.bodies.iter_mut() {
            let is_driven = spec.body.kind == BodyKind::Kinematic && spec.character.is_none();
            if !is_driven || spec.velocity == Velocity::ZERO {
                continue;
            }
            let turn = spec.velocity.angular * seconds as f32;
            spec.transform.translation += spec.velocity.linear.as_dvec3() * seconds;
            spec.transform.rotation =
                (Quat::from_scaled_axis(turn) * spec.transform.rotation).normalize();
            moves.push((entity, handle, pose(&spec.transform), vector(turn.into())));
            self.outcome.write(entity, spec);
        }
        for (entity, handle, to, turn) in moves {
            self.travel(entity, handle, to, turn);
        }
    }

    pub(super) fn read_dynamic_bodies(&mut self) {
        for (entity, spec, handle) in self.known.bodies.iter_mut() {
            if spec.body.kind != BodyKind::Dynamic {
                continue;
            }
            let body = &self.engine.bodies[body_handle(handle)];
            let transform = Transform {
                translation: world_vector(body.translation()),
                rotation: world_rotation(*body.rotation()),
                scale: spec.transform.scale,
            };
            let velocity = Velocity {
                linear: world_vector(body.linvel()).as_vec3(),
                angular: world_vector(body.angvel()).as_vec3(),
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
