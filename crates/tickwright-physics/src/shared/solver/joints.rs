//! Adding and removing joints.

use tickwright_core::{Entity, Field};

use super::dim::placement::Placement;
use super::dim::survey::{JointSpec, Mount};
use super::dim::{Joint, Motor};
use super::{Step, body_handle, real, rp, specifics};
use crate::complaints::Fault;
use crate::limits::Checked;
use crate::roster::Handle;

/// The force that a motor gives for each unit of speed that it lacks. This much leaves its strength
/// as its only limit.
const MOTOR_GAIN: rp::Real = 1e9;
/// All that touches a motor's body shares its passes, so they are bounded.
const MOST_MOTOR_PASSES: usize = 100;

impl Step<'_, '_> {
    /// Has the engine hold a joint as its components now say, if it can. Its bodies come with it.
    pub(super) fn update_joint(&mut self, entity: Entity) {
        let Some(spec) = self.read_joint(entity) else {
            self.memory.complaints.withdraw(entity, Fault::Joint);
            self.memory.complaints.withdraw(entity, Fault::JointExtras);
            return self.remove_joint(entity);
        };
        if self.known.joints.spec(entity).is_some_and(|old| old.same(&spec)) {
            return;
        }
        self.remove_joint(entity);
        let added = self.add_joint(&spec);
        if let Some(handle) = self.accept(entity, Fault::Joint, added).flatten() {
            self.accept(entity, Fault::JointExtras, spec.joint.check_extras());
            self.known.joints.insert(entity, spec, handle);
        }
    }

    fn read_joint(&mut self, entity: Entity) -> Option<JointSpec> {
        let world = self.survey.world;
        let joint = *world.get::<Joint>(entity)?;
        let own = self.mount(Placement::of(world, entity).body.unwrap_or(entity));
        let other = joint.other.map_or(Mount::World, |other| self.mount(other));
        Some(JointSpec { joint, own, other })
    }

    pub(super) fn remove_joint(&mut self, entity: Entity) {
        let Some(held) = self.known.joints.remove(entity) else { return };
        let (index, generation) = held.handle;
        let handle = rp::ImpulseJointHandle::from_raw_parts(index, generation);
        let removed = self.engine.joints.remove(handle, true);
        for end in removed.iter().flat_map(|joint| [joint.body1(), joint.body2()]) {
            self.engine.bodies[end].set_additional_pgs_iterations(0);
        }
    }

    /// Rapier's motor turns each body about its own centre, and then the hinge takes most of that
    /// back. So the further a body's weight is from the axis, the more passes it takes to keep up.
    pub(super) fn give_motors_passes(&mut self) {
        let bodies = &mut self.engine.bodies;
        for (_, joint) in self.engine.joints.iter() {
            if !joint.data.motor_axes.contains(rp::JointAxesMask::ANG_X) {
                continue;
            }
            let ends = [
                (joint.body1(), joint.data.local_frame1),
                (joint.body2(), joint.data.local_frame2),
            ];
            let mut about_centres = 0.0;
            let mut about_hinge = 0.0;
            for (handle, frame) in ends.iter().filter(|(end, _)| bodies[*end].is_dynamic()) {
                let body = &bodies[*handle];
                let (inertia, arm) = specifics::joints::inertia_and_arm(body, frame);
                about_centres += 1.0 / inertia;
                about_hinge += 1.0 / (inertia + body.mass() * arm.length_squared());
            }
            let passes = (2.0 * (about_centres / about_hinge - 1.0)) as usize;
            let passes = passes.min(MOST_MOTOR_PASSES);
            for (end, _) in ends {
                if bodies[end].is_dynamic() && bodies[end].additional_pgs_iterations() < passes {
                    bodies[end].set_additional_pgs_iterations(passes);
                }
            }
        }
    }

    fn add_joint(&mut self, spec: &JointSpec) -> Checked<Option<Handle>> {
        spec.joint.check()?;
        let (own, other) = match (spec.own, spec.other) {
            (Mount::Absent, _) | (_, Mount::Absent) => return Ok(None),
            (Mount::Body(own), Mount::World) => (own, self.ground()),
            (Mount::Body(own), Mount::Body(other)) if own != other => (own, other),
            (Mount::Body(_), Mount::Body(_)) => return Err("it joins a body to itself".into()),
            _ => return Err("each of its ends needs a `Body` and a `Transform`".into()),
        };
        let joint = build(&spec.joint);
        let handle = self.engine.joints.insert(body_handle(other), body_handle(own), joint, true);
        Ok(Some(handle.into_raw_parts()))
    }

    fn ground(&mut self) -> Handle {
        let add = || self.engine.bodies.insert(rp::RigidBodyBuilder::fixed()).into_raw_parts();
        *self.known.ground.get_or_insert_with(add)
    }
}

fn build(joint: &Joint) -> rp::GenericJoint {
    let (mut built, free) = specifics::joints::frames(joint);
    built.set_contacts_enabled(false);
    if let (Some(axis), Some(limits)) = (free, joint.limits) {
        built.set_limits(axis, limits.map(|limit| real(limit.into())));
    }
    if let (Some(axis), Some(Motor { speed, strength })) = (free, joint.motor) {
        built.set_motor_model(axis, rp::MotorModel::ForceBased);
        built.set_motor_velocity(axis, real(speed.into()), MOTOR_GAIN);
        built.set_motor_max_force(axis, real(strength.into()));
    }
    built
}
