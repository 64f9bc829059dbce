//! The half of a column that says which entities have a value.

use std::collections::{BTreeSet, btree_set};

use super::directory::{Directory, find};
use super::mask::WORDS;
use super::undo::{Record, Saved, Undo};
use super::{Mask, Step, join, split};

/// Which slots of a run have a value, and where among the page's values each one is.
///
/// A removal only clears a bit of `present`. The value is still held, in its place, until the tick
/// is sealed, so at every boundary `held` and `present` are equal.
pub struct ShapePage {
    present_count: u16,
    held_count: u16,
    /// One past the last held slot.
    end: u16,
    pub(crate) present: Mask,
    pub(super) held: Mask,
    /// How many slots are held before each word.
    ranks: [u16; WORDS],
    saved: Saved,
}

impl ShapePage {
    fn new(mask: Mask, saved: Saved) -> Self {
        let (mut ranks, mut count, mut end) = ([0; WORDS], 0, 0);
        for (index, (rank, word)) in ranks.iter_mut().zip(mask.0).enumerate() {
            *rank = count;
            if word != 0 {
                count += word.count_ones() as u16;
                end = (index * 64) as u16 + word.ilog2() as u16 + 1;
            }
        }
        Self {
            present_count: count,
            held_count: count,
            end,
            present: mask,
            held: mask,
            ranks,
            saved,
        }
    }

    /// Where a held slot's value is.
    #[inline]
    pub(crate) fn index(&self, slot: usize) -> usize {
        if self.is_gapless() {
            return slot;
        }
        let word = slot / 64 % WORDS;
        let below = self.held.0[word] & ((1 << (slot % 64)) - 1);
        usize::from(self.ranks[word]) + below.count_ones() as usize
    }

    /// Whether every value is at the index of its slot.
    #[inline]
    pub(crate) fn is_gapless(&self) -> bool {
        self.held_count == self.end
    }

    #[inline]
    pub(crate) fn is_occupied(&self) -> bool {
        self.present_count > 0
    }

    /// Whether no removed value is still held.
    #[inline]
    pub(crate) fn is_compact(&self) -> bool {
        self.held_count == self.present_count
    }

    /// Makes room for a slot that is not held, and says where its value goes.
    #[inline]
    fn hold(&mut self, slot: usize) -> usize {
        let is_last = slot >= usize::from(self.end);
        let index = if is_last { usize::from(self.held_count) } else { self.index(slot) };
        let word = (slot / 64) as u16;
        for (later, rank) in (0..).zip(&mut self.ranks) {
            *rank += u16::from(later > word);
        }
        self.held.set(slot);
        self.held_count += 1;
        self.end = self.end.max(slot as u16 + 1);
        index
    }
}

/// Where an inserted value goes among its page's values.
pub(super) enum Place {
    Over(usize),
    Before(usize),
}

#[derive(Default)]
struct ShapeRecord {
    masks: Vec<(u64, Mask)>,
    /// Entries that went into the index or out of it. Undoing one is doing it again.
    toggled: Vec<(u64, u64)>,
}

impl Record for ShapeRecord {
    fn is_empty(&self) -> bool {
        self.masks.is_empty() && self.toggled.is_empty()
    }
    fn clear(&mut self) {
        self.masks.clear();
        self.toggled.clear();
    }
}

/// Which entities have a value in a column. It stays empty for resources, vectors and grids, whose
/// values are not by entity.
#[derive(Default)]
pub struct Shape {
    pub(super) directory: Directory<ShapePage>,
    len: usize,
    /// Entity numbers by a key in their value: subjects by object, entities by tag or id. It is
    /// derived from the values, and is neither hashed nor saved.
    index: BTreeSet<(u64, u64)>,
    undo: Undo<ShapeRecord>,
}

impl Shape {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn runs(&self) -> &[u64] {
        &self.directory.runs
    }

    /// The run's page, and its position, which is also that of its values.
    #[inline]
    pub(crate) fn page(&self, run: u64) -> Option<(usize, &ShapePage)> {
        let position = find(&self.directory.runs, run).ok()?;
        Some((position, self.directory.pages.get(position)?))
    }

    #[inline]
    pub(crate) fn pages(&self) -> &[ShapePage] {
        &self.directory.pages
    }

    #[inline]
    pub(crate) fn mask(&self, run: u64) -> &Mask {
        self.directory.get(run).map_or(&Mask::EMPTY, |page| &page.present)
    }

    #[inline]
    pub(crate) fn contains(&self, number: u64) -> bool {
        let (run, slot) = split(number);
        self.directory.get(run).is_some_and(|page| page.present.get(slot))
    }

    pub(crate) fn numbers(&self) -> impl Iterator<Item = u64> {
        (self.directory.iter())
            .flat_map(|(run, page)| page.present.slots().map(move |slot| join(run, slot)))
    }

