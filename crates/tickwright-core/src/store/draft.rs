//! A system's own copy of a column that it reaches in two ways.
//!
//! A page can be borrowed for writing only once, and not while it is read. So where a system both
//! writes a column and reads it, the readers are lent a [`ColumnCopy`]. Where two queries write it,
//! which they may if they can never match the same entity, the first writes the column and each
//! other one a [`Draft`], whose writes are merged when the system ends.
//!
//! A copy is a [`Values`] with no undo records and no shape of its own. It is kept from tick to tick,
//! and before each loan it takes just what the column's [log](super::write_log) says was written.

use super::any_values::AnyValues;
use super::directory::Directory;
use super::mask::Mask;
use super::repack::repack;
use super::shape::Shape;
use super::shape_page::ShapePage;
use super::values::{Page, Values};
use super::write_log::{Bookmark, PageWrites, Write};
use super::{ColumnId, Store};
use crate::state::Field;

/// A draft's writes are numbered from here, which a column's own never reach. So a page that was
/// written there is never taken for the column's.
const FIRST_DRAFT_VERSION: u64 = 1 << 63;

/// Names a draft.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DraftId {
    pub column: ColumnId,
    /// How many of the system's queries write the column before this one.
    pub earlier_writers: usize,
}

pub struct ColumnCopy {
    pub values: Box<dyn AnyValues>,
    /// The slots that each of its pages has a value for.
    held: Directory<Mask>,
    /// Its place in the column's log.
    copied: Bookmark,
}

impl ColumnCopy {
    pub fn new(column: &dyn AnyValues) -> Self {
        Self { values: column.new_copy(), held: Directory::default(), copied: Bookmark::default() }
    }

    pub fn refresh(&mut self, shape: &Shape, column: &dyn AnyValues) {
        if !self.copied.advance(column.log()) {
            self.copied.add(column.runs().iter().copied(), Write::Page);
        }
        for PageWrites { run, slots } in self.copied.read() {
            let Some((_, page)) = shape.page(run) else { continue };
            let position = self.held.ensure(run, || Mask::EMPTY);
            let held = std::mem::replace(&mut self.held.pages[position], page.held);
            column.copy_page(page, &mut *self.values, &held, &slots);
        }
        if self.held.runs != shape.runs() {
            self.held.retain(|run, _| shape.page(run).is_some());
        }
        self.values.fit_copy(shape);
    }
}

pub struct Draft {
    pub copy: ColumnCopy,
    /// How much of its own log has been merged.
    merged: Bookmark,
}

impl<T: Field> Values<T> {
    pub(super) fn empty_copy() -> Self {
        let mut copy = Self::by_entity(None);
        copy.tracker.recording = false;
        copy.tracker.version = FIRST_DRAFT_VERSION;
        copy
    }

    /// Takes what was `written` to one page of `source`, of which this is a copy. `held` are the slots
    /// that its own page has values for.
    pub(super) fn copy_writes(
        &mut self,
        source: &Self,
        slots: &ShapePage,
        held: &Mask,
        written: &Mask,
    ) {
        let theirs = source.directory.get(slots.run).expect("both halves have the same pages");
        let position = self.directory.ensure(slots.run, Page::default);
        let ours = &mut self.directory.pages[position];
        let is_unwritten = std::mem::replace(&mut ours.version, theirs.version) == theirs.version;
        if !is_unwritten && *written == Mask::FULL {
            return ours.items.clone_from(&theirs.items);
        }
        if *held != slots.held {
            let added = (slots.held & !*held).into_slots();
            let mut added = added.map(|slot| &theirs.items[slots.index(slot)]);
            repack(&mut ours.items, [held, &slots.held], &mut added, &mut self.pool);
        }
        if !is_unwritten {
            for index in (*written & *held & slots.held).into_slots().map(|slot| slots.index(slot))
            {
                ours.items[index].clone_from(&theirs.items[index]);
            }
        }
    }

    /// Drops a copy's pages that its column no longer has.
    pub(super) fn fit_to(&mut self, shape: &Shape) {
        self.tracker.log.fit(shape.len());
        if self.directory.runs != shape.runs() {
            self.directory.retain(|run, _| shape.page(run).is_some());
        }
    }

    /// Takes a draft's values of some present slots of a run.
    pub(super) fn merge_page(&mut self, shape: &Shape, draft: &mut Self, run: u64, slots: &Mask) {
        // Nothing gains or loses a value while it is lent, so all three have the same pages.
        debug_assert_eq!(draft.directory.runs, shape.runs());
        debug_assert!(self.tracker.version < FIRST_DRAFT_VERSION);
        let Some((position, shape_page)) = shape.page(run) else { return };
        let page = &mut self.directory.pages[position];
        let drafted = &mut draft.directory.pages[position];
        self.tracker.write_values(shape, shape_page, page, slots);
        for index in slots.slots().map(|slot| shape_page.index(slot)) {
            std::mem::swap(&mut page.items[index], &mut drafted.items[index]);
        }
    }
}

impl Store {
    /// Brings a draft up to date with its column, or makes it.
    pub(super) fn refresh_draft(&mut self, id: DraftId) {
        let shape = &self.shapes[id.column.index()];
        let column = &*self.values[id.column.index()];
        let new = || Draft { copy: ColumnCopy::new(column), merged: Bookmark::default() };
        let Draft { copy, merged } = self.drafts.entry(id).or_insert_with(new);
        // A panic leaves writes that were never merged, of which the column's log knows nothing.
        if !merged.is_at_end(copy.values.log()) {
            copy.copied.reset();
            _ = merged.advance(copy.values.log());
        }
        copy.refresh(shape, column);
    }

    /// For a system that fails before it is lent anything. A panic may have left writes in its drafts,
    /// which must not be merged as its own.
    pub fn drop_drafts(&mut self) {
        self.drafts.clear();
    }

    /// Takes what was written to a draft into its column. `matches` gives the slots of a run that
    /// its writer could reach; the draft's other values may be out of date.
    pub fn merge_draft(&mut self, id: DraftId, matches: &dyn Fn(&[Shape], u64) -> Mask) {
        self.mark_written(id.column);
        let Some(Draft { copy, merged }) = self.drafts.get_mut(&id) else { return };
        let shape = &self.shapes[id.column.index()];
        if !merged.advance(copy.values.log()) {
            merged.add(shape.runs().iter().copied(), Write::Page);
        }
        for PageWrites { run, slots } in merged.read() {
            let slots = slots & matches(&self.shapes, run) & *shape.mask(run);
            self.values[id.column.index()].merge(shape, &mut *copy.values, run, &slots);
        }
    }
}
