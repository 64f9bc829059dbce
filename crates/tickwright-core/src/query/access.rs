//! The terms that reach one column: to read it, or to write it.

use std::marker::PhantomData;
use std::{mem, slice};

use prefetch_index::prefetch_index;

use super::planner::Declaration;
use super::term::{ANY, DIRECT, How, PACKED, Place, ReadTerm, SliceTerm, Term, Want};
use crate::matching::TermPlan;
use crate::registry::{AsComponent, Kind};
use crate::state::{Field, State};
use crate::store::{At, ColumnId, Lent, Page, Shape, ShapePage, WriteTracker, look_ahead};

/// Reads the column of `K`.
pub struct Read<K>(PhantomData<K>);
/// Writes the column of `K`.
pub struct Write<K>(PhantomData<K>);

/// A column, for reading.
struct Source<'w, T> {
    shape: &'w Shape,
    pages: &'w [Page<T>],
}

impl<T> Clone for Source<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Source<'_, T> {}

impl<'w, T: Field> Source<'w, T> {
    #[inline]
    fn new(lent: &Lent<'w>, column: ColumnId) -> Self {
        Self { shape: &lent.shapes[column.index()], pages: lent.read(column).pages() }
    }
}

/// A page of old values, which come before the column's own.
type Fallback<'w, T> = Option<(&'w ShapePage, &'w [T])>;

#[inline]
fn open_fallback<'w, T>(source: Option<Source<'w, T>>, run: u64) -> Fallback<'w, T> {
    let (position, slots) = source?.shape.page(run)?;
    Some((slots, &source?.pages[position].items))
}

#[inline]
fn old_value<T>(fallback: Fallback<'_, T>, slot: usize) -> Option<&T> {
    let (slots, items) = fallback?;
    slots.present.get(slot).then(|| &items[slots.index(slot)])
}

/// Where a page's values are.
#[derive(Clone, Copy)]
struct Layout<'w> {
    /// None if the page has nothing that is wanted.
    slots: Option<&'w ShapePage>,
    access: How,
    /// The first held slot.
    start: usize,
}

impl<'w> Layout<'w> {
    const ABSENT: Self = Self { slots: None, access: ANY, start: 0 };

    /// The layout of a run's page and its position, unless it has nothing that is wanted.
    #[inline(always)]
    fn find(shape: &'w Shape, run: u64, want: Want<'_>) -> Option<(Self, usize)> {
        let (position, slots) = shape.page(run)?;
        let is_packed = match want {
            Want::One(slot) => slots.has(slot).then_some(false)?,
            Want::Run { is_exact: true, .. } => slots.is_compact(),
            Want::Run { mask, .. } => slots.is_packed_for(mask)?,
        };
        let access = if is_packed {
            PACKED
        } else if slots.is_gapless() {
            DIRECT
        } else {
            ANY
        };
        Some((Self { slots: Some(slots), access, start: slots.start() }, position))
    }

    #[inline(always)]
    fn has(self, slot: usize) -> bool {
        self.slots.is_some_and(|slots| slots.has(slot))
    }

    #[inline(always)]
    fn index<const HOW: How>(self, place: Place) -> usize {
        match self.slots {
            _ if HOW == PACKED => place.nth,
            Some(slots) if HOW == ANY && self.access == ANY => slots.rank(place.slot),
            _ if self.access == DIRECT => place.slot - self.start,
            _ => place.nth,
        }
    }
}

pub struct Reader<'w, T> {
    live: Source<'w, T>,
    fallback: Option<Source<'w, T>>,
}

pub struct ReadPage<'w, T> {
    items: &'w [T],
    layout: Layout<'w>,
    fallback: Fallback<'w, T>,
}

impl<'w, T> ReadPage<'w, T> {
    #[inline]
    pub(super) fn peek(&self, slot: usize) -> Option<&'w T> {
        old_value(self.fallback, slot)
            .or_else(|| old_value(self.layout.slots.zip(Some(self.items)), slot))
    }
}

impl<K: Kind> Term for Read<K> {
    const RELATIONS: usize = 0;
    type Columns<'w> = Reader<'w, K::Stored>;
    type Page<'w> = ReadPage<'w, K::Stored>;
    type Item<'w> = &'w K::Stored;
    type Read = Self;

