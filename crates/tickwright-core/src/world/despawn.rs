//! Despawning an entity, with its descendants.
//!
//! [`World::despawn`] takes effect at once. `Deferred::despawn` queues the same call for when its
//! system ends.
//!
//! # The steps
//! 1. **The entity is marked as dying**, so that a hook which despawns it again does nothing. Until
//!    step 4 it still exists, with all of its components.
//! 2. **Its children are despawned**, by these same steps: the subjects of every hierarchical
//!    relation, such as `ChildOf`, whose object it is. They go in spawn order, each with all of its
//!    own descendants.
//! 3. **Its destroy hooks run**, in the order of its class's behaviours. A hook may change the
//!    world in any way, and any children that it gives the entity are despawned next. A hook's
//!    error stops nothing: the first one is returned at the end.
//! 4. **It is erased** from every column: its components, class, tags and pairs. Pairs that have it
//!    as their object are removed too. Outside a hierarchy, their subjects live on.
//!
//! An entity with no children and no destroy hook goes straight to step 4. A server that hides
//! entities from some players has a watcher, which is shown the entity at step 1 and just before
//! step 4.
//!
//! # What remains
//! - **Its values, until the tick is sealed**, which is its last step. Erasing only clears a bit in each column's mask. No
//!   query or look-up finds the entity any more, but a hook that has despawned its own entity can
//!   still use its state. Sealing drops the values. They are kept in the undo record, so a
//!   rewind brings the entity back.
//! - **Its last values, through the next tick**, in the columns that a query with an `Out` monitor
//!   reads. That is the filter by which a system learns what has gone.
//! - **Its id**, retired so that no other entity takes it. Its number is never used again either,
//!   so an [`Entity`] that is still stored in some component finds nothing.

use std::cmp::Reverse;

use smallvec::{SmallVec, smallvec};

use super::World;
use super::callbacks::ClassSpec;
use crate::entity::Entity;
use crate::error::Result;
use crate::registry::{ColumnSpec, ENTITIES, Relation, Role, TAGS};
use crate::store::{ColumnId, Store};

/// An entity on the stack of [`World::despawn_tree`].
#[derive(Clone, Copy)]
struct Pending {
    entity: Entity,
    progress: Progress,
}

/// How far the despawning of an entity has got.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    /// It is the root, or the child of a dying entity. Nothing has been done to it.
    Found,
    /// It is marked as dying, and waits for its children to go.
    Dying,
    /// Its destroy hooks have run. It waits for any children that those gave it.
    HooksRun,
}

/// For [`World::despawn_tree`]: every behaviour of the entity was created.
const ALL_CREATED: usize = usize::MAX;

