//! A schema as state, so that a file can hold it. One that is read back may come from anywhere,
//! and is checked for all that the code which follows schemas takes for granted.

use super::Field;
use super::decoder::{Decoder, MAX_DEPTH};
use super::schema::{Node, NodeId, Schema, SchemaBuilder, record};
use crate::error::{Result, error};

/// The most nodes in a schema, and the most fields or variants in a node.
const MAX_NODES: usize = 1 << 16;
const MAX_FIELDS: usize = 1 << 10;
/// The most bytes in the name of a type, a field or a variant.
const MAX_NAME: usize = 1 << 10;
/// The most words in the name of a type that has none of its own, such as `Vec<(u8, u8)>`.
const MAX_WORDS: usize = 256;

impl Field for Schema {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        let fields = [("nodes", Vec::<Node>::describe(schema)), ("root", NodeId::describe(schema))];
        schema.add(Node::Struct(record("Schema", &fields)))
    }
    fn encode(&self, out: &mut Vec<u8>) {
        self.nodes.encode(out);
        self.root.encode(out);
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        let count = input.length(false)?;
        check_size(count, MAX_NODES, "parts")?;
        let nodes = (0..count).map(|_| Node::decode(input)).collect::<Result<_>>()?;
        let schema = Self::without_code(nodes, Field::decode(input)?);
        schema.check().map(|()| schema)
    }
    fn same(&self, other: &Self) -> bool {
        self == other
    }
}

impl Schema {
    pub(crate) fn check(&self) -> Result {
        check_size(self.nodes.len(), MAX_NODES, "parts")?;
        let flaw = |flaw: &str| Err(error!(Data, "a type's description {flaw}"));
        let exists = |id: NodeId| (id.0 as usize) < self.nodes.len();
        let mut words = Vec::new();
        for node in &self.nodes {
            let parts: Vec<_> = node.clone().parts().into_iter().map(|part| *part).collect();
            if !parts.iter().copied().all(exists) {
                return flaw("refers to a type that it lacks");
            }
            // Only a type with a name can lead back to itself, or be used before it is described.
            let words_in = |part: &NodeId| match self.node(*part).name() {
                Some(_) => 1,
                None => words.get(part.0 as usize).copied().unwrap_or(MAX_WORDS),
            };
            let count = 1 + node.name().map_or_else(|| parts.iter().map(words_in).sum(), |_| 0);
            check_size(count, MAX_WORDS, "words in its name")?;
            check_sizes_in(node)?;
            words.push(count);
            if let Node::Integer { bits, .. } = node
                && ![8, 16, 32, 64, 128].contains(bits)
            {
                return flaw("has an integer of no known size");
            }
        }
        let inside = |id: &NodeId| match self.node(*id) {
            Node::Struct(record) => record.newtype(),
            _ => None,
        };
        let is_endless =
            |id| std::iter::successors(Some(id), inside).nth(MAX_DEPTH as usize).is_some();
        if (0..self.nodes.len() as u32).map(NodeId).any(is_endless) {
            return flaw("is wrapped in itself");
        }
        if exists(self.root) { Ok(()) } else { flaw("refers to a type that it lacks") }
    }
}

fn check_sizes_in(node: &Node) -> Result {
    let (name, records) = match node {
        Node::Row { table } => (table, &[][..]),
        Node::Struct(record) => (&record.name, std::slice::from_ref(record)),
        Node::Enum { name, variants } => (name, &variants[..]),
        _ => return Ok(()),
    };
    check_size(records.len(), MAX_NODES, "variants")?;
    records.iter().try_for_each(|record| check_size(record.fields.len(), MAX_FIELDS, "fields"))?;
    let names = records.iter().flat_map(|r| r.fields.iter().map(|(name, _)| name).chain([&r.name]));
    names.chain([name]).try_for_each(|name| check_size(name.len(), MAX_NAME, "bytes in a name"))
}

fn check_size(size: usize, most: usize, of: &str) -> Result {
    if size > most {
        return Err(error!(Limit, "a type has over {most} {of}"));
    }
    Ok(())
}
