//! A binary range coder, which spends on each bit only as much as that bit is a surprise.
//!
//! The bytes are the digits of one long fraction. Each bit narrows the range in which that lies, by
//! the probability that its [`BitModel`] gives it, and then teaches the model. So a bit that is nearly
//! always the same takes a hundredth of a bit. It is all in integers, and the same on every target.

const PROBABILITY_BITS: u32 = 12;
const CERTAIN: u16 = 1 << PROBABILITY_BITS;
const COUNT_BITS: u32 = u16::BITS - PROBABILITY_BITS;
/// By how many bits a model has seen: it moves 1 part in 2 to this power of the way towards the next.
/// So it learns quickly at first, and then averages over about the last 32.
const LEARNING_SHIFTS: [u16; 1 << COUNT_BITS] = [1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4, 5];

/// When the range falls below this, its four highest bytes are done with.
const LEAST_RANGE: u64 = 1 << 32;
/// So many bits can be taken from the range at once.
const RAW_BITS_AT_ONCE: u32 = 16;

/// The probability that a bit is clear, above a count of the bits that it has learned from.
#[derive(Clone, Copy)]
pub struct BitModel(u16);

impl Default for BitModel {
    fn default() -> Self {
        Self((CERTAIN / 2) << COUNT_BITS)
    }
}

impl BitModel {
    /// The share of a range that stands for a clear bit. It is never none of it, or all.
    #[inline]
    fn split(self, range: u64) -> u64 {
        (range >> PROBABILITY_BITS) * u64::from(self.0 >> COUNT_BITS)
    }

    #[inline]
    fn learn(&mut self, bit: bool) {
        const MOST_COUNT: u16 = (1 << COUNT_BITS) - 1;
        let count = self.0 & MOST_COUNT;
        let shift = LEARNING_SHIFTS[usize::from(count)];
        let old = self.0 >> COUNT_BITS;
        let new = if bit { old - (old >> shift) } else { old + ((CERTAIN - old) >> shift) };
        self.0 = (new << COUNT_BITS) | (count + 1).min(MOST_COUNT);
    }
}

pub struct Encoder {
    bytes: Vec<u8>,
    /// The next eight bytes of the range's start.
    low: u64,
    range: u64,
}

impl Encoder {
    /// It adds to these bytes.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, low: 0, range: u64::MAX }
    }

    #[inline]
    pub fn bit(&mut self, model: &mut BitModel, bit: bool) {
        let split = model.split(self.range);
        model.learn(bit);
        let start = if bit { split } else { 0 };
        let range = if bit { self.range - split } else { split };
        self.narrow(start, range);
    }

    /// The low bits of a number, which no model could foresee.
    #[inline]
    pub fn raw(&mut self, number: u64, mut count: u32) {
        while count > 0 {
            let taken = count.min(RAW_BITS_AT_ONCE);
            count -= taken;
            let digit = (number >> count) & ((1 << taken) - 1);
            let range = self.range >> taken;
            self.narrow(digit * range, range);
        }
    }

    #[inline]
    fn narrow(&mut self, start: u64, range: u64) {
        let (low, has_carried) = self.low.overflowing_add(start);
        if has_carried {
            carry(&mut self.bytes);
        }
        self.low = low;
        self.range = range;
        if range < LEAST_RANGE {
            self.bytes.extend_from_slice(&((low >> 32) as u32).to_be_bytes());
            self.low <<= 32;
            self.range <<= 32;
        }
    }

    /// To within a bit, with the bytes that it began with.
    #[inline]
    pub fn bits_written(&self) -> usize {
        8 * self.bytes.len() + self.range.leading_zeros() as usize
    }

    /// Ends with as few bytes as will do, since a decoder reads zeros beyond them.
    pub fn finish(mut self) -> Vec<u8> {
        let dropped_bytes = self.range.ilog2() / 8;
        let (last, has_carried) = self.low.overflowing_add((1 << (8 * dropped_bytes)) - 1);
        if has_carried {
            carry(&mut self.bytes);
        }
        self.bytes.extend_from_slice(&last.to_be_bytes()[..8 - dropped_bytes as usize]);
        self.bytes
    }
}

/// Adds one to the digits so far. The fraction stays below one, so this never gets to the bytes that an
/// encoder began with.
#[inline(never)]
fn carry(bytes: &mut [u8]) {
    for byte in bytes.iter_mut().rev() {
        *byte = byte.wrapping_add(1);
        if *byte != 0 {
            break;
        }
    }
}

/// Any bytes decode to something. Whoever loops on what it reads has to watch for
/// [`is_exhausted`](Self::is_exhausted).
pub struct Decoder<'a> {
    bytes: &'a [u8],
    /// How many have been taken, which may be more than there are.
    position: usize,
    /// How far the fraction is from the start of the range.
    offset: u64,
    range: u64,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut decoder = Self { bytes, position: 0, offset: 0, range: u64::MAX };
        decoder.take_word();
        decoder.take_word();
        decoder
    }

    /// Whether it has gone further beyond its bytes than it does for any that an encoder wrote.
    #[inline]
    pub fn is_exhausted(&self) -> bool {
        self.position > self.bytes.len() + size_of::<u64>()
    }

    #[inline]
    pub fn bit(&mut self, model: &mut BitModel) -> bool {
        let split = model.split(self.range);
        let bit = self.offset >= split;
        model.learn(bit);
        let start = if bit { split } else { 0 };
        let range = if bit { self.range - split } else { split };
        self.narrow(start, range);
        bit
    }

    #[inline]
    pub fn raw(&mut self, mut count: u32) -> u64 {
        let mut number = 0;
        while count > 0 {
            let taken = count.min(RAW_BITS_AT_ONCE);
            count -= taken;
            let range = self.range >> taken;
            let digit = (self.offset / range).min((1 << taken) - 1);
            self.narrow(digit * range, range);
            number = (number << taken) | digit;
        }
        number
    }

    #[inline]
    fn narrow(&mut self, start: u64, range: u64) {
        self.offset -= start;
        self.range = range;
        if range < LEAST_RANGE {
            self.range <<= 32;
            self.take_word();
        }
    }

    fn take_word(&mut self) {
        for _ in 0..4 {
            let byte = self.bytes.get(self.position).copied().unwrap_or(0);
            self.offset = (self.offset << 8) | u64::from(byte);
            self.position += 1;
        }
    }
}
