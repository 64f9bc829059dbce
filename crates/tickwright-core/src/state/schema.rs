//! A type's description as data, by which its bytes can be read without its code.

use std::any::TypeId;
use std::collections::BTreeMap;

use super::packed::TypeKey;
use super::past::{Past, respell};
use super::{Field, State};

/// The types that a [`Packed`](super::Packed) may be of.
pub type Messages = BTreeMap<TypeKey, Schema>;

/// A type and every type inside it. Nodes refer to each other by index, so types may recurse.
#[derive(Clone, Debug)]
pub struct Schema {
    pub(super) nodes: Vec<Node>,
    pub(crate) root: NodeId,
    /// What only the code knows. A schema that was read from bytes has none of it.
    pub(super) named: Vec<Named>,
    pub(super) built_in_defaults: Vec<BuiltInDefault>,
}

/// A struct that is a field but not state, such as a vector, and what encodes its default.
pub(super) type BuiltInDefault = (NodeId, fn() -> Vec<u8>);

/// A struct or an enum that is state.
#[derive(Clone, Debug)]
pub(super) struct Named {
    type_id: TypeId,
    pub node: NodeId,
    pub past: Past,
    pub precisions: &'static [(&'static str, f64)],
    pub adapted: &'static [&'static str],
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root && self.nodes == other.nodes
    }
}

/// The place of a node in its schema.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeId(pub(super) u32);

#[derive(State, Clone, Debug, PartialEq)]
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

impl Node {
    /// The nodes that it refers to.
    pub(super) fn parts(&mut self) -> Vec<&mut NodeId> {
        fn fields(record: &mut Record) -> impl Iterator<Item = &mut NodeId> {
            record.fields.iter_mut().map(|(_, field)| field)
        }
        match self {
            Self::Option(part) | Self::List(part) | Self::Set(part) | Self::Array(part, _) => {
                vec![part]
            }
            Self::Map(key, value) => vec![key, value],
            Self::Struct(record) => fields(record).collect(),
            Self::Enum { variants, .. } => variants.iter_mut().flat_map(fields).collect(),
            _ => Vec::new(),
        }
    }

    /// A struct's or an enum's. A tuple has none.
    pub(super) fn name(&self) -> Option<&str> {
        match self {
            Self::Struct(Record { name, .. }) | Self::Enum { name, .. } if !name.is_empty() => {
                Some(name)
            }
            _ => None,
        }
    }
}

/// A struct, a tuple or a variant. Unnamed fields are named by their index.
#[derive(State, Clone, Debug, PartialEq)]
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
    builder.finish(root).label(root)
}

impl Schema {
    pub(crate) fn of<T: Field>() -> Self {
        let mut builder = SchemaBuilder::default();
        let root = T::describe(&mut builder);
        builder.finish(root)
    }

    pub(super) fn without_code(nodes: Vec<Node>, root: NodeId) -> Self {
        Self { nodes, root, named: Vec::new(), built_in_defaults: Vec::new() }
    }

    pub(super) fn past(&self, id: NodeId) -> Past {
        self.named.iter().find(|named| named.node == id).map_or(Past::NONE, |named| named.past)
    }

    /// The stable name of the type.
    pub(crate) fn name(&self) -> String {
        self.label(self.root)
    }

    /// Whether it has a part whose meaning lies outside it: in another schema, or in a table.
    pub(crate) fn refers_outside(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Packed | Node::Row { .. }))
    }

    /// The names of the structs, enums and tables in it.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Row { table } => Some(&**table),
            _ => node.name(),
        })
    }

    /// Each former name of a type in it, with that type's name now. Neither has generic arguments.
    pub(crate) fn renames(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.named.iter().flat_map(|Named { node, past, .. }| {
            let name = self.node(*node).name().unwrap_or_default();
            past.names_of("").map(|former| (former, name.split('<').next().unwrap_or(name)))
        })
    }

    /// The schema with `new` in place of every type that is named `old`, if it has any.
    pub(crate) fn replacing(&self, old: &str, new: &Self) -> Option<Self> {
        let replaced = self.nodes_named(old);
        if replaced.is_empty() {
            return None;
        }
        // The new nodes go first, since a node that has no name must come before those that use it.
        let moved = |id: NodeId| match replaced.contains(&id) {
            true => new.root,
            false => NodeId(id.0 + new.nodes.len() as u32),
        };
        let mut nodes = self.nodes.clone();
        nodes.iter_mut().flat_map(Node::parts).for_each(|part| *part = moved(*part));
        for node in &mut nodes {
            if let Node::Struct(Record { name, .. }) | Node::Enum { name, .. } = node {
                *name = respell(name, old, &new.name());
            }
        }
        let nodes = [new.nodes.clone(), nodes].concat();
        Some(Self::without_code(nodes, moved(self.root)))
    }

    /// The nodes that the root leads to, numbered as they are met. Two schemas of one type have the
    /// same, whatever has been replaced in them.
    pub(crate) fn pruned(&self) -> Vec<Node> {
        let (mut order, mut nodes) = (vec![self.root], Vec::new());
        while let Some(id) = order.get(nodes.len()) {
            let mut node = self.node(*id).clone();
            for part in node.parts() {
                let known = order.iter().position(|known| known == part);
                let place = known.unwrap_or_else(|| (order.len(), order.push(*part)).0);
                *part = NodeId(place as u32);
            }
            nodes.push(node);
        }
        nodes
    }

    pub(super) fn nodes_named(&self, name: &str) -> Vec<NodeId> {
        (0..self.nodes.len() as u32).map(NodeId).filter(|id| self.label(*id) == name).collect()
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
        self.named.iter().map(|named| (named.type_id, self.label(named.node)))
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
    named: Vec<Named>,
    built_in_defaults: Vec<BuiltInDefault>,
    /// Stop at named types. Naming a generic type describes its arguments, and must not go on
    /// into fields that lead back to it.
    names_only: bool,
}

impl SchemaBuilder {
    pub(crate) fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Adds a struct that is not derived, with its default.
    pub(super) fn add_built_in<T: Field + Default>(&mut self, record: Record) -> NodeId {
        let id = self.add(Node::Struct(record));
        self.built_in_defaults.push((id, || T::default().to_bytes()));
        id
    }

    fn finish(self, root: NodeId) -> Schema {
        let Self { nodes, named, built_in_defaults, .. } = self;
        Schema { nodes, root, named, built_in_defaults }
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
        let type_id = TypeId::of::<T>();
        if let Some(known) = self.named.iter().find(|known| known.type_id == type_id) {
            return known.node;
        }
        let id = self.add(Node::Struct(record(&T::name(), &[])));
        self.named.push(Named {
            type_id,
            node: id,
            past: T::PAST,
            precisions: T::PRECISIONS,
            adapted: T::ADAPTED,
        });
        if !self.names_only {
            self.nodes[id.0 as usize] = describe(self);
        }
        id
    }
}
