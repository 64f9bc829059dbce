//! What one member of a match sees and hears. It is kept up while their connection is lost, so that
//! the events that they miss are judged by the world as it then was.

use std::collections::VecDeque;

use tickwright_core::__net::{self, Queued};
use tickwright_core::Entity;
use tickwright_core::math::DVec3;

use super::index::{Eye, HYSTERESIS};
use super::sight::{Sight, reaches};
use super::{Lookup, Stage};
use crate::limits;

#[derive(Default)]
pub struct View {
    /// In order: what is visible, and what was at the look before.
    visible: Vec<Entity>,
    lately_visible: Vec<Entity>,
    /// The same for its eyes. One that has just been despawned still saw what hit it.
    eyes: Vec<Eye>,
    late_eyes: Vec<Eye>,
    /// In order: those that were despawned in view since the look before.
    despawned: Vec<Entity>,
    /// The latest of all those, each with whether it was owned, and their order.
    remembered: Lookup<Entity, bool>,
    oldest_first: VecDeque<Entity>,
}

impl View {
    /// In order.
    pub fn visible(&self) -> &[Entity] {
        &self.visible
    }

    /// What was despawned in view since the look before.
    pub fn despawned(&self) -> &[Entity] {
        &self.despawned
    }

    pub fn sees(&self, entity: Entity) -> bool {
        self.visible.binary_search(&entity).is_ok()
    }

    /// Works out what is visible in the world as it is.
    pub fn look(&mut self, stage: &Stage<'_>) {
        std::mem::swap(&mut self.eyes, &mut self.late_eyes);
        stage.scene.index.list_eyes(stage.world, stage.viewpoint.seats, &mut self.eyes);
        let sight = Sight::new(stage.world, stage.scene, stage.viewpoint);
        let visible = sight.visible(&self.eyes, &self.visible);
        self.lately_visible = std::mem::replace(&mut self.visible, visible);

        let mut despawned = std::mem::take(&mut self.despawned);
        despawned.clear();
        despawned.extend(self.lost_from_view().filter(|entity| {
            !stage.world.contains(*entity) && self.was_last_in_view(stage, *entity)
        }));
        if stage.scene.policy.hides.is_some() {
            despawned.iter().for_each(|entity| self.remember(stage, *entity));
        }
        self.despawned = despawned;
    }

    fn lost_from_view(&self) -> impl Iterator<Item = Entity> {
        let mut visible = self.visible.iter().peekable();
        self.lately_visible.iter().copied().filter(move |entity| {
            while visible.next_if(|own| *own < entity).is_some() {}
            visible.peek() != Some(&entity)
        })
    }

    fn remember(&mut self, stage: &Stage<'_>, entity: Entity) {
        if self.oldest_first.len() == limits::REMEMBERED_DESPAWNS
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.remembered.remove(&oldest);
        }
        self.remembered.insert(entity, self.owns(stage, entity));
        self.oldest_first.push_back(entity);
    }

    /// Whether an event of the ticks up to the last look is for this member.
    pub fn hears(&self, stage: &Stage<'_>, event: &Queued, ends: &[Entity]) -> bool {
        let is_open = |end: &Entity| {
            if stage.world.contains(*end) {
                return self.sees(*end);
            }
            // A handle that never had an entity gives nothing away.
            *end >= __net::next_entity(stage.world)
                || self.remembered.contains_key(end)
                || self.was_last_in_view(stage, *end)
        };
        (!stage.hides_entities() || ends.iter().all(is_open))
            && stage.is_addressed(event, |end| self.owns(stage, end))
    }

    fn owns(&self, stage: &Stage<'_>, entity: Entity) -> bool {
        if stage.world.contains(entity) {
            return stage.owns(entity);
        }
        match stage.scene.despawns.get(entity) {
            Some(last) => stage.viewpoint.owns(last.owner),
            None => self.remembered.get(&entity) == Some(&true),
        }
    }

    /// Whether an entity that has lately been despawned was in view as that happened.
    fn was_last_in_view(&self, stage: &Stage<'_>, mut entity: Entity) -> bool {
        if !stage.hides_entities() {
            return true;
        }
        // Each turn goes up to a parent that was despawned too.
        for _ in 0..=stage.scene.despawns.count() {
            let was_visible = self.lately_visible.binary_search(&entity).is_ok();
            let Some(last) = stage.scene.despawns.get(entity) else { return was_visible };
            if stage.viewpoint.owns(last.owner) {
                return true;
            }
            let is_allowed = stage.scene.policy.filters.is_empty()
                || stage.viewpoint.seats.iter().any(|seat| last.allowed.contains(seat));
            if !is_allowed {
                return false;
            }
            let slack = if was_visible { HYSTERESIS } else { 1.0 };
            if last.place.is_none_or(|place| self.reached(stage, entity, place, slack)) {
                return true;
            }
            match last.part_of {
                Some(parent) if !stage.world.contains(parent) => entity = parent,
                // A parent can be there only to place a child, which shows none of its parts.
                Some(parent) => return was_visible && self.sees(parent),
                None => return false,
            }
        }
        false
    }

    /// Whether the eyes of the looks on either side of an entity's despawn saw the place of that.
    fn reached(&self, stage: &Stage<'_>, entity: Entity, place: DVec3, slack: f64) -> bool {
        let cell = stage.scene.index.cell(place).to_array();
        let see_it = |eyes: &[Eye]| {
            let first = eyes.partition_point(|eye| eye.cell < cell);
            let end = eyes.partition_point(|eye| eye.cell <= cell);
            reaches(&eyes[first..end], place, slack)
        };
        see_it(&self.late_eyes) || (stage.scene.despawns.is_latest(entity) && see_it(&self.eyes))
    }
}
