//! Where each entity is, and whose. It is patched from what changed, once for all clients.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tickwright_core::math::{self, DVec3, I64Vec3, Transform};
use tickwright_core::{__net, Cursor, Entity, Rules, Seat, World};

use super::places::{Inherited, Placement, Pose};
use super::{Lookup, warm};
use crate::sharing::{Policy, Source};

/// What is in view stays so up to this many times as far away.
pub const HYSTERESIS: f64 = 1.1;

pub struct Blip {
    pub entity: Entity,
    pub place: DVec3,
    pub owner: Option<Seat>,
}

#[derive(Clone, Copy)]
struct Entry {
    owner: Option<Seat>,
    /// Its cell, and its index in that.
    spot: Option<(I64Vec3, usize)>,
}

/// What a child has to do with its parent.
#[derive(Clone, Copy, PartialEq)]
struct Tie {
    parent: Entity,
    /// It is seen whenever the parent is in sight.
    is_part: bool,
    /// The parent is sent with it, if that is nearly in sight.
    needs_parent: bool,
}

/// One cell that something owned can see into.
pub struct Eye {
    pub cell: [i64; 3],
    pub place: DVec3,
    pub sight_squared: f64,
}

pub struct Index {
    policy: Arc<Policy>,
    cursor: Cursor,
    entries: Lookup<Entity, Entry>,
    /// Cubes as wide as anything can see.
    cells: Lookup<I64Vec3, Vec<Blip>>,
    /// The corners of a box around every cell that has been used, so that a flat world is searched flat.
    bounds: [I64Vec3; 2],
    /// What has no place, and so is seen from anywhere.
    everywhere: BTreeSet<Entity>,
    owned: BTreeMap<Seat, BTreeSet<Entity>>,
    /// By child.
    ties: Lookup<Entity, Tie>,
    /// Each parent with each of its parts.
    parts: BTreeSet<(Entity, Entity)>,
}

impl Index {
    pub fn new(policy: Arc<Policy>, rules: &Rules) -> Self {
        let mut cursor = policy.owners.iter().fold(Cursor::new(), |own, by| (by.follow)(own));
        if policy.distance.is_some() {
            cursor = policy.places.iter().fold(cursor, |own, by| (by.follow)(own));
            cursor = __net::follow_hierarchies(rules, cursor.follow::<Transform>());
        }
        Self {
            policy,
            cursor,
            entries: Lookup::default(),
            cells: Lookup::default(),
            bounds: [I64Vec3::MAX, I64Vec3::MIN],
            everywhere: BTreeSet::new(),
            owned: BTreeMap::new(),
            ties: Lookup::default(),
            parts: BTreeSet::new(),
        }
    }

    pub fn owner(&self, entity: Entity) -> Option<Seat> {
        self.entries.get(&entity)?.owner
    }

    pub fn owned_by(&self, seats: &[Seat]) -> impl Iterator<Item = Entity> {
        seats.iter().filter_map(|seat| self.owned.get(seat)).flatten().copied()
    }

    /// The cell of something that one of these seats owns.
    pub fn whereabouts(&self, seats: &[Seat]) -> Option<[i64; 3]> {
        let owned = self.owned.get(seats.first()?)?.first()?;
        self.entries[owned].spot.map(|(cell, _)| cell.to_array())
    }

    pub fn everywhere(&self) -> &BTreeSet<Entity> {
        &self.everywhere
    }

    pub fn blips_in(&self, cell: [i64; 3]) -> &[Blip] {
        self.cells.get(&cell.into()).map_or(&[], Vec::as_slice)
    }

    pub fn has_families(&self) -> bool {
        !self.ties.is_empty()
    }

    /// The parent that an entity is placed by.
    pub fn needed_parent(&self, child: Entity) -> Option<Entity> {
        self.ties.get(&child).filter(|tie| tie.needs_parent).map(|tie| tie.parent)
    }

    /// The parent that an entity is seen with.
    pub fn whole_of(&self, part: Entity) -> Option<Entity> {
        self.ties.get(&part).filter(|tie| tie.is_part).map(|tie| tie.parent)
    }

    /// The children that are seen with an entity.
    pub fn parts_of(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        let all = (parent, Entity::from_number(0))..=(parent, Entity::from_number(u64::MAX));
        self.parts.range(all).map(|(_, part)| *part)
    }

    pub fn cell(&self, place: DVec3) -> I64Vec3 {
        (place / (self.policy.distance.unwrap_or(1.0) * HYSTERESIS)).floor().as_i64vec3()
    }

    /// Lets eyes reach into a place's cell, and gives that.
    pub fn include(&mut self, place: DVec3) -> I64Vec3 {
        let cell = self.cell(place);
        self.bounds = [self.bounds[0].min(cell), self.bounds[1].max(cell)];
        cell
    }

