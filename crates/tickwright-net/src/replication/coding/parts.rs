//! A part of a record that differs from its reference.
//!
//! It is sent as the amount by which each of its words differs from a guess, since a float that has moved a
//! little is a number that has. The guess is one of these:
//!
//! - the reference;
//! - where the base's words would be had they gone on changing as they did;
//! - for a new length, the reference with its end moved, so that a list can gain or lose an item anywhere.

use std::ops::Range;

use tickwright_core::Result;

use super::models::{MODELLED_WORDS, NumberModels, PartModels};
use super::range_coder::{Decoder, Encoder};
use super::too_large;
use crate::error::malformed;
use crate::protocol::delta::{is_nearer, word};
use crate::replication::baseline::Base;

/// What a part goes against.
pub struct Reference<'a> {
    pub bytes: &'a [u8],
    /// The base that they are of, if any, and where they are in it.
    source: Option<(&'a Base, Range<usize>)>,
}

impl<'a> Reference<'a> {
    #[inline]
    pub fn in_base(base: &'a Base, range: Range<usize>) -> Self {
        Self { bytes: &base.version().template.bytes()[range.clone()], source: Some((base, range)) }
    }

    pub fn without_base(bytes: &'a [u8]) -> Self {
        Self { bytes, source: None }
    }

    /// Replaces `guess` by the part as it would be at a tick, and says whether there is such a guess.
    #[inline]
    fn extrapolate(&self, tick: u64, guess: &mut Vec<u8>) -> bool {
        let Some((base, range)) = &self.source else { return false };
        base.extrapolate(range.clone(), tick, guess)
    }
}

/// The coding of one part. A reader's ends up in `guess`.
pub struct PartCoder<'a> {
    pub models: &'a mut PartModels,
    pub numbers: &'a mut NumberModels,
    pub guess: &'a mut Vec<u8>,
    pub reference: Reference<'a>,
    pub tick: u64,
}

impl PartCoder<'_> {
    /// A part of any length.
    pub fn write(&mut self, encoder: &mut Encoder, bytes: &[u8]) {
        let reference = self.reference.bytes;
        let is_resized = reference.len() != bytes.len();
        encoder.bit(&mut self.models.is_resized, is_resized);
        if !is_resized {
            return self.write_same_length(encoder, bytes);
        }
        let suffix_bytes = common_suffix(reference, bytes);
        encoder.unsigned(self.numbers.get(&mut self.models.length), bytes.len() as u64);
        encoder.unsigned(self.numbers.get(&mut self.models.common_suffix), suffix_bytes as u64);
        resize(reference, bytes.len(), suffix_bytes, self.guess);
        write_words(encoder, self.models, self.numbers, self.guess, bytes);
    }

    pub fn read(&mut self, decoder: &mut Decoder<'_>, most_bytes: usize) -> Result {
        if !decoder.bit(&mut self.models.is_resized) {
            self.read_same_length(decoder);
            return Ok(());
        }
        let reference = self.reference.bytes;
        let length = decoder.unsigned(self.numbers.get(&mut self.models.length));
        let suffix_bytes = decoder.unsigned(self.numbers.get(&mut self.models.common_suffix));
        if length > most_bytes as u64 {
            return Err(too_large());
        }
        if suffix_bytes > length.min(reference.len() as u64) {
            return Err(malformed("a part ends with more bytes than it has"));
        }
        resize(reference, length as usize, suffix_bytes as usize, self.guess);
        read_words(decoder, self.models, self.numbers, self.guess);
        Ok(())
    }

    /// A part that both ends know to be as long as its reference.
    #[inline]
    pub fn write_same_length(&mut self, encoder: &mut Encoder, bytes: &[u8]) {
        let mut guess = self.reference.bytes;
        if self.reference.extrapolate(self.tick, self.guess) {
            let is_extrapolated = is_nearer(self.guess, self.reference.bytes, bytes);
            encoder.bit(&mut self.models.is_extrapolated, is_extrapolated);
            if is_extrapolated {
                guess = self.guess;
            }
        }
        write_words(encoder, self.models, self.numbers, guess, bytes);
    }

    #[inline]
    pub fn read_same_length(&mut self, decoder: &mut Decoder<'_>) {
        let is_extrapolated = self.reference.extrapolate(self.tick, self.guess)
            && decoder.bit(&mut self.models.is_extrapolated);
        if !is_extrapolated {
            self.reference.bytes.clone_into(self.guess);
        }
        read_words(decoder, self.models, self.numbers, self.guess);
    }
}

/// Replaces `guess` by a reference that is cut or stretched to a length, just before its last bytes.
fn resize(reference: &[u8], length: usize, suffix_bytes: usize, guess: &mut Vec<u8>) {
    let (front, suffix) = reference.split_at(reference.len() - suffix_bytes);
    front.clone_into(guess);
    guess.resize(length - suffix_bytes, 0);
    guess.extend_from_slice(suffix);
}

/// How many bytes two parts end with alike, besides those that they begin with alike.
fn common_suffix(one: &[u8], other: &[u8]) -> usize {
    let is_alike = |(one, other): &(&u8, &u8)| one == other;
    let prefix = one.iter().zip(other).take_while(is_alike).count();
    one[prefix..].iter().rev().zip(other[prefix..].iter().rev()).take_while(is_alike).count()
}

#[inline]
pub fn difference(from: &[u8], to: &[u8], index: usize) -> i64 {
    word(to, index).wrapping_sub(word(from, index)).cast_signed().into()
}

/// Past the first few words, those that do not differ are only counted.
fn write_words(
    encoder: &mut Encoder,
    models: &mut PartModels,
    numbers: &mut NumberModels,
    guess: &[u8],
    bytes: &[u8],
) {
    let word_count = bytes.len().div_ceil(4);
    for (index, model) in (0..word_count).zip(&mut models.words) {
        encoder.signed(numbers.get(model), difference(guess, bytes, index));
    }
    let mut index = MODELLED_WORDS;
    while index < word_count {
        let is_unchanged = |index: &usize| difference(guess, bytes, *index) == 0;
        let unchanged = (index..word_count).take_while(is_unchanged).count();
        encoder.unsigned(numbers.get(&mut models.unchanged_words), unchanged as u64);
        index += unchanged;
        if index < word_count {
            encoder.signed(numbers.get(&mut models.later_word), difference(guess, bytes, index));
            index += 1;
        }
    }
}

/// Makes a guess into the part that it is of.
fn read_words(
    decoder: &mut Decoder<'_>,
    models: &mut PartModels,
    numbers: &mut NumberModels,
    bytes: &mut Vec<u8>,
) {
    let length = bytes.len();
    bytes.resize(length.next_multiple_of(4), 0);
    let words = bytes.as_chunks_mut().0;
    let add = |word: &mut [u8; 4], difference: i64| {
        *word = u32::from_le_bytes(*word).wrapping_add(difference as u32).to_le_bytes();
    };
    for (word, model) in words.iter_mut().zip(&mut models.words) {
        add(word, decoder.signed(numbers.get(model)));
    }
    let mut index = MODELLED_WORDS;
    while index < words.len() && !decoder.is_exhausted() {
        let unchanged = decoder.unsigned(numbers.get(&mut models.unchanged_words));
        index = index.saturating_add(unchanged as usize);
        if let Some(word) = words.get_mut(index) {
            add(word, decoder.signed(numbers.get(&mut models.later_word)));
            index += 1;
        }
    }
    bytes.truncate(length);
}
