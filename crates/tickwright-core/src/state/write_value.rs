//! A [`Value`], or any [`Tree`] like one, to canonical bytes, by a schema. People write these, so errors
//! carry a path.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::Field;
use super::decoder::{MAX_DEPTH, MAX_NODE_DEPTH, too_deep};
use super::packed::{Packed, TypeKey, Unknown};
use super::schema::{Messages, Node, NodeId, Record, Schema};
use super::tree::{Form, Tree, mismatch, summary};
use super::value::Value;
use crate::digest::digest;
use crate::entity::Entity;
use crate::error::{Error, Result, error};

/// Resolves the names that a value may hold.
pub(crate) trait Names {
    fn entity(&self, id: &str) -> Result<Entity>;
    fn check_row(&self, table: &str, row: &str) -> Result;
}

impl Schema {
    /// The bytes of `value`. Fields that it leaves out come from the bytes of `base`, and where
    /// that has none, as in a list's items, from their types' defaults.
    pub(crate) fn write(
        &self,
        value: &Value,
        base: Option<&[u8]>,
        names: &dyn Names,
    ) -> Result<Vec<u8>> {
        let base = base.map(|bytes| self.read(bytes)).transpose()?;
        Writer::new(self, Author::Person(names)).finish(self.root, value, base.as_ref())
    }

    /// The reverse of [`read_stored`](Self::read_stored). A number may come as text, since not every
    /// file can hold every number.
    pub(crate) fn write_stored<'t>(
        &self,
        data: impl Tree<'t>,
        messages: &Messages,
    ) -> Result<Vec<u8>> {
        Writer::new(self, Author::Engine(messages)).finish(self.root, data, None)
    }

    pub(super) fn write_part(
        &self,
        id: NodeId,
        value: &Value,
        messages: &Messages,
    ) -> Result<Vec<u8>> {
        Writer::new(self, Author::Engine(messages)).finish(id, value, None)
    }
}

