//! Constant data, which belongs to the rules and is never copied.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::sync::Arc;

use super::World;
use super::data_sources::Provenance;
use super::param::{Declared, Loans, Param};
use super::rulebook::Rulebook;
use crate::digest::digest;
use crate::entity::Entity;
use crate::error::{Error, Result, error};
use crate::registry::spelling;
use crate::state::{DataSource, Row, Schema, State, Table, TypeKey};

/// A table or a single value, with its type erased.
#[derive(Clone)]
pub struct Constant {
    /// That of the value, or of a table's rows.
    pub type_name: String,
    pub is_table: bool,
    /// That of what a system asks for.
    type_id: TypeId,
    /// What the game's code gave. There is none only in rules that have a fault.
    pub own: Option<Content>,
    /// The same with the level's data laid over it, if that has any for it.
    pub from_level: Option<Content>,
    pub provenance: Option<Provenance>,
    /// Whether a row's name and bytes are good.
    pub(super) check: fn(&str, &[u8]) -> Result,
    pub(super) decode: fn(&Encoded) -> Result<Content>,
    encode: fn(&dyn Any) -> Option<Encoded>,
}

#[derive(Clone)]
pub struct Content {
    pub digest: u128,
    /// The names of a table's rows.
    pub(super) rows: Arc<BTreeSet<String>>,
    value: Arc<dyn Any + Send + Sync>,
}

/// The canonical bytes of each row, by its name.
pub(super) type Encoded = BTreeMap<String, Vec<u8>>;
/// A single value is encoded as the one row of this name.
pub(super) const SOLE_ROW: &str = "";

impl Content {
    fn of_value<T: State>(value: T) -> Self {
        Self { digest: digest(&value.to_bytes()), rows: Arc::default(), value: Arc::new(value) }
    }

    fn of_table<T: State>(table: Table<T>) -> Self {
        let mut bytes = Vec::new();
        table.encode(&mut bytes);
        let rows = table.iter().map(|(row, _)| row.name().to_owned()).collect();
        Self { digest: digest(&bytes), rows: Arc::new(rows), value: Arc::new(table) }
    }
}

impl Constant {
    fn value<T: State>() -> Self {
        Self {
            type_name: T::name(),
            is_table: false,
            type_id: TypeId::of::<T>(),
            own: None,
            from_level: None,
            provenance: None,
            check: |_, bytes| T::from_bytes(bytes).map(drop),
            decode: |encoded| T::from_bytes(&encoded[SOLE_ROW]).map(Content::of_value),
            encode: |value| Some([(SOLE_ROW.into(), value.downcast_ref::<T>()?.to_bytes())].into()),
        }
    }

    fn table<T: State>() -> Self {
        Self {
            type_name: T::name(),
            is_table: true,
            type_id: TypeId::of::<Table<T>>(),
            own: None,
            from_level: None,
            provenance: None,
            check: |name, bytes| Row::<T>::parse(name).and(T::from_bytes(bytes)).map(drop),
            decode: |encoded| {
                let mut rows = Vec::new();
                for (name, bytes) in encoded {
                    rows.push((name, T::from_bytes(bytes)?));
                }
                Table::new(rows).map(Content::of_table)
            },
            encode: |table| {
                let rows = table.downcast_ref::<Table<T>>()?.iter();
                Some(rows.map(|(row, data)| (row.name().to_owned(), data.to_bytes())).collect())
            },
        }
    }

    /// What errors and the fingerprint know it by.
    pub fn name(&self) -> String {
        if self.is_table { format!("Table<{}>", self.type_name) } else { self.type_name.clone() }
    }

    /// What systems read.
    #[inline]
    pub(super) fn content(&self) -> Option<&Content> {
        self.from_level.as_ref().or(self.own.as_ref())
    }

    pub(super) fn own_encoded(&self) -> Encoded {
        self.own.as_ref().and_then(|own| (self.encode)(&*own.value)).unwrap_or_default()
    }
}

