//! A column's values with the type erased, for sealing, hashing, loading and whatever else does not
//! know it. Most methods work on a page or a whole column, so the dynamic call costs little.

use std::any::Any;

use super::column::{Column, ColumnMut};
use super::encoded::EncodedPage;
use super::frozen::{Frozen, Moment};
use super::mask::Mask;
use super::shape::Shape;
use super::shape_page::ShapePage;
use super::typed_mut;
use super::undo::Step;
use super::value_digest::{fingerprint, fingerprint_width};
use super::values::Values;
use super::write_log::WriteLog;
use crate::entity::Entity;
use crate::error::Result;
use crate::state::{Buffers, Decoder, Field, Schema};

/// What the engine does to a column without knowing its type. Each takes the column's own shape.
pub trait AnyValues: Any + Send + Sync {
    fn schema(&self) -> Schema;
    /// How many values a sequence has.
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool {
        self.len() == 0
    }
    /// How many numbers a page covers.
    fn span(&self) -> u64;
    fn runs(&self) -> &[u64];
    /// The slots of a run that have a value, and the version of its page.
    fn present(&self, shape: &Shape, run: u64) -> (Mask, u64);

    /// Gives it the digest of its label, which is part of each page's.
    fn set_key(&mut self, key: u128);
    fn set_recording(&mut self, recording: bool);
    fn compact(&mut self, shape: &Shape);
    fn seal(&mut self, shape: &Shape, step: Step, oldest: Step, buffer: &mut Buffers);
    /// Drops the records of steps before `oldest`.
    fn forget(&mut self, oldest: Step);
    fn rewind(&mut self, shape: &Shape, step: Step);
    fn digest(&mut self, shape: &Shape, buffer: &mut Buffers) -> u128;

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
    /// Tells of the first removal from the page at `position`.
    fn note_removal(&mut self, position: usize);
    fn copy_value(&self, shape: &Shape, number: u64, to: &mut Shape, values: &mut dyn AnyValues);

    /// Adds the runs written since the last boundary, in no order.
    fn written_runs(&self, runs: &mut Vec<u64>);
    /// The slots of a run that came, went or got another value since the last boundary.
    fn differing(&self, shape: &Shape, run: u64) -> Mask;
    fn log(&self) -> &WriteLog;
    /// How many bytes of a fingerprint can be other than zero.
    fn fingerprint_width(&self) -> usize;
    /// Adds the fingerprints of some present slots of a run.
    fn fingerprints(
        &self,
        shape: &Shape,
        run: u64,
        slots: &Mask,
        out: &mut Vec<u64>,
        buffer: &mut Buffers,
    );

    fn freeze(&mut self, shape: &Shape, moment: Moment) -> Option<Frozen>;
    /// The same for only some slots of some runs, as they are now.
    fn freeze_part(&self, shape: &Shape, wanted: &[(u64, Mask)]) -> Option<Frozen>;
    /// Fills an empty column, and says whether the frozen one was of its type.
    fn thaw(&mut self, shape: &mut Shape, frozen: &Frozen) -> bool;
    /// Fills an empty column.
    fn decode_pages(&mut self, shape: &mut Shape, pages: &[EncodedPage]) -> Result;
    /// An empty copy of this type.
    fn new_copy(&self) -> Box<dyn AnyValues>;
    /// Gives a copy what was `written` to one page. `held` are the slots that the copy's page has.
    fn copy_page(&self, slots: &ShapePage, copy: &mut dyn AnyValues, held: &Mask, written: &Mask);
    /// Drops the pages of a copy that its column no longer has.
    fn fit_copy(&mut self, shape: &Shape);
    /// Takes a draft's values of some present slots of a run.
    fn merge(&mut self, shape: &Shape, draft: &mut dyn AnyValues, run: u64, slots: &Mask);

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

    fn span(&self) -> u64 {
        Values::span(self)
    }

    fn runs(&self) -> &[u64] {
        &self.directory.runs
    }

    fn present(&self, shape: &Shape, run: u64) -> (Mask, u64) {
        match self.directory.get(run) {
            Some(page) => (self.page_at(shape, run).present(page.items.len()), page.version),
            None => (Mask::EMPTY, 0),
        }
    }

    fn set_key(&mut self, key: u128) {
        self.tracker.digests.key = key;
    }

    fn set_recording(&mut self, recording: bool) {
        self.tracker.recording = recording;
    }

    fn compact(&mut self, shape: &Shape) {
        self.drop_removed(shape);
    }

    fn seal(&mut self, shape: &Shape, step: Step, oldest: Step, buffer: &mut Buffers) {
        self.close(shape, step, oldest, buffer);
    }

    fn forget(&mut self, oldest: Step) {
        self.tracker.undo.forget(oldest);
    }

    fn rewind(&mut self, shape: &Shape, step: Step) {
        self.restore(shape, step);
    }

    fn digest(&mut self, shape: &Shape, buffer: &mut Buffers) -> u128 {
        self.sum_digests(shape, buffer)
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

    fn note_removal(&mut self, position: usize) {
        Values::note_removal(self, position);
    }

    fn written_runs(&self, runs: &mut Vec<u64>) {
        runs.extend(self.tracker.undo.open.pages.iter().map(|old| old.run));
    }

    fn differing(&self, shape: &Shape, run: u64) -> Mask {
        self.compare_sealed(shape, run)
    }

    fn log(&self) -> &WriteLog {
        &self.tracker.log
    }

    fn fingerprint_width(&self) -> usize {
        fingerprint_width::<T>()
    }

    fn fingerprints(
        &self,
        shape: &Shape,
        run: u64,
        slots: &Mask,
        out: &mut Vec<u64>,
        buffer: &mut Buffers,
    ) {
        let Some(page) = self.directory.get(run) else { return };
        let shape_page = shape.page(run);
        for slot in slots.slots() {
            let index = shape_page.map_or(slot, |(_, shape_page)| shape_page.index(slot));
            out.push(fingerprint(&page.items[index], buffer));
        }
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

    fn new_copy(&self) -> Box<dyn AnyValues> {
        Box::new(Self::empty_copy())
    }

    fn copy_page(&self, slots: &ShapePage, copy: &mut dyn AnyValues, held: &Mask, written: &Mask) {
        typed_mut::<T>(copy).copy_writes(self, slots, held, written);
    }

    fn fit_copy(&mut self, shape: &Shape) {
        self.fit_to(shape);
    }

    fn merge(&mut self, shape: &Shape, draft: &mut dyn AnyValues, run: u64, slots: &Mask) {
        self.merge_page(shape, typed_mut(draft), run, slots);
    }

    fn validate_writes(&self, shape: &Shape) {
        self.check_writes(shape);
    }

    fn validate_boundary(&self, shape: &Shape) {
        self.check_boundary(shape);
    }
}
