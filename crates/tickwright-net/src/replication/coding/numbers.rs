//! Whole numbers as bits for the range coder, so that it learns which sizes are usual.
//!
//! A number is whether it is zero, its sign if it has one, its *length* in bits, and then the bits
//! below its highest. The smallest lengths are asked about in turn, since they are the commonest. The
//! rest are found by halving.

use super::range_coder::{BitModel, Decoder, Encoder};

/// The lengths that are asked about in turn.
const SHORT_LENGTHS: u32 = 2;
const TREE_DEPTH: u32 = 5;
/// This leaf of the tree stands for all longer lengths, and is followed by how much longer.
const LAST_LEAF: u32 = (1 << TREE_DEPTH) - 1;
/// Up to this length, the bit below the highest has a model too.
const MODELLED_LENGTH: u32 = 5;

/// What has been learned of the numbers that have one meaning.
#[derive(Clone, Copy, Default)]
pub struct NumberModel {
    is_nonzero: BitModel,
    is_negative: BitModel,
    is_longer: [BitModel; SHORT_LENGTHS as usize],
    /// The root is at 1, and the children of `n` at `2n` and `2n + 1`.
    length_tree: [BitModel; 1 << TREE_DEPTH],
    second_bit: [BitModel; MODELLED_LENGTH as usize - 1],
}

impl Encoder {
    #[inline]
    pub fn unsigned(&mut self, model: &mut NumberModel, number: u64) {
        self.bit(&mut model.is_nonzero, number != 0);
        if number != 0 {
            self.magnitude(model, number);
        }
    }

    #[inline]
    pub fn signed(&mut self, model: &mut NumberModel, number: i64) {
        self.bit(&mut model.is_nonzero, number != 0);
        if number != 0 {
            self.bit(&mut model.is_negative, number < 0);
            self.magnitude(model, number.unsigned_abs());
        }
    }

    fn magnitude(&mut self, model: &mut NumberModel, number: u64) {
        let length = number.ilog2() + 1;
        self.length(model, length);
        let mut bits_left = length - 1;
        if (2..=MODELLED_LENGTH).contains(&length) {
            bits_left -= 1;
            self.bit(&mut model.second_bit[length as usize - 2], (number >> bits_left) & 1 == 1);
        }
        self.raw(number, bits_left);
    }

    #[inline]
    fn length(&mut self, model: &mut NumberModel, length: u32) {
        for (short, is_longer) in (1..).zip(&mut model.is_longer) {
            self.bit(is_longer, length > short);
            if length == short {
                return;
            }
        }
        let excess = length - SHORT_LENGTHS - 1;
        let leaf = excess.min(LAST_LEAF);
        let mut node = 1;
        for level in (0..TREE_DEPTH).rev() {
            let bit = (leaf >> level) & 1 == 1;
            self.bit(&mut model.length_tree[node], bit);
            node = 2 * node + usize::from(bit);
        }
        if leaf == LAST_LEAF {
            self.raw((excess - LAST_LEAF).into(), TREE_DEPTH);
        }
    }
}

impl Decoder<'_> {
    #[inline]
    pub fn unsigned(&mut self, model: &mut NumberModel) -> u64 {
        if self.bit(&mut model.is_nonzero) { self.magnitude(model) } else { 0 }
    }

    #[inline]
    pub fn signed(&mut self, model: &mut NumberModel) -> i64 {
        if !self.bit(&mut model.is_nonzero) {
            return 0;
        }
        let is_negative = self.bit(&mut model.is_negative);
        let magnitude = self.magnitude(model).cast_signed();
        if is_negative { magnitude.wrapping_neg() } else { magnitude }
    }

    fn magnitude(&mut self, model: &mut NumberModel) -> u64 {
        let length = self.length(model).min(u64::BITS);
        let mut bits_left = length - 1;
        let mut highest_bits = 1;
        if (2..=MODELLED_LENGTH).contains(&length) {
            bits_left -= 1;
            highest_bits = 2 | u64::from(self.bit(&mut model.second_bit[length as usize - 2]));
        }
        (highest_bits << bits_left) | self.raw(bits_left)
    }

    #[inline]
    fn length(&mut self, model: &mut NumberModel) -> u32 {
        for (short, is_longer) in (1..).zip(&mut model.is_longer) {
            if !self.bit(is_longer) {
                return short;
            }
        }
        let mut node = 1;
        for _ in 0..TREE_DEPTH {
            node = 2 * node + usize::from(self.bit(&mut model.length_tree[node]));
        }
        let mut excess = node as u32 & LAST_LEAF;
        if excess == LAST_LEAF {
            excess += self.raw(TREE_DEPTH) as u32;
        }
        SHORT_LENGTHS + 1 + excess
    }
}

#[cfg(test)]
mod tests {
    use tickwright_core::Random;

    use super::*;

    fn encode(numbers: &[i64]) -> Vec<u8> {
        let mut encoder = Encoder::new(vec![0xff]);
        let mut model = NumberModel::default();
        numbers.iter().for_each(|number| encoder.signed(&mut model, *number));
        encoder.finish()
    }

    #[test]
    fn numbers_of_any_size_come_back_after_the_bytes_that_were_there() {
        let mut random = Random::new(1);
        for _ in 0..3000 {
            let least_shift = random.whole(0..=63u32).unwrap();
            let mut numbers = vec![i64::MIN; random.whole(0..=1u8).unwrap().into()];
            for _ in 0..random.whole(0..=200).unwrap() {
                let bits = (i64::from(random.word()) << 32) | i64::from(random.word());
                numbers.push(bits >> random.whole(least_shift..=63).unwrap());
            }
            let bytes = encode(&numbers);
            assert_eq!(bytes[0], 0xff);
            let mut decoder = Decoder::new(&bytes[1..]);
            let mut model = NumberModel::default();
            assert!(numbers.iter().all(|number| decoder.signed(&mut model) == *number));
            assert!(!decoder.is_exhausted());
        }
    }

    #[test]
    fn a_number_that_is_always_the_same_takes_a_small_part_of_a_bit() {
        assert!(encode(&[-3; 8000]).len() < 80);
    }
}
