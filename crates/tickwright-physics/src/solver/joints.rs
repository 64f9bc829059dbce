//! Adding and removing joints.

use tickwright_core::math::{Quat, Transform, Vec3};

use super::{Step, body_handle, pose, real, rp};
use crate::limits::Checked;
use crate::roster::Handle;
use crate::survey::{JointSpec, Mount};
use crate::{Joint, JointKind, Motor};

/// The force that a motor gives for each unit of speed that it lacks. This much leaves its strength
/// as its only limit.
const MOTOR_GAIN: rp::Real = 1e9;

impl Step<'_, '_> {
    pub(super) fn update_joints(&mut self) {
        for (entity, spec) in self.known.joints.differences(self.survey.joints(&self.known.bodies))
        {
            if let Some((index, generation)) = self.known.joints.handle(entity) {
                let old = rp::ImpulseJointHandle::from_raw_parts(index, generation);
                self.engine.joints.remove(old, true);
            }
            let added = spec.as_ref().map_or(Ok(None), |spec| self.add_joint(spec));
            let handle = added.unwrap_or_else(|problem| {
                self.outcome.error(entity, "its joint is left out", &problem);
                None
            });
            self.known.joints.set(entity, spec, handle);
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
    let (locked, free) = match joint.kind {
        JointKind::Fixed => (rp::JointAxesMask::LOCKED_FIXED_AXES, None),
        JointKind::Ball => (rp::JointAxesMask::LOCKED_SPHERICAL_AXES, None),
        JointKind::Hinge { .. } => {
            (rp::JointAxesMask::LOCKED_REVOLUTE_AXES, Some(rp::JointAxis::AngX))
        }
        JointKind::Slider { .. } => {
            (rp::JointAxesMask::LOCKED_PRISMATIC_AXES, Some(rp::JointAxis::LinX))
        }
    };
    // Rapier's hinges and sliders work on the X of their frames.
    let to_axis = Quat::from_rotation_arc(Vec3::X, joint.axis().normalize());
    let frame = |anchor, rotation| pose(&Transform { rotation, ..Transform::at(anchor) });
    // A slider cannot turn, so it may as well hold its body's origin, where a motor has no lever to fight.
    let shift = match joint.kind {
        JointKind::Slider { .. } => joint.anchor,
        _ => Vec3::ZERO,
    };
    let other_anchor = joint.other_anchor - (joint.rotation.normalize() * shift).as_dvec3();
    let mut built = rp::GenericJoint::new(locked);
    built.set_local_frame1(frame(other_anchor, joint.rotation * to_axis));
    built.set_local_frame2(frame((joint.anchor - shift).into(), to_axis));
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
