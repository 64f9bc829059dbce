//! A spatial hash of where each entity is, with whose it is and which parent it goes with.
//!
//! Space is cut into cubic cells as wide as anything can see, so an eye reaches no further than the 27
//! cells around it. Only cells with something in them are stored. The index is shared by all clients,
//! and is not built anew: each time that the server sends, it is patched for the entities that were
//! spawned, despawned, moved or given away since the last time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tickwright_core::math::{self, DVec3, I64Vec3, Transform};
use tickwright_core::{Cursor, Entity, Rules, Seat, World};

use super::placement::{Placement, PoseCache};
use crate::replication::{Lookup, prefetch};
use crate::sharing::Policy;

/// What is in view stays so up to this many times as far away.
pub const HYSTERESIS: f64 = 1.1;

/// How many entities' entries are prefetched together.
const PREFETCH_BATCH: usize = 64;

/// An entity in a cell, with all that a search needs to know of it.
pub struct PlacedEntity {
    pub entity: Entity,
    pub place: DVec3,
    pub owner: Option<Seat>,
}

/// An owned entity's sight into one cell. An entity has an eye for each cell that it reaches.
pub struct Eye {
    pub cell: [i64; 3],
    pub place: DVec3,
    pub range_squared: f64,
}

#[derive(Clone, Copy)]
struct Entry {
    owner: Option<Seat>,
    /// An entity with no place has none.
    slot: Option<Slot>,
}

/// Where in the grid an entity is listed.
#[derive(Clone, Copy)]
struct Slot {
    cell: I64Vec3,
    index: usize,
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

pub struct SpatialIndex {
    policy: Arc<Policy>,
    /// Follows the changes to all that decides an entity's owner and place.
    cursor: Cursor,
    entries: Lookup<Entity, Entry>,
    cells: Lookup<I64Vec3, Vec<PlacedEntity>>,
    /// The corners of a box around every cell that has been used, so that a flat world is searched flat.
    lowest_cell: I64Vec3,
    highest_cell: I64Vec3,
    /// What has no place, and so is seen from anywhere.
    unplaced: BTreeSet<Entity>,
    owned: BTreeMap<Seat, BTreeSet<Entity>>,
    /// By child.
    parent_links: Lookup<Entity, ParentLink>,
    /// Each parent with each of its parts, so that one parent's parts are a range.
    parts: BTreeSet<(Entity, Entity)>,
}

/// Searching it.
impl SpatialIndex {
    pub fn owner(&self, entity: Entity) -> Option<Seat> {
        self.entries.get(&entity)?.owner
    }

    pub fn owned_by(&self, seats: &[Seat]) -> impl Iterator<Item = Entity> {
        seats.iter().filter_map(|seat| self.owned.get(seat)).flatten().copied()
    }

    /// The cell of the first entity that the first of these seats owns.
    pub fn cell_of_first_owned(&self, seats: &[Seat]) -> Option<[i64; 3]> {
        let entity = self.owned.get(seats.first()?)?.first()?;
        let slot = self.entries[entity].slot?;
        Some(slot.cell.to_array())
    }

    pub fn unplaced(&self) -> &BTreeSet<Entity> {
        &self.unplaced
    }

    pub fn entities_in(&self, cell: [i64; 3]) -> &[PlacedEntity] {
        match self.cells.get(&cell.into()) {
            Some(entities) => entities,
            None => &[],
        }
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

    pub fn cell_at(&self, place: DVec3) -> I64Vec3 {
        let cell_width = self.policy.distance.unwrap_or(1.0) * HYSTERESIS;
        (place / cell_width).floor().as_i64vec3()
    }

    /// Replaces `eyes` by those of some seats, in order of cell.
    pub fn list_eyes(&self, world: &World, seats: &[Seat], eyes: &mut Vec<Eye>) {
        eyes.clear();
        let Some(longest_range) = self.policy.distance else { return };
        for entity in self.owned_by(seats) {
            let Some(slot) = self.entries[&entity].slot else { continue };
            let place = self.cells[&slot.cell][slot.index].place;
            let range = match self.policy.sight {
                Some(sight) => sight(world, entity),
                None => longest_range,
            };
            // A range that is not a number sees nothing.
            if range > 0.0 && place.is_finite() {
                self.add_eyes(slot.cell, place, math::min(range, longest_range), eyes);
            }
        }
        eyes.sort_by_key(|eye| eye.cell);
    }

    /// Adds an eye for each cell that can be seen into from a place in the cell `home`.
    fn add_eyes(&self, home: I64Vec3, place: DVec3, range: f64, eyes: &mut Vec<Eye>) {
        let reach = range * HYSTERESIS;
        // Far from the origin, rounding could otherwise reach past the cells around its own.
        let first_neighbour = home.saturating_sub(I64Vec3::ONE);
        let last_neighbour = home.saturating_add(I64Vec3::ONE);
        let low = self.cell_at(place - reach).max(self.lowest_cell).max(first_neighbour);
        let high = self.cell_at(place + reach).min(self.highest_cell).min(last_neighbour);
        let range_squared = range * range;
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                for z in low.z..=high.z {
                    eyes.push(Eye { cell: [x, y, z], place, range_squared });
                }
            }
        }
    }
}

