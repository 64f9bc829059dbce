//! A type's description as data, by which its bytes can be read without its code.

use std::any::TypeId;

use crate::{Field, State};

/// A type and every type inside it. Nodes refer to each other by index, so types may recurse.
#[derive(Clone, Debug)]
pub struct Schema {
    nodes: Vec<Node>,
    pub(super) root: NodeId,
    named: Vec<(TypeId, NodeId)>,
}

/// The place of a node in its schema.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(u32);

#[derive(State, Clone, Debug)]
pub enum Node {
    Bool,
    Integer { signed: bool, bits: u32 },
    F32,
    F64,
    Char,
    Text,
    Entity,
    Packed,
    Row { table: String },
    Option(NodeId),
    List(NodeId),
    Set(NodeId),
    Array(NodeId, u64),
    Map(NodeId, NodeId),
    Struct(Record),
    Enum { name: String, variants: Vec<Record> },
}

/// A struct, a tuple or a variant. Unnamed fields are named by their index.
#[derive(State, Clone, Debug)]
pub struct Record {
    pub(super) name: String,
    pub(super) fields: Vec<(String, NodeId)>,
}

impl Record {
    pub(super) fn is_tuple(&self) -> bool {
        self.fields.first().is_some_and(|(name, _)| name == "0")
    }

    /// The one field of a newtype, which reads and writes as that field alone.
    pub(super) fn newtype(&self) -> Option<NodeId> {
        match self.fields[..] {
            [(_, only)] if self.is_tuple() => Some(only),
            _ => None,
        }
    }
}

/// A record with these fields.
pub fn record(name: &str, fields: &[(&str, NodeId)]) -> Record {
    let fields = fields.iter().map(|&(name, node)| (name.to_owned(), node)).collect();
    Record { name: name.to_owned(), fields }
}

/// The stable name of any field type, such as `Vec<u32>`.
pub fn label<T: Field>() -> String {
    let mut builder = SchemaBuilder { names_only: true, ..SchemaBuilder::default() };
    let root = T::describe(&mut builder);
    Schema { nodes: builder.nodes, root, named: builder.named }.label(root)
}

impl Schema {
    pub(crate) fn of<T: Field>() -> Self {
        let mut builder = SchemaBuilder::default();
        let root = T::describe(&mut builder);
        Self { nodes: builder.nodes, root, named: builder.named }
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        self.nodes.encode(out);
        self.root.encode(out);
    }

    pub(super) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    /// The node, or what is inside it if it is a newtype.
    pub(super) fn unwrapped(&self, id: NodeId) -> &Node {
        match self.node(id) {
            node @ Node::Struct(record) => {
                record.newtype().map_or(node, |only| self.unwrapped(only))
            }
            node => node,
        }
    }

    /// Every struct and enum in it that has a stable name.
    pub(crate) fn named(&self) -> impl Iterator<Item = (TypeId, String)> {
        self.named.iter().map(|&(type_id, node)| (type_id, self.label(node)))
    }

    pub(super) fn label(&self, id: NodeId) -> String {
        match self.node(id) {
            Node::Bool => "bool".into(),
            Node::Integer { signed, bits } => format!("{}{bits}", if *signed { 'i' } else { 'u' }),
            Node::F32 => "f32".into(),
            Node::F64 => "f64".into(),
            Node::Char => "char".into(),
            Node::Text => "String".into(),
            Node::Entity => "Entity".into(),
            Node::Packed => "Packed".into(),
            Node::Row { table } => format!("Row<{table}>"),
            Node::Option(inner) => format!("Option<{}>", self.label(*inner)),
            Node::List(item) => format!("Vec<{}>", self.label(*item)),
            Node::Set(item) => format!("BTreeSet<{}>", self.label(*item)),
            Node::Array(item, length) => format!("[{}; {length}]", self.label(*item)),
            Node::Map(k, v) => format!("BTreeMap<{}, {}>", self.label(*k), self.label(*v)),
            Node::Struct(Record { name, fields }) if name.is_empty() => {
                let labels: Vec<_> = fields.iter().map(|(_, field)| self.label(*field)).collect();
                format!("({})", labels.join(", "))
            }
            Node::Struct(Record { name, .. }) | Node::Enum { name, .. } => name.clone(),
        }
    }
}

/// A schema in the making.
#[derive(Default)]
pub struct SchemaBuilder {
    nodes: Vec<Node>,
    named: Vec<(TypeId, NodeId)>,
    /// Stop at named types. Naming a generic type describes its arguments, and must not go on
    /// into fields that lead back to it.
    names_only: bool,
}

impl SchemaBuilder {
    pub(crate) fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Describes a struct, once however often it is met.
    pub fn structure<T: State>(&mut self, describe: impl FnOnce(&mut Self) -> Record) -> NodeId {
        self.once::<T>(|schema| Node::Struct(Record { name: T::name(), ..describe(schema) }))
    }

    /// Describes an enum, once however often it is met.
    pub fn enumeration<T: State>(
        &mut self,
        describe: impl FnOnce(&mut Self) -> Vec<Record>,
    ) -> NodeId {
        self.once::<T>(|schema| Node::Enum { name: T::name(), variants: describe(schema) })
    }

    fn once<T: State>(&mut self, describe: impl FnOnce(&mut Self) -> Node) -> NodeId {
        if let Some(&(_, id)) = self.named.iter().find(|(known, _)| *known == TypeId::of::<T>()) {
            return id;
        }
        let id = self.add(Node::Struct(record(&T::name(), &[])));
        self.named.push((TypeId::of::<T>(), id));
        if !self.names_only {
            self.nodes[id.0 as usize] = describe(self);
        }
        id
    }
}
