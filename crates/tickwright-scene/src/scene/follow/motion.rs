//! Blending the entities that move, and only those.

use tickwright_core::math::Transform;
use tickwright_core::{Entity, Field, Simulation};

use crate::scene::{NodeId, Tree};

/// The nodes whose entities are between two places. One joins when its `Transform` changes, and
/// leaves when a tick has passed in which it did not.
#[derive(Default)]
pub struct Motion(Vec<NodeId>);

impl Motion {
    pub fn wake(&mut self, root: NodeId, tree: &mut Tree) {
        if !std::mem::replace(&mut tree[root].is_moving, true) {
            self.0.push(root);
        }
    }

    pub fn blend(&mut self, sim: &Simulation, tree: &mut Tree) {
        self.0.retain(|&root| {
            let Some(node) = tree.get_mut(root) else { return false };
            let Some(entity) = node.entity else {
                node.is_moving = false;
                return false;
            };
            let blended = sim.blended::<Transform>(entity).unwrap_or_default();
            let resting = resting_place(sim, entity, &blended);
            node.is_moving = resting.is_none();
            tree.set_transform(root, resting.unwrap_or(blended));
            resting.is_none()
        });
    }
}

/// Where an entity is, if it will be drawn there until its transform next changes.
fn resting_place(sim: &Simulation, entity: Entity, blended: &Transform) -> Option<Transform> {
    let Some(now) = sim.world().get::<Transform>(entity) else { return Some(Transform::IDENTITY) };
    // In a client, the error of a prediction can still be fading from one that has stopped.
    // Blending a rotation with itself rounds it, and makes its length 1.
    let has_arrived = blended.translation == now.translation
        && blended.scale == now.scale
        && blended.rotation.abs_diff_eq(now.rotation.normalize(), 1e-6);
    (has_arrived && sim.previous::<Transform>(entity)?.same(now)).then_some(*now)
}
