//! How a relation is stored: each subject's pairs are its value in a column, and the column's
//! index finds the subjects of an object.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use smallvec::{SmallVec, smallvec};

use super::kind::Kind;
use super::relation::{Edge, PairMarks, Relation};
use super::role::Role;
use crate::entity::Entity;
use crate::error::{Result, error};
use crate::state::{Decoder, Field, NodeId, SchemaBuilder, State, Visitor};
use crate::store::{AnyValues, ColumnId, Store, Values};

/// One link of a relation, seen from its subject: the object, and the link's data.
///
/// It is `Pair<R>` in a bundle or a filter, and `Pair<&R>` or `Pair<&mut R>` in a query's data.
/// It dereferences to the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair<D> {
    /// The entity at the other end. Changing it here does not move the pair.
    pub object: Entity,
    /// The data, whose type is the relation.
    pub data: D,
}

impl<R: State> Pair<R> {
    /// A pair for a bundle. It reads as a sentence: `Pair::new(ChildOf, parent)`.
    pub fn new(data: R, object: Entity) -> Self {
        Self { object, data }
    }
}

impl<D: Deref> Deref for Pair<D> {
    type Target = D::Target;
    fn deref(&self) -> &D::Target {
        &self.data
    }
}

impl<D: DerefMut> DerefMut for Pair<D> {
    fn deref_mut(&mut self) -> &mut D::Target {
        &mut self.data
    }
}

/// One subject's pairs, in order of object. It is never empty, and one pair needs no allocation.
pub struct PairsOf<R>(pub(crate) SmallVec<[(Entity, R); 1]>);

impl<R: Clone> Clone for PairsOf<R> {
    #[inline]
    fn clone(&self) -> Self {
        match &self.0[..] {
            [only] => Self(SmallVec::from_buf([only.clone()])),
            _ => Self(self.0.clone()),
        }
    }
}

impl<R: Field> PairsOf<R> {
    pub(crate) fn column() -> Box<dyn AnyValues> {
        Box::new(Values::<Self>::by_entity(Some(|pairs, index| {
            for (object, _) in &pairs.0 {
                index(object.0);
            }
        })))
    }

    #[inline]
    pub(crate) fn position(&self, object: Entity) -> Result<usize, usize> {
        self.0.binary_search_by_key(&object, |(object, _)| *object)
    }

    pub(crate) fn get(&self, object: Entity) -> Option<&R> {
        self.position(object).ok().map(|at| &self.0[at].1)
    }
}

impl<R: Field> Field for PairsOf<R> {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        Vec::<(Entity, R)>::describe(schema)
    }
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        (self.0.len() as u64).encode(out);
        for pair in &self.0 {
            pair.encode(out);
        }
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        let pairs = (0..input.length(false)?).map(|_| Field::decode(input));
        let pairs: SmallVec<[(Entity, R); 1]> = pairs.collect::<Result<_>>()?;
        if pairs.is_empty() || !pairs.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(error!(Data, "a subject's pairs are missing or out of order"));
        }
        Ok(Self(pairs))
    }
    #[inline]
    fn same(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(|(a, b)| a.same(b))
    }
    fn visit(&mut self, visitor: &mut dyn Visitor) {
        for pair in &mut self.0 {
            pair.visit(visitor);
        }
        // The visitor may have replaced the objects.
        self.0.sort_by_key(|(object, _)| *object);
    }
}

/// Adds a pair, or replaces its data.
pub fn link<R: Field>(
    store: &mut Store,
    column: ColumnId,
    subject: Entity,
    data: R,
    object: Entity,
) {
    let mut pairs = store.column_mut::<PairsOf<R>>(column);
    if !pairs.shape.contains(subject.0) {
        return pairs.insert(subject.0, PairsOf(smallvec![(object, data)]));
    }
    pairs.shape.set_indexed(object.0, subject.0, true);
    let pairs = pairs.get_mut(subject.0).expect("the subject has pairs");
    match pairs.position(object) {
        Ok(at) => pairs.0[at].1 = data,
        Err(at) => pairs.0.insert(at, (object, data)),
    }
}

