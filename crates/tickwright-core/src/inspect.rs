//! What an inspector lists, with none of the game's types.

use crate::registry::{ENTITIES, Role};
use crate::{Entity, World};

/// The entities from so many into the spawn order, found by counting whole pages.
pub fn entities_from(world: &World, index: usize) -> impl Iterator<Item = Entity> {
    world.store.shape(ENTITIES).numbers_from(index).map(Entity)
}

/// The names of the components that an entity has, in order.
pub fn components(world: &World, entity: Entity) -> Vec<&str> {
    let all = world.book.columns.public(Role::Component);
    sorted(
        all.filter(|(column, _)| world.store.shape(*column).contains(entity.0))
            .map(|(_, own)| &*own.name),
    )
}

/// The names of the resources, in order.
pub fn resources(world: &World) -> Vec<&str> {
    sorted(world.book.columns.public(Role::Resource).map(|(_, own)| &*own.name))
}

/// Each relation's name, with the subjects that it links to an object.
pub fn relations(
    world: &World,
    object: Entity,
) -> impl Iterator<Item = (&str, impl Iterator<Item = Entity>)> {
    let all = world.book.columns.public(Role::Relation);
    all.map(move |(column, own)| {
        (&*own.name, world.store.shape(column).indexed(object.0).map(Entity))
    })
}

fn sorted<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut names: Vec<_> = names.collect();
    names.sort();
    names
}
