//! All of a game's hierarchical relations at once, whatever their types.

use crate::{Changes, Cursor, Entity, Rules, World};

/// Has a cursor follow every hierarchy.
pub fn follow_hierarchies(rules: &Rules, cursor: Cursor) -> Cursor {
    let relations =
        rules.0.columns.hierarchies.iter().map(|own| rules.0.columns[own.index()].relation());
    relations.fold(cursor, |cursor, relation| cursor.follow_relation(relation))
}

/// Adds the entities that such a cursor has found with a new parent, or without their old one.
pub fn list_reparented(world: &World, changes: &Changes, list: &mut Vec<Entity>) {
    for column in &world.book.columns.hierarchies {
        list.extend(changes.changed_subjects(world.book.columns[column.index()].relation()));
    }
}

/// Whether any entity has a parent.
pub fn has_parents(world: &World) -> bool {
    world.book.columns.hierarchies.iter().any(|column| world.store.shape(*column).len() > 0)
}

/// An entity's parent in each hierarchy in which it has one. `ChildOf` is the first.
pub fn all_parents(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    world.book.columns.hierarchies.iter().filter_map(move |column| {
        world.book.columns[column.index()].relation().parent(&world.store, *column, entity)
    })
}

/// An entity's children in every hierarchy.
pub fn all_children(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    world.children(entity)
}
