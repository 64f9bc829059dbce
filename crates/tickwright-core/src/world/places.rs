//! Where an entity is in the world, when its `Transform` is from its parent's.

use super::World;
use crate::math::Transform;
use crate::{ChildOf, Entity};

/// Places.
impl World {
    /// The entity that this is a [`ChildOf`].
    pub fn parent(&self, child: Entity) -> Option<Entity> {
        self.objects::<ChildOf>(child).next().map(|(parent, _)| parent)
    }

    /// The entity, its [parent](Self::parent), and so on up.
    pub fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |child| self.parent(*child))
    }

    /// An entity's [`Transform`] in the world: its own, after those of its [`ChildOf`] ancestors.
    /// One that has none is where its parent is. It is `None` if none of them has one.
    /// One that a [locator](crate::Rules::locator) finds is where that says, whatever its parent.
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
        for own in self.lineage(entity) {
            let transform = local(own);
            if let Some(in_world) = self.located_transform(own, fraction, transform) {
                return Some(within(in_world, below));
            }
            below = transform.map(|above| within(above, below)).or(below);
        }
        below
    }

    /// Whether the rules have a [locator](crate::Rules::locator). If they do, an entity can move with
    /// nothing written, so code that follows places cannot rely on a [`Cursor`](crate::Cursor) alone.
    pub fn has_locators(&self) -> bool {
        !self.book.locators.is_empty()
    }

    /// Where the first [locator](crate::Rules::locator) that knows an entity puts it, `fraction` of the
    /// way through the last tick. The answer is in the world, whatever the entity's parent, and is
    /// `None` if no locator knows the entity.
    ///
    /// `own` is the entity's own [`Transform`], blended or not as the caller needs. It gives the scale,
    /// and also the rotation unless an [orienter](crate::Rules::orienter) knows the entity.
    ///
    /// This is for code that keeps a hierarchy of its own, as a scene does. Other code wants
    /// [`world_transform`](Self::world_transform).
    pub fn located_transform(
        &self,
        entity: Entity,
        fraction: f64,
        own: Option<Transform>,
    ) -> Option<Transform> {
        let book = &self.book;
        let translation = book.locators.iter().find_map(|locate| locate(self, entity, fraction))?;
        let facing = book.orienters.iter().find_map(|orient| orient(self, entity, fraction));
        let own = own.unwrap_or_default();
        Some(Transform { translation, rotation: facing.unwrap_or(own.rotation), scale: own.scale })
    }
}
