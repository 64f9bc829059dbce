//! Which body a collider or a joint belongs to, and where it is.

use std::collections::BTreeSet;

use tickwright_core::math::Transform;
use tickwright_core::{ChildOf, Entity, World};

use super::dim::{Body, Character, Collider, Sensor, raise};

/// Where an entity is in its hierarchy, up to the nearest body.
#[derive(Clone, Copy)]
pub struct Placement {
    /// The entity itself, or its nearest ancestor that is a body.
    pub body: Option<Entity>,
    /// In the world if there is no body. Otherwise from the body's origin along its axes, with its
    /// scale taken in, since a rigid body has none.
    pub local: Transform,
}

impl Placement {
    /// For a body with this transform in the world.
    fn of_body(body: Entity, transform: &Transform) -> Self {
        Self {
            body: Some(body),
            local: Transform { scale: transform.scale, ..Transform::IDENTITY },
        }
    }

    pub fn of(world: &World, mut entity: Entity) -> Self {
        let mut local = Transform::IDENTITY;
        loop {
            if let Some(transform) = world.get::<Transform>(entity) {
                if is_body(world, entity) {
                    let body = Self::of_body(entity, &to_world(world, entity, *transform));
                    return Self { local: body.local * local, ..body };
                }
                local = *transform * local;
            }
            match world.parent(entity) {
                Some(parent) => entity = parent,
                None => return Self { body: None, local },
            }
        }
    }

    pub fn in_world(&self, world: &World) -> Transform {
        match self.body.and_then(|body| Some(to_world(world, body, *world.get(body)?))) {
            Some(body) => Transform { scale: Transform::IDENTITY.scale, ..body } * self.local,
            None => self.local,
        }
    }
}

/// The transforms of an entity's ancestors, the nearest first. Locators are not asked: what is aboard
/// a ship in space is solved around the ship, and not the Sun.
fn ancestors(world: &World, entity: Entity) -> impl Iterator<Item = Transform> {
    world.lineage(entity).skip(1).filter_map(|own| world.get::<Transform>(own).copied())
}

/// Where an entity with this `Transform` is in the world. One ancestor at a time, since two of them
/// together may have a shear, which a `Transform` cannot hold.
pub fn to_world(world: &World, entity: Entity, local: Transform) -> Transform {
    ancestors(world, entity).fold(local, |below, above| above * below)
}

/// The `Transform` that puts an entity at a place in the world, with the scale that it has. A parent
/// that is scaled to nothing has no such place, and then it stays as it is.
pub fn from_world(world: &World, entity: Entity, place: &Transform, now: Transform) -> Transform {
    let ancestors = Vec::from_iter(ancestors(world, entity));
    let local = ancestors.iter().rfold(*place, |below, above| below.relative_to(above));
    let Transform { translation, rotation, .. } = local;
    if translation.is_finite() && rotation.is_finite() {
        Transform { translation, rotation, ..now }
    } else {
        now
    }
}

/// Some entities and all of their descendants, in spawn order.
pub fn with_descendants(world: &World, mut unvisited: Vec<Entity>) -> Vec<Entity> {
    let mut visited = BTreeSet::new();
    while let Some(entity) = unvisited.pop() {
        if visited.insert(entity) {
            unvisited.extend(world.subjects::<ChildOf>(entity).map(|(child, _)| child));
        }
    }
    visited.into_iter().collect()
}

/// A body, and then those of its descendants that are not, and are not part of, another body.
pub fn members_of(world: &World, body: Entity) -> Vec<Entity> {
    let mut members = vec![body];
    let mut next = 0;
    while let Some(member) = members.get(next) {
        let children = world.subjects::<ChildOf>(*member).map(|(child, _)| child);
        members.extend(children.filter(|child| !is_body(world, *child)));
        next += 1;
    }
    members
}

/// Whether it has what a body needs, be that valid or not.
pub fn is_body(world: &World, entity: Entity) -> bool {
    (world.get::<Body>(entity).is_some() || Character::of(world, entity).is_some())
        && world.get::<Transform>(entity).is_some()
}

/// The colliders that are part of a body, each with its entity's place in the world.
pub fn parts_of(world: &World, body: Entity) -> Vec<Part> {
    let part = |entity| {
        Some(Part {
            collider: world.get::<Collider>(entity)?.clone(),
            place: Placement::of(world, entity).in_world(world),
            is_sensor: world.get::<Sensor>(entity).is_some(),
        })
    };
    members_of(world, body).into_iter().filter_map(part).collect()
}

pub struct Part {
    pub collider: Collider,
    pub place: Transform,
    pub is_sensor: bool,
}

/// Where a collider's shape is, given where its entity is.
pub fn of_shape(collider: &Collider, entity: &Transform) -> Transform {
    Transform { translation: entity.transform_point(raise(collider.offset.into())), ..*entity }
}
