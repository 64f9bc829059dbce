//! The half of a column that holds the values.
//!
//! Each [`Page`] is a vector with one value for each slot that its shape holds, in order of slot.
//! Whoever changes one tells the column's [`WriteTracker`] first.

use prefetch_index::prefetch_index;

use super::directory::Directory;
use super::frozen::FrozenCache;
use super::mask::{RUN, split};
use super::pool::Pool;
use super::record::{Kept, OldPage};
use super::repack::{drop_missing, keep_range};
use super::sequence;
use super::shape::Shape;
use super::tracker::{At, WriteTracker};
use super::undo::{Saved, Step};
use super::write_log::Write;
use crate::state::{Buffers, Field};

/// The values of one run, packed in order of slot.
pub struct Page<T> {
    pub(crate) items: Vec<T>,
    /// Two pages of one column with the same version have the same value in each slot that both have.
    /// Not every spawn and removal counts as a write, so their slots may differ.
    pub(super) version: u64,
    /// Its share of the hash at the last boundary, or zero if that has to be worked out again.
    pub(super) digest: u128,
    pub(super) saved: Saved,
}

impl<T> Default for Page<T> {
    fn default() -> Self {
        Self { items: Vec::new(), version: 0, digest: 0, saved: Saved::default() }
    }
}

/// Starts fetching the values of a page shortly after `position`. The processor cannot guess where
/// the next page lies, and in an old world, where pages are small, the wait would be most of the work.
#[inline(always)]
pub(crate) fn look_ahead<T>(pages: &[Page<T>], position: usize) {
    const LINE: usize = 64;
    if let Some(page) = pages.get(position + 3).filter(|_| size_of::<T>() > 0) {
        for line in 0..5 {
            prefetch_index(&page.items, line * LINE / size_of::<T>());
        }
    }
}

/// Lists the keys under which a value is indexed.
pub(crate) type Keys<T> = fn(&T, &mut dyn FnMut(u64));

/// A column's values.
pub struct Values<T> {
    pub(super) directory: Directory<Page<T>>,
    pub(super) tracker: WriteTracker<T>,
    pub(super) pool: Pool<T>,
    pub(super) frozen: FrozenCache<T>,
    /// Whether there is a value per entity, with a shape to say which, or a gapless sequence.
    pub(super) by_entity: bool,
    pub(super) keys: Option<Keys<T>>,
    /// Takes the writes that a query makes to despawned entities.
    pub(super) scratch: Vec<Option<T>>,
}

impl<T: Field> Values<T> {
    /// A column with a value for some entities.
    pub(crate) fn by_entity(keys: Option<Keys<T>>) -> Self {
        Self {
            directory: Directory::default(),
            tracker: WriteTracker::default(),
            pool: Pool::default(),
            frozen: FrozenCache::default(),
            by_entity: true,
            keys,
            scratch: Vec::new(),
        }
    }

    /// A column that is a sequence: a vector, a grid's cells, or a resource as a sequence of one.
    pub(crate) fn sequence() -> Self {
        Self { by_entity: false, ..Self::by_entity(None) }
    }

    /// How many numbers a page covers.
    pub(super) fn span(&self) -> u64 {
        (if self.by_entity { RUN } else { sequence::PAGE }) as u64
    }

