//! Moving packed values from one mask to another.
//!
//! When slots come or go, most values only shift. [`segments`] finds the stretches that stay
//! together, a word at a time, and those are then moved in bulk.

use std::ops::Range;

use super::mask::{Mask, RUN, WORDS, count_word};
use super::pool::Pool;

/// Values that lie side by side under both masks.
#[derive(Clone, Copy, Default)]
pub struct Segment {
    /// The index of the first under the old mask, and under the new.
    pub from: usize,
    pub to: usize,
    pub len: usize,
}

impl Segment {
    pub fn source(self) -> Range<usize> {
        self.from..self.from + self.len
    }
}

/// The segments of the slots that both masks have, in order. None is empty.
pub fn segments<'a>(old: &'a Mask, new: &'a Mask) -> Segments<'a> {
    Segments { old: Counter::new(old), new: Counter::new(new), slot: 0 }
}

pub struct Segments<'a> {
    old: Counter<'a>,
    new: Counter<'a>,
    /// Where the last segment ended.
    slot: usize,
}

/// Finds the ranks of slots that come in order.
struct Counter<'a> {
    mask: &'a Mask,
    /// The first so many words have `count` slots.
    words: usize,
    count: usize,
}

impl<'a> Counter<'a> {
    fn new(mask: &'a Mask) -> Self {
        Self { mask, words: 0, count: 0 }
    }

    /// How many slots there are before this one, which may be one past the last of a run.
    #[inline]
    fn rank(&mut self, slot: usize) -> usize {
        for word in &self.mask.0[self.words..slot / 64] {
            self.count += count_word(*word);
        }
        self.words = slot / 64;
        self.count + self.mask.rank_in_word(slot)
    }
}

impl Segments<'_> {
    /// The first slot from `start` on whose bit is set by `combine`, of the two masks' words.
    #[inline]
    fn search(&self, start: usize, combine: impl Fn(u64, u64) -> u64) -> Option<usize> {
        let mut wanted = u64::MAX << (start % 64);
        for word in start / 64..WORDS {
            let bits = combine(self.old.mask.0[word], self.new.mask.0[word]) & wanted;
            if bits != 0 {
                return Some(word * 64 + bits.trailing_zeros() as usize);
            }
            wanted = u64::MAX;
        }
        None
    }
}

impl Iterator for Segments<'_> {
    type Item = Segment;

    fn next(&mut self) -> Option<Segment> {
        let start = self.search(self.slot, |old, new| old & new)?;
        self.slot = self.search(start, |old, new| old ^ new).unwrap_or(RUN);
        let from = self.old.rank(start);
        Some(Segment { from, to: self.new.rank(start), len: self.old.rank(self.slot) - from })
    }
}

/// With more segments than this, closing each gap in turn moves too much.
const MOST_DRAINED: usize = 8;

/// Drops, in place, the values of the slots that `old` has and `new` lacks. `new` adds none.
pub fn drop_missing<T>(items: &mut Vec<T>, old: &Mask, new: &Mask) {
    debug_assert!((*new & !*old).is_empty(), "no slot is added");
    let mut all = segments(old, new);
    let mut few = [Segment::default(); MOST_DRAINED];
    let mut count = 0;
    for (place, segment) in few.iter_mut().zip(&mut all) {
        *place = segment;
        count += 1;
    }
    if all.next().is_some() {
        let mut slots = old.slots();
        items.retain(|_| new.get(slots.advance()));
        return;
    }
    // From the back, so that the indexes that are still to come stay as they are.
    let mut gap_end = items.len();
    for segment in few[..count].iter().rev().chain([&Segment::default()]) {
        items.drain(segment.source().end..gap_end);
        gap_end = segment.from;
    }
}

/// Drops all but some values that lie side by side.
pub fn keep_range<T>(items: &mut Vec<T>, kept: Range<usize>) {
    items.truncate(kept.end);
    items.drain(..kept.start);
}

