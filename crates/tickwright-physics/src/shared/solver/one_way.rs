//! Colliders that stop only what comes down on them. Their up is their own +Y. Only 2D makes any.

use tickwright_core::math;

use super::hooks::Side;
use super::rapier::parry::query;
use super::rapier::pipeline::ModifiableManifold;
use super::rp;
use super::specifics::HAS_ONE_WAY;

/// In a collider's user data, above its entity's number.
const ONE_WAY: u128 = 1 << 64;
/// In a body's, above the marks of a stand-in.
pub const DROPS_THROUGH: u128 = 1 << 66;
/// The least upward part of the normal of a contact from above. It allows slopes of 60°.
const LEAST_UPWARD: rp::Real = 0.5;
/// In metres. What is no deeper in a platform than this is on it.
const SHALLOW: rp::Real = 0.02;

/// What a manifold's user data says of its two colliders. A new one has `APART`.
const APART: u32 = 0;
const STANDING: u32 = 1;
const PASSING: u32 = 2;

/// What to add to a collider's user data.
pub fn mark(is_one_way: bool) -> u128 {
    if is_one_way { ONE_WAY } else { 0 }
}

pub fn is_one_way(collider: &rp::Collider) -> bool {
    HAS_ONE_WAY && collider.user_data & ONE_WAY != 0
}

pub fn drops_through(body: &rp::RigidBody) -> bool {
    body.user_data & DROPS_THROUGH != 0
}

/// `normal` points out of a platform with this rotation.
pub fn is_from_above(platform: rp::Rotation, normal: rp::Vector) -> bool {
    normal.dot(platform * rp::Vector::Y) >= LEAST_UPWARD
}

/// Whether a collider has just come down on a platform, if they have these poses.
pub fn has_landed(
    platform: &rp::Collider,
    platform_pose: &rp::Pose,
    mover: &rp::Collider,
    mover_pose: &rp::Pose,
) -> bool {
    let contact =
        query::contact(platform_pose, platform.shape(), mover_pose, mover.shape(), SHALLOW);
    contact.ok().flatten().is_some_and(|contact| {
        contact.dist >= -SHALLOW && is_from_above(platform_pose.rotation, contact.normal1)
    })
}

/// Drops the contacts of what is passing through a platform.
pub fn let_through(
    [first, second]: [Side<'_>; 2],
    manifold: &mut ModifiableManifold<'_>,
    dt: rp::Real,
) {
    // Of two that are one-way, the lower is the platform.
    let is_first_below = is_from_above(first.collider.rotation(), *manifold.normal);
    let (platform, mover, normal) = match [first, second].map(|side| is_one_way(side.collider)) {
        [false, false] => return,
        [true, is_also] if !is_also || is_first_below => (first, second, *manifold.normal),
        _ => (second, first, -*manifold.normal),
    };
    let contacts = manifold.solver_contacts.iter();
    let Some(deepest) = contacts.min_by(|one, other| math::total_cmp(one.dist, other.dist)) else {
        *manifold.user_data = APART;
        return;
    };
    let point = deepest.anchor1;
    let closing = (platform.velocity_at(point) - mover.velocity_at(point)).dot(normal);
    let is_on_top = match *manifold.user_data {
        STANDING => true,
        PASSING => deepest.dist >= 0.0,
        // What falls is first seen when it is already some way in.
        _ => deepest.dist >= -SHALLOW - math::max(closing, 0.0) * dt,
    };
    let is_from_above = is_from_above(platform.collider.rotation(), normal);
    if is_on_top && is_from_above && !mover.body.is_some_and(drops_through) {
        *manifold.user_data = STANDING;
        return;
    }
    *manifold.user_data = if deepest.dist < -SHALLOW || is_from_above { PASSING } else { APART };
    manifold.solver_contacts.clear();
}
