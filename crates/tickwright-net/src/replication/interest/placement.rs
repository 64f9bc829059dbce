//! Where an entity is in the world, for hiding by distance.
//!
//! An entity's [`Placement`] is what it says itself: a place in the world from a locator or `placed_by`,
//! a `Transform` that is from its parent, or nothing, in which case it is where its parent is. Its
//! [`Pose`] is where that comes to in the world, given its parent's pose. A [`PoseCache`] works out the
//! poses of a chain of parents from the top down, once each.

use tickwright_core::math::{DVec3, Transform};
use tickwright_core::{Entity, World};

use crate::replication::Lookup;
use crate::sharing::Policy;

/// What an entity itself says of where it is.
#[derive(Clone, Copy)]
pub struct Placement {
    /// From a locator or `placed_by`, which give places in the world.
    place: Option<DVec3>,
    transform: Option<Transform>,
    /// Its parent by `ChildOf`. One with no place of its own goes with its parent in any hierarchy.
    pub parent: Option<Entity>,
    has_child_of: bool,
}

/// Where an entity is in the world. The default is nowhere, and is the pose of no parent.
#[derive(Clone, Copy, Default)]
pub struct Pose {
    pub place: Option<DVec3>,
    /// What its children's transforms are from.
    frame: Option<Transform>,
}

impl Placement {
    pub fn of(policy: &Policy, world: &World, entity: Entity) -> Self {
        let mut transform = world.get::<Transform>(entity).copied();
        let place = match world.located_transform(entity, 1.0, transform) {
            Some(in_world) => {
                transform = Some(in_world);
                Some(in_world.translation)
            }
            None => policy.place_of(world, entity),
        };
        let child_of = world.parent(entity);
        let has_place = place.is_some() || transform.is_some();
        let parent = if has_place { child_of } else { world.all_parents(entity).next() };
        Self { place, transform, parent, has_child_of: child_of.is_some() }
    }

    /// Whether it is placed by its parent. A client that lacks that is sent its place in the world.
    pub fn needs_parent(&self) -> bool {
        self.has_child_of && self.place.is_none()
    }

    /// Its pose, given its parent's.
    pub fn pose(&self, parent: Pose) -> Pose {
        // Only `ChildOf` makes a transform relative.
        let parent_frame = if self.has_child_of { parent.frame } else { None };
        let frame = match (self.place, self.transform, parent_frame) {
            (Some(translation), transform, _) => {
                Transform { translation, ..transform.unwrap_or_default() }
            }
            (None, Some(transform), Some(parent_frame)) => parent_frame * transform,
            (None, Some(transform), None) => transform,
            (None, None, _) => return Pose { place: parent.place, frame: parent_frame },
        };
        Pose { place: Some(frame.translation), frame: Some(frame) }
    }
}

impl Pose {
    /// Whether a child here is seen with its parent. One that is further from it than anything can
    /// see is not: a parent of a whole map would otherwise give all of it away.
    pub fn is_part_of(self, parent: Self, sight_distance: f64) -> bool {
        let (Some(place), Some(parent_place)) = (self.place, parent.place) else { return false };
        place.distance(parent_place) <= sight_distance
    }
}

/// The poses of the parents that have been asked for, while the world does not change.
#[derive(Default)]
pub struct PoseCache {
    poses: Lookup<Entity, Pose>,
    /// The way up from the entity that is asked for. A chain can be deeper than the thread's stack.
    path: Vec<(Entity, Placement)>,
}

impl PoseCache {
    /// Gives the pose of an entity that the world cannot be asked about, since it was despawned.
    pub fn insert(&mut self, entity: Entity, pose: Pose) {
        self.poses.insert(entity, pose);
    }

    /// The pose of a parent, if there is one.
    pub fn get(&mut self, policy: &Policy, world: &World, parent: Option<Entity>) -> Pose {
        // Go up to the top, or to an ancestor whose pose is known.
        let mut pose = Pose::default();
        let mut next = parent;
        while let Some(entity) = next {
            if let Some(known) = self.poses.get(&entity) {
                pose = *known;
                break;
            }
            // Two hierarchies together can make a loop, which ends when it gets back here.
            self.poses.insert(entity, Pose::default());
            let placement = Placement::of(policy, world, entity);
            self.path.push((entity, placement));
            next = placement.parent;
        }
        // Come down again.
        while let Some((entity, placement)) = self.path.pop() {
            pose = placement.pose(pose);
            self.poses.insert(entity, pose);
        }
        pose
    }
}
