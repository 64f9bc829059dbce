//! A value of a type that need not have a `Default`.

use super::{Node, NodeId, Past, Schema};

impl Schema {
    /// The bytes of the type's default. For a type with none, each part is its own default, or else zero
    /// or empty. There is no such value if an enum or a handle in it has no default.
    pub(crate) fn blank_value(&self) -> Option<Vec<u8>> {
        self.blank(self.root)
    }

    fn blank(&self, id: NodeId) -> Option<Vec<u8>> {
        let named = self.named.iter().find(|named| named.node == id);
        let past = named.map_or(Past::NONE, |named| named.past);
        if let Some(default) = past.default_of("") {
            return Some(default);
        }
        let zeros = |count: usize| Some(vec![0; count]);
        match self.node(id) {
            Node::Bool | Node::Option(_) => zeros(1),
            Node::Integer { bits, .. } => zeros(*bits as usize / 8),
            Node::F32 | Node::Char => zeros(4),
            Node::F64 | Node::Text | Node::List(_) | Node::Set(_) | Node::Map(..) => zeros(8),
            Node::Array(item, length) => Some(self.blank(*item)?.repeat(*length as usize)),
            Node::Struct(record) => {
                let mut bytes = Vec::new();
                for (name, field) in &record.fields {
                    bytes.extend(past.default_of(name).or_else(|| self.blank(*field))?);
                }
                Some(bytes)
            }
            Node::Enum { .. } | Node::Entity | Node::Packed | Node::Row { .. } => None,
        }
    }
}
