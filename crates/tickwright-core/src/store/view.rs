//! A page as it is or as it was, and the comparison of the two.
//!
//! A page's values may be in the column or in an undo record, with its mask kept somewhere else. A
//! [`View`] puts the two together, so that the same code reads them all. It has one value for each
//! held slot, and shows only the present ones.

use super::mask::{Mask, Ranked};
use super::record::{OldPage, OldValues};
use super::repack::{extend_repacked, segments};
use super::shape::Shape;
use super::tracker::extend_unpatched;
use super::undo::Step;
use super::values::{Page, Values};
use crate::state::Field;

pub struct View<'a, T> {
    pub present: Mask,
    /// The slots that `items` are for.
    held: Mask,
    items: &'a [T],
}

/// A view in which a value is found without counting all the slots before it.
pub struct RankedView<'a, T> {
    present: Mask,
    held: Ranked,
    items: &'a [T],
}

impl<'a, T> From<View<'a, T>> for RankedView<'a, T> {
    fn from(View { present, held, items }: View<'a, T>) -> Self {
        Self { present, held: Ranked::new(held, items.len()), items }
    }
}

impl<'a, T> RankedView<'a, T> {
    #[inline]
    pub fn get(&self, slot: usize) -> Option<&'a T> {
        self.present.get(slot).then(|| &self.items[self.held.rank(slot)])
    }
}

impl<'a, T: Field> View<'a, T> {
    pub const EMPTY: Self = Self { present: Mask::EMPTY, held: Mask::EMPTY, items: &[] };

    /// The values that a record has of a page which had this mask.
    fn of_record(mask: Mask, values: OldValues<'a, T>) -> Self {
        match values {
            OldValues::Whole(items) => Self { present: mask, held: mask, items },
            OldValues::Patch(patch) => {
                let held = patch.mask();
                Self { present: mask & held, held, items: &patch.items }
            }
        }
    }

    /// Appends the present values.
    pub fn copy_to(&self, out: &mut Vec<T>) {
        extend_repacked(out, self.items, [&self.held, &self.present], &mut std::iter::empty());
    }
}

impl<'a, T> OldValues<'a, T> {
    /// The slots that it has, of a page that had this mask.
    pub(super) fn slots(&self, mask: &Mask) -> Mask {
        match self {
            Self::Whole(_) => *mask,
            Self::Patch(patch) => *mask & patch.mask(),
        }
    }

    /// A slot's value, if it has that, of a page that had this mask.
    pub(super) fn get(&self, mask: &Mask, slot: usize) -> Option<&'a T> {
        match *self {
            _ if !mask.get(slot) => None,
            Self::Whole(items) => Some(&items[mask.rank(slot)]),
            Self::Patch(patch) => patch.get(slot),
        }
    }
}

impl<T: Field> Values<T> {
    pub(super) fn view(&self, shape: &Shape, run: u64) -> View<'_, T> {
        let Some(Page { items, .. }) = self.directory.get(run) else { return View::EMPTY };
        let at = self.page_at(shape, run);
        View { present: at.present(items.len()), held: at.held(items.len()), items }
    }

    /// What `step`, which is the last that was sealed, overwrote in a run.
    pub(super) fn overwritten(&self, step: Step, run: u64) -> Option<OldValues<'_, T>> {
        let record = self.tracker.undo.latest(step)?;
        Some(record.values(record.find(run)?))
    }

    /// The same as a view, of a column of entities.
    pub(super) fn view_before(&self, shape: &Shape, step: Step, run: u64) -> View<'_, T> {
        match self.overwritten(step, run) {
            Some(values) => View::of_record(*shape.mask_before(step, run), values),
            None => View::EMPTY,
        }
    }

    /// The page in the open record, if it has been written since the last boundary.
    #[inline]
    pub(super) fn old_page(&self, page: &Page<T>) -> Option<&OldPage> {
        Some(&self.tracker.undo.open.pages[self.tracker.undo.place(page.saved)?])
    }

    /// What has been overwritten in a run since the last boundary.
    pub(super) fn overwritten_now(&self, run: u64) -> Option<OldValues<'_, T>> {
        Some(self.tracker.undo.open.values(self.old_page(self.directory.get(run)?)?))
    }

    /// Appends the values that a page had at the last boundary, given its place in the open record.
    pub(super) fn copy_sealed(
        &self,
        shape: &Shape,
        page: &Page<T>,
        old: &OldPage,
        out: &mut Vec<T>,
    ) {
        match self.tracker.undo.open.values(old) {
            OldValues::Whole(items) => out.extend_from_slice(items),
            OldValues::Patch(patch) => {
                extend_unpatched(out, self.page_at(shape, old.run), &page.items, patch, old.len);
            }
        }
    }

    /// The slots of a run that are not as they were at the last boundary: those that came or went,
    /// and those that have another value. It needs recording to have been on.
    pub(super) fn compare_sealed(&self, shape: &Shape, run: u64) -> Mask {
        let Some(page) = self.directory.get(run) else { return Mask::EMPTY };
        let Some(old) = self.old_page(page) else { return Mask::EMPTY };
        let at = self.page_at(shape, run);
        let sealed = at.sealed(old.len);
        let held = at.held(page.items.len());
        let mut differing = Mask::EMPTY;
        match self.tracker.undo.open.values(old) {
            OldValues::Whole(old) => {
                let mut slots = (sealed & held).into_slots();
                for segment in segments(&sealed, &held) {
                    for (old, new) in old[segment.source()].iter().zip(&page.items[segment.to..]) {
                        let slot = slots.advance();
                        if !old.same(new) {
                            differing.set(slot);
                        }
                    }
                }
            }
            OldValues::Patch(patch) => {
                let ranks = Ranked::new(held, page.items.len());
                for (slot, old) in patch.iter() {
                    if held.get(slot) && !old.same(&page.items[ranks.rank(slot)]) {
                        differing.set(slot);
                    }
                }
            }
        }
        let present = at.present(page.items.len());
        (differing & sealed & present) | (sealed ^ present)
    }
}