/// Keeping it up to date.
impl SpatialIndex {
    /// An empty index. Its first [`catch_up`](Self::catch_up) takes in the whole world.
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
            policy,
            cursor,
            entries: Lookup::default(),
            cells: Lookup::default(),
            lowest_cell: I64Vec3::MAX,
            highest_cell: I64Vec3::MIN,
            unplaced: BTreeSet::new(),
            owned: BTreeMap::new(),
            parent_links: Lookup::default(),
            parts: BTreeSet::new(),
        }
    }

    /// Lets eyes reach into a place's cell, and gives that cell.
    pub fn extend_bounds(&mut self, place: DVec3) -> I64Vec3 {
        let cell = self.cell_at(place);
        self.lowest_cell = self.lowest_cell.min(cell);
        self.highest_cell = self.highest_cell.max(cell);
        cell
    }

    /// Takes in what has changed. `poses` keeps those of the parents that it comes across.
    pub fn catch_up(&mut self, world: &World, poses: &mut PoseCache) {
        let changed = self.read_changes(world);
        for batch in changed.chunks(PREFETCH_BATCH) {
            for entity in batch {
                if let Some(entry) = self.entries.get(entity) {
                    prefetch(entry);
                }
            }
            for entity in batch {
                self.refresh(world, *entity, poses);
            }
        }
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

    fn refresh(&mut self, world: &World, entity: Entity, poses: &mut PoseCache) {
        let owner = self.policy.owner_of(world, entity);
        let place = self.locate(world, entity, poses);
        // Most changes are a move within one cell.
        if let Some(entry) = self.entries.get(&entity)
            && let (Some(slot), Some(place)) = (entry.slot, place)
            && entry.owner == owner
            && slot.cell == self.cell_at(place)
        {
            let cell = self.cells.get_mut(&slot.cell).expect("an entry's cell is there");
            cell[slot.index].place = place;
            return;
        }
        self.remove(entity);
        if world.contains(entity) {
            self.insert(entity, owner, place);
        }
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

    fn insert(&mut self, entity: Entity, owner: Option<Seat>, place: Option<DVec3>) {
        let slot = match place {
            Some(place) => {
                let cell = self.extend_bounds(place);
                let neighbours = self.cells.entry(cell).or_default();
                neighbours.push(PlacedEntity { entity, place, owner });
                Some(Slot { cell, index: neighbours.len() - 1 })
            }
            None => {
                self.unplaced.insert(entity);
                None
            }
        };
        if let Some(owner) = owner {
            self.owned.entry(owner).or_default().insert(entity);
        }
        self.entries.insert(entity, Entry { owner, slot });
    }

    fn remove(&mut self, entity: Entity) {
        let Some(entry) = self.entries.remove(&entity) else { return };
        if let Some(owner) = entry.owner
            && let Some(owned) = self.owned.get_mut(&owner)
        {
            owned.remove(&entity);
        }
        let Some(slot) = entry.slot else {
            self.unplaced.remove(&entity);
            return;
        };
        let neighbours = self.cells.get_mut(&slot.cell).expect("an entry's cell is there");
        let removed = neighbours.swap_remove(slot.index);
        debug_assert!(removed.entity == entity, "an entry's slot has another entity");
        // The cell's last entity has taken the slot.
        if let Some(moved) = neighbours.get(slot.index)
            && let Some(moved_entry) = self.entries.get_mut(&moved.entity)
        {
            moved_entry.slot = Some(slot);
        }
        if neighbours.is_empty() {
            self.cells.remove(&slot.cell);
        }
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