/// Who made the value.
#[derive(Clone, Copy)]
enum Author<'a> {
    Person(&'a dyn Names),
    Engine(&'a Messages),
}

struct Writer<'a> {
    schema: &'a Schema,
    author: Author<'a>,
    out: Vec<u8>,
    records_deep: u32,
    nodes_deep: u32,
    /// The defaults of a record's fields, by its node and its name, since a list asks for each item.
    defaults: BTreeMap<(NodeId, &'a str), Rc<[Option<Value>]>>,
}

/// In each method, `base` is the whole value that the data is to differ from, if there is one.
impl<'a> Writer<'a> {
    fn new(schema: &'a Schema, author: Author<'a>) -> Self {
        let (out, defaults) = Default::default();
        Self { schema, author, out, records_deep: 0, nodes_deep: 0, defaults }
    }

    fn finish<'t>(
        mut self,
        id: NodeId,
        data: impl Tree<'t>,
        base: Option<&Value>,
    ) -> Result<Vec<u8>> {
        self.node(id, data, base).map(|()| self.out)
    }

    fn node<'t>(&mut self, id: NodeId, data: impl Tree<'t>, base: Option<&Value>) -> Result {
        if self.nodes_deep == MAX_NODE_DEPTH {
            return Err(too_deep());
        }
        self.nodes_deep += 1;
        let schema = self.schema;
        match (schema.node(id), data.form()) {
            (Node::Packed, _) => self.packed(data),
            (&Node::Option(inner), _) => self.option(inner, data, base),
            (&Node::List(item), Form::List) => self.list(item, data),
            (&Node::Set(item), Form::List) => self.set(item, data),
            (&Node::Array(item, length), Form::List) if data.items().count() as u64 == length => {
                self.array(item, data, base)
            }
            (&Node::Map(key, item), Form::Map) => self.table(key, item, data),
            (&Node::Map(key, item), Form::List) => self.entries(key, item, data),
            (Node::Struct(record), _) => self.record(id, record, data, base),
            (Node::Enum { name, variants }, _) => self.variant(id, name, variants, data, base),
            (node, _) => match data.scalar() {
                Some(value) => self.scalar(node, &value),
                None => Err(mismatch(&expectation(node), data)),
            },
        }?;
        self.nodes_deep -= 1;
        Ok(())
    }

    fn scalar(&mut self, node: &Node, value: &Value) -> Result {
        let out = &mut self.out;
        let as_number = || match self.author {
            Author::Person(_) => Cow::Borrowed(value),
            Author::Engine(_) => Cow::Owned(number(value)),
        };
        match (node, value, self.author) {
            (Node::Bool, Value::Bool(value), _) => value.encode(out),
            (&Node::Integer { signed, bits }, ..) => {
                write_integer(signed, bits, &as_number(), out)?;
            }
            (Node::F32, ..) => narrow(float(&as_number())?)?.encode(out),
            (Node::F64, ..) => float(&as_number())?.encode(out),
            (Node::Char, Value::Text(text), _) if text.chars().count() == 1 => {
                text.chars().for_each(|only| only.encode(out));
            }
            (Node::Row { table }, Value::Text(row), Author::Person(names)) => {
                names.check_row(table, row)?;
                row.encode(out);
            }
            (Node::Text | Node::Row { .. }, Value::Text(text), _) => text.encode(out),
            (Node::Entity, Value::Entity(entity), _) => entity.encode(out),
            (Node::Entity, Value::Text(id), Author::Person(names)) => names.entity(id)?.encode(out),
            (Node::Entity, Value::Integer(_) | Value::Text(_), Author::Engine(_)) => {
                write_integer(false, 64, &as_number(), out)?;
            }
            _ => return Err(mismatch(&expectation(node), value)),
        }
        Ok(())
    }

    fn packed<'t>(&mut self, data: impl Tree<'t>) -> Result {
        let Author::Engine(messages) = self.author else {
            return Err(mismatch(&expectation(&Node::Packed), data));
        };
        if data.form() != Form::Map {
            return Err(mismatch("a table", data));
        }
        let Some((name, data)) = sole(data.entries()) else {
            self.out.extend(Schema::of::<Unknown>().write_stored(data, messages)?);
            return Ok(());
        };
        let key = TypeKey::of_name(&name);
        let unknown = || Error::unknown_name("type", &name, messages.values().map(Schema::name));
        let schema = messages.get(&key).ok_or_else(unknown)?;
        let writer = Writer { nodes_deep: self.nodes_deep, ..Writer::new(schema, self.author) };
        let bytes = writer.finish(schema.root, data, None).map_err(|error| error.under(&name))?;
        Packed::from_parts(key, &bytes).encode(&mut self.out);
        Ok(())
    }

    fn option<'t>(&mut self, inner: NodeId, data: impl Tree<'t>, base: Option<&Value>) -> Result {
        let is_some = data.scalar().is_none_or(|value| *value != Value::None);
        is_some.encode(&mut self.out);
        if !is_some {
            return Ok(());
        }
        let mut base = base.filter(|base| **base != Value::None);
        // An option that holds another is a list of one.
        if self.schema.is_optional(inner) {
            base = base.and_then(|base| base.get("0"));
            if let Some(only) = sole(data.items()) {
                return self.node(inner, only, base).map_err(|error| error.under(0));
            }
        }
        self.node(inner, data, base)
    }

    /// Writes the parts after their count, which is known only once they have been gone through.
    fn counted<P>(
        &mut self,
        parts: impl Iterator<Item = P>,
        mut write: impl FnMut(&mut Self, u64, P) -> Result,
    ) -> Result {
        let (start, mut count) = (self.out.len(), 0u64);
        count.encode(&mut self.out);
        for part in parts {
            write(self, count, part)?;
            count += 1;
        }
        self.out[start..][..8].copy_from_slice(&count.to_le_bytes());
        Ok(())
    }

    fn list<'t>(&mut self, item: NodeId, list: impl Tree<'t>) -> Result {
        self.counted(list.items(), |writer, index, data| {
            writer.node(item, data, None).map_err(|error| error.under(index))
        })
    }

    /// Unlike a list's, its items have places that stay, and so each has a base.
    fn array<'t>(&mut self, item: NodeId, array: impl Tree<'t>, base: Option<&Value>) -> Result {
        let mut bases = base.into_iter().flat_map(Tree::items);
        for (index, data) in array.items().enumerate() {
            self.node(item, data, bases.next()).map_err(|error| error.under(index))?;
        }
        Ok(())
    }

    /// Decoding would refuse a repeated key too, but could not say where it is.
    fn key<'t>(&mut self, key: NodeId, data: impl Tree<'t>, seen: &mut BTreeSet<u128>) -> Result {
        let start = self.out.len();
        self.node(key, data, None)?;
        if !seen.insert(digest(&self.out[start..])) {
            return Err(error!(Data, "{} is given twice", summary(data)));
        }
        Ok(())
    }

    fn set<'t>(&mut self, item: NodeId, set: impl Tree<'t>) -> Result {
        let mut seen = BTreeSet::new();
        self.counted(set.items(), |writer, index, data| {
            writer.key(item, data, &mut seen).map_err(|error| error.under(index))
        })
    }

    fn table<'t>(&mut self, key: NodeId, item: NodeId, table: impl Tree<'t>) -> Result {
        let mut seen = BTreeSet::new();
        self.counted(table.entries(), |writer, _, (name, data)| {
            // A table's keys are always text, whatever they stand for.
            let as_key = match (writer.schema.unwrapped(key), name.parse()) {
                (Node::Integer { .. }, Ok(number)) => Value::Integer(number),
                _ => Value::from(&*name),
            };
            writer.key(key, &as_key, &mut seen).map_err(|error| error.under(&name))?;
            writer.node(item, data, None).map_err(|error| error.under(&name))
        })
    }

    fn entries<'t>(&mut self, key: NodeId, item: NodeId, list: impl Tree<'t>) -> Result {
        let mut seen = BTreeSet::new();
        self.counted(list.items(), |writer, index, entry| {
            let mut parts = entry.items();
            let (Some(first), Some(second), None) = (parts.next(), parts.next(), parts.next())
            else {
                return Err(mismatch("a list of a key and a value", entry).under(index));
            };
            writer.key(key, first, &mut seen).map_err(|error| error.under(0).under(index))?;
            writer.node(item, second, None).map_err(|error| error.under(1).under(index))
        })
    }

    fn variant<'t>(
        &mut self,
        id: NodeId,
        name: &str,
        variants: &'a [Record],
        data: impl Tree<'t>,
        base: Option<&Value>,
    ) -> Result {
        let scalar = data.scalar();
        let (chosen, fields) = match (scalar.as_deref(), sole(data.entries())) {
            (Some(Value::Text(chosen)), _) => (Cow::Borrowed(chosen.as_str()), None),
            (_, Some((chosen, fields))) => (chosen, Some(fields)),
            _ => return Err(mismatch(&format!("a variant of `{name}`"), data)),
        };
        let place = |error: Error| if fields.is_some() { error.under(&chosen) } else { error };
        let Some(tag) = variants.iter().position(|variant| variant.name == chosen) else {
            let known = variants.iter().map(|variant| &variant.name);
            return Err(place(Error::unknown_name(&format!("`{name}` variant"), &chosen, known)));
        };
        (tag as u16).encode(&mut self.out);
        let base = base.and_then(|base| base.get(&chosen));
        match fields {
            Some(fields) => self.record(id, &variants[tag], fields, base).map_err(place),
            None if variants[tag].fields.is_empty() => Ok(()),
            None => Err(error!(Data, "`{chosen}` has fields: write `{{ {chosen} = … }}`")),
        }
    }

    fn record<'t>(
        &mut self,
        id: NodeId,
        record: &'a Record,
        data: impl Tree<'t>,
        base: Option<&Value>,
    ) -> Result {
        if self.records_deep == MAX_DEPTH {
            return Err(too_deep());
        }
        self.records_deep += 1;
        let defaults = if base.is_none() { self.defaults(id, record)? } else { None };
        let base_of = |index: usize| match base {
            Some(base) => record.field_of(base, &record.fields[index].0),
            None => defaults.as_ref()?[index].as_ref(),
        };
        if let Some(only) = record.newtype() {
            self.node(only, data, base_of(0))?;
        } else {
            for (index, given) in given_fields(record, data)?.into_iter().enumerate() {
                let (name, field) = &record.fields[index];
                let Some(given) = given else {
                    self.omitted(name, *field, base_of(index))?;
                    continue;
                };
                self.node(*field, given, base_of(index)).map_err(|error| {
                    if data.form() == Form::List { error.under(index) } else { error.under(name) }
                })?;
            }
        }
        self.records_deep -= 1;
        Ok(())
    }

    fn defaults(&mut self, id: NodeId, record: &'a Record) -> Result<Option<Rc<[Option<Value>]>>> {
        if !self.schema.has_code() {
            return Ok(None);
        }
        let key = (id, record.name.as_str());
        if !self.defaults.contains_key(&key) {
            self.defaults.insert(key, self.schema.field_defaults(id, record)?.into());
        }
        Ok(self.defaults.get(&key).cloned())
    }

    /// A number or a text has no default of its own here: a struct that has none wants to be told.
    fn omitted(&mut self, name: &str, field: NodeId, base: Option<&Value>) -> Result {
        let value = match base {
            Some(base) => Cow::Borrowed(base),
            None => match self.schema.default_value(field)? {
                Some(default) => Cow::Owned(default),
                None if self.schema.is_optional(field) => Cow::Owned(Value::None),
                None => return Err(error!(Data, "the field `{name}` is missing")),
            },
        };
        self.node(field, &*value, None).map_err(|error| error.under(name))
    }
}

