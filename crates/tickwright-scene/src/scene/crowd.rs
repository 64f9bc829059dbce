//! One node that shows its mesh in many places.

use tickwright_core::math::glam::DAffine3;
use tickwright_core::math::{DVec3, Transform};
use tickwright_core::{Entity, Result};

use super::{Node, NodeId, Scene};
use crate::{Colour, placement};

/// One member of a [crowd](Scene::crowd).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// Where it is in the crowd's node.
    pub transform: Transform,
    /// Multiplies the colours of the mesh's materials, in place of the node's.
    pub colour: Colour,
    /// What picking it gives.
    pub entity: Option<Entity>,
}

impl Member {
    /// One that stands for no entity.
    #[inline]
    pub fn new(transform: Transform, colour: Colour) -> Self {
        Self { transform, colour, entity: None }
    }

    /// Says which entity it stands for.
    #[inline]
    #[must_use]
    pub fn of(self, entity: Entity) -> Self {
        Self { entity: Some(entity), ..self }
    }
}

/// Crowds.
impl Scene {
    /// The members of a node's crowd, to change. From the first call on, the node shows its mesh once
    /// for each of those, and not where it is itself.
    ///
    /// It is the cheapest way to draw very many things, and needs no `Transform` in the world: fill
    /// it from a query in each frame.
    pub fn crowd(&mut self, id: NodeId) -> Result<&mut Vec<Member>> {
        Ok(self.node_mut(id)?.details_mut().crowd.get_or_insert_default())
    }

    /// Where an entity is shown: at its sprite, at its own node, or else as a member of a crowd, which is searched for.
    pub fn place_of(&self, entity: Entity) -> Option<DVec3> {
        #[cfg(feature = "sprites")]
        if let Some(place) = self.sprites.place_of(entity) {
            return Some(place);
        }
        let in_crowd = |(_, node): (NodeId, &Node)| {
            let member = node.crowd()?.iter().find(|member| member.entity == Some(entity))?;
            Some(node.matrix().transform_point3(member.transform.translation))
        };
        let own = self.node_of(entity).map(|id| self.tree[id].matrix().translation);
        own.or_else(|| self.nodes().find_map(in_crowd))
    }
}

impl Node {
    /// The members of its [crowd](Scene::crowd), if it has one.
    #[inline]
    pub fn crowd(&self) -> Option<&[Member]> {
        self.details.as_ref()?.crowd.as_deref()
    }

    /// Each place in the world where its mesh is, with the member that is there.
    pub(super) fn places(&self) -> impl Iterator<Item = (DAffine3, Option<&Member>)> {
        let (world, members) = (self.matrix(), self.crowd().unwrap_or_default().iter());
        let members =
            members.map(move |own| (world * placement::matrix(&own.transform), Some(own)));
        self.crowd().is_none().then_some((world, None)).into_iter().chain(members)
    }
}
