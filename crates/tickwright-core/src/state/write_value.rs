//! A [`Value`] to canonical bytes, by a schema. People write these, so errors carry a path.

use std::collections::BTreeSet;

use super::decoder::{MAX_DEPTH, MAX_NODE_DEPTH, too_deep};
use super::packed::Unknown;
use super::{Field, Messages, Node, NodeId, Packed, Record, Schema, TypeKey, Value};
use crate::error::error;
use crate::{Entity, Error, Result};

/// Resolves the names that a value may hold.
pub(crate) trait Names {
    fn entity(&self, id: &str) -> Result<Entity>;
    fn check_row(&self, table: &str, row: &str) -> Result;
}

impl Schema {
    /// The bytes of `value`. Fields that it leaves out come from the bytes of `base`.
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
    pub(crate) fn write_stored(&self, value: &Value, messages: &Messages) -> Result<Vec<u8>> {
        self.write_part(self.root, value, messages)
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
}

impl<'a> Writer<'a> {
    fn new(schema: &'a Schema, author: Author<'a>) -> Self {
        Self { schema, author, out: Vec::new(), records_deep: 0, nodes_deep: 0 }
    }

    fn finish(mut self, id: NodeId, value: &Value, base: Option<&Value>) -> Result<Vec<u8>> {
        self.node(id, value, base).map(|()| self.out)
    }

    fn node(&mut self, id: NodeId, value: &Value, base: Option<&Value>) -> Result {
        if self.nodes_deep == MAX_NODE_DEPTH {
            return Err(too_deep());
        }
        self.nodes_deep += 1;
        match (self.author, self.schema.node(id), value) {
            (Author::Person(names), Node::Entity, Value::Text(id)) => {
                names.entity(id)?.encode(&mut self.out);
            }
            (Author::Person(names), Node::Row { table }, Value::Text(row)) => {
                names.check_row(table, row)?;
                row.encode(&mut self.out);
            }
            (Author::Engine(messages), Node::Packed, _) => self.packed(value, messages)?,
            (Author::Engine(_), Node::Entity, Value::Integer(_) | Value::Text(_)) => {
                write_integer(false, 64, &number(value), &mut self.out)?;
            }
            (Author::Engine(_), Node::Integer { .. } | Node::F32 | Node::F64, _) => {
                self.content(id, &number(value), base)?;
            }
            _ => self.content(id, value, base)?,
        }
        self.nodes_deep -= 1;
        Ok(())
    }

    fn packed(&mut self, value: &Value, messages: &Messages) -> Result {
        let [(name, value)] = value.entries()? else {
            self.out.extend(Schema::of::<Unknown>().write_stored(value, messages)?);
            return Ok(());
        };
        let key = TypeKey::of_name(name);
        let unknown = || Error::unknown_name("type", name, messages.values().map(Schema::name));
        let schema = messages.get(&key).ok_or_else(unknown)?;
        let writer = Writer { nodes_deep: self.nodes_deep, ..Writer::new(schema, self.author) };
        let bytes = writer.finish(schema.root, value, None).map_err(|error| error.under(name))?;
        Packed::from_parts(key, &bytes).encode(&mut self.out);
        Ok(())
    }

    fn content(&mut self, id: NodeId, value: &Value, base: Option<&Value>) -> Result {
        let schema = self.schema;
        let out = &mut self.out;
        match (schema.node(id), value) {
            (Node::Bool, Value::Bool(value)) => value.encode(out),
            (&Node::Integer { signed, bits }, _) => write_integer(signed, bits, value, out)?,
            (Node::F32, _) => narrow(float(value)?)?.encode(out),
            (Node::F64, _) => float(value)?.encode(out),
            (Node::Char, Value::Text(text)) if text.chars().count() == 1 => {
                text.chars().for_each(|only| only.encode(out));
            }
            (Node::Text | Node::Row { .. }, Value::Text(text)) => text.encode(out),
            (Node::Entity, Value::Entity(entity)) => entity.encode(out),
            (Node::Option(_), Value::None) => false.encode(out),
            (&Node::Option(inner), _) => {
                true.encode(out);
                match value {
                    Value::List(only) if only.len() == 1 && schema.is_optional(inner) => {
                        self.items(inner, only)?;
                    }
                    _ => self.node(inner, value, base.filter(|base| **base != Value::None))?,
                }
            }
            (&Node::List(item), Value::List(items)) => {
                (items.len() as u64).encode(out);
                self.items(item, items)?;
            }
            (&Node::Set(item), Value::List(items)) => self.set(item, items)?,
            (&Node::Array(item, length), Value::List(items)) if items.len() as u64 == length => {
                self.items(item, items)?;
            }
            (&Node::Map(key, item), Value::Map(entries)) => self.table(key, item, entries)?,
            (&Node::Map(key, item), Value::List(entries)) => self.entries(key, item, entries)?,
            (Node::Struct(record), _) => self.record(record, value, base)?,
            (Node::Enum { name, variants }, _) => self.variant(name, variants, value, base)?,
            (node, _) => return Err(mismatch(&expectation(node), value)),
        }
        Ok(())
    }

