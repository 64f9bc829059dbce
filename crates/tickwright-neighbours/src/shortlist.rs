//! Putting the finds of a search for the nearest few nearly in order, before they are ranked.
//!
//! Whether an entity is near, and whether it is nearer than another, cannot be foreseen. Branches on those would be most
//! of the cost. So the near are listed and sorted with no such branch, and each that [`Best`] then takes goes the way of the last.

use tickwright_core::math;

use crate::finds::Best;
use crate::index::Neighbour;
use crate::point::Point;

/// How many it has room for. It is a power of two, so that an index fits in a key's lowest bits.
const ROOM: usize = 32;

pub struct Shortlist<'a, P: Point, D> {
    /// The first `count` of these two are listed, and the rest is scratch.
    neighbours: [Option<&'a Neighbour<P, D>>; ROOM],
    scores: [f64; ROOM],
    count: usize,
}

impl<'a, P: Point, D> Shortlist<'a, P, D> {
    #[inline]
    pub fn new() -> Self {
        Self { neighbours: [None; ROOM], scores: [0.0; ROOM], count: 0 }
    }

    /// Lists those that have a score. Whenever it is full, it [hands them on](Self::hand_to).
    #[inline]
    pub fn gather<F: Fn(&Neighbour<P, D>) -> bool>(
        &mut self,
        neighbours: &'a [Neighbour<P, D>],
        score: impl Fn(&Neighbour<P, D>) -> Option<f64>,
        best: &mut Best<'a, P, D, F>,
    ) {
        let mut count = self.count;
        for neighbour in neighbours {
            let score = score(neighbour);
            self.neighbours[count % ROOM] = Some(neighbour);
            self.scores[count % ROOM] = score.unwrap_or_default();
            count += usize::from(score.is_some());
            if count == ROOM {
                self.count = std::mem::take(&mut count);
                self.hand_to(best);
            }
        }
        self.count = count;
    }

    /// Offers `best` all that are listed, by their rounded scores, and forgets them.
    #[inline]
    pub fn hand_to<F: Fn(&Neighbour<P, D>) -> bool>(&mut self, best: &mut Best<'a, P, D, F>) {
        let count = std::mem::take(&mut self.count);
        let order = match count {
            0 => return,
            1..=8 => rough_order::<8>(&self.scores[..count]),
            9..=16 => rough_order::<16>(&self.scores[..count]),
            _ => rough_order::<ROOM>(&self.scores[..count]),
        };
        for index in order[..count].iter().map(|index| usize::from(*index) % ROOM) {
            if let Some(neighbour) = self.neighbours[index] {
                best.offer_one(neighbour, self.scores[index]);
            }
        }
    }
}

/// The indices of some scores, from the lowest score up, but for those that differ only in their last digits.
#[inline]
fn rough_order<const LANES: usize>(scores: &[f64]) -> [u8; ROOM] {
    let mut keys = [0; LANES];
    for ((key, score), index) in keys.iter_mut().zip(scores).zip(0..) {
        // No score is negative, so their bits are in their order. With the index, no two keys are equal.
        let high_bits = (math::to_bits(*score) >> 32) as i32;
        *key = high_bits & !(ROOM as i32 - 1) | index;
    }
    let mut order = [0; ROOM];
    for (rank, index) in ranks(&keys, scores.len()).iter().zip(0..scores.len() as u8) {
        order[*rank as usize % ROOM] = index;
    }
    order
}

/// For each key, how many of the first `count` are lower. That compares several at once.
#[inline]
pub fn ranks<const LANES: usize>(keys: &[i32; LANES], count: usize) -> [u32; LANES] {
    let mut ranks = [0; LANES];
    for other in &keys[..count] {
        for (rank, own) in ranks.iter_mut().zip(keys) {
            *rank += u32::from(other < own);
        }
    }
    ranks
}
