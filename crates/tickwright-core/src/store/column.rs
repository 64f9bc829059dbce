//! A column's two halves together: by type, and with the type erased.
//!
//! [`Column`] and [`ColumnMut`] borrow a [`Shape`] and its [`Values`] side by side. The shape turns
//! a number into a page's position and an index in that page, and the values are read there. Every
//! insertion and removal goes through here, which keeps the two halves in step: they have the same
//! pages in the same positions, and a page has one value for each slot that its shape holds.
//!
//! [`AnyValues`] is the same for code that does not know the type, such as sealing, hashing and
//! loading. Most of its methods work on a page or a whole column, so the dynamic call costs little.

use std::any::Any;

use super::encoded::EncodedPage;
use super::frozen::{Frozen, Moment};
use super::mask::{Mask, RUN, split};
use super::shape::{Place, Shape};
use super::typed_mut;
use super::undo::Step;
use super::values::Values;
use super::view::{RankedView, View};
use crate::entity::Entity;
use crate::error::Result;
use crate::state::{Buffers, Decoder, Field, Schema};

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
        self.values.sealed_view(self.shape, run).get(slot)
    }

    /// The value before `step`, which is the last that was sealed, if that step may have changed it.
    pub fn before(&self, step: Step, number: u64) -> Option<&'a T> {
        let (run, slot) = split(number);
        let items = self.values.before(step, run)?;
        View::compact(*self.shape.mask_before(step, run), items).get(slot)
    }

    /// The value before `step`, which is the last that was sealed, whether or not that step changed it.
    pub fn as_of(&self, step: Step, number: u64) -> Option<&'a T> {
        let (run, slot) = split(number);
        self.view_as_of(step, run).get(slot)
    }

    /// A run as it was before `step`, which is the last that was sealed.
    pub fn page_as_of(&self, step: Step, run: u64) -> RankedView<'a, T> {
        self.view_as_of(step, run).into()
    }

    fn view_as_of(&self, step: Step, run: u64) -> View<'a, T> {
        match self.values.before(step, run) {
            Some(items) => View::compact(*self.shape.mask_before(step, run), items),
            None => self.values.sealed_view(self.shape, run),
        }
    }

    /// A run, for reading many of its values.
    pub fn page(&self, run: u64) -> RankedView<'a, T> {
        self.values.view(self.shape, run).into()
    }

    /// A run before the last step. It is empty unless that step may have changed it.
    pub fn page_before(&self, step: Option<Step>, run: u64) -> RankedView<'a, T> {
        let view = |step| {
            Some(View::compact(*self.shape.mask_before(step, run), self.values.before(step, run)?))
        };
        step.and_then(view).unwrap_or(View::EMPTY).into()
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
        Some(&mut self.values.write(position)[index])
    }

    #[inline(always)]
    pub fn insert(&mut self, number: u64, value: T) {
        // A spawn mostly comes straight after the last value, in a column with no index to update.
        if self.values.keys.is_none()
            && let Some(position) = self.shape.append(number)
        {
            let (run, _) = split(number);
            self.values.grow_at(position, run).push(value);
            return;
        }
        ColumnMut { shape: self.shape, values: self.values }.insert_anywhere(number, value);
    }

    #[inline(never)]
    fn insert_anywhere(mut self, number: u64, value: T) {
        self.reindex(number, Some(&value));
        match self.shape.insert(number) {
            (position, Place::Over(index)) => self.values.write(position)[index] = value,
            (_, Place::Before(index)) => self.values.grow(split(number).0).insert(index, value),
        }
    }

    /// Says whether there was a value.
    #[inline]
    pub fn remove(&mut self, number: u64) -> bool {
        self.reindex(number, None);
        let Some(removal) = self.shape.remove(number) else { return false };
        // The value stays until the seal, which will change the page. So the page is saved now.
        if removal.is_first_in_page {
            self.values.write(removal.position);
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
            self.shape.assign(run, mask);
            self.values.grow(run).resize(mask.count(), ());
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

/// What the engine does to a column without knowing its type. Each takes the column's own shape.
pub trait AnyValues: Any + Send + Sync {
    fn schema(&self) -> Schema;
    /// How many values a sequence has.
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool {
        self.len() == 0
    }
    /// A number that is another whenever the run's values are.
    fn stamp(&self, shape: &Shape, run: u64) -> u64;
    fn watch(&mut self);
    fn set_recording(&mut self, recording: bool);
    fn compact(&mut self, shape: &Shape);
    fn seal(&mut self, shape: &Shape, step: Step, oldest: Step);
    fn rewind(&mut self, step: Step);
    fn digest(&mut self, shape: &Shape, key: u128, buffer: &mut Buffers) -> u128;

    /// Appends the value's bytes, and says whether there is one.
    fn encode(&self, shape: &Shape, number: u64, out: &mut Vec<u8>) -> bool;
    /// Reads a value and drops it, to see that it can be read.
    fn validate(&self, input: &mut Decoder<'_>) -> Result;
    /// Reads a value, passes the entities in it through `remap`, and stores it.
    fn decode(
        &mut self,
        shape: &mut Shape,
        number: u64,
        input: &mut Decoder<'_>,
        remap: Option<&dyn Fn(Entity) -> Entity>,
    ) -> Result;
    /// In a sequence, this drops all from `number` on.
    fn remove(&mut self, shape: &mut Shape, number: u64);
    /// Counts the page at `position` as written.
    fn touch(&mut self, position: usize);
    fn copy_value(&self, shape: &Shape, number: u64, to: &mut Shape, values: &mut dyn AnyValues);

    /// Adds the runs written since the last boundary, in no order.
    fn written_runs(&self, runs: &mut Vec<u64>);
    /// The slots that had a value at the last boundary, and now have another.
    fn changed(&self, shape: &Shape, run: u64) -> Mask;
    /// Reports each number that is not as it was at the last boundary, with its bytes if it has any.
    fn differences(&self, shape: &Shape, run: u64, report: &mut dyn FnMut(u64, Option<&[u8]>));

    fn freeze(&mut self, shape: &Shape, moment: Moment) -> Option<Frozen>;
    /// The same for only some slots of some runs, as they are now.
    fn freeze_part(&self, shape: &Shape, wanted: &[(u64, Mask)]) -> Option<Frozen>;
    /// Fills an empty column, and says whether the frozen one was of its type.
    fn thaw(&mut self, shape: &mut Shape, frozen: &Frozen) -> bool;
    /// Fills an empty column.
    fn decode_pages(&mut self, shape: &mut Shape, pages: &[EncodedPage]) -> Result;
    /// Brings a copy of the values up to date, or makes one.
    fn copy_into(&self, copy: &mut Option<Box<dyn AnyValues>>);
    /// Brings a copy of the values up to date.
    fn copy_to(&self, copy: &mut dyn AnyValues);
    /// An empty draft of this type.
    fn new_draft(&self) -> Box<dyn AnyValues>;
    /// Takes the values that a draft has in the slots that `matches` gives, of the pages it wrote.
    fn merge(&mut self, shape: &Shape, draft: &mut dyn AnyValues, matches: &dyn Fn(u64) -> Mask);

    /// Panics unless the pages that were written since the last boundary are sound.
    fn validate_writes(&self, shape: &Shape);
    /// Panics unless the column is as a seal has to leave it.
    fn validate_boundary(&self, shape: &Shape);
}

impl<T: Field> AnyValues for Values<T> {
    fn schema(&self) -> Schema {
        Schema::of::<T>()
    }

    fn len(&self) -> usize {
        Values::len(self)
    }

    fn stamp(&self, shape: &Shape, run: u64) -> u64 {
        let count = shape.page(run).map_or(0, |(_, slots)| slots.count() as u64);
        self.directory.get(run).map_or(0, |page| page.version * (RUN as u64 + 1) + count)
    }

    fn watch(&mut self) {
        self.watched = true;
    }

    fn set_recording(&mut self, recording: bool) {
        self.record(recording);
    }

    fn seal(&mut self, shape: &Shape, step: Step, oldest: Step) {
        self.close(shape, step, oldest);
    }

    fn compact(&mut self, shape: &Shape) {
        self.drop_removed(shape);
    }

    fn rewind(&mut self, step: Step) {
        self.restore(step);
    }

    fn digest(&mut self, shape: &Shape, key: u128, buffer: &mut Buffers) -> u128 {
        self.sum_digests(shape, key, buffer)
    }

    fn encode(&self, shape: &Shape, number: u64, out: &mut Vec<u8>) -> bool {
        let value = if self.by_entity {
            Column { shape, values: self }.get(number)
        } else {
            self.at(number as usize)
        };
        let Some(value) = value else { return false };
        value.encode(out);
        true
    }

    fn validate(&self, input: &mut Decoder<'_>) -> Result {
        T::decode(input).map(drop)
    }

    fn decode(
        &mut self,
        shape: &mut Shape,
        number: u64,
        input: &mut Decoder<'_>,
        remap: Option<&dyn Fn(Entity) -> Entity>,
    ) -> Result {
        let mut value = T::decode(input)?;
        if let Some(remap) = remap {
            value.visit_entities(|entity| *entity = remap(*entity));
        }
        if self.by_entity {
            ColumnMut { shape, values: self }.insert(number, value);
        } else {
            self.put(number as usize, value);
        }
        Ok(())
    }

    fn remove(&mut self, shape: &mut Shape, number: u64) {
        if self.by_entity {
            ColumnMut { shape, values: self }.remove(number);
        } else {
            self.truncate(number as usize);
        }
    }

    fn copy_value(&self, shape: &Shape, number: u64, to: &mut Shape, values: &mut dyn AnyValues) {
        if let Some(value) = (Column { shape, values: self }).get(number) {
            ColumnMut { shape: to, values: typed_mut(values) }.insert(number, value.clone());
        }
    }

    fn touch(&mut self, position: usize) {
        self.write(position);
    }

    fn written_runs(&self, runs: &mut Vec<u64>) {
        runs.extend(self.written());
    }

    fn changed(&self, shape: &Shape, run: u64) -> Mask {
        let mut changed = Mask::EMPTY;
        self.compare_sealed(shape, run, |slot, old, new| {
            if old.is_some() && new.is_some() {
                changed.set(slot);
            }
        });
        changed
    }

    fn differences(&self, shape: &Shape, run: u64, report: &mut dyn FnMut(u64, Option<&[u8]>)) {
        let mut bytes = Vec::new();
        self.compare_sealed(shape, run, |slot, _, new| {
            let number = run * self.span() + slot as u64;
            let Some(new) = new else { return report(number, None) };
            bytes.clear();
            new.encode(&mut bytes);
            report(number, Some(&bytes));
        });
    }

    fn freeze(&mut self, shape: &Shape, moment: Moment) -> Option<Frozen> {
        self.freeze_at(shape, moment)
    }

    fn freeze_part(&self, shape: &Shape, wanted: &[(u64, Mask)]) -> Option<Frozen> {
        Frozen::part_of(wanted, &|run| self.view(shape, run))
    }

    fn thaw(&mut self, shape: &mut Shape, frozen: &Frozen) -> bool {
        self.fill_frozen(shape, frozen)
    }

    fn decode_pages(&mut self, shape: &mut Shape, pages: &[EncodedPage]) -> Result {
        self.fill_encoded(shape, pages)
    }

    fn copy_into(&self, copy: &mut Option<Box<dyn AnyValues>>) {
        let copy = copy.get_or_insert_with(|| Box::new(Self::by_entity(None)));
        self.copy_to(&mut **copy);
    }

    fn copy_to(&self, copy: &mut dyn AnyValues) {
        typed_mut::<T>(copy).copy_pages(self);
    }

    fn new_draft(&self) -> Box<dyn AnyValues> {
        Box::new(Self::empty_draft())
    }

    fn merge(&mut self, shape: &Shape, draft: &mut dyn AnyValues, matches: &dyn Fn(u64) -> Mask) {
        self.merge_draft(shape, draft, matches);
    }

    fn validate_writes(&self, shape: &Shape) {
        self.check_writes(shape);
    }

    fn validate_boundary(&self, shape: &Shape) {
        self.check_boundary(shape);
    }
}
