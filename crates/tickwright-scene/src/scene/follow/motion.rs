//! Blending the entities that move, and only those.

use tickwright_core::math::Transform;
use tickwright_core::{Entity, Simulation};

use crate::scene::{NodeId, Tree};

/// The nodes whose entities are between two places. One joins when its `Transform` changes, and
/// leaves when a tick has passed in which it did not. Under rules with a locator none leaves.
#[derive(Default)]
pub struct Motion {
    /// In order, which is that of the world's pages.
    moving: Vec<(Entity, NodeId)>,
    woken: Vec<(Entity, NodeId)>,
}

impl Motion {
    pub fn wake(&mut self, entity: Entity, root: NodeId) {
        self.woken.push((entity, root));
    }

    /// Wakes entities that come in order. Most are awake already, and need no looking up.
    pub fn wake_each(
        &mut self,
        entities: impl Iterator<Item = Entity>,
        root: impl Fn(Entity) -> Option<NodeId>,
    ) {
        let mut moving = self.moving.iter().map(|(entity, _)| *entity).peekable();
        for entity in entities {
            while moving.next_if(|own| *own < entity).is_some() {}
            if moving.peek() != Some(&entity) {
                self.woken.extend(root(entity).map(|root| (entity, root)));
            }
        }
    }

    pub fn blend(&mut self, sim: &Simulation, tree: &mut Tree) {
        if !self.woken.is_empty() {
            self.moving.append(&mut self.woken);
            #[expect(clippy::disallowed_methods, reason = "ties are identical")]
            self.moving.sort_unstable();
            self.moving.dedup();
        }
        let mut blender = sim.blender::<Transform>();
        let (world, fraction) = (sim.world(), sim.step_fraction());
        let has_locators = world.has_locators();
        self.moving.retain(|&(entity, root)| {
            if tree.get(root).is_none_or(|node| node.entity != Some(entity)) {
                return false;
            }
            let (own, is_moving) = blender.moving(entity).unwrap_or_default();
            if has_locators
                && let Some(in_world) = world.located_transform(entity, fraction, Some(own))
            {
                tree.locate(root, in_world);
            } else {
                tree.set_transform(root, own);
            }
            is_moving || has_locators
        });
    }
}
