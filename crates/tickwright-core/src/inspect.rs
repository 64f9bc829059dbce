//! Listing what a world has by name, for tools that know none of the game's types.

use crate::registry::{ENTITIES, Role};
use crate::{Entity, World};

/// Listing by name. [`field`](Self::field) reads what these name.
impl World {
    /// The [entities](Self::entities) after the first so many. It passes over those by whole pages, so
    /// a list can show any part of a large world.
    pub fn entities_after(&self, skipped: usize) -> impl Iterator<Item = Entity> {
        self.store.shape(ENTITIES).numbers_from(skipped).map(Entity)
    }

    /// The names of the components that an entity has, in order.
    pub fn component_names(&self, entity: Entity) -> Vec<&str> {
        let components = self.book.columns.public(Role::Component);
        let held = components.filter(|(column, _)| self.store.shape(*column).contains(entity.0));
        sorted(held.map(|(_, component)| &*component.name))
    }

    /// The names of the resources, in order.
    pub fn resource_names(&self) -> Vec<&str> {
        sorted(self.book.columns.public(Role::Resource).map(|(_, resource)| &*resource.name))
    }

    /// The names of the relations, in the order in which the rules have them.
    pub fn relation_names(&self) -> Vec<&str> {
        self.book.columns.public(Role::Relation).map(|(_, relation)| &*relation.name).collect()
    }

    /// The subjects that the relation of this name links to an object.
    pub fn subjects_named(&self, relation: &str, object: Entity) -> impl Iterator<Item = Entity> {
        let mut relations = self.book.columns.public(Role::Relation);
        let column =
            relations.find(|(_, known)| *known.name == *relation).map(|(column, _)| column);
        let subjects = move |column| self.store.shape(column).indexed(object.0);
        column.into_iter().flat_map(subjects).map(Entity)
    }
}

fn sorted<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut names: Vec<_> = names.collect();
    names.sort();
    names
}
