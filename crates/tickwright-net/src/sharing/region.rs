//! A client's region of prediction: the entities that are near what its players own.
//!
//! The search is that of interest management, with the region's distance in place of the distance to see. So
//! it costs what has moved and what is near, and not what there is. An entity that is in the region stays
//! so for a tenth further, so that it does not flicker at the edge.

use std::sync::Arc;

use tickwright_core::{Entity, Rules, Seat, World};

use super::Policy;
use crate::replication::{Eyes, PoseCache, Whereabouts};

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
    whereabouts: Whereabouts,
    eyes: Eyes,
    /// In order.
    members: Vec<Entity>,
}

impl IndexedRegion {
    fn start(rules: &Rules, distance: f64) -> Box<dyn Region> {
        let mut policy = Policy::clone(&Policy::of(rules));
        policy.distance = Some(distance);
        policy.sight = None;
        let whereabouts = Whereabouts::new(Arc::new(policy), rules);
        Box::new(Self { whereabouts, eyes: Eyes::default(), members: Vec::new() })
    }
}

impl Region for IndexedRegion {
    fn members(&mut self, world: &World, seats: &[Seat]) -> &[Entity] {
        self.whereabouts.catch_up(world, &mut PoseCache::default());
        self.whereabouts.list_eyes(world, seats, &mut self.eyes);

        let mut members = Vec::from_iter(self.whereabouts.unplaced().iter().copied());
        for sighting in self.eyes.look(self.whereabouts.places(), |_| true) {
            if sighting.is_in_range || self.members.binary_search(&sighting.entity).is_ok() {
                members.push(sighting.entity);
            }
        }
        members.sort();
        self.members = members;
        &self.members
    }
}
