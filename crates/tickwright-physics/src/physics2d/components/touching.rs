//! Colliders that report what they touch. The lists are state, and events are their changes.

use tickwright_core::{Entity, State};

/// Has the entity's collider report [`ContactBegan`](crate::physics2d::ContactBegan),
/// [`TileContactBegan`](crate::physics2d::TileContactBegan) and their endings.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[state(name = "physics2d::Contacts")]
pub struct Contacts {
    pub(crate) touching: Vec<Entity>,
    pub(crate) touches_tiles: bool,
}

impl Contacts {
    /// The colliders that it touches, in spawn order.
    pub fn touching(&self) -> &[Entity] {
        &self.touching
    }

    /// Whether it touches any tile.
    pub fn touches_tiles(&self) -> bool {
        self.touches_tiles
    }
}

/// Makes the entity's collider a region that stops nothing and weighs nothing, and that reports
/// [`TriggerBegan`](crate::physics2d::TriggerBegan) and its ending. On a body that can move, it reports
/// the tiles too.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[state(name = "physics2d::Sensor")]
pub struct Sensor {
    pub(crate) inside: Vec<Entity>,
    pub(crate) touches_tiles: bool,
}

impl Sensor {
    /// The colliders that overlap it, in spawn order.
    pub fn inside(&self) -> &[Entity] {
        &self.inside
    }

    /// Whether any tile overlaps it.
    pub fn touches_tiles(&self) -> bool {
        self.touches_tiles
    }
}