    fn items(&mut self, item: NodeId, items: &[Value]) -> Result {
        (items.iter().enumerate())
            .try_for_each(|(index, value)| self.node(item, value, None).map_err(|e| e.under(index)))
    }

    /// Decoding would refuse a repeated key too, but could not say where it is.
    fn key(&mut self, key: NodeId, value: &Value, seen: &mut BTreeSet<Vec<u8>>) -> Result {
        let start = self.out.len();
        self.node(key, value, None)?;
        match seen.insert(self.out[start..].to_vec()) {
            true => Ok(()),
            false => Err(error!(Data, "{} is given twice", value.summary())),
        }
    }

    fn set(&mut self, item: NodeId, items: &[Value]) -> Result {
        (items.len() as u64).encode(&mut self.out);
        let mut seen = BTreeSet::new();
        (items.iter().enumerate())
            .try_for_each(|(i, value)| self.key(item, value, &mut seen).map_err(|e| e.under(i)))
    }

    fn table(&mut self, key: NodeId, item: NodeId, entries: &[(String, Value)]) -> Result {
        (entries.len() as u64).encode(&mut self.out);
        let mut seen = BTreeSet::new();
        for (name, value) in entries {
            // A table's keys are always text, whatever they stand for.
            let as_key = match (self.schema.unwrapped(key), name.parse()) {
                (Node::Integer { .. }, Ok(number)) => Value::Integer(number),
                _ => name.as_str().into(),
            };
            self.key(key, &as_key, &mut seen).map_err(|e| e.under(name))?;
            self.node(item, value, None).map_err(|e| e.under(name))?;
        }
        Ok(())
    }

    fn entries(&mut self, key: NodeId, item: NodeId, entries: &[Value]) -> Result {
        (entries.len() as u64).encode(&mut self.out);
        let mut seen = BTreeSet::new();
        for (index, entry) in entries.iter().enumerate() {
            let both = match entry {
                Value::List(both) if both.len() == 2 => both,
                _ => return Err(mismatch("a list of a key and a value", entry).under(index)),
            };
            self.key(key, &both[0], &mut seen).map_err(|e| e.under(0).under(index))?;
            self.node(item, &both[1], None).map_err(|e| e.under(1).under(index))?;
        }
        Ok(())
    }

    fn variant(
        &mut self,
        name: &str,
        variants: &[Record],
        value: &Value,
        base: Option<&Value>,
    ) -> Result {
        let (chosen, fields) = match value {
            Value::Text(chosen) => (chosen, None),
            Value::Map(only) if only.len() == 1 => (&only[0].0, Some(&only[0].1)),
            _ => return Err(mismatch(&format!("a variant of `{name}`"), value)),
        };
        let place = |error: Error| if fields.is_some() { error.under(chosen) } else { error };
        let Some(tag) = variants.iter().position(|variant| variant.name == *chosen) else {
            let known = variants.iter().map(|variant| &variant.name);
            return Err(place(Error::unknown_name(&format!("`{name}` variant"), chosen, known)));
        };
        (tag as u16).encode(&mut self.out);
        match fields {
            Some(fields) => {
                self.record(&variants[tag], fields, base.and_then(|b| b.get(chosen))).map_err(place)
            }
            None if variants[tag].fields.is_empty() => Ok(()),
            None => Err(error!(Data, "`{chosen}` has fields: write `{{ {chosen} = … }}`")),
        }
    }

    fn record(&mut self, record: &Record, value: &Value, base: Option<&Value>) -> Result {
        if self.records_deep == MAX_DEPTH {
            return Err(too_deep());
        }
        self.records_deep += 1;
        match record.newtype() {
            Some(only) => self.node(only, value, base)?,
            None => self.fields(record, value, base)?,
        }
        self.records_deep -= 1;
        Ok(())
    }

    fn fields(&mut self, record: &Record, value: &Value, base: Option<&Value>) -> Result {
        let names = || record.fields.iter().map(|(name, _)| name.as_str());
        match value {
            Value::List(items) if items.len() == record.fields.len() => {}
            Value::Map(entries) => {
                if let Some((key, _)) = entries.iter().find(|(key, _)| names().all(|n| n != key)) {
                    return Err(Error::unknown_name("field", key, names()).under(key));
                }
            }
            _ if record.fields.is_empty() => return Err(mismatch("an empty table, `{}`", value)),
            _ => {
                let (count, names) = (names().count(), names().collect::<Vec<_>>().join(", "));
                return Err(mismatch(&format!("a table or a list of {count} ({names})"), value));
            }
        }
        for (index, (name, field)) in record.fields.iter().enumerate() {
            let key = if let Value::List(_) = value { &index.to_string() } else { name };
            let base = base.and_then(|base| base.get(name));
            let given = match value.get(key).or(base) {
                Some(given) => given,
                None if self.schema.is_optional(*field) => &Value::None,
                None => return Err(error!(Data, "the field `{name}` is missing")),
            };
            self.node(*field, given, base).map_err(|e| e.under(key))?;
        }
        Ok(())
    }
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

pub(super) fn mismatch(expected: &str, found: &Value) -> Error {
    error!(Data, "expected {expected}, found {}", found.summary())
}
