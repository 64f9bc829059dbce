//! The search for the entities that one client may see now.
//!
//! It asks a spatial index what the client's eyes reach, so its cost follows what is near the client,
//! and not the size of the world. An entity comes into view within an eye's range, and leaves only a
//! little beyond that, so that it does not flicker at the edge. The band between the two is the *fringe*.
//!
//! What is found is then put to the game's `visible_if`, which hides an entity's descendants with it.
//! Last, families are made whole: a tank is seen with its turret.

use std::collections::BTreeSet;

use tickwright_core::{Entity, Seat, World};

use super::ancestors::AncestorCache;
use super::eyes::{Eyes, Sighting};
use super::whereabouts::Whereabouts;
use crate::replication::{ClientContext, prefetch};
use crate::sharing::Policy;

/// Who is looking.
#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    pub seats: &'a [Seat],
    /// A spectator from whom no entity is hidden.
    pub sees_all: bool,
}

impl Viewpoint<'_> {
    /// Whether an entity with this owner is the client's.
    pub fn owns(self, owner: Option<Seat>) -> bool {
        owner.is_some_and(|owner| self.seats.contains(&owner))
    }
}

/// One search, for one client.
pub struct VisibilitySearch<'a> {
    world: &'a World,
    policy: &'a Policy,
    whereabouts: &'a Whereabouts,
    viewpoint: Viewpoint<'a>,
    /// What `visible_if` says of the parents so far. It is `None` in a world that has none.
    allowed_parents: Option<AncestorCache<bool>>,
}

impl<'a> VisibilitySearch<'a> {
    pub fn new(context: &'a ClientContext<'_>) -> Self {
        let allowed_parents = if context.world.has_parents() {
            Some(AncestorCache::new(true, |one, other| one && *other))
        } else {
            None
        };
        Self {
            world: context.world,
            policy: context.policy(),
            whereabouts: context.whereabouts(),
            viewpoint: context.viewpoint,
            allowed_parents,
        }
    }

    /// Replaces `visible` by all that is, in order, to a client that has these eyes and last saw `before`.
    pub fn run(mut self, eyes: &Eyes, before: &[Entity], visible: &mut Vec<Entity>) {
        visible.clear();
        if self.viewpoint.sees_all {
            visible.extend(self.world.entities());
            return;
        }
        // The list has been out of the cache since the last search.
        for entity in before.iter().step_by(8) {
            prefetch(entity);
        }
        visible.extend(self.whereabouts.unplaced());
        let fringe = self.add_in_range(eyes, before, visible);
        if !self.policy.filters.is_empty() {
            visible.retain(|entity| self.is_allowed(*entity));
        }
        // No rule hides an entity from its owner.
        visible.extend(self.whereabouts.owned_by(self.viewpoint.seats));
        visible.sort();
        visible.dedup();
        if self.whereabouts.has_families() {
            self.add_families(visible, &fringe);
        }
    }

    /// Adds what the eyes see of others' entities, and gives what is on the fringe and not in view, in order.
    fn add_in_range(
        &self,
        eyes: &Eyes,
        before: &[Entity],
        visible: &mut Vec<Entity>,
    ) -> Vec<Entity> {
        let sightings = eyes.look(self.whereabouts.places(), |owner| !self.viewpoint.owns(owner));
        let mut fringe = Vec::with_capacity(sightings.len());
        let mut not_passed = before.iter().peekable();
        for Sighting { entity, is_in_range } in sightings {
            while not_passed.next_if(|seen| **seen < entity).is_some() {}
            let was_seen = not_passed.next_if_eq(&&entity).is_some();
            if is_in_range || (was_seen && !self.goes_with_its_parent(entity, before)) {
                visible.push(entity);
            } else {
                fringe.push(entity);
            }
        }
        fringe
    }

    /// Whether an entity is a part of one that was seen, and so does not stay on the fringe by itself.
    fn goes_with_its_parent(&self, entity: Entity, before: &[Entity]) -> bool {
        self.whereabouts.has_families()
            && self
                .whereabouts
                .whole_of(entity)
                .is_some_and(|whole| before.binary_search(&whole).is_ok())
    }

    /// Adds the ancestors that are on the fringe, so that a tank comes into view whole, and then the
    /// parts of all that is visible. An ancestor that is further off stays hidden.
    fn add_families(&mut self, visible: &mut Vec<Entity>, fringe: &[Entity]) {
        let ancestors = self.ancestors_on_fringe(visible, fringe);
        let parts = self.unlisted_parts(visible, &ancestors);
        visible.extend(ancestors.union(&parts));
        visible.sort();
    }

    fn ancestors_on_fringe(&mut self, visible: &[Entity], fringe: &[Entity]) -> BTreeSet<Entity> {
        let mut ancestors = BTreeSet::new();
        for mut child in visible.iter().copied() {
            while let Some(parent) = self.whereabouts.needed_parent(child)
                && fringe.binary_search(&parent).is_ok()
                && visible.binary_search(&parent).is_err()
                && !ancestors.contains(&parent)
                && self.is_allowed(parent)
            {
                ancestors.insert(parent);
                child = parent;
            }
        }
        ancestors
    }

    /// The parts of both lists' entities, and their parts in turn, that are not in `visible`.
    fn unlisted_parts(
        &mut self,
        visible: &[Entity],
        ancestors: &BTreeSet<Entity>,
    ) -> BTreeSet<Entity> {
        let whereabouts = self.whereabouts;
        let mut wholes = visible.to_vec();
        wholes.extend(ancestors);
        let mut parts = BTreeSet::new();
        while let Some(whole) = wholes.pop() {
            for part in whereabouts.parts_of(whole) {
                if visible.binary_search(&part).is_ok() || !self.is_allowed(part) {
                    continue;
                }
                let is_new = parts.insert(part);
                if is_new {
                    wholes.push(part);
                }
            }
        }
        parts
    }

    /// Whether `visible_if` passes an entity and its ancestors, up to one that the client owns.
    fn is_allowed(&mut self, entity: Entity) -> bool {
        let Self { world, policy, whereabouts, viewpoint, .. } = *self;
        if policy.filters.is_empty() {
            return true;
        }
        let passes =
            |entity| viewpoint.seats.iter().any(|seat| policy.passes(world, *seat, entity));
        let Some(allowed_parents) = &mut self.allowed_parents else { return passes(entity) };
        let is_allowed = |entity, are_parents_allowed| {
            viewpoint.owns(whereabouts.owner(entity)) || (are_parents_allowed && passes(entity))
        };
        // Only parents are remembered, since most entities are none.
        let are_parents_allowed =
            world.all_parents(entity).all(|parent| *allowed_parents.get(world, parent, is_allowed));
        is_allowed(entity, are_parents_allowed)
    }
}
