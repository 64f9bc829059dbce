//! The list of columns, and the ways to find one: by type, by name and by key.

use std::any::TypeId;
use std::ops::Deref;

use super::kind::Kind;
use super::relation::Relation;
use super::role::Role;
use super::type_table::TypeTable;
use crate::digest::digest;
use crate::error::{Error, Result, error};
use crate::store::{AnyValues, Claims, ColumnId, NewColumn, Occupants};

/// The columns that every world has. `rules/builtins.rs` registers them in order.
pub const ENTITIES: ColumnId = ColumnId(0);
pub const IDS: ColumnId = ColumnId(1);
pub const TAGS: ColumnId = ColumnId(2);
pub const RANDOM: ColumnId = ColumnId(3);
pub const EVENTS: ColumnId = ColumnId(4);
pub const PHASES: ColumnId = ColumnId(5);
pub const SEATS: ColumnId = ColumnId(6);
pub const MINTED: ColumnId = ColumnId(7);

/// All that is known of a column while there is no world.
#[derive(Clone)]
pub struct ColumnSpec {
    pub role: Role,
    pub name: String,
    /// The digest of the label, by which the hash, snapshots and journals know the column.
    pub key: u128,
    pub new: fn() -> Box<dyn AnyValues>,
    pub relation: Option<&'static dyn Relation>,
    /// Where a despawned entity's value goes, if an `Out` monitor can read it.
    pub last: Option<ColumnId>,
    /// Whether a monitor compares its values between ticks.
    pub watched: bool,
    /// Of a class's members: the class's place among the rules'.
    pub class: Option<usize>,
}

impl ColumnSpec {
    pub fn new(role: Role, name: String, new: fn() -> Box<dyn AnyValues>) -> Self {
        let key = digest(role.label(&name).as_bytes());
        Self { role, name, key, new, relation: None, last: None, watched: false, class: None }
    }

    /// An empty column of this sort, to go in this place.
    pub fn new_column(&self, column: ColumnId) -> NewColumn {
        let occupants = match self.role {
            Role::Relation => Occupants::OwnersAndObjects,
            role if role.is_mortal() => Occupants::Owners,
            _ => Occupants::Nobody,
        };
        let is_indexed = self.role == Role::Relation || column == TAGS;
        NewColumn {
            values: (self.new)(),
            key: self.key,
            occupants,
            is_plain: !is_indexed && self.last.is_none(),
            is_watched: self.watched,
        }
    }

    pub fn label(&self) -> String {
        self.role.label(&self.name)
    }

    pub fn relation(&self) -> &'static dyn Relation {
        self.relation.expect("the column is a relation")
    }
}

/// Every column of some rules, in order of [`ColumnId`]. It dereferences to that list.
#[derive(Clone, Default)]
pub struct Columns {
    specs: Vec<ColumnSpec>,
    by_kind: TypeTable,
    /// The relations that are hierarchical.
    pub hierarchies: Vec<ColumnId>,
    /// The columns to which a despawn copies values, for an `Out` monitor to read.
    pub last_values: Vec<ColumnId>,
}

impl Deref for Columns {
    type Target = [ColumnSpec];

    #[inline]
    fn deref(&self) -> &[ColumnSpec] {
        &self.specs
    }
}

/// Finding columns.
impl Columns {
    #[inline]
    pub fn find<K: Kind>(&self) -> Option<ColumnId> {
        self.by_kind.get::<K>()
    }

    /// Finds a column by the `TypeId` of its [`Kind`].
    pub fn find_by_kind_id(&self, kind: TypeId) -> Option<ColumnId> {
        self.by_kind.get_by_id(kind)
    }

    pub fn find_by_key(&self, key: u128) -> Option<ColumnId> {
        let (column, _) = self.with_ids().find(|(_, spec)| spec.key == key)?;
        Some(column)
    }

