//! All of a frame's drawing that needs no GPU, for writing a renderer of your own. The engine's
//! renderer starts from the same lists.
//!
//! In each frame, take the camera's [`View`], and have a [`Preparation`] gather the scene. That culls
//! what cannot be seen, and groups the rest into one [`Batch`] for each mesh. Then:
//!
//! 1. Upload the [instances](Preparation::instances), [lamps](Preparation::lamps) and [poses](Preparation::poses).
//! 2. If there are [shadows](Preparation::shadows), draw each batch's `casting` instances into each map.
//! 3. Draw each batch's `seen` instances, for the parts of its mesh that are not [blended](Batch::is_blended).
//! 4. Draw the blended parts, in the order of the [runs](Preparation::blended_runs).
//! 5. With the feature `sprites`, draw the `Preparation::quads`, which are the sprites and the tiles.
//! 6. Draw the [billboards](Preparation::billboards), which are flat particles.
//!
//! Every place here is relative to the eye, in the world's axes, so `f32` is exact enough however far
//! the camera is from the origin.
//!
//! ```
//! # use tickwright_core::math::*;
//! # use tickwright_scene::*;
//! use tickwright_scene::preparation::{Preparation, View};
//!
//! let mut scene = Scene::new(&Assets::embedded(&[]));
//! for z in [-9.0, -5.0, 5.0] {
//!     scene.add(Cuboid::default(), Transform::at(DVec3::Z * z))?;
//! }
//!
//! let mut preparation = Preparation::default();
//! let view = View::of(Some(&scene), UVec2::new(1280, 720));
//! preparation.gather(Some(&scene), &view);
//!
//! // The boxes share a mesh, and one of them is behind the eye.
//! let [boxes] = preparation.batches() else { panic!("there is one mesh") };
//! assert_eq!(boxes.seen, 0..2);
//! # Ok::<(), tickwright_core::Error>(())
//! ```

#![expect(clippy::disallowed_types, reason = "drawing is outside the ticks")]

mod batch;
mod billboards;
mod blending;
mod lights;
mod particles;
mod shadows;
mod view;

use std::sync::Arc;

use crate::{Colour, Member, Mesh, Node, Scene, placement};
use rustc_hash::FxHashMap;
use tickwright_core::math::DMat3;
use tickwright_core::math::glam::DAffine3;

pub use self::batch::{Batch, Instance};
use self::batch::{Pose, REST};
pub use self::billboards::Billboard;
use self::billboards::Billboards;
pub use self::blending::BlendedRun;
use self::blending::Blending;
use self::lights::Lights;
pub use self::lights::{Lamp, MOST_LIGHTS};
pub use self::shadows::{CASCADES, Cascade, MAP_SIZE, Shadows};
pub use self::view::View;
#[cfg(feature = "sprites")]
pub use crate::sprites::{Quad, Quads, StoredImage};

/// What there is to draw in one frame. Keep it from frame to frame, and a steady frame allocates nothing.
#[derive(Default)]
pub struct Preparation {
    lights: Lights,
    batches: Vec<Batch>,
    blending: Blending,
    billboards: Billboards,
    poses: Vec<[f32; 4]>,
    /// How many instances there are, seen or not.
    total: u64,
    /// Each batch's place, by its mesh's address and whether it is faded.
    places: FxHashMap<(usize, bool), usize>,
    /// The place of the batch that was last added to.
    last: usize,
    #[cfg(feature = "sprites")]
    quads: Quads,
}

impl Preparation {
    /// Replaces the last frame with what a view sees of a scene. With no scene there are no batches.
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
            self.add_particles(scene, view);
        }
        self.billboards.finish();
        if !self.batches.iter().all(|batch| batch.is_in_use) {
            self.batches.retain(|batch| batch.is_in_use);
            let keys = self.batches.iter().map(|batch| key(&batch.mesh, batch.is_faded));
            self.places.clear();
            self.places.extend(keys.zip(0..));
        }
        let mut start = 0;
        for batch in &mut self.batches {
            start = batch.finish(start);
        }
        self.blending.order(&mut self.batches, view);
        #[cfg(feature = "sprites")]
        self.quads.gather(scene.map(|scene| &scene.sprites), view);
    }

    /// The sprites and the tiles.
    #[cfg(feature = "sprites")]
    pub fn quads(&self) -> &Quads {
        &self.quads
    }

    /// One batch for each mesh that is shown, or two if only some of its instances are faded.
    pub fn batches(&self) -> &[Batch] {
        &self.batches
    }

    /// The blended instances of all the batches, furthest first.
    pub fn blended_runs(&self) -> &[BlendedRun] {
        &self.blending.runs
    }

    /// At most [`MOST_LIGHTS`] lights: those that are everywhere, and then the nearest. A scene with no
    /// lights is given daylight.
    pub fn lamps(&self) -> &[Lamp] {
        &self.lights.lamps
    }

    /// Where the shadow maps are, if a light casts shadows.
    pub fn shadows(&self) -> Option<&Shadows> {
        self.lights.shadows.as_ref()
    }

    /// The poses of skinned and morphed meshes, end to end. [`Instance::pose`] is where one starts.
    ///
    /// A pose's first vector has the number of its morph weights in X, and of its joints in Y. Then
    /// comes a vector for each weight, with the weight in X, and then the top three rows of each joint's
    /// matrix. The pose at 0 has neither, and is that of every mesh that cannot bend.
    pub fn poses(&self) -> &[[f32; 4]] {
        &self.poses
    }

    /// The [poses](Self::poses), for a renderer that pads them in place before it uploads them.
    pub fn poses_mut(&mut self) -> &mut Vec<[f32; 4]> {
        &mut self.poses
    }

    /// How many instances the scene shows, counting those that were culled.
    pub fn total_instances(&self) -> u64 {
        self.total
    }

    /// The pieces of the frame's buffer of instances, in order. The ranges in batches and runs are
    /// places in that buffer.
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
