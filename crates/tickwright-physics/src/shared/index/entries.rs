//! A map of entries whose clones share all that they have in common.
//!
//! It is a trie on the digits of an entity's number, lowest first. A clone is one pointer, a write copies
//! one path, and a comparison passes over each branch that two maps share.

use std::sync::Arc;

use tickwright_core::{Entity, Field};

use super::Entry;

const DIGIT_BITS: u32 = 4;
const BRANCHES: usize = 1 << DIGIT_BITS;

#[derive(Clone, Default)]
pub struct Entries(Option<Arc<Node>>);

#[derive(Clone)]
enum Node {
    Leaf(Entity, Entry),
    Fork([Entries; BRANCHES]),
}

fn digit(entity: Entity, depth: u32) -> usize {
    (entity.number() >> (depth * DIGIT_BITS)) as usize % BRANCHES
}

impl Entries {
    pub fn get(&self, entity: Entity) -> Option<&Entry> {
        let mut node = self.0.as_deref()?;
        let mut depth = 0;
        loop {
            match node {
                Node::Leaf(own, entry) => return (*own == entity).then_some(entry),
                Node::Fork(branches) => node = branches[digit(entity, depth)].0.as_deref()?,
            }
            depth += 1;
        }
    }

    /// Gives an entity an entry, or none. If that is what it has, nothing is copied.
    pub fn set(&mut self, entity: Entity, entry: Option<Entry>) {
        if !are_same(self.get(entity), entry.as_ref()) {
            self.set_below(0, entity, entry);
        }
    }

    fn set_below(&mut self, depth: u32, entity: Entity, entry: Option<Entry>) {
        match self.0.as_deref() {
            Some(Node::Fork(_)) => {}
            Some(Node::Leaf(other, _)) if *other != entity => {
                let mut branches = <[Self; BRANCHES]>::default();
                branches[digit(*other, depth)] = self.clone();
                self.0 = Some(Arc::new(Node::Fork(branches)));
            }
            _ => {
                self.0 = entry.map(|entry| Arc::new(Node::Leaf(entity, entry)));
                return;
            }
        }
        let Some(Node::Fork(branches)) = self.0.as_mut().map(Arc::make_mut) else {
            unreachable!("it was a fork, or has been made one");
        };
        branches[digit(entity, depth)].set_below(depth + 1, entity, entry);
        if branches.iter().all(|branch| branch.0.is_none()) {
            self.0 = None;
        }
    }

    /// The entities that have an entry, in spawn order.
    pub fn entities(&self) -> Vec<Entity> {
        self.differences(&Self::default())
    }

    /// The entities that have another entry in one than in the other, or only in one, in spawn order.
    pub fn differences(&self, other: &Self) -> Vec<Entity> {
        let mut entities = Vec::new();
        self.list_unshared(other, &mut entities);
        super::put_in_order(&mut entities);
        entities.retain(|entity| !are_same(self.get(*entity), other.get(*entity)));
        entities
    }

    /// In spawn order.
    pub fn save(&self) -> Vec<(Entity, Entry)> {
        let with_entry = |entity| Some((entity, self.get(entity)?.clone()));
        self.entities().into_iter().filter_map(with_entry).collect()
    }

    pub fn load(saved: Vec<(Entity, Entry)>) -> Self {
        let mut entries = Self::default();
        for (entity, entry) in saved {
            entries.set(entity, Some(entry));
        }
        entries
    }

    fn list_unshared(&self, other: &Self, entities: &mut Vec<Entity>) {
        match (self.0.as_deref(), other.0.as_deref()) {
            (Some(one), Some(another)) if std::ptr::eq(one, another) => {}
            (Some(Node::Fork(ours)), Some(Node::Fork(theirs))) => {
                for (one, another) in ours.iter().zip(theirs) {
                    one.list_unshared(another, entities);
                }
            }
            _ => {
                self.list(entities);
                other.list(entities);
            }
        }
    }

    fn list(&self, entities: &mut Vec<Entity>) {
        match self.0.as_deref() {
            Some(Node::Leaf(entity, _)) => entities.push(*entity),
            Some(Node::Fork(branches)) => branches.iter().for_each(|branch| branch.list(entities)),
            None => {}
        }
    }
}

fn are_same(one: Option<&Entry>, other: Option<&Entry>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => one.same(other),
        _ => one.is_none() && other.is_none(),
    }
}
