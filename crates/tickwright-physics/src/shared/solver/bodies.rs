//! Adding, changing and removing bodies.

use tickwright_core::math::Transform;
use tickwright_core::{Entity, Field};

use super::dim::index::Mover;
use super::dim::survey::{BodySpec, Mount};
use super::dim::{Body, BodyKind, Velocity, placement};
use super::stand_ins::{self, is_moving};
use super::step::MovingBody;
use super::{Step, body_handle, entity_of, pose, real, rp, specifics, vector};
use crate::complaints::Fault;
use crate::limits;
use crate::roster::{Handle, Held};

impl Step<'_, '_> {
    /// Has the engine hold a body as its components now say, if it can.
    pub(super) fn update_body(&mut self, entity: Entity) {
        let Some(mut new) = self.survey.body(entity) else {
            self.memory.complaints.withdraw(entity, Fault::Body);
            self.memory.complaints.withdraw(entity, Fault::Mass);
            return self.remove_body(entity);
        };
        let is_fixed = |spec: &BodySpec| spec.body.kind == BodyKind::Fixed;
        if self.known.bodies.spec(entity).is_some_and(|old| is_fixed(old) != is_fixed(&new)) {
            // A fixed body's colliders are held one by one, and are not weighed.
            self.remove_body(entity);
        }
        self.hold_body(entity);
        let Some(Held { spec: old, handle }) = self.known.bodies.get(entity).cloned() else {
            return;
        };
        let should_move = self.should_move(entity);
        if should_move {
            self.release(entity, handle);
        }
        if !old.same(&new) {
            self.mend(entity, &mut new, &old);
            if self.accept(entity, Fault::Body, new.check()).is_none() {
                return self.remove_body(entity);
            }
            self.change_body(entity, body_handle(handle), &old, &new);
            self.known.bodies.insert(entity, new, handle);
        }
        if !should_move && is_moving(&self.engine.bodies[body_handle(handle)]) {
            stand_ins::hold_still(&mut self.engine.bodies[body_handle(handle)]);
        }
    }

    /// Adds a body to the engine, unless it is there already or is not valid.
    ///
    /// What [`update_body`](Self::update_body) has to see as a change is left for that: the nonsense that it
    /// mends, and the move of a kinematic body that was asleep.
    pub(super) fn hold_body(&mut self, entity: Entity) -> Option<Handle> {
        if let Some(handle) = self.known.bodies.handle(entity) {
            return Some(handle);
        }
        let mut spec = self.survey.body(entity)?;
        let sets_off = spec.is_driven() && self.should_move(entity);
        if let Some(old) = self.seen_entry(entity).and_then(|old| old.pose)
            && (sets_off || limits::pose(&spec.transform).is_err())
        {
            spec.transform = Transform { scale: spec.transform.scale, ..old };
        }
        stop_nonsense(&mut spec);
        self.accept(entity, Fault::Body, spec.check())?;
        Some(self.add_body(entity, spec))
    }

    pub(super) fn add_body(&mut self, entity: Entity, spec: BodySpec) -> Handle {
        let mut body = rp::RigidBodyBuilder::new(body_type(spec.body.kind))
            .pose(pose(&spec.transform))
            .user_data(entity.number().into())
            .build();
        configure(&mut body, &spec.body);
        set_velocity(&mut body, &spec.velocity);
        if !self.should_move(entity) {
            stand_ins::hold_still(&mut body);
        }
        let handle = self.engine.bodies.insert(body);
        if is_moving(&self.engine.bodies[handle]) {
            self.set_going(MovingBody { entity, handle, mover: Mover::of(&spec) });
        }
        self.reshaped.push(handle);
        self.known.bodies.insert(entity, spec, handle.into_raw_parts());
        handle.into_raw_parts()
    }

    /// Adds the colliders and the joints of the bodies that have begun to move.
    pub(super) fn complete_bodies(&mut self) {
        let index = self.index;
        while let Some(body) = self.incomplete.pop() {
            for member in placement::members_of(self.survey.world, body) {
                self.update_collider(member);
                self.update_joint(member);
                self.review(member);
            }
            for joint in index.joints_to(body) {
                self.update_joint(*joint);
            }
        }
    }

