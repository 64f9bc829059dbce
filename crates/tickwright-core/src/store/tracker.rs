//! The one way into a page for a write, which records it for all who need to know.
//!
//! A writer says which slots it is about to write, and the cost follows those:
//!
//! | It goes to | For | Unless |
//! |---|---|---|
//! | the open undo record, with the old values | rewinding, monitors, blending, the journal, and correcting the hash | history is off, and nobody compares or hashes the page |
//! | the [`WriteLog`] | cursors, and the copies that some systems are lent | there are none |
//! | the page's version | snapshots | |
//!
//! The column's highest version never goes back, so none is ever given to two different pages.

use super::mask::{Mask, Ranked};
use super::page_digests::Digests;
use super::record::{Kept, OldPage, OldPages, Patch};
use super::repack::{append, extend_repacked};
use super::shape::Shape;
use super::shape_page::ShapePage;
use super::undo::Undo;
use super::values::Page;
use super::write_log::{Write, WriteLog};

/// Which page is written.
#[derive(Clone, Copy)]
pub struct At<'a> {
    pub run: u64,
    /// None in a sequence.
    pub shape: Option<&'a Shape>,
}

impl<'a> At<'a> {
    #[inline]
    pub fn entities(shape: &'a Shape, run: u64) -> Self {
        Self { run, shape: Some(shape) }
    }

    #[inline]
    pub fn sequence(position: usize) -> Self {
        Self { run: position as u64, shape: None }
    }

    /// The slots that the page's `len` values are for, of which some may have been removed.
    pub(super) fn held(self, len: usize) -> Mask {
        match self.shape.and_then(|shape| shape.page(self.run)) {
            Some((_, slots)) => slots.held,
            None => Mask::first(len),
        }
    }

    /// The slots that are present, in a page of `len` values.
    pub(super) fn present(self, len: usize) -> Mask {
        self.shape.map_or_else(|| Mask::first(len), |shape| *shape.mask(self.run))
    }

    /// The slots that were present at the last boundary, when the page had `old_len` values.
    pub(super) fn sealed(self, old_len: usize) -> Mask {
        self.shape.map_or_else(|| Mask::first(old_len), |shape| *shape.sealed_mask(self.run))
    }
}

/// What has to be told of a write to a column. It is apart from the pages so that a query can hand
/// out one page while it goes on to write the next.
pub struct WriteTracker<T> {
    pub(super) undo: Undo<OldPages<T>>,
    /// Whether every old value is kept, and not only those that correct a digest.
    pub(super) recording: bool,
    /// The highest version given to any page.
    pub(super) version: u64,
    pub(super) digests: Digests,
    pub(super) log: WriteLog,
}

impl<T> Default for WriteTracker<T> {
    fn default() -> Self {
        Self {
            undo: Undo::default(),
            recording: true,
            version: 0,
            digests: Digests::default(),
            log: WriteLog::default(),
        }
    }
}

/// Whether a page of `len` values is better saved whole than by `count` of its slots.
#[inline]
fn is_dense<T>(count: usize, len: usize) -> bool {
    // A value that owns memory is no cheaper to clone or to hash in bulk.
    if std::mem::needs_drop::<T>() { count * 2 > len } else { count * 8 >= len }
}

/// Telling of writes. Each is called before the page changes.
impl<T: Clone> WriteTracker<T> {
    /// The value of one slot, which is at `index`, is written.
    #[inline(always)]
    pub(crate) fn write_value(
        &mut self,
        at: At<'_>,
        page: &mut Page<T>,
        slot: usize,
        index: usize,
    ) {
        if self.needs_values(page) {
            self.save_value(at, page, slot, index);
        }
        self.log.note(at.run, Write::Value(slot as u16));
        self.stamp(page);
    }

    /// The values of those of the `wanted` slots that are present are written.
    #[inline(always)]
    pub(crate) fn write_values(
        &mut self,
        shape: &Shape,
        slots: &ShapePage,
        page: &mut Page<T>,
        wanted: &Mask,
    ) {
        if self.needs_values(page) || self.log.is_followed() {
            self.track_values(shape, slots, page, wanted);
        }
        self.stamp(page);
    }

    /// Any of the page's values may be written.
    #[inline(always)]
    pub(crate) fn write_page(&mut self, at: At<'_>, page: &mut Page<T>) {
        if self.needs_values(page) {
            self.save_whole(at, page);
        }
        self.log.note(at.run, Write::Page);
        self.stamp(page);
    }

    /// The page gains a slot or loses one, and no value is overwritten.
    #[inline(always)]
    pub(super) fn reshape(&mut self, run: u64, page: &mut Page<T>, write: Write) {
        if self.undo.place(page.saved).is_none() && self.is_kept(page) {
            self.enter(run, page);
        }
        self.log.note(run, write);
        self.stamp(page);
    }

    /// The page lets go of the values that were removed from it.
    pub(super) fn compact(&mut self, shape: &Shape, slots: &ShapePage, page: &mut Page<T>) {
        if self.needs_values(page) {
            let removed = slots.held & !slots.present;
            let count = page.items.len() - slots.count();
            self.save_values(shape, slots, page, &removed, count);
        }
        self.log.note(slots.run, Write::Reshaped);
    }

    #[inline(always)]
    fn stamp(&mut self, page: &mut Page<T>) {
        self.version += 1;
        page.version = self.version;
    }

