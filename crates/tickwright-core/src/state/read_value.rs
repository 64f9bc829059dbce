//! Canonical bytes to a [`Value`], by their schema.

use super::{Decoder, Field, Node, NodeId, Packed, Record, Schema, Value};
use crate::Result;
use crate::error::error;

impl Schema {
    pub(crate) fn read(&self, bytes: &[u8]) -> Result<Value> {
        let mut input = Decoder::new(bytes);
        let value = self.read_node(self.root, &mut input)?;
        input.finish()?;
        Ok(value)
    }

    fn read_node(&self, id: NodeId, input: &mut Decoder<'_>) -> Result<Value> {
        Ok(match *self.node(id) {
            Node::Bool => Value::Bool(Field::decode(input)?),
            Node::Integer { signed, bits } => read_integer(signed, bits, input)?,
            Node::F32 => f32::decode(input)?.into(),
            Node::F64 => f64::decode(input)?.into(),
            Node::Char => Value::Text(char::decode(input)?.into()),
            Node::Text | Node::Row { .. } => input.text()?.into(),
            Node::Entity => Value::Entity(Field::decode(input)?),
            Node::Packed => Packed::decode(input)?.raw_value(),
            Node::Option(_) if !bool::decode(input)? => Value::None,
            Node::Option(inner) if self.is_optional(inner) => self.read_items(inner, 1, input)?,
            Node::Option(inner) => self.read_node(inner, input)?,
            Node::List(item) | Node::Set(item) => {
                self.read_items(item, input.length(true)?, input)?
            }
            Node::Array(item, length) => self.read_items(item, length as usize, input)?,
            Node::Map(key, value) => self.read_map(key, value, input)?,
            Node::Struct(ref record) => self.read_record(record, input)?,
            Node::Enum { ref name, ref variants } => {
                let tag = u16::decode(input)?;
                let variant = (variants.get(usize::from(tag)))
                    .ok_or_else(|| error!(Data, "`{name}` has no variant number {tag}"))?;
                match variant.fields.is_empty() {
                    true => variant.name.as_str().into(),
                    false => Value::map([(&variant.name, self.read_record(variant, input)?)]),
                }
            }
        })
    }

    /// Whether the type can read as `Value::None`, which an option around it must tell apart.
    pub(super) fn is_optional(&self, id: NodeId) -> bool {
        match self.node(id) {
            Node::Option(_) => true,
            Node::Struct(record) => record.newtype().is_some_and(|only| self.is_optional(only)),
            _ => false,
        }
    }

    fn read_items(&self, item: NodeId, count: usize, input: &mut Decoder<'_>) -> Result<Value> {
        (0..count).map(|_| self.read_node(item, input)).collect::<Result<_>>().map(Value::List)
    }

    fn read_map(&self, key: NodeId, value: NodeId, input: &mut Decoder<'_>) -> Result<Value> {
        let entries = 0..input.length(true)?;
        if let Node::Text | Node::Row { .. } = self.node(key) {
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
