//! The kinds of joint.

use tickwright_core::math::Vec2;

use super::rp;
use crate::physics2d::{Joint, JointKind};

/// The joint without its limits and its motor, and the axis that those act on.
pub fn frames(joint: &Joint) -> (rp::GenericJoint, Option<rp::JointAxis>) {
    let (locked, free) = match joint.kind {
        JointKind::Weld => (rp::JointAxesMask::LOCKED_FIXED_AXES, None),
        JointKind::Hinge => (rp::JointAxesMask::LOCKED_REVOLUTE_AXES, Some(rp::JointAxis::AngX)),
        JointKind::Slider { .. } => {
            (rp::JointAxesMask::LOCKED_PRISMATIC_AXES, Some(rp::JointAxis::LinX))
        }
    };
    // A slider cannot turn, so it may as well hold its body's origin, where a motor has no lever to fight.
    let (axis, shift) = match joint.kind {
        JointKind::Slider { axis } => (axis.normalize(), joint.anchor),
        JointKind::Weld | JointKind::Hinge => (Vec2::X, Vec2::ZERO),
    };
    // Rapier's sliders work on the X of their frames.
    let to_axis = rp::Rotation::from_cos_sin_unchecked(axis.x, axis.y);
    let turn = super::turning::by(joint.angle);
    let other_anchor = joint.other_anchor.as_vec2() - turn * shift;
    let mut built = rp::GenericJoint::new(locked);
    built.set_local_frame1(rp::Pose::from_parts(other_anchor, turn * to_axis));
    built.set_local_frame2(rp::Pose::from_parts(joint.anchor - shift, to_axis));
    (built, free)
}

/// A body's inertia about its centre of mass, and how far that is from a hinge with this frame.
pub fn inertia_and_arm(body: &rp::RigidBody, frame: &rp::Pose) -> (rp::Real, rp::Vector) {
    let mass = &body.mass_properties().local_mprops;
    (mass.principal_inertia(), mass.local_com - frame.translation)
}
