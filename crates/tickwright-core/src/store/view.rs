//! A page as it is or as it was, and the comparison of two.
//!
//! A page's values may be in the column, in an undo record or in a mirror, with its mask kept
//! somewhere else. A [`View`] puts the two together, so that the same code reads them all. It has
//! one value for each held slot, and shows only the present ones. Old pages never hold a removed
//! value, since a page is saved before its first change in a step. Monitors, the journal's edits
//! and cursors all come down to [`View::compare`].

use super::mask::{Mask, RUN, WORDS};
use super::shape::Shape;
use super::values::Values;
use crate::state::Field;

pub struct View<'a, T> {
    pub present: Mask,
    /// The slots that `items` are for, which may include some removed in this tick.
    held: Mask,
    items: &'a [T],
}

/// A view in which a value is found without counting all the slots before it.
pub struct RankedView<'a, T> {
    view: View<'a, T>,
    ranks: [u16; WORDS],
}

impl<'a, T> From<View<'a, T>> for RankedView<'a, T> {
    fn from(view: View<'a, T>) -> Self {
        Self { ranks: view.held.ranks(), view }
    }
}

impl<'a, T> RankedView<'a, T> {
    #[inline]
    pub fn get(&self, slot: usize) -> Option<&'a T> {
        let View { present, held, items } = &self.view;
        let index = match items.len() {
            RUN => slot,
            _ => usize::from(self.ranks[slot / 64]) + held.rank_in_word(slot),
        };
        present.get(slot).then(|| &items[index])
    }
}

impl<'a, T: Field> View<'a, T> {
    pub const EMPTY: Self = Self { present: Mask::EMPTY, held: Mask::EMPTY, items: &[] };

    /// A view of a page that holds no removed value.
    pub fn compact(mask: Mask, items: &'a [T]) -> Self {
        Self { present: mask, held: mask, items }
    }

    pub fn get(&self, slot: usize) -> Option<&'a T> {
        self.present.get(slot).then(|| &self.items[self.held.rank(slot)])
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &'a T)> {
        self.held.slots().zip(self.items).filter(|(slot, _)| self.present.get(*slot))
    }

    /// Replaces `items` with the present values.
    pub fn copy_to(&self, items: &mut Vec<T>) {
        items.clear();
        if self.present == self.held {
            items.extend_from_slice(self.items);
        } else {
            items.extend(self.iter().map(|(_, value)| value.clone()));
        }
    }

    /// Calls `report` with each slot that is not the same in `new`, its old value and its new.
    pub fn compare(&self, new: &Self, mut report: impl FnMut(usize, Option<&T>, Option<&T>)) {
        // Mostly the same slots are present in both, and the values can be compared side by side.
        if self.present == self.held && new.present == new.held && self.held == new.held {
            let mut slots = self.held.slots();
            for (old, new) in self.items.iter().zip(new.items) {
                let slot = slots.advance();
                if !old.same(new) {
                    report(slot, Some(old), Some(new));
                }
            }
            return;
        }
        let mut olds = self.items.iter();
        let mut news = new.items.iter();
        for slot in (self.held | new.held).into_slots() {
            let next = |view: &Self, items: &mut std::slice::Iter<'a, T>| {
                let value = if view.held.get(slot) { items.next() } else { None };
                value.filter(|_| view.present.get(slot))
            };
            match (next(self, &mut olds), next(new, &mut news)) {
                (None, None) => {}
                (Some(old), Some(new)) if old.same(new) => {}
                (old, new) => report(slot, old, new),
            }
        }
    }
}

impl<T: Field> Values<T> {
    pub(super) fn view(&self, shape: &Shape, run: u64) -> View<'_, T> {
        let Some(page) = self.directory.get(run) else { return View::EMPTY };
        match shape.page(run) {
            Some((_, slots)) => {
                View { present: slots.present, held: slots.held, items: &page.items }
            }
            None => View::compact(Mask::first(page.items.len()), &page.items),
        }
    }

    /// The run as it was at the last boundary.
    pub(super) fn sealed_view(&self, shape: &Shape, run: u64) -> View<'_, T> {
        let (items, _) = self.sealed(run);
        let mask = if self.by_entity { *shape.sealed_mask(run) } else { Mask::first(items.len()) };
        View::compact(mask, items)
    }

    /// Calls `report` for each number of the run that is not as it was at the last boundary.
    pub(super) fn compare_sealed(
        &self,
        shape: &Shape,
        run: u64,
        report: impl FnMut(usize, Option<&T>, Option<&T>),
    ) {
        let (_, version) = self.sealed(run);
        if self.directory.get(run).is_some_and(|page| page.version != version) {
            self.sealed_view(shape, run).compare(&self.view(shape, run), report);
        }
    }
}
