//! Finding the floats that have a stated precision in a value's canonical bytes.
//!
//! A precision is stated of a *subject*: a type, as in `Velocity`, or one of its fields, as in
//! `Shot.position`. It holds for every float inside that, unless something further in has its own.
//! Nothing is rounded in a map's key or a set's item, which could then be out of order, or behind an
//! adapter, which could refuse the result. Precisions are no part of a stored schema, so they reach no hash, save or fingerprint.

use std::collections::{BTreeMap, BTreeSet};

use super::Field;
use super::decoder::{Decoder, MAX_NODE_DEPTH, too_deep};
use super::packed::Packed;
use super::schema::{Node, NodeId, Record, Schema};
use super::walk::variant;
use crate::error::{Result, error};

/// Precisions, by subject. A subject's *number* is its position here.
pub type Precisions = BTreeMap<String, f64>;

/// A float that has a precision.
#[derive(Clone, Copy)]
pub struct FoundFloat {
    /// From the start of the value.
    pub offset: usize,
    pub subject: u16,
    pub is_f64: bool,
    /// It and the next three are a quaternion.
    pub begins_rotation: bool,
}

/// What a precision could be stated of.
struct Subject {
    name: String,
    /// The type, or the one that has the field.
    node: NodeId,
    /// The field's number, counting on through an enum's variants.
    field: Option<usize>,
    content: NodeId,
    /// From `#[state(precision = …)]`.
    declared: Option<f64>,
    is_adapted: bool,
}

/// What is known of the floats within some part of a value.
#[derive(Clone, Copy)]
enum Within {
    /// Nothing around it has a precision.
    Unstated,
    /// The innermost subject around it that has one.
    Subject(u16),
    /// They stay exact, whatever is stated further in.
    Exact,
}

impl Within {
    /// Goes into something that may have a precision of its own.
    fn enter(self, subject: Option<&u16>) -> Self {
        match (self, subject) {
            (Self::Exact, _) | (_, None) => self,
            (_, Some(subject)) => Self::Subject(*subject),
        }
    }
}

impl Schema {
    fn subjects(&self) -> Vec<Subject> {
        let mut subjects = Vec::new();
        for named in &self.named {
            let node = named.node;
            let name = self.label(node);
            for (index, (place, content)) in self.fields_of(node).into_iter().enumerate() {
                let declared = named.precisions.iter().find(|(own, _)| *own == place);
                subjects.push(Subject {
                    name: format!("{name}.{place}"),
                    node,
                    field: Some(index),
                    content,
                    declared: declared.map(|(_, precision)| *precision),
                    is_adapted: named.adapted.contains(&&*place),
                });
            }
            subjects.push(Subject {
                name,
                node,
                field: None,
                content: node,
                declared: None,
                is_adapted: false,
            });
        }
        subjects
    }

    /// Each is named `field`, or in an enum `Variant.field`.
    fn fields_of(&self, node: NodeId) -> Vec<(String, NodeId)> {
        let mut fields = Vec::new();
        match self.node(node) {
            Node::Struct(record) => fields.clone_from(&record.fields),
            Node::Enum { variants, .. } => {
                for variant in variants {
                    for (name, content) in &variant.fields {
                        fields.push((format!("{}.{name}", variant.name), *content));
                    }
                }
            }
            _ => {}
        }
        fields
    }

    /// Adds the precisions that are stated of anything in it, by `stated` or else by an attribute.
    pub(crate) fn list_precisions(&self, stated: &Precisions, list: &mut Precisions) -> Result {
        for Subject { name, content, declared, .. } in self.subjects() {
            let Some(precision) = stated.get(&name).copied().or(declared) else { continue };
            if !(precision.is_finite() && precision > 0.0) {
                return Err(error!(
                    Rules,
                    "the precision of `{name}` must be finite and above zero, not {precision}"
                ));
            }
            if !self.has_a_float(content) {
                return Err(error!(
                    Rules,
                    "`{name}` has a precision, but no float. Whole numbers are always sent exactly"
                ));
            }
            list.insert(name, precision);
        }
        Ok(())
    }

    fn has_a_float(&self, root: NodeId) -> bool {
        let part = Self::without_code(self.nodes.clone(), root);
        part.pruned().iter().any(|node| matches!(node, Node::F32 | Node::F64))
    }
}

/// Finds the floats with a precision in the values of one type.
#[derive(Clone)]
pub struct FloatFinder {
    schema: Schema,
    /// The numbers of the subjects that have a precision, by [`Subject::node`] and [`Subject::field`].
    subjects: BTreeMap<(NodeId, Option<usize>), u16>,
    /// The fields that have an adapter, in the same way.
    adapted: BTreeSet<(NodeId, Option<usize>)>,
}

