//! A client's region of prediction: the entities that are near what its players own.
//!
//! The search is that of interest management, with the region's distance in place of the distance to see. So
//! it costs what has moved and what is near, and not what there is. An entity that is in the region stays
//! so for a tenth further, so that it does not flicker at the edge.

use std::sync::Arc;

use tickwright_core::{Entity, Rules, Seat, World};

use super::Policy;
use crate::replication::{Eye, HYSTERESIS, PoseCache, SpatialIndex};

/// From `predict_within`.
#[derive(Clone, Copy)]
pub(crate) struct RegionRule {
    pub distance: f64,
    /// Only this pointer leads to the search, so a game with no region has none of that in its web build.
    start: fn(&Rules, f64) -> Box<dyn Region>,
}

impl RegionRule {
    pub fn new(distance: f64) -> Self {
        Self { distance, start: IndexedRegion::start }
    }

    /// A region to follow one world with.
    pub fn start(&self, rules: &Rules) -> Box<dyn Region> {
        (self.start)(rules, self.distance)
    }
}

pub(crate) trait Region: Send + Sync {
    /// The entities that are in the region of these seats now, or have no place, in order.
    fn members(&mut self, world: &World, seats: &[Seat]) -> &[Entity];
}

struct IndexedRegion {
    index: SpatialIndex,
    eyes: Vec<Eye>,
    /// In order.
    members: Vec<Entity>,
}

impl IndexedRegion {
    fn start(rules: &Rules, distance: f64) -> Box<dyn Region> {
        let mut policy = Policy::clone(&Policy::of(rules));
        policy.distance = Some(distance);
        policy.sight = None;
        let index = SpatialIndex::new(Arc::new(policy), rules);
        Box::new(Self { index, eyes: Vec::new(), members: Vec::new() })
    }
}

impl Region for IndexedRegion {
    fn members(&mut self, world: &World, seats: &[Seat]) -> &[Entity] {
        self.index.catch_up(world, &mut PoseCache::default());
        self.index.list_eyes(world, seats, &mut self.eyes);

        let mut members = Vec::from_iter(self.index.unplaced().iter().copied());
        for eyes in self.eyes.chunk_by(|one, other| one.cell == other.cell) {
            for placed in self.index.entities_in(eyes[0].cell) {
                let is_within = |share_of_range: f64| {
                    eyes.iter().any(|eye| {
                        let reach_squared = eye.range_squared * share_of_range * share_of_range;
                        eye.place.distance_squared(placed.place) <= reach_squared
                    })
                };
                let was_member = || self.members.binary_search(&placed.entity).is_ok();
                if is_within(1.0) || (is_within(HYSTERESIS) && was_member()) {
                    members.push(placed.entity);
                }
            }
        }
        members.sort();
        self.members = members;
        &self.members
    }
}
