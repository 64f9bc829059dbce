//! Carrying a value from one form of its type to another, matching its parts by name.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Field;
use super::decoder::{Decoder, MAX_NODE_DEPTH, too_deep};
use super::packed::{Packed, TypeKey};
use super::past::Past;
use super::schema::{Messages, Node, NodeId, Record, Schema};
use super::walk::variant;
use crate::error::{Error, Result, error};

/// What a conversion has to ask of the world that a value is going to.
pub trait Target {
    /// Whether the game has said to drop the field of this name, such as `Stats.mana`.
    fn discards(&self, field: &str) -> bool;
    /// Whether a row that the value's table had is still there.
    fn check_row(&self, _table: &str, _row: &str) -> Result {
        Ok(())
    }
    /// What becomes of a packed value of this type.
    fn messenger(&self, _key: TypeKey) -> Result<Messenger<'_>> {
        Ok(Messenger::Keep)
    }
    /// A type that is to go through the game's code, wherever it is.
    fn replacement(&self) -> Option<&Replacement<'_>> {
        None
    }
}

pub enum Messenger<'a> {
    Keep,
    Convert(&'a Schema, &'a Schema),
    /// It goes, and takes with it the item of the nearest list or map.
    Drop,
}

pub struct Replacement<'a> {
    /// The name that the type goes by in the data, and the form in which `replace` reads it.
    pub name: String,
    pub schema: Schema,
    pub target: &'a dyn Target,
    pub replace: &'a dyn Fn(&[u8]) -> Result<Vec<u8>>,
}

/// Where each field of a new record comes from.
enum Source {
    Old(usize),
    Default(Vec<u8>),
}

/// Converts any number of values, which a [`Walk`](super::Walk) has checked.
pub struct Conversion<'a> {
    from: &'a Schema,
    to: &'a Schema,
    target: &'a dyn Target,
    replaced: Vec<NodeId>,
    /// By old node, old variant and new node.
    plans: BTreeMap<(NodeId, usize, NodeId), Rc<[Source]>>,
    /// Each old variant's new place, by old node and new node.
    tags: BTreeMap<[NodeId; 2], Vec<Option<usize>>>,
    out: Vec<u8>,
    depth: u32,
    has_dropped: bool,
}

impl<'a> Conversion<'a> {
    pub fn new(from: &'a Schema, to: &'a Schema, target: &'a dyn Target) -> Self {
        let replaced = target.replacement().map_or(Vec::new(), |old| from.nodes_named(&old.name));
        let (plans, tags, out) = Default::default();
        Self { from, to, target, replaced, plans, tags, out, depth: 0, has_dropped: false }
    }

    pub fn convert(&mut self, bytes: &[u8]) -> Result<&[u8]> {
        self.out.clear();
        self.node(self.from.root, self.to.root, &mut Decoder::new(bytes))?;
        match self.has_dropped {
            true => {
                Err(error!(Data, "it holds a value of a discarded type, and cannot do without it"))
            }
            false => Ok(&self.out),
        }
    }

    /// A conversion within this one.
    fn inner(
        &mut self,
        mut inner: Conversion<'_>,
        from: NodeId,
        input: &mut Decoder<'_>,
    ) -> Result<Vec<u8>> {
        inner.depth = self.depth;
        inner.node(from, inner.to.root, input)?;
        self.has_dropped |= inner.has_dropped;
        Ok(inner.out)
    }

    fn node(&mut self, from: NodeId, to: NodeId, input: &mut Decoder<'_>) -> Result {
        if self.depth == MAX_NODE_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        match self.target.replacement().filter(|_| self.replaced.contains(&from)) {
            Some(Replacement { schema, target, replace, .. }) => {
                let old = self.inner(Conversion::new(self.from, schema, *target), from, input)?;
                self.out.extend(replace(&old)?);
            }
            None => self.content(from, to, input)?,
        }
        self.depth -= 1;
        Ok(())
    }

