//! Which body a collider or a joint belongs to, and where it is.

use tickwright_core::math::Transform;
use tickwright_core::{Entity, World};

use crate::{Body, Character, Collider};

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
    pub fn of_body(body: Entity, transform: &Transform) -> Self {
        Self {
            body: Some(body),
            local: Transform { scale: transform.scale, ..Transform::IDENTITY },
        }
    }

    pub fn of(world: &World, mut entity: Entity) -> Self {
        let mut local = Transform::IDENTITY;
        loop {
            if let Some(transform) = world.get::<Transform>(entity) {
                if world.get::<Body>(entity).is_some() || world.get::<Character>(entity).is_some() {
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

/// Where in the world an entity's `Transform` is from, unless that is the origin. Locators are not
/// asked: what is aboard a ship in space is solved around the ship, and not the Sun.
fn frame_of(world: &World, entity: Entity) -> Option<Transform> {
    let ancestors = world.lineage(entity).skip(1);
    let frames = ancestors.filter_map(|own| world.get::<Transform>(own).copied());
    frames.reduce(|below, above| above * below)
}

/// Where an entity with this `Transform` is in the world.
pub fn to_world(world: &World, entity: Entity, local: Transform) -> Transform {
    frame_of(world, entity).map_or(local, |frame| frame * local)
}

/// The `Transform` that puts an entity at a place in the world, with the scale that it has. A parent
/// that is scaled to nothing has no such place, and then it stays as it is.
pub fn from_world(world: &World, entity: Entity, place: &Transform, now: Transform) -> Transform {
    let Some(frame) = frame_of(world, entity) else { return *place };
    let Transform { translation, rotation, .. } = place.relative_to(&frame);
    if translation.is_finite() && rotation.is_finite() {
        Transform { translation, rotation, ..now }
    } else {
        now
    }
}

/// Where a collider's shape is, given where its entity is.
pub fn of_shape(collider: &Collider, entity: &Transform) -> Transform {
    Transform { translation: entity.transform_point(collider.offset.as_dvec3()), ..*entity }
}