    /// The run's mask at the last boundary.
    pub(crate) fn sealed_mask(&self, run: u64) -> &Mask {
        let Some(page) = self.directory.get(run) else { return &Mask::EMPTY };
        self.undo.place(page.saved).map_or(&page.present, |at| &self.undo.open.masks[at].1)
    }

    /// The run's mask before `step`, which is the last that was sealed.
    pub(super) fn mask_before(&self, step: Step, run: u64) -> &Mask {
        let masks = self.undo.latest(step).map_or(&[][..], |record| &record.masks);
        match masks.binary_search_by_key(&run, |(run, _)| *run) {
            Ok(at) => &masks[at].1,
            Err(_) => self.sealed_mask(run),
        }
    }

    /// The runs that gained or lost an entity since the last boundary, in no order.
    pub(crate) fn reshaped(&self) -> impl Iterator<Item = u64> {
        self.undo.open.masks.iter().map(|(run, _)| *run)
    }

    /// The numbers that are indexed under `key`, in order.
    pub(crate) fn indexed(&self, key: u64) -> Indexed<'_> {
        Indexed(self.index.range((key, 0)..=(key, u64::MAX)))
    }

    pub(crate) fn is_indexed(&self, key: u64, number: u64) -> bool {
        self.index.contains(&(key, number))
    }

    pub(crate) fn set_indexed(&mut self, key: u64, number: u64, indexed: bool) {
        let entry = (key, number);
        if if indexed { self.index.insert(entry) } else { self.index.remove(&entry) } {
            self.undo.open.toggled.push(entry);
        }
    }

    /// Marks the number present, and gives its page's position and its value's place.
    #[inline]
    pub(super) fn insert(&mut self, number: u64) -> (usize, Place) {
        let (run, slot) = split(number);
        let position = self.ensure(run);
        let page = &self.directory.pages[position];
        if page.present.get(slot) {
            return (position, Place::Over(page.index(slot)));
        }
        self.len += 1;
        let page = self.reshape(position);
        page.present.set(slot);
        page.present_count += 1;
        match page.held.get(slot) {
            true => (position, Place::Over(page.index(slot))),
            false => (position, Place::Before(page.hold(slot))),
        }
    }

    /// Marks a present slot absent.
    #[inline]
    pub(super) fn remove(&mut self, position: usize, slot: usize) {
        self.len -= 1;
        let page = self.reshape(position);
        page.present.clear(slot);
        page.present_count -= 1;
    }

    /// Gives a run this mask, with nothing else held, and returns its page's position.
    pub(super) fn assign(&mut self, run: u64, mask: Mask) -> usize {
        let position = self.ensure(run);
        let page = self.reshape(position);
        let old = std::mem::replace(page, ShapePage::new(mask, page.saved));
        self.len = self.len + mask.count() - usize::from(old.present_count);
        position
    }

    /// Lets go of removed values and of empty pages. The values must have done so first.
    pub(super) fn seal(&mut self, step: Step, oldest: Step) {
        let mut emptied = false;
        for (run, _) in &self.undo.open.masks {
            let position = find(&self.directory.runs, *run).expect("pages vanish only here");
            let page = &mut self.directory.pages[position];
            if !page.is_compact() {
                *page = ShapePage::new(page.present, page.saved);
            }
            emptied |= page.present_count == 0;
        }
        if emptied {
            self.directory.retain(|_, page| page.present_count > 0);
        }
        self.undo.open.masks.sort_unstable_by_key(|(run, _)| *run);
        self.undo.seal(step, oldest);
    }

    pub(super) fn rewind(&mut self, step: Step) {
        let mut emptied = false;
        self.undo.unwind(step, |record, restored| {
            for &(run, mask) in &record.masks {
                let position = self.directory.ensure(run, empty_page);
                let page = &mut self.directory.pages[position];
                if page.saved.claim(restored) {
                    self.len -= usize::from(page.present_count);
                    *page = ShapePage::new(mask, restored);
                    self.len += usize::from(page.present_count);
                    emptied |= page.present_count == 0;
                }
            }
            for entry in &record.toggled {
                if !self.index.remove(entry) {
                    self.index.insert(*entry);
                }
            }
        });
        if emptied {
            self.directory.retain(|_, page| page.present_count > 0);
        }
    }

    #[inline]
    fn ensure(&mut self, run: u64) -> usize {
        self.directory.ensure(run, empty_page)
    }

    /// The page, with its mask saved for undoing.
    #[inline]
    fn reshape(&mut self, position: usize) -> &mut ShapePage {
        let page = &mut self.directory.pages[position];
        if self.undo.place(page.saved).is_none() {
            page.saved = self.undo.note(self.undo.open.masks.len());
            self.undo.open.masks.push((self.directory.runs[position], page.present));
        }
        page
    }
}

fn empty_page() -> ShapePage {
    ShapePage::new(Mask::EMPTY, Saved::default())
}

/// The numbers under one key of an index.
pub struct Indexed<'a>(btree_set::Range<'a, (u64, u64)>);

impl Iterator for Indexed<'_> {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        self.0.next().map(|&(_, number)| number)
    }
}
