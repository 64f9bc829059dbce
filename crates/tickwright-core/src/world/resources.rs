//! Resources: single values. Each is a column that holds a sequence of one.

use std::ops::{Deref, DerefMut};

use super::World;
use super::param::{Declared, Loans, Param};
use crate::entity::Entity;
use crate::error::{Error, Result, error};
use crate::random::Random;
use crate::registry::{AsResource, RANDOM, spelling};
use crate::state::{Field, State};
use crate::store::{ColumnId, Values};

/// Reads a resource. It is the system's error if the resource has no value.
pub struct Res<'w, T>(&'w T);

/// Writes a resource. Only a mutable use counts as a write.
pub struct ResMut<'w, T>(&'w mut Values<T>);

impl<T> Deref for Res<'_, T> {
    type Target = T;
    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

/// For a [parameter of your own](crate::param) that can be made from a `&World` too.
impl<'w, T> From<&'w T> for Res<'w, T> {
    fn from(value: &'w T) -> Self {
        Self(value)
    }
}

const HAS_VALUE: &str = "a `ResMut` is made only of a resource that has a value";

impl<T: State> Deref for ResMut<'_, T> {
    type Target = T;
    #[inline]
    fn deref(&self) -> &T {
        self.0.at(0).expect(HAS_VALUE)
    }
}

impl<T: State> DerefMut for ResMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.0.at_mut(0).expect(HAS_VALUE)
    }
}

#[cold]
fn missing_resource<T: State>() -> Error {
    let (name, written) = (T::name(), spelling::<T>());
    error!(
        Missing,
        "the resource `{name}` has no value; give it one with `.resource({written} {{ … }})` in the rules"
    )
}

macro_rules! resources {
    ($($param:ident: $claim:ident;)*) => {$(
        impl<T: State> Param for $param<'_, T> {
            type State = ColumnId;
            type Item<'w> = $param<'w, T>;

            fn declare(declared: &mut Declared<'_>) -> ColumnId {
                declared.$claim::<AsResource<T>>()
            }
            #[inline]
            fn fetch<'w>(column: &ColumnId, loans: &mut Loans<'w>) -> Result<$param<'w, T>> {
                $param::new(loans.lent.$claim::<T>(*column)).ok_or_else(missing_resource::<T>)
            }
            #[inline]
            fn lend<'a>(resource: &'a mut $param<'_, T>, _: Entity) -> $param<'a, T> {
                $param(resource.0)
            }
        }

        impl<T: State> Param for Option<$param<'_, T>> {
            type State = ColumnId;
            type Item<'w> = Option<$param<'w, T>>;

            fn declare(declared: &mut Declared<'_>) -> ColumnId {
                declared.$claim::<AsResource<T>>()
            }
            #[inline]
            fn fetch<'w>(column: &ColumnId, loans: &mut Loans<'w>) -> Result<Self::Item<'w>> {
                Ok($param::new(loans.lent.$claim::<T>(*column)))
            }
            #[inline]
            fn lend<'a>(resource: &'a mut Self::Item<'_>, _: Entity) -> Self::Item<'a> {
                resource.as_mut().map(|resource| $param(resource.0))
            }
        }
    )*};
}

resources! {
    Res: read;
    ResMut: write;
}

impl<'w, T: State> Res<'w, T> {
    #[inline]
    fn new(values: &'w Values<T>) -> Option<Self> {
        values.at(0).map(Self)
    }
}

impl<'w, T: State> ResMut<'w, T> {
    #[inline]
    fn new(values: &'w mut Values<T>) -> Option<Self> {
        values.at(0).is_some().then_some(Self(values))
    }
}

/// Resources.
impl World {
    /// A resource.
    pub fn resource<T: State>(&self) -> Result<&T> {
        let values = self.store.column(self.book.column::<AsResource<T>>()?).values;
        values.at(0).ok_or_else(missing_resource::<T>)
    }

    /// A resource, for writing.
    pub fn resource_mut<T: State>(&mut self) -> Result<&mut T> {
        let values = self.store.column_mut(self.book.column::<AsResource<T>>()?).values;
        values.at_mut(0).ok_or_else(missing_resource::<T>)
    }

    /// Gives a resource a value, or a new one.
    pub fn insert_resource<T: State>(&mut self, value: T) -> Result {
        self.store.column_mut(self.book.column::<AsResource<T>>()?).values.put(0, value);
        Ok(())
    }

    /// The generator.
    pub fn random(&mut self) -> &mut Random {
        self.builtin_mut(RANDOM)
    }

    #[inline]
    pub(crate) fn builtin<T: Field>(&self, column: ColumnId) -> &T {
        self.store.column(column).values.at(0).expect("built-in resources always have a value")
    }

    #[inline]
    pub(crate) fn builtin_mut<T: Field>(&mut self, column: ColumnId) -> &mut T {
        self.store
            .column_mut(column)
            .values
            .at_mut(0)
            .expect("built-in resources always have a value")
    }
}
