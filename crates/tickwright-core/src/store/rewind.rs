//! Putting a column's old values back.
//!
//! A whole copy of a page makes all later records of it needless. So a rewind first goes forwards
//! through the records, and restores the oldest whole copy of each page that has one. Then it goes
//! backwards, and undoes the patches that are older than that. Each page gets its old version and
//! digest with its values, so a rewind hashes nothing again.

use super::mask::{Mask, Ranked};
use super::pool::Pool;
use super::record::{Kept, OldPages, Patch};
use super::repack::{append, repack};
use super::shape::Shape;
use super::tracker::WriteTracker;
use super::undo::Step;
use super::values::{Values, look_ahead};
use super::write_log::Write;
use crate::state::Field;

impl<T: Field> Values<T> {
    /// Undoes `step` and all since. The shape has yet to be rewound, and no record is open.
    pub(super) fn restore(&mut self, shape: &Shape, step: Step) {
        // Only the undoing of a page's first step leaves it empty, and that step has it whole.
        let emptied = self.restore_whole_pages(step);
        self.undo_patches(shape, step);
        self.tracker.undo.drop_since(step);
        if emptied {
            self.drop_empty_pages();
        }
    }

    /// Says whether some page became empty.
    fn restore_whole_pages(&mut self, step: Step) -> bool {
        let Self { directory, tracker: WriteTracker { undo, digests, log, .. }, pool, .. } = self;
        let restored = undo.restored();
        let mut emptied = false;
        for (_, OldPages { pages, items, .. }) in undo.since_mut(step) {
            for old in pages {
                let position = directory.ensure(old.run, || digests.new_page(old.run));
                if directory.pages[position].saved.is(restored) {
                    old.kept = Kept::Superseded;
                }
                let Kept::Whole(start) = old.kept else { continue };
                look_ahead(&directory.pages, position);
                let page = &mut directory.pages[position];
                replace_values(&mut page.items, &mut items[old.range(start)], pool);
                digests.replace(old.run, &mut page.digest, old.digest);
                page.version = old.version;
                page.saved = restored;
                log.note(old.run, Write::Page);
                emptied |= old.len == 0;
            }
        }
        emptied
    }

    fn undo_patches(&mut self, shape: &Shape, step: Step) {
        let Self { directory, tracker, pool, by_entity, .. } = self;
        let WriteTracker { undo, digests, log, .. } = tracker;
        for (step, record) in undo.since_mut(step).rev().filter(|(_, record)| record.has_patches())
        {
            for old in &record.pages {
                let Kept::Patch(at) = old.kept else { continue };
                let patch = &mut record.patches[at];
                let page = directory.get_mut(old.run).expect("the first pass made every page");
                let after = patch.after;
                let before = if *by_entity {
                    *shape.old_mask(*step, old.run).unwrap_or(&after)
                } else {
                    Mask::first(old.len)
                };
                if before != after {
                    let removed = before & !after;
                    repack(&mut page.items, [&after, &before], &mut patch.within(&removed), pool);
                    log.note(old.run, Write::Reshaped);
                }
                undo_writes(&mut page.items, patch, before);
                digests.replace(old.run, &mut page.digest, old.digest);
                page.version = old.version;
                if log.is_followed() {
                    log.note_values(old.run, &patch.mask());
                }
            }
        }
    }
}

#[inline]
fn replace_values<T: Clone>(items: &mut Vec<T>, old: &mut [T], pool: &mut Pool<T>) {
    // The record is about to be cleared, so values that own memory can be moved, not cloned.
    if std::mem::needs_drop::<T>() && old.len() == items.len() {
        items.swap_with_slice(old);
    } else {
        items.clear();
        pool.fit(items, old.len());
        append(items, old);
    }
}

/// Puts back the values that a step overwrote, in a page that has its old slots again.
fn undo_writes<T>(items: &mut [T], patch: &mut Patch<T>, before: Mask) {
    let ranks = Ranked::new(before, items.len());
    for (&slot, old) in patch.slots.iter().zip(&mut patch.items) {
        if before.get(slot.into()) {
            std::mem::swap(&mut items[ranks.rank(slot.into())], old);
        }
    }
}
