//! Which entity has which nodes.

#![expect(clippy::disallowed_types, reason = "drawing is outside the ticks")]

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tickwright_core::{Changes, ChildOf, Entity, Origin, Pair, World};

use super::motion::Motion;
use super::pool::Pool;
use super::sets::{Sets, Workshop};
use super::supplier::Supplier;
use crate::scene::{NodeId, Tree};
use crate::{Form, Visual};

/// A class's name. Entities of no class share a pool.
pub type ClassName = Option<&'static str>;

/// The entities that have a node: those with a `Visual`, and their ancestors.
pub struct Cast {
    actors: FxHashMap<Entity, Actor>,
    pub sets: Sets,
    pub motion: Motion,
    pub pools: BTreeMap<ClassName, Pool>,
    /// Those whose node has no parent for the moment, and may need one.
    unlinked: Vec<Entity>,
    /// The nodes of those that are gone, until it is known which were only given another number.
    departed: Vec<(Origin, Option<Actor>)>,
}

#[derive(Clone, Copy)]
struct Actor {
    root: NodeId,
    /// Kept because the world cannot be asked once the entity is gone.
    class: ClassName,
}

impl Cast {
    pub fn new(supplier: Supplier) -> Self {
        Self {
            actors: FxHashMap::default(),
            sets: Sets::new(supplier),
            motion: Motion::default(),
            pools: BTreeMap::new(),
            unlinked: Vec::new(),
            departed: Vec::new(),
        }
    }

    pub fn root(&self, entity: Entity) -> Option<NodeId> {
        self.actors.get(&entity).map(|actor| actor.root)
    }

    /// Brings the nodes, their meshes and their parents up to date with the world.
    pub fn update(&mut self, world: &World, changes: &Changes, shop: &mut Workshop<'_>) {
        self.depart(changes.despawned(), shop.tree);
        self.renumber(changes.spawned(), world, shop);
        // A number that has come to mean another entity may have the same values as before.
        for entity in changes.changed::<Visual>().chain(changes.replaced().iter().copied()) {
            self.show(entity, world, shop);
        }
        for entity in changes.changed::<Pair<ChildOf>>() {
            self.unlink(entity, shop.tree);
        }
        // All that change were unlinked first, since the old links and the new may make a cycle.
        self.link_all(world, shop.tree);
    }

    /// An entity's node. If it has none, it gets an empty one.
    pub fn ensure_root(&mut self, entity: Entity, world: &World, tree: &mut Tree) -> NodeId {
        let root = self.root(entity);
        let root = root.unwrap_or_else(|| self.recruit(entity, &Form::Empty, world, tree));
        self.link_all(world, tree);
        root
    }

    fn link_all(&mut self, world: &World, tree: &mut Tree) {
        while let Some(entity) = self.unlinked.pop() {
            self.link(entity, world, tree);
        }
    }

    /// Has every node blended again.
    pub fn wake_all(&mut self) {
        for (entity, actor) in &self.actors {
            self.motion.wake(*entity, actor.root);
        }
    }

    /// Has the nodes of these entities, which come in order, blended again.
    pub fn wake(&mut self, entities: impl Iterator<Item = Entity>) {
        self.motion.wake_each(entities, |entity| self.actors.get(&entity).map(|own| own.root));
    }

    fn depart(&mut self, despawned: &[(Entity, Origin)], tree: &mut Tree) {
        for (entity, origin) in despawned {
            let Some(actor) = self.actors.remove(entity) else { continue };
            tree.set_parent(actor.root, None);
            // A child that stays may name the same number, which is now another entity.
            let mut next = tree[actor.root].links().first_child;
            while let Some(child) = next {
                next = tree[child].links().next;
                if let Some(entity) = tree[child].entity {
                    tree.set_parent(child, None);
                    self.unlinked.push(entity);
                }
            }
            self.departed.push((*origin, Some(actor)));
        }
    }

    /// Gives each departed node to the new entity of the same origin, or else to its pool.
    fn renumber(&mut self, spawned: &[Entity], world: &World, shop: &mut Workshop<'_>) {
        if self.departed.is_empty() {
            return;
        }
        let mut departed = std::mem::take(&mut self.departed);
        #[expect(clippy::disallowed_methods, reason = "it orders only what is drawn")]
        departed.sort_unstable_by_key(|(origin, _)| *origin);
        for &entity in spawned {
            if let Some(origin) = world.origin(entity)
                && let Ok(place) = departed.binary_search_by_key(&origin, |(origin, _)| *origin)
                && let Some(actor) = departed[place].1.take()
            {
                self.enrol(entity, actor.root, world, shop.tree);
                self.show(entity, world, shop);
            }
        }
        for actor in departed.drain(..).filter_map(|(_, actor)| actor) {
            self.sets.reset(actor.root, shop.tree);
            self.retire(actor.root, actor.class, shop.tree);
        }
        self.departed = departed;
    }

    fn show(&mut self, entity: Entity, world: &World, shop: &mut Workshop<'_>) {
        match (self.root(entity), world.get::<Visual>(entity)) {
            (Some(root), Some(visual)) => self.sets.show(root, visual, shop),
            (Some(root), None) => self.sets.show(root, &Visual::default(), shop),
            (None, Some(visual)) => {
                let root = self.recruit(entity, &visual.form, world, shop.tree);
                self.sets.show(root, visual, shop);
            }
            (None, None) => {}
        }
    }

    /// Gives an entity a set from its class's pool that has this form, or else an empty one.
    fn recruit(&mut self, entity: Entity, form: &Form, world: &World, tree: &mut Tree) -> NodeId {
        let pool = self.pools.get_mut(&world.class_of(entity));
        let pooled = pool.and_then(|pool| pool.take(|root| self.sets.form(root) == form));
        let root = pooled.unwrap_or_else(|| self.sets.create(tree));
        tree.set_visible(root, true);
        self.enrol(entity, root, world, tree);
        root
    }

    fn enrol(&mut self, entity: Entity, root: NodeId, world: &World, tree: &mut Tree) {
        tree[root].entity = Some(entity);
        self.actors.insert(entity, Actor { root, class: world.class_of(entity) });
        self.motion.wake(entity, root);
        self.unlinked.push(entity);
    }

    /// Puts a set in a pool.
    pub fn retire(&mut self, root: NodeId, class: ClassName, tree: &mut Tree) {
        tree[root].entity = None;
        tree.set_visible(root, false);
        self.pools.entry(class).or_default().roots.push_back(root);
        self.trim(class, tree);
    }

    pub fn trim(&mut self, class: ClassName, tree: &mut Tree) {
        while let Some(root) = self.pools.get_mut(&class).and_then(Pool::take_surplus) {
            self.sets.destroy(root, tree);
        }
    }

    fn unlink(&mut self, entity: Entity, tree: &mut Tree) {
        if let Some(root) = self.root(entity) {
            tree.set_parent(root, None);
            self.unlinked.push(entity);
        }
    }

    fn link(&mut self, entity: Entity, world: &World, tree: &mut Tree) {
        let Some(root) = self.root(entity) else { return };
        let Some(parent) = world.parent(entity) else { return };
        let above = match self.root(parent) {
            Some(above) => above,
            None => self.recruit(parent, &Form::Empty, world, tree),
        };
        tree.set_parent(root, Some(above));
    }
}
