//! Copying canonical bytes by their schema, while changing the parts that mean something in one world only.

use super::Field;
use super::decoder::{Decoder, MAX_NODE_DEPTH, encode_bytes, too_deep};
use super::packed::Packed;
use super::schema::{Messages, Node, NodeId, Record, Schema};
use super::walk::variant;
use crate::entity::Entity;
use crate::error::Result;

/// What a copy has in place of the original's parts.
pub trait Substitute {
    fn entity(&mut self, entity: Entity) -> Entity;
    /// Either reads the struct of this name and gives other bytes for it, or reads nothing.
    fn structure(&mut self, name: &str, input: &mut Decoder<'_>) -> Result<Option<Vec<u8>>>;
    /// Whether the row means something where the copy is going.
    fn check_row(&self, table: &str, row: &str) -> Result;
}

impl Schema {
    /// A copy of one value. Its maps and sets may be out of order, which decoding puts right.
    pub(crate) fn transcribe(
        &self,
        bytes: &[u8],
        messages: &Messages,
        substitute: &mut dyn Substitute,
    ) -> Result<Vec<u8>> {
        let out = Vec::with_capacity(bytes.len());
        let mut copy = Transcript { messages, substitute, out, depth: 0 };
        Decoder::whole(bytes, |input| copy.node(self, self.root, input))?;
        Ok(copy.out)
    }
}

struct Transcript<'a> {
    messages: &'a Messages,
    substitute: &'a mut dyn Substitute,
    out: Vec<u8>,
    depth: u32,
}

impl Transcript<'_> {
    fn node(&mut self, schema: &Schema, id: NodeId, input: &mut Decoder<'_>) -> Result {
        if self.depth == MAX_NODE_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        match *schema.node(id) {
            Node::Entity => self.substitute.entity(Entity::decode(input)?).encode(&mut self.out),
            Node::Row { ref table } => {
                let row = input.text()?;
                self.substitute.check_row(table, row)?;
                encode_bytes(row.as_bytes(), &mut self.out);
            }
            Node::Packed => self.packed(&Packed::decode(input)?)?,
            Node::Option(inner) => {
                let is_some = bool::decode(input)?;
                is_some.encode(&mut self.out);
                self.items(schema, &[inner], is_some.into(), input)?;
            }
            Node::List(item) | Node::Set(item) => self.list(schema, &[item], input)?,
            Node::Map(key, value) => self.list(schema, &[key, value], input)?,
            Node::Array(item, length) => self.items(schema, &[item], length, input)?,
            Node::Struct(ref record) => match self.substitute.structure(&record.name, input)? {
                Some(bytes) => self.out.extend(bytes),
                None => self.fields(schema, record, input)?,
            },
            Node::Enum { ref name, ref variants } => {
                let (tag, record) = variant(name, variants, input)?;
                (tag as u16).encode(&mut self.out);
                self.fields(schema, record, input)?;
            }
            _ => self.out.extend_from_slice(schema.next(id, input)?),
        }
        self.depth -= 1;
        Ok(())
    }

    fn list(&mut self, schema: &Schema, item: &[NodeId], input: &mut Decoder<'_>) -> Result {
        let count = input.length(true)? as u64;
        count.encode(&mut self.out);
        self.items(schema, item, count, input)
    }

    /// `item` has the parts of each item: one, or a key and a value.
    fn items(
        &mut self,
        schema: &Schema,
        item: &[NodeId],
        count: u64,
        input: &mut Decoder<'_>,
    ) -> Result {
        for _ in 0..count {
            item.iter().try_for_each(|part| self.node(schema, *part, input))?;
        }
        Ok(())
    }

    fn fields(&mut self, schema: &Schema, record: &Record, input: &mut Decoder<'_>) -> Result {
        record.fields.iter().try_for_each(|&(_, field)| self.node(schema, field, input))
    }

    fn packed(&mut self, packed: &Packed) -> Result {
        let Some(own) = self.messages.get(&packed.key()) else {
            packed.encode(&mut self.out);
            return Ok(());
        };
        let outer = std::mem::take(&mut self.out);
        Decoder::whole(packed.bytes(), |input| self.node(own, own.root, input))?;
        let inner = std::mem::replace(&mut self.out, outer);
        packed.key().encode(&mut self.out);
        encode_bytes(&inner, &mut self.out);
        Ok(())
    }
}
