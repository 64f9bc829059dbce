//! Canonical bytes to a [`Value`], or to a [`Sink`] that takes one part by part, by their schema.

use super::Field;
use super::decoder::Decoder;
use super::packed::{Packed, Unknown};
use super::schema::{Messages, Node, NodeId, Record, Schema};
use super::tree::Sink;
use super::value::Value;
use super::walk::variant;
use crate::error::Result;

impl Schema {
    pub(crate) fn read(&self, bytes: &[u8]) -> Result<Value> {
        Value::build(|out| Reader { schema: self, messages: None, out }.whole(bytes))
    }

    /// Reads for a person or a file: a packed value is `{ Type = value }`, and an `f32` has as few
    /// digits as give it back.
    pub(crate) fn read_stored(&self, bytes: &[u8], messages: &Messages) -> Result<Value> {
        Value::build(|out| self.read_stored_to(out, bytes, messages))
    }

    pub(crate) fn read_stored_to(
        &self,
        out: &mut dyn Sink,
        bytes: &[u8],
        messages: &Messages,
    ) -> Result {
        Reader { schema: self, messages: Some(messages), out }.whole(bytes)
    }

    pub(super) fn read_part(&self, id: NodeId, input: &mut Decoder<'_>) -> Result<Value> {
        Value::build(|out| Reader { schema: self, messages: None, out }.node(id, input))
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
    out: &'a mut dyn Sink,
}

impl Reader<'_> {
    fn whole(&mut self, bytes: &[u8]) -> Result {
        Decoder::whole(bytes, |input| self.node(self.schema.root, input))
    }

    fn node(&mut self, id: NodeId, input: &mut Decoder<'_>) -> Result {
        let schema = self.schema;
        let scalar = match *schema.node(id) {
            Node::Bool => Value::Bool(Field::decode(input)?),
            Node::Integer { signed, bits } => read_integer(signed, bits, input)?,
            Node::F32 if self.messages.is_some() => brief(f32::decode(input)?).into(),
            Node::F32 => f32::decode(input)?.into(),
            Node::F64 => f64::decode(input)?.into(),
            Node::Char => Value::Text(char::decode(input)?.into()),
            Node::Text | Node::Row { .. } => input.text()?.into(),
            Node::Entity => Value::Entity(Field::decode(input)?),
            Node::Option(_) if !bool::decode(input)? => Value::None,
            Node::Option(inner) if schema.is_optional(inner) => return self.items(inner, 1, input),
            Node::Option(inner) => return self.node(inner, input),
            Node::Packed => return self.packed(&Packed::decode(input)?),
            Node::List(item) | Node::Set(item) => {
                return self.items(item, input.length(true)?, input);
            }
            Node::Array(item, length) => return self.items(item, length as usize, input),
            Node::Map(key, value) => return self.map(key, value, input),
            Node::Struct(ref record) => return self.record(record, input),
            Node::Enum { ref name, ref variants } => {
                let (_, chosen) = variant(name, variants, input)?;
                return self.variant(chosen, input);
            }
        };
        self.out.scalar(scalar)
    }

    fn variant(&mut self, variant: &Record, input: &mut Decoder<'_>) -> Result {
        if variant.fields.is_empty() {
            return self.out.scalar(variant.name.as_str().into());
        }
        self.out.open_map()?;
        self.out.key(&variant.name)?;
        self.record(variant, input)?;
        self.out.close()
    }

    fn packed(&mut self, packed: &Packed) -> Result {
        let messages = self.messages;
        let Some(schema) = messages.and_then(|messages| messages.get(&packed.key())) else {
            let schema = &Schema::of::<Unknown>();
            return Reader { schema, messages, out: self.out }.whole(&packed.to_bytes());
        };
        self.out.open_map()?;
        self.out.key(&schema.name())?;
        Reader { schema, messages, out: self.out }.whole(packed.bytes())?;
        self.out.close()
    }

    fn items(&mut self, item: NodeId, count: usize, input: &mut Decoder<'_>) -> Result {
        self.out.open_list()?;
        for _ in 0..count {
            self.node(item, input)?;
        }
        self.out.close()
    }

    fn map(&mut self, key: NodeId, value: NodeId, input: &mut Decoder<'_>) -> Result {
        let count = input.length(true)?;
        if let Node::Text | Node::Row { .. } = self.schema.node(key) {
            self.out.open_map()?;
            for _ in 0..count {
                self.out.key(input.text()?)?;
                self.node(value, input)?;
            }
            return self.out.close();
        }
        self.out.open_list()?;
        for _ in 0..count {
            self.out.open_list()?;
            self.node(key, input)?;
            self.node(value, input)?;
            self.out.close()?;
        }
        self.out.close()
    }

    fn record(&mut self, record: &Record, input: &mut Decoder<'_>) -> Result {
        input.nested(|input| {
            if let Some(only) = record.newtype() {
                return self.node(only, input);
            }
            if record.is_tuple() {
                self.out.open_list()?;
            } else {
                self.out.open_map()?;
            }
            for (name, field) in &record.fields {
                if !record.is_tuple() {
                    self.out.key(name)?;
                }
                self.node(*field, input)?;
            }
            self.out.close()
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
