//! The sprites of the world's entities, and where each is.

use rustc_hash::FxHashMap;
use tickwright_core::math::{DAffine3, DVec2, Transform};
use tickwright_core::{Blender, Changes, ChildOf, Entity, Pair, Simulation, World};

use super::index::{Cell, Index};
use super::library::Library;
use super::outline::Place;
use super::{Shown, Sprite};
use crate::placement;

#[derive(Default)]
pub struct Followed {
    slots: FxHashMap<Entity, u32>,
    entries: Vec<Option<Entry>>,
    free_slots: Vec<u32>,
    index: Index,
    /// Those that may be between two places, in the order of the world's pages. One joins when its
    /// `Transform` or an ancestor's changes, and leaves when a tick has passed in which none did.
    awake: Vec<(Entity, u32)>,
    is_awake_sorted: bool,
    /// Whether any sprite has had a parent. Until then, what moves has no descendants to look for.
    has_children: bool,
    /// What the index was filed by.
    pixels_per_unit: f32,
    /// Kept for its memory.
    descendants: Vec<Entity>,
}

pub struct Entry {
    pub shown: Shown,
    /// Its nearest ancestor that has a sprite.
    pub parent: Option<Entity>,
    is_child: bool,
    is_awake: bool,
}

impl Followed {
    pub fn get(&self, entity: Entity) -> Option<&Entry> {
        self.entries[*self.slots.get(&entity)? as usize].as_ref()
    }

    /// Visits each that may reach into a rectangle, or with none all, in no order.
    pub fn search<'a>(&'a self, rectangle: Option<[DVec2; 2]>, mut visit: impl FnMut(&'a Entry)) {
        self.index
            .search(rectangle, |slot| self.entries[slot as usize].iter().for_each(&mut visit));
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Brings the sprites up to date with the world, and wakes those that may have moved.
    pub fn update(&mut self, world: &World, changes: &Changes, library: &mut Library) {
        let replaced = || changes.replaced().iter().copied();
        // A number that has come to mean another entity may have the same values as before.
        for entity in changes.changed::<Sprite>().chain(replaced()) {
            self.show(entity, world, library);
        }
        if self.slots.is_empty() {
            return;
        }
        for entity in changes.changed::<Pair<ChildOf>>().chain(replaced()) {
            self.relink(entity, world);
        }
        for entity in changes.changed::<Transform>() {
            self.wake(entity);
            self.for_descendants(entity, world, Self::wake);
        }
    }

    fn show(&mut self, entity: Entity, world: &World, library: &mut Library) {
        let slot = self.slots.get(&entity).copied();
        let entry = slot.and_then(|slot| self.entries[slot as usize].as_mut());
        match (entry, world.get::<Sprite>(entity)) {
            (Some(Entry { shown, .. }), Some(sprite)) => {
                shown.sprite.clone_from(sprite);
                shown.resolved = library.resolve(sprite);
                // It may have another size.
                self.wake(entity);
            }
            (Some(_), None) => {
                self.remove(entity);
                self.relink(entity, world);
            }
            (None, Some(sprite)) => {
                let resolved = library.resolve(sprite);
                let place = Place::default();
                self.insert(
                    entity,
                    Shown { sprite: sprite.clone(), resolved, place, entity: Some(entity) },
                );
                self.relink(entity, world);
            }
            (None, None) => {}
        }
    }

    fn insert(&mut self, entity: Entity, shown: Shown) {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.entries.push(None);
            self.entries.len() as u32 - 1
        });
        let entry = Entry { shown, parent: None, is_child: false, is_awake: false };
        self.entries[slot as usize] = Some(entry);
        self.slots.insert(entity, slot);
    }

    fn remove(&mut self, entity: Entity) {
        let Some(slot) = self.slots.remove(&entity) else { return };
        self.entries[slot as usize] = None;
        self.index.file(slot, None);
        self.free_slots.push(slot);
    }

    /// Finds the parents of an entity and of its descendants again, and wakes them.
    fn relink(&mut self, entity: Entity, world: &World) {
        let link = |followed: &mut Self, entity: Entity| {
            let Some(entry) = followed.entry_mut(entity) else { return };
            let is_child = world.parent(entity).is_some();
            entry.is_child = is_child;
            entry.parent =
                world.lineage(entity).skip(1).find(|own| world.get::<Sprite>(*own).is_some());
            followed.has_children |= is_child;
            followed.wake(entity);
        };
        link(self, entity);
        self.for_descendants(entity, world, link);
    }

    fn for_descendants(&mut self, top: Entity, world: &World, act: impl Fn(&mut Self, Entity)) {
        if !self.has_children {
            return;
        }
        let children = |parent| world.subjects::<ChildOf>(parent).map(|(child, _)| child);
        self.descendants.extend(children(top));
        while let Some(entity) = self.descendants.pop() {
            act(self, entity);
            self.descendants.extend(children(entity));
        }
    }

    fn entry_mut(&mut self, entity: Entity) -> Option<&mut Entry> {
        self.entries[*self.slots.get(&entity)? as usize].as_mut()
    }

    fn wake(&mut self, entity: Entity) {
        if let Some(slot) = self.slots.get(&entity) {
            self.wake_slot(*slot);
        }
    }

    fn wake_slot(&mut self, slot: u32) {
        if let Some(entry) = &mut self.entries[slot as usize]
            && let Some(entity) = entry.shown.entity
            && !entry.is_awake
        {
            entry.is_awake = true;
            self.awake.push((entity, slot));
            self.is_awake_sorted = false;
        }
    }

    pub fn wake_all(&mut self) {
        (0..self.entries.len() as u32).for_each(|slot| self.wake_slot(slot));
    }

    /// Gives their sheets to those that waited for one which has come.
    pub fn resolve_waiting(&mut self, library: &mut Library) {
        for slot in 0..self.entries.len() {
            if let Some(Entry { shown, .. }) = &mut self.entries[slot]
                && shown.resolved.is_none()
            {
                shown.resolved = library.resolve(&shown.sprite);
                self.wake_slot(slot as u32);
            }
        }
    }

    /// Blends those that are awake, and files them where they now are.
    pub fn place(&mut self, sim: &Simulation, library: &Library, pixels_per_unit: f32) {
        if std::mem::replace(&mut self.pixels_per_unit, pixels_per_unit) != pixels_per_unit {
            self.wake_all();
        }
        if !std::mem::replace(&mut self.is_awake_sorted, true) {
            #[expect(clippy::disallowed_methods, reason = "ties are identical")]
            self.awake.sort_unstable();
            self.awake.dedup();
        }
        let mut placer = Placer::new(sim);
        self.awake.retain(|&(entity, slot)| {
            let entry = self.entries[slot as usize].as_mut();
            let Some(entry) = entry.filter(|entry| entry.shown.entity == Some(entity)) else {
                return false;
            };
            let (place, is_moving) = placer.place(entity, entry.is_child);
            entry.shown.place = place;
            entry.is_awake = is_moving;
            let radius = entry.shown.radius(library, pixels_per_unit);
            self.index.file(slot, radius.map(|radius| Cell::of(place.origin.truncate(), radius)));
            is_moving
        });
    }
}

