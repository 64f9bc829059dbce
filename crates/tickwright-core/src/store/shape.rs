//! The half of a column that says which entities have a value.
//!
//! A shape is a directory of [`ShapePage`]s, in the same positions as the column's pages of values.
//! It knows no types, so joins and filters are compiled once. It has an undo record of its own,
//! which gets a page's mask when that first changes in a step. So a write that adds or removes
//! nothing copies no mask.
//!
//! Pages appear at any time, but vanish only at a boundary. `len` is always the number of present
//! slots.
//!
//! Relations, tags and ids also keep an *index* here: a sorted set of a key and a number, such as
//! an object and one of its subjects. It is worked out from the values, and a rewind undoes its
//! changes one by one.

use std::collections::{BTreeSet, btree_set};
use std::ops::Range;

use super::directory::{Directory, find};
use super::mask::{Mask, join, split};
use super::occupancy::{Arrivals, Occupants};
use super::pool::Pool;
use super::shape_page::ShapePage;
use super::undo::{Record, Step, Undo};

/// Where an inserted value goes among its page's values.
pub(super) enum Place {
    /// It replaces the value at this index.
    Over(usize),
    /// It is inserted at this index.
    Before(usize),
}

/// What the values have to know of a removal.
pub(super) struct Removal {
    /// The position of the page.
    pub position: usize,
    /// Whether the page held no removed value before, and so has yet to count as written.
    pub is_first_in_page: bool,
}

#[derive(Default)]
struct ShapeRecord {
    /// Each run that changed, with the mask that it had. Sealing sorts them.
    masks: Vec<(u64, Mask)>,
    /// Entries that went into the index or out of it. Undoing one is doing it again.
    toggled: Vec<(u64, u64)>,
}

impl ShapeRecord {
    /// The mask that a run had, in a record that is sealed.
    fn mask(&self, run: u64) -> Option<&Mask> {
        let at = self.masks.binary_search_by_key(&run, |(run, _)| *run).ok()?;
        Some(&self.masks[at].1)
    }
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
    /// Above every key that the index has ever had.
    keys_end: u64,
    undo: Undo<ShapeRecord>,
    pool: Pool<u16>,
    pub(super) arrivals: Arrivals,
}

impl Shape {
    pub(super) fn new(occupants: Occupants) -> Self {
        Self { arrivals: Arrivals::new(occupants), ..Self::default() }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn runs(&self) -> &[u64] {
        &self.directory.runs
    }

    /// The run's page, and its position, which is also that of its values.
    #[inline(always)]
    pub(crate) fn page(&self, run: u64) -> Option<(usize, &ShapePage)> {
        // This is `find`, with its first guess checked in the page, which is about to be read anyway.
        let guess = run.wrapping_sub(self.pages().first()?.run) as usize;
        match self.pages().get(guess) {
            Some(page) if page.run == run => Some((guess, page)),
            _ => self.search(run),
        }
    }

    #[inline(never)]
    fn search(&self, run: u64) -> Option<(usize, &ShapePage)> {
        find(self.runs(), run).ok().map(|position| (position, &self.pages()[position]))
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
        self.page(run).is_some_and(|(_, page)| page.has(slot))
    }

    pub(crate) fn numbers(&self) -> impl Iterator<Item = u64> {
        (self.directory.iter())
            .flat_map(|(run, page)| page.present.slots().map(move |slot| join(run, slot)))
    }

    /// The present numbers in order, without the first so many.
    pub(crate) fn numbers_from(&self, mut index: usize) -> impl Iterator<Item = u64> {
        self.directory.iter().flat_map(move |(run, page)| {
            let skipped = index.min(page.count());
            index -= skipped;
            let slots = (skipped < page.count()).then(|| page.present.slots().skip(skipped));
            slots.into_iter().flatten().map(move |slot| join(run, slot))
        })
    }

    /// The run's mask at the last boundary.
    pub(crate) fn sealed_mask(&self, run: u64) -> &Mask {
        let Some(page) = self.directory.get(run) else { return &Mask::EMPTY };
        self.undo.place(page.saved).map_or(&page.present, |at| &self.undo.open.masks[at].1)
    }

    /// The run's mask before `step`, which is the last that was sealed.
    pub(super) fn mask_before(&self, step: Step, run: u64) -> &Mask {
        let old = self.undo.latest(step).and_then(|record| record.mask(run));
        old.unwrap_or_else(|| self.sealed_mask(run))
    }

    /// The run's mask before a step that is in history, if that step changed it.
    pub(super) fn old_mask(&self, step: Step, run: u64) -> Option<&Mask> {
        self.undo.of(step)?.mask(run)
    }

    /// The runs that gained or lost an entity since the last boundary, in no order.
    pub(crate) fn reshaped(&self) -> impl Iterator<Item = u64> {
        self.undo.open.masks.iter().map(|(run, _)| *run)
    }

    /// Each key and number that went into the index or out of it since the last boundary.
    pub(super) fn reindexed(&self) -> &[(u64, u64)] {
        &self.undo.open.toggled
    }

    /// The numbers that are indexed under `key`, in order.
    pub(crate) fn indexed(&self, key: u64) -> Indexed<'_> {
        Indexed(self.index.range((key, 0)..=(key, u64::MAX)))
    }