    fn declare(data: &mut Declaration<'_, '_>) {
        data.term::<K>(false);
    }
    #[inline]
    fn borrow<'w>(lent: &mut Lent<'w>, terms: &mut slice::Iter<'_, TermPlan>) -> Self::Columns<'w> {
        let term = terms.next().expect("every term is in the plan");
        let fallback = term.fallback.map(|column| Source::new(lent, column));
        Reader { live: Source::new(lent, term.column), fallback }
    }
    #[inline]
    fn reborrow<'a>(columns: &'a mut Self::Columns<'_>) -> Self::Columns<'a> {
        Self::read_only(columns)
    }
    #[inline]
    fn read_only<'a>(columns: &'a Self::Columns<'_>) -> Self::Columns<'a> {
        Reader { live: columns.live, fallback: columns.fallback }
    }
    #[inline(always)]
    fn open<'w>(
        columns: &mut Self::Columns<'w>,
        run: u64,
        want: Want<'_>,
        old: bool,
    ) -> Self::Page<'w> {
        let fallback = open_fallback(columns.fallback.filter(|_| old), run);
        let Source { shape, pages } = columns.live;
        match Layout::find(shape, run, want.unless(old)) {
            Some((layout, position)) => {
                if let Want::Run { .. } = want {
                    look_ahead(pages, position);
                }
                ReadPage { items: &pages[position].items, layout, fallback }
            }
            None => ReadPage { items: &[], layout: Layout::ABSENT, fallback },
        }
    }
    #[inline(always)]
    fn reborrow_page<'a>(page: &'a mut Self::Page<'_>) -> Self::Page<'a> {
        ReadPage { ..*page }
    }
    #[inline(always)]
    fn has(page: &Self::Page<'_>, slot: usize) -> bool {
        page.layout.has(slot) || old_value(page.fallback, slot).is_some()
    }
    #[inline(always)]
    fn access(page: &Self::Page<'_>) -> How {
        if page.fallback.is_some() { ANY } else { page.layout.access }
    }
    #[inline]
    fn is_absent(page: &Self::Page<'_>) -> bool {
        page.layout.slots.is_none() && page.fallback.is_none()
    }
    #[inline]
    fn clip(page: &mut Self::Page<'_>, count: usize) {
        page.items = &page.items[..count];
    }
    #[inline(always)]
    fn take<'w, const HOW: How>(
        page: &mut Self::Page<'w>,
        place: Place,
        _: &[usize],
    ) -> Self::Item<'w> {
        match old_value(page.fallback.filter(|_| HOW == ANY), place.slot) {
            Some(old) => old,
            None => &page.items[page.layout.index::<HOW>(place)],
        }
    }
}

impl<K: Kind> ReadTerm for Read<K> {}

impl<T: State> SliceTerm for Read<AsComponent<T>> {
    type Slices<'w> = &'w [T];

    #[inline(always)]
    fn take_slices<'w>(page: &mut Self::Page<'w>, first: Place, count: usize) -> &'w [T] {
        match old_value(page.fallback, first.slot) {
            Some(old) => slice::from_ref(old),
            None => &page.items[page.layout.index::<ANY>(first)..][..count],
        }
    }
}

pub struct Writer<'w, T> {
    shape: &'w Shape,
    /// The pages from position `passed` on.
    pages: &'w mut [Page<T>],
    passed: usize,
    tracker: &'w mut WriteTracker<T>,
    fallback: Option<Source<'w, T>>,
    /// One for each page of the fallback.
    scratch: &'w mut [Option<T>],
}

pub struct WritePage<'w, T> {
    /// The values from index `passed` on.
    items: &'w mut [T],
    passed: usize,
    layout: Layout<'w>,
    fallback: Fallback<'w, T>,
    /// Where an old value is copied, to be written in vain.
    scratch: Option<&'w mut Option<T>>,
}

impl<'w, T: Field> WritePage<'w, T> {
    #[inline]
    pub(super) fn peek(&self, slot: usize) -> Option<&T> {
        let live = |slots: &ShapePage| &self.items[slots.index(slot) - self.passed];
        old_value(self.fallback, slot)
            .or_else(|| self.layout.slots.filter(|_| self.layout.has(slot)).map(live))
    }

    #[inline(always)]
    fn split_off(&mut self, first: Place, count: usize) -> &'w mut [T] {
        if let Some(old) = old_value(self.fallback, first.slot) {
            let scratch = self.scratch.take().expect("old values are written one at a time");
            return slice::from_mut(scratch.insert(old.clone()));
        }
        let index = self.layout.index::<ANY>(first);
        let (taken, rest) = mem::take(&mut self.items)[index - self.passed..].split_at_mut(count);
        self.items = rest;
        self.passed = index + count;
        taken
    }
}

impl<K: Kind> Term for Write<K> {
    const RELATIONS: usize = 0;
    type Columns<'w> = Writer<'w, K::Stored>;
    type Page<'w> = WritePage<'w, K::Stored>;
    type Item<'w> = &'w mut K::Stored;
    type Read = Read<K>;

