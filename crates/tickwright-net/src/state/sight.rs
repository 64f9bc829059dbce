//! Which entities a client may see.

use std::collections::BTreeSet;

use tickwright_core::math::DVec3;
use tickwright_core::{__net, Entity, Seat, World};

use super::containers::Containers;
use super::index::{Eye, HYSTERESIS};
use super::{Scene, warm};

/// Who is looking.
#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    pub seats: &'a [Seat],
    /// A spectator from whom no entity is hidden.
    pub sees_all: bool,
}

impl Viewpoint<'_> {
    pub fn owns(self, owner: Option<Seat>) -> bool {
        owner.is_some_and(|owner| self.seats.contains(&owner))
    }
}

/// Whether one of some eyes sees a place, if they see so many times as far as usual.
pub fn reaches(eyes: &[Eye], place: DVec3, slack: f64) -> bool {
    eyes.iter().any(|eye| eye.place.distance_squared(place) <= eye.sight_squared * slack * slack)
}

/// One client's look at the world.
pub struct Sight<'a> {
    world: &'a World,
    scene: &'a Scene,
    viewpoint: Viewpoint<'a>,
    /// What `visible_if` says of the parents so far. It is `None` in a world that has none.
    allowed_parents: Option<Containers<bool>>,
}

impl<'a> Sight<'a> {
    pub fn new(world: &'a World, scene: &'a Scene, viewpoint: Viewpoint<'a>) -> Self {
        let allowed_parents =
            __net::has_parents(world).then(|| Containers::new(true, |one, other| one && *other));
        Self { world, scene, viewpoint, allowed_parents }
    }

    /// All that is visible, in order, to one who has these eyes and saw `before`.
    pub fn visible(mut self, eyes: &[Eye], before: &[Entity]) -> Vec<Entity> {
        if self.viewpoint.sees_all {
            return self.world.entities().collect();
        }
        before.iter().step_by(16).for_each(warm);
        let index = &self.scene.index;
        let mut visible = Vec::with_capacity(before.len() + 8);
        visible.extend(index.everywhere());
        let fringe = self.add_near(eyes, before, &mut visible);
        if !self.scene.policy.filters.is_empty() {
            visible.retain(|entity| self.is_allowed(*entity));
        }
        visible.extend(index.owned_by(self.viewpoint.seats));
        visible.sort();
        visible.dedup();
        if index.has_families() {
            self.add_families(&mut visible, fringe);
        }
        visible
    }

    /// Gives the fringe: what would stay in view if it had been.
    fn add_near(&self, eyes: &[Eye], before: &[Entity], visible: &mut Vec<Entity>) -> Vec<Entity> {
        let mut fringe = Vec::new();
        for eyes in eyes.chunk_by(|a, b| a.cell == b.cell) {
            for blip in self.scene.index.blips_in(eyes[0].cell) {
                if self.viewpoint.owns(blip.owner) || !reaches(eyes, blip.place, HYSTERESIS) {
                    continue;
                }
                if reaches(eyes, blip.place, 1.0) || self.lingers(blip.entity, before) {
                    visible.push(blip.entity);
                } else {
                    fringe.push(blip.entity);
                }
            }
        }
        fringe
    }

    /// Whether an entity on the fringe stays in view by itself. A part goes when its parent does.
    fn lingers(&self, entity: Entity, before: &[Entity]) -> bool {
        let was_seen = |entity: Entity| before.binary_search(&entity).is_ok();
        was_seen(entity) && !self.scene.index.whole_of(entity).is_some_and(was_seen)
    }

    /// Adds the parts of what is in sight. Before that it adds the ancestors that are on the fringe, so
    /// that a tank comes into view whole. One that is further off stays hidden.
    fn add_families(&mut self, visible: &mut Vec<Entity>, mut fringe: Vec<Entity>) {
        fringe.sort();
        let index = &self.scene.index;
        let is_listed = |entity: &Entity| visible.binary_search(entity).is_ok();
        let mut ancestors = BTreeSet::new();
        for mut child in visible.iter().copied() {
            while let Some(parent) = index.needed_parent(child)
                && fringe.binary_search(&parent).is_ok()
                && !is_listed(&parent)
                && !ancestors.contains(&parent)
                && self.is_allowed(parent)
            {
                ancestors.insert(parent);
                child = parent;
            }
        }

        let mut wholes = visible.clone();
        wholes.extend(&ancestors);
        let mut parts = BTreeSet::new();
        while let Some(whole) = wholes.pop() {
            for part in index.parts_of(whole) {
                if !is_listed(&part) && self.is_allowed(part) && parts.insert(part) {
                    wholes.push(part);
                }
            }
        }
        visible.extend(ancestors.union(&parts));
        visible.sort();
    }

    /// Whether `visible_if` passes an entity and its ancestors, up to one that the client owns.
    fn is_allowed(&mut self, entity: Entity) -> bool {
        let Self { world, scene: Scene { policy, index, .. }, viewpoint, .. } = *self;
        if policy.filters.is_empty() {
            return true;
        }
        let passes =
            |entity| viewpoint.seats.iter().any(|seat| policy.passes(world, *seat, entity));
        let Some(allowed) = &mut self.allowed_parents else { return passes(entity) };
        let is_allowed = |entity, is_parent_allowed| {
            viewpoint.owns(index.owner(entity)) || (is_parent_allowed && passes(entity))
        };
        // Only parents are remembered, since most entities are none.
        let mut parents = __net::all_parents(world, entity);
        is_allowed(entity, parents.all(|parent| *allowed.of(world, parent, is_allowed)))
    }
}
