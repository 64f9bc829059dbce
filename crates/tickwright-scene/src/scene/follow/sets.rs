//! The nodes that show one entity: its own, and under that a copy of its model if it has one.

use std::collections::BTreeSet;
use std::sync::Arc;

use slotmap::SecondaryMap;
use tickwright_core::math::Transform;

use super::stock::{Stock, Supply};
use super::supplier::Supplier;
use crate::scene::copy::{self, Keep};
use crate::scene::node::Key;
use crate::scene::{ModelCopy, Node, NodeId, Primitives, Tree};
use crate::{Colour, Form, Mesh, Model, Visual};

/// What making nodes takes.
pub struct Workshop<'a> {
    pub tree: &'a mut Tree,
    pub primitives: &'a mut Primitives,
}

/// Every set, in use or pooled, by its root.
pub struct Sets {
    sets: SecondaryMap<Key, Set>,
    stock: Stock<Supplier>,
    /// Roots whose asset was pending when they were last dressed.
    waiting: BTreeSet<NodeId>,
    /// What has been logged about primitives.
    complaints: BTreeSet<String>,
}

#[derive(Default)]
struct Set {
    visual: Visual,
    /// What the root was given, which the game may since have replaced.
    mesh: Option<Arc<Mesh>>,
    copied: Option<Box<Copied>>,
}

pub struct Copied {
    pub model: Arc<Model>,
    pub copy: ModelCopy,
}

impl Sets {
    pub fn new(supplier: Supplier) -> Self {
        Self {
            sets: SecondaryMap::new(),
            stock: Stock::new(supplier),
            waiting: BTreeSet::new(),
            complaints: BTreeSet::new(),
        }
    }

    /// A set that shows nothing.
    pub fn create(&mut self, tree: &mut Tree) -> NodeId {
        let root = tree.insert(Node { is_derived: true, ..Node::new(Transform::IDENTITY) }, None);
        self.sets.insert(root.0, Set::default());
        root
    }

    pub fn destroy(&mut self, root: NodeId, tree: &mut Tree) {
        self.sets.remove(root.0);
        self.waiting.remove(&root);
        tree.remove(root);
    }

    pub fn form(&self, root: NodeId) -> &Form {
        &self.sets[root.0].visual.form
    }

    pub fn copy(&self, root: NodeId) -> Option<&ModelCopy> {
        self.copied(root).map(|copied| &copied.copy)
    }

    pub fn copied(&self, root: NodeId) -> Option<&Copied> {
        self.sets[root.0].copied.as_deref()
    }

    pub fn is_loading(&self) -> bool {
        self.stock.is_loading()
    }

    /// Makes a set look like this, as soon as it can.
    pub fn show(&mut self, root: NodeId, visual: &Visual, shop: &mut Workshop<'_>) {
        let old = std::mem::replace(&mut self.sets[root.0].visual, visual.clone());
        match old.form == visual.form {
            true => self.paint(root, visual.colour, shop.tree),
            false => self.dress(root, shop),
        }
    }

    /// Dresses the sets whose assets have come.
    pub fn poll(&mut self, shop: &mut Workshop<'_>) {
        let settled = self.stock.poll();
        if settled.is_empty() {
            return;
        }
        let has_settled = |root: &NodeId| match &self.sets[root.0].visual.form {
            Form::Asset(path) => settled.contains(path),
            _ => false,
        };
        for root in Vec::from_iter(self.waiting.iter().copied().filter(has_settled)) {
            self.dress(root, shop);
        }
    }

    pub fn set_supplier(&mut self, supplier: Supplier, shop: &mut Workshop<'_>) {
        self.stock = Stock::new(supplier);
        let assets = self.sets.iter().filter(|(_, set)| matches!(set.visual.form, Form::Asset(_)));
        for root in assets.map(|(key, _)| NodeId(key)).collect::<Vec<_>>() {
            self.dress(root, shop);
        }
    }

    /// Replaces a set's meshes by those of its form.
    fn dress(&mut self, root: NodeId, shop: &mut Workshop<'_>) {
        let set = &mut self.sets[root.0];
        self.waiting.remove(&root);
        if let Some(copied) = set.copied.take() {
            copied.copy.roots.iter().for_each(|top| shop.tree.remove(*top));
        }
        let mut mesh = None;
        match &set.visual.form {
            Form::Asset(path) => match self.stock.get(path) {
                Supply::Pending => _ = self.waiting.insert(root),
                Supply::Failed => {}
                Supply::Ready(supplied) => match (supplied.mesh(), supplied.model()) {
                    (None, Some(model)) => set.copied = Some(derive(model, root, shop.tree)),
                    (own, _) => mesh = own.cloned(),
                },
            },
            form => match shop.primitives.mesh(form) {
                Ok(primitive) => mesh = primitive,
                Err(error) if self.complaints.insert(error.to_string()) => {
                    tracing::error!("entities that look like {form:?} have no mesh: {error}");
                }
                Err(_) => {}
            },
        }
        shop.tree[root].dress(mesh.clone());
        set.mesh = mesh;
        let colour = set.visual.colour;
        self.paint(root, colour, shop.tree);
    }

    fn paint(&self, root: NodeId, colour: Colour, tree: &mut Tree) {
        tree[root].colour = colour;
        if let Some(copy) = self.copy(root) {
            copy.nodes.iter().flatten().for_each(|id| tree[*id].colour = colour);
        }
    }

    /// Undoes what the game did to a set while it was one entity's: what it attached is disposed
    /// of, and the model goes back to rest. No other entity's node may be under it.
    pub fn reset(&self, root: NodeId, tree: &mut Tree) {
        let mut next = tree.next_under(root, root);
        while let Some(id) = next {
            if tree[id].is_derived {
                next = tree.next_under(root, id);
            } else {
                next = tree.skip_under(root, id);
                tree.remove(id);
            }
        }
        let node = &mut tree[root];
        node.dress(self.sets[root.0].mesh.clone());
        if let Some(details) = &mut node.details {
            details.name = None;
            details.crowd = None;
            details.light = None;
            details.camera = None;
        }
        let Some(Copied { model, copy }) = self.sets[root.0].copied.as_deref() else { return };
        for (original, id) in copy.pairs(model) {
            copy::fill(&mut tree[id], original);
            tree.set_transform(id, original.local);
            tree.set_visible(id, true);
        }
    }
}

fn derive(model: &Arc<Model>, root: NodeId, tree: &mut Tree) -> Box<Copied> {
    let copy = copy::copy(tree, model, Some(root), |_| Keep::All);
    copy.nodes.iter().flatten().for_each(|id| tree[*id].is_derived = true);
    Box::new(Copied { model: model.clone(), copy })
}
