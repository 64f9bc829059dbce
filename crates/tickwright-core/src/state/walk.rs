//! Going over canonical bytes by their schema, to find where values end and that they are sound.

use super::Field;
use super::decoder::{Decoder, MAX_NODE_DEPTH, too_deep};
use super::packed::Packed;
use super::schema::{Messages, Node, NodeId, Record, Schema};
use crate::error::{Result, error};

/// A value with no fields takes no bytes, so the size of some data does not bound the number of its
/// parts. These do: so many to begin with, and so many more for each byte.
const FREE_PARTS: u64 = 1 << 22;
const PARTS_PER_BYTE: u64 = 16;

/// Reading a value copies the names of its parts, so a long name counts as more parts.
fn weight(name: &str) -> u64 {
    name.len() as u64 / 16
}

/// Bytes that one of these has passed can be read, compared and converted with no further guard.
pub struct Walk<'a> {
    messages: &'a Messages,
    parts_left: u64,
}

impl<'a> Walk<'a> {
    /// For checking about so many bytes in all.
    pub fn new(messages: &'a Messages, bytes: usize) -> Self {
        Self { messages, parts_left: FREE_PARTS + PARTS_PER_BYTE * bytes as u64 }
    }

    /// Checks that the bytes are just so many values.
    pub fn check(&mut self, schema: &Schema, count: usize, bytes: &[u8]) -> Result {
        let mut parts = 0;
        match schema.size_if_numbers(schema.root, &mut parts) {
            Some(size) if size.checked_mul(count) == Some(bytes.len()) => {
                self.spend(parts * count as u64)
            }
            _ => Decoder::whole(bytes, |input| {
                self.items(schema, schema.root, count as u64, input, 0)
            }),
        }
    }

    fn spend(&mut self, parts: u64) -> Result {
        let spent =
            || error!(Limit, "the data has over {PARTS_PER_BYTE} parts for each of its bytes");
        self.parts_left = self.parts_left.checked_sub(parts).ok_or_else(spent)?;
        Ok(())
    }

    fn node(&mut self, schema: &Schema, id: NodeId, input: &mut Decoder<'_>, depth: u32) -> Result {
        if depth == MAX_NODE_DEPTH {
            return Err(too_deep());
        }
        self.spend(1)?;
        let depth = depth + 1;
        match *schema.node(id) {
            Node::Bool => bool::decode(input).map(drop),
            Node::Char => char::decode(input).map(drop),
            Node::Integer { bits, .. } => input.take(bits as usize / 8).map(drop),
            Node::F32 => input.take(4).map(drop),
            Node::F64 | Node::Entity => input.take(8).map(drop),
            Node::Text | Node::Row { .. } => input.text().map(drop),
            Node::Packed => {
                let packed = Packed::decode(input)?;
                let Some(own) = self.messages.get(&packed.key()) else { return Ok(()) };
                self.spend(own.node(own.root).name().map_or(0, weight))?;
                Decoder::whole(packed.bytes(), |input| self.node(own, own.root, input, depth))
            }
            Node::Option(inner) => {
                self.items(schema, inner, bool::decode(input)?.into(), input, depth)
            }
            Node::List(item) | Node::Set(item) => {
                self.items(schema, item, input.length(true)? as u64, input, depth)
            }
            Node::Array(item, length) => self.items(schema, item, length, input, depth),
            Node::Map(key, value) => (0..input.length(true)?).try_for_each(|_| {
                [key, value].into_iter().try_for_each(|part| self.node(schema, part, input, depth))
            }),
            Node::Struct(ref record) => self.record(schema, record, input, depth),
            Node::Enum { ref name, ref variants } => {
                self.record(schema, variant(name, variants, input)?.1, input, depth)
            }
        }
    }

    fn items(
        &mut self,
        schema: &Schema,
        item: NodeId,
        count: u64,
        input: &mut Decoder<'_>,
        depth: u32,
    ) -> Result {
        // A list of bytes can be as long as a whole level, and any bytes will do for it.
        if matches!(schema.node(item), Node::Integer { bits: 8, .. }) && depth < MAX_NODE_DEPTH {
            input.take(usize::try_from(count).unwrap_or(usize::MAX))?;
            return self.spend(count);
        }
        (0..count).try_for_each(|_| self.node(schema, item, input, depth))
    }

    fn record(
        &mut self,
        schema: &Schema,
        record: &Record,
        input: &mut Decoder<'_>,
        depth: u32,
    ) -> Result {
        self.spend(record.weight())?;
        input.nested(|input| {
            record.fields.iter().try_for_each(|&(_, field)| self.node(schema, field, input, depth))
        })
    }
}

impl Record {
    fn weight(&self) -> u64 {
        weight(&self.name) + self.fields.iter().map(|(name, _)| weight(name)).sum::<u64>()
    }
}

/// Reads an enum's tag.
pub(super) fn variant<'r>(
    name: &str,
    variants: &'r [Record],
    input: &mut Decoder<'_>,
) -> Result<(usize, &'r Record)> {
    let tag = usize::from(u16::decode(input)?);
    let found =
        variants.get(tag).ok_or_else(|| error!(Data, "`{name}` has no variant number {tag}"));
    Ok((tag, found?))
}

impl Schema {
    /// The bytes of the next value of a node, in data that has been checked.
    pub(crate) fn next<'b>(&self, id: NodeId, input: &mut Decoder<'b>) -> Result<&'b [u8]> {
        static NONE: Messages = Messages::new();
        input.spanned(|input| {
            Walk { messages: &NONE, parts_left: u64::MAX }.node(self, id, input, 0)
        })
    }

    /// For a list of entities that each have data, the data's node.
    pub(crate) fn pair_data(&self) -> Option<NodeId> {
        let Node::List(pair) = *self.node(self.root) else { return None };
        let Node::Struct(Record { fields, .. }) = self.node(pair) else { return None };
        let [(_, object), (_, data)] = fields[..] else { return None };
        (*self.node(object) == Node::Entity).then_some(data)
    }

    /// The size of a small type of which any bytes of that size are a value. It counts its parts.
    fn size_if_numbers(&self, id: NodeId, parts: &mut u64) -> Option<usize> {
        const SMALL: u64 = 100;
        let names = if let Node::Struct(record) = self.node(id) { record.weight() } else { 0 };
        *parts = Some(*parts + 1 + names).filter(|parts| *parts <= SMALL)?;
        let mut size = |part| self.size_if_numbers(part, parts);
        match *self.node(id) {
            Node::Integer { bits, .. } => Some(bits as usize / 8),
            Node::F32 => Some(4),
            Node::F64 | Node::Entity => Some(8),
            Node::Array(item, length) => (0..length).map(|_| size(item)).sum(),
            Node::Struct(ref record) => record.fields.iter().map(|&(_, field)| size(field)).sum(),
            _ => None,
        }
    }
}
