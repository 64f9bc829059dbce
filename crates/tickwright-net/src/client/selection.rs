//! Choosing the entities that a prediction simulates. Both kinds of sync do this, each time that they have a
//! new state from the server to predict from.
//!
//! | Simulated | Because |
//! |---|---|
//! | what the rules name | it is what the player is shown ahead |
//! | what that may touch, and its platforms | it would otherwise meet them standing still |
//! | the region, if the rules have one | the game's own systems may have those act on it |
//!
//! The core adds their families and whatever is spawned, and physics adds what they do run into.

use std::collections::BTreeSet;
use std::sync::Arc;

use tickwright_core::{Entity, Rules, Seat, Simulation};

use crate::sharing::{Policy, Region};

pub struct Selection {
    pub policy: Arc<Policy>,
    region: Option<Box<dyn Region>>,
}

impl Selection {
    pub fn new(rules: &Rules) -> Self {
        let policy = Policy::of(rules);
        Self { region: policy.region.map(|rule| rule.start(rules)), policy }
    }

    /// What to simulate, to predict some entities for about so many ticks. One may come twice.
    pub fn choose(
        &mut self,
        sim: &mut Simulation,
        seats: &[Seat],
        named: &BTreeSet<Entity>,
        ticks: u64,
    ) -> Vec<Entity> {
        let seconds = ticks as f64 * sim.rate().tick_seconds();
        let mut simulated = Vec::from_iter(named.iter().copied());
        for entity in named {
            simulated.extend(sim.touched_by(*entity, seconds));
        }
        if let Some(region) = &mut self.region {
            let world = sim.world();
            // A parent comes with any child that is near. Were it chosen itself it would bring all of
            // them, and it may be the parent of a whole level.
            let is_childless = |entity: &&Entity| world.all_children(**entity).next().is_none();
            simulated.extend(region.members(world, seats).iter().filter(is_childless));
        }
        simulated
    }
}
