//! The instances of one mesh.

use std::ops::Range;
use std::sync::Arc;

use crate::{Alpha, Bounds, Colour, Mesh, MeshPart, Node, Scene};
use bytemuck::{Pod, Zeroable};
use tickwright_core::math::{self, Mat3, Mat4, Vec3};

use super::shadows::Shadows;
use super::view::View;

/// One copy of a mesh, laid out for a vertex buffer.
// `Instance` in the renderer's `mesh.wgsl` has the same layout.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Instance {
    /// The top three rows of the matrix from the mesh's own axes to places relative to the eye.
    pub rows: [[f32; 4]; 3],
    /// The tint, in sRGB with a linear alpha.
    pub colour: [u8; 4],
    /// Where its pose starts among the frame's [poses](super::Preparation::poses).
    pub pose: u32,
}

/// How a mesh is bent, and the box that it is then in.
#[derive(Clone, Copy)]
pub struct Pose {
    start: u32,
    centre: Vec3,
    half: Vec3,
}

/// The instances of one mesh in a frame, which one call can draw for each part of the mesh.
pub struct Batch {
    /// The mesh that they share.
    pub mesh: Arc<Mesh>,
    /// Where the instances that the camera sees are in the frame's buffer.
    pub seen: Range<u32>,
    /// Where the instances to draw into shadow maps are in the frame's buffer. Most are also seen.
    pub casting: Range<u32>,
    /// Whether the mesh has joints or morph targets, so that its instances have poses.
    pub can_bend: bool,
    /// Whether any instance is mirrored, so that its triangles wind the other way.
    pub has_mirrored: bool,
    /// Whether its instances' own colours are not opaque.
    pub(super) is_faded: bool,
    pub(super) is_in_use: bool,
    pub(super) rest: Pose,
    /// The most that each morph target moves a vertex.
    morph_reaches: Vec<f32>,
    /// Those that are seen and cast no shadow in a map, those that do both, and those that only cast.
    lists: [Vec<Instance>; 3],
}

/// The first pose of every frame, which has no joints and no weights.
pub const REST: [f32; 4] = [0.0; 4];

impl Batch {
    pub(super) fn new(mesh: &Arc<Mesh>, is_faded: bool) -> Self {
        let geometries = || mesh.parts().iter().map(|part| part.geometry());
        let targets = geometries().map(|own| own.morph_targets.len()).max().unwrap_or(0);
        let reach = |nth: usize| {
            let targets = geometries().filter_map(|own| own.morph_targets.get(nth));
            targets
                .flat_map(|own| &own.positions)
                .map(|offset| offset.length())
                .fold(0.0, math::max)
        };
        Self {
            mesh: mesh.clone(),
            is_faded,
            can_bend: targets > 0 || geometries().any(|own| !own.joints.is_empty()),
            rest: Pose::within(0, mesh.bounds()),
            morph_reaches: (0..targets).map(reach).collect(),
            lists: Default::default(),
            is_in_use: true,
            has_mirrored: false,
            seen: 0..0,
            casting: 0..0,
        }
    }

    /// Adds a node's pose to the frame's: a texel with the counts, one for each weight, and three for
    /// each joint.
    pub(super) fn pose(&self, scene: &Scene, node: &Node, poses: &mut Vec<[f32; 4]>) -> Pose {
        let (start, weights) = (poses.len(), node.weights().iter().zip(&self.morph_reaches));
        poses.push(REST);
        poses.extend(weights.clone().map(|(weight, _)| [*weight, 0.0, 0.0, 0.0]));
        let swell: f32 = weights.clone().map(|(weight, reach)| weight.abs() * reach).sum();
        let (centre, half) = (self.rest.centre, self.rest.half + swell);
        // A vertex is a blend of where its joints take it, and so within all those boxes.
        let (mut bounds, mut joints) = (Bounds { min: centre - half, max: centre + half }, 0.0);
        for matrix in scene.joint_matrices(node) {
            poses.extend(&matrix.transpose().to_cols_array_2d()[..3]);
            let (centre, half) =
                (matrix.transform_point3(centre), Mat3::from_mat4(matrix).abs() * half);
            bounds =
                Bounds { min: bounds.min.min(centre - half), max: bounds.max.max(centre + half) };
            joints += 1.0;
        }
        poses[start] = [weights.len() as f32, joints, 0.0, 0.0];
        Pose::within(start as u32, bounds)
    }

