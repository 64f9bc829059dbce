//! The nodes, their links, and keeping their places in the world up to date.
//!
//! Changes only mark nodes as stale. Each of the scene's operations ends with [`Tree::settle`], so
//! a node is worked out once however many of its ancestors moved. Nothing here recurses.

use std::collections::BTreeSet;
use std::iter::successors;
use std::ops::{Index, IndexMut};

use slotmap::SlotMap;
use tickwright_core::math::{Quat, Transform};

use super::node::{Key, Links};
use super::{Node, NodeId};
use crate::{Light, placement};

#[derive(Default)]
pub struct Tree {
    nodes: SlotMap<Key, Node>,
    stale: Vec<NodeId>,
    /// Every node that has had a light.
    lit: BTreeSet<NodeId>,
}

impl Tree {
    pub fn get(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id.0)
    }

    pub fn get_mut(&mut self, id: NodeId) -> Option<&mut Node> {
        self.nodes.get_mut(id.0)
    }

    pub fn set_light(&mut self, id: NodeId, light: Option<Light>) {
        self[id].details_mut().light = light;
        self.lit.extend(light.map(|_| id));
    }

    /// The nodes that may have a light.
    pub fn lit(&self) -> impl Iterator<Item = &Node> {
        self.lit.iter().map(|id| &self[*id])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (NodeId, &Node)> {
        self.nodes.iter().map(|(key, node)| (NodeId(key), node))
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let first = self.get(id).and_then(|node| node.links().first_child);
        successors(first, |child| self[*child].links().next)
    }

    /// The node, its parent, and so on up.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self.get(id).map(|_| id), |node| self[*node].links().parent)
    }

    /// What follows `id` in a walk of `top` and its descendants, parents first.
    pub fn next_under(&self, top: NodeId, id: NodeId) -> Option<NodeId> {
        self[id].links().first_child.or_else(|| self.skip_under(top, id))
    }

    /// The same, passing over the descendants of `id`.
    pub fn skip_under(&self, top: NodeId, mut id: NodeId) -> Option<NodeId> {
        while id != top {
            let links = self[id].links();
            if links.next.is_some() {
                return links.next;
            }
            id = links.parent?;
        }
        None
    }

    pub fn insert(&mut self, node: Node, parent: Option<NodeId>) -> NodeId {
        let id = NodeId(self.nodes.insert(node));
        self.lit.extend(self[id].light().map(|_| id));
        self.set_parent(id, parent);
        id
    }

    /// Removes a node and its descendants.
    pub fn remove(&mut self, top: NodeId) {
        let mut id = top;
        loop {
            while let Some(child) = self[id].links().first_child {
                id = child;
            }
            let parent = self[id].links().parent;
            self.unlink(id);
            self.nodes.remove(id.0);
            self.lit.remove(&id);
            match parent {
                Some(parent) if id != top => id = parent,
                _ => return,
            }
        }
    }

    /// The parent must not be the node, or descend from it.
    pub fn set_parent(&mut self, id: NodeId, parent: Option<NodeId>) {
        self.unlink(id);
        if let Some(parent) = parent {
            let previous = self[parent].links_mut().last_child.replace(id);
            match previous {
                Some(previous) => self[previous].links_mut().next = Some(id),
                None => self[parent].links_mut().first_child = Some(id),
            }
            self[id].links_mut().parent = Some(parent);
            self[id].links_mut().previous = previous;
        }
        self.touch(id);
    }

    fn unlink(&mut self, id: NodeId) {
        let Links { parent, previous, next, first_child, last_child } = self[id].links();
        let Some(parent) = parent else { return };
        match previous {
            Some(previous) => self[previous].links_mut().next = next,
            None => self[parent].links_mut().first_child = next,
        }
        match next {
            Some(next) => self[next].links_mut().previous = previous,
            None => self[parent].links_mut().last_child = previous,
        }
        *self[id].links_mut() = Links { first_child, last_child, ..Links::default() };
    }

    #[inline]
    pub fn set_transform(&mut self, id: NodeId, local: Transform) {
        let node = &mut self[id];
        node.local = local;
        node.is_located = false;
        if node.parent().or(node.links().first_child).is_some() {
            self.touch(id);
        }
    }

    /// Puts a node at a place in the world. It is still hidden with its parent.
    pub fn locate(&mut self, id: NodeId, in_world: Transform) {
        self.set_transform(id, in_world);
        self[id].is_located = true;
    }

    /// Turns a node where it is. One that was [located](Self::locate) stays so.
    pub fn set_rotation(&mut self, id: NodeId, rotation: Quat) {
        self[id].local.rotation = rotation;
        self.touch(id);
    }

    pub fn set_visible(&mut self, id: NodeId, is_visible: bool) {
        self[id].is_visible = is_visible;
        self.touch(id);
    }

    /// Marks a node, and so its descendants, as stale.
    pub fn touch(&mut self, id: NodeId) {
        if !std::mem::replace(&mut self[id].is_stale, true) {
            self.stale.push(id);
        }
    }

    pub fn settle(&mut self) {
        let mut stale = std::mem::take(&mut self.stale);
        for id in stale.drain(..) {
            if self.get(id).is_some_and(|node| node.is_stale) {
                let top = self.lineage(id).filter(|node| self[*node].is_stale).last().unwrap_or(id);
                let mut next = Some(top);
                while let Some(id) = next {
                    self.refresh(id);
                    next = self.next_under(top, id);
                }
            }
        }
        self.stale = stale;
    }

    fn refresh(&mut self, id: NodeId) {
        let above = self[id].parent().map(|parent| (self[parent].matrix(), self[parent].is_shown));
        let node = &mut self[id];
        node.is_shown = node.is_visible;
        node.is_stale = false;
        if let Some((world, is_shown)) = above {
            let own = placement::matrix(&node.local);
            node.details_mut().world = if node.is_located { own } else { world * own };
            node.is_shown &= is_shown;
        }
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

impl IndexMut<NodeId> for Tree {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0]
    }
}
