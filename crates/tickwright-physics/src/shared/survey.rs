//! Reading from an entity's components what the solver should hold of it.

use tickwright_core::math::Transform;
use tickwright_core::{Entity, Result, State, World};

use super::dim::placement;
use super::dim::*;
use crate::limits::{self, Checked};
use crate::roster::Handle;

#[derive(State, Clone, Copy)]
pub struct BodySpec {
    pub body: Body,
    pub character: Option<Character>,
    /// In the world.
    pub transform: Transform,
    pub velocity: Velocity,
}

impl BodySpec {
    /// Whether it is kinematic and no character, so that the game says where it goes.
    pub fn is_driven(&self) -> bool {
        self.body.kind == BodyKind::Kinematic && self.character.is_none()
    }

    /// Whether it neither moves nor tries to walk.
    pub fn is_at_rest(&self) -> bool {
        self.velocity == Velocity::ZERO && !self.character.is_some_and(|own| own.wants_to_walk())
    }

    pub fn check(&self) -> Checked {
        limits::pose(&self.transform)?;
        match &self.character {
            Some(character) => character.check(),
            None => self.body.check(),
        }
    }
}

/// What a collider or the end of a joint is fastened to.
#[derive(State, Clone, Copy, PartialEq)]
pub enum Mount {
    World,
    Body(Handle),
    /// A body that was refused or despawned, or is out of a client's view.
    Absent,
    NotABody,
}

impl Mount {
    pub fn handle(self) -> Option<Handle> {
        match self {
            Self::Body(handle) => Some(handle),
            Self::World | Self::Absent | Self::NotABody => None,
        }
    }
}

#[derive(State, Clone, Copy, PartialEq)]
pub enum Role {
    Silent,
    Reporting,
    Sensor,
}

impl Role {
    /// Whether its collider keeps a list of what it touches.
    pub fn reports(self) -> bool {
        self != Self::Silent
    }
}

#[derive(State, Clone)]
pub struct ColliderSpec {
    pub collider: Collider,
    pub role: Role,
    pub mount: Mount,
    /// Of the shape, on its mount.
    pub place: Transform,
}

#[derive(State, Clone, Copy)]
pub struct JointSpec {
    pub joint: Joint,
    pub own: Mount,
    pub other: Mount,
}

/// A world's physical components.
pub struct Survey<'w> {
    pub world: &'w World,
    pub gravity: Vector,
}

impl<'w> Survey<'w> {
    pub fn of(world: &'w World) -> Result<Self> {
        Ok(Self { world, gravity: world.resource::<Gravity>()?.0 })
    }

    pub fn tick_seconds(&self) -> f64 {
        self.world.tick().rate().tick_seconds()
    }

    /// Whether it has a body, a collider or a joint, with a `Transform` or without.
    pub fn is_physical(&self, entity: Entity) -> bool {
        self.has::<Collider>(entity)
            || self.has::<Body>(entity)
            || Character::of(self.world, entity).is_some()
            || self.has::<Joint>(entity)
    }

    pub fn is_asleep(&self, body: Entity) -> bool {
        self.has::<Asleep>(body)
    }

    pub fn body(&self, entity: Entity) -> Option<BodySpec> {
        let character = Character::of(self.world, entity);
        let body = if character.is_some() { Body::kinematic() } else { *self.world.get(entity)? };
        let transform = placement::to_world(self.world, entity, *self.world.get(entity)?);
        let velocity = self.world.get(entity).copied().unwrap_or_default();
        Some(BodySpec { body, character, transform, velocity })
    }

    pub fn collider(&self, entity: Entity) -> Option<(&'w Collider, Role)> {
        let collider = self.world.get::<Collider>(entity)?;
        self.world.get::<Transform>(entity)?;
        let role = if self.has::<Sensor>(entity) {
            Role::Sensor
        } else if self.has::<Contacts>(entity) {
            Role::Reporting
        } else {
            Role::Silent
        };
        Some((collider, role))
    }

    /// What a collider lists as touching it, or as inside it, if it keeps a list.
    pub fn listed(&self, collider: Entity) -> Option<&'w [Entity]> {
        match self.world.get::<Sensor>(collider) {
            Some(sensor) => Some(sensor.inside()),
            None => self.world.get(collider).map(Contacts::touching),
        }
    }

    fn has<T: State>(&self, entity: Entity) -> bool {
        self.world.get::<T>(entity).is_some()
    }
}
