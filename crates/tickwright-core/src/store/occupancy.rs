//! Which columns may have something of an entity, so that a despawn asks only those.
//!
//! The numbers are cut into *blocks* of 64, and each block has a bit for each column. A bit is set
//! when the column first gains a value in the block, or a pair whose object is there. It is not
//! cleared when that goes, so the answer may name too many columns, and never too few. That makes it
//! no part of the state: it is not rewound, and nothing that a tick does depends on it.
//!
//! A shape does not know its column, so it only lists its [`Arrivals`], and the store collects
//! them before it asks.

use super::ColumnId;
use super::directory::{Directory, find};
use super::mask::{Mask, WORDS, join, split};

/// Whom a column's values belong to.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Occupants {
    /// They outlive entities, or are not of entities at all.
    #[default]
    Nobody,
    /// Each goes with its entity.
    Owners,
    /// As that, and the keys of its index are entities too, whose pairs go with them.
    OwnersAndObjects,
}

/// A number in each block that a column has entered since the store last asked.
#[derive(Default)]
pub struct Arrivals {
    occupants: Occupants,
    numbers: Vec<u64>,
}

impl Arrivals {
    pub fn new(occupants: Occupants) -> Self {
        Self { occupants, numbers: Vec::new() }
    }

    pub fn add(&mut self, number: u64) {
        if self.occupants != Occupants::Nobody {
            self.numbers.push(number);
        }
    }

    pub fn add_key(&mut self, key: u64) {
        if self.occupants == Occupants::OwnersAndObjects {
            self.numbers.push(key);
        }
    }

    /// Adds the blocks of a run that have slots in `new`, and none in `old`.
    pub fn add_mask(&mut self, run: u64, old: &Mask, new: &Mask) {
        for word in (0..WORDS).filter(|word| old.0[*word] == 0 && new.0[*word] != 0) {
            self.add(join(run, word * 64));
        }
    }
}

pub struct Occupancy {
    /// How many words a block's bits take.
    width: usize,
    /// A block's worth of bits, set for the columns that are not [plain](super::NewColumn::is_plain).
    not_plain: Box<[u64]>,
    /// The bits of each of a run's blocks, end to end.
    directory: Directory<Box<[u64]>>,
    /// Pages of runs that have died out, kept for their memory.
    spare: Vec<Box<[u64]>>,
}

/// A place among one block's columns. It borrows nothing, so the store can be written meanwhile.
pub struct Occupied {
    position: usize,
    first_word: usize,
    word: usize,
    /// Those of that word that are still to come.
    bits: u64,
}

/// Runs that have died out are dropped only once there are this many, since that takes a pass.
const MOST_DEAD_RUNS: usize = 8;

impl Occupancy {
    /// `is_plain` has an item for each column.
    pub fn new(is_plain: impl ExactSizeIterator<Item = bool>) -> Self {
        let width = is_plain.len().div_ceil(64);
        let mut not_plain = vec![0; width].into_boxed_slice();
        for (column, is_plain) in is_plain.enumerate() {
            not_plain[column / 64] |= u64::from(!is_plain) << (column % 64);
        }
        Self { width, not_plain, directory: Directory::default(), spare: Vec::new() }
    }

    pub fn collect(&mut self, column: ColumnId, arrivals: &mut Arrivals) {
        for number in arrivals.numbers.drain(..) {
            let (run, slot) = split(number);
            let new = || self.spare.pop().unwrap_or_else(|| vec![0; WORDS * self.width].into());
            let position = self.directory.ensure(run, new);
            let word = slot / 64 * self.width + column.index() / 64;
            self.directory.pages[position][word] |= 1 << (column.index() % 64);
        }
    }

    /// The columns that may have something of this number.
    #[inline(always)]
    pub fn columns(&mut self, number: u64) -> Occupied {
        let (run, slot) = split(number);
        let position = self.directory.find_near(run).unwrap_or(usize::MAX);
        let first_word = slot / 64 * self.width;
        let bits = self.directory.pages.get(position).map_or(0, |page| page[first_word]);
        Occupied { position, first_word, word: 0, bits }
    }

    /// Whether those are all plain, before any has been taken.
    #[inline(always)]
    pub fn are_plain(&self, occupied: &Occupied) -> bool {
        if let [not_plain] = *self.not_plain {
            return occupied.bits & not_plain == 0;
        }
        let Some(page) = self.directory.pages.get(occupied.position) else { return true };
        let block = &page[occupied.first_word..];
        block.iter().zip(&self.not_plain).all(|(bits, not_plain)| bits & not_plain == 0)
    }

    /// The next of those. Nothing may be collected meanwhile.
    #[inline(always)]
    pub fn next(&self, occupied: &mut Occupied) -> Option<ColumnId> {
        while occupied.bits == 0 {
            occupied.word += 1;
            if occupied.word >= self.width {
                return None;
            }
            let page = self.directory.pages.get(occupied.position)?;
            occupied.bits = page[occupied.first_word + occupied.word];
        }
        let bit = occupied.bits.trailing_zeros();
        occupied.bits &= occupied.bits - 1;
        Some(ColumnId(occupied.word as u32 * 64 + bit))
    }

    /// Drops the runs in which nobody lives any more.
    #[inline]
    pub fn retain(&mut self, living: &[u64]) {
        if self.directory.runs.len() < living.len() + MOST_DEAD_RUNS.max(living.len() / 8) {
            return;
        }
        self.directory.retain(|run, bits| {
            let is_alive = find(living, run).is_ok();
            if !is_alive && self.spare.len() < 2 * MOST_DEAD_RUNS {
                bits.fill(0);
                self.spare.push(std::mem::take(bits));
            }
            is_alive
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_plain_until_another_column_enters_it_however_many_there_are() {
        for (count, special) in [(3, 2), (64, 63), (65, 64), (200, 5), (200, 130)] {
            let mut occupancy = Occupancy::new((0..count).map(|column| column != special));
            let mut enter = |column: u32, number: u64| {
                let mut arrivals = Arrivals::new(Occupants::Owners);
                arrivals.add(number);
                occupancy.collect(ColumnId(column), &mut arrivals);
            };
            for column in (0..count).filter(|column| *column != special) {
                enter(column, 0);
                enter(column, 64);
            }
            enter(special, 70);
            for (number, is_plain) in [(0, true), (64, false), (128, true), (1 << 20, true)] {
                let occupied = occupancy.columns(number);
                assert_eq!(occupancy.are_plain(&occupied), is_plain, "{special} of {count}");
            }
        }
    }
}
