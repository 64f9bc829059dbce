//! What a reader of a designer's file has to know of the type that the file is for.

use std::any::Any;

use super::schema::{Node, NodeId, Record, Schema};
use super::value::Value;
use crate::error::{Error, Result, error};

/// Where a table's rows or a constant come from, for [`Rules::table_from`](crate::Rules::table_from) and
/// [`Rules::constant_from`](crate::Rules::constant_from). A `DataFile` is one, for TOML and CSV.
pub trait DataSource: Any + Send + Sync {
    /// A [`Value::Map`] from each row's name to its data.
    fn rows(&self, row_type: DataType<'_>) -> Result<Value>;
    /// All of it as one value.
    fn constant(&self, own_type: DataType<'_>) -> Result<Value>;
    /// Says where the part is that an error's [`path`](Error::path) leads to.
    fn locate(&self, error: &Error) -> Error;
}

/// The type of a table's rows, or of a constant. A format such as CSV needs it, since there the
/// number 12 and the text "12" are written alike.
#[derive(Clone, Copy, Debug)]
pub struct DataType<'a>(pub(crate) &'a Schema);

/// What sort of [`Value`] a part of a [`DataType`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Expected {
    /// True or false.
    Bool,
    /// A whole number.
    Integer,
    /// Any number.
    Float,
    /// Text, a character, or the name of a row.
    Text,
    /// An enum: a variant's name, or a map from that to its fields.
    Variant,
    /// A list or a map.
    Parts,
}

/// A part of a type that has been reached.
#[derive(Clone, Copy)]
enum Part<'a> {
    Node(&'a Node),
    /// One variant of an enum.
    Variant(&'a Record),
}

impl<'a> DataType<'a> {
    /// What the part that these keys lead to takes. A key is a field, a variant or a map's key.
    ///
    /// # Errors
    /// A key that the type lacks is an error that offers the nearest.
    pub fn expected_at(self, keys: &[&str]) -> Result<Expected> {
        Ok(match self.part_at(keys)? {
            Part::Node(Node::Bool) => Expected::Bool,
            Part::Node(Node::Integer { .. }) => Expected::Integer,
            Part::Node(Node::F32 | Node::F64) => Expected::Float,
            Part::Node(Node::Char | Node::Text | Node::Entity | Node::Row { .. }) => Expected::Text,
            Part::Node(Node::Enum { .. }) => Expected::Variant,
            _ => Expected::Parts,
        })
    }

    /// The names of the fields of the struct that these keys lead to. If they lead to a list, it is
    /// those of its items. Anything else has none.
    pub fn fields_at(self, keys: &[&str]) -> Vec<&'a str> {
        let part = self.part_at(keys).map(|part| match part {
            Part::Node(Node::List(item) | Node::Set(item) | Node::Array(item, _)) => {
                self.inside(*item)
            }
            _ => part,
        });
        match part {
            Ok(Part::Node(Node::Struct(record)) | Part::Variant(record)) => {
                record.fields.iter().map(|(name, _)| name.as_str()).collect()
            }
            _ => Vec::new(),
        }
    }

    fn part_at(self, keys: &[&str]) -> Result<Part<'a>> {
        keys.iter().try_fold(self.inside(self.0.root), |part, key| self.enter(part, key))
    }

    fn enter(self, part: Part<'a>, key: &str) -> Result<Part<'a>> {
        match part {
            Part::Node(Node::Struct(record)) | Part::Variant(record) => {
                let names = record.fields.iter().map(|(name, _)| name);
                let field = record.fields.iter().find(|(name, _)| name == key);
                let (_, id) = field.ok_or_else(|| Error::unknown_name("field", key, names))?;
                Ok(self.inside(*id))
            }
            Part::Node(Node::Enum { name, variants }) => {
                let Some(variant) = variants.iter().find(|variant| variant.name == key) else {
                    let names = variants.iter().map(|variant| &variant.name);
                    return Err(Error::unknown_name(&format!("`{name}` variant"), key, names));
                };
                Ok(variant.newtype().map_or(Part::Variant(variant), |only| self.inside(only)))
            }
            Part::Node(Node::Map(_, item)) => Ok(self.inside(*item)),
            Part::Node(_) => {
                Err(error!(Data, "there is no field `{key}`, since the value has no named parts"))
            }
        }
    }

    /// Options and newtypes are written as what they hold.
    fn inside(self, mut id: NodeId) -> Part<'a> {
        // The bound is for a type that holds nothing but itself.
        for _ in 0..self.0.nodes.len() {
            id = match self.0.node(id) {
                Node::Option(inner) => *inner,
                Node::Struct(record) => record.newtype().unwrap_or(id),
                _ => break,
            };
        }
        Part::Node(self.0.node(id))
    }
}
