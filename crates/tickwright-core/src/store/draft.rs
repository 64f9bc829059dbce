//! A second writer's own copy of a column.
//!
//! Two queries of one system may write a column if they can never match the same entity. Their
//! entities share pages, though, and a page can be borrowed only once. So the first query writes the
//! column, and each other one writes a draft, whose changes are merged when the system ends.
//!
//! A draft is a [`Values`] with no undo records and no shape of its own. It is kept from tick to
//! tick, and before each loan only the pages whose version differs are copied again. The merge
//! takes only the slots that the draft's query matches, since its other values may be older than
//! the column's.

use super::column::AnyValues;
use super::mask::Mask;
use super::shape::Shape;
use super::values::Values;
use super::{ColumnId, Store, typed_mut};
use crate::state::Field;

/// A draft's writes are numbered from here, which a column's own never reach. So a written page can
/// be told by its version.
const FIRST_DRAFT_VERSION: u64 = 1 << 63;

/// Names a draft.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DraftId {
    pub column: ColumnId,
    /// How many of the system's queries write the column before this one.
    pub earlier_writers: usize,
}

impl<T: Field> Values<T> {
    pub(super) fn empty_draft() -> Self {
        let mut draft = Self::by_entity(None);
        draft.record(false);
        draft.tracker.version = FIRST_DRAFT_VERSION;
        draft
    }

    pub(super) fn merge_draft(
        &mut self,
        shape: &Shape,
        draft: &mut dyn AnyValues,
        matches: &dyn Fn(u64) -> Mask,
    ) {
        // Nothing gains or loses a value while it is lent, so all three have the same pages.
        let draft = typed_mut::<T>(draft);
        debug_assert_eq!(draft.directory.runs, shape.runs());
        debug_assert!(self.tracker.version < FIRST_DRAFT_VERSION);
        let drafted = draft.directory.pages.iter_mut().zip(shape.pages());
        for (position, (page, slots)) in drafted.enumerate() {
            if page.version < FIRST_DRAFT_VERSION {
                continue;
            }
            // It is merged once. No page of the column has this version, so it is still copied afresh.
            page.version = FIRST_DRAFT_VERSION - 1;
            let items = self.write(position);
            for slot in (matches(slots.run) & slots.present).slots() {
                let index = slots.index(slot);
                std::mem::swap(&mut items[index], &mut page.items[index]);
            }
        }
    }
}

impl Store {
    /// Brings a draft up to date with its column, or makes it.
    pub(super) fn refresh_draft(&mut self, id: DraftId) {
        let column = &*self.values[id.column.index()];
        let draft = self.drafts.entry(id).or_insert_with(|| column.new_draft());
        column.copy_to(&mut **draft);
    }

    /// For a system that fails before it is lent anything. A panic may have left writes in its drafts,
    /// which must not be merged as its own.
    pub fn drop_drafts(&mut self) {
        self.drafts.clear();
    }

    /// Takes what was written to a draft into its column. `matches` gives the slots of a run that
    /// its writer could reach; the draft's other values may be out of date.
    pub fn merge_draft(&mut self, id: DraftId, matches: &dyn Fn(&[Shape], u64) -> Mask) {
        let Some(draft) = self.drafts.get_mut(&id) else { return };
        let shapes = &self.shapes;
        let column = id.column.index();
        self.values[column].merge(&shapes[column], &mut **draft, &|run| matches(shapes, run));
    }
}