/// What the data has for each field of a record.
fn given_fields<'t, T: Tree<'t>>(record: &Record, data: T) -> Result<SmallVec<[Option<T>; 4]>> {
    let names = || record.fields.iter().map(|(name, _)| name.as_str());
    let count = record.fields.len();
    if data.form() == Form::Map {
        let mut given: SmallVec<[Option<T>; 4]> = smallvec![None; count];
        for (key, part) in data.entries() {
            let Some(index) = names().position(|name| name == key) else {
                return Err(Error::unknown_name("field", &key, names()).under(&key));
            };
            given[index].get_or_insert(part);
        }
        return Ok(given);
    }
    let given: SmallVec<_> = data.items().take(count + 1).map(Some).collect();
    if data.form() == Form::List && given.len() == count {
        return Ok(given);
    }
    if count == 0 {
        return Err(mismatch("an empty table, `{}`", data));
    }
    let names = names().collect::<Vec<_>>().join(", ");
    Err(mismatch(&format!("a table or a list of {count} ({names})"), data))
}

/// The one item, if there is just one.
fn sole<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.next().is_none().then_some(first)
}

/// The number that a text spells, or else the value as it is.
fn number(value: &Value) -> Value {
    let Value::Text(text) = value else { return value.clone() };
    let whole = text.parse().map(Value::Integer).or_else(|_| text.parse().map(Value::Huge));
    whole.or_else(|_| text.parse().map(Value::Float)).unwrap_or_else(|_| value.clone())
}

