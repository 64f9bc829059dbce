//! A reader's own copy of a column, by which it learns what changed since it last looked.
//!
//! Undo records cannot serve here: a reader may be any number of ticks behind, or may last have
//! looked at another simulation.
//!
//! A mirror keeps each page's mask, present values and version. To catch up it passes over the
//! pages whose version and count are as they were, compares the others value by value, and copies
//! them. The count matters because only a page's first removal in a tick gives it a new version.
//! Versions mean nothing between two columns, so against another column every page is compared.

use super::column::AnyValues;
use super::directory::Directory;
use super::mask::Mask;
use super::shape::Shape;
use super::values::Values;
use super::view::View;
use crate::state::Field;

struct MirrorPage<T> {
    version: u64,
    mask: Mask,
    items: Vec<T>,
}

pub struct Mirror<T> {
    directory: Directory<MirrorPage<T>>,
    /// The column's highest version at the last look.
    version: u64,
    /// How many entities had a value then.
    len: usize,
    /// How many numbers a page covers.
    span: u64,
    /// Buffers of pages that vanished, for those that appear.
    spare: Vec<Vec<T>>,
}

impl<T> Default for Mirror<T> {
    fn default() -> Self {
        Self { directory: Directory::default(), version: 0, len: 0, span: 0, spare: Vec::new() }
    }
}

impl<T: Field> Mirror<T> {
    /// Reports each number that differs, with its old value and its new, in no order.
    /// Versions say what can be passed over only if `values` is the column that was seen last.
    pub fn catch_up(
        &mut self,
        shape: &Shape,
        values: &Values<T>,
        same_column: bool,
        mut report: impl FnMut(u64, Option<&T>, Option<&T>),
    ) {
        if same_column && self.version == values.tracker.version && self.len == shape.len() {
            return;
        }
        self.version = values.tracker.version;
        self.len = shape.len();
        if !values.pages().is_empty() {
            self.span = values.span();
        }
        let span = self.span;
        let number = |run, slot| run * span + slot as u64;
        self.directory.retain(|run, ours| {
            let stays = values.directory.get(run).is_some();
            if !stays {
                for (slot, old) in ours.mask.slots().zip(&ours.items) {
                    report(number(run, slot), Some(old), None);
                }
                ours.items.clear();
                self.spare.push(std::mem::take(&mut ours.items));
            }
            stays
        });
        for (run, theirs) in values.directory.iter() {
            let position = self.directory.ensure(run, || {
                let items = self.spare.pop().unwrap_or_default();
                MirrorPage { version: 0, mask: Mask::EMPTY, items }
            });
            let ours = &mut self.directory.pages[position];
            let count = shape.page(run).map_or(theirs.items.len(), |(_, slots)| slots.count());
            if same_column && ours.version == theirs.version && ours.items.len() == count {
                continue;
            }
            let view = values.view(shape, run);
            View::compact(ours.mask, &ours.items)
                .compare(&view, |slot, old, new| report(number(run, slot), old, new));
            view.copy_to(&mut ours.items);
            ours.version = theirs.version;
            ours.mask = view.present;
        }
    }
}

pub trait AnyMirror: Send + Sync {
    /// Adds the numbers that differ to `changed`, in no order. No column counts as an empty one.
    fn list_changes(
        &mut self,
        column: Option<(&Shape, &dyn AnyValues)>,
        same_column: bool,
        changed: &mut Vec<u64>,
    );

    /// Adds every number that had a value at the last look.
    fn list_all(&self, numbers: &mut Vec<u64>);
}

impl<T: Field> AnyMirror for Mirror<T> {
    fn list_changes(
        &mut self,
        column: Option<(&Shape, &dyn AnyValues)>,
        same_column: bool,
        changed: &mut Vec<u64>,
    ) {
        let report = |number, _: Option<&T>, _: Option<&T>| changed.push(number);
        match column {
            Some((shape, values)) => {
                self.catch_up(shape, super::typed(values), same_column, report);
            }
            None => self.catch_up(&Shape::default(), &Values::sequence(), same_column, report),
        }
    }

    fn list_all(&self, numbers: &mut Vec<u64>) {
        for (run, page) in self.directory.iter() {
            numbers.extend(page.mask.slots().map(|slot| run * self.span + slot as u64));
        }
    }
}
