//! Blending across a change of parent.
//!
//! A `Transform` is within its entity's parent, so an earlier one means nothing under another parent.
//! It is carried over: out of the old parent into the world, and from there into the new parent as
//! that was at the same moment. Drawn within the blended parent, the entity then starts where it was.

use std::any::{Any, TypeId};

use crate::math::{DAffine3, DMat3, DQuat, Transform};
use crate::{Entity, State, World};

/// The hierarchy as it was at the moment that a blend starts from. It goes by the numbers of that
/// moment, since an entity may have been despawned since, or been given another number.
pub trait Past {
    /// The number that an entity of the present world had.
    fn number(&self, world: &World, entity: Entity) -> Option<u64>;
    /// Whether an entity of the present world is not to be drawn as coming from there.
    fn has_jumped(&self, entity: Entity) -> bool;
    fn transform(&self, world: &World, number: u64) -> Option<Transform>;
    fn parent(&self, world: &World, number: u64) -> Option<u64>;
}

/// Whether the component is the one that depends on a parent.
#[inline]
pub fn is_transform<T: State>() -> bool {
    TypeId::of::<T>() == TypeId::of::<Transform>()
}

/// If `T` is `Transform` and the entity had another parent: where it was, within its present one.
pub fn carried_over<T: State>(past: &impl Past, world: &World, entity: Entity) -> Option<T> {
    if !is_transform::<T>() {
        return None;
    }
    let number = number_if_reparented(past, world, entity)?;
    let now = world.get::<Transform>(entity)?;
    let within_parent =
        start_of_parent(past, world, entity).inverse() * place_then(past, world, number);
    // A parent that is scaled to nothing has no inside.
    let start = if within_parent.is_finite() { decompose(&within_parent, now) } else { *now };
    (&start as &dyn Any).downcast_ref().cloned()
}

/// The number that an entity had, if it is to be blended from under another parent.
fn number_if_reparented(past: &impl Past, world: &World, entity: Entity) -> Option<u64> {
    let number = past.number(world, entity)?;
    let has_same_parent = match (past.parent(world, number), world.parent(entity)) {
        (None, None) => true,
        (Some(old), Some(new)) => past.number(world, new) == Some(old),
        _ => false,
    };
    if has_same_parent || past.has_jumped(entity) {
        return None;
    }
    let has_places =
        past.transform(world, number).is_some() && world.get::<Transform>(entity).is_some();
    let follows_its_parent = located_at_start(world, entity, None).is_none();
    (has_places && follows_its_parent).then_some(number)
}

/// Where an entity was in the world.
fn place_then(past: &impl Past, world: &World, number: u64) -> DAffine3 {
    let mut place = DAffine3::IDENTITY;
    for own in std::iter::successors(Some(number), |own| past.parent(world, *own)) {
        let local = past.transform(world, own);
        if let Some(in_world) = located_at_start(world, Entity(own), local) {
            return matrix(in_world) * place;
        }
        place = matrix(local.unwrap_or_default()) * place;
    }
    place
}

/// Where in the world an entity's present parent is drawn as the blend starts.
fn start_of_parent(past: &impl Past, world: &World, entity: Entity) -> DAffine3 {
    let mut place = DAffine3::IDENTITY;
    for ancestor in world.lineage(entity).skip(1) {
        if let Some(number) = number_if_reparented(past, world, ancestor) {
            return place_then(past, world, number) * place;
        }
        let number = past.number(world, ancestor).filter(|_| !past.has_jumped(ancestor));
        let before = number.and_then(|number| past.transform(world, number));
        let local = world.get::<Transform>(ancestor).map(|now| before.unwrap_or(*now));
        if let Some(in_world) = located_at_start(world, ancestor, local) {
            return matrix(in_world) * place;
        }
        place = matrix(local.unwrap_or_default()) * place;
    }
    place
}

/// A locator is never asked about an entity that has gone.
fn located_at_start(world: &World, entity: Entity, own: Option<Transform>) -> Option<Transform> {
    if world.contains(entity) { world.located_transform(entity, 0.0, own) } else { None }
}

fn matrix(Transform { translation, rotation, scale }: Transform) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(scale.as_dvec3(), rotation.as_dquat(), translation)
}

/// The transform that is nearest to a matrix. A mirror can be put along any axis, so it is put where
/// `like` has it, or the blend to that would pass through a scale of zero.
fn decompose(matrix: &DAffine3, like: &Transform) -> Transform {
    let DMat3 { x_axis, y_axis, z_axis } = matrix.matrix3;
    let mut scale = like.scale.as_dvec3().map(|own| if own < 0.0 { -1.0 } else { 1.0 });
    if scale.element_product() * matrix.matrix3.determinant() < 0.0 {
        scale.x = -scale.x;
    }
    // Under a parent that is stretched unevenly, the axes may not be square to each other.
    let back = (z_axis * scale.z).normalize();
    let right = (y_axis * scale.y).cross(back).normalize();
    let rotation = if right.is_finite() {
        DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).normalize().as_quat()
    } else {
        like.rotation
    };
    scale.x *= x_axis.length();
    scale.y *= y_axis.length();
    scale.z *= z_axis.length();
    Transform { translation: matrix.translation, rotation, scale: scale.as_vec3() }
}