impl Rulebook {
    pub fn constant<T: 'static>(&self) -> Option<&T> {
        let constant = &self.constants[*self.constant_places.get(&TypeId::of::<T>())?];
        constant.content()?.value.downcast_ref()
    }

    pub fn add_constant<T: State>(&mut self, value: T) {
        self.add_type::<T>();
        self.keep(Constant { own: Some(Content::of_value(value)), ..Constant::value::<T>() });
    }

    pub fn add_table<T: State>(&mut self, table: Result<Table<T>>) {
        self.add_type::<T>();
        let mut constant = Constant::table::<T>();
        match table {
            Ok(table) => constant.own = Some(Content::of_table(table)),
            Err(fault) => self.fault(fault),
        }
        self.keep(constant);
    }

    pub fn add_constant_from<T: State>(&mut self, source: Arc<dyn DataSource>) {
        self.add_type::<T>();
        self.add_from_source(Constant::value::<T>(), source);
    }

    pub fn add_table_from<T: State>(&mut self, source: Arc<dyn DataSource>) {
        self.add_type::<T>();
        self.add_from_source(Constant::table::<T>(), source);
    }

    pub(super) fn keep(&mut self, constant: Constant) {
        if self.constant_places.insert(constant.type_id, self.constants.len()).is_some() {
            self.fault(error!(Rules, "the constant `{}` is added twice", constant.name()));
        }
        self.constants.push(constant);
    }

    /// The place of a table or a single value by its type's name, or an error that offers the nearest.
    pub fn constant_named(&self, name: &str, is_table: bool) -> Result<usize> {
        let is_it = |known: &Constant| known.is_table == is_table && known.type_name == name;
        self.constants.iter().position(is_it).ok_or_else(|| {
            let alike = self.constants.iter().filter(|known| known.is_table == is_table);
            let names: Vec<_> = alike.map(|known| &known.type_name).collect();
            match (is_table, names.is_empty()) {
                (true, true) => error!(
                    UnknownName,
                    "unknown table `{name}`; add `.empty_table::<{name}>()` to the rules"
                ),
                (false, true) => error!(
                    UnknownName,
                    "unknown constant `{name}`; add `.constant({name} {{ … }})` to the rules"
                ),
                (true, false) => Error::unknown_name("table", name, names),
                (false, false) => Error::unknown_name("constant", name, names),
            }
        })
    }

    pub fn schema_of(&self, constant: &Constant) -> &Schema {
        let key = TypeKey::of_name(&constant.type_name);
        &self.types.get(&key).expect("a constant's type is added before it").schema
    }

    /// Whether a table has a row, of its own or from the level.
    pub fn has_row(&self, table: &str, row: &str) -> bool {
        let content = self.table_named(table).and_then(Constant::content);
        content.is_some_and(|content| content.rows.contains(row))
    }

    /// The same, with an error that offers the nearest.
    pub(super) fn check_row(&self, table: &str, row: &str) -> Result {
        let content = self.table_named(table).and_then(Constant::content);
        check_row_among(content.map(|content| &*content.rows), table, row)
    }

    /// The same without the level's rows.
    pub(super) fn check_own_row(&self, table: &str, row: &str) -> Result {
        let content = self.table_named(table).and_then(|table| table.own.as_ref());
        check_row_among(content.map(|content| &*content.rows), table, row)
    }

    fn table_named(&self, name: &str) -> Option<&Constant> {
        self.constants.iter().find(|known| known.is_table && known.type_name == name)
    }
}

pub(super) fn check_row_among(rows: Option<&BTreeSet<String>>, table: &str, row: &str) -> Result {
    match rows {
        Some(rows) if rows.contains(row) => Ok(()),
        Some(rows) => Err(Error::unknown_name(&format!("`{table}`"), row, rows)),
        None => Err(error!(Unregistered, "the rules have no table of `{table}`")),
    }
}

impl Declared<'_> {
    fn constant<T: 'static>(&mut self, if_missing: Error) {
        self.book.wanted.push((TypeId::of::<T>(), if_missing.by(self.system)));
    }
}

/// Reads constant data that was added with [`Rules::constant`](crate::Rules::constant).
pub struct Const<'w, T>(&'w T);

impl<T> Deref for Const<'_, T> {
    type Target = T;
    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

#[cold]
fn missing_constant<T: State>() -> Error {
    let name = T::name();
    let written = spelling::<T>();
    error!(
        Unregistered,
        "the rules have no constant `{name}`; add `.constant({written} {{ … }})` to them"
    )
}

#[cold]
fn missing_table<T: State>() -> Error {
    error!(Unregistered, "the rules have no table of `{}`; add `.table(rows)` to them", T::name())
}

impl<T: State> Param for Const<'_, T> {
    type State = ();
    type Item<'w> = Const<'w, T>;

    fn declare(declared: &mut Declared<'_>) {
        declared.constant::<T>(missing_constant::<T>());
    }
    fn fetch<'w>(_: &(), loans: &mut Loans<'w>) -> Result<Const<'w, T>> {
        loans.book.constant().map(Const).ok_or_else(missing_constant::<T>)
    }
    fn lend<'a>(constant: &'a mut Const<'_, T>, _: Entity) -> Const<'a, T> {
        Const(constant.0)
    }
}

impl<T: State> Param for &Table<T> {
    type State = ();
    type Item<'w> = &'w Table<T>;

    fn declare(declared: &mut Declared<'_>) {
        declared.constant::<Table<T>>(missing_table::<T>());
    }
    fn fetch<'w>(_: &(), loans: &mut Loans<'w>) -> Result<&'w Table<T>> {
        loans.book.constant().ok_or_else(missing_table::<T>)
    }
    fn lend<'a>(table: &'a mut &Table<T>, _: Entity) -> &'a Table<T> {
        table
    }
}

/// Constants.
impl World {
    /// Constant data from the rules.
    pub fn constant<T: State>(&self) -> Result<&T> {
        self.book.constant().ok_or_else(missing_constant::<T>)
    }

    /// A table from the rules.
    pub fn table<T: State>(&self) -> Result<&Table<T>> {
        self.book.constant().ok_or_else(missing_table::<T>)
    }
}