    /// The lowest number that is indexed under `key`.
    #[inline]
    pub(crate) fn first_indexed(&self, key: u64) -> Option<u64> {
        // What dies young was never an object, and is past the highest key: that needs no search.
        if key < self.keys_end { self.indexed(key).next() } else { None }
    }

    /// Those of some slots of a run whose numbers are keys of the index. It searches once for each of those at most.
    pub(crate) fn keys_among(&self, run: u64, slots: &Mask) -> Mask {
        let key_from = |number| self.index.range((number, 0)..).next().map(|(key, _)| *key);
        let mut keys = Mask::EMPTY;
        let mut next_key = key_from(join(run, 0));
        for slot in slots.slots() {
            let number = join(run, slot);
            if next_key.is_some_and(|key| key < number) {
                next_key = key_from(number);
            }
            match next_key {
                Some(key) if key == number => keys.set(slot),
                Some(_) => {}
                None => break,
            }
        }
        keys
    }

    pub(crate) fn is_indexed(&self, key: u64, number: u64) -> bool {
        self.index.contains(&(key, number))
    }

    pub(crate) fn set_indexed(&mut self, key: u64, number: u64, indexed: bool) {
        let entry = (key, number);
        self.keys_end = self.keys_end.max(key.saturating_add(1));
        let is_changed = if indexed { self.index.insert(entry) } else { self.index.remove(&entry) };
        if is_changed {
            self.undo.open.toggled.push(entry);
        }
        if indexed {
            self.arrivals.add_key(key);
        }
    }

    /// Marks the number present if it comes soon after the last, which most do, and says whether it does.
    #[inline(always)]
    pub(super) fn append(&mut self, number: u64) -> bool {
        let Some(page) = self.directory.pages.last_mut() else { return false };
        if !page.append(number) {
            return false;
        }
        debug_assert!(self.undo.place(page.saved).is_some(), "a page that has changed is saved");
        self.len += 1;
        true
    }

    /// Marks some slots of a run present, if they all come after its last, and says whether they do.
    pub(super) fn extend(&mut self, run: u64, slots: Range<usize>) -> bool {
        let position = self.directory.ensure(run, || ShapePage::empty(run));
        let page = &mut self.directory.pages[position];
        if !page.ends_by(slots.start) {
            return false;
        }
        save(&mut self.undo, run, page);
        let words = slots.start / 64..slots.end.div_ceil(64);
        for slot in words.map(|word| word * 64).filter(|slot| page.is_word_empty(*slot)) {
            self.arrivals.add(join(run, slot));
        }
        self.len += slots.len();
        page.extend(slots, &mut self.pool);
        true
    }

    /// Marks the number present, and gives its page's position and its value's place.
    pub(super) fn insert(&mut self, number: u64) -> (usize, Place) {
        let (run, slot) = split(number);
        let position = self.directory.ensure(run, || ShapePage::empty(run));
        let page = &mut self.directory.pages[position];
        let mut is_new = false;
        if !page.has(slot) {
            save(&mut self.undo, run, page);
            if page.is_word_empty(slot) {
                self.arrivals.add(number);
            }
            self.len += 1;
            is_new = page.add(slot, &mut self.pool);
        }
        let index = page.index(slot);
        let place = if is_new { Place::Before(index) } else { Place::Over(index) };
        (position, place)
    }

