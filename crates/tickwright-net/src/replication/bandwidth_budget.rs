//! Sharing an update's bytes between entities and the pages of resources, grids and vectors.
//!
//! When not everything fits, the two sorts of record have *lanes* of their own, so that a map of a
//! thousand pages does not hold up the units on it. Each is sure of half of the bytes, and can use
//! what the other leaves. Pages are written first, so what the entities will leave is estimated from
//! what they took the last time.

/// One sort of record's share. A record goes whole, so the last may overdraw it, and later updates
/// make up for that.
#[derive(Clone, Default)]
pub struct Lane {
    /// It is negative while the lane is overdrawn.
    credit_bytes: i64,
}

impl Lane {
    /// Starts an update. What was not used of the last is lost, and what was overdrawn is not.
    fn open(&mut self, bytes: usize) {
        let debt = self.credit_bytes.min(0);
        let bytes = i64::try_from(bytes).unwrap_or(i64::MAX);
        self.credit_bytes = debt.saturating_add(bytes);
    }

    pub fn has_room(&self) -> bool {
        self.credit_bytes > 0
    }

    pub fn spend(&mut self, bytes: usize) {
        self.credit_bytes = self.credit_bytes.saturating_sub_unsigned(bytes as u64);
    }

    fn unused_bytes(&self) -> usize {
        usize::try_from(self.credit_bytes).unwrap_or(0)
    }
}

/// One client's two lanes.
#[derive(Clone, Default)]
pub struct BandwidthBudget {
    pages: Lane,
    entities: Lane,
    /// What was held back from the pages in this update.
    bytes_kept_for_entities: usize,
    /// What the entities took in the last update, or `None` if there was no room for all of them.
    entity_demand_bytes: Option<usize>,
}

impl BandwidthBudget {
    pub fn is_overdrawn(&self) -> bool {
        self.pages.credit_bytes < 0 || self.entities.credit_bytes < 0
    }

    /// Starts an update of so many bytes. The pages get what the entities are not expected to need,
    /// and at least half.
    pub fn open_pages(&mut self, bytes: usize) -> &mut Lane {
        let half = bytes / 2;
        self.bytes_kept_for_entities = match self.entity_demand_bytes {
            Some(demand) => demand.min(half),
            None => half,
        };
        self.pages.open(bytes - self.bytes_kept_for_entities);
        &mut self.pages
    }

    /// Once the pages are written, the entities get what was kept for them and what the pages left.
    pub fn open_entities(&mut self) -> &mut Lane {
        self.entities.open(self.bytes_kept_for_entities + self.pages.unused_bytes());
        &mut self.entities
    }

    /// Notes what the entities took, or `None` if there was no room for all of them.
    pub fn set_entity_demand(&mut self, bytes: Option<usize>) {
        self.entity_demand_bytes = bytes;
    }

    /// Cancels what the entities have overdrawn.
    pub fn forgive_entities(&mut self) {
        self.entities.credit_bytes = 0;
    }
}
