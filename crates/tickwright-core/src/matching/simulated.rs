//! The set of entities that a predicted tick simulates, as masks that a join can narrow by.

use crate::entity::Entity;
use crate::store::{Mask, join, split};

/// Some chosen entities, and every one from a certain number on, so that what a prediction spawns
/// is simulated without being added.
#[derive(Clone)]
pub struct Simulated {
    /// In order of run. They have only numbers below `first_spawn`.
    pages: Vec<Page>,
    first_spawn: u64,
}

#[derive(Clone)]
struct Page {
    run: u64,
    chosen: Mask,
}

impl Simulated {
    pub fn new(first_spawn: u64) -> Self {
        Self { pages: Vec::new(), first_spawn }
    }

    pub fn first_spawn(&self) -> u64 {
        self.first_spawn
    }

    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        let (run, slot) = split(entity.0);
        entity.0 >= self.first_spawn || self.chosen_in(run).is_some_and(|mask| mask.get(slot))
    }

    /// Says whether it is new to the set.
    pub fn insert(&mut self, entity: Entity) -> bool {
        if self.contains(entity) {
            return false;
        }
        let (run, slot) = split(entity.0);
        let at = self.pages.partition_point(|page| page.run < run);
        if self.pages.get(at).is_none_or(|page| page.run != run) {
            self.pages.insert(at, Page { run, chosen: Mask::EMPTY });
        }
        self.pages[at].chosen.set(slot);
        true
    }

    /// Those from before the first spawn, in order.
    pub fn chosen(&self) -> impl Iterator<Item = Entity> {
        let pages = self.pages.iter();
        pages.flat_map(|page| page.chosen.slots().map(|slot| Entity(join(page.run, slot))))
    }

    /// The slots of a run that are in the set.
    pub fn mask(&self, run: u64) -> Mask {
        let (spawn_run, spawn_slot) = split(self.first_spawn);
        if run > spawn_run {
            return !Mask::EMPTY;
        }
        let chosen = self.chosen_in(run).copied().unwrap_or(Mask::EMPTY);
        if run == spawn_run { chosen | !Mask::first(spawn_slot) } else { chosen }
    }

    /// The first run from this one on that may have a slot in the set.
    pub fn next_run(&self, from: u64) -> u64 {
        let at = self.pages.partition_point(|page| page.run < from);
        let (spawn_run, _) = split(self.first_spawn);
        self.pages.get(at).map_or(spawn_run.max(from), |page| page.run)
    }

    fn chosen_in(&self, run: u64) -> Option<&Mask> {
        let at = self.pages.binary_search_by_key(&run, |page| page.run).ok()?;
        Some(&self.pages[at].chosen)
    }
}