    #[inline]
    pub(super) fn page_at<'a>(&self, shape: &'a Shape, run: u64) -> At<'a> {
        At { run, shape: self.by_entity.then_some(shape) }
    }

    #[inline]
    pub(crate) fn pages(&self) -> &[Page<T>] {
        &self.directory.pages
    }

    /// The pages, the tracker that must be told of writes to them, and `scratch` throwaway values.
    #[inline]
    pub(crate) fn parts(
        &mut self,
        scratch: usize,
    ) -> (&mut [Page<T>], &mut WriteTracker<T>, &mut [Option<T>]) {
        if self.scratch.len() < scratch {
            self.scratch.resize(scratch, None);
        }
        (&mut self.directory.pages, &mut self.tracker, &mut self.scratch)
    }

    /// The position of a run's page, which is made if need be.
    pub(super) fn ensure(&mut self, run: u64) -> usize {
        self.directory.ensure(run, || self.tracker.digests.new_page(run))
    }

    /// All the values of a run's page, for writing. It is made if need be.
    pub(super) fn write_page(&mut self, at: At<'_>) -> &mut Vec<T> {
        let position = self.ensure(at.run);
        let page = &mut self.directory.pages[position];
        self.tracker.write_page(at, page);
        &mut page.items
    }

    /// The values of the page at `position`, with room for that of one more slot.
    #[inline(always)]
    pub(super) fn grow(&mut self, position: usize, run: u64, slot: usize) -> &mut Vec<T> {
        debug_assert_eq!(self.directory.runs[position], run, "both halves have the same pages");
        let page = &mut self.directory.pages[position];
        self.tracker.reshape(run, page, Write::Value(slot as u16));
        if page.items.len() == page.items.capacity() {
            self.pool.enlarge(&mut page.items);
        }
        &mut page.items
    }

    /// Adds a value to the end of the last page, which has gained or lost one in this step already.
    /// So it is in the open record, and its version and its mask together still tell it from any other.
    #[inline(always)]
    pub(super) fn push_last(&mut self, number: u64, value: T) {
        let (run, slot) = split(number);
        debug_assert_eq!(self.directory.runs.last(), Some(&run), "both halves have the same pages");
        let page = self.directory.pages.last_mut().expect("the shape has a last page");
        if page.items.len() == page.items.capacity() {
            self.pool.enlarge(&mut page.items);
        }
        page.items.push(value);
        self.tracker.log.note(run, Write::Value(slot as u16));
    }

    /// Moves the values of consecutive slots, from `first` on, to the end of a run's page.
    pub(super) fn append(&mut self, run: u64, first: usize, values: &mut Vec<T>) {
        let position = self.ensure(run);
        let page = &mut self.directory.pages[position];
        self.tracker.reshape(run, page, Write::ValuesFrom(first as u16));
        let len = page.items.len() + values.len();
        self.pool.fit(&mut page.items, len);
        page.items.append(values);
    }

    /// Tells of the first removal from the page at `position`. The value stays until it is compacted.
    pub(super) fn note_removal(&mut self, position: usize) {
        let page = &mut self.directory.pages[position];
        self.tracker.reshape(self.directory.runs[position], page, Write::Reshaped);
    }

    /// Lets go of removed values, before the shape does, and says whether some page is empty.
    pub(super) fn drop_removed(&mut self, shape: &Shape) -> bool {
        let mut emptied = self.directory.pages.last().is_some_and(|page| page.items.is_empty());
        for run in shape.reshaped() {
            let (position, slots) = shape.page(run).expect("pages vanish only at a boundary");
            let page = &mut self.directory.pages[position];
            if !slots.is_compact() {
                self.tracker.compact(shape, slots, page);
                match slots.present_stretch() {
                    Some(kept) => keep_range(&mut page.items, kept),
                    None => drop_missing(&mut page.items, &slots.held, &slots.present),
                }
            }
            debug_assert_eq!(page.items.len(), slots.count(), "each present slot has one value");
            self.pool.fit(&mut page.items, slots.count());
            emptied |= page.items.is_empty();
        }
        emptied
    }

    /// Lets go of removed values and of empty pages, and closes the open record.
    pub(super) fn close(&mut self, shape: &Shape, step: Step, oldest: Step, buffer: &mut Buffers) {
        self.correct_digests(shape, buffer);
        let emptied = self.drop_removed(shape);
        if step >= oldest {
            self.close_patches(shape);
        }
        if emptied {
            self.drop_empty_pages();
        }
        self.tracker.undo.open.sort();
        self.tracker.undo.seal(step, oldest);
        if self.tracker.log.is_followed() {
            let len = if self.by_entity { shape.len() } else { self.len() };
            self.tracker.log.fit(len);
        }
    }

    /// Gives each open patch the slots that its page has as the step ends.
    fn close_patches(&mut self, shape: &Shape) {
        for place in 0..self.tracker.undo.open.pages.len() {
            let OldPage { run, kept: Kept::Patch(patch), .. } = self.tracker.undo.open.pages[place]
            else {
                continue;
            };
            let len = self.directory.get(run).map_or(0, |page| page.items.len());
            self.tracker.undo.open.patches[patch].after = self.page_at(shape, run).present(len);
        }
    }

    pub(super) fn drop_empty_pages(&mut self) {
        self.directory.retain(|_, page| {
            if page.items.is_empty() {
                self.tracker.digests.drop_page(page.digest);
                self.pool.fit(&mut page.items, 0);
            }
            !page.items.is_empty()
        });
    }
}