    /// Takes its colliders and its joints with it.
    pub(super) fn remove_body(&mut self, entity: Entity) {
        let Some(Held { handle, .. }) = self.known.bodies.remove(entity) else { return };
        for collider in self.engine.bodies[body_handle(handle)].colliders().to_vec() {
            self.remove_collider(entity_of(self.engine.colliders[collider].user_data));
        }
        if self.engine.is_joined(body_handle(handle)) {
            let mount = Mount::Body(handle);
            for joint in
                self.known.joints.select(|_, spec, _| [spec.own, spec.other].contains(&mount))
            {
                self.remove_joint(joint);
            }
        }
        self.engine.remove_body(body_handle(handle));
    }

    /// Reports the bodies whose motion has overflowed.
    pub(super) fn report_runaways(&mut self) {
        for handle in self.engine.runaways() {
            let entity = entity_of(self.engine.bodies[*handle].user_data);
            self.outcome.error(entity, "it is stopped", "its motion is no longer finite");
            self.known.has_runaways = true;
        }
    }

    /// Undoes a write of nonsense to what changes every tick, which would otherwise spread.
    fn mend(&mut self, entity: Entity, spec: &mut BodySpec, old: &BodySpec) {
        if let Err(problem) = limits::pose(&spec.transform) {
            spec.transform = Transform { scale: spec.transform.scale, ..old.transform };
            self.outcome.error(entity, "its transform is put back", &problem);
            self.outcome.write(entity, spec);
        }
        for problem in stop_nonsense(spec) {
            self.outcome.error(entity, "it is stopped", &problem);
            self.outcome.write(entity, spec);
        }
    }

    /// Sets only what the game changed, since the solver may hold the rest more exactly.
    fn change_body(
        &mut self,
        entity: Entity,
        handle: rp::RigidBodyHandle,
        old: &BodySpec,
        new: &BodySpec,
    ) {
        let body = &mut self.engine.bodies[handle];
        if old.body != new.body {
            stand_ins::unmark(body);
            configure(body, &new.body);
        }
        if old.velocity != new.velocity || old.body.kind != new.body.kind {
            set_velocity(body, &new.velocity);
        }
        if old.body.kind != new.body.kind {
            self.reshaped.push(handle);
            self.misplaced.add(body.colliders());
        }
        if !body.is_fixed() {
            body.wake_up(true);
            self.disturbed.insert(entity);
        }
        if old.transform.same(&new.transform) || pose(&old.transform) == pose(&new.transform) {
            return;
        }
        let to = pose(&new.transform);
        if new.is_driven() && is_moving(body) && !self.is_a_jump(handle, to) {
            self.travel(entity, handle, to, rp::AngVector::default());
        } else {
            self.jump(handle, to);
        }
    }

    fn jump(&mut self, handle: rp::RigidBodyHandle, to: rp::Pose) {
        // The index has the old box of what is dormant, and only the engine that of what is awake.
        if is_moving(&self.engine.bodies[handle]) {
            for part in self.engine.bodies[handle].colliders().to_vec() {
                if !self.engine.colliders[part].is_sensor() {
                    self.disturb_around(self.engine.bounds_of(part));
                }
            }
        }
        let body = &mut self.engine.bodies[handle];
        body.set_position(to, true);
        self.misplaced.add(body.colliders());
    }
}

/// Zeroes each velocity that is nonsense, and says what was wrong with it.
fn stop_nonsense(spec: &mut BodySpec) -> Vec<String> {
    let mut problems = Vec::new();
    if let Err(problem) = spec.velocity.check() {
        spec.velocity = Velocity::ZERO;
        problems.push(problem);
    }
    if let Some(character) = &mut spec.character
        && let Err(problem) = character.check_movement()
    {
        character.stop();
        problems.push(problem);
    }
    problems
}

fn body_type(kind: BodyKind) -> rp::RigidBodyType {
    match kind {
        BodyKind::Dynamic => rp::RigidBodyType::Dynamic,
        BodyKind::Kinematic => rp::RigidBodyType::KinematicPositionBased,
        BodyKind::Fixed => rp::RigidBodyType::Fixed,
    }
}

pub fn configure(body: &mut rp::RigidBody, settings: &Body) {
    body.set_body_type(body_type(settings.kind), true);
    body.set_linear_damping(real(settings.linear_damping.into()));
    body.set_angular_damping(real(settings.angular_damping.into()));
    body.set_gravity_scale(real(settings.gravity_scale.into()), true);
    body.enable_ccd(settings.ccd);
    specifics::configure(body, settings);
}

/// Rapier ignores this for all but a dynamic body.
pub fn set_velocity(body: &mut rp::RigidBody, velocity: &Velocity) {
    body.set_linvel(vector(velocity.linear.into()), true);
    body.set_angvel(specifics::spin(velocity.angular), true);
}
