//! A column's share of the hash, kept up to date as its pages are written.
//!
//! A page's digest is the sum of its values' [terms](super::value_digest), times a factor of its
//! column and run. The column's share is the wrapping sum of its pages' digests.
//!
//! Nothing is hashed until the hash is asked for. From then on, a page that a step wrote in a few
//! places has its digest *corrected* as the step is sealed: the undo record has the old values to
//! take out. A page that is saved whole loses its digest, and is listed as *stale* until the next
//! hash streams through it.
//!
//! A page's digest is always that of the last boundary, and the sum is always that of the digests
//! that the pages hold.

use super::directory::find;
use super::record::{Kept, Patch};
use super::shape::Shape;
use super::shape_page::EVERY_SLOT;
use super::tracker::At;
use super::value_digest::{Terms, condense, page_factor};
use super::values::{Page, Values, look_ahead};
use crate::state::{Buffers, Field};

/// A world that nobody hashes would list its stale pages for ever, so past this many the list
/// gives way to a scan.
const MOST_LISTED: usize = 1024;

#[derive(Default)]
pub struct Digests {
    /// The digest of the column's label.
    pub(super) key: u128,
    /// The sum of the digests that pages hold.
    sum: u128,
    /// The runs whose digest is missing.
    stale: Vec<u64>,
}

impl Digests {
    pub fn sum(&self) -> u128 {
        self.sum
    }

    /// Gives a page a new digest, or with zero marks it as stale.
    #[inline]
    pub fn replace(&mut self, run: u64, digest: &mut u128, new: u128) {
        self.sum = self.sum.wrapping_sub(*digest).wrapping_add(new);
        let old = std::mem::replace(digest, new);
        if old != 0 && new == 0 {
            self.list(run);
        }
    }

    pub fn new_page<T>(&mut self, run: u64) -> Page<T> {
        self.list(run);
        Page::default()
    }

    pub fn drop_page(&mut self, digest: u128) {
        self.sum = self.sum.wrapping_sub(digest);
    }

    #[inline]
    fn list(&mut self, run: u64) {
        if self.stale.len() < MOST_LISTED {
            self.stale.push(run);
        }
    }

    /// Takes the runs that may be stale, in order. `runs` are all that the column has.
    fn take_stale(&mut self, runs: &[u64]) -> Vec<u64> {
        let mut stale = std::mem::take(&mut self.stale);
        if stale.len() >= MOST_LISTED {
            stale.clear();
            stale.extend_from_slice(runs);
        } else if !stale.is_sorted_by(|a, b| a < b) {
            #[expect(clippy::disallowed_methods, reason = "ties are identical")]
            stale.sort_unstable();
            stale.dedup();
        }
        stale
    }
}

impl<T: Field> Values<T> {
    /// Brings the digests of patched pages to the boundary that is being sealed.
    pub(super) fn correct_digests(&mut self, shape: &Shape, buffer: &mut Buffers) {
        if !self.tracker.undo.open.has_patches() {
            return;
        }
        for place in 0..self.tracker.undo.open.pages.len() {
            let Some((position, correction)) = self.correction(shape, place, buffer) else {
                continue;
            };
            let digest = &mut self.directory.pages[position].digest;
            let corrected = digest.wrapping_add(correction);
            self.tracker.digests.replace(self.directory.runs[position], digest, corrected);
        }
    }

    /// The column's share of the hash as it is now, which may be between boundaries.
    pub(super) fn sum_digests(&mut self, shape: &Shape, buffer: &mut Buffers) -> u128 {
        // What has been written since the boundary is counted, but is not kept.
        let mut unsettled = 0u128;
        for place in 0..self.tracker.undo.open.pages.len() {
            if let Some((_, correction)) = self.correction(shape, place, buffer) {
                unsettled = unsettled.wrapping_add(correction);
            }
        }
        let mut stale = self.tracker.digests.take_stale(&self.directory.runs);
        stale.retain(|&run| {
            let found = find(&self.directory.runs, run).ok();
            let Some(position) = found.filter(|at| self.pages()[*at].digest == 0) else {
                return false;
            };
            look_ahead(self.pages(), position);
            let digest = self.page_digest(shape, position, buffer);
            let page = &mut self.directory.pages[position];
            let is_unsettled = self.tracker.undo.place(page.saved).is_some();
            if is_unsettled || digest == 0 {
                unsettled = unsettled.wrapping_add(digest);
                return true;
            }
            self.tracker.digests.replace(run, &mut page.digest, digest);
            false
        });
        self.tracker.digests.stale = stale;
        self.tracker.digests.sum.wrapping_add(unsettled)
    }

    /// Works out the digest of the page at `position` from all of its values.
    fn page_digest(&self, shape: &Shape, position: usize, buffer: &mut Buffers) -> u128 {
        let terms = Terms::new();
        let items = &self.pages()[position].items;
        let slots = shape.pages().get(position);
        let held = slots.map_or(&EVERY_SLOT[..items.len()], |slots| slots.slots());
        let mut sum = terms.sum(held, items, buffer);
        if let Some(slots) = slots.filter(|slots| !slots.is_compact()) {
            for removed in (slots.held & !slots.present).into_slots() {
                let value = &items[slots.index(removed)];
                sum = sum.wrapping_sub(terms.of(removed, condense(value, buffer)));
            }
        }
        sum.wrapping_mul(page_factor(self.tracker.digests.key, self.directory.runs[position]))
    }

    /// For the page at this place in the open record, if it is patched and has a digest: its
    /// position, and what the step's writes add to that digest.
    #[inline(never)]
    fn correction(
        &self,
        shape: &Shape,
        place: usize,
        buffer: &mut Buffers,
    ) -> Option<(usize, u128)> {
        let record = &self.tracker.undo.open;
        let old = &record.pages[place];
        let Kept::Patch(patch) = old.kept else { return None };
        let position = find(&self.directory.runs, old.run).ok()?;
        let page = &self.pages()[position];
        if page.digest == 0 {
            return None;
        }
        let at = self.page_at(shape, old.run);
        let change = change_of_sum(at, &page.items, &record.patches[patch], old.len, buffer);
        Some((position, change.wrapping_mul(page_factor(self.tracker.digests.key, old.run))))
    }
}

/// The terms of a patched page's new values, less those of its old ones.
fn change_of_sum<T: Field>(
    at: At<'_>,
    items: &[T],
    patch: &Patch<T>,
    old_len: usize,
    buffer: &mut Buffers,
) -> u128 {
    let terms = Terms::new();
    let slots = at.shape.and_then(|shape| shape.page(at.run));
    let held = |slot| &items[slots.map_or(slot, |(_, slots)| slots.index(slot))];
    let mut term = |slot, value: &T| terms.of(slot, condense(value, buffer));
    let sealed = at.sealed(old_len);
    let present = at.present(items.len());
    // The slots that came or went, and are not in the patch. Their values are all still held.
    let mut reshaped = sealed ^ present;
    let mut change = 0u128;
    for (slot, old) in patch.iter() {
        reshaped.clear(slot);
        if sealed.get(slot) {
            change = change.wrapping_sub(term(slot, old));
        }
        if present.get(slot) {
            change = change.wrapping_add(term(slot, held(slot)));
        }
    }
    for slot in reshaped.slots() {
        let term = term(slot, held(slot));
        change = change.wrapping_add(if present.get(slot) { term } else { term.wrapping_neg() });
    }
    change
}
