//! Despawning entities, with their descendants.

use smallvec::{SmallVec, smallvec};

use super::{Relation, World};
use crate::rules::{ENTITIES, Role};
use crate::store::{ColumnId, Store};
use crate::{Entity, Result};

/// How far an entity on the stack has got.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Found,
    Marked,
    Destroyed,
}

/// Despawning.
impl World {
    /// Panics if a despawned entity has left a component, a pair or its class behind.
    pub(crate) fn validate_ownership(&self) {
        for (column, spec) in (0..).map(ColumnId).zip(&self.book.columns) {
            if matches!(spec.role, Role::Component | Role::Relation | Role::Class) {
                let orphan = self.store.find_orphan(column, ENTITIES);
                assert_eq!(orphan, None, "a `{}` belongs to no living entity", spec.name);
            }
        }
    }

    /// Removes an entity, and says whether it existed.
    ///
    /// Its descendants go first, through every hierarchical relation. Pairs that had it as their
    /// object vanish. An error is a destroy hook's, and everything is despawned all the same.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<bool> {
        if self.dying.is_empty() && self.mourners(entity).is_none() && !self.is_parent(entity) {
            self.show_to_watcher(entity);
            return Ok(self.erase(entity));
        }
        let existed = self.contains(entity);
        self.despawn_tree(entity, usize::MAX).map(|()| existed)
    }

    #[inline]
    fn show_to_watcher(&self, entity: Entity) {
        if let Some(watcher) = &self.despawn_watcher {
            watcher(self, entity);
        }
    }

    #[inline]
    fn is_parent(&self, entity: Entity) -> bool {
        self.book
            .hierarchies
            .iter()
            .any(|column| self.store.shape(*column).first_indexed(entity.0).is_some())
    }

    /// Walks with a stack of its own, since a chain can be deeper than the thread's. Of the root's
    /// behaviours only the first `created` are destroyed.
    pub(super) fn despawn_tree(&mut self, root: Entity, created: usize) -> Result {
        let book = self.book.clone();
        let mut outcome = Ok(());
        let mut stack: SmallVec<[_; 16]> = smallvec![(root, Progress::Found)];
        while let Some((entity, mut progress)) = stack.pop() {
            if progress == Progress::Found {
                // One that is marked is reached again through a loop, or by a hook.
                if !self.contains(entity) || !self.dying.insert(entity) {
                    continue;
                }
                progress = Progress::Marked;
                // It still has its children, and what its destroy hooks may take from it.
                self.show_to_watcher(entity);
            }
            // Hooks can add children, so this is asked again each time the entity comes up.
            let below = stack.len();
            stack.push((entity, progress));
            let children = self.children(entity).filter(|child| !self.dying.contains(child));
            stack.extend(children.map(|child| (child, Progress::Found)));
            if stack.len() > below + 1 {
                #[expect(clippy::disallowed_methods, reason = "no key comes twice")]
                stack[below + 1..].sort_unstable_by_key(|(child, _)| std::cmp::Reverse(*child));
            } else if let Some(class) =
                self.mourners(entity).filter(|_| progress == Progress::Marked)
            {
                stack[below].1 = Progress::Destroyed;
                let lives = book.classes[class].lives.iter();
                let lives = lives.take(if entity == root { created } else { usize::MAX });
                for hook in lives.filter_map(|(_, destroy)| destroy.as_ref()) {
                    outcome = outcome.and(self.run_hook(hook, entity, None));
                }
            } else {
                stack.pop();
                self.show_to_watcher(entity);
                self.erase(entity);
                self.dying.remove(&entity);
            }
        }
        outcome
    }

    /// The entity's class, if that has a destroy hook.
    #[inline]
    fn mourners(&self, entity: Entity) -> Option<usize> {
        let is_its =
            |class: &usize| self.store.shape(self.book.classes[*class].column).contains(entity.0);
        self.book.mourned.iter().copied().find(is_its)
    }

    /// Through every hierarchical relation.
    #[inline]
    pub(crate) fn children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        let shapes = self.book.hierarchies.iter().map(|column| self.store.shape(*column));
        shapes
            .filter(|shape| shape.len() > 0)
            .flat_map(move |shape| shape.indexed(parent.0).map(Entity))
    }

    /// Takes one entity out of every column, with no hooks, and says whether it existed.
    #[inline]
    pub(crate) fn erase(&mut self, entity: Entity) -> bool {
        let Self { book, store, .. } = self;
        for &(column, last) in &book.keepsakes {
            if store.shape(column).contains(entity.0) {
                store.copy_value(column, last, entity.0);
            }
        }
        let existed = store.remove_unindexed(ENTITIES, entity.0);
        for &column in &book.unindexed {
            store.remove_unindexed(column, entity.0);
        }
        for &column in &book.indexed {
            if store.shape(column).len() > 0 {
                unindex(store, column, book.columns[column.index()].relation, entity);
            }
        }
        existed
    }
}

/// Removes the entity's tags, or all of a relation's pairs that it is either end of.
fn unindex(store: &mut Store, column: ColumnId, relation: Option<&dyn Relation>, entity: Entity) {
    if store.shape(column).contains(entity.0) {
        let (shape, values) = store.erased(column);
        values.remove(shape, entity.0);
    }
    let Some(relation) = relation else { return };
    while let Some(subject) = store.shape(column).first_indexed(entity.0) {
        relation.unlink(store, column, Entity(subject), entity);
    }
}
