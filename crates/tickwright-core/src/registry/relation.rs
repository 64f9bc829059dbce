//! What the engine does to a relation without knowing its type. `pairs.rs` implements it.

use std::any::TypeId;

use crate::entity::Entity;
use crate::error::Result;
use crate::state::Decoder;
use crate::store::{ColumnId, Store};

/// A relation with its type erased.
pub trait Relation: Send + Sync {
    fn is_hierarchy(&self) -> bool;
    /// The subject's first object.
    fn parent(&self, store: &Store, column: ColumnId, subject: Entity) -> Option<Entity>;
    /// The `TypeId` of the relation's [`Kind`](super::Kind), by which a cursor finds its column.
    fn kind_id(&self) -> TypeId;
    /// Adds a pair whose data is read from `input`, passing the entities in it through `remap`.
    fn link(
        &self,
        store: &mut Store,
        column: ColumnId,
        ends: [Entity; 2],
        input: &mut Decoder<'_>,
        remap: &dyn Fn(Entity) -> Entity,
    ) -> Result;
    /// Reads past one pair's data.
    fn skip(&self, input: &mut Decoder<'_>) -> Result;
    /// Says whether there was such a pair.
    fn unlink(&self, store: &mut Store, column: ColumnId, subject: Entity, object: Entity) -> bool;
    /// Marks the subject's pairs that a monitor reports, or `all` that it has or had, and says
    /// whether there are any.
    fn mark(
        &self,
        store: &mut Store,
        marks: PairMarks,
        subject: u64,
        edge: Edge,
        all: bool,
    ) -> bool;
    /// Keeps the pairs that the subject had at the last boundary, if the monitor reads them.
    fn keep_former(&self, store: &mut Store, marks: PairMarks, subject: u64);
}

/// Which of `In`, `Out` and `Changed`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edge {
    In,
    Out,
    Changed,
}

/// Which pairs of one relation a monitor reports.
#[derive(Clone, Copy)]
pub struct PairMarks {
    pub relation: ColumnId,
    /// The reported subjects' objects that are reported.
    pub marked: ColumnId,
    /// For `Out`: all the pairs that the reported subjects had.
    pub former: Option<ColumnId>,
}