    /// Marks the number absent, if it is present.
    #[inline(always)]
    pub(super) fn remove(&mut self, number: u64) -> Option<Removal> {
        let (run, slot) = split(number);
        let position = self.directory.find_near(run)?;
        let page = self.directory.pages.get_mut(position).filter(|page| page.present.get(slot))?;
        let is_first_in_page = page.is_compact();
        if is_first_in_page {
            save(&mut self.undo, run, page);
        }
        debug_assert!(self.undo.place(page.saved).is_some(), "a page is saved before it changes");
        page.remove(slot);
        self.len -= 1;
        Some(Removal { position, is_first_in_page })
    }

    /// Gives a run this mask, with nothing else held.
    pub(super) fn assign(&mut self, run: u64, mask: Mask) {
        let position = self.directory.ensure(run, || ShapePage::empty(run));
        let page = &mut self.directory.pages[position];
        save(&mut self.undo, run, page);
        self.reset(position, mask);
    }

    fn reset(&mut self, position: usize, mask: Mask) {
        let page = &mut self.directory.pages[position];
        self.arrivals.add_mask(page.run, &page.held, &mask);
        self.len -= page.count();
        page.reset(mask, &mut self.pool);
        self.len += page.count();
    }

    /// Lets go of removed values, after the values have, and says whether some page is empty.
    #[inline]
    pub(super) fn compact(&mut self) -> bool {
        let mut emptied = false;
        for (run, _) in &self.undo.open.masks {
            let position =
                find(&self.directory.runs, *run).expect("pages vanish only at a boundary");
            let page = &mut self.directory.pages[position];
            page.compact(&mut self.pool);
            emptied |= page.count() == 0;
        }
        emptied
    }

    /// Lets go of empty pages too, and closes the open record.
    #[inline]
    pub(super) fn seal(&mut self, step: Step, oldest: Step) {
        if self.compact() {
            self.directory.retain(|_, page| page.count() > 0);
        }
        #[expect(clippy::disallowed_methods, reason = "no key comes twice")]
        self.undo.open.masks.sort_unstable_by_key(|(run, _)| *run);
        self.undo.seal(step, oldest);
    }

    /// Drops the records of steps before `oldest`.
    pub(super) fn forget(&mut self, oldest: Step) {
        self.undo.forget(oldest);
    }

    /// Undoes `step` and all since, while no record is open.
    pub(super) fn rewind(&mut self, step: Step) {
        let mut undo = std::mem::take(&mut self.undo);
        let restored = undo.restored();
        let mut emptied = false;
        for record in undo.since(step) {
            for &(run, mask) in &record.masks {
                let position = self.directory.ensure(run, || ShapePage::empty(run));
                let saved = std::mem::replace(&mut self.directory.pages[position].saved, restored);
                if !saved.is(restored) {
                    self.reset(position, mask);
                    emptied |= self.pages()[position].count() == 0;
                }
            }
            for &(key, number) in &record.toggled {
                if !self.index.remove(&(key, number)) {
                    self.index.insert((key, number));
                    self.arrivals.add_key(key);
                }
            }
        }
        undo.drop_since(step);
        self.undo = undo;
        if emptied {
            self.directory.retain(|_, page| page.count() > 0);
        }
    }
}

/// Keeps the page's mask for undoing, unless it is kept already.
#[inline(never)]
fn save(undo: &mut Undo<ShapeRecord>, run: u64, page: &mut ShapePage) {
    if undo.place(page.saved).is_none() {
        page.saved = undo.note(undo.open.masks.len(), true);
        undo.open.masks.push((run, page.present));
    }
}

/// The numbers under one key of an index.
pub struct Indexed<'a>(btree_set::Range<'a, (u64, u64)>);

impl Iterator for Indexed<'_> {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        self.0.next().map(|&(_, number)| number)
    }
}
