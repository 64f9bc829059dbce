//! Where an entity is in the world, when its `Transform` is from its parent's.

use super::World;
use crate::__places::{located, oriented};
use crate::math::Transform;
use crate::{ChildOf, Entity};

/// Places.
impl World {
    /// An entity's [`Transform`] in the world: its own, after those of its [`ChildOf`] ancestors.
    /// One that has none is where its parent is. It is `None` if none of them has one.
    /// One that a [locator](crate::Rules::locator) finds is where that says.
    pub fn world_transform(&self, entity: Entity) -> Option<Transform> {
        self.compose(entity, 1.0, |own| self.get::<Transform>(own).copied())
    }

    /// The same, a fraction of the way through the last tick, with each entity's own from `local`.
    pub(crate) fn compose(
        &self,
        entity: Entity,
        fraction: f64,
        local: impl Fn(Entity) -> Option<Transform>,
    ) -> Option<Transform> {
        let mut below = None;
        let within =
            |above: Transform, below: Option<Transform>| below.map_or(above, |own| above * own);
        for own in std::iter::successors(Some(entity), |child| self.parent(*child)) {
            let transform = local(own);
            // A locator's place is in the world already.
            if let Some(translation) = located(self, own, fraction) {
                let transform = transform.unwrap_or_default();
                let rotation = oriented(self, own, fraction).unwrap_or(transform.rotation);
                return Some(within(Transform { translation, rotation, ..transform }, below));
            }
            below = transform.map(|above| within(above, below)).or(below);
        }
        below
    }

    pub(crate) fn parent(&self, child: Entity) -> Option<Entity> {
        self.objects::<ChildOf>(child).next().map(|(parent, _)| parent)
    }
}
