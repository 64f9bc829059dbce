//! What a glTF file holds.

use std::sync::Arc;

use tickwright_core::math::glam::DAffine3;
use tickwright_core::math::{Mat4, Transform};
use tickwright_core::{Error, Result, Value};

use crate::{Camera, Clip, Light, Mesh, placement};

/// A glTF file, read and checked. Its numbers have the same bits on every target.
///
/// Nodes refer to each other, and skins and clips to nodes, by their places in [`nodes`](Self::nodes).
#[derive(Debug)]
#[non_exhaustive]
pub struct Model {
    /// The file, from the asset root.
    pub path: String,
    /// Every node of the file, in its order, and then one for each instance that a node lists.
    pub nodes: Vec<ModelNode>,
    /// The top nodes of its default scene, or else of its first. With no scene, those with no parent.
    pub roots: Vec<usize>,
    /// Each mesh once, however many nodes have it.
    pub meshes: Vec<Arc<Mesh>>,
    /// Its skins.
    pub skins: Vec<Arc<Skin>>,
    /// Its animations.
    pub clips: Vec<Arc<Clip>>,
    /// The `extras` of that scene, or [`Value::None`].
    pub extras: Value,
}

/// A node of a [`Model`].
#[derive(Debug)]
#[non_exhaustive]
pub struct ModelNode {
    /// Its name, which may be empty.
    pub name: Arc<str>,
    /// Its parent.
    pub parent: Option<usize>,
    /// Its children.
    pub children: Vec<usize>,
    /// Where it is in its parent.
    pub local: Transform,
    /// Where it is in the model, with any mirroring as a negative scale. It lacks the shear that a
    /// turned node gets from an ancestor that is stretched unevenly.
    pub world: Transform,
    /// Where it is in the model, exactly.
    pub matrix: DAffine3,
    /// Its mesh.
    pub mesh: Option<Arc<Mesh>>,
    /// The weight of each of the mesh's morph targets.
    pub weights: Vec<f32>,
    /// The place of its skin in [`Model::skins`].
    pub skin: Option<usize>,
    /// Its camera.
    pub camera: Option<Camera>,
    /// Its light.
    pub light: Option<Light>,
    /// Its `extras`, with the keys of each map in order, or [`Value::None`].
    pub extras: Value,
}

/// The joints that bend a mesh.
#[derive(Debug)]
#[non_exhaustive]
pub struct Skin {
    /// Its name, which may be empty.
    pub name: String,
    /// The node of each joint.
    pub joints: Vec<usize>,
    /// For each joint, from the mesh's axes to the joint's at rest.
    pub inverse_binds: Vec<Mat4>,
}

impl Model {
    /// The first node of this name.
    pub fn node(&self, name: &str) -> Result<&ModelNode> {
        let names = self.nodes.iter().map(|node| &node.name).filter(|name| !name.is_empty());
        let found = self.nodes.iter().find(|node| *node.name == *name);
        found.ok_or_else(|| Error::unknown_name("node", name, names))
    }

    /// The first mesh of this name, or else the mesh of the first node of this name.
    pub fn mesh(&self, name: &str) -> Result<&Arc<Mesh>> {
        let own = self.meshes.iter().map(|mesh| (mesh.name(), mesh));
        let held = self.nodes.iter().filter_map(|node| Some((&node.name, node.mesh.as_ref()?)));
        let named = own.chain(held).filter(|(name, _)| !name.is_empty());
        match named.clone().find(|(known, _)| ***known == *name) {
            Some((_, mesh)) => Ok(mesh),
            None => Err(Error::unknown_name("mesh", name, named.map(|(name, _)| name))),
        }
    }

    /// The places of the [roots](Self::roots) and all their descendants, each before its children.
    /// A file's other nodes are not part of its scene.
    pub fn walk(&self) -> impl Iterator<Item = usize> {
        let mut stack: Vec<_> = self.roots.iter().rev().copied().collect();
        std::iter::from_fn(move || {
            let index = stack.pop()?;
            stack.extend(self.nodes[index].children.iter().rev());
            Some(index)
        })
    }

    /// The triangles of all its meshes, each mesh once.
    pub fn triangle_count(&self) -> usize {
        self.meshes.iter().map(|mesh| mesh.triangle_count()).sum()
    }
}

impl ModelNode {
    /// The class that it names, if it is a level's marker: `Crate`, for `@Crate` or `@Crate.001`.
    pub fn marker_class(&self) -> Option<&str> {
        // An editor shows none of these, so nobody knows that they are there.
        let is_unseen =
            |each: char| each.is_whitespace() || matches!(each, '\u{200b}' | '\u{feff}');
        let rest = self.name.trim_start_matches(is_unseen).strip_prefix('@')?;
        // It tells copies apart as `@Crate.001`, `@Crate (1)` or `@Crate-2`.
        rest.trim_start_matches(is_unseen)
            .split(|each: char| !each.is_alphanumeric() && each != '_')
            .next()
    }

    /// Its place and facing in the model with no mirroring left: what a marker means.
    pub fn canonical(&self) -> Transform {
        placement::canonical(&self.matrix)
    }
}
