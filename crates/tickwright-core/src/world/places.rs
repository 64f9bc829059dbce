//! Where an entity is in the world, when its `Transform` is from its parent's.

use super::World;
use crate::math::Transform;
use crate::{ChildOf, Entity};

/// Places.
impl World {
    /// An entity's [`Transform`] in the world: its own, after those of its [`ChildOf`] ancestors.
    /// One that has none is where its parent is. It is `None` if none of them has one.
    pub fn world_transform(&self, entity: Entity) -> Option<Transform> {
        let lineage = std::iter::successors(Some(entity), |child| self.parent(*child));
        let transforms = lineage.filter_map(|own| self.get::<Transform>(own).copied());
        transforms.reduce(|below, above| above * below)
    }

    pub(crate) fn parent(&self, child: Entity) -> Option<Entity> {
        self.objects::<ChildOf>(child).next().map(|(parent, _)| parent)
    }
}
