//! State as data, for levels and tools.

use std::fmt;

use super::Field;
use super::schema::{Messages, Schema};
use super::tree::{Tree, mismatch};
use crate::entity::Entity;
use crate::error::Result;

/// Any state, in a form that needs none of the game's types.
///
/// | Rust | Value |
/// |---|---|
/// | struct with named fields | `Map` of the fields to set; or a `List` of all, as in `[1, 2, 3]` for a vector |
/// | newtype | the value inside |
/// | tuple, array, list, set | `List` |
/// | map | `Map` when its keys are text, or else a `List` of two-item `List`s |
/// | enum | `Text` naming a variant without fields, or a `Map` from the variant's name to its fields |
/// | `Option` | `None`, or the value inside. Where that is itself optional, a `List` of it alone |
/// | `Entity` | `Entity`, or `Text` with its id |
/// | `Row` | `Text` with its name |
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An absent option.
    None,
    /// True or false.
    Bool(bool),
    /// A whole number. It serves for a float too.
    Integer(i128),
    /// A whole number that is too large for `Integer`.
    Huge(u128),
    /// A float.
    Float(f64),
    /// Text.
    Text(String),
    /// An entity.
    Entity(Entity),
    /// Values in order.
    List(Vec<Value>),
    /// Named values in order.
    Map(Vec<(String, Value)>),
}

impl Value {
    /// The value as data. It fails only for one that nests more than 128 deep.
    pub fn of<T: Field>(value: &T) -> Result<Self> {
        Schema::of::<T>().read(&value.to_bytes())
    }

    /// The reverse of [`of`](Self::of). A number may be given as text, and an entity as its number.
    /// A field that is left out has its default, if it has one.
    pub fn to<T: Field>(&self) -> Result<T> {
        from_tree(self)
    }

    /// A `Map` with these entries.
    pub fn map<K: Into<String>>(entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    /// The entry of a `Map` under this key, or the item of a `List` at this index.
    pub fn get(&self, key: &str) -> Option<&Value> {
        match self {
            Self::Map(entries) => entries.iter().find(|(name, _)| name == key).map(|(_, v)| v),
            Self::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        }
    }

    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        match self {
            Self::Map(entries) => entries.iter_mut().find(|(name, _)| name == key).map(|(_, v)| v),
            Self::List(items) => items.get_mut(key.parse::<usize>().ok()?),
            _ => None,
        }
    }

    pub(crate) fn entries(&self) -> Result<&[(String, Value)]> {
        match self {
            Self::Map(entries) => Ok(entries),
            _ => Err(mismatch("a table", self)),
        }
    }

    pub(crate) fn items(&self) -> Result<&[Value]> {
        match self {
            Self::List(items) => Ok(items),
            _ => Err(mismatch("a list", self)),
        }
    }
}

/// Reads a typed value from a part of a document, as [`Value::to`] does from a `Value`.
pub fn from_tree<'a, T: Field>(data: impl Tree<'a>) -> Result<T> {
    let bytes = Schema::of::<T>().write_stored(data, &Messages::new())?;
    T::from_bytes(&bytes)
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Bool(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Huge(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Entity(entity) => write!(f, "{entity:?}"),
            Self::List(items) => {
                f.debug_list().entries(items.iter().map(|v| fmt::from_fn(|f| v.fmt(f)))).finish()
            }
            Self::Map(entries) => f
                .debug_map()
                .entries(entries.iter().map(|(key, v)| (key, fmt::from_fn(|f| v.fmt(f)))))
                .finish(),
        }
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

macro_rules! from {
    ($($variant:ident: $($ty:ty),*;)*) => {$($(
        impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}
from! {
    Bool: bool;
    Integer: i32, i64, u32, u64;
    Float: f32, f64;
    Text: &str, String;
    Entity: Entity;
}