    #[inline(never)]
    fn track_values(
        &mut self,
        shape: &Shape,
        slots: &ShapePage,
        page: &mut Page<T>,
        wanted: &Mask,
    ) {
        let written = *wanted & slots.present;
        let count = written.count();
        if self.needs_values(page) {
            self.save_values(shape, slots, page, &written, count);
        }
        if is_dense::<T>(count, page.items.len()) {
            self.log.note(slots.run, Write::Page);
        } else {
            self.log.note_values(slots.run, &written);
        }
    }
}

/// Saving old values.
impl<T: Clone> WriteTracker<T> {
    /// Whether anybody wants the page as it was.
    #[inline(always)]
    fn is_kept(&self, page: &Page<T>) -> bool {
        self.recording || page.digest != 0
    }

    #[inline(always)]
    fn needs_values(&self, page: &Page<T>) -> bool {
        self.is_kept(page) && !self.undo.has_whole(page.saved)
    }

    #[inline(never)]
    fn save_value(&mut self, at: At<'_>, page: &mut Page<T>, slot: usize, index: usize) {
        if is_dense::<T>(self.patched(page) + 1, page.items.len()) {
            return self.save_whole(at, page);
        }
        self.patch(at.run, page).save(slot, &page.items[index]);
    }

    /// `written` has `count` slots, all of them held.
    #[inline(never)]
    fn save_values(
        &mut self,
        shape: &Shape,
        slots: &ShapePage,
        page: &mut Page<T>,
        written: &Mask,
        count: usize,
    ) {
        // Those that the patch has already are mostly the same ones, so they are not added.
        if is_dense::<T>(self.patched(page).max(count), page.items.len()) {
            return self.save_whole(At::entities(shape, slots.run), page);
        }
        let patch = self.patch(slots.run, page);
        for slot in written.slots() {
            patch.save(slot, &page.items[slots.index(slot)]);
        }
    }

    /// How many of the page's slots the open record has, if it does not have the page whole.
    #[inline]
    fn patched(&self, page: &Page<T>) -> usize {
        self.open_patch(page).map_or(0, Patch::len)
    }

    #[inline]
    pub(super) fn open_patch(&self, page: &Page<T>) -> Option<&Patch<T>> {
        match self.undo.open.pages[self.undo.place(page.saved)?].kept {
            Kept::Patch(at) => Some(&self.undo.open.patches[at]),
            _ => None,
        }
    }

    /// The patch of a page that is not saved whole, which is made if need be.
    #[inline]
    fn patch(&mut self, run: u64, page: &mut Page<T>) -> &mut Patch<T> {
        let place = self.undo.place(page.saved).unwrap_or_else(|| self.enter(run, page));
        let Kept::Patch(at) = self.undo.open.pages[place].kept else {
            unreachable!("a whole page needs no patch")
        };
        &mut self.undo.open.patches[at]
    }

    /// Puts a page in the open record with none of its values yet, and gives its place.
    #[inline(never)]
    fn enter(&mut self, run: u64, page: &mut Page<T>) -> usize {
        // A new page had no values, so that is all of them.
        let kept = if page.items.is_empty() {
            Kept::Whole(0)
        } else {
            Kept::Patch(self.undo.open.new_patch())
        };
        self.push(run, page, kept)
    }

    #[inline]
    fn push(&mut self, run: u64, page: &mut Page<T>, kept: Kept) -> usize {
        let place = self.undo.open.pages.len();
        let Page { version, digest, .. } = *page;
        self.undo.open.pages.push(OldPage { run, version, digest, len: page.items.len(), kept });
        page.saved = self.undo.note(place, matches!(kept, Kept::Whole(_)));
        place
    }

    /// Saves all of the page as it was at the boundary. Its digest can then no longer be corrected.
    #[inline(never)]
    fn save_whole(&mut self, at: At<'_>, page: &mut Page<T>) {
        if self.recording {
            let start = self.undo.open.items.len();
            if let Some(place) = self.undo.place(page.saved) {
                self.complete_patch(at, page, place);
                self.undo.open.pages[place].kept = Kept::Whole(start);
                page.saved = self.undo.note(place, true);
            } else {
                append(&mut self.undo.open.items, &page.items);
                self.push(at.run, page, Kept::Whole(start));
            }
        }
        self.digests.replace(at.run, &mut page.digest, 0);
    }

    /// Adds the whole of a patched page to the record's buffer.
    fn complete_patch(&mut self, at: At<'_>, page: &Page<T>, place: usize) {
        let OldPages { pages, items, patches, .. } = &mut self.undo.open;
        let Kept::Patch(patch) = pages[place].kept else { unreachable!("it is not whole yet") };
        extend_unpatched(items, at, &page.items, &patches[patch], pages[place].len);
    }
}

/// Appends to `out` the `old_len` values that a page had at the last boundary, given those that it
/// has now and its open patch.
pub(super) fn extend_unpatched<T: Clone>(
    out: &mut Vec<T>,
    at: At<'_>,
    items: &[T],
    patch: &Patch<T>,
    old_len: usize,
) {
    let held = at.held(items.len());
    let sealed = at.sealed(old_len);
    let start = out.len();
    // A value that is no longer held was saved as it was let go.
    let dropped = sealed & !held;
    extend_repacked(out, items, [&held, &sealed], &mut patch.within(&dropped));
    if patch.len() > 0 {
        let ranks = Ranked::new(sealed, old_len);
        for (slot, old) in patch.iter().filter(|(slot, _)| sealed.get(*slot) && held.get(*slot)) {
            out[start + ranks.rank(slot)].clone_from(old);
        }
    }
}