/// Despawning.
impl World {
    /// Removes an entity, and says whether it existed.
    ///
    /// Its descendants go first, through every hierarchical relation. Pairs that had it as their
    /// object vanish. An error is a destroy hook's, and everything is despawned all the same.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<bool> {
        // A call from a destroy hook takes the long way, since this entity may be dying already.
        let runs_no_hook = self.dying.is_empty() && self.class_with_destroy_hook(entity).is_none();
        let occupied = self.store.occupied(entity.0);
        // Most entities have only plain components. With no pair, they have no children either.
        if runs_no_hook && self.store.are_plain(&occupied) {
            self.show_to_watcher(entity);
            return Ok(self.store.remove_from_plain(occupied, entity.0));
        }
        self.despawn_with_care(entity, runs_no_hook)
    }

    #[inline(never)]
    fn despawn_with_care(&mut self, entity: Entity, runs_no_hook: bool) -> Result<bool> {
        if runs_no_hook && !self.is_parent(entity) {
            self.show_to_watcher(entity);
            return Ok(self.erase(entity));
        }
        let existed = self.contains(entity);
        self.despawn_tree(entity, ALL_CREATED)?;
        Ok(existed)
    }

    /// Despawns an entity and its descendants, depth first, and returns the first error of a hook.
    ///
    /// Only the root's first `created` behaviours are destroyed: a spawn that fails part-way has
    /// not created the others.
    pub(super) fn despawn_tree(&mut self, root: Entity, created: usize) -> Result {
        // Hooks borrow the whole world, so they are read from a handle of our own.
        let book = self.book.clone();
        let mut outcome = Ok(());
        // This does not recurse, since a chain of children can be deeper than the thread's stack.
        let mut stack: SmallVec<[Pending; 16]> =
            smallvec![Pending { entity: root, progress: Progress::Found }];

        while let Some(&Pending { entity, progress }) = stack.last() {
            let top = stack.len() - 1;
            if progress == Progress::Found {
                if !self.mark_dying(entity) {
                    stack.pop();
                    continue;
                }
                stack[top].progress = Progress::Dying;
            }

            // Hooks can add children, so this is asked again each time the entity comes to the top.
            if self.push_children(entity, &mut stack) {
                continue;
            }

            if stack[top].progress == Progress::Dying
                && let Some(class) = self.class_with_destroy_hook(entity)
            {
                stack[top].progress = Progress::HooksRun;
                let created = if entity == root { created } else { ALL_CREATED };
                let hooks_outcome = self.run_destroy_hooks(entity, &book.classes[class], created);
                outcome = outcome.and(hooks_outcome);
                continue;
            }

            stack.pop();
            self.show_to_watcher(entity);
            self.erase(entity);
            self.dying.remove(&entity);
        }
        outcome
    }

    /// Begins an entity's despawning, and says whether there was any to begin.
    #[inline]
    fn mark_dying(&mut self, entity: Entity) -> bool {
        // A hook may have despawned the entity since it was found.
        if !self.contains(entity) {
            return false;
        }
        // A dying entity is reached again by a hook, or through a loop of several hierarchies.
        let is_new = self.dying.insert(entity);
        if is_new {
            // It still has its children, and whatever its destroy hooks may take from it.
            self.show_to_watcher(entity);
        }
        is_new
    }

    /// Pushes the children that are not dying yet, with the oldest on top, and says whether there
    /// were any.
    #[inline]
    fn push_children(&self, parent: Entity, stack: &mut SmallVec<[Pending; 16]>) -> bool {
        let first_child = stack.len();
        let children = self.children(parent).filter(|child| !self.dying.contains(child));
        stack.extend(children.map(|entity| Pending { entity, progress: Progress::Found }));
        #[expect(clippy::disallowed_methods, reason = "ties are identical")]
        stack[first_child..].sort_unstable_by_key(|child| Reverse(child.entity));
        stack.len() > first_child
    }

    /// Runs the destroy hooks of the first `created` behaviours, all of them even if one fails.
    fn run_destroy_hooks(&mut self, entity: Entity, class: &ClassSpec, created: usize) -> Result {
        let mut outcome = Ok(());
        for lifecycle in class.lifecycles.iter().take(created) {
            if let Some(hook) = &lifecycle.destroy {
                outcome = outcome.and(self.run_hook(hook, entity, None));
            }
        }
        outcome
    }

    /// Takes one entity out of every column, with no hooks, and says whether it existed.
    #[inline]
    pub(crate) fn erase(&mut self, entity: Entity) -> bool {
        let Self { book, store, .. } = self;
        let mut existed = false;
        let mut occupied = store.occupied(entity.0);
        while let Some(column) = store.next_occupied(&mut occupied) {
            let ColumnSpec { last, relation, .. } = book.columns[column.index()];
            // What an `Out` monitor can read in the next tick is copied aside first.
            if let Some(last) = last {
                store.copy_value(column, last, entity.0);
            }
            if relation.is_some() || column == TAGS {
                erase_from_indexed(store, column, relation, entity);
            } else {
                existed |= store.remove_unindexed(column, entity.0);
            }
        }
        existed
    }

    /// An entity's children, through every hierarchical relation.
    #[inline]
    pub(crate) fn children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        let shapes = self.book.columns.hierarchies.iter().map(|column| self.store.shape(*column));
        shapes
            .filter(|shape| shape.len() > 0)
            .flat_map(move |shape| shape.indexed(parent.0).map(Entity))
    }

    #[inline]
    fn is_parent(&self, entity: Entity) -> bool {
        let has_child =
            |column: &ColumnId| self.store.shape(*column).first_indexed(entity.0).is_some();
        self.book.columns.hierarchies.iter().any(has_child)
    }

    /// The place of the entity's class among the rules', if that class has a destroy hook.
    #[inline]
    fn class_with_destroy_hook(&mut self, entity: Entity) -> Option<usize> {
        if !self.book.has_destroy_hooks {
            return None;
        }
        let mut occupied = self.store.occupied(entity.0);
        while let Some(column) = self.store.next_occupied(&mut occupied) {
            if let Some(class) = self.book.columns[column.index()].class
                && self.store.shape(column).contains(entity.0)
            {
                return Some(class).filter(|class| self.book.classes[*class].has_destroy_hook());
            }
        }
        None
    }

    #[inline]
    fn show_to_watcher(&self, entity: Entity) {
        if let Some(watcher) = &self.despawn_watcher {
            watcher(self, entity);
        }
    }

    /// Panics if a despawned entity has left a component, a pair or its class behind.
    pub(crate) fn validate_ownership(&self) {
        for (column, spec) in self.book.columns.with_ids() {
            if matches!(spec.role, Role::Component | Role::Relation | Role::Class) {
                let orphan = self.store.find_orphan(column, ENTITIES);
                assert_eq!(orphan, None, "a `{}` belongs to no living entity", spec.name);
            }
        }
    }
}

/// Removes the entity's tags, or all of a relation's pairs that it is either end of.
fn erase_from_indexed(
    store: &mut Store,
    column: ColumnId,
    relation: Option<&dyn Relation>,
    entity: Entity,
) {
    // Its tags, or the pairs of which it is the subject, are its own value in the column.
    if store.shape(column).contains(entity.0) {
        let (shape, values) = store.erased(column);
        values.remove(shape, entity.0);
    }
    // The pairs of which it is the object are in other entities' values, which the index finds.
    let Some(relation) = relation else { return };
    while let Some(subject) = store.shape(column).first_indexed(entity.0) {
        let was_linked = relation.unlink(store, column, Entity(subject), entity);
        debug_assert!(was_linked, "the index lists only pairs that exist");
    }
}