fn write_integer(signed: bool, bits: u32, value: &Value, out: &mut Vec<u8>) -> Result {
    /// Beyond this a float does not hold every whole number, so it may not be the one written.
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let (negative, raw) = match *value {
        Value::Integer(whole) => (whole < 0, whole.cast_unsigned()),
        Value::Huge(whole) => (false, whole),
        Value::Float(x) if x.fract() == 0.0 && x.abs() < EXACT => (x < 0.0, x as i128 as u128),
        _ => return Err(mismatch("a whole number", value)),
    };
    let least = if signed { i128::MIN >> (128 - bits) } else { 0 };
    let most = u128::MAX >> (128 - bits) >> u32::from(signed);
    if (negative && raw.cast_signed() < least) || (!negative && raw > most) {
        return Err(mismatch(&format!("a whole number from {least} to {most}"), value));
    }
    out.extend_from_slice(&raw.to_le_bytes()[..bits as usize / 8]);
    Ok(())
}

fn float(value: &Value) -> Result<f64> {
    match *value {
        Value::Float(number) => Ok(number),
        Value::Integer(whole) => Ok(whole as f64),
        Value::Huge(whole) => Ok(whole as f64),
        _ => Err(mismatch("a number", value)),
    }
}

fn narrow(number: f64) -> Result<f32> {
    match number as f32 {
        narrow if narrow.is_infinite() && number.is_finite() => {
            Err(error!(Data, "{number:e} is too large for a 32-bit float"))
        }
        narrow => Ok(narrow),
    }
}

fn expectation(node: &Node) -> String {
    match node {
        Node::Bool => "true or false".into(),
        Node::Integer { .. } => "a whole number".into(),
        Node::F32 | Node::F64 => "a number".into(),
        Node::Char => "one character".into(),
        Node::Text => "text".into(),
        Node::Entity => "an entity's id".into(),
        Node::Row { table } => format!("the name of a `{table}`"),
        Node::Array(_, length) => format!("a list of {length}"),
        Node::List(_) | Node::Set(_) => "a list".into(),
        Node::Map(..) => "a table".into(),
        _ => "a value that only code can make".into(),
    }
}