    /// The column of a role by its type's name, or an error that offers the nearest.
    pub fn named(&self, role: Role, name: &str) -> Result<ColumnId> {
        let exact = self.public(role).find(|(_, spec)| spec.name == name);
        if let Some((column, _)) = exact {
            return Ok(column);
        }
        if let Some(column) = self.by_last_name(role, name)? {
            return Ok(column);
        }
        let known = self.public(role).map(|(_, spec)| &spec.name);
        Err(Error::unknown_name(role.word(), name, known))
    }

    /// The one column of a role whose name ends in `::` and this, so that a level can write `Tile` for
    /// `navigation::Tile` unless the game has a `Tile` of its own. It is an error if there are several.
    pub fn by_last_name(&self, role: Role, last: &str) -> Result<Option<ColumnId>> {
        let has_it = |name: &str| name.rsplit_once("::").is_some_and(|(_, own)| own == last);
        let mut columns = self.public(role).filter(|(_, spec)| has_it(&spec.name));
        let Some((column, first)) = columns.next() else { return Ok(None) };
        let Some((_, second)) = columns.next() else { return Ok(Some(column)) };
        let (first, second) = (&first.name, &second.name);
        Err(error!(
            Data,
            "`{last}` could be `{first}` or `{second}`; write the whole name, in quotes"
        ))
    }

    /// The columns of a role, without the engine's own.
    pub fn public(&self, role: Role) -> impl Iterator<Item = (ColumnId, &ColumnSpec)> {
        self.with_ids()
            .filter(move |(_, spec)| spec.role == role && !spec.name.starts_with("tickwright::"))
    }

    pub fn with_ids(&self) -> impl Iterator<Item = (ColumnId, &ColumnSpec)> {
        (0..).map(ColumnId).zip(&self.specs)
    }

    /// Adds a column to what a system writes. It is an error if the system writes it already.
    pub fn claim_write(&self, claims: &mut Claims, column: ColumnId) -> Result {
        if claims.write(column) {
            return Ok(());
        }
        let name = &self[column.index()].name;
        Err(error!(
            Rules,
            "`{name}` is written twice at once; keep the queries apart by their classes \
             or with a `Not`, or use one query, with `get_mut` or `get_many_mut` for the \
             other entities"
        ))
    }
}

/// Adding columns.
impl Columns {
    /// Adds the column of a kind that has none yet.
    pub fn add_kind<K: Kind>(&mut self) -> ColumnId {
        debug_assert!(self.find::<K>().is_none(), "a kind has one column");
        let mut spec = ColumnSpec::new(K::ROLE, K::name(), K::empty_column);
        spec.relation = K::RELATION;
        let column = self.add(spec);
        self.by_kind.insert::<K>(column);
        if K::RELATION.is_some_and(|relation| relation.is_hierarchy()) {
            self.hierarchies.push(column);
        }
        column
    }

    /// Adds a column that no type finds.
    pub fn add(&mut self, spec: ColumnSpec) -> ColumnId {
        let column = ColumnId(self.specs.len() as u32);
        self.specs.push(spec);
        column
    }

    /// Adds the column for the values that despawned entities last had in `column`.
    pub fn add_last_values(&mut self, column: ColumnId) -> ColumnId {
        let spec = &self.specs[column.index()];
        debug_assert!(spec.last.is_none(), "last values are kept once");
        let name = format!("last {}", spec.label());
        let last = self.add(ColumnSpec::new(Role::Monitor, name, spec.new));
        self.specs[column.index()].last = Some(last);
        self.last_values.push(last);
        last
    }

    /// Says which of the rules' classes a column has the members of.
    pub fn set_class(&mut self, column: ColumnId, class: usize) {
        self.specs[column.index()].class = Some(class);
    }

    /// Has a column keep its old values with history off too, for a monitor to compare.
    pub fn watch(&mut self, column: ColumnId) {
        self.specs[column.index()].watched = true;
    }
}
