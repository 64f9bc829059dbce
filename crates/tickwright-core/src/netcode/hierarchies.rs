//! All of a game's hierarchical relations at once, whatever their types.
//!
//! Interest management needs this: a child is seen with its parent, and the server cannot name the
//! game's relations.

use crate::{Changes, Cursor, Entity, Rules, World};

/// Every hierarchy at once.
impl World {
    /// Whether any entity has a parent, in any hierarchy.
    #[inline]
    pub fn has_parents(&self) -> bool {
        self.book.columns.hierarchies.iter().any(|column| self.store.shape(*column).len() > 0)
    }

    /// An entity's parent in each hierarchy in which it has one. [`ChildOf`](crate::ChildOf) is the first.
    pub fn all_parents(&self, child: Entity) -> impl Iterator<Item = Entity> {
        self.book.columns.hierarchies.iter().filter_map(move |column| {
            let relation = self.book.columns[column.index()].relation();
            relation.parent(&self.store, *column, child)
        })
    }

    /// An entity's children in every hierarchy.
    pub fn all_children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        self.children(parent)
    }
}

impl Cursor {
    /// Follows the pairs of every hierarchy that the rules have, for [`Changes::add_reparented`].
    #[must_use]
    pub fn follow_hierarchies(mut self, rules: &Rules) -> Self {
        for column in &rules.0.columns.hierarchies {
            self = self.follow_relation(rules.0.columns[column.index()].relation());
        }
        self
    }
}

impl Changes {
    /// Adds to `entities` those that have gained, lost or changed a parent, once for each hierarchy in
    /// which they did. The cursor has to [follow the hierarchies](Cursor::follow_hierarchies).
    pub fn add_reparented(&self, world: &World, entities: &mut Vec<Entity>) {
        for column in &world.book.columns.hierarchies {
            let relation = world.book.columns[column.index()].relation();
            entities.extend(self.changed_subjects(relation));
        }
    }
}