    fn declare(data: &mut Declaration<'_, '_>) {
        data.term::<K>(true);
    }
    #[inline]
    fn borrow<'w>(lent: &mut Lent<'w>, terms: &mut slice::Iter<'_, TermPlan>) -> Self::Columns<'w> {
        let term = terms.next().expect("every term is in the plan");
        let fallback = term.fallback.map(|column| Source::new(lent, column));
        let old_pages = fallback.map_or(0, |source| source.pages.len());
        let values = match term.draft {
            Some(draft) => lent.write_draft(draft),
            None => lent.write(term.column),
        };
        let (pages, tracker, scratch) = values.parts(old_pages);
        Writer {
            shape: &lent.shapes[term.column.index()],
            pages,
            passed: 0,
            tracker,
            fallback,
            scratch,
        }
    }
    #[inline]
    fn reborrow<'a>(columns: &'a mut Self::Columns<'_>) -> Self::Columns<'a> {
        let Writer { shape, pages, passed, tracker, fallback, scratch } = columns;
        Writer { shape, pages, passed: *passed, tracker, fallback: *fallback, scratch }
    }
    #[inline]
    fn read_only<'a>(columns: &'a Self::Columns<'_>) -> Reader<'a, K::Stored> {
        let live = Source { shape: columns.shape, pages: columns.pages };
        Reader { live, fallback: columns.fallback }
    }
    #[inline(always)]
    fn open<'w>(
        columns: &mut Self::Columns<'w>,
        run: u64,
        want: Want<'_>,
        old: bool,
    ) -> Self::Page<'w> {
        let fallback = open_fallback(columns.fallback.filter(|_| old), run);
        let scratch = fallback.and_then(|_| columns.scratch.split_off_first_mut());
        let want = want.unless(old);
        let Some((layout, position)) = Layout::find(columns.shape, run, want) else {
            return WritePage {
                items: &mut [],
                passed: 0,
                layout: Layout::ABSENT,
                fallback,
                scratch,
            };
        };
        let ahead = &mut mem::take(&mut columns.pages)[position - columns.passed..];
        if let Want::Run { .. } = want {
            look_ahead(ahead, 0);
        }
        let (page, rest) = ahead.split_first_mut().expect("values have every page of their shape");
        columns.pages = rest;
        columns.passed = position + 1;
        let at = At::entities(columns.shape, run);
        let slots = &columns.shape.pages()[position];
        match want {
            Want::One(slot) => {
                // So that the waits for a query's several components overlap.
                let index = slots.index(slot);
                prefetch_index(&page.items, index);
                columns.tracker.write_value(at, page, slot, index);
            }
            Want::Run { .. } if layout.access == PACKED => columns.tracker.write_page(at, page),
            Want::Run { mask, .. } => {
                columns.tracker.write_values(columns.shape, slots, page, mask)
            }
        }
        WritePage { items: &mut page.items, passed: 0, layout, fallback, scratch }
    }
    #[inline(always)]
    fn reborrow_page<'a>(page: &'a mut Self::Page<'_>) -> Self::Page<'a> {
        WritePage { items: page.items, scratch: page.scratch.as_deref_mut(), ..*page }
    }
    #[inline(always)]
    fn has(page: &Self::Page<'_>, slot: usize) -> bool {
        page.layout.has(slot) || old_value(page.fallback, slot).is_some()
    }
    #[inline(always)]
    fn access(page: &Self::Page<'_>) -> How {
        if page.fallback.is_some() { ANY } else { page.layout.access }
    }
    #[inline]
    fn is_absent(page: &Self::Page<'_>) -> bool {
        page.layout.slots.is_none() && page.fallback.is_none()
    }
    #[inline]
    fn clip(page: &mut Self::Page<'_>, count: usize) {
        page.items = &mut mem::take(&mut page.items)[..count];
    }
    #[inline(always)]
    fn take<'w, const HOW: How>(
        page: &mut Self::Page<'w>,
        place: Place,
        _: &[usize],
    ) -> Self::Item<'w> {
        match HOW {
            ANY => &mut page.split_off(place, 1)[0],
            _ => &mut mem::take(&mut page.items)[page.layout.index::<HOW>(place)],
        }
    }
}

impl<T: State> SliceTerm for Write<AsComponent<T>> {
    type Slices<'w> = &'w mut [T];

    #[inline(always)]
    fn take_slices<'w>(page: &mut Self::Page<'w>, first: Place, count: usize) -> &'w mut [T] {
        page.split_off(first, count)
    }
}
