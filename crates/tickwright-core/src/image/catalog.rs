//! What a snapshot knows of the rules that it was taken under, so that it can be read without them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::digest::digest;
use crate::registry::Role;
use crate::state::{Messages, Schema, State};
use crate::store::{ColumnId, PAGE, RUN};

#[derive(State, Clone, PartialEq)]
pub struct Catalog {
    pub game: String,
    pub version: u32,
    pub messages: Messages,
    /// The names of each table's rows.
    pub tables: BTreeMap<String, BTreeSet<String>>,
    /// What each class gave its members. Version 1 of the format lists none.
    #[state(default = BTreeMap::new())]
    pub classes: BTreeMap<String, ClassContents>,
    #[state(default = false)]
    pub has_id_allocator: bool,
}

impl Catalog {
    /// Whether values that were stored under this one mean the same under the other. That may have
    /// more messages, as it does when a release of the engine adds one.
    pub fn reads_like(&self, other: &Self) -> bool {
        self.game == other.game
            && self.version == other.version
            && self.messages.iter().all(|(key, schema)| other.messages.get(key) == Some(schema))
            && self.tables == other.tables
    }
}

/// The names of a class's components, behaviours included, and its tags.
#[derive(State, Clone, PartialEq)]
#[state(name = "tickwright::ClassContents")]
pub struct ClassContents {
    pub components: BTreeSet<String>,
    pub tags: BTreeSet<String>,
}

/// What a column holds.
#[derive(State, Clone, PartialEq)]
pub struct ColumnType {
    pub role: Role,
    pub name: String,
    pub is_hierarchy: bool,
    pub schema: Schema,
}

impl ColumnType {
    /// Columns are kept in the order of this.
    pub fn place(&self) -> (Role, &str) {
        (self.role, &self.name)
    }

    pub fn label(&self) -> String {
        self.role.label(&self.name)
    }

    pub fn key(&self) -> u128 {
        digest(self.label().as_bytes())
    }

    /// How many numbers a page covers.
    pub fn span(&self) -> u64 {
        (if self.role.is_by_entity() { RUN } else { PAGE }) as u64
    }
}

/// Some rules' catalog, and every column that they have, in order.
#[derive(Clone)]
pub struct Description {
    pub catalog: Arc<Catalog>,
    pub columns: Vec<(Arc<ColumnType>, ColumnId)>,
}

impl Description {
    pub fn column(&self, place: (Role, &str)) -> Option<&(Arc<ColumnType>, ColumnId)> {
        self.columns.get(self.columns.binary_search_by_key(&place, |(kind, _)| kind.place()).ok()?)
    }
}
