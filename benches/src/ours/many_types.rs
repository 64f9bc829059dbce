//! The small mixed world, in a game that has 300 more types of component.

use super::mixed::{MixedRollback, mixed_rules, mixed_world};
use super::*;
use crate::workload::mixed::SMALL;

/// How many lasting entities have each of the types.
const OWNERS: u64 = 4;

#[derive(State, Clone, Copy)]
struct Rare<const TENS: u32, const ONES: u32>(u32);

/// What is done with one of the types.
struct RareType {
    register: fn(Rules) -> Rules,
    give: fn(&mut World, Entity) -> Result,
}

impl RareType {
    const fn of<const TENS: u32, const ONES: u32>() -> Self {
        Self {
            register: Rules::component::<Rare<TENS, ONES>>,
            give: |world, entity| world.insert(entity, Rare::<TENS, ONES>(7)),
        }
    }
}

macro_rules! rare_types {
    ($tens:literal: $($ones:literal)*) => { [$(RareType::of::<$tens, $ones>()),*] };
    ($($tens:literal)*) => { [$(rare_types!($tens: 0 1 2 3 4 5 6 7 8 9)),*] };
}

const RARE_TYPES: [[RareType; 10]; 30] =
    rare_types!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29);

pub fn many_types() -> Box<dyn Contender> {
    let mut rules = mixed_rules();
    for rare in RARE_TYPES.as_flattened() {
        rules = (rare.register)(rules);
    }
    let mut sim = mixed_world(setup(rules), SMALL);
    for (nth, rare) in (0..).zip(RARE_TYPES.as_flattened()) {
        for owner in 0..OWNERS {
            let entity = Entity::from_number((nth * OWNERS + owner) * 7 % SMALL as u64);
            (rare.give)(sim.world_mut(), entity).expect("the entity lasts");
        }
    }
    MixedRollback::build(NAME, sim)
}

pub fn few_types() -> Box<dyn Contender> {
    MixedRollback::build("Tickwright, without them", mixed_world(setup(mixed_rules()), SMALL))
}
