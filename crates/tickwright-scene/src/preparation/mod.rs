//! All of a frame's work that needs no GPU: from a scene to lamps, poses and batches of instances.

#![expect(clippy::disallowed_types, reason = "drawing is outside the ticks")]
#![expect(missing_docs, reason = "only the renderer sees it")]

mod batch;
mod blending;
mod lights;
mod shadows;
mod view;

use std::sync::Arc;

use crate::{Colour, Member, Mesh, Node, Scene, placement};
use rustc_hash::FxHashMap;
use tickwright_core::math::DMat3;
use tickwright_core::math::glam::DAffine3;

pub use self::batch::{Batch, Instance};
use self::batch::{Pose, REST};
use self::blending::Blending;
use self::lights::Lights;
pub use self::lights::{Lamp, MOST_LIGHTS};
pub use self::shadows::{CASCADES, MAP_SIZE};
pub use self::view::View;

/// It is kept from frame to frame, so that a steady one allocates nothing.
#[derive(Default)]
pub struct Preparation {
    pub lights: Lights,
    pub batches: Vec<Batch>,
    pub blending: Blending,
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
        self.poses.clear();
        self.poses.push(REST);
        self.batches.iter_mut().for_each(Batch::reset);
        if let Some(scene) = scene {
            for (light, node) in scene.lights() {
                self.lights.add(light, node.canonical());
            }
            self.lights.settle(view);
            scene.nodes().for_each(|(_, node)| self.add(scene, node, view));
        }
        if !self.batches.iter().all(|batch| batch.is_in_use) {
            self.batches.retain(|batch| batch.is_in_use);
            let keys = self.batches.iter().map(|batch| key(&batch.mesh, batch.is_faded));
            self.places.clear();
            self.places.extend(keys.zip(0..));
        }
        self.batches.iter_mut().fold(0, |start, batch| batch.finish(view, start));
        self.blending.order(&self.batches, view);
    }

    /// The pieces of the frame's buffer of instances, in order.
    pub fn instances(&self) -> impl Iterator<Item = &[Instance]> + Clone {
        self.batches.iter().flat_map(Batch::instances)
    }

    #[inline]
    fn add(&mut self, scene: &Scene, node: &Node, view: &View) {
        let Some(mesh) = node.mesh.as_ref().filter(|_| node.is_shown()) else { return };
        let at = self.batch_of(mesh, node.colour);
        let batch = &mut self.batches[at];
        let pose =
            if batch.can_bend { batch.pose(scene, node, &mut self.poses) } else { batch.rest };
        if let Some(crowd) = node.crowd() {
            return self.add_crowd(mesh, &node.matrix(), crowd, &pose, view);
        }
        let (axes, place) = node.axes_and_place();
        let placed = (axes, (place - view.eye).as_vec3());
        batch.add(placed, node.colour, &pose, (view, self.lights.shadows.as_ref()));
        self.total += 1;
    }

    #[inline(never)]
    fn add_crowd(
        &mut self,
        mesh: &Arc<Mesh>,
        world: &DAffine3,
        crowd: &[Member],
        pose: &Pose,
        view: &View,
    ) {
        let (axes, place) = (world.matrix3.as_mat3(), world.translation - view.eye);
        let is_plain = world.matrix3 == DMat3::IDENTITY;
        for Member { transform, colour, .. } in crowd {
            let (own, offset) = (placement::axes(transform), transform.translation);
            let (own, offset) =
                if is_plain { (own, offset) } else { (axes * own, world.matrix3 * offset) };
            let (at, placed) = (self.batch_of(mesh, *colour), (own, (place + offset).as_vec3()));
            self.batches[at].add(placed, *colour, pose, (view, self.lights.shadows.as_ref()));
        }
        self.total += crowd.len() as u64;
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
