//! What physics tells a game.
//!
//! A tick's errors come first. Then each collider that reports, in spawn order, has its endings and
//! then its beginnings, each in the spawn order of the other collider. An event's target is the
//! collider that reports, and its sender the other.

use std::fmt;

use tickwright_core::math::{DVec3, Vec3};
use tickwright_core::{Entity, State};

/// A collider with [`Contacts`](crate::Contacts) has met another.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "physics::ContactBegan")]
#[non_exhaustive]
pub struct ContactBegan {
    /// The one that reports.
    pub collider: Entity,
    /// The one that it met.
    pub other: Entity,
    /// Where, in the world.
    pub point: DVec3,
    /// The way that the other pushes it.
    pub normal: Vec3,
    /// How fast the two were closing along the normal, in metres a second.
    pub speed: f32,
    /// Whether the other has just reported the same contact. Pass these over to play one sound.
    pub is_echo: bool,
}

/// A collider with [`Contacts`](crate::Contacts) no longer touches another.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "physics::ContactEnded")]
#[non_exhaustive]
pub struct ContactEnded {
    /// The one that reports.
    pub collider: Entity,
    /// The one that it touched, which may have been despawned.
    pub other: Entity,
}

/// A collider has entered a [`Sensor`](crate::Sensor).
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "physics::TriggerBegan")]
#[non_exhaustive]
pub struct TriggerBegan {
    /// The sensor.
    pub sensor: Entity,
    /// What entered.
    pub other: Entity,
}

/// A collider has left a [`Sensor`](crate::Sensor).
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "physics::TriggerEnded")]
#[non_exhaustive]
pub struct TriggerEnded {
    /// The sensor.
    pub sensor: Entity,
    /// What left, which may have been despawned.
    pub other: Entity,
}

/// Physics was given something that it cannot simulate, and went on without it. This is also logged.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(name = "physics::PhysicsError")]
#[non_exhaustive]
pub struct PhysicsError {
    /// Whose it is, and the event's target. There is none for [`Gravity`](crate::Gravity).
    pub entity: Option<Entity>,
    /// The entity's id, what is wrong, and what was done about it.
    pub message: String,
}

impl fmt::Display for PhysicsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
