//! Copying a model's nodes into a scene.

use std::collections::BTreeSet;
use std::sync::Arc;

use tickwright_core::{Error, Result};

use super::{Animation, Node, NodeId, Skeleton, Tree};
use crate::{Model, ModelNode};

/// Whether a copy of a model has meshes of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Meshes {
    /// Each node has its own.
    #[default]
    Cloned,
    /// Those with no skin are instances of the model's.
    Instanced,
}

/// A model's nodes in a scene. Dropping this leaves them there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelCopy {
    /// The top nodes.
    pub roots: Vec<NodeId>,
    /// The copy of each of [`Model::nodes`], if it has one.
    pub nodes: Arc<[Option<NodeId>]>,
    /// One for each of the model's skins.
    pub skeletons: Vec<Arc<Skeleton>>,
    /// One for each of the model's clips.
    pub animations: Vec<Animation>,
}

/// How much of a node is copied.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Nothing,
    Place,
    All,
}

impl ModelCopy {
    /// The first animation of this name.
    pub fn animation(&self, name: &str) -> Result<&Animation> {
        let names = self.animations.iter().map(|animation| animation.clip().name());
        let found = self.animations.iter().find(|animation| animation.clip().name() == name);
        found.ok_or_else(|| Error::unknown_name("animation", name, names))
    }

    /// Each node of the model that was copied, and its copy.
    pub(super) fn pairs<'a>(
        &'a self,
        model: &'a Model,
    ) -> impl Iterator<Item = (&'a ModelNode, NodeId)> {
        model.nodes.iter().zip(&*self.nodes).filter_map(|(original, id)| Some((original, (*id)?)))
    }
}

/// Every mesh is an instance of the model's. `keep` must keep the ancestors of whatever it keeps.
pub fn copy(
    tree: &mut Tree,
    model: &Model,
    under: Option<NodeId>,
    keep: impl Fn(usize) -> Keep,
) -> ModelCopy {
    let mut nodes = vec![None; model.nodes.len()];
    for index in model.walk().filter(|index| keep(*index) != Keep::Nothing) {
        let original = &model.nodes[index];
        let mut node = Node::new(original.local);
        node.set_name(original.name.clone());
        if keep(index) == Keep::All {
            fill(&mut node, original);
        }
        let parent = original.parent.map_or(under, |parent| nodes[parent]);
        nodes[index] = Some(tree.insert(node, parent));
    }
    let nodes: Arc<[_]> = nodes.into();
    let copy = ModelCopy {
        roots: model.roots.iter().filter_map(|root| nodes[*root]).collect(),
        skeletons: model.skins.iter().map(|skin| Arc::new(Skeleton::new(skin, &nodes))).collect(),
        animations: model.clips.iter().map(|clip| Animation::new(clip, &nodes)).collect(),
        nodes,
    };
    for (original, id) in copy.pairs(model) {
        tree[id].details_mut().skeleton = original.skin.map(|skin| copy.skeletons[skin].clone());
    }
    copy
}

/// Gives a node what the model's holds.
pub fn fill(node: &mut Node, original: &ModelNode) {
    node.mesh.clone_from(&original.mesh);
    let details = node.details_mut();
    details.weights.clone_from(&original.weights);
    details.light = original.light;
    details.camera = original.camera;
}

/// What to keep of each node, for those of these names to look as they do in the whole.
pub fn select(model: &Model, names: &[&str]) -> Result<Vec<Keep>> {
    if names.is_empty() {
        return Ok(vec![Keep::All; model.nodes.len()]);
    }
    let names_of = |index: usize| {
        let node = &model.nodes[index];
        let names = node.mesh.iter().map(|mesh| &**mesh.name()).chain([&*node.name]);
        names.filter(|name| !name.is_empty())
    };
    let known = || model.walk().flat_map(names_of);
    if let Some(unknown) = names.iter().find(|name| known().all(|known| known != **name)) {
        return Err(Error::unknown_name("mesh", unknown, BTreeSet::from_iter(known())));
    }
    let mut kept = vec![Keep::Nothing; model.nodes.len()];
    let (mut needed, mut skins) = (Vec::new(), BTreeSet::new());
    for index in model.walk() {
        let node = &model.nodes[index];
        let is_inside = node.parent.is_some_and(|parent| kept[parent] == Keep::All);
        if is_inside || names_of(index).any(|name| names.contains(&name)) {
            kept[index] = Keep::All;
            needed.extend(node.parent);
            skins.extend(node.skin);
        }
    }
    needed.extend(skins.into_iter().flat_map(|skin: usize| &model.skins[skin].joints));
    while let Some(index) = needed.pop() {
        if kept[index] == Keep::Nothing {
            kept[index] = Keep::Place;
            needed.extend(model.nodes[index].parent);
        }
    }
    Ok(kept)
}
