//! The half of a column that holds the values, and records what a tick overwrites.
//!
//! Each [`Page`] is a vector with one value for each slot that its shape holds, in order of slot.
//! Every write goes through [`WriteTracker::touch`] first, which does three things. It copies the
//! page to the open undo record, unless it is there already. It gives the page a new version, by
//! which snapshots and mirrors know that it changed. And it marks the page's digest as stale.
//!
//! An undo record is one buffer, with the old pages end to end. A rewind copies the oldest copy of
//! each page back, with its version and its digest. The column's highest version never goes back,
//! so no version is ever given to two different pages.

use std::ops::Range;

use prefetch_index::prefetch_index;

use super::directory::{Directory, find};
use super::frozen::FrozenCache;
use super::mask::RUN;
use super::page_digests::Digests;
use super::pool::Pool;
use super::sequence;
use super::shape::Shape;
use super::undo::{Record, Saved, Step, Undo};
use crate::state::Field;

/// The values of one run, packed in order of slot.
pub struct Page<T> {
    pub(crate) items: Vec<T>,
    /// Two pages of one column with the same version hold the same values. Only the first removal
    /// in a tick counts as a write, so one may have fewer of them present than the other.
    pub(super) version: u64,
    /// Zero when it has to be worked out again.
    pub(super) digest: u128,
    saved: Saved,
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

/// `extend_from_slice`, in pieces that are too small for glibc to copy with `rep movsb`, which on
/// AMD's processors is slower than its vector loop.
#[inline]
fn append<T: Clone>(to: &mut Vec<T>, items: &[T]) {
    const PIECE_BYTES: usize = 2048;
    to.reserve(items.len());
    let piece = PIECE_BYTES.checked_div(size_of::<T>()).unwrap_or(usize::MAX).max(1);
    for piece in items.chunks(piece) {
        to.extend_from_slice(piece);
    }
}

/// A page as it was before a tick first wrote it.
pub(super) struct OldPage {
    run: u64,
    items: Range<usize>,
    version: u64,
    digest: u128,
}

/// Old pages lie end to end in one buffer, so that saving one is an append however small it is.
pub(super) struct OldPages<T> {
    pages: Vec<OldPage>,
    items: Vec<T>,
}

impl<T> Default for OldPages<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), items: Vec::new() }
    }
}

impl<T> Record for OldPages<T> {
    fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }
    fn clear(&mut self) {
        self.pages.clear();
        self.items.clear();
    }
}

/// What has to be told of a write to a column. It is apart from the pages so that a query can hand
/// out one page while it goes on to touch the next.
pub struct WriteTracker<T> {
    undo: Undo<OldPages<T>>,
    recording: bool,
    /// The highest version given to any page.
    pub(super) version: u64,
    pub(super) digests: Digests,
}

impl<T: Clone> WriteTracker<T> {
    /// Every write to a page goes through here first.
    #[inline(always)]
    pub(crate) fn touch(&mut self, run: u64, page: &mut Page<T>) {
        if self.recording && self.undo.place(page.saved).is_none() {
            self.save(run, page);
        }
        self.version += 1;
        page.version = self.version;
        if page.digest != 0 {
            self.digests.replace(run, &mut page.digest, 0);
        }
    }

