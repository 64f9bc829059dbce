//! What a type says of the parts that data leaves out. Only a schema that was made from code knows.

use super::Field;
use super::decoder::Decoder;
use super::schema::{Node, NodeId, Record, Schema};
use super::value::Value;
use crate::error::Result;

impl Schema {
    /// Whether it can have any defaults.
    pub(super) fn has_code(&self) -> bool {
        !self.named.is_empty() || !self.built_in_defaults.is_empty()
    }

    /// The `Default` of the type as a whole, if it is derived state and has one.
    pub(crate) fn default_bytes(&self) -> Option<Vec<u8>> {
        self.past(self.root).default_of("")
    }

    /// The same for a type inside it, as data.
    pub(super) fn default_value(&self, id: NodeId) -> Result<Option<Value>> {
        self.past(id)
            .default_of("")
            .map(|bytes| self.read_part(id, &mut Decoder::new(&bytes)))
            .transpose()
    }

    /// For each field of a struct or of one variant: its `#[state(default = …)]`, or else what it
    /// is in the type's `Default`.
    pub(super) fn field_defaults(&self, id: NodeId, record: &Record) -> Result<Vec<Option<Value>>> {
        let past = self.past(id);
        let is_variant = matches!(self.node(id), Node::Enum { .. });
        let whole = match self.built_in_defaults.iter().find(|(own, _)| *own == id) {
            Some((_, default)) => Some(self.read_part(id, &mut Decoder::new(&default()))?),
            None => self.default_value(id)?,
        };
        // An enum's default says nothing of its other variants.
        let whole = if is_variant {
            whole.as_ref().and_then(|whole| whole.get(&record.name))
        } else {
            whole.as_ref()
        };

        let mut defaults = Vec::new();
        for (name, field) in &record.fields {
            let place = if is_variant { format!("{}.{name}", record.name) } else { name.clone() };
            defaults.push(match past.declared_default(&place) {
                Some(bytes) => Some(self.read_part(*field, &mut Decoder::new(&bytes))?),
                None => whole.and_then(|whole| record.field_of(whole, name)).cloned(),
            });
        }
        Ok(defaults)
    }

    /// The `Default` of any type, for a new field whose type the derive could not ask: one of a tuple,
    /// or one that is generic.
    pub(super) fn default_of_type(&self, id: NodeId) -> Option<Vec<u8>> {
        match self.node(id) {
            Node::Bool | Node::Option(_) => Some(false.to_bytes()),
            Node::Integer { bits, .. } => Some(vec![0; *bits as usize / 8]),
            Node::F32 => Some(0f32.to_bytes()),
            Node::Char => Some('\0'.to_bytes()),
            Node::F64 => Some(0f64.to_bytes()),
            Node::Text | Node::List(_) | Node::Set(_) | Node::Map(..) => Some(0u64.to_bytes()),
            _ => match self.built_in_defaults.iter().find(|(own, _)| *own == id) {
                Some((_, default)) => Some(default()),
                None => self.past(id).default_of(""),
            },
        }
    }

    /// Whether it is one of the engine's plain structs, such as a vector.
    pub(super) fn is_built_in(&self, id: NodeId) -> bool {
        self.built_in_defaults.iter().any(|(own, _)| *own == id)
    }
}

impl Record {
    /// One field of a value of this record. A newtype's value is that of its field.
    pub(super) fn field_of<'v>(&self, value: &'v Value, name: &str) -> Option<&'v Value> {
        if self.newtype().is_some() { Some(value) } else { value.get(name) }
    }
}
