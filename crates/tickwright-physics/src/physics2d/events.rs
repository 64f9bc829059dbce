//! What 2D physics tells a game. The order is as in 3D, and a collider's event about the tiles is its last.

use std::fmt;

use tickwright_core::math::{DVec2, UVec2, Vec2};
use tickwright_core::{Entity, State};

/// A collider with [`Contacts`](super::Contacts) has met another.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "physics2d::ContactBegan")]
#[non_exhaustive]
pub struct ContactBegan {
    /// The one that reports.
    pub collider: Entity,
    /// The one that it met.
    pub other: Entity,
    /// Where, in the world.
    pub point: DVec2,
    /// The way that the other pushes it.
    pub normal: Vec2,
    /// How fast the two were closing along the normal.
    pub speed: f32,
    /// Whether the other has just reported the same contact. Pass these over to play one sound.
    pub is_echo: bool,
}

/// A collider with [`Contacts`](super::Contacts) no longer touches another.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "physics2d::ContactEnded")]
#[non_exhaustive]
pub struct ContactEnded {
    /// The one that reports.
    pub collider: Entity,
    /// The one that it touched, which may have been despawned.
    pub other: Entity,
}

/// A collider with [`Contacts`](super::Contacts), or a [`Sensor`](super::Sensor), has met the tiles. They count as
/// one thing, so going from one tile to the next is no new contact.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "physics2d::TileContactBegan")]
#[non_exhaustive]
pub struct TileContactBegan {
    /// The one that reports, and the event's target.
    pub collider: Entity,
    /// The column and the row of the tile that it hit hardest.
    pub tile: UVec2,
    /// Where, in the world.
    pub point: DVec2,
    /// Out of the tile. It is zero for a sensor whose middle is inside that.
    pub normal: Vec2,
    /// How fast it was closing along the normal. It is zero for a sensor.
    pub speed: f32,
}

/// A collider that touched tiles no longer touches any.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "physics2d::TileContactEnded")]
#[non_exhaustive]
pub struct TileContactEnded {
    /// The one that reports, and the event's target.
    pub collider: Entity,
}

/// A collider has entered a [`Sensor`](super::Sensor).
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "physics2d::TriggerBegan")]
#[non_exhaustive]
pub struct TriggerBegan {
    /// The sensor.
    pub sensor: Entity,
    /// What entered.
    pub other: Entity,
}

/// A collider has left a [`Sensor`](super::Sensor).
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "physics2d::TriggerEnded")]
#[non_exhaustive]
pub struct TriggerEnded {
    /// The sensor.
    pub sensor: Entity,
    /// What left, which may have been despawned.
    pub other: Entity,
}

/// Physics was given something that it cannot simulate, and went on without it. This is also logged.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(name = "physics2d::PhysicsError")]
#[non_exhaustive]
pub struct PhysicsError {
    /// Whose it is, and the event's target. There is none for gravity and the tiles.
    pub entity: Option<Entity>,
    /// The entity's id, what is wrong, and what was done about it.
    pub message: String,
}

impl fmt::Display for PhysicsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