impl FloatFinder {
    /// There is none if nothing in the type has a precision.
    pub fn new(schema: &Schema, precisions: &Precisions) -> Option<Self> {
        let mut subjects = BTreeMap::new();
        let mut adapted = BTreeSet::new();
        for subject in schema.subjects() {
            if subject.is_adapted {
                adapted.insert((subject.node, subject.field));
            }
            if let Some(number) = precisions.keys().position(|name| *name == subject.name) {
                subjects.insert((subject.node, subject.field), number as u16);
            }
        }
        (!subjects.is_empty()).then(|| Self { schema: schema.clone(), subjects, adapted })
    }

    /// Goes over so many values, which lie end to end. The bytes may be anything: the search stops
    /// where they make no sense. What it finds never depends on the floats' own bytes.
    pub fn find(&self, bytes: &[u8], count: u64, found: &mut dyn FnMut(FoundFloat)) {
        /// A list of values that take no bytes could keep it going for long.
        const STEPS_PER_BYTE: usize = 16;
        let mut search = Search {
            finder: self,
            input: Decoder::new(bytes),
            length: bytes.len(),
            steps_left: bytes.len().saturating_mul(STEPS_PER_BYTE),
            found,
        };
        _ = search.items(self.schema.root, count, Within::Unstated, 0);
    }
}

struct Search<'a> {
    finder: &'a FloatFinder,
    input: Decoder<'a>,
    length: usize,
    steps_left: usize,
    found: &'a mut dyn FnMut(FoundFloat),
}

impl Search<'_> {
    fn node(&mut self, id: NodeId, within: Within, depth: u32) -> Result {
        if depth == MAX_NODE_DEPTH || self.steps_left == 0 {
            return Err(too_deep());
        }
        self.steps_left -= 1;
        let depth = depth + 1;
        match *self.finder.schema.node(id) {
            Node::F32 => self.floats(within, false, 1),
            Node::F64 => self.floats(within, true, 1),
            Node::Struct(ref record) if self.is_built_in(id, "Quat") => {
                self.floats(within, false, record.fields.len())
            }
            Node::Struct(ref record) if self.is_built_in(id, "DQuat") => {
                self.floats(within, true, record.fields.len())
            }
            Node::Struct(ref record) => self.fields(id, record, 0, within, depth),
            Node::Enum { ref name, ref variants } => {
                let (tag, record) = variant(name, variants, &mut self.input)?;
                let first = variants[..tag].iter().map(|earlier| earlier.fields.len()).sum();
                self.fields(id, record, first, within, depth)
            }
            Node::Option(inner) => {
                let count = bool::decode(&mut self.input)?.into();
                self.items(inner, count, within, depth)
            }
            Node::List(item) => {
                let count = self.input.length(true)? as u64;
                self.items(item, count, within, depth)
            }
            Node::Array(item, count) => self.items(item, count, within, depth),
            Node::Map(key, value) => (0..self.input.length(true)?).try_for_each(|_| {
                self.node(key, Within::Exact, depth)?;
                self.node(value, within, depth)
            }),
            Node::Set(item) => {
                let count = self.input.length(true)? as u64;
                self.items(item, count, Within::Exact, depth)
            }
            Node::Bool => self.input.take(1).map(drop),
            Node::Char => self.input.take(4).map(drop),
            Node::Integer { bits, .. } => self.input.take(bits as usize / 8).map(drop),
            Node::Entity => self.input.take(8).map(drop),
            Node::Text | Node::Row { .. } => self.input.bytes().map(drop),
            Node::Packed => Packed::decode(&mut self.input).map(drop),
        }
    }

    /// A game may have a type of its own with such a name.
    fn is_built_in(&self, id: NodeId, name: &str) -> bool {
        let schema = &self.finder.schema;
        schema.node(id).name() == Some(name)
            && schema.built_in_defaults.iter().any(|(node, _)| *node == id)
    }

    fn items(&mut self, item: NodeId, count: u64, within: Within, depth: u32) -> Result {
        (0..count).try_for_each(|_| self.node(item, within, depth))
    }

    fn fields(
        &mut self,
        id: NodeId,
        record: &Record,
        first_field: usize,
        within: Within,
        depth: u32,
    ) -> Result {
        let FloatFinder { subjects, adapted, .. } = self.finder;
        let in_type = within.enter(subjects.get(&(id, None)));
        for (index, (_, content)) in (first_field..).zip(&record.fields) {
            let field = (id, Some(index));
            let in_field = if adapted.contains(&field) {
                Within::Exact
            } else {
                in_type.enter(subjects.get(&field))
            };
            self.node(*content, in_field, depth)?;
        }
        Ok(())
    }

    /// One float, or the four of a quaternion, which are found together or not at all.
    fn floats(&mut self, within: Within, is_f64: bool, count: usize) -> Result {
        let width = if is_f64 { 8 } else { 4 };
        let start = self.length - self.input.bytes_left();
        self.input.take(count * width)?;
        let Within::Subject(subject) = within else { return Ok(()) };
        for index in 0..count {
            let begins_rotation = count == 4 && index == 0;
            let offset = start + index * width;
            (self.found)(FoundFloat { offset, subject, is_f64, begins_rotation });
        }
        Ok(())
    }
}