/// Works out blended places in the world.
struct Placer<'a> {
    sim: &'a Simulation,
    /// A blender keeps one page, and ancestors are mostly in another.
    own: Blender<'a, Transform>,
    ancestors: Blender<'a, Transform>,
    has_locators: bool,
}

impl<'a> Placer<'a> {
    fn new(sim: &'a Simulation) -> Self {
        let has_locators = sim.world().has_locators();
        Self { sim, own: sim.blender(), ancestors: sim.blender(), has_locators }
    }

    /// An entity's place, and whether a later frame may have another with nothing written.
    fn place(&mut self, entity: Entity, is_child: bool) -> (Place, bool) {
        if !is_child && !self.has_locators {
            let (own, is_moving) = self.own.moving(entity).unwrap_or_default();
            return (Place::new(placement::axes(&own), own.translation), is_moving);
        }
        let world = self.sim.world();
        let mut matrix = DAffine3::IDENTITY;
        let mut is_any_moving = self.has_locators;
        for member in world.lineage(entity) {
            let blender = if member == entity { &mut self.own } else { &mut self.ancestors };
            let (local, is_moving) = blender.moving(member).unwrap_or_default();
            is_any_moving |= is_moving;
            let located = world.located_transform(member, self.sim.step_fraction(), Some(local));
            matrix = placement::matrix(&located.unwrap_or(local)) * matrix;
            if located.is_some() {
                break;
            }
        }
        (Place::of(&matrix), is_any_moving)
    }
}
