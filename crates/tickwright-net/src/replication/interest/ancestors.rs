//! What an entity inherits from its parents in every hierarchy at once.
//!
//! `visible_if` hides an entity's descendants with it, and an entity can have a parent in each of the
//! game's hierarchies. So its ancestors form a graph, and not a chain. An [`AncestorCache`] walks that
//! depth first, works out a value for each ancestor from those of its own parents, and keeps it, so that
//! the rule is asked about a shared ancestor only once.

use tickwright_core::{Entity, World};

use crate::replication::Lookup;

pub struct AncestorCache<V> {
    values: Lookup<Entity, V>,
    /// What an entity with no parent inherits.
    root: V,
    /// What two parents together pass on.
    combine: fn(V, &V) -> V,
    /// The walk's own stack, since a chain can be deeper than the thread's.
    stack: Vec<Visit>,
}

enum Visit {
    Enter(Entity),
    /// The values of its parents are known by now.
    Leave(Entity),
}

impl<V: Clone> AncestorCache<V> {
    pub fn new(root: V, combine: fn(V, &V) -> V) -> Self {
        Self { values: Lookup::default(), root, combine, stack: Vec::new() }
    }

    /// Gives the value of an entity that the world cannot be asked about, since it was despawned.
    pub fn insert(&mut self, entity: Entity, value: V) {
        self.values.insert(entity, value);
    }

    /// An ancestor's value. `derive` is given an entity, and what that inherits from its own parents.
    pub fn get(&mut self, world: &World, ancestor: Entity, derive: impl Fn(Entity, V) -> V) -> &V {
        self.stack.push(Visit::Enter(ancestor));
        while let Some(visit) = self.stack.pop() {
            match visit {
                Visit::Enter(entity) if self.values.contains_key(&entity) => {}
                Visit::Enter(entity) => {
                    // Two hierarchies together can make a loop, which ends when it gets back here.
                    self.values.insert(entity, self.root.clone());
                    self.stack.push(Visit::Leave(entity));
                    self.stack.extend(world.all_parents(entity).map(Visit::Enter));
                }
                Visit::Leave(entity) => {
                    let mut inherited = self.root.clone();
                    for parent in world.all_parents(entity) {
                        inherited = (self.combine)(inherited, &self.values[&parent]);
                    }
                    self.values.insert(entity, derive(entity, inherited));
                }
            }
        }
        &self.values[&ancestor]
    }
}
