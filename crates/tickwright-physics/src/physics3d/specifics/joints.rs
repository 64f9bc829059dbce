//! The kinds of joint.

use tickwright_core::math::{Quat, Transform, Vec3};

use super::{pose, rp};
use crate::{Joint, JointKind};

/// The joint without its limits and its motor, and the axis that those act on.
pub fn frames(joint: &Joint) -> (rp::GenericJoint, Option<rp::JointAxis>) {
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
    (built, free)
}

/// A body's inertia about its centre of mass, and how far that is from the axis of a hinge with this frame.
pub fn inertia_and_arm(body: &rp::RigidBody, frame: &rp::Pose) -> (rp::Real, rp::Vector) {
    let axis = frame.rotation * rp::Vector::X;
    let mass = &body.mass_properties().local_mprops;
    let inertia = axis.dot(mass.reconstruct_inertia_matrix() * axis);
    (inertia, (mass.local_com - frame.translation).reject_from_normalized(axis))
}
