//! A column's two halves together, by type.
//!
//! [`Column`] and [`ColumnMut`] borrow a [`Shape`] and its [`Values`] side by side. The shape turns
//! a number into a page's position and an index in that page, and the values are read there. Every
//! insertion and removal goes through here, which keeps the two halves in step: they have the same
//! pages in the same positions, and a page has one value for each slot that its shape holds.

use super::mask::{Mask, RUN, split};
use super::shape::{Place, Shape};
use super::tracker::At;
use super::undo::Step;
use super::values::Values;
use super::view::{RankedView, View};
use crate::state::Field;

pub struct Column<'a, T> {
    pub shape: &'a Shape,
    pub values: &'a Values<T>,
}

impl<'a, T: Field> Column<'a, T> {
    #[inline]
    pub fn get(&self, number: u64) -> Option<&'a T> {
        let (run, slot) = split(number);
        let (position, page) = self.shape.page(run)?;
        page.has(slot).then(|| &self.values.pages()[position].items[page.index(slot)])
    }

    /// The value, even if it was removed in this tick.
    #[inline]
    pub fn held(&self, number: u64) -> Option<&'a T> {
        let (position, index) = held_place(self.shape, number)?;
        Some(&self.values.pages()[position].items[index])
    }

    /// The value at the last boundary.
    pub fn sealed(&self, number: u64) -> Option<&'a T> {
        let (run, slot) = split(number);
        let mask = self.shape.sealed_mask(run);
        let overwritten = self.values.overwritten_now(run).and_then(|old| old.get(mask, slot));
        overwritten.or_else(|| self.held(number)).filter(|_| mask.get(slot))
    }

    /// The value before `step`, which is the last that was sealed, if that step may have changed it.
    pub fn before(&self, step: Step, number: u64) -> Option<&'a T> {
        let (run, slot) = split(number);
        self.values.overwritten(step, run)?.get(self.shape.mask_before(step, run), slot)
    }

    /// The value before `step`, which is the last that was sealed, whether or not that step changed it.
    pub fn as_of(&self, step: Step, number: u64) -> Option<&'a T> {
        let (run, slot) = split(number);
        let existed = self.shape.mask_before(step, run).get(slot);
        self.before(step, number).or_else(|| self.sealed(number)).filter(|_| existed)
    }

    /// The slots of a run that may not be as they were before `step`, which is the last that was sealed.
    pub fn written_since(&self, step: Step, run: u64) -> Mask {
        let before = self.shape.mask_before(step, run);
        let sealed = self.shape.sealed_mask(run);
        let in_step =
            self.values.overwritten(step, run).map_or(Mask::EMPTY, |old| old.slots(before));
        let since = self.values.overwritten_now(run).map_or(Mask::EMPTY, |old| old.slots(sealed));
        in_step | since | (*before ^ *self.shape.mask(run))
    }

    /// A run, for reading many of its values.
    pub fn page(&self, run: u64) -> RankedView<'a, T> {
        self.values.view(self.shape, run).into()
    }

    /// The values of a run that the last step may have changed, as they were before it.
    pub fn page_before(&self, step: Option<Step>, run: u64) -> RankedView<'a, T> {
        step.map_or(View::EMPTY, |step| self.values.view_before(self.shape, step, run)).into()
    }
}

pub struct ColumnMut<'a, T> {
    pub shape: &'a mut Shape,
    pub values: &'a mut Values<T>,
}

impl<'a, T: Field> ColumnMut<'a, T> {
    /// The caller must leave the value's index keys as they are, or set them itself.
    #[inline]
    pub fn get_mut(self, number: u64) -> Option<&'a mut T> {
        if !self.shape.contains(number) {
            return None;
        }
        self.held_mut(number)
    }

    /// The value, even if it was removed in this tick.
    #[inline]
    pub fn held_mut(self, number: u64) -> Option<&'a mut T> {
        let (position, index) = held_place(self.shape, number)?;
        Some(self.write(number, position, index))
    }

    /// The value of a held number, given its page's position and its index there.
    #[inline]
    fn write(self, number: u64, position: usize, index: usize) -> &'a mut T {
        let (run, slot) = split(number);
        let page = &mut self.values.directory.pages[position];
        self.values.tracker.write_value(At::entities(self.shape, run), page, slot, index);
        &mut page.items[index]
    }

    #[inline(always)]
    pub fn insert(&mut self, number: u64, value: T) {
        // A spawn mostly comes soon after the last value, in a column with no index to update.
        if self.values.keys.is_none() && self.shape.append(number) {
            return self.values.push_last(number, value);
        }
        ColumnMut { shape: self.shape, values: self.values }.insert_anywhere(number, value);
    }

    #[inline(never)]
    fn insert_anywhere(mut self, number: u64, value: T) {
        self.reindex(number, Some(&value));
        match self.shape.insert(number) {
            (position, Place::Over(index)) => *self.write(number, position, index) = value,
            (_, Place::Before(index)) => {
                let (run, slot) = split(number);
                let position = self.values.ensure(run);
                self.values.grow(position, run, slot).insert(index, value);
            }
        }
    }

    /// Gives values to consecutive numbers of one run, in a column that has no index.
    pub fn extend(self, first: u64, values: &mut Vec<T>) {
        let (run, slot) = split(first);
        debug_assert!(self.values.keys.is_none() && (1..=RUN - slot).contains(&values.len()));
        if self.shape.extend(run, slot..slot + values.len()) {
            return self.values.append(run, slot, values);
        }
        for (number, value) in (first..).zip(values.drain(..)) {
            ColumnMut { shape: self.shape, values: self.values }.insert_anywhere(number, value);
        }
    }

    /// Says whether there was a value.
    #[inline]
    pub fn remove(&mut self, number: u64) -> bool {
        self.reindex(number, None);
        let Some(removal) = self.shape.remove(number) else { return false };
        if removal.is_first_in_page {
            self.values.note_removal(removal.position);
        }
        true
    }

    /// Replaces the number's entries in the index by those of the value that it is about to have.
    #[inline]
    fn reindex(&mut self, number: u64, new: Option<&T>) {
        let Some(keys) = self.values.keys else { return };
        if let Some((position, index)) = held_place(self.shape, number)
            && self.shape.contains(number)
        {
            let old = &self.values.pages()[position].items[index];
            keys(old, &mut |key| self.shape.set_indexed(key, number, false));
        }
        if let Some(new) = new {
            keys(new, &mut |key| self.shape.set_indexed(key, number, true));
        }
    }
}

impl ColumnMut<'_, ()> {
    /// Makes exactly these slots of the run present.
    pub fn assign(&mut self, run: u64, mask: Mask) {
        if *self.shape.mask(run) != mask {
            self.values.write_page(At::entities(self.shape, run)).resize(mask.count(), ());
            self.shape.assign(run, mask);
        }
    }
}

/// The position of a held value's page, and the value's index in it.
#[inline]
fn held_place(shape: &Shape, number: u64) -> Option<(usize, usize)> {
    let (run, slot) = split(number);
    let (position, page) = shape.page(run)?;
    page.held.get(slot).then(|| (position, page.index(slot)))
}
