//! An image: a whole world as canonical bytes, with the types that describe them.
//!
//! An image needs neither the game's types nor a `World`, so files, diffs and migrations all work
//! on one. It is validated as it is made, and the code that takes it apart needs no guards.

mod catalog;
mod column;
mod frozen;
mod validate;

use std::sync::Arc;

pub(crate) use catalog::{Catalog, ClassContents, ColumnType, Description};
pub(crate) use column::{CHECKED, Column, Edits, OpenPage, encode_pairs};
pub(crate) use frozen::FrozenWorld;
pub(crate) use validate::MAX_COLUMNS;

use crate::error::{Result, error};
use crate::hash::Hash;
use crate::journal::{ColumnPatch, Patch};
use crate::registry::Role;
use crate::state::Walk;

/// What a world has besides its columns.
#[derive(Clone)]
pub struct Head {
    pub name: Arc<str>,
    pub tick: u64,
    pub counter: u64,
    pub catalog: Arc<Catalog>,
}

#[derive(Clone)]
pub struct Image {
    pub head: Head,
    /// In order of place.
    pub columns: Vec<Column>,
}

impl Image {
    pub fn position(&self, place: (Role, &str)) -> Result<usize, usize> {
        self.columns.binary_search_by_key(&place, |column| column.kind.place())
    }

    pub fn column(&self, role: Role, name: &str) -> Option<&Column> {
        self.position((role, name)).ok().map(|at| &self.columns[at])
    }

    pub fn of_role(&self, role: Role) -> impl Iterator<Item = &Column> {
        let first = self.position((role, "")).unwrap_or_else(|at| at);
        self.columns[first..].iter().take_while(move |column| column.kind.role == role)
    }

    pub fn entities(&self) -> Option<&Column> {
        self.column(Role::Entity, "origin")
    }

    pub fn class_of(&self, number: u64) -> Option<&str> {
        self.of_role(Role::Class)
            .find(|class| class.contains(number))
            .map(|class| &*class.kind.name)
    }

    pub fn size(&self) -> usize {
        self.columns.iter().flat_map(|column| &column.pages).map(|page| page.bytes.len()).sum()
    }

    pub fn hash(&self) -> Hash {
        let digests = self.columns.iter().flat_map(|column| {
            let key = column.kind.key();
            let values = |page| column.cells_of(page).map(|(_, bytes)| bytes);
            column.pages.iter().map(move |page| page.digest(key, values(page)))
        });
        let Head { name, tick, counter, .. } = &self.head;
        Hash::of_world(name, *tick, *counter, digests.fold(0, u128::wrapping_add))
    }

    /// Checks the edits of a patch, which may come from anywhere, and gives them with the position of
    /// their column.
    pub fn edits<'p>(&self, patch: &'p Patch) -> Result<Vec<(usize, &'p ColumnPatch)>> {
        let size = patch.columns.iter().map(|edits| edits.values.len() + 8 * edits.set.len()).sum();
        let mut walk = Walk::new(&self.head.catalog.messages, size);
        let keys: Vec<_> = self.columns.iter().map(|column| column.kind.key()).collect();
        if patch.counter != self.head.counter || !patch.columns.is_sorted_by(|a, b| a.key < b.key) {
            return Err(error!(Data, "the edits were not made to this world"));
        }
        let mut placed = Vec::new();
        for edits in &patch.columns {
            let Some(at) = keys.iter().position(|known| *known == edits.key) else {
                return Err(error!(Data, "the edits are of a type that is not described"));
            };
            if !(edits.removed.is_sorted() && edits.set.is_sorted_by(|a, b| a < b)) {
                return Err(error!(Data, "the edits are repeated or out of order"));
            }
            walk.check(&self.columns[at].kind.schema, edits.set.len(), &edits.values)?;
            placed.push((at, edits));
        }
        Ok(placed)
    }

    /// The world with the patch's edits made, if that is a valid one.
    pub fn patched(&self, patch: &Patch) -> Result<Self> {
        let mut image = self.clone();
        image.head.counter = self.head.counter.saturating_add(patch.spawned);
        for (at, edits) in self.edits(patch)? {
            let set = edits.cells(&self.columns[at].kind.schema);
            image.columns[at].edit_in_order(edits.removed.iter().map(|number| (*number, None)));
            image.columns[at].edit_in_order(set.map(|(number, value)| (number, Some(value))));
        }
        image.validate()?;
        Ok(image)
    }
}
