//! Reading where agents are in the world, and moving them.

use tickwright_core::math::{DVec3, Transform};
use tickwright_core::{Entity, Result, World};

use super::agent::Agent;

/// The moves of one tick.
#[derive(Default)]
pub struct Moves {
    /// Of those that have no parent, in spawn order.
    roots: Vec<Move>,
    children: Vec<Move>,
}

#[derive(Clone, Copy)]
struct Move {
    entity: Entity,
    /// In the world.
    to: DVec3,
}

impl Moves {
    pub fn with_capacity(agents: usize) -> Self {
        Self { roots: Vec::with_capacity(agents), children: Vec::new() }
    }

    /// Agents have to be added in spawn order.
    #[inline]
    pub fn add(&mut self, world: &World, entity: Entity, to: DVec3) {
        let is_child = world.has_parents() && world.parent(entity).is_some();
        let list = if is_child { &mut self.children } else { &mut self.roots };
        list.push(Move { entity, to });
    }

    /// Children come last, since a parent may be an agent too.
    pub fn write(self, world: &mut World) -> Result {
        if self.roots.is_empty() || 2 * self.roots.len() < world.query::<(), Agent>()?.count() {
            self.roots.into_iter().for_each(|own| own.write(world));
        } else {
            // Walking them all in order beats looking up half, and tells the world of whole pages at once.
            let mut moves = self.roots.into_iter().peekable();
            world.query_mut::<&mut Transform, Agent>()?.each(|entity, transform| {
                if let Some(Move { to, .. }) = moves.next_if(|own| own.entity == entity) {
                    transform.translation = to;
                }
            });
        }
        self.children.into_iter().for_each(|own| own.write(world));
        Ok(())
    }
}

impl Move {
    fn write(self, world: &mut World) {
        let mut place = self.to;
        if let Some(parent) = parent_transform(world, self.entity) {
            place = Transform::at(place).relative_to(&parent).translation;
        }
        if let Some(transform) = world.get_mut::<Transform>(self.entity) {
            transform.translation = place;
        }
    }
}

/// Where an agent is in the world.
#[inline]
pub fn place_of(world: &World, entity: Entity) -> Result<DVec3> {
    Ok(in_world(world, entity, world.require(entity)?))
}

/// The same, given its own `Transform`.
#[inline]
pub fn in_world(world: &World, entity: Entity, own: &Transform) -> DVec3 {
    let parent = parent_transform(world, entity);
    parent.map_or(own.translation, |parent| parent.transform_point(own.translation))
}

/// No locator is asked. One can move a parent with nothing written, and a resting agent would then be in
/// one place on a machine that has just loaded the world, and in another on the rest.
#[inline(always)]
fn parent_transform(world: &World, entity: Entity) -> Option<Transform> {
    if world.has_parents() { compose_ancestors(world, entity) } else { None }
}

fn compose_ancestors(world: &World, entity: Entity) -> Option<Transform> {
    let ancestors = world.lineage(world.parent(entity)?);
    let frames = ancestors.filter_map(|ancestor| world.get::<Transform>(ancestor).copied());
    frames.reduce(|below, above| above * below)
}
