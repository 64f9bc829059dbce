//! An index of the hit boxes.
//!
//! Most of them move a little in every tick. So the tree keeps its shape and only has its boxes refitted,
//! and is built anew once that has worn it. Its shape is not state, and no answer depends on it.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::math::Transform;
use tickwright_core::{Changes, ChildOf, Cursor, Derivation, Entity, Pair, Result, World};

use super::area::Figure;
use super::{Area, HitBox};
use crate::physics2d::index::put_in_order;
use crate::physics2d::placement;
use crate::physics2d::rapier::parry::bounding_volume::BoundingVolume;
use crate::physics2d::rapier::parry::partitioning::{Bvh, BvhBuildStrategy};

/// The tree is built anew once it has had this many moves for each leaf.
const MOST_MOVES: usize = 32;
/// Refitting visits every leaf, so it is worth it only if one in this many has moved.
const REFIT_SHARE: usize = 16;

/// Every [`HitBox`], where its components now say that it is.
///
/// It is derived data: a system takes `Derived<HitBoxes>`, a hook calls `world.derived::<HitBoxes>()`, and
/// code with only `&World` calls `with_derived`. A game pays for what has moved when it reads this.
#[derive(Default)]
pub struct HitBoxes {
    /// The tree's leaves are indices into this. One that is free has none.
    slots: Vec<Option<Slot>>,
    free: Vec<u32>,
    indices: BTreeMap<Entity, u32>,
    /// Every ancestor of a hit box, and some that once were.
    ancestors: BTreeSet<Entity>,
    tree: Bvh,
    /// Since the tree was built.
    moves: usize,
    /// These two are kept only for their memory.
    stale: Vec<Entity>,
    moved: Vec<u32>,
}

struct Slot {
    entity: Entity,
    groups: u32,
    figure: Figure,
}

impl HitBoxes {
    /// The entities whose hit boxes overlap an area, in spawn order. It allocates only if there are any.
    pub fn overlapping(&self, area: &Area) -> Vec<Entity> {
        let mut found = Vec::from_iter(self.search(area));
        put_in_order(&mut found);
        found
    }

    /// The first of those.
    pub fn first(&self, area: &Area) -> Option<Entity> {
        self.search(area).min()
    }

    /// What an entity's hit box covers, [ignoring](Area::ignoring) itself. If it has none, that is nothing.
    pub fn area_of(&self, entity: Entity) -> Area {
        let slot = self.indices.get(&entity).and_then(|index| self.slot(*index));
        Area::new(slot.map(|slot| slot.figure.clone())).ignoring(entity)
    }

    /// In no order.
    fn search<'a>(&'a self, area: &'a Area) -> impl Iterator<Item = Entity> {
        area.figure.iter().flat_map(move |figure| {
            let near =
                self.tree.intersect_aabb(&figure.bounds).filter_map(|index| self.slot(index));
            let counts = move |slot: &&Slot| {
                slot.groups & area.groups != 0
                    && area.ignored != Some(slot.entity)
                    && slot.figure.bounds.intersects(&figure.bounds)
                    && figure.overlaps(&slot.figure)
            };
            near.filter(counts).map(|slot| slot.entity)
        })
    }

    fn slot(&self, index: u32) -> Option<&Slot> {
        self.slots[index as usize].as_ref()
    }

    /// Lists in `stale` the entities whose hit boxes may have changed.
    fn find_stale(&mut self, world: &World, changes: &Changes) {
        self.stale.extend(changes.changed::<HitBox>());
        let mut parents = Vec::from_iter(changes.changed::<Pair<ChildOf>>());
        for entity in changes.changed::<Transform>() {
            if self.ancestors.contains(&entity) {
                parents.push(entity);
            } else if world.get::<HitBox>(entity).is_some() {
                self.stale.push(entity);
            }
        }
        self.stale.extend(placement::with_descendants(world, parents));
        for (entity, _) in changes.despawned().iter().filter(|(own, _)| !world.contains(*own)) {
            self.ancestors.remove(entity);
        }
    }

    fn read(&mut self, world: &World, entity: Entity) -> Option<Slot> {
        let hit_box = world.get::<HitBox>(entity)?;
        let mut place = *world.get::<Transform>(entity)?;
        if world.parent(entity).is_some() {
            self.ancestors.extend(world.lineage(entity).skip(1));
            place = placement::to_world(world, entity, place);
        }
        Some(Slot { entity, groups: hit_box.groups, figure: Figure::of(hit_box, &place)? })
    }

    fn put(&mut self, slot: Slot) {
        let index = *self.indices.entry(slot.entity).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.slots.push(None);
                self.slots.len() as u32 - 1
            })
        });
        let bounds = slot.figure.bounds;
        let old = self.slots[index as usize].replace(slot);
        // One that has jumped belongs in another part of the tree.
        let reach = bounds.extents().max_element();
        if old.is_some_and(|old| !old.figure.bounds.loosened(reach).intersects(&bounds)) {
            self.tree.remove(index);
        }
        self.moved.push(index);
    }

    fn remove(&mut self, entity: Entity) {
        if let Some(index) = self.indices.remove(&entity) {
            self.slots[index as usize] = None;
            self.free.push(index);
            self.tree.remove(index);
        }
    }

    fn mend_tree(&mut self) {
        let Self { slots, tree, moved, .. } = self;
        let bounds = |index: u32| Some((index, slots[index as usize].as_ref()?.figure.bounds));
        let count = self.indices.len();
        self.moves += moved.len();
        if self.moves > MOST_MOVES * count || (tree.leaf_count() as usize) < count / 2 {
            let leaves = (0..slots.len() as u32).filter_map(bounds);
            *tree = Bvh::from_iter(
                BvhBuildStrategy::Binned,
                leaves.map(|(at, own)| (at as usize, own)),
            );
            self.moves = 0;
            return moved.clear();
        }
        if moved.len() * REFIT_SHARE > count {
            moved.retain(|index| {
                let Some((index, own)) = bounds(*index) else { return false };
                tree.update_partially_if_present(own, index, 0.0).is_none()
            });
            tree.refit_without_opt();
        }
        for (index, own) in moved.drain(..).filter_map(bounds) {
            tree.remove(index);
            tree.insert(own, index);
        }
    }
}

impl Derivation for HitBoxes {
    fn sources() -> Cursor {
        Cursor::new().follow::<HitBox>().follow_their_places()
    }

    fn update(&mut self, world: &World, changes: &Changes) -> Result {
        self.find_stale(world, changes);
        while let Some(entity) = self.stale.pop() {
            match self.read(world, entity) {
                Some(slot) => self.put(slot),
                None => self.remove(entity),
            }
        }
        self.mend_tree();
        Ok(())
    }
}
