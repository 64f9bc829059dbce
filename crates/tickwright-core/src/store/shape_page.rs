//! Which slots of one run have a value, and where among the page's values each one is.
//!
//! A page has two masks. A slot is *present* if its entity has the value, and *held* if the value
//! has a place among the page's values. A removal clears only the present bit, so nothing moves
//! until the tick is sealed. Every present slot is held, and at a boundary the two masks are equal.
//!
//! A value's index is the number of held slots before its own. Counting is avoided where it can be:
//!
//! | A page that is | Has | So |
//! |---|---|---|
//! | gapless | every slot held, from its first to its last | the index is the slot less the first |
//! | compact | no removed value still held | its held slots are those to visit |
//! | solid | both | a slot is present if it lies between those two |
//!
//! Entities that were spawned together mostly have the same components, and short-lived ones mostly go
//! in the order in which they came, so many pages are gapless. A page with gaps keeps a list of its held slots, and a running count for each word of the mask.

use std::ops::Range;

use super::mask::{Mask, RUN, WORDS, join, split};
use super::pool::Pool;
use super::repack::drop_missing;
use super::undo::Saved;

/// The slots of a page that has no gaps.
pub(super) static EVERY_SLOT: [u16; RUN] = {
    let mut slots = [0; RUN];
    let mut slot = 0;
    while slot < RUN {
        slots[slot] = slot as u16;
        slot += 1;
    }
    slots
};

/// One run of a shape.
// What a join reads comes first, in one cache line.
#[repr(C, align(64))]
pub struct ShapePage {
    /// A digest of `present`, or zero if that has changed since the last boundary.
    digest: u128,
    pub(crate) run: u64,
    present_count: u16,
    held_count: u16,
    /// The first held slot, and one past the last. Both are zero if none is.
    start: u16,
    end: u16,
    /// The held slots in order, so that a loop need not hunt for bits. Empty if there are no gaps.
    slots: Vec<u16>,
    pub(super) saved: Saved,
    pub(crate) present: Mask,
    pub(super) held: Mask,
    /// How many slots are held before each word, up to the last that has any. Not kept up if there
    /// are no gaps.
    ranks: [u16; WORDS],
}

