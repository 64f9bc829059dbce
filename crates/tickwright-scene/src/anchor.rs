//! What an effect is tied to.

use tickwright_core::Entity;
use tickwright_core::math::DVec3;

use crate::NodeId;

/// Where an emitter, a label or a bar is. Each kind converts into this, so it is seldom named.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    /// A place in the world.
    Place(DVec3),
    /// Wherever an entity is drawn: blended, and within its parents. It needs no `Visual`.
    Entity(Entity),
    /// Wherever a node is.
    Node(NodeId),
}

impl From<DVec3> for Anchor {
    fn from(place: DVec3) -> Self {
        Self::Place(place)
    }
}

impl From<Entity> for Anchor {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl From<NodeId> for Anchor {
    fn from(node: NodeId) -> Self {
        Self::Node(node)
    }
}
