//! Canonical bytes to a [`Value`], by their schema.

use super::packed::Unknown;
use super::walk::variant;
use super::{Decoder, Field, Messages, Node, NodeId, Packed, Record, Schema, Value};
use crate::Result;

impl Schema {
    pub(crate) fn read(&self, bytes: &[u8]) -> Result<Value> {
        Reader { schema: self, messages: None }.whole(bytes)
    }

    /// Reads for a person or a file: a packed value is `{ Type = value }`, and an `f32` has as few
    /// digits as give it back.
    pub(crate) fn read_stored(&self, bytes: &[u8], messages: &Messages) -> Result<Value> {
        Reader { schema: self, messages: Some(messages) }.whole(bytes)
    }

    pub(super) fn read_part(&self, id: NodeId, input: &mut Decoder<'_>) -> Result<Value> {
        Reader { schema: self, messages: None }.read_node(id, input)
    }

    /// Whether the type can read as `Value::None`, which an option around it must tell apart.
    pub(super) fn is_optional(&self, id: NodeId) -> bool {
        match self.node(id) {
            Node::Option(_) => true,
            Node::Struct(record) => record.newtype().is_some_and(|only| self.is_optional(only)),
            _ => false,
        }
    }
}

struct Reader<'a> {
    schema: &'a Schema,
    messages: Option<&'a Messages>,
}

impl Reader<'_> {
    fn whole(&self, bytes: &[u8]) -> Result<Value> {
        Decoder::whole(bytes, |input| self.read_node(self.schema.root, input))
    }

    fn read_node(&self, id: NodeId, input: &mut Decoder<'_>) -> Result<Value> {
        Ok(match *self.schema.node(id) {
            Node::Bool => Value::Bool(Field::decode(input)?),
            Node::Integer { signed, bits } => read_integer(signed, bits, input)?,
            Node::F32 if self.messages.is_some() => brief(f32::decode(input)?).into(),
            Node::F32 => f32::decode(input)?.into(),
            Node::F64 => f64::decode(input)?.into(),
            Node::Char => Value::Text(char::decode(input)?.into()),
            Node::Text | Node::Row { .. } => input.text()?.into(),
            Node::Entity => Value::Entity(Field::decode(input)?),
            Node::Packed => self.read_packed(&Packed::decode(input)?)?,
            Node::Option(_) if !bool::decode(input)? => Value::None,
            Node::Option(inner) if self.schema.is_optional(inner) => {
                self.read_items(inner, 1, input)?
            }
            Node::Option(inner) => self.read_node(inner, input)?,
            Node::List(item) | Node::Set(item) => {
                self.read_items(item, input.length(true)?, input)?
            }
            Node::Array(item, length) => self.read_items(item, length as usize, input)?,
            Node::Map(key, value) => self.read_map(key, value, input)?,
            Node::Struct(ref record) => self.read_record(record, input)?,
            Node::Enum { ref name, ref variants } => {
                let (_, variant) = variant(name, variants, input)?;
                match variant.fields.is_empty() {
                    true => variant.name.as_str().into(),
                    false => Value::map([(&variant.name, self.read_record(variant, input)?)]),
                }
            }
        })
    }

    fn read_packed(&self, packed: &Packed) -> Result<Value> {
        match self.messages.and_then(|messages| messages.get(&packed.key())) {
            Some(schema) => {
                let value = Reader { schema, ..*self }.whole(packed.bytes())?;
                Ok(Value::map([(schema.name(), value)]))
            }
            None => Schema::of::<Unknown>().read(&packed.to_bytes()),
        }
    }

    fn read_items(&self, item: NodeId, count: usize, input: &mut Decoder<'_>) -> Result<Value> {
        (0..count).map(|_| self.read_node(item, input)).collect::<Result<_>>().map(Value::List)
    }

    fn read_map(&self, key: NodeId, value: NodeId, input: &mut Decoder<'_>) -> Result<Value> {
        let entries = 0..input.length(true)?;
        if let Node::Text | Node::Row { .. } = self.schema.node(key) {
            let entry = |_| Ok((input.text()?.to_owned(), self.read_node(value, input)?));
            return entries.map(entry).collect::<Result<_>>().map(Value::Map);
        }
        let entry =
            |_| Ok(Value::List(vec![self.read_node(key, input)?, self.read_node(value, input)?]));
        entries.map(entry).collect::<Result<_>>().map(Value::List)
    }

    fn read_record(&self, record: &Record, input: &mut Decoder<'_>) -> Result<Value> {
        input.nested(|input| {
            if let Some(only) = record.newtype() {
                return self.read_node(only, input);
            }
            let values = record.fields.iter().map(|&(_, field)| self.read_node(field, input));
            let values = values.collect::<Result<Vec<_>>>()?;
            Ok(match record.is_tuple() {
                true => Value::List(values),
                false => Value::map(record.fields.iter().map(|(name, _)| name).zip(values)),
            })
        })
    }
}

fn read_integer(signed: bool, bits: u32, input: &mut Decoder<'_>) -> Result<Value> {
    let mut bytes = [0; 16];
    for byte in &mut bytes[..bits as usize / 8] {
        *byte = u8::decode(input)?;
    }
    let (raw, unused) = (u128::from_le_bytes(bytes), 128 - bits);
    Ok(match signed {
        true => Value::Integer((raw << unused).cast_signed() >> unused),
        false => i128::try_from(raw).map_or(Value::Huge(raw), Value::Integer),
    })
}

/// 0.1 for 0.1, and not 0.10000000149011612. For a few floats, rounding twice goes astray.
fn brief(number: f32) -> f64 {
    let brief = format!("{number:e}").parse::<f64>().ok();
    brief.filter(|brief| (*brief as f32).same(&number)).unwrap_or(number.into())
}
