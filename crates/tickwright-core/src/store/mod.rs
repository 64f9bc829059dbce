//! The store: one column per type, in pages that know whether the tick wrote them.
//!
//! The store knows numbers and values, and nothing of worlds or rules. An entity's number splits
//! into a *run* of 2,048 numbers and a *slot* in that run. A column has a *page* for each run in
//! which it has a value. So number order is spawn order, nothing ever moves between pages, and an
//! empty page vanishes.
//!
//! A column is two halves, with the same pages in the same positions:
//!
//! ```text
//!            run 0                 run 3
//! Shape      mask 1 1 0 1 0 …      mask 0 1 0 …      which slots have a value
//! Values     [a, b, c]             [d]               those values, packed in order
//! ```
//!
//! Joins and filters read only the [`Shape`], which knows no types. A system writes only the
//! [`Values`].
//!
//! Time passes in *steps*, each a tick or a skip of many, and a *boundary* lies between two. The
//! first write to a value in a step copies it to the open undo record, or copies its whole page if
//! much of that is written. A removal only clears a bit. *Sealing* ends the step: it drops removed
//! values and empty pages, and closes the record. Rewinding, the hash, monitors, blending and the
//! journal all read those records.
//!
//! The store lists the columns that each step wrote, so nothing here visits the others.
//!
//! | For | Read |
//! |---|---|
//! | Which entities have a value | `mask`, `shape_page`, `shape` |
//! | Which columns an entity has | `occupancy` |
//! | The values, and reaching them | `values`, `column`, `any_values`, `sequence`, `view` |
//! | Finding pages, and their memory | `directory`, `pool`, `repack` |
//! | What a write leaves behind | `tracker`, `record`, `write_log` |
//! | Sealing and rewinding | `steps`, `undo`, `rewind` |
//! | Lending columns to a system | `lend`, `draft` |
//! | The hash | `value_digest`, `page_digests` |
//! | Snapshots, and readers outside | `frozen`, `encoded`, `mirror` |
//! | The invariants, checked at each seal | `validate` |

mod any_values;
mod column;
mod column_set;
mod directory;
mod draft;
mod encoded;
mod frozen;
mod lend;
mod mask;
mod mirror;
mod occupancy;
mod page_digests;
mod pool;
mod record;
mod repack;
mod rewind;
mod sequence;
mod shape;
mod shape_page;
mod steps;
mod tracker;
mod undo;
mod validate;
mod value_digest;
mod values;
mod view;
mod write_log;

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};

pub(crate) use any_values::AnyValues;
pub(crate) use column::Column;
pub(crate) use draft::DraftId;
pub(crate) use encoded::EncodedPage;
pub(crate) use frozen::{Frozen, Moment};
pub(crate) use lend::{Claims, Lent};
pub(crate) use mask::{Mask, RUN, Slots, join, split};
pub(crate) use mirror::{Difference, Heed, Mirror, Mirrored};
pub(crate) use occupancy::{Occupants, Occupied};
pub(crate) use sequence::PAGE;
pub(crate) use shape::{Indexed, Shape};
pub(crate) use shape_page::ShapePage;
pub(crate) use tracker::{At, WriteTracker};
pub(crate) use undo::Step;
pub(crate) use values::{Page, Values, look_ahead};
pub(crate) use view::RankedView;

use self::column::ColumnMut;
use self::column_set::ColumnSet;
use self::draft::{ColumnCopy, Draft};
use self::occupancy::Occupancy;
use crate::state::{Buffers, Field};

/// A column's place in the store. It depends on the order of registration, so it is never stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ColumnId(pub(crate) u32);

impl ColumnId {
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// An empty column, and what the store has to know of it.
pub struct NewColumn {
    pub values: Box<dyn AnyValues>,
    /// The digest of its label.
    pub key: u128,
    pub occupants: Occupants,
    /// Whether a despawn has only to clear the entity's bit in it.
    pub is_plain: bool,
    /// A monitor compares it with its old values, so it records them with history off too.
    pub is_watched: bool,
}

/// Every column of a world. Each vector has an item for each [`ColumnId`].
///
/// The two halves are public for reading. A write has to come through a method, which lists the
/// column as written.
pub struct Store {
    pub shapes: Vec<Shape>,
    pub values: Vec<Box<dyn AnyValues>>,
    is_watched: Vec<bool>,
    /// For a system that both writes a column and reads it through another parameter.
    copies: Vec<Option<ColumnCopy>>,
    /// For a system that writes a column through several queries.
    drafts: BTreeMap<DraftId, Draft>,

    recording: bool,
    /// The columns that may have been written since the last boundary.
    written: ColumnSet,
    /// The columns that each step in history may have written, in order of step.
    history: VecDeque<(Step, ColumnId)>,

    occupancy: Occupancy,
    /// Those of the written columns that may have arrivals which `occupancy` lacks.
    grown: ColumnSet,
    /// The column that every living entity has.
    living: ColumnId,

