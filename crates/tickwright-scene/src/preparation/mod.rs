//! All of a frame's work that needs no GPU: from a scene to lamps, poses and batches of instances.

#![expect(missing_docs, reason = "only the renderer sees it")]

mod batch;
mod lights;
mod shadows;
mod view;

use std::sync::Arc;

use crate::{Colour, Mesh, Node, NodeId, Scene};
use rustc_hash::FxHashMap;
use tickwright_core::math::{DMat3, Mat3, Transform};

use self::batch::REST;
pub use self::batch::{Batch, Instance};
use self::lights::Lights;
pub use self::lights::{Lamp, MOST_LIGHTS};
pub use self::shadows::{CASCADES, MAP_SIZE};
pub use self::view::View;

/// It is kept from frame to frame, so that a steady one allocates nothing.
#[derive(Default)]
pub struct Preparation {
    pub lights: Lights,
    pub batches: Vec<Batch>,
    pub instances: Vec<Instance>,
    pub poses: Vec<[f32; 4]>,
    /// How many instances there are, seen or not.
    pub total: u64,
    /// Each batch's place, by its mesh's address and whether it is faded.
    places: FxHashMap<(usize, bool), usize>,
    last: usize,
}

impl Preparation {
    pub fn gather(&mut self, scene: Option<&Scene>, view: &View) {
        self.total = 0;
        self.instances.clear();
        self.poses.clear();
        self.poses.push(REST);
        for batch in &mut self.batches {
            (batch.is_in_use, batch.has_mirrored) = (false, false);
        }
        if let Some(scene) = scene {
            for (light, node) in scene.lights() {
                self.lights.add(light, node.canonical());
            }
            self.lights.settle(view);
            scene.nodes().for_each(|node| self.add(scene, node, view));
        }
        if !self.batches.iter().all(|batch| batch.is_in_use) {
            self.batches.retain(|batch| batch.is_in_use);
            let keys = self.batches.iter().map(|batch| key(&batch.mesh, batch.is_faded));
            self.places.clear();
            self.places.extend(keys.zip(0..));
        }
        self.batches.iter_mut().for_each(|batch| batch.finish(view, &mut self.instances));
    }

    #[inline]
    fn add(&mut self, scene: &Scene, (_, node): (NodeId, &Node), view: &View) {
        let Some(mesh) = node.mesh.as_ref().filter(|_| node.is_shown()) else { return };
        let (world, at) = (node.matrix(), self.batch_of(mesh, node.colour));
        let (axes, place) = (world.matrix3.as_mat3(), world.translation - view.eye);
        let batch = &mut self.batches[at];
        let pose =
            if batch.can_bend { batch.pose(scene, node, &mut self.poses) } else { batch.rest };
        let Some(crowd) = node.crowd() else {
            self.total += 1;
            return batch.add(
                (axes, place.as_vec3()),
                node.colour,
                &pose,
                (view, self.lights.shadows.as_ref()),
            );
        };
        self.total += crowd.len() as u64;
        let is_plain = world.matrix3 == DMat3::IDENTITY;
        for member in crowd {
            let Transform { translation, rotation, scale } = member.transform;
            let Mat3 { x_axis, y_axis, z_axis } = Mat3::from_quat(rotation);
            let own = Mat3::from_cols(x_axis * scale.x, y_axis * scale.y, z_axis * scale.z);
            let (own, offset) = if is_plain {
                (own, translation)
            } else {
                (axes * own, world.matrix3 * translation)
            };
            let (at, place) = (self.batch_of(mesh, member.colour), (place + offset).as_vec3());
            self.batches[at].add(
                (own, place),
                member.colour,
                &pose,
                (view, self.lights.shadows.as_ref()),
            );
        }
    }

    /// Neighbours mostly share one.
    #[inline(always)]
    fn batch_of(&mut self, mesh: &Arc<Mesh>, colour: Colour) -> usize {
        let is_faded = colour.to_array()[3] < u8::MAX;
        let is_last =
            |own: &Batch| own.is_in_use && key(&own.mesh, own.is_faded) == key(mesh, is_faded);
        if !self.batches.get(self.last).is_some_and(is_last) {
            self.last = self.find_batch(mesh, is_faded);
        }
        self.last
    }

    fn find_batch(&mut self, mesh: &Arc<Mesh>, is_faded: bool) -> usize {
        let at = *self.places.entry(key(mesh, is_faded)).or_insert_with(|| {
            self.batches.push(Batch::new(mesh, is_faded));
            self.batches.len() - 1
        });
        self.batches[at].is_in_use = true;
        at
    }
}

#[inline(always)]
fn key(mesh: &Arc<Mesh>, is_faded: bool) -> (usize, bool) {
    (Arc::as_ptr(mesh).addr(), is_faded)
}
