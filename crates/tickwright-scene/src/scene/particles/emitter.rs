//! Nodes that launch particles. Being nodes, they move, hide and end with what they are attached to.

use std::sync::Arc;

use tickwright_core::math::{self, DAffine3, DVec3, Transform, Vec3};
use tickwright_core::{Entity, World};

use super::{Live, MOST_PARTICLES};
use crate::particles::Source;
use crate::preparation::View;
use crate::scene::follow::Cast;
use crate::scene::{Node, NodeId, Tree};
use crate::{ParticleEffect, placement};

#[derive(Default)]
pub struct Emitters {
    /// Each has an [`Emitter`], unless it has been disposed of.
    nodes: Vec<NodeId>,
    /// Those that are to be attached when the scene next follows the world.
    unattached: Vec<(NodeId, Entity)>,
    /// The effect of each class, by its name.
    classes: Vec<(&'static str, Arc<ParticleEffect>)>,
    /// Whether one of those has yet to be given to the entities that were there before it.
    has_new_class: bool,
}

#[derive(Debug)]
pub struct Emitter {
    effect: Arc<ParticleEffect>,
    /// The particles that are due: a fraction of one, or more while it is out of sight.
    due: f32,
    last_place: Option<DVec3>,
}

impl Emitters {
    pub fn add(&mut self, effect: Arc<ParticleEffect>, tree: &mut Tree) -> NodeId {
        let mut node = Node::new(Transform::IDENTITY);
        node.details_mut().emitter = Some(Box::new(Emitter { effect, due: 0.0, last_place: None }));
        let id = tree.insert(node, None);
        self.nodes.push(id);
        id
    }

    pub fn attach_later(&mut self, node: NodeId, entity: Entity) {
        self.unattached.push((node, entity));
    }

    pub fn add_to_class(&mut self, class: &'static str, effect: &ParticleEffect) {
        self.classes.push((class, Arc::new(effect.clone())));
        self.has_new_class = true;
    }

    /// Attaches emitters to entities' nodes.
    pub fn follow(&mut self, world: &World, spawned: &[Entity], cast: &mut Cast, tree: &mut Tree) {
        for (node, entity) in self.unattached.drain(..) {
            if tree.get(node).is_none() {
                continue;
            }
            if world.contains(entity) {
                let root = cast.ensure_root(entity, world, tree);
                tree.set_parent(node, Some(root));
            } else {
                tree.remove(node);
            }
        }
        if std::mem::take(&mut self.has_new_class) {
            world.entities().for_each(|entity| self.equip(entity, world, cast, tree));
        } else if !self.classes.is_empty() {
            spawned.iter().for_each(|entity| self.equip(*entity, world, cast, tree));
        }
    }

    /// Gives an entity the emitters of its class. One that has only been renumbered has them already.
    fn equip(&mut self, entity: Entity, world: &World, cast: &mut Cast, tree: &mut Tree) {
        for nth in 0..self.classes.len() {
            let (class, effect) = &self.classes[nth];
            if world.class_of(entity) != Some(class) {
                continue;
            }
            let root = cast.ensure_root(entity, world, tree);
            if !tree.children(root).any(|child| tree[child].emits(effect)) {
                let node = self.add(effect.clone(), tree);
                tree.set_parent(node, Some(root));
            }
        }
    }

    /// Keeps the emitters on some entities, and on their descendants, from laying a trail along a jump.
    pub fn break_trails(&self, jumped: impl Iterator<Item = Entity>, cast: &Cast, tree: &mut Tree) {
        if self.nodes.is_empty() {
            return;
        }
        for top in jumped.filter_map(|entity| cast.root(entity)) {
            let mut next = Some(top);
            while let Some(id) = next {
                if let Some(emitter) =
                    tree[id].details.as_mut().and_then(|own| own.emitter.as_mut())
                {
                    emitter.last_place = None;
                }
                next = tree.next_under(top, id);
            }
        }
    }

    pub fn run(&mut self, seconds: f32, view: &View, tree: &mut Tree, live: &mut Live) {
        self.nodes.retain(|id| {
            let Some(node) = tree.get_mut(*id) else { return false };
            let matrix = node.is_shown().then(|| node.matrix());
            let emitter = node.details_mut().emitter.as_mut().expect("it was added with one");
            match matrix {
                Some(matrix) => emitter.run(&matrix, seconds, view, live),
                None => emitter.last_place = None,
            }
            true
        });
    }
}

impl Node {
    fn emits(&self, effect: &Arc<ParticleEffect>) -> bool {
        let emitter = self.details.as_ref().and_then(|details| details.emitter.as_ref());
        emitter.is_some_and(|emitter| Arc::ptr_eq(&emitter.effect, effect))
    }
}

impl Emitter {
    /// One that is out of sight launches nothing, so that a large level's torches leave room for the
    /// particles that are seen. It catches up as it comes into sight.
    fn run(&mut self, matrix: &DAffine3, seconds: f32, view: &View, live: &mut Live) {
        let effect = &*self.effect;
        let place = matrix.translation;
        let velocity = match self.last_place.replace(place) {
            Some(last) if seconds > 0.0 => (place - last).as_vec3() / seconds,
            _ => Vec3::ZERO,
        };
        // Any that fell due before these would be dead by now.
        let most_due = math::min(effect.rate * effect.longest_life() + 1.0, MOST_PARTICLES as f32);
        self.due = math::min(self.due + effect.rate * seconds, most_due);
        let from_eye = (place - view.eye).as_vec3();
        if self.due < 1.0 || !view.sees(from_eye, effect.reach(velocity.length())) {
            return;
        }
        let Transform { rotation, .. } = placement::canonical(matrix);
        // Each leaves when and where it fell due, so that a fast emitter's trail has no clumps.
        while self.due >= 1.0 {
            self.due -= 1.0;
            let age = self.due / effect.rate;
            let then = Source::at(place - (velocity * age).as_dvec3());
            live.launch(effect, &Source { rotation, velocity, age, ..then });
        }
    }
}
