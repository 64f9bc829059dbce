//! Where each entity is, whose it is, and which parent it goes with.
//!
//! It is shared by all clients, and is not built anew: each time that the server sends, it is patched for
//! the entities that were spawned, despawned, moved or given away since the last time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tickwright_core::math::{self, DVec3, Transform};
use tickwright_core::{Cursor, Entity, Rules, Seat, World};
use tickwright_neighbours::{Neighbour, SpatialIndex};

use super::eyes::{Eye, Eyes, HYSTERESIS};
use super::placement::{Placement, PoseCache};
use crate::replication::{Lookup, prefetch};
use crate::sharing::Policy;

/// How many entities' entries are prefetched together.
const PREFETCH_BATCH: usize = 64;

/// The entities that have a place, each with its owner.
pub type Places = SpatialIndex<DVec3, Option<Seat>>;

#[derive(Clone, Copy, PartialEq)]
struct Entry {
    owner: Option<Seat>,
    place: Option<DVec3>,
}

/// What a child has to do with its parent.
#[derive(Clone, Copy, PartialEq)]
struct ParentLink {
    parent: Entity,
    /// The child is seen whenever the parent is in sight.
    is_part: bool,
    /// The parent is sent with the child, if it is nearly in sight.
    needs_parent: bool,
}

pub struct Whereabouts {
    policy: Arc<Policy>,
    /// Follows the changes to all that decides an entity's owner and place.
    cursor: Cursor,
    entries: Lookup<Entity, Entry>,
    places: Places,
    /// What has no place, and so is seen from anywhere.
    unplaced: BTreeSet<Entity>,
    owned: BTreeMap<Seat, BTreeSet<Entity>>,
    /// By child.
    parent_links: Lookup<Entity, ParentLink>,
    /// Each parent with each of its parts, so that one parent's parts are a range.
    parts: BTreeSet<(Entity, Entity)>,
}

/// Searching it.
impl Whereabouts {
    pub fn owner(&self, entity: Entity) -> Option<Seat> {
        self.entries.get(&entity)?.owner
    }

    pub fn owned_by(&self, seats: &[Seat]) -> impl Iterator<Item = Entity> {
        seats.iter().filter_map(|seat| self.owned.get(seat)).flatten().copied()
    }

    /// The sector of the first entity that the first of these seats owns.
    pub fn sector_of_first_owned(&self, seats: &[Seat]) -> Option<[i64; 3]> {
        let entity = self.owned.get(seats.first()?)?.first()?;
        Some(Eyes::sector_at(self.entries[entity].place?, self.policy.distance?))
    }

    pub fn unplaced(&self) -> &BTreeSet<Entity> {
        &self.unplaced
    }

    pub fn places(&self) -> &Places {
        &self.places
    }

    /// Whether any entity has a parent.
    pub fn has_families(&self) -> bool {
        !self.parent_links.is_empty()
    }

    /// The parent that an entity is placed by.
    pub fn needed_parent(&self, child: Entity) -> Option<Entity> {
        let link = self.parent_links.get(&child)?;
        link.needs_parent.then_some(link.parent)
    }

    /// The parent that an entity is seen with.
    pub fn whole_of(&self, part: Entity) -> Option<Entity> {
        let link = self.parent_links.get(&part)?;
        link.is_part.then_some(link.parent)
    }

    /// The children that are seen with an entity.
    pub fn parts_of(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        let first = (parent, Entity::from_number(0));
        let last = (parent, Entity::from_number(u64::MAX));
        self.parts.range(first..=last).map(|(_, part)| *part)
    }

    /// Replaces `eyes` by those of some seats.
    pub fn list_eyes(&self, world: &World, seats: &[Seat], eyes: &mut Eyes) {
        let Some(longest_range) = self.policy.distance else { return };
        let eye_of = |entity| {
            let place = self.entries[&entity].place?;
            let range = match self.policy.sight {
                Some(sight) => sight(world, entity),
                None => longest_range,
            };
            // A range that is not a number sees nothing.
            let can_see = range > 0.0 && place.is_finite();
            can_see.then(|| Eye::new(place, math::min(range, longest_range), longest_range))
        };
        eyes.replace(longest_range, self.owned_by(seats).filter_map(eye_of));
    }
}

/// Keeping it up to date.
impl Whereabouts {
    /// An empty one. Its first [`catch_up`](Self::catch_up) takes in the whole world.
    pub fn new(policy: Arc<Policy>, rules: &Rules) -> Self {
        let mut cursor = Cursor::new();
        for source in &policy.owners {
            cursor = source.follow(cursor);
        }
        if policy.distance.is_some() {
            for source in &policy.places {
                cursor = source.follow(cursor);
            }
            cursor = cursor.follow::<Transform>().follow_hierarchies(rules);
        }
        Self {
            places: Places::new(policy.distance.unwrap_or_default() * HYSTERESIS / 2.0),
            policy,
            cursor,
            entries: Lookup::default(),
            unplaced: BTreeSet::new(),
            owned: BTreeMap::new(),
            parent_links: Lookup::default(),
            parts: BTreeSet::new(),
        }
    }