    #[inline(never)]
    fn save(&mut self, run: u64, page: &mut Page<T>) {
        page.saved = self.undo.note(self.undo.open.pages.len());
        let OldPages { pages, items } = &mut self.undo.open;
        let start = items.len();
        append(items, &page.items);
        pages.push(OldPage {
            run,
            items: start..items.len(),
            version: page.version,
            digest: page.digest,
        });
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
    /// A monitor compares this column with its old pages, so it records them with history off too.
    pub(super) watched: bool,
    /// Takes the writes that a query makes to despawned entities.
    pub(super) scratch: Vec<Option<T>>,
}

impl<T: Field> Values<T> {
    /// A column with a value for some entities.
    pub(crate) fn by_entity(keys: Option<Keys<T>>) -> Self {
        let tracker = WriteTracker {
            undo: Undo::default(),
            recording: true,
            version: 0,
            digests: Digests::default(),
        };
        Self {
            directory: Directory::default(),
            tracker,
            pool: Pool::default(),
            frozen: FrozenCache::default(),
            by_entity: true,
            keys,
            watched: false,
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

    /// The values of the page at `position`, for writing.
    #[inline]
    pub(super) fn write(&mut self, position: usize) -> &mut Vec<T> {
        let page = &mut self.directory.pages[position];
        self.tracker.touch(self.directory.runs[position], page);
        &mut page.items
    }

    /// The values of a run's page, which is made if need be, with room for one more.
    pub(super) fn grow(&mut self, run: u64) -> &mut Vec<T> {
        let position = self.directory.ensure(run, || self.tracker.digests.new_page(run));
        self.grow_at(position, run)
    }

    /// The values of the page at `position`, with room for one more.
    #[inline(always)]
    pub(super) fn grow_at(&mut self, position: usize, run: u64) -> &mut Vec<T> {
        debug_assert_eq!(self.directory.runs[position], run, "both halves have the same pages");
        let page = &mut self.directory.pages[position];
        self.tracker.touch(run, page);
        if page.items.len() == page.items.capacity() {
            self.pool.enlarge(&mut page.items);
        }
        &mut page.items
    }

    /// The runs written since the last boundary, in no order. It needs recording to have been on.
    pub(super) fn written(&self) -> impl Iterator<Item = u64> {
        self.tracker.undo.open.pages.iter().map(|old| old.run)
    }

    /// A run's values at the last boundary, and their version.
    pub(super) fn sealed(&self, run: u64) -> (&[T], u64) {
        let Some(page) = self.directory.get(run) else { return (&[], 0) };
        let OldPages { pages, items } = &self.tracker.undo.open;
        match self.tracker.undo.place(page.saved) {
            Some(at) => (&items[pages[at].items.clone()], pages[at].version),
            None => (&page.items, page.version),
        }
    }

    /// A run's values before `step`, which is the last that was sealed, if that step wrote them.
    pub(super) fn before(&self, step: Step, run: u64) -> Option<&[T]> {
        let OldPages { pages, items } = self.tracker.undo.latest(step)?;
        let at = pages.binary_search_by_key(&run, |old| old.run).ok()?;
        Some(&items[pages[at].items.clone()])
    }

    pub(super) fn record(&mut self, recording: bool) {
        self.tracker.recording = recording || self.watched;
    }

    /// Lets go of removed values, and says whether some page is empty.
    pub(super) fn drop_removed(&mut self, shape: &Shape) -> bool {
        let mut emptied = self.directory.pages.last().is_some_and(|page| page.items.is_empty());
        for run in shape.reshaped() {
            let (position, slots) = shape.page(run).expect("pages vanish only at a boundary");
            let items = &mut self.directory.pages[position].items;
            if slots.present.is_empty() {
                items.clear();
            } else if !slots.is_compact() {
                let mut held = slots.slots().iter();
                items.retain(|_| held.next().is_some_and(|slot| slots.present.get((*slot).into())));
            }
            debug_assert_eq!(items.len(), slots.count(), "one value is left for each present slot");
            self.pool.fit(items, items.len());
            emptied |= items.is_empty();
        }
        emptied
    }

    /// Lets go of removed values and of empty pages, and closes the open record.
    pub(super) fn close(&mut self, shape: &Shape, step: Step, oldest: Step) {
        if self.drop_removed(shape) {
            self.drop_empty_pages();
        }
        #[expect(clippy::disallowed_methods, reason = "no key comes twice")]
        self.tracker.undo.open.pages.sort_unstable_by_key(|old| old.run);
        self.tracker.undo.seal(step, oldest);
    }

    /// Puts back the pages that were written in `step` and since.
    pub(super) fn restore(&mut self, step: Step) {
        let Self { directory, tracker: WriteTracker { undo, digests, version, .. }, pool, .. } =
            self;
        let mut emptied = false;
        undo.unwind(step, |record, restored| {
            for old in &record.pages {
                let position = directory.ensure(old.run, || digests.new_page(old.run));
                if !directory.pages[position].saved.claim(restored) {
                    continue;
                }
                look_ahead(&directory.pages, position);
                let page = &mut directory.pages[position];
                let items = &mut record.items[old.items.clone()];
                // The record is about to be cleared, so values that own memory can be moved, not
                // cloned.
                if std::mem::needs_drop::<T>() && items.len() == page.items.len() {
                    page.items.swap_with_slice(items);
                } else {
                    page.items.clear();
                    pool.fit(&mut page.items, items.len());
                    append(&mut page.items, items);
                }
                digests.replace(old.run, &mut page.digest, old.digest);
                page.version = old.version;
                *version += 1;
                emptied |= items.is_empty();
            }
        });
        if emptied {
            self.drop_empty_pages();
        }
    }

    fn drop_empty_pages(&mut self) {
        self.directory.retain(|_, page| {
            if page.items.is_empty() {
                self.pool.fit(&mut page.items, 0);
            }
            !page.items.is_empty()
        });
    }

    /// Becomes a copy of `source`'s pages, copying only those that differ.
    pub(super) fn copy_pages(&mut self, source: &Self) {
        self.directory.retain(|run, _| find(&source.directory.runs, run).is_ok());
        for (run, theirs) in source.directory.iter() {
            let position = self.directory.ensure(run, Page::default);
            let ours = &mut self.directory.pages[position];
            // Sealing drops removed values from a page without giving it a new version.
            if ours.version != theirs.version || ours.items.len() != theirs.items.len() {
                ours.items.clone_from(&theirs.items);
                ours.version = theirs.version;
            }
        }
    }
}