    fn content(&mut self, from: NodeId, to: NodeId, input: &mut Decoder<'_>) -> Result {
        use Node::*;
        let (old, new) = (self.from, self.to);
        match (old.node(from), new.node(to)) {
            (Packed, Packed) => self.packed(&Field::decode(input)?),
            (Row { table }, Row { .. }) => {
                let row = String::decode(input)?;
                row.encode(&mut self.out);
                self.target.check_row(table, &row)
            }
            (a @ (Bool | Integer { .. } | F32 | F64 | Char | Text | Entity), b) if a == b => {
                old.next(from, input).map(|bytes| self.out.extend_from_slice(bytes))
            }
            (Integer { .. } | F32 | F64, Integer { .. } | F32 | F64)
            | (Char | Text | Row { .. }, Char | Text | Row { .. }) => {
                let value = old.read_part(from, input)?;
                new.write_part(to, &value, &Messages::new()).map(|bytes| self.out.extend(bytes))
            }
            (&Option(from), &Option(to)) => {
                let is_some = bool::decode(input)?;
                is_some.encode(&mut self.out);
                if is_some { self.node(from, to, input) } else { Ok(()) }
            }
            (&(List(item) | Set(item)), &(List(into) | Set(into))) => {
                self.items(&[(item, into)], input.length(true)? as u64, input)
            }
            (&Array(item, length), &(List(into) | Set(into))) => {
                self.items(&[(item, into)], length, input)
            }
            (&Array(item, length), &Array(into, same)) if length == same => (0..length)
                .try_for_each(|index| self.node(item, into, input).map_err(|e| e.under(index))),
            (&Map(key, value), &Map(new_key, new_value)) => {
                self.items(&[(key, new_key), (value, new_value)], input.length(true)? as u64, input)
            }
            (Enum { name, variants }, Enum { variants: known, .. }) => {
                let (tag, chosen) = variant(name, variants, input)?;
                let Some(new_tag) = self.tags([from, to], variants, known)[tag] else {
                    return Err(homeless(
                        &format!("the variant `{name}::{}`", chosen.name),
                        "convert it in a migration",
                    ));
                };
                (new_tag as u16).encode(&mut self.out);
                self.record((from, tag, to), chosen, &known[new_tag], input)
                    .map_err(|e| e.under(&chosen.name))
            }
            (Struct(a), Struct(b)) if self.is_same_record(a, b, to) => {
                self.record((from, 0, to), a, b, input)
            }
            (a, b) => match (newtype(a), newtype(b), b) {
                (wrapped, _, &Option(inside))
                    if wrapped.is_none() || a.name() == new.node(inside).name() =>
                {
                    true.encode(&mut self.out);
                    self.node(from, inside, input)
                }
                (Some(inside), ..) => self.node(inside, to, input),
                (_, Some(inside), _) => self.node(from, inside, input),
                _ => {
                    let (a, b) = (old.label(from), new.label(to));
                    Err(error!(
                        Data,
                        "a `{a}` cannot become a `{b}` by itself; convert it in a migration"
                    ))
                }
            },
        }
    }

    fn tags(&mut self, nodes: [NodeId; 2], old: &[Record], new: &[Record]) -> &[Option<usize>] {
        let past = self.to.past(nodes[1]);
        self.tags.entry(nodes).or_insert_with(|| {
            let places =
                matching(old.iter().map(|v| &v.name), new.iter().map(|v| &v.name), past, "");
            (0..old.len()).map(|tag| places.iter().position(|old| *old == Some(tag))).collect()
        })
    }

    fn packed(&mut self, packed: &Packed) -> Result {
        match self.target.messenger(packed.key())? {
            Messenger::Keep => packed.encode(&mut self.out),
            Messenger::Drop => self.has_dropped = true,
            Messenger::Convert(from, to) => {
                let (conversion, input) =
                    (Conversion::new(from, to, self.target), &mut Decoder::new(packed.bytes()));
                let bytes =
                    self.inner(conversion, from.root, input).map_err(|e| e.under(from.name()))?;
                Packed::from_parts(TypeKey::of_name(&to.name()), &bytes).encode(&mut self.out);
            }
        }
        Ok(())
    }

    /// A list, of which each item has these parts.
    fn items(&mut self, parts: &[(NodeId, NodeId)], count: u64, input: &mut Decoder<'_>) -> Result {
        let (start, had_dropped, mut kept) =
            (self.out.len(), std::mem::take(&mut self.has_dropped), 0u64);
        kept.encode(&mut self.out);
        for index in 0..count {
            let before = self.out.len();
            for &(from, to) in parts {
                self.node(from, to, input).map_err(|error| error.under(index))?;
            }
            match std::mem::take(&mut self.has_dropped) {
                true => self.out.truncate(before),
                false => kept += 1,
            }
        }
        self.out[start..][..8].copy_from_slice(&kept.to_le_bytes());
        self.has_dropped = had_dropped;
        Ok(())
    }

    /// Whether two structs go field by field, and not by one being wrapped around the other.
    fn is_same_record(&self, old: &Record, new: &Record, to: NodeId) -> bool {
        let shares_a_field =
            || matching(old.names(), new.names(), self.to.past(to), "").iter().any(Option::is_some);
        match (old.newtype(), new.newtype()) {
            (Some(_), Some(_)) | (None, None) => true,
            _ => {
                old.fields.is_empty()
                    || new.fields.is_empty()
                    || (self.is_namesake(old, new, to) && shares_a_field())
            }
        }
    }

