//! Which body a collider or a joint belongs to, and where it is.

use tickwright_core::math::{Quat, Transform, Vec3};
use tickwright_core::{ChildOf, Entity, World};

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
                    let body = Self::of_body(entity, transform);
                    return Self { local: within(&body.local, local), ..body };
                }
                local = within(transform, local);
            }
            match world.objects::<ChildOf>(entity).next() {
                Some((parent, _)) => entity = parent,
                None => return Self { body: None, local },
            }
        }
    }

    pub fn in_world(&self, world: &World) -> Transform {
        match self.body.and_then(|body| world.get::<Transform>(body)) {
            Some(body) => Transform { scale: Transform::IDENTITY.scale, ..*body } * self.local,
            None => self.local,
        }
    }
}

/// `parent * child`, with the child turned the other way where the parent is a mirror.
fn within(parent: &Transform, child: Transform) -> Transform {
    let signs = Vec3::select(parent.scale.cmplt(Vec3::ZERO), Vec3::NEG_ONE, Vec3::ONE);
    let Vec3 { x, y, z } = child.rotation.xyz() * signs * signs.element_product();
    *parent * Transform { rotation: Quat::from_xyzw(x, y, z, child.rotation.w), ..child }
}

/// Where a collider's shape is, given where its entity is.
pub fn of_shape(collider: &Collider, entity: &Transform) -> Transform {
    Transform { translation: entity.transform_point(collider.offset.as_dvec3()), ..*entity }
}
