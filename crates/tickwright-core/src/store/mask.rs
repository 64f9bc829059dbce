//! One bit for each entity number of a run.
//!
//! A number splits into a *run*, which is the number divided by [`RUN`], and a *slot*, which is the
//! remainder. A [`Mask`] is 32 words of 64 bits, and slot `n` is bit `n % 64` of word `n / 64`. Its
//! size is fixed, so joining two columns is a loop with no branches, which the compiler vectorises.
//! A page's values are packed, so a value's index is its slot's *rank*: how many set slots come
//! before it.
//!
//! A slot is always below [`RUN`]. The `% WORDS` in an index changes nothing, and spares a bounds
//! check.

use std::ops::{BitAnd, BitOr, BitXor, Not, Range};

use crate::digest::digest;

/// How many entity numbers a page covers. It is part of the hash's definition.
pub const RUN: usize = 2048;
pub const WORDS: usize = RUN / 64;

/// A number's run, and its slot in that run.
#[inline]
pub fn split(number: u64) -> (u64, usize) {
    (number / RUN as u64, (number % RUN as u64) as usize)
}

/// The number of a slot of a run.
#[inline]
pub fn join(run: u64, slot: usize) -> u64 {
    run * RUN as u64 + slot as u64
}

/// `count_ones`, which is a dozen instructions on x86-64 as cargo builds for it. Entities that were
/// spawned together are mostly alike, so a word is often empty or full.
#[inline(always)]
pub(super) fn count_word(word: u64) -> usize {
    match word {
        0 => 0,
        u64::MAX => 64,
        _ => word.count_ones() as usize,
    }
}

#[derive(Clone, Copy, Eq)]
pub struct Mask(pub(super) [u64; WORDS]);

impl Mask {
    pub const EMPTY: Self = Self([0; WORDS]);
    pub const FULL: Self = Self([u64::MAX; WORDS]);

    /// The slots below `count`.
    #[inline]
    pub fn first(count: usize) -> Self {
        let mut mask = Self::EMPTY;
        mask.0[..count / 64].fill(u64::MAX);
        if let Some(word) = mask.0.get_mut(count / 64) {
            *word = (1 << (count % 64)) - 1;
        }
        mask
    }

    pub fn of(slots: &[u16]) -> Self {
        let mut mask = Self::EMPTY;
        for &slot in slots {
            mask.set(slot.into());
        }
        mask
    }

    #[inline]
    pub fn get(&self, slot: usize) -> bool {
        self.0[slot / 64 % WORDS] >> (slot % 64) & 1 != 0
    }

    #[inline]
    pub fn set(&mut self, slot: usize) {
        debug_assert!(slot < RUN);
        self.0[slot / 64 % WORDS] |= 1 << (slot % 64);
    }

    pub fn set_all(&mut self, slots: Range<usize>) {
        for word in slots.start / 64..slots.end.div_ceil(64) {
            let low = slots.start.saturating_sub(word * 64);
            let high = (slots.end - word * 64).min(64);
            self.0[word] |= (u64::MAX << low) & (u64::MAX >> (64 - high));
        }
    }