/// The pairs of the relation `R`, by subject.
pub struct AsRelation<R>(PhantomData<R>);

impl<R: State> Kind for AsRelation<R> {
    type Stored = PairsOf<R>;
    type Named = R;
    const ROLE: Role = Role::Relation;
    const REGISTER: [&'static str; 2] = [".relation::<", ">()"];
    const RELATION: Option<&'static dyn Relation> = Some(&RelationOf::<R>(PhantomData));

    fn empty_column() -> Box<dyn AnyValues> {
        PairsOf::<R>::column()
    }
}

struct RelationOf<R>(PhantomData<fn() -> R>);

impl<R: State> Relation for RelationOf<R> {
    fn is_hierarchy(&self) -> bool {
        R::HIERARCHY
    }

    fn parent(&self, store: &Store, column: ColumnId, subject: Entity) -> Option<Entity> {
        store.column::<PairsOf<R>>(column).get(subject.0).map(|pairs| pairs.0[0].0)
    }

    fn kind_id(&self) -> TypeId {
        TypeId::of::<AsRelation<R>>()
    }

    fn link(
        &self,
        store: &mut Store,
        column: ColumnId,
        [subject, object]: [Entity; 2],
        input: &mut Decoder<'_>,
        remap: &dyn Fn(Entity) -> Entity,
    ) -> Result {
        let mut data = R::decode(input)?;
        data.visit_entities(|entity| *entity = remap(*entity));
        link(store, column, subject, data, object);
        Ok(())
    }

    fn skip(&self, input: &mut Decoder<'_>) -> Result {
        R::decode(input).map(drop)
    }

    fn unlink(&self, store: &mut Store, column: ColumnId, subject: Entity, object: Entity) -> bool {
        let Some(pairs) = store.column::<PairsOf<R>>(column).get(subject.0) else { return false };
        let Ok(at) = pairs.position(object) else { return false };
        let is_only_pair = pairs.0.len() == 1;
        let mut pairs = store.column_mut::<PairsOf<R>>(column);
        // A subject with no pairs has no value in the column.
        if is_only_pair {
            return pairs.remove(subject.0);
        }
        pairs.shape.set_indexed(object.0, subject.0, false);
        pairs.get_mut(subject.0).expect("the subject has pairs").0.remove(at);
        true
    }

    fn mark(
        &self,
        store: &mut Store,
        marks: PairMarks,
        subject: u64,
        edge: Edge,
        all: bool,
    ) -> bool {
        let pairs = store.column::<PairsOf<R>>(marks.relation);
        let now = pairs.get(subject);
        let before = pairs.sealed(subject);
        // `Out` reports pairs that were there before, and the others report pairs that are there
        // now.
        let (listed, other) = if edge == Edge::Out { (before, now) } else { (now, before) };
        let is_marked = |(object, data): &&(Entity, R)| {
            let other = other.and_then(|other| other.get(*object));
            all || match edge {
                Edge::In | Edge::Out => other.is_none(),
                Edge::Changed => other.is_some_and(|other| !other.same(data)),
            }
        };
        let marked = listed.iter().flat_map(|pairs| &pairs.0).filter(is_marked);
        let marked = PairsOf(marked.map(|(object, _)| (*object, ())).collect());
        let any = !marked.0.is_empty();
        if any {
            store.column_mut(marks.marked).insert(subject, marked);
        }
        any
    }

    fn keep_former(&self, store: &mut Store, marks: PairMarks, subject: u64) {
        if let Some(former) = marks.former
            && let Some(pairs) = store.column::<PairsOf<R>>(marks.relation).sealed(subject).cloned()
        {
            store.column_mut(former).insert(subject, pairs);
        }
    }
}
