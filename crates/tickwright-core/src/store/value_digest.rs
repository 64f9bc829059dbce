//! What one value adds to the hash. `docs/hash.md` has the definition.
//!
//! A value's bytes are *condensed* to two words. Each word has a key of its slot added, and the
//! two are multiplied to give the value's *term*. A page's terms are summed. That is NH, the hash
//! inside UMAC and VMAC: over the choice of keys, two different pages have the same sum with a
//! chance of about 2⁻⁶³. It takes one multiplication for a small value, and since it is a sum, one value can be
//! taken out and another put in without reading the rest.

use std::sync::LazyLock;

use super::mask::RUN;
use crate::digest::digest;
use crate::state::{Buffers, Field, NanSearch};

/// Two words: a block of a value, a whole value condensed, or the keys for either.
type Words = [u64; 2];

const BLOCK_BYTES: usize = 16;
/// A value of more blocks than this is condensed by the library's hash.
const MOST_BLOCKS: usize = 8;
const MOST_BYTES: usize = MOST_BLOCKS * BLOCK_BYTES;

/// The `n`th pair of keys: two outputs of SplitMix64, seeded with zero.
const fn keys(n: usize) -> Words {
    const fn output(n: u64) -> u64 {
        let state = (n + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }
    [output(2 * n as u64), output(2 * n as u64 + 1)]
}

/// They are worked out on first use, which keeps 32 kB of noise out of a web build.
static SLOT_KEYS: LazyLock<Box<[Words]>> = LazyLock::new(|| (0..RUN).map(keys).collect());

#[inline(always)]
fn multiply(words: Words, keys: Words) -> u128 {
    u128::from(words[0].wrapping_add(keys[0])) * u128::from(words[1].wrapping_add(keys[1]))
}

#[inline(always)]
fn halves(number: u128) -> Words {
    [number as u64, (number >> 64) as u64]
}

/// Condenses a value of `len` bytes, which are at the front of `padded`, with zeros after them.
#[inline(always)]
fn condense_padded(padded: &[u8; MOST_BYTES], len: usize) -> Words {
    let block = |n: usize| halves(u128::from_le_bytes(padded.as_chunks().0[n]));
    if len <= BLOCK_BYTES {
        return block(0);
    }
    let mut sum = 0u128;
    for n in 0..len.div_ceil(BLOCK_BYTES) {
        sum = sum.wrapping_add(multiply(block(n), keys(RUN + n)));
    }
    halves(sum)
}

/// Condenses a value's canonical bytes.
#[inline(never)]
pub fn condense_bytes(bytes: &[u8]) -> Words {
    if bytes.len() > MOST_BYTES {
        return halves(digest(bytes));
    }
    let mut padded = [0; MOST_BYTES];
    padded[..bytes.len()].copy_from_slice(bytes);
    condense_padded(&padded, bytes.len())
}

/// The size of a type that is plain and small, and so is condensed in registers.
const fn small_size<T: Field>() -> Option<usize> {
    match T::PLAIN.size() {
        Some(size @ ..=MOST_BYTES) => Some(size),
        _ => None,
    }
}

/// If `raw`, NaNs are left as they are.
#[inline(always)]
fn condense_small<T: Field>(value: &T, size: usize, raw: bool) -> Words {
    let mut padded = [0; MOST_BYTES];
    value.put_plain(&mut &mut padded[..size], raw);
    condense_padded(&padded, size)
}

#[inline(never)]
pub fn condense<T: Field>(value: &T, buffer: &mut Buffers) -> Words {
    match const { small_size::<T>() } {
        Some(size) => condense_small(value, size, false),
        None => condense_bytes(buffer.encode(value)),
    }
}

/// Works out the terms of condensed values.
#[derive(Clone, Copy)]
pub struct Terms(&'static [Words; RUN]);

impl Terms {
    #[inline]
    pub fn new() -> Self {
        Self(SLOT_KEYS[..].try_into().expect("there are keys for each slot"))
    }

    #[inline(always)]
    pub fn of(self, slot: usize, condensed: Words) -> u128 {
        multiply(condensed, self.0[slot % RUN])
    }

    /// The sum of the terms of a page's values, which are those of `slots`.
    pub fn sum<T: Field>(self, slots: &[u16], items: &[T], buffer: &mut Buffers) -> u128 {
        debug_assert_eq!(slots.len(), items.len());
        if let Some(keys) = self.consecutive_keys(slots) {
            return sum_keyed(keys, items, buffer);
        }
        let mut keys = [[0; 2]; 64];
        let mut sum = 0u128;
        for (slots, items) in slots.chunks(keys.len()).zip(items.chunks(keys.len())) {
            self.gather_keys(slots, &mut keys);
            sum = sum.wrapping_add(sum_keyed(&keys, items, buffer));
        }
        sum
    }

    /// The keys of some slots that are in order, if there is no gap among those.
    fn consecutive_keys(self, slots: &[u16]) -> Option<&'static [Words]> {
        let keys = &self.0[usize::from(*slots.first()?)..=usize::from(*slots.last()?)];
        if keys.len() == slots.len() { Some(keys) } else { None }
    }

    #[inline(never)]
    fn gather_keys(self, slots: &[u16], keys: &mut [Words]) {
        for (keys, &slot) in keys.iter_mut().zip(slots) {
            *keys = self.0[usize::from(slot) % RUN];
        }
    }
}

/// The sum of the values' terms, given the keys of each.
#[inline(never)]
fn sum_keyed<T: Field>(keys: &[Words], items: &[T], buffer: &mut Buffers) -> u128 {
    let (groups, _) = items.as_chunks();
    let (mut sum, done) = match sum_groups(keys.as_chunks().0, groups) {
        Some(sum) => (sum, groups.as_flattened().len()),
        None => (0, 0),
    };
    for (keys, value) in keys.iter().zip(items).skip(done) {
        sum = sum.wrapping_add(multiply(condense(value, buffer), *keys));
    }
    sum
}

/// The quick way, for small plain values. It looks for NaNs in bulk, which takes less time than
/// making each float canonical, and gives up if it finds one.
#[inline(always)]
fn sum_groups<T: Field>(keys: &[[Words; 4]], groups: &[[T; 4]]) -> Option<u128> {
    let size = const { small_size::<T>() }?;
    let raw = const { T::PLAIN.is_of_one_kind() };
    // Without SIMD or a wide multiplication there is little to gain, and a web build has to be small.
    if const { cfg!(target_family = "wasm") } {
        return None;
    }
    let mut nans = NanSearch::default();
    let mut sum = 0u128;
    for (keys, group) in keys.iter().zip(groups) {
        if raw {
            // Hiding that these are the same values has them read twice: as vectors, and as words.
            nans.look_through(std::hint::black_box(group));
        }
        for (keys, value) in keys.iter().zip(group) {
            sum = sum.wrapping_add(multiply(condense_small(value, size, raw), *keys));
        }
    }
    if nans.has_found() { None } else { Some(sum) }
}

/// What a page's sum is multiplied by, to give its digest. It is odd, so that no sum is lost.
pub fn page_factor(column_key: u128, run: u64) -> u128 {
    let mut bytes = [0; 24];
    bytes[..16].copy_from_slice(&column_key.to_le_bytes());
    bytes[16..].copy_from_slice(&run.to_le_bytes());
    digest(&bytes) | 1
}

/// How many bytes of a [`fingerprint`] can be other than zero. It is at least one.
pub const fn fingerprint_width<T: Field>() -> usize {
    match T::PLAIN.size() {
        Some(0) => 1,
        Some(size @ ..8) => size,
        _ => 8,
    }
}

/// A word by which a reader tells whether a value has changed. If the value fits, it is the value.
#[inline]
pub fn fingerprint<T: Field>(value: &T, buffer: &mut Buffers) -> u64 {
    let condensed = condense(value, buffer);
    if let Some(..=8) = T::PLAIN.size() {
        return condensed[0];
    }
    let [low, high] = halves(multiply(condensed, const { keys(RUN + MOST_BLOCKS) }));
    low ^ high
}
