//! Finding how the world was edited between ticks, as a [`Patch`], and making those edits again.
//!
//! Nothing logs an edit as it is made. The next tick compares what was written with what it
//! was, so whatever can be done to a [`World`] is in the journal.

use super::World;
use crate::entity::Entity;
use crate::error::{Result, error};
use crate::journal::{ColumnPatch, Patch};
use crate::registry::{ENTITIES, Role};
use crate::state::{Decoder, Field};
use crate::store::ColumnId;

impl World {
    /// How the world differs from the last boundary, if it does.
    pub(crate) fn edits(&self) -> Option<Patch> {
        let mut columns = Vec::new();
        let mut runs = Vec::new();
        for &column in self.store.written() {
            let shape = self.store.shape(column);
            let values = &self.store.values[column.index()];
            let key = self.book.columns[column.index()].key;
            let mut patch = ColumnPatch { key, removed: vec![], set: vec![], values: vec![] };
            runs.clear();
            values.written_runs(&mut runs);
            #[expect(clippy::disallowed_methods, reason = "ties are identical")]
            runs.sort_unstable();
            for &run in &runs {
                for slot in values.differing(shape, run).into_slots() {
                    let number = run * values.span() + slot as u64;
                    if values.encode(shape, number, &mut patch.values) {
                        patch.set.push(number);
                    } else {
                        patch.removed.push(number);
                    }
                }
            }
            if !(patch.removed.is_empty() && patch.set.is_empty()) {
                columns.push(patch);
            }
        }
        columns.sort_by_key(|patch| patch.key);
        let spawned = self.counter - self.sealed_counter;
        if spawned == 0 && columns.is_empty() {
            return None;
        }
        Some(Patch { counter: self.sealed_counter, spawned, columns })
    }

    /// Makes the edits again, with no hooks, since what those did is among them.
    ///
    /// On the boundary that they were made on, the result is exact. On another, after a corrected
    /// re-run, their spawns take the next numbers, what is for a missing entity is passed over,
    /// and so is an id that has been taken.
    pub(crate) fn apply(&mut self, patch: &Patch) -> Result {
        let columns = self.check_patch(patch)?;
        // The patch's spawns were numbered from `old`, and are now from `new`. An entity that had
        // one of the new numbers then does not exist here, and gets a number that finds nothing.
        let old = patch.counter;
        let new = self.counter;
        let remap = |Entity(number)| match number {
            _ if (old..old + patch.spawned).contains(&number) => Entity(number - old + new),
            _ if (new..new + patch.spawned).contains(&number) => Entity(u64::MAX),
            _ => Entity(number),
        };
        self.counter += patch.spawned;
        for &(column, edits) in &columns {
            match self.book.columns[column.index()].role {
                Role::Relation => self.apply_pairs(column, edits, &remap)?,
                _ => self.apply_values(column, edits, &remap, new)?,
            }
        }
        // By now the despawned have lost all that they had then, but they may have gained more.
        let despawned = columns.iter().filter(|(column, _)| *column == ENTITIES);
        let mut doomed: Vec<_> =
            despawned.flat_map(|(_, p)| &p.removed).map(|n| remap(Entity(*n))).collect();
        while let Some(entity) = doomed.pop() {
            doomed.extend(self.children(entity));
            self.erase(entity);
        }
        Ok(())
    }

    /// Finds each edit's column, with the entities' first, and sees that every value can be read.
    fn check_patch<'p>(&self, patch: &'p Patch) -> Result<Vec<(ColumnId, &'p ColumnPatch)>> {
        if patch.counter.max(self.counter).saturating_add(patch.spawned) > Entity::PROVISIONAL {
            return Err(error!(Limit, "the edits use more entity numbers than there are"));
        }
        let mut columns = Vec::new();
        for edits in &patch.columns {
            let column = (self.book.columns.find_by_key(edits.key)).ok_or_else(|| {
                error!(Unregistered, "the edits are of a type that the rules do not know")
            })?;
            let mut input = Decoder::new(&edits.values);
            for _ in &edits.set {
                self.store.values[column.index()].validate(&mut input)?;
            }
            input.finish()?;
            columns.push((column, edits));
        }
        columns.sort_by_key(|(column, _)| *column);
        Ok(columns)
    }

    /// `first` is the number of the first entity that the patch spawns.
    fn apply_values(
        &mut self,
        column: ColumnId,
        edits: &ColumnPatch,
        remap: &dyn Fn(Entity) -> Entity,
        first: u64,
    ) -> Result {
        let role = self.book.columns[column.index()].role;
        let place =
            |number: &u64| if role.is_by_entity() { remap(Entity(*number)).0 } else { *number };
        // Entities are despawned last, and a resource cannot be removed.
        if column != ENTITIES && role != Role::Resource {
            let (shape, values) = self.store.erased(column);
            for number in edits.removed.iter().map(place) {
                values.remove(shape, number);
            }
        }
        let mut input = Decoder::new(&edits.values);
        for number in edits.set.iter().map(place) {
            let fits = match role {
                _ if column == ENTITIES => (first..self.counter).contains(&number),
                _ if role.is_mortal() => self.contains(Entity(number)),
                Role::Id | Role::Monitor => number < self.counter,
                _ => true,
            };
            let (shape, values) = self.store.erased(column);
            if fits {
                values.decode(shape, number, &mut input, Some(remap))?;
            } else {
                // Reading the value moves the input past it.
                values.validate(&mut input)?;
            }
            if role == Role::Id {
                self.drop_id_if_taken(Entity(number));
            }
        }
        Ok(())
    }

    fn apply_pairs(
        &mut self,
        column: ColumnId,
        edits: &ColumnPatch,
        remap: &dyn Fn(Entity) -> Entity,
    ) -> Result {
        // With every old pair gone first, no new one can meet a cycle that is not really there.
        for subject in edits.removed.iter().chain(&edits.set) {
            let (shape, values) = self.store.erased(column);
            values.remove(shape, remap(Entity(*subject)).0);
        }
        let mut input = Decoder::new(&edits.values);
        for subject in &edits.set {
            self.link_all(column, remap(Entity(*subject)), &mut input, remap)?;
        }
        Ok(())
    }

    /// Reads a subject's list of pairs, adds those that there can be, and says whether that was all.
    pub(crate) fn link_all(
        &mut self,
        column: ColumnId,
        subject: Entity,
        input: &mut Decoder<'_>,
        remap: &dyn Fn(Entity) -> Entity,
    ) -> Result<bool> {
        let relation = self.book.columns[column.index()].relation();
        let mut is_all = true;
        for _ in 0..input.length(false)? {
            let object = remap(Entity::decode(input)?);
            let fits = self.contains(subject) && self.check_pair(column, subject, object).is_ok();
            if fits {
                relation.link(&mut self.store, column, [subject, object], input, remap)?;
            } else {
                relation.skip(input)?;
            }
            is_all &= fits;
        }
        Ok(is_all)
    }
}