    /// Adds an instance, unless it can neither be seen nor cast a shadow that is.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        (axes, place): (Mat3, Vec3),
        colour: Colour,
        pose: &Pose,
        (view, shadows): (&View, Option<&Shadows>),
    ) {
        let (centre, radius) = (place + axes * pose.centre, (axes.abs() * pose.half).length());
        let casts = !self.is_faded && shadows.is_some_and(|shadows| shadows.reach(centre, radius));
        let list = match (view.sees(centre, radius), casts) {
            (true, false) => 0,
            (true, true) => 1,
            (false, true) => 2,
            (false, false) => return,
        };
        self.has_mirrored |= axes.determinant() < 0.0;
        let row = |nth| [axes.x_axis[nth], axes.y_axis[nth], axes.z_axis[nth], place[nth]];
        let rows = [row(0), row(1), row(2)];
        self.lists[list].push(Instance { rows, colour: colour.to_array(), pose: pose.start });
    }

    /// Empties it for another frame.
    pub(super) fn reset(&mut self) {
        self.is_in_use = false;
        self.has_mirrored = false;
        self.lists.iter_mut().for_each(Vec::clear);
    }

    /// Its instances, in the order that they have among the frame's.
    pub(super) fn instances(&self) -> impl Iterator<Item = &[Instance]> + Clone {
        self.lists.iter().map(Vec::as_slice)
    }

    /// Places its instances among the frame's, and gives where the next batch's start.
    pub(super) fn finish(&mut self, start: u32) -> u32 {
        let blends = self.blends();
        let [only_seen, both, only_casting] = &mut self.lists;
        if blends {
            // They are to be put in order of depth, whether or not they cast shadows.
            both.append(only_seen);
        }
        let middle = start + only_seen.len() as u32;
        self.seen = start..middle + both.len() as u32;
        self.casting = middle..self.seen.end + only_casting.len() as u32;
        self.casting.end
    }

    /// Whether any part of it is blended.
    pub(super) fn blends(&self) -> bool {
        self.mesh.parts().iter().any(|part| self.is_blended(part))
    }

    /// Whether a part of the mesh is blended with what is behind it, by its material or by the
    /// instances' colours. Such a part is drawn in [runs](super::Preparation::blended_runs).
    pub fn is_blended(&self, part: &MeshPart) -> bool {
        self.is_faded || part.material().alpha == Alpha::Blend
    }

    /// All the instances that are seen, in a batch that blends and has been [finished](Self::finish).
    pub(super) fn blended_instances(&mut self) -> &mut Vec<Instance> {
        let [only_seen, both, _] = &mut self.lists;
        debug_assert!(only_seen.is_empty());
        both
    }

    /// How far ahead of the eye the middle of an instance is.
    pub(super) fn depth_of(&self, instance: &Instance, view: &View) -> f32 {
        instance.depth(self.rest.centre, view)
    }
}

impl Instance {
    /// How far ahead of the eye a point of its mesh is.
    fn depth(&self, point: Vec3, view: &View) -> f32 {
        let [x, y, z] = self.rows;
        let to_eye = Mat4::from_cols_array_2d(&[x, y, z, REST]).transpose();
        (to_eye * point.extend(1.0)).truncate().dot(view.forward)
    }
}

impl Pose {
    fn within(start: u32, Bounds { min, max }: Bounds) -> Self {
        Self { start, centre: (min + max) / 2.0, half: (max - min) / 2.0 }
    }
}
