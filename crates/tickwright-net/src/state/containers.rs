//! What an entity has from its parents in every hierarchy at once: whether `visible_if` hides it.

use tickwright_core::{__net, Entity, World};

use super::Lookup;

/// Works out a value for each ancestor, once.
pub struct Containers<V> {
    known: Lookup<Entity, V>,
    /// What an entity with no parent starts from.
    root: V,
    /// What two parents together pass on.
    both: fn(V, &V) -> V,
    /// A chain can be deeper than the thread's stack.
    waiting: Vec<Visit>,
}

enum Visit {
    Enter(Entity),
    /// Its parents are known by now.
    Leave(Entity),
}

impl<V: Clone> Containers<V> {
    pub fn new(root: V, both: fn(V, &V) -> V) -> Self {
        Self { known: Lookup::default(), root, both, waiting: Vec::new() }
    }

    /// For an entity that the world cannot be asked about.
    pub fn insert(&mut self, entity: Entity, value: V) {
        self.known.insert(entity, value);
    }

    /// What a parent passes on. `derive` is given an entity, and what its own parents pass on.
    pub fn of(&mut self, world: &World, parent: Entity, derive: impl Fn(Entity, V) -> V) -> &V {
        self.waiting.push(Visit::Enter(parent));
        while let Some(visit) = self.waiting.pop() {
            match visit {
                Visit::Enter(entity) if self.known.contains_key(&entity) => {}
                Visit::Enter(entity) => {
                    // Two hierarchies together can make a loop, which ends when it gets back here.
                    self.known.insert(entity, self.root.clone());
                    self.waiting.push(Visit::Leave(entity));
                    self.waiting.extend(__net::all_parents(world, entity).map(Visit::Enter));
                }
                Visit::Leave(entity) => {
                    let parents = __net::all_parents(world, entity).map(|own| &self.known[&own]);
                    let passed_on = parents.fold(self.root.clone(), self.both);
                    self.known.insert(entity, derive(entity, passed_on));
                }
            }
        }
        &self.known[&parent]
    }
}
