//! The store's invariants, which a debug build checks at each seal.
//!
//! Before the seal, the pages that the tick changed are checked in full: their counts, ranks and
//! lists agree with their masks, they have one value for each held slot, and the index agrees with
//! the values. After it, each page is checked in brief: the pages are in order, none is empty or
//! holds a removed value, the two halves match, and the digests add up. That keeps the cost near to
//! that of the tick itself.
//!
//! Nothing here allocates, since a steady tick must not.

use super::column::Column;
use super::directory::find;
use super::mask::join;
use super::sequence::PAGE;
use super::shape::Shape;
use super::values::Values;
use super::{ColumnId, Store};
use crate::state::Field;

impl<T: Field> Values<T> {
    pub(super) fn check_writes(&self, shape: &Shape) {
        for run in shape.reshaped() {
            let (position, slots) = shape.page(run).expect("a page vanished within a tick");
            slots.validate();
            let held = self.pages()[position].items.len();
            assert_eq!(held, slots.slots().len(), "run {run} has not one value for each held slot");
        }
        for run in self.tracker.undo.open.pages.iter().map(|old| old.run) {
            assert!(find(&self.directory.runs, run).is_ok(), "the written run {run} has no page");
        }
        let Some(keys) = self.keys else { return };
        for &(key, number) in shape.reindexed() {
            let mut has_key = false;
            if let Some(value) = (Column { shape, values: self }).get(number) {
                keys(value, &mut |listed| has_key |= listed == key);
            }
            let is_indexed = shape.is_indexed(key, number);
            assert_eq!(is_indexed, has_key, "the index is wrong about {number} under {key}");
        }
    }

    pub(super) fn check_boundary(&self, shape: &Shape) {
        let runs = &self.directory.runs;
        assert_eq!(runs.len(), self.pages().len(), "there is not one page for each run");
        assert!(runs.is_sorted_by(|a, b| a < b), "the pages are out of order");

        let mut digests = 0u128;
        for (run, page) in self.directory.iter() {
            assert!(!page.items.is_empty(), "the empty run {run} outlived its tick");
            assert!(
                page.version <= self.tracker.version,
                "run {run} has a version yet to be given"
            );
            digests = digests.wrapping_add(page.digest);
        }
        assert_eq!(
            digests,
            self.tracker.digests.sum(),
            "the sum is not that of the pages' digests"
        );

        if self.by_entity {
            self.check_fits(shape);
        } else {
            self.check_gapless(shape);
        }
    }

    fn check_fits(&self, shape: &Shape) {
        assert_eq!(shape.runs(), self.directory.runs, "the two halves have other pages");
        let mut count = 0;
        for ((run, page), slots) in self.directory.iter().zip(shape.pages()) {
            assert_eq!(slots.run, run, "a page is filed under another run");
            assert!(slots.is_compact(), "run {run} still holds a removed value");
            assert_eq!(
                page.items.len(),
                slots.count(),
                "run {run} has not one value for each slot"
            );
            count += slots.count();
        }
        assert_eq!(count, shape.len(), "the column's length is not that of its pages");
    }

    fn check_gapless(&self, shape: &Shape) {
        assert!(shape.runs().is_empty(), "a sequence has a shape");
        for (position, (run, page)) in self.directory.iter().enumerate() {
            let is_last = position + 1 == self.pages().len();
            assert_eq!(run, position as u64, "a sequence lacks a page");
            assert!(is_last || page.items.len() == PAGE, "a sequence has a gap in run {run}");
        }
    }
}

impl Store {
    /// An entity that has a value in `column` and none in `living`, in a run where either changed.
    pub fn find_orphan(&self, column: ColumnId, living: ColumnId) -> Option<u64> {
        let shape = self.shape(column);
        let living = self.shape(living);
        shape.reshaped().chain(living.reshaped()).find_map(|run| {
            let (_, page) = shape.page(run)?;
            let slot = (page.present & !*living.mask(run)).slots().next()?;
            Some(join(run, slot))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{NewColumn, Occupants};

    const COLUMN: ColumnId = ColumnId(0);
    const LIVING: ColumnId = ColumnId(1);

    /// A sealed store, with a write to it that is still open.
    fn store() -> Store {
        let indexed = Values::<u64>::by_entity(Some(|value, report| report(*value)));
        let column = |values| NewColumn {
            values,
            key: 0,
            occupants: Occupants::Owners,
            is_plain: true,
            is_watched: false,
        };
        let living = Values::<()>::by_entity(None);
        let columns = vec![column(Box::new(indexed)), column(Box::new(living))];
        let mut store = Store::new(columns, LIVING);
        for number in [1, 5, 5000] {
            store.column_mut::<u64>(COLUMN).insert(number, 7);
            store.column_mut::<()>(LIVING).insert(number, ());
        }
        store.seal(0, 0);
        store.column_mut::<u64>(COLUMN).insert(3, 7);
        store
    }

    /// A release build checks nothing by itself.
    fn seal(mut store: Store) {
        store.values[0].validate_writes(&store.shapes[0]);
        store.seal(1, 0);
        store.values[0].validate_boundary(&store.shapes[0]);
    }

    #[test]
    #[should_panic(expected = "not one value for each held slot")]
    fn a_lost_value_is_found() {
        let mut store = store();
        store.column_mut::<u64>(COLUMN).values.directory.pages[0].items.pop();
        seal(store);
    }

    #[test]
    #[should_panic(expected = "counted wrongly")]
    fn a_mask_that_parts_from_its_count_is_found() {
        let mut store = store();
        store.shapes[0].directory.pages[0].present.clear(5);
        seal(store);
    }

    #[test]
    #[should_panic(expected = "the index is wrong about 3")]
    fn a_stale_index_is_found() {
        let mut store = store();
        *store.column_mut::<u64>(COLUMN).get_mut(3).unwrap() = 8;
        seal(store);
    }

    #[test]
    #[should_panic(expected = "the sum is not that of the pages' digests")]
    fn a_digest_that_the_sum_missed_is_found() {
        let mut store = store();
        store.column_mut::<u64>(COLUMN).values.directory.pages[1].digest = 1;
        seal(store);
    }

    #[test]
    fn a_value_without_an_entity_is_found() {
        let mut store = store();
        assert_eq!(store.find_orphan(COLUMN, LIVING), Some(3));
        store.column_mut::<()>(LIVING).insert(3, ());
        assert_eq!(store.find_orphan(COLUMN, LIVING), None);
        store.column_mut::<()>(LIVING).remove(5000);
        assert_eq!(store.find_orphan(COLUMN, LIVING), Some(5000));
        seal(store);
    }
}
