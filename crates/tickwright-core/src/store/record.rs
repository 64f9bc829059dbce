//! What a step overwrote in one column: the undo record of its values.
//!
//! A record has an [`OldPage`] for each page that the step wrote. That starts as a [`Patch`], with
//! the old values of just the slots that were written or removed. Once those are a good part of the
//! page it becomes *whole*, since a copy in bulk is then cheaper. Whole pages lie end to end in one
//! buffer, so that saving one is an append however small it is.
//!
//! Which slots a step added is in the shape's record, or for a sequence follows from the old length.

use std::ops::Range;

use super::mask::Mask;
use super::undo::Record;

/// The old values of some slots of a page, in order of slot.
///
/// It may have a slot that was added in the same step, and then written. Its readers pass over
/// those by the page's old mask.
pub(super) struct Patch<T> {
    pub slots: Vec<u16>,
    pub items: Vec<T>,
    /// The slots that the page had after the step, once that is sealed.
    pub after: Mask,
}

impl<T> Default for Patch<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), items: Vec::new(), after: Mask::EMPTY }
    }
}

impl<T> Patch<T> {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.slots.iter().map(|slot| usize::from(*slot)).zip(&self.items)
    }

    /// The values of those of its slots that the mask has.
    pub fn within<'a>(&'a self, mask: &'a Mask) -> impl Iterator<Item = &'a T> {
        self.iter().filter(|(slot, _)| mask.get(*slot)).map(|(_, value)| value)
    }

    pub fn get(&self, slot: usize) -> Option<&T> {
        self.slots.binary_search(&(slot as u16)).ok().map(|at| &self.items[at])
    }

    pub fn mask(&self) -> Mask {
        Mask::of(&self.slots)
    }

    /// Keeps a slot's value, unless it has an older one.
    #[inline(always)]
    pub fn save(&mut self, slot: usize, value: &T)
    where
        T: Clone,
    {
        let slot = slot as u16;
        // A query writes in order.
        if self.slots.last().is_none_or(|last| *last < slot) {
            self.items.push(value.clone());
            self.slots.push(slot);
        } else {
            self.save_among(slot, value);
        }
    }

    #[inline(never)]
    fn save_among(&mut self, slot: u16, value: &T)
    where
        T: Clone,
    {
        if let Err(at) = self.slots.binary_search(&slot) {
            self.items.insert(at, value.clone());
            self.slots.insert(at, slot);
        }
    }

    fn clear(&mut self) {
        self.slots.clear();
        self.items.clear();
    }
}

/// A page as it was before a step first wrote it.
pub(super) struct OldPage {
    pub run: u64,
    pub version: u64,
    pub digest: u128,
    /// How many values it had.
    pub len: usize,
    pub kept: Kept,
}

/// Where in its record an old page's values are.
#[derive(Clone, Copy)]
pub(super) enum Kept {
    /// In `items`, from this index on.
    Whole(usize),
    /// In the patch at this index.
    Patch(usize),
    /// A rewind has no use for them, since it has an older copy of the whole page.
    Superseded,
}

impl OldPage {
    pub fn range(&self, start: usize) -> Range<usize> {
        start..start + self.len
    }
}

/// An old page's values.
pub(super) enum OldValues<'a, T> {
    Whole(&'a [T]),
    Patch(&'a Patch<T>),
}

pub(super) struct OldPages<T> {
    /// Sealing sorts them by run.
    pub pages: Vec<OldPage>,
    pub items: Vec<T>,
    /// Those from `patches_used` on are empty, and are kept for their memory.
    pub patches: Vec<Patch<T>>,
    patches_used: usize,
}

impl<T> Default for OldPages<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), items: Vec::new(), patches: Vec::new(), patches_used: 0 }
    }
}

impl<T> OldPages<T> {
    pub fn has_patches(&self) -> bool {
        self.patches_used > 0
    }

    /// The index of an empty patch.
    pub fn new_patch(&mut self) -> usize {
        if self.patches_used == self.patches.len() {
            self.patches.push(Patch::default());
        }
        self.patches_used += 1;
        self.patches_used - 1
    }

    pub fn sort(&mut self) {
        sort_by_run(&mut self.pages);
    }

    /// A run's old page, in a record that is sealed.
    pub fn find(&self, run: u64) -> Option<&OldPage> {
        let at = self.pages.binary_search_by_key(&run, |old| old.run).ok()?;
        Some(&self.pages[at])
    }

    pub fn values(&self, old: &OldPage) -> OldValues<'_, T> {
        match old.kept {
            Kept::Whole(start) => OldValues::Whole(&self.items[old.range(start)]),
            Kept::Patch(at) => OldValues::Patch(&self.patches[at]),
            Kept::Superseded => unreachable!("a rewind drops the records that it has read"),
        }
    }
}

impl<T> Record for OldPages<T> {
    fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    fn clear(&mut self) {
        self.pages.clear();
        self.items.clear();
        for patch in &mut self.patches[..self.patches_used] {
            patch.clear();
        }
        self.patches_used = 0;
    }
}

/// It is apart from the record so that the sort is compiled once, and not for each type.
#[inline(never)]
fn sort_by_run(pages: &mut [OldPage]) {
    #[expect(clippy::disallowed_methods, reason = "no key comes twice")]
    pages.sort_unstable_by_key(|old| old.run);
}
