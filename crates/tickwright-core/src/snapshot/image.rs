//! A whole world as canonical bytes, with the types that describe them.

use std::sync::Arc;

use super::column::Column;
use super::{Catalog, ColumnType};
use crate::error::error;
use crate::rules::Role;
use crate::state::Walk;
use crate::store::Frozen;
use crate::world::{ColumnPatch, Patch};
use crate::{Hash, Result};

/// What a world has besides its columns.
#[derive(Clone)]
pub struct Head {
    pub name: Arc<str>,
    pub tick: u64,
    pub counter: u64,
    pub catalog: Arc<Catalog>,
}

/// A world whose pages still have their types.
#[derive(Clone)]
pub struct FrozenWorld {
    pub head: Head,
    /// Every column of the rules, in order.
    pub columns: Vec<(Arc<ColumnType>, Option<Frozen>)>,
}

impl FrozenWorld {
    /// Whether the two have the same types in the same columns.
    pub fn is_like(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|world| world.columns.iter().map(|(kind, _)| kind));
        self.head.catalog == other.head.catalog && own.eq(others)
    }

    /// With `known`, a world under the same rules, it has only the pages that the two do not share.
    pub fn encode(&self, known: Option<&Self>) -> Image {
        self.encode_with(known, |_| false)
    }

    /// The same, but with every page of the roles that are to be whole.
    pub fn encode_with(&self, known: Option<&Self>, is_whole: fn(Role) -> bool) -> Image {
        let column = |(at, (kind, frozen)): (usize, &(Arc<ColumnType>, Option<Frozen>))| {
            let known = known.filter(|_| !is_whole(kind.role));
            let known = known.and_then(|known| known.columns[at].1.as_ref());
            let pages = frozen.as_ref().map_or(Vec::new(), |frozen| frozen.encode(known));
            Column { kind: kind.clone(), pages }
        };
        Image {
            head: self.head.clone(),
            columns: self.columns.iter().enumerate().map(column).collect(),
        }
    }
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
            column.pages.iter().map(move |page| page.digest(key))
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
        image.validate().map(|()| image)
    }
}
