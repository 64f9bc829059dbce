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
//! first write to a page in a step copies it to the open undo record. A removal only clears a bit.
//! *Sealing* ends the step: it drops removed values and empty pages, and closes the record.
//! Rewinding, monitors, blending and the journal all read those records.
//!
//! | For | Read |
//! |---|---|
//! | Which entities have a value | `mask`, `shape_page`, `shape` |
//! | The values, and reaching them | `values`, `column`, `sequence`, `view` |
//! | Finding pages, and their memory | `directory`, `pool` |
//! | Rewinding | `undo` |
//! | Lending columns to a system | `lend`, `draft` |
//! | The hash | `page_digests` |
//! | Snapshots, and readers outside | `frozen`, `encoded`, `mirror` |
//! | The invariants, checked at each seal | `validate` |

mod column;
mod directory;
mod draft;
mod encoded;
mod frozen;
mod lend;
mod mask;
mod mirror;
mod page_digests;
mod pool;
mod sequence;
mod shape;
mod shape_page;
mod undo;
mod validate;
mod values;
mod view;

use std::any::Any;
use std::collections::BTreeMap;

pub(crate) use column::{AnyValues, Column};
pub(crate) use draft::DraftId;
pub(crate) use encoded::EncodedPage;
pub(crate) use frozen::{Frozen, Moment};
pub(crate) use lend::{Claims, Lent};
pub(crate) use mask::{Mask, RUN, Slots, join, split};
pub(crate) use mirror::{AnyMirror, Mirror};
pub(crate) use sequence::PAGE;
pub(crate) use shape::{Indexed, Shape};
pub(crate) use shape_page::ShapePage;
pub(crate) use undo::Step;
pub(crate) use values::{Page, Values, WriteTracker, look_ahead};
pub(crate) use view::RankedView;

use self::column::ColumnMut;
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

/// Every column of a world. Each vector has an item for each [`ColumnId`].
pub struct Store {
    pub shapes: Vec<Shape>,
    pub values: Vec<Box<dyn AnyValues>>,
    /// For a system that both writes a column and reads it through another parameter.
    copies: Vec<Option<Box<dyn AnyValues>>>,
    /// For a system that writes a column through several queries.
    drafts: BTreeMap<DraftId, Box<dyn AnyValues>>,
    /// Where pages are encoded for hashing.
    buffer: Buffers,
}

impl Store {
    pub fn new(values: Vec<Box<dyn AnyValues>>) -> Self {
        Self {
            shapes: values.iter().map(|_| Shape::default()).collect(),
            copies: values.iter().map(|_| None).collect(),
            drafts: BTreeMap::new(),
            values,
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
        (&mut self.shapes[id.index()], &mut *self.values[id.index()])
    }

    /// Removes a value from a column that has no index. Mostly that is clearing one bit.
    /// Says whether there was one.
    #[inline(always)]
    pub fn remove_unindexed(&mut self, id: ColumnId, number: u64) -> bool {
        let Some(removal) = self.shapes[id.index()].remove(number) else { return false };
        if removal.is_first_in_page {
            self.values[id.index()].touch(removal.position);
        }
        true
    }

    /// Gives `to` a copy of the value that `from`, a column of the same type, has for `number`.
    pub fn copy_value(&mut self, from: ColumnId, to: ColumnId, number: u64) {
        let both = [from.index(), to.index()];
        let [from_shape, to_shape] = self.shapes.get_disjoint_mut(both).expect("two columns");
        let [from, to] = self.values.get_disjoint_mut(both).expect("two columns");
        from.copy_value(from_shape, number, to_shape, &mut **to);
    }

    /// Whether writes are recorded from now on. Columns that a monitor compares always are.
    pub fn set_recording(&mut self, recording: bool) {
        for values in &mut self.values {
            values.set_recording(recording);
        }
    }

    /// Lets go of removed values. Where they lie decides where slices are cut, and edits that are
    /// made again from a journal leave fewer of them, so a tick has to begin with none.
    pub fn compact(&mut self) {
        for (shape, values) in self.shapes.iter_mut().zip(&mut self.values) {
            values.compact(shape);
            shape.compact();
        }
    }

    /// Closes the open record as that of `step`, and forgets the steps before `oldest`.
    pub fn seal(&mut self, step: Step, oldest: Step) {
        for (shape, values) in self.shapes.iter_mut().zip(&mut self.values) {
            if cfg!(debug_assertions) {
                values.validate_writes(shape);
            }
            values.seal(shape, step, oldest);
            shape.seal(step, oldest);
            if cfg!(debug_assertions) {
                values.validate_boundary(shape);
            }
        }
    }

    /// Undoes the open record, and every step from `step` on.
    pub fn rewind(&mut self, step: Step) {
        for (shape, values) in self.shapes.iter_mut().zip(&mut self.values) {
            values.rewind(step);
            shape.rewind(step);
        }
    }

    /// The sum of every page's digest. `keys` are the digests of the columns' names.
    pub fn digest(&mut self, keys: impl Iterator<Item = u128>) -> u128 {
        let columns = self.shapes.iter().zip(&mut self.values).zip(keys);
        let mut sum = 0u128;
        for ((shape, values), key) in columns {
            sum = sum.wrapping_add(values.digest(shape, key, &mut self.buffer));
        }
        sum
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
