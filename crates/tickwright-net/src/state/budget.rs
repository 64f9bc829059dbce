//! Sharing an update's bytes between entities and the pages of resources, grids and vectors.
//!
//! The two have lanes of their own, so that a map of a thousand pages does not hold up the units on it.

/// One sort of record's share. A record goes whole, so the last may overdraw it, and later updates
/// make up for that.
#[derive(Default)]
pub struct Lane {
    credit: i64,
}

impl Lane {
    /// Starts an update. What was not used of the last is lost, and what was overdrawn is not.
    fn open(&mut self, bytes: usize) {
        self.credit = self.credit.min(0).saturating_add(bytes.try_into().unwrap_or(i64::MAX));
    }

    pub fn has_room(&self) -> bool {
        self.credit > 0
    }

    pub fn spend(&mut self, bytes: usize) {
        self.credit = self.credit.saturating_sub_unsigned(bytes as u64);
    }

    fn unused(&self) -> usize {
        self.credit.try_into().unwrap_or(0)
    }

    pub fn forgive(&mut self) {
        self.credit = 0;
    }
}

#[derive(Default)]
pub struct Budget {
    pub pages: Lane,
    pub entities: Lane,
    /// What the pages left to the entities in this update, before they were written.
    kept_for_entities: usize,
    /// What the entities took in the last update, or `None` if they had no room for all.
    pub entity_demand: Option<usize>,
}

impl Budget {
    pub fn is_overdrawn(&self) -> bool {
        self.pages.credit < 0 || self.entities.credit < 0
    }

    /// The pages go first, with what the entities are not expected to need, and at least half.
    pub fn open_pages(&mut self, bytes: usize) {
        self.kept_for_entities = self.entity_demand.map_or(bytes / 2, |own| own.min(bytes / 2));
        self.pages.open(bytes - self.kept_for_entities);
    }

    pub fn open_entities(&mut self) {
        self.entities.open(self.kept_for_entities + self.pages.unused());
    }
}
