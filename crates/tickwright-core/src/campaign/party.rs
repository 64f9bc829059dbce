//! Who travels, and whose places they take.

use std::collections::{BTreeMap, BTreeSet};

use super::Plan;
use crate::{Entity, State, World};

/// The id of a traveller that cannot have it in this level. Each arrival decides that anew.
#[derive(State, Clone)]
#[state(name = "tickwright::campaign::WithheldId")]
pub struct WithheldId(pub String);

/// The id that a traveller has wherever that is free.
pub fn lasting_id(world: &World, traveller: Entity) -> Option<&str> {
    match world.get::<WithheldId>(traveller) {
        Some(WithheldId(id)) => Some(id),
        None => world.own_id(traveller),
    }
}

/// Some entities, and all that goes with them.
pub struct Party {
    /// Each member, with the one of the first entities that brought it along, which may be itself.
    pub leaders: BTreeMap<Entity, Entity>,
}

impl Party {
    /// Those that the rules choose.
    pub fn chosen_in(world: &World) -> Self {
        Self::led_by(world, chosen(world))
    }

    fn led_by(world: &World, first: Vec<Entity>) -> Self {
        let plan = world.plugin_data::<Plan>();
        let mut leaders: BTreeMap<_, _> = first.iter().map(|entity| (*entity, *entity)).collect();
        for leader in first {
            let mut unvisited = vec![leader];
            while let Some(member) = unvisited.pop() {
                let linked = plan.links.iter().flat_map(|link| link(world, member));
                for other in world.children(member).chain(linked) {
                    if world.contains(other) && !leaders.contains_key(&other) {
                        leaders.insert(other, leader);
                        unvisited.push(other);
                    }
                }
            }
        }
        Self { leaders }
    }

    /// In spawn order.
    pub fn members(&self) -> impl Iterator<Item = Entity> {
        self.leaders.keys().copied()
    }

    pub fn contains(&self, entity: Entity) -> bool {
        self.leaders.contains_key(&entity)
    }

    /// What a new level has spawned in the place of this party, such as heroes with whom it can be played
    /// by itself. Those are the entities that would travel from there, and have either a member's id, or
    /// no id and the class of a leader. One with an id of its own is somebody else.
    pub fn stand_ins(&self, home: &World, level: &World) -> BTreeSet<Entity> {
        let ids: BTreeSet<_> =
            self.members().filter_map(|member| lasting_id(home, member)).collect();
        let classes: BTreeSet<_> =
            self.leaders.values().map(|leader| home.class_of(*leader)).collect();
        // Each level's allocator gives the same ids, so those say nothing of who an entity is.
        let minted = level.minted_ids();
        let is_stand_in = |entity: &Entity| match level.own_id(*entity) {
            Some(id) if !minted.contains(id) => ids.contains(id),
            _ => classes.contains(&level.class_of(*entity)),
        };
        let stand_ins = chosen(level).into_iter().filter(is_stand_in).collect();
        Self::led_by(level, stand_ins).members().collect()
    }
}

/// In spawn order.
fn chosen(world: &World) -> Vec<Entity> {
    let plan = world.plugin_data::<Plan>();
    let numbers = plan.chosen.iter().flat_map(|column| world.store.shape(*column).numbers());
    BTreeSet::from_iter(numbers).into_iter().map(Entity).collect()
}