/// Appends to `out` a value for each slot of `new`: a clone of that in `items` where `old` has the
/// slot too, and else the next of `added`.
pub fn extend_repacked<T: Clone>(
    out: &mut Vec<T>,
    items: &[T],
    [old, new]: [&Mask; 2],
    added: &mut dyn Iterator<Item = &T>,
) {
    let start = out.len();
    // The last segment is empty, and only brings in what is added at the end.
    let end = Segment { from: 0, to: new.count(), len: 0 };
    for segment in segments(old, new).chain([end]) {
        while out.len() < start + segment.to {
            out.push(added.next().expect(ADDED).clone());
        }
        append(out, &items[segment.source()]);
    }
}

/// Gives `items` a value for each slot of `new`: its own where `old` has the slot too, and else a clone
/// of the next of `added`.
pub fn repack<T: Clone>(
    items: &mut Vec<T>,
    [old, new]: [&Mask; 2],
    added: &mut dyn Iterator<Item = &T>,
    pool: &mut Pool<T>,
) {
    if (*new & !*old).is_empty() {
        return drop_missing(items, old, new);
    }
    let mut source = std::mem::take(items);
    pool.fit(items, new.count());
    if const { std::mem::needs_drop::<T>() } {
        drop_missing(&mut source, old, &(*old & *new));
        let mut kept = source.drain(..);
        for slot in new.slots() {
            let value = if old.get(slot) { kept.next() } else { added.next().cloned() };
            items.push(value.expect(ADDED));
        }
    } else {
        // Plain data is copied in bulk, which is faster than any move of one at a time.
        extend_repacked(items, &source, [old, new], added);
        source.clear();
    }
    pool.fit(&mut source, 0);
}

const ADDED: &str = "there is a value for each slot that is added";

/// `extend_from_slice`, in pieces that are too small for glibc to copy with `rep movsb`, which on
/// AMD's processors is slower than its vector loop.
#[inline]
pub fn append<T: Clone>(to: &mut Vec<T>, items: &[T]) {
    const PIECE_BYTES: usize = 2048;
    to.reserve(items.len());
    let piece = PIECE_BYTES.checked_div(size_of::<T>()).unwrap_or(usize::MAX).max(1);
    for piece in items.chunks(piece) {
        to.extend_from_slice(piece);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Spreads ten bits over several words, the first and the last among them.
    fn mask(pattern: usize) -> Mask {
        let mut mask = Mask::EMPTY;
        for (bit, slot) in [0, 1, 2, 63, 64, 65, 700, 701, 2046, 2047].into_iter().enumerate() {
            if pattern >> bit & 1 != 0 {
                mask.set(slot);
            }
        }
        mask
    }

    #[test]
    fn each_value_stays_with_its_slot() {
        let values = |mask: Mask| mask.slots().map(Box::new).collect::<Vec<_>>();
        for (old, new) in (0..1024).flat_map(|old| (0..1024).step_by(37).map(move |new| (old, new)))
        {
            let (old, new) = (mask(old), mask(new));
            let added = values(new & !old);
            let mut copied = Vec::new();
            extend_repacked(&mut copied, &values(old), [&old, &new], &mut added.iter());
            assert_eq!(copied, values(new));
            let mut moved = values(old);
            repack(&mut moved, [&old, &new], &mut added.iter(), &mut Pool::default());
            assert_eq!(moved, values(new));
        }
    }

    #[test]
    fn any_number_of_gaps_is_closed() {
        for gaps in 0..3 * MOST_DRAINED {
            let old = Mask::first(100);
            let mut new = old;
            (0..gaps).for_each(|gap| new.clear(3 * gap + 1));
            let mut items: Vec<_> = old.slots().collect();
            drop_missing(&mut items, &old, &new);
            assert!(items.into_iter().eq(new.slots()), "{gaps} gaps");
        }
    }
}