    /// Replaces `eyes` by those of some seats, in order of cell.
    pub fn list_eyes(&self, world: &World, seats: &[Seat], eyes: &mut Vec<Eye>) {
        eyes.clear();
        let Some(distance) = self.policy.distance else { return };
        for owned in self.owned_by(seats) {
            let Some((cell, at)) = self.entries[&owned].spot else { continue };
            let place = self.cells[&cell][at].place;
            let sight = self.policy.sight.map_or(distance, |sight| sight(world, owned));
            if !(sight > 0.0 && place.is_finite()) {
                continue;
            }
            let sight = math::min(sight, distance);
            let sight_squared = sight * sight;
            let low = self
                .cell(place - sight * HYSTERESIS)
                .max(self.bounds[0])
                .max(cell.saturating_sub(I64Vec3::ONE));
            let high = self
                .cell(place + sight * HYSTERESIS)
                .min(self.bounds[1])
                .min(cell.saturating_add(I64Vec3::ONE));
            for (x, y) in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y))) {
                eyes.extend((low.z..=high.z).map(|z| Eye {
                    cell: [x, y, z],
                    place,
                    sight_squared,
                }));
            }
        }
        eyes.sort_by_key(|eye| eye.cell);
    }

    /// `poses` keeps those of the parents that it comes across.
    pub fn catch_up(&mut self, world: &World, poses: &mut Inherited<Pose>) {
        let changes = self.cursor.read(world);
        let mut changed: Vec<_> = changes.despawned().iter().map(|(entity, _)| *entity).collect();
        changed.extend(changes.spawned());
        self.policy.owners.iter().for_each(|own| (own.changed)(changes, &mut changed));
        if self.policy.distance.is_some() {
            self.policy.places.iter().for_each(|own| (own.changed)(changes, &mut changed));
            changed.extend(changes.changed::<Transform>());
            __net::list_reparented(world, changes, &mut changed);
            if world.has_locators() {
                changed.extend(world.entities());
            } else if __net::has_parents(world) {
                add_descendants(world, &mut changed);
            }
        }
        for batch in changed.chunks(64) {
            batch.iter().filter_map(|entity| self.entries.get(entity)).for_each(warm);
            batch.iter().for_each(|entity| self.refresh(world, *entity, poses));
        }
    }

    fn refresh(&mut self, world: &World, entity: Entity, poses: &mut Inherited<Pose>) {
        let owner = Source::read(&self.policy.owners, world, entity);
        let place = self.follow_parent(world, entity, poses);
        if let (Some(&Entry { owner: old, spot: Some((cell, at)) }), Some(place)) =
            (self.entries.get(&entity), place)
            && (old, cell) == (owner, self.cell(place))
        {
            self.cells.get_mut(&cell).expect("an entry's cell is there")[at].place = place;
            return;
        }
        self.remove(entity);
        if !world.contains(entity) {
            return;
        }
        let spot = place.map(|place| {
            let cell = self.include(place);
            let blips = self.cells.entry(cell).or_default();
            blips.push(Blip { entity, place, owner });
            (cell, blips.len() - 1)
        });
        if spot.is_none() {
            self.everywhere.insert(entity);
        }
        if let Some(owner) = owner {
            self.owned.entry(owner).or_default().insert(entity);
        }
        self.entries.insert(entity, Entry { owner, spot });
    }

    /// Brings an entity's tie up to date, and gives its place in the world.
    fn follow_parent(
        &mut self,
        world: &World,
        entity: Entity,
        poses: &mut Inherited<Pose>,
    ) -> Option<DVec3> {
        let distance = self.policy.distance?;
        let placement = Placement::of(&self.policy, world, entity);
        let parent_pose = poses.pose(&self.policy, world, placement.parent);
        let pose = placement.pose(parent_pose);
        let tie = placement.parent.map(|parent| Tie {
            parent,
            is_part: pose.is_part_of(parent_pose, distance),
            needs_parent: placement.needs_parent(),
        });
        if self.ties.get(&entity) != tie.as_ref() {
            if let Some(old) = self.ties.remove(&entity) {
                self.parts.remove(&(old.parent, entity));
            }
            self.ties.extend(tie.map(|tie| (entity, tie)));
            self.parts.extend(tie.filter(|tie| tie.is_part).map(|tie| (tie.parent, entity)));
        }
        pose.place
    }

    fn remove(&mut self, entity: Entity) {
        let Some(Entry { owner, spot }) = self.entries.remove(&entity) else { return };
        if let Some(owned) = owner.and_then(|owner| self.owned.get_mut(&owner)) {
            owned.remove(&entity);
        }
        let Some((cell, at)) = spot else {
            self.everywhere.remove(&entity);
            return;
        };
        let blips = self.cells.get_mut(&cell).expect("an entry's cell is there");
        blips.swap_remove(at);
        if let Some(moved) = blips.get(at).and_then(|moved| self.entries.get_mut(&moved.entity)) {
            moved.spot = Some((cell, at));
        }
        if blips.is_empty() {
            self.cells.remove(&cell);
        }
    }
}

/// Children move with their parents, with nothing of their own written.
fn add_descendants(world: &World, entities: &mut Vec<Entity>) {
    let mut parents = Lookup::default();
    let mut next = 0;
    while let Some(&entity) = entities.get(next) {
        let mut children = __net::all_children(world, entity).peekable();
        if children.peek().is_some() && parents.insert(entity, ()).is_none() {
            entities.extend(children);
        }
        next += 1;
    }
}