    fn is_namesake(&self, old: &Record, new: &Record, to: NodeId) -> bool {
        old.name == new.name || self.to.past(to).names_of("").any(|former| former == old.name)
    }

    fn record(
        &mut self,
        key: (NodeId, usize, NodeId),
        old: &Record,
        new: &Record,
        input: &mut Decoder<'_>,
    ) -> Result {
        let plan = match self.plans.get(&key) {
            Some(plan) => plan.clone(),
            None => {
                self.plan(key, old, new).inspect(|plan| _ = self.plans.insert(key, plan.clone()))?
            }
        };
        let values = old.fields.iter().map(|&(_, field)| self.from.next(field, input));
        let values = values.collect::<Result<smallvec::SmallVec<[_; 8]>>>()?;
        for (source, &(_, to)) in plan.iter().zip(&new.fields) {
            match source {
                Source::Default(bytes) => self.out.extend_from_slice(bytes),
                &Source::Old(index) => {
                    let (name, from) = &old.fields[index];
                    let outcome = self.node(*from, to, &mut Decoder::new(values[index]));
                    outcome.map_err(|e| if old.newtype().is_some() { e } else { e.under(name) })?;
                }
            }
        }
        Ok(())
    }

    fn plan(
        &self,
        (from, _, to): (NodeId, usize, NodeId),
        old: &Record,
        new: &Record,
    ) -> Result<Rc<[Source]>> {
        let is_variant = matches!(self.to.node(to), Node::Enum { .. });
        let prefix =
            |record: &Record| if is_variant { format!("{}.", record.name) } else { String::new() };
        let (past, new_prefix) = (self.to.past(to), prefix(new));
        let sources = matching(old.names(), new.names(), past, &new_prefix);
        for (_, name) in
            old.names().enumerate().filter(|(index, _)| !sources.contains(&Some(*index)))
        {
            // A type that has been renamed may be spoken of by either name.
            let [then, now] =
                [(self.from.label(from), prefix(old)), (self.to.label(to), prefix(new))]
                    .map(|(owner, prefix)| format!("{owner}.{prefix}{name}"));
            if !self.target.discards(&then) && !self.target.discards(&now) {
                let remedy =
                    format!("move it in a migration, or add `.discard({now:?})` to the rules");
                return Err(homeless(&format!("the field `{then}`"), &remedy));
            }
        }
        let mut plan = Vec::new();
        for ((name, field), old) in new.fields.iter().zip(sources) {
            if let Some(old) = old {
                plan.push(Source::Old(old));
                continue;
            }
            let place = format!("{new_prefix}{name}");
            let default = match past.default_of(&place) {
                // Only the game knows which plane a `Vec2` that has become a `Vec3` lay in.
                None if !self.to.is_built_in(to) => self.to.default_of_type(*field),
                default => default,
            };
            let Some(default) = default else {
                let owner = self.to.label(to);
                let remedy = "give it one with `#[state(default = …)]`";
                return Err(error!(
                    Data,
                    "the new field `{owner}.{place}` has no default; {remedy}"
                ));
            };
            plan.push(Source::Default(default));
        }
        Ok(plan.into())
    }
}

impl Record {
    fn names(&self) -> impl Iterator<Item = &String> + Clone {
        self.fields.iter().map(|(name, _)| name)
    }
}

fn newtype(node: &Node) -> Option<NodeId> {
    if let Node::Struct(record) = node { record.newtype() } else { None }
}

/// For each new name, the place of the old one that it stands for. A part that was renamed has the
/// first claim on its former name, so that a new part can take that name over.
fn matching<'n>(
    old: impl Iterator<Item = &'n String> + Clone,
    new: impl Iterator<Item = &'n String> + Clone,
    past: Past,
    prefix: &str,
) -> Vec<Option<usize>> {
    let place = |name: &str| old.clone().position(|old| old == name);
    let renamed = |name: &String| match place(name) {
        Some(_) => None,
        None => past.names_of(&format!("{prefix}{name}")).find_map(place),
    };
    let claims: Vec<_> = new.clone().map(renamed).collect();
    let unclaimed = |name: &String| place(name).filter(|place| !claims.contains(&Some(*place)));
    new.zip(&claims).map(|(name, claim)| claim.or_else(|| unclaimed(name))).collect()
}

/// The error for stored data that the rules have no place for.
#[cold]
pub fn homeless(what: &str, remedy: &str) -> Error {
    error!(
        Unregistered,
        "{what} has nowhere to go. If it was renamed, give its old name with `was = \"…\"`; or else {remedy}"
    )
}
