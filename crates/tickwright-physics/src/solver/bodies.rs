//! Adding, changing and removing bodies.

use tickwright_core::Entity;
use tickwright_core::math::{Transform, Vec3};

use super::{Step, body_handle, entity_of, pose, real, rp, vector};
use crate::limits::{self, Checked};
use crate::roster::Handle;
use crate::survey::BodySpec;
use crate::{Body, BodyKind, Velocity};

impl Step<'_, '_> {
    pub(super) fn update_bodies(&mut self) {
        for (entity, mut spec) in self.known.bodies.differences(self.survey.bodies()) {
            let old = self.known.bodies.get(entity);
            let mut handle = None;
            if let Some(spec) = &mut spec {
                self.mend(entity, spec, old.as_ref().map(|(old, _)| old));
                match (check(spec), &old) {
                    (Ok(()), Some((old, same))) => {
                        handle = Some(self.change_body(entity, *same, old, spec));
                    }
                    (Ok(()), None) => handle = Some(self.add_body(entity, spec)),
                    (Err(problem), _) => {
                        self.outcome.error(entity, "its body is left out", &problem);
                    }
                }
            }
            if let (Some((_, gone)), None) = (old, handle) {
                self.engine.remove_body(body_handle(gone));
            }
            self.known.bodies.set(entity, spec, handle);
        }
    }

    /// Reports the bodies whose motion has overflowed, and says whether there are any.
    pub(super) fn report_runaways(&mut self) -> bool {
        for handle in self.engine.runaways() {
            let entity = entity_of(self.engine.bodies[*handle].user_data);
            self.outcome.error(entity, "it is stopped", "its motion is no longer finite");
        }
        !self.engine.runaways().is_empty()
    }

    /// Undoes a write of nonsense to what changes every tick, which would otherwise spread.
    fn mend(&mut self, entity: Entity, spec: &mut BodySpec, old: Option<&BodySpec>) {
        if let (Err(problem), Some(old)) = (limits::pose(&spec.transform), old) {
            spec.transform = Transform { scale: spec.transform.scale, ..old.transform };
            self.outcome.error(entity, "its transform is put back", &problem);
            self.outcome.write(entity, spec);
        }
        if let Err(problem) = spec.velocity.check() {
            spec.velocity = Velocity::ZERO;
            self.outcome.error(entity, "it is stopped", &problem);
            self.outcome.write(entity, spec);
        }
        if let Some(character) = &mut spec.character
            && let Err(problem) = limits::vector("wanted movement", character.wanted)
        {
            character.wanted = Vec3::ZERO;
            self.outcome.error(entity, "it is stopped", &problem);
            self.outcome.write(entity, spec);
        }
    }

    pub(super) fn add_body(&mut self, entity: Entity, spec: &BodySpec) -> Handle {
        let mut body = rp::RigidBodyBuilder::new(body_type(spec.body.kind))
            .pose(pose(&spec.transform))
            .user_data(entity.number().into())
            .build();
        configure(&mut body, &spec.body);
        set_velocity(&mut body, &spec.velocity);
        let handle = self.engine.bodies.insert(body);
        self.reshaped.push(handle);
        self.disturbed.push(handle);
        handle.into_raw_parts()
    }

    /// Sets only what the game changed, since the solver may hold the rest more exactly.
    fn change_body(
        &mut self,
        entity: Entity,
        handle: Handle,
        old: &BodySpec,
        new: &BodySpec,
    ) -> Handle {
        let body = &mut self.engine.bodies[body_handle(handle)];
        if old.body != new.body {
            configure(body, &new.body);
        }
        if old.velocity != new.velocity || old.body.kind != new.body.kind {
            set_velocity(body, &new.velocity);
        }
        if old.body.kind != new.body.kind {
            self.reshaped.push(body_handle(handle));
            self.misplaced.extend(body.colliders());
        }
        if !body.is_fixed() {
            body.wake_up(true);
            self.disturbed.push(body_handle(handle));
        }
        if pose(&old.transform) != pose(&new.transform) {
            let is_driven = new.body.kind == BodyKind::Kinematic && new.character.is_none();
            if is_driven && !self.is_a_jump(handle, pose(&new.transform)) {
                self.travel(entity, handle, pose(&new.transform), rp::Vector::ZERO);
            } else {
                let body = &mut self.engine.bodies[body_handle(handle)];
                body.set_position(pose(&new.transform), true);
                self.misplaced.extend(body.colliders());
            }
        }
        handle
    }
}

pub(super) fn check(spec: &BodySpec) -> Checked {
    limits::pose(&spec.transform)?;
    match &spec.character {
        Some(character) => character.check(),
        None => spec.body.check(),
    }
}

fn body_type(kind: BodyKind) -> rp::RigidBodyType {
    match kind {
        BodyKind::Dynamic => rp::RigidBodyType::Dynamic,
        BodyKind::Kinematic => rp::RigidBodyType::KinematicPositionBased,
        BodyKind::Fixed => rp::RigidBodyType::Fixed,
    }
}

fn configure(body: &mut rp::RigidBody, settings: &Body) {
    body.set_body_type(body_type(settings.kind), true);
    body.set_linear_damping(real(settings.linear_damping.into()));
    body.set_angular_damping(real(settings.angular_damping.into()));
    body.set_gravity_scale(real(settings.gravity_scale.into()), true);
    body.enable_ccd(settings.ccd);
    let [x, y, z] = settings.locked_translation;
    body.set_enabled_translations(!x, !y, !z, true);
    let [x, y, z] = settings.locked_rotation;
    body.set_enabled_rotations(!x, !y, !z, true);
    lift_limits(body);
}

/// Keeps Rapier from slowing a body's spin, or turning it about an axis that is locked.
pub fn lift_limits(body: &mut rp::RigidBody) {
    body.set_allow_fast_rotation(true);
    body.enable_gyroscopic_forces(body.is_rotation_locked() == [false; 3]);
}

/// Rapier ignores this for all but a dynamic body.
fn set_velocity(body: &mut rp::RigidBody, velocity: &Velocity) {
    body.set_linvel(vector(velocity.linear.into()), true);
    body.set_angvel(vector(velocity.angular.into()), true);
}