impl ShapePage {
    pub(super) fn empty(run: u64) -> Self {
        Self {
            digest: 0,
            run,
            present_count: 0,
            held_count: 0,
            start: 0,
            end: 0,
            slots: Vec::new(),
            saved: Saved::default(),
            present: Mask::EMPTY,
            held: Mask::EMPTY,
            ranks: [0; WORDS],
        }
    }

    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.present_count.into()
    }

    /// The held slots, in order.
    #[inline]
    pub(crate) fn slots(&self) -> &[u16] {
        if self.is_gapless() {
            &EVERY_SLOT[self.start()..usize::from(self.end)]
        } else {
            &self.slots
        }
    }

    #[inline(always)]
    pub(crate) fn has(&self, slot: usize) -> bool {
        if self.is_solid() {
            slot.wrapping_sub(self.start()) < self.count()
        } else {
            self.present.get(slot)
        }
    }

    /// The first held slot.
    #[inline(always)]
    pub(crate) fn start(&self) -> usize {
        self.start.into()
    }

    /// Where a held slot's value is.
    #[inline(always)]
    pub(crate) fn index(&self, slot: usize) -> usize {
        if self.is_gapless() { slot - self.start() } else { self.rank(slot) }
    }

    /// [`index`](Self::index), for a page with gaps.
    #[inline(always)]
    pub(crate) fn rank(&self, slot: usize) -> usize {
        let word = slot / 64 % WORDS;
        let below = self.held.0[word] & ((1 << (slot % 64)) - 1);
        usize::from(self.ranks[word]) + below.count_ones() as usize
    }

    /// Whether every slot is held, from the first that is to the last.
    #[inline(always)]
    pub(crate) fn is_gapless(&self) -> bool {
        self.held_count == self.end - self.start
    }

    /// Whether no removed value is still held.
    #[inline(always)]
    pub(crate) fn is_compact(&self) -> bool {
        self.held_count == self.present_count
    }

    /// Whether it is both gapless and compact.
    #[inline(always)]
    pub(crate) fn is_solid(&self) -> bool {
        self.present_count == self.end - self.start
    }

    /// Whether the same slots are present in both. Where it can, this trusts the digests, and so
    /// leaves the masks out of the cache.
    #[inline(always)]
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.present_count == other.present_count
            && ((self.digest != 0 && self.digest == other.digest) || self.has_mask(&other.present))
    }

    /// Whether the page holds just these slots, unless it has none of them.
    pub(crate) fn is_packed_for(&self, wanted: &Mask) -> Option<bool> {
        if self.has_mask(wanted) {
            return Some(self.is_compact());
        }
        if (self.present & *wanted).is_empty() {
            return None;
        }
        Some(false)
    }

    #[inline(never)]
    fn has_mask(&self, mask: &Mask) -> bool {
        self.present == *mask
    }

    /// The digest of a compact page's mask. A gapless one is told by its ends.
    fn mask_digest(&self) -> u128 {
        if self.is_gapless() {
            return 1 << 32 | u128::from(self.start) << 16 | u128::from(self.end);
        }
        self.present.digest()
    }

    /// The indexes of the present values, if they lie side by side in a gapless page.
    pub(super) fn present_stretch(&self) -> Option<Range<usize>> {
        if self.count() == 0 {
            return Some(0..0);
        }
        let slots = self.present.bounds();
        if !self.is_gapless() || slots.len() > self.count() {
            return None;
        }
        Some(slots.start - self.start()..slots.end - self.start())
    }

    /// Brings the ends and the count into line with `held`.
    fn measure(&mut self, held_count: u16) {
        let bounds = self.held.bounds();
        self.start = bounds.start as u16;
        self.end = bounds.end as u16;
        self.held_count = held_count;
    }

    /// Makes a number present if that is quick, and says whether it was. It is quick for one that
    /// comes after the last and in the same word, in a page that has changed since the boundary
    /// already, and so is saved.
    #[inline(always)]
    pub(super) fn append(&mut self, number: u64) -> bool {
        let end = join(self.run, self.end.into());
        let gap = number.wrapping_sub(end);
        // The numbers from `end` to the end of the word that the last is in.
        let room = end.wrapping_neg() % 64;
        if gap >= room || self.digest != 0 {
            return false;
        }
        let (_, slot) = split(number);
        if self.is_gapless() {
            if gap > 0 {
                return false;
            }
        } else if self.slots.len() < self.slots.capacity() {
            self.slots.push(slot as u16);
        } else {
            return false;
        }
        self.present.set(slot);
        self.held.set(slot);
        self.present_count += 1;
        self.held_count += 1;
        self.end = slot as u16 + 1;
        true
    }

    /// Whether every held slot comes before this one.
    pub(super) fn ends_by(&self, slot: usize) -> bool {
        usize::from(self.end) <= slot
    }

    /// Makes some slots present that all come after the last.
    pub(super) fn extend(&mut self, slots: Range<usize>, pool: &mut Pool<u16>) {
        debug_assert!(self.ends_by(slots.start) && !slots.is_empty());
        if self.held_count == 0 {
            self.start = slots.start as u16;
        }
        self.digest = 0;
        self.end = slots.end as u16;
        self.present_count += slots.len() as u16;
        self.held_count += slots.len() as u16;
        self.present.set_all(slots.clone());
        self.held.set_all(slots);
        self.list_slots(pool);
    }

    /// Whether no slot is held among the 64 that this one is with.
    pub(super) fn is_word_empty(&self, slot: usize) -> bool {
        self.held.0[slot / 64] == 0
    }

    /// Makes an absent slot present, and says whether it needs a new place among the values.
    pub(super) fn add(&mut self, slot: usize, pool: &mut Pool<u16>) -> bool {
        debug_assert!(!self.present.get(slot));
        self.digest = 0;
        self.present_count += 1;
        self.present.set(slot);
        // A value that was removed in this tick has left its place behind.
        if self.held.get(slot) {
            return false;
        }
        let had_gaps = !self.is_gapless();
        let ranked_words = usize::from(self.end).div_ceil(64);
        self.ranks[ranked_words..].fill(self.held_count);
        self.held.set(slot);
        self.start = if self.held_count == 0 { slot as u16 } else { self.start.min(slot as u16) };
        self.held_count += 1;
        self.end = self.end.max(slot as u16 + 1);
        if had_gaps && !self.is_gapless() {
            // The ranks and the list are patched. The loop is over every word, so that it
            // vectorises.
            let word = (slot / 64) as u16;
            for (other_word, rank) in (0..).zip(&mut self.ranks) {
                *rank += u16::from(other_word > word);
            }
            pool.fit(&mut self.slots, self.held_count.into());
            self.slots.insert(self.rank(slot), slot as u16);
        } else {
            self.list_slots(pool);
        }
        true
    }

    /// Makes a present slot absent.
    #[inline(always)]
    pub(super) fn remove(&mut self, slot: usize) {
        debug_assert!(self.present.get(slot));
        self.digest = 0;
        self.present_count -= 1;
        self.present.clear(slot);
    }

    /// Makes exactly these slots present, with nothing else held.
    pub(super) fn reset(&mut self, mask: Mask, pool: &mut Pool<u16>) {
        let count = mask.count() as u16;
        self.present = mask;
        self.held = mask;
        self.present_count = count;
        self.measure(count);
        self.digest = self.mask_digest();
        self.list_slots(pool);
    }

    /// Lets go of removed values.
    pub(super) fn compact(&mut self, pool: &mut Pool<u16>) {
        if !self.is_compact() {
            self.drop_removed(pool);
        }
        self.digest = self.mask_digest();
    }

    fn drop_removed(&mut self, pool: &mut Pool<u16>) {
        let had_gaps = !self.is_gapless();
        if had_gaps {
            drop_missing(&mut self.slots, &self.held, &self.present);
        }
        self.held = self.present;
        self.measure(self.present_count);
        if had_gaps && !self.is_gapless() {
            pool.fit(&mut self.slots, self.held_count.into());
            self.ranks = self.held.ranks();
        } else {
            self.list_slots(pool);
        }
    }

    /// Panics unless all that is kept beside the masks agrees with them.
    pub(super) fn validate(&self) {
        let run = self.run;
        let held_count = usize::from(self.held_count);
        assert!((self.present & !self.held).is_empty(), "run {run} has a slot with no value");
        assert_eq!(self.count(), self.present.count(), "run {run}'s slots are counted wrongly");
        assert_eq!(held_count, self.held.count(), "run {run}'s held slots are counted wrongly");
        assert_eq!(self.start()..self.end.into(), self.held.bounds(), "run {run} ends elsewhere");
        assert!(
            self.digest == 0 || self.digest == self.mask_digest(),
            "run {run}'s digest is stale"
        );
        if !self.is_gapless() {
            let words = ..usize::from(self.end).div_ceil(64);
            assert_eq!(self.ranks[words], self.held.ranks()[words], "run {run}'s ranks are stale");
            assert_eq!(self.slots, self.held.list(&mut [0; RUN]), "run {run}'s list is stale");
        }
    }

    fn list_slots(&mut self, pool: &mut Pool<u16>) {
        let listed = if self.is_gapless() { 0 } else { self.held_count.into() };
        self.slots.clear();
        pool.fit(&mut self.slots, listed);
        if listed > 0 {
            self.ranks = self.held.ranks();
            self.slots.resize(listed, 0);
            self.held.list(&mut self.slots);
        }
    }
}