    /// Each column's share of the hash when it was last asked for, and the sum of those.
    shares: Vec<u128>,
    digest: u128,
    /// The columns whose share may have changed, but for those that are still in `written`.
    unhashed: ColumnSet,
    /// Where values are encoded for hashing.
    buffer: Buffers,
}

impl Store {
    pub fn new(mut columns: Vec<NewColumn>, living: ColumnId) -> Self {
        let count = columns.len();
        for column in &mut columns {
            column.values.set_key(column.key);
        }
        let occupancy = Occupancy::new(columns.iter().map(|column| column.is_plain));
        Self {
            shapes: columns.iter().map(|column| Shape::new(column.occupants)).collect(),
            is_watched: columns.iter().map(|column| column.is_watched).collect(),
            copies: columns.iter().map(|_| None).collect(),
            values: columns.into_iter().map(|column| column.values).collect(),
            drafts: BTreeMap::new(),
            recording: true,
            written: ColumnSet::new(count),
            history: VecDeque::new(),
            occupancy,
            grown: ColumnSet::new(count),
            living,
            shares: vec![0; count],
            digest: 0,
            unhashed: ColumnSet::new(count),
            buffer: Buffers::default(),
        }
    }

    #[inline]
    pub fn shape(&self, id: ColumnId) -> &Shape {
        &self.shapes[id.index()]
    }

    #[inline]
    pub fn column<T: Field>(&self, id: ColumnId) -> Column<'_, T> {
        Column { shape: &self.shapes[id.index()], values: typed(&*self.values[id.index()]) }
    }

    #[inline]
    pub fn column_mut<T: Field>(&mut self, id: ColumnId) -> ColumnMut<'_, T> {
        let (shape, values) = self.erased(id);
        ColumnMut { shape, values: typed_mut(values) }
    }

    #[inline]
    pub fn erased(&mut self, id: ColumnId) -> (&mut Shape, &mut dyn AnyValues) {
        if !self.grown.contains(id) {
            self.mark_grown(id);
        }
        (&mut self.shapes[id.index()], &mut *self.values[id.index()])
    }

    /// Removes a value from a column that has no index. Mostly that is clearing one bit.
    /// Says whether there was one.
    #[inline(always)]
    pub fn remove_unindexed(&mut self, id: ColumnId, number: u64) -> bool {
        let Some(removal) = self.shapes[id.index()].remove(number) else { return false };
        if removal.is_first_in_page {
            self.mark_written(id);
            self.values[id.index()].note_removal(removal.position);
        }
        true
    }

    /// Gives `to` a copy of the value that `from`, a column of the same type, has for `number`.
    pub fn copy_value(&mut self, from: ColumnId, to: ColumnId, number: u64) {
        self.mark_grown(to);
        let both = [from.index(), to.index()];
        let [from_shape, to_shape] = self.shapes.get_disjoint_mut(both).expect("two columns");
        let [from, to] = self.values.get_disjoint_mut(both).expect("two columns");
        from.copy_value(from_shape, number, to_shape, &mut **to);
    }

    /// A copy of a column that shares the pages which an earlier one still holds, unless it is empty.
    pub fn freeze(&mut self, id: ColumnId, moment: Moment) -> Option<Frozen> {
        self.values[id.index()].freeze(&self.shapes[id.index()], moment)
    }

    /// The columns that may have a value of this entity, or a pair with it as the object. Go through
    /// them with [`next_occupied`](Self::next_occupied), and do not ask again meanwhile.
    #[inline(always)]
    pub fn occupied(&mut self, number: u64) -> Occupied {
        if !self.grown.members().is_empty() {
            self.collect_arrivals();
        }
        self.occupancy.columns(number)
    }

    #[inline(always)]
    pub fn next_occupied(&self, occupied: &mut Occupied) -> Option<ColumnId> {
        self.occupancy.next(occupied)
    }

    /// Whether those columns are all [plain](NewColumn::is_plain).
    #[inline(always)]
    pub fn are_plain(&self, occupied: &Occupied) -> bool {
        self.occupancy.are_plain(occupied)
    }

    /// Removes a number's values from plain columns, and says whether there were any.
    #[inline(always)]
    pub fn remove_from_plain(&mut self, mut occupied: Occupied, number: u64) -> bool {
        let mut had_any = false;
        while let Some(id) = self.next_occupied(&mut occupied) {
            had_any |= self.remove_unindexed(id, number);
        }
        had_any
    }

    #[inline(never)]
    fn mark_grown(&mut self, id: ColumnId) {
        self.grown.insert(id);
        self.mark_written(id);
    }

    #[inline(never)]
    fn collect_arrivals(&mut self) {
        while let Some(id) = self.grown.pop() {
            self.occupancy.collect(id, &mut self.shapes[id.index()].arrivals);
        }
    }
}

const MISTYPED: &str = "a column is found by its type";

#[inline]
fn typed<T: Field>(values: &dyn AnyValues) -> &Values<T> {
    (values as &dyn Any).downcast_ref().expect(MISTYPED)
}

#[inline]
fn typed_mut<T: Field>(values: &mut dyn AnyValues) -> &mut Values<T> {
    (values as &mut dyn Any).downcast_mut().expect(MISTYPED)
}
