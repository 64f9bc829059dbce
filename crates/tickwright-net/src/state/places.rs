//! Where entities are in the world, and which go with their parents.

use tickwright_core::__net;
use tickwright_core::math::{DVec3, Transform};
use tickwright_core::{Entity, World};

use super::Lookup;
use crate::sharing::{Policy, Source};

/// What an entity itself says of where it is.
#[derive(Clone, Copy)]
pub struct Placement {
    /// From a locator or `placed_by`, which give places in the world.
    place: Option<DVec3>,
    transform: Option<Transform>,
    /// By `ChildOf`. One with no place of its own also goes with its parent in any other hierarchy.
    pub parent: Option<Entity>,
    is_child_of: bool,
}

/// Where an entity is in the world.
#[derive(Clone, Copy, Default)]
pub struct Pose {
    pub place: Option<DVec3>,
    /// What its children's transforms are from.
    frame: Option<Transform>,
}

impl Placement {
    pub fn of(policy: &Policy, world: &World, entity: Entity) -> Self {
        let own = world.get::<Transform>(entity).copied();
        let (place, transform) = match world.located_transform(entity, 1.0, own) {
            Some(in_world) => (Some(in_world.translation), Some(in_world)),
            None => (Source::read(&policy.places, world, entity), own),
        };
        let child_of = world.parent(entity);
        let has_place = place.is_some() || transform.is_some();
        let parent = if has_place { child_of } else { __net::all_parents(world, entity).next() };
        Self { place, transform, parent, is_child_of: child_of.is_some() }
    }

    /// Whether it is placed by its parent. A client that lacks that is sent its place in the world.
    pub fn needs_parent(&self) -> bool {
        self.is_child_of && self.place.is_none()
    }

    /// Its pose, given its parent's. That of no parent is the default.
    pub fn pose(&self, parent: Pose) -> Pose {
        let above = parent.frame.filter(|_| self.is_child_of);
        let frame = match (self.place, self.transform) {
            (Some(translation), own) => Transform { translation, ..own.unwrap_or_default() },
            (None, Some(own)) => above.map_or(own, |above| above * own),
            (None, None) => return Pose { place: parent.place, frame: above },
        };
        Pose { place: Some(frame.translation), frame: Some(frame) }
    }
}

impl Pose {
    /// Whether a child here is seen with its parent. One that is further from it than anything can
    /// see is not: a parent of a whole map would otherwise give all of it away.
    pub fn is_part_of(self, parent: Self, distance: f64) -> bool {
        self.place.zip(parent.place).is_some_and(|(own, other)| own.distance(other) <= distance)
    }
}

/// Works out a value that each entity has from its parent's, once for each entity.
pub struct Inherited<V> {
    known: Lookup<Entity, V>,
    /// What an entity with no parent starts from.
    root: V,
    /// The way up from the entity that is asked for. A chain can be deeper than the thread's stack.
    path: Vec<(Entity, Placement)>,
}

impl<V: Clone> Inherited<V> {
    pub fn new(root: V) -> Self {
        Self { known: Lookup::default(), root, path: Vec::new() }
    }

    /// For an entity that the world cannot be asked about.
    pub fn insert(&mut self, entity: Entity, value: V) {
        self.known.insert(entity, value);
    }

    /// `derive` is given an entity, its placement and its parent's value.
    pub fn of(
        &mut self,
        policy: &Policy,
        world: &World,
        entity: Option<Entity>,
        derive: impl Fn(Entity, &Placement, V) -> V,
    ) -> V {
        let mut value = self.root.clone();
        let mut next = entity;
        while let Some(entity) = next {
            if let Some(known) = self.known.get(&entity) {
                value = known.clone();
                break;
            }
            // Two hierarchies together can make a loop, which ends when it gets back here.
            self.known.insert(entity, self.root.clone());
            let placement = Placement::of(policy, world, entity);
            self.path.push((entity, placement));
            next = placement.parent;
        }
        while let Some((entity, placement)) = self.path.pop() {
            value = derive(entity, &placement, value);
            self.known.insert(entity, value.clone());
        }
        value
    }
}

impl Inherited<Pose> {
    pub fn pose(&mut self, policy: &Policy, world: &World, entity: Option<Entity>) -> Pose {
        self.of(policy, world, entity, |_, placement, parent| placement.pose(parent))
    }
}
