//! Delta compression: bytes as their difference from bytes that both sides have.
//!
//! Both are taken as 32-bit words, with zeros beyond their ends. The words go in groups of seven,
//! each with a byte that says which differ and whether another group follows. A group in which none
//! does is followed by a count of further such groups. A word that differs is sent as the amount by
//! which it does, and a float that has moved a little is a number that has.

use tickwright_core::Result;

use super::wire::{Reader, put, unzigzag, zigzag};
use crate::error::malformed;

const GROUP: usize = 7;
const MORE: u8 = 0x80;

/// The word at an index, with zeros beyond the end.
#[inline]
pub fn word(bytes: &[u8], index: usize) -> u32 {
    let rest = bytes.get(4 * index..).unwrap_or_default();
    match rest.first_chunk() {
        Some(word) => u32::from_le_bytes(*word),
        None => rest.iter().rfold(0, |word, byte| word << 8 | u32::from(*byte)),
    }
}

#[inline]
fn difference(base: &[u8; 4], new: &[u8; 4]) -> i32 {
    i32::from_le_bytes(*new).wrapping_sub(i32::from_le_bytes(*base))
}

/// Whether the difference from `guess` is the shorter. All three are of one length.
#[inline]
pub fn is_nearer(guess: &[u8], base: &[u8], new: &[u8]) -> bool {
    let bits = |from, to| 32 - difference(from, to).unsigned_abs().leading_zeros();
    let (mut from_guess, mut from_base) = (0, 0);
    let words = guess.as_chunks().0.iter().zip(base.as_chunks().0).zip(new.as_chunks().0);
    for ((guess, base), new) in words.filter(|((guess, base), _)| guess != base) {
        from_guess += u64::from(bits(guess, new));
        from_base += u64::from(bits(base, new));
    }
    from_guess < from_base
}

/// Adds the difference. The length of `new` is for the caller to send.
pub fn write(base: &[u8], new: &[u8], out: &mut Vec<u8>) {
    let mut groups = Groups { mask_at: out.len(), group: 0, out };
    groups.out.push(0);
    let shared = base.as_chunks().0.iter().zip(new.as_chunks().0);
    let rest = shared.len()..new.len().div_ceil(4);
    for (index, (base, new)) in shared.enumerate() {
        groups.add(index, difference(base, new));
    }
    for index in rest {
        groups.add(index, word(new, index).wrapping_sub(word(base, index)).cast_signed());
    }
}

struct Groups<'a> {
    out: &'a mut Vec<u8>,
    /// The last group that was begun, and where its byte is.
    group: usize,
    mask_at: usize,
}

impl Groups<'_> {
    #[inline(always)]
    fn add(&mut self, index: usize, difference: i32) {
        if difference == 0 {
            return;
        }
        if index / GROUP > self.group {
            self.begin(index / GROUP);
        }
        self.out[self.mask_at] |= 1 << (index % GROUP);
        put(self.out, zigzag(difference.into()));
    }

    fn begin(&mut self, group: usize) {
        let is_used = self.out[self.mask_at] != 0;
        self.out[self.mask_at] |= MORE;
        let empty = group - self.group - usize::from(is_used);
        if is_used && empty > 0 {
            self.out.push(MORE);
        }
        if empty > 0 {
            put(self.out, empty as u64 - 1);
        }
        self.group = group;
        self.mask_at = self.out.len();
        self.out.push(0);
    }
}

/// Reads a difference, and gives the bytes of this length that it leads to.
pub fn read(base: &[u8], length: usize, input: &mut Reader<'_>) -> Result<Vec<u8>> {
    let mut new = base[..base.len().min(length.next_multiple_of(4))].to_vec();
    new.resize(length.next_multiple_of(4), 0);
    let (words, mut group) = (new.as_chunks_mut::<4>().0, 0usize);
    loop {
        let mask = input.byte()?;
        if mask == MORE {
            group = group.saturating_add(input.size(words.len(), "a gap")?);
        }
        for bit in (0..GROUP).filter(|bit| mask >> bit & 1 != 0) {
            let word = words.get_mut(group.saturating_mul(GROUP).saturating_add(bit));
            let word = word.ok_or_else(|| malformed("a difference is longer than its value"))?;
            let difference = unzigzag(input.number()?) as u32;
            *word = u32::from_le_bytes(*word).wrapping_add(difference).to_le_bytes();
        }
        if mask & MORE == 0 {
            new.truncate(length);
            return Ok(new);
        }
        group = group.saturating_add(1);
    }
}

/// Adds the length of `new`, and then the difference.
pub fn write_sized(base: &[u8], new: &[u8], out: &mut Vec<u8>) {
    put(out, new.len() as u64);
    write(base, new, out);
}

/// Reads what [`write_sized`] wrote. A length over `most` is an error.
pub fn read_sized(base: &[u8], most: usize, input: &mut Reader<'_>) -> Result<Vec<u8>> {
    read(base, input.size(most, "a value")?, input)
}

/// Replaces `out` by what `newer` comes to if each word goes on changing as it did since `older`, for
/// `ahead` ticks more after the `behind` that that took. Within one power of two a float's bits are
/// linear in its value, so this is right to the last bit or two for whatever moves evenly.
#[inline]
pub fn extrapolate(older: &[u8], newer: &[u8], (behind, ahead): (u64, u64), out: &mut Vec<u8>) {
    let [behind, ahead] = [behind, ahead].map(|ticks| ticks.min(1 << 20) as i64);
    out.clear();
    out.extend_from_slice(newer);
    let pairs = out.as_chunks_mut::<4>().0.iter_mut().zip(older.as_chunks::<4>().0);
    for (new, old) in pairs.filter(|(new, old)| new != old) {
        let [now, then] = [*new, *old].map(i32::from_le_bytes);
        let change = i64::from(now.wrapping_sub(then));
        let onward = if ahead == behind { change } else { change * ahead / behind.max(1) };
        *new = now.wrapping_add(onward as i32).to_le_bytes();
    }
}

#[cfg(test)]
mod tests {
    use tickwright_core::Random;

    use super::*;

    #[test]
    fn any_bytes_come_back_from_any_base_and_equal_ones_take_one_byte() {
        let mut random = Random::new(1);
        for _ in 0..3000 {
            let base: Vec<_> =
                (0..random.whole(0..=300).unwrap()).map(|_| random.word() as u8).collect();
            let (mut new, odds) = (base.clone(), *random.pick(&[0.0, 0.01, 0.1, 1.0]).unwrap());
            if random.chance(0.5).unwrap() {
                new.resize(random.whole(0..=300u16).unwrap().into(), 0);
            }
            new.iter_mut().for_each(|byte| *byte ^= u8::from(random.chance(odds).unwrap()) * 0x95);
            let mut out = Vec::new();
            write(&base, &new, &mut out);
            let mut input = Reader(&out);
            assert_eq!(read(&base, new.len(), &mut input).unwrap(), new);
            assert!(input.0.is_empty() && (base != new || out.len() == 1));
        }
    }
}
