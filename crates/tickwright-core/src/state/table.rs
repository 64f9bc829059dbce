//! Constant data in named rows, and state's references to them.

use std::fmt;
use std::marker::PhantomData;

use super::decoder::{Decoder, encode_bytes};
use super::schema::{Node, NodeId, SchemaBuilder};
use super::{Field, State};
use crate::error::{Error, Result, error};

/// The most bytes in a row's name, which lets a [`Row`] be `Copy`.
const MAX_NAME: usize = 31;

/// A reference from state to a row of a [`Table`]. It is stored as the row's name, so rows can be
/// added and reordered under it.
pub struct Row<T> {
    /// The name, padded with zeros, and last its length.
    name: [u8; MAX_NAME + 1],
    table: PhantomData<fn() -> T>,
}

impl<T> Row<T> {
    /// The row of this name, for use as a constant.
    ///
    /// # Panics
    /// If the name is longer than 31 bytes. For names from outside use [`Table::row`].
    pub const fn named(name: &'static str) -> Self {
        Self::new(name).expect("a row's name has at most 31 bytes")
    }

    const fn new(text: &str) -> Option<Self> {
        if text.len() > MAX_NAME {
            return None;
        }
        let mut name = [0; MAX_NAME + 1];
        name.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        name[MAX_NAME] = text.len() as u8;
        Some(Self { name, table: PhantomData })
    }

    pub(crate) fn parse(name: &str) -> Result<Self> {
        Self::new(name)
            .ok_or_else(|| error!(Limit, "the row name {name:?} is over {MAX_NAME} bytes"))
    }

    /// The row's name.
    pub fn name(&self) -> &str {
        str::from_utf8(self.bytes()).expect("a name is made from text")
    }

    fn bytes(&self) -> &[u8] {
        &self.name[..usize::from(self.name[MAX_NAME])]
    }
}

impl<T> Clone for Row<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Row<T> {}

impl<T> PartialEq for Row<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl<T> Eq for Row<T> {}

impl<T> PartialOrd for Row<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Row<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.name.cmp(&other.name)
    }
}

impl<T> AsRef<str> for Row<T> {
    fn as_ref(&self) -> &str {
        self.name()
    }
}

impl<T> fmt::Debug for Row<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Row").field(&self.name()).finish()
    }
}

impl<T: State> Field for Row<T> {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        schema.add(Node::Row { table: T::name() })
    }
    fn encode(&self, out: &mut Vec<u8>) {
        encode_bytes(self.bytes(), out);
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        Self::parse(input.text()?)
    }
    fn same(&self, other: &Self) -> bool {
        self == other
    }
}

/// Constant data in named rows, such as unit types. It belongs to the rules: add it with
/// [`Rules::table`](crate::Rules::table), and read it in a system as `&Table<T>`.
pub struct Table<T> {
    /// In order of name.
    rows: Vec<(Row<T>, T)>,
}

/// A row that the table lacks panics, which fails the tick. Rows from a level have been checked.
impl<T: State> std::ops::Index<Row<T>> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, row: Row<T>) -> &T {
        self.get(row).unwrap_or_else(|unknown| panic!("{unknown}"))
    }
}

impl<T: State> Table<T> {
    pub(crate) fn new<N: AsRef<str>>(rows: impl IntoIterator<Item = (N, T)>) -> Result<Self> {
        let rows = rows.into_iter().map(|(name, data)| Ok((Row::parse(name.as_ref())?, data)));
        let mut rows = rows.collect::<Result<Vec<_>>>()?;
        rows.sort_by_key(|(row, _)| *row);
        match rows.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => {
                Err(error!(Rules, "two `{}` are named `{}`", T::name(), pair[0].0.name()))
            }
            None => Ok(Self { rows }),
        }
    }

    /// The row's data.
    #[inline]
    pub fn get(&self, row: Row<T>) -> Result<&T> {
        // Equality of names is a few instructions, and their order a call.
        let found = match self.rows.len() {
            ..16 => self.rows.iter().position(|(known, _)| *known == row),
            _ => self.rows.binary_search_by_key(&row, |(known, _)| *known).ok(),
        };
        found.map(|index| &self.rows[index].1).ok_or_else(|| self.unknown(row.name()))
    }

    /// The row of this name.
    pub fn row(&self, name: &str) -> Result<Row<T>> {
        let row = Row::new(name).ok_or_else(|| self.unknown(name))?;
        self.get(row).map(|_| row)
    }

    /// Every row, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (Row<T>, &T)> {
        self.rows.iter().map(|(row, data)| (*row, data))
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        self.rows.encode(out);
    }

    #[cold]
    fn unknown(&self, name: &str) -> Error {
        let known = self.rows.iter().map(|(row, _)| row.name());
        Error::unknown_name(&format!("`{}`", T::name()), name, known)
    }
}
