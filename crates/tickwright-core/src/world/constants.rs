//! Constant data, which belongs to the rules and is never copied.

use std::any::TypeId;
use std::ops::Deref;
use std::sync::Arc;

use super::World;
use super::param::{Declared, Loans, Param};
use super::rulebook::{Constant, Rulebook};
use crate::digest::digest;
use crate::entity::Entity;
use crate::error::{Error, Result, error};
use crate::registry::spelling;
use crate::state::{State, Table};

impl Rulebook {
    pub fn constant<T: 'static>(&self) -> Option<&T> {
        self.constants[*self.constant_places.get(&TypeId::of::<T>())?].value.downcast_ref()
    }

    pub fn add_constant<T: State>(&mut self, value: T) {
        self.add_type::<T>();
        let digest = digest(&value.to_bytes());
        self.keep::<T>(Constant { name: T::name(), digest, value: Arc::new(value) });
    }

    pub fn add_table<T: State>(&mut self, table: Result<Table<T>>) {
        self.add_type::<T>();
        let table = match table {
            Ok(table) => table,
            Err(fault) => return self.fault(fault),
        };
        self.tables.insert(T::name(), table.iter().map(|(row, _)| row.name().to_owned()).collect());
        let mut bytes = Vec::new();
        table.encode(&mut bytes);
        self.keep::<Table<T>>(Constant {
            name: format!("Table<{}>", T::name()),
            digest: digest(&bytes),
            value: Arc::new(table),
        });
    }

    fn keep<T: 'static>(&mut self, constant: Constant) {
        if self.constant_places.insert(TypeId::of::<T>(), self.constants.len()).is_some() {
            self.fault(error!(Rules, "the constant `{}` is added twice", constant.name));
        }
        self.constants.push(constant);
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