    /// Takes in what has changed. `poses` keeps those of the parents that it comes across.
    pub fn catch_up(&mut self, world: &World, poses: &mut PoseCache) {
        let changed = self.read_changes(world);
        let mut moved = Vec::new();
        for batch in changed.chunks(PREFETCH_BATCH) {
            for entity in batch {
                if let Some(entry) = self.entries.get(entity) {
                    prefetch(entry);
                }
            }
            moved.extend(batch.iter().filter(|entity| self.refresh(world, **entity, poses)));
        }
        self.places.update(moved, |entity| {
            let Entry { owner, place } = *self.entries.get(&entity)?;
            Some(Neighbour { entity, place: place?, radius: 0.0, data: owner })
        });
    }

    /// The entities whose owner or place may have changed since the last call. One can come twice.
    fn read_changes(&mut self, world: &World) -> Vec<Entity> {
        let changes = self.cursor.read(world);
        let mut changed: Vec<_> = changes.despawned().iter().map(|(entity, _)| *entity).collect();
        changed.extend(changes.spawned());
        for source in &self.policy.owners {
            source.list_changed(changes, &mut changed);
        }
        if self.policy.distance.is_none() {
            return changed;
        }
        for source in &self.policy.places {
            source.list_changed(changes, &mut changed);
        }
        changed.extend(changes.changed::<Transform>());
        changes.add_reparented(world, &mut changed);
        if world.has_locators() {
            // A locator can move an entity with nothing written.
            changed.extend(world.entities());
        } else if world.has_parents() {
            add_descendants(world, &mut changed);
        }
        changed
    }

    /// Says whether the entity has to be [placed](Places) anew.
    fn refresh(&mut self, world: &World, entity: Entity, poses: &mut PoseCache) -> bool {
        let owner = self.policy.owner_of(world, entity);
        let place = self.locate(world, entity, poses);
        // Most changes are a move.
        if let Some(entry) = self.entries.get_mut(&entity)
            && entry.owner == owner
            && entry.place.is_some()
            && place.is_some()
        {
            return std::mem::replace(&mut entry.place, place) != place;
        }
        let was_placed = self.remove(entity).is_some_and(|old| old.place.is_some());
        if world.contains(entity) {
            self.insert(entity, Entry { owner, place });
        }
        was_placed || place.is_some()
    }

    /// Gives an entity's place in the world, and brings its link to its parent up to date.
    fn locate(&mut self, world: &World, entity: Entity, poses: &mut PoseCache) -> Option<DVec3> {
        let distance = self.policy.distance?;
        let placement = Placement::of(&self.policy, world, entity);
        let parent_pose = poses.get(&self.policy, world, placement.parent);
        let pose = placement.pose(parent_pose);
        let link = placement.parent.map(|parent| ParentLink {
            parent,
            is_part: pose.is_part_of(parent_pose, distance),
            needs_parent: placement.needs_parent(),
        });
        if self.parent_links.get(&entity) != link.as_ref() {
            self.set_parent_link(entity, link);
        }
        pose.place
    }

    fn set_parent_link(&mut self, child: Entity, link: Option<ParentLink>) {
        if let Some(old) = self.parent_links.remove(&child) {
            self.parts.remove(&(old.parent, child));
        }
        let Some(link) = link else { return };
        self.parent_links.insert(child, link);
        if link.is_part {
            self.parts.insert((link.parent, child));
        }
    }

    fn insert(&mut self, entity: Entity, entry: Entry) {
        if entry.place.is_none() {
            self.unplaced.insert(entity);
        }
        if let Some(owner) = entry.owner {
            self.owned.entry(owner).or_default().insert(entity);
        }
        self.entries.insert(entity, entry);
    }

    fn remove(&mut self, entity: Entity) -> Option<Entry> {
        let entry = self.entries.remove(&entity)?;
        if let Some(owner) = entry.owner
            && let Some(owned) = self.owned.get_mut(&owner)
        {
            owned.remove(&entity);
        }
        if entry.place.is_none() {
            self.unplaced.remove(&entity);
        }
        Some(entry)
    }
}

/// Adds the descendants of some entities, since children move with their parents with nothing of their
/// own written.
fn add_descendants(world: &World, entities: &mut Vec<Entity>) {
    // The list has repeats, and two hierarchies together can make a loop.
    let mut visited_parents = Lookup::default();
    let mut next = 0;
    while let Some(&entity) = entities.get(next) {
        next += 1;
        let mut children = world.all_children(entity).peekable();
        if children.peek().is_none() {
            continue;
        }
        let is_first_visit = visited_parents.insert(entity, ()).is_none();
        if is_first_visit {
            entities.extend(children);
        }
    }
}
