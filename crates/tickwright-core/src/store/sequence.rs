//! A column that is a sequence: a paged vector, a grid's cells, or a resource as a sequence of one.
//!
//! A sequence is a [`Values`] whose shape stays empty. Item `n` is at index `n % PAGE` of page
//! `n / PAGE`. Every page but the last is full and none is missing, so a run is its own position
//! and no mask is needed. Within a tick there may be emptied pages after the last item, which
//! sealing drops. Writes go through the same undo records as a component's, so a sequence is
//! rewound, hashed and snapshotted by the same code.

use std::ops::Range;

use super::tracker::At;
use super::values::Values;
use crate::state::Field;

/// How many items a page holds. It is less than for entities, since cells and items are mostly
/// written here and there. It is part of the hash's definition.
pub const PAGE: usize = 512;

impl<T: Field> Values<T> {
    pub(crate) fn len(&self) -> usize {
        // Pages that were emptied in this tick are still there.
        let last = self.pages().partition_point(|page| !page.items.is_empty()).checked_sub(1);
        last.map_or(0, |last| last * PAGE + self.pages()[last].items.len())
    }

    #[inline]
    pub(crate) fn at(&self, index: usize) -> Option<&T> {
        self.pages().get(index / PAGE)?.items.get(index % PAGE)
    }

    #[inline]
    pub(crate) fn at_mut(&mut self, index: usize) -> Option<&mut T> {
        let position = index / PAGE;
        let slot = index % PAGE;
        let page = self.directory.pages.get_mut(position).filter(|page| slot < page.items.len())?;
        self.tracker.write_value(At::sequence(position), page, slot, slot);
        Some(&mut page.items[slot])
    }

    pub(crate) fn push(&mut self, value: T) {
        self.extend(std::iter::once(value));
    }

    pub(crate) fn extend(&mut self, values: impl Iterator<Item = T>) {
        debug_assert!(!self.by_entity, "only a sequence has an end to add to");
        for (index, value) in (self.len()..).zip(values) {
            let run = (index / PAGE) as u64;
            let position = self.ensure(run);
            self.grow(position, run, index % PAGE).push(value);
        }
    }

    /// Replaces the value at `index`, or else adds it at the end.
    pub(crate) fn put(&mut self, index: usize, value: T) {
        match self.at_mut(index) {
            Some(slot) => *slot = value,
            None => self.push(value),
        }
    }

    pub(crate) fn pop(&mut self) -> Option<T> {
        let last = self.len().checked_sub(1)?;
        // Writing it saves it, which a removal from a sequence needs at once.
        self.at_mut(last);
        self.note_removal(last / PAGE);
        self.directory.pages[last / PAGE].items.pop()
    }

    /// Puts `value` in place of a range. All that follows is written again.
    pub(crate) fn splice(&mut self, range: Range<usize>, value: Option<T>) {
        let tail: Vec<_> = (range.end..).map_while(|index| self.at(index).cloned()).collect();
        self.truncate(range.start);
        self.extend(value.into_iter().chain(tail));
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        debug_assert!(!self.by_entity, "only a sequence has an end to cut");
        let old = self.len();
        if len < old {
            for position in len / PAGE..old.div_ceil(PAGE) {
                let items = self.write_page(At::sequence(position));
                items.truncate(len.saturating_sub(position * PAGE));
            }
        }
    }
}