    #[inline]
    pub fn clear(&mut self, slot: usize) {
        debug_assert!(slot < RUN);
        self.0[slot / 64 % WORDS] &= !(1 << (slot % 64));
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// One past the last set slot.
    pub fn end(&self) -> usize {
        let last = self.0.iter().rposition(|word| *word != 0);
        last.map_or(0, |last| last * 64 + self.0[last].ilog2() as usize + 1)
    }

    /// From the first set slot to one past the last, or `0..0`.
    pub fn bounds(&self) -> Range<usize> {
        let first = self.0.iter().position(|word| *word != 0);
        first.map_or(0..0, |first| first * 64 + self.0[first].trailing_zeros() as usize..self.end())
    }

    /// How many slots are set before each word.
    pub fn ranks(&self) -> [u16; WORDS] {
        let mut ranks = [0; WORDS];
        let mut count = 0;
        for (rank, word) in ranks.iter_mut().zip(&self.0) {
            *rank = count;
            count += count_word(*word) as u16;
        }
        ranks
    }

    /// Fills the front of `slots` with the set slots, and gives that part.
    pub fn list<'a>(&self, slots: &'a mut [u16]) -> &'a [u16] {
        let mut count = 0;
        for (first, mut bits) in (0..).step_by(64).zip(self.0) {
            if bits == u64::MAX {
                let word: [u16; 64] = std::array::from_fn(|bit| first + bit as u16);
                slots[count..count + 64].copy_from_slice(&word);
                count += 64;
                continue;
            }
            while bits != 0 {
                slots[count] = first + bits.trailing_zeros() as u16;
                count += 1;
                // This clears the lowest set bit.
                bits &= bits - 1;
            }
        }
        &slots[..count]
    }

    pub fn digest(&self) -> u128 {
        let mut bytes = [[0; 8]; WORDS];
        for (bytes, word) in bytes.iter_mut().zip(&self.0) {
            *bytes = word.to_le_bytes();
        }
        digest(bytes.as_flattened())
    }

    /// How many slots below this one are set.
    pub fn rank(&self, slot: usize) -> usize {
        (*self & Self::first(slot)).count()
    }

    /// How many slots below this one are set in the same word.
    #[inline]
    pub fn rank_in_word(&self, slot: usize) -> usize {
        (self.0[slot / 64 % WORDS] & !(u64::MAX << (slot % 64))).count_ones() as usize
    }

    #[inline]
    pub fn slots(&self) -> Slots<&Self> {
        Slots::new(self)
    }

    #[inline]
    pub fn into_slots(self) -> Slots<Self> {
        Slots::new(self)
    }
}

/// A mask in which a slot's rank is found without counting all the slots before it.
pub struct Ranked {
    mask: Mask,
    /// How many slots are set before each word, unless the mask has no gaps.
    ranks: Option<[u16; WORDS]>,
    first: usize,
}

impl Ranked {
    /// `count` is how many slots the mask has.
    pub fn new(mask: Mask, count: usize) -> Self {
        debug_assert_eq!(count, mask.count());
        let bounds = mask.bounds();
        let ranks = if bounds.len() > count { Some(mask.ranks()) } else { None };
        Self { mask, ranks, first: bounds.start }
    }

    #[inline]
    pub fn rank(&self, slot: usize) -> usize {
        match &self.ranks {
            Some(ranks) => usize::from(ranks[slot / 64 % WORDS]) + self.mask.rank_in_word(slot),
            None => slot - self.first,
        }
    }
}

/// Without a call to `memcmp`, and without a branch.
impl PartialEq for Mask {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |differ, (a, b)| differ | (a ^ b)) == 0
    }
}

impl BitAnd for Mask {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for Mask {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitXor for Mask {
    type Output = Self;
    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] ^ other.0[word]))
    }
}

impl Not for Mask {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

/// The set slots of a mask, in order.
#[derive(Clone)]
pub struct Slots<M> {
    mask: M,
    /// A bit for each later word that is not zero.
    words: u64,
    word: usize,
    bits: u64,
}

impl<M: std::borrow::Borrow<Mask>> Slots<M> {
    #[inline]
    fn new(mask: M) -> Self {
        let occupied = mask.borrow().0.iter().enumerate();
        let words = occupied.fold(0, |words, (i, word)| words | u64::from(*word != 0) << i);
        Self { mask, words, word: 0, bits: 0 }
    }

    /// The next slot, for a caller that knows there is one.
    #[inline]
    pub fn advance(&mut self) -> usize {
        debug_assert!(self.bits != 0 || self.words != 0, "there is no slot left");
        if self.bits == 0 {
            self.word = self.words.trailing_zeros() as usize % WORDS;
            self.words &= self.words.wrapping_sub(1);
            self.bits = self.mask.borrow().0[self.word];
        }
        let bit = self.bits.trailing_zeros() as usize;
        self.bits &= self.bits.wrapping_sub(1);
        self.word * 64 + bit
    }
}

impl<M: std::borrow::Borrow<Mask>> Iterator for Slots<M> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        (self.bits != 0 || self.words != 0).then(|| self.advance())
    }
}
