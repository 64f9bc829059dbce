//! Skeletons and animations on a scene's nodes.

use std::sync::Arc;

use tickwright_core::math::{DMat4, Mat4, Vec3};

use super::{Node, NodeId, Scene};
use crate::{Clip, Geometry, Skin};

type Copies = Arc<[Option<NodeId>]>;

/// A model's skin, on the nodes of one copy.
#[derive(Debug)]
pub struct Skeleton {
    skin: Arc<Skin>,
    nodes: Copies,
}

/// A model's clip, on the nodes of one copy.
#[derive(Clone, Debug)]
pub struct Animation {
    clip: Arc<Clip>,
    nodes: Copies,
}

impl Skeleton {
    pub(super) fn new(skin: &Arc<Skin>, nodes: &Copies) -> Self {
        Self { skin: skin.clone(), nodes: nodes.clone() }
    }

    /// The skin.
    pub fn skin(&self) -> &Arc<Skin> {
        &self.skin
    }

    /// The node of each joint, if that was copied.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = Option<NodeId>> {
        self.skin.joints.iter().map(|joint| self.nodes[*joint])
    }
}

impl Animation {
    pub(super) fn new(clip: &Arc<Clip>, nodes: &Copies) -> Self {
        Self { clip: clip.clone(), nodes: nodes.clone() }
    }

    /// The clip.
    pub fn clip(&self) -> &Arc<Clip> {
        &self.clip
    }
}

/// Poses.
impl Scene {
    /// Poses a copy's nodes as they are so far into an animation. Beyond either end it holds still.
    pub fn animate(&mut self, animation: &Animation, seconds: f32) {
        for channel in &animation.clip.channels {
            if let Some(id) = animation.nodes[channel.node]
                && let Some(node) = self.tree.get_mut(id)
            {
                let weights = node.details.as_mut().map_or(&mut [][..], |own| &mut own.weights);
                channel.apply(seconds, &mut node.local, weights);
                self.tree.touch(id);
            }
        }
        self.tree.settle();
    }

    /// For each joint of a node's skeleton, from the mesh at rest to the mesh as posed. They are in
    /// the node's own axes, so they are as exact far from the origin as at it.
    pub fn joint_matrices<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = Mat4> {
        node.skeleton().into_iter().flat_map(move |skeleton| {
            let to_node = node.matrix().inverse();
            skeleton.joints().zip(&skeleton.skin.inverse_binds).map(move |(joint, inverse_bind)| {
                match joint.and_then(|joint| self.tree.get(joint)) {
                    Some(joint) => DMat4::from(to_node * joint.matrix()).as_mat4() * *inverse_bind,
                    None => Mat4::IDENTITY,
                }
            })
        })
    }

    /// A geometry's positions under a node's morph weights and skeleton.
    pub(super) fn posed(&self, node: &Node, geometry: &Geometry) -> Vec<Vec3> {
        let mut positions = geometry.positions.clone();
        for (target, weight) in geometry.morph_targets.iter().zip(node.weights()) {
            for (position, offset) in positions.iter_mut().zip(&target.positions) {
                *position += *offset * *weight;
            }
        }
        let matrices: Vec<_> = self.joint_matrices(node).collect();
        let Some(last) = matrices.last() else { return positions };
        for (vertex, position) in positions.iter_mut().enumerate() {
            let shares = geometry.influences(vertex).map(|(joint, weight)| {
                // The game may have given the node another mesh than the skin was checked against.
                // The shader then takes the last joint too.
                let matrix = matrices.get(usize::from(joint)).unwrap_or(last);
                matrix.transform_point3(*position) * weight
            });
            *position = shares.reduce(|sum, share| sum + share).unwrap_or(*position);
        }
        positions
    }
}
