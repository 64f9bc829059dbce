//! A record's exact bytes, as a difference from bytes that both ends have.
//!
//! A record is expected to have the parts of its base, or with no base, those of the last new record.
//! Each part goes against its *reference*: the same part of the base, or else the last new part of its
//! type in the update. A part that differs is sent as the amount by which each of its words differs from
//! a guess, since a float that has moved a little is a number that has. The guess is one of these:
//!
//! - the reference;
//! - where the base's words would be had they gone on changing as they did;
//! - for a new length, the reference with its end moved, so that a list can gain or lose an item anywhere.

use std::iter::Peekable;
use std::sync::Arc;

use tickwright_core::__replication::{HEADER_BYTES, Part, Parts, put_part};
use tickwright_core::Result;

use super::models::{MODELLED_WORDS, Models, NumberModels, PartModels};
use super::range_coder::{BitModel, Decoder, Encoder};
use super::{RecordReader, RecordWriter, Workspace, too_large};
use crate::error::malformed;
use crate::protocol::delta::{is_nearer, word};
use crate::replication::baseline::Base;
use crate::replication::precision::Template;

/// What was last new in an update.
#[derive(Default)]
pub struct RecentTemplates {
    record: Option<Arc<Template>>,
    /// By place. An empty one is none.
    parts: Vec<Vec<u8>>,
}

impl RecentTemplates {
    pub fn clear(&mut self) {
        self.record = None;
        self.parts.iter_mut().for_each(Vec::clear);
    }

    fn part(&self, place: u16) -> &[u8] {
        self.parts.get(usize::from(place)).map_or(&[], Vec::as_slice)
    }

    fn set_part(&mut self, place: u16, bytes: &[u8]) {
        let place = usize::from(place);
        if self.parts.len() <= place {
            self.parts.resize(place + 1, Vec::new());
        }
        bytes.clone_into(&mut self.parts[place]);
    }
}

/// The parts that a record is expected to have, gone through beside those that it does.
struct Outline<'a> {
    record: &'a [u8],
    parts: Peekable<Parts<'a>>,
    base: Option<&'a Base>,
    /// The least place that the next part can have.
    next_place: u64,
}

/// A part of a base.
struct BasePart<'a> {
    base: &'a Base,
    part: Part,
}

impl<'a> Outline<'a> {
    fn new(base: Option<&'a Base>, last_new: Option<&'a Template>) -> Self {
        let template = base.map(|base| &**base.version().template).or(last_new);
        let record = template.map_or(&[][..], Template::bytes);
        Self { record, parts: Parts::of(record).peekable(), base, next_place: 0 }
    }

    fn is_new(&self) -> bool {
        self.base.is_none()
    }

    /// The place of the next part, or none for the end, and the model of whether that is so.
    #[inline]
    fn expected<'m>(&mut self, models: &'m mut Models) -> (Option<u16>, &'m mut BitModel) {
        let is_new = self.is_new();
        match self.parts.peek() {
            Some(part) => {
                (Some(part.place), &mut models.parts.get(part.place, is_new).comes_as_expected)
            }
            None => (None, &mut models.records.ends_as_expected[usize::from(is_new)]),
        }
    }

    /// Goes past a place, and gives the base's part there.
    #[inline]
    fn pass(&mut self, place: u16) -> Option<BasePart<'a>> {
        self.next_place = u64::from(place) + 1;
        while self.parts.next_if(|part| part.place < place).is_some() {}
        let part = self.parts.next_if(|part| part.place == place)?;
        Some(BasePart { base: self.base?, part })
    }
}

impl<'a> BasePart<'a> {
    fn bytes(&self) -> &'a [u8] {
        &self.base.version().template.bytes()[self.part.bytes.clone()]
    }

    /// Replaces `guess` by the part as it would be at a tick, and says whether there is such a guess.
    fn extrapolate(&self, tick: u64, guess: &mut Vec<u8>) -> bool {
        self.base.extrapolate(self.part.bytes.clone(), tick, guess)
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

impl RecordWriter<'_> {
    pub(super) fn template(&mut self, base: Option<&Base>, template: &Arc<Template>) {
        if let Some(base) = base {
            let is_same = Template::is_same(base.version().template, template);
            self.encoder.bit(&mut self.workspace.models.records.has_same_template, is_same);
            if is_same {
                return;
            }
        }
        let last_new = if base.is_none() {
            self.workspace.recent_templates.record.replace(template.clone())
        } else {
            None
        };
        let mut outline = Outline::new(base, last_new.as_deref());
        let record = template.bytes();

        let models = &mut self.workspace.models;
        let model = models.numbers.get(&mut models.records.header[usize::from(outline.is_new())]);
        self.encoder.signed(model, difference(outline.record, record, 0));
        for part in Parts::of(record) {
            self.place(&mut outline, Some(part.place));
            self.part(part.place, outline.pass(part.place), &record[part.bytes]);
        }
        self.place(&mut outline, None);
    }

    #[inline]
    fn place(&mut self, outline: &mut Outline<'_>, place: Option<u16>) {
        let models = &mut self.workspace.models;
        let (expected, model) = outline.expected(models);
        self.encoder.bit(model, place == expected);
        if place != expected {
            // 0 is for the end.
            let gap = place.map_or(0, |place| u64::from(place) + 1 - outline.next_place);
            let model = &mut models.records.place_gap[usize::from(outline.is_new())];
            self.encoder.unsigned(models.numbers.get(model), gap);
        }
    }

    fn part(&mut self, place: u16, base: Option<BasePart<'_>>, bytes: &[u8]) {
        let Workspace { models, recent_templates, guess, .. } = &mut *self.workspace;
        let numbers = &mut models.numbers;
        let models = models.parts.get(place, base.is_none());
        let mut reference =
            base.as_ref().map_or_else(|| recent_templates.part(place), BasePart::bytes);

        let is_same = reference == bytes;
        self.encoder.bit(&mut models.is_same, is_same);
        if is_same {
            return;
        }
        let is_resized = reference.len() != bytes.len();
        self.encoder.bit(&mut models.is_resized, is_resized);
        if is_resized {
            let suffix_bytes = common_suffix(reference, bytes);
            self.encoder.unsigned(numbers.get(&mut models.length), bytes.len() as u64);
            self.encoder.unsigned(numbers.get(&mut models.common_suffix), suffix_bytes as u64);
            resize(reference, bytes.len(), suffix_bytes, guess);
            reference = guess;
        } else if base.as_ref().is_some_and(|base| base.extrapolate(self.tick, guess)) {
            let is_extrapolated = is_nearer(guess, reference, bytes);
            self.encoder.bit(&mut models.is_extrapolated, is_extrapolated);
            if is_extrapolated {
                reference = guess;
            }
        }
        write_words(&mut self.encoder, models, numbers, reference, bytes);
        if base.is_none() {
            recent_templates.set_part(place, bytes);
        }
    }
}

#[inline]
fn difference(from: &[u8], to: &[u8], index: usize) -> i64 {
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

impl RecordReader<'_> {
    pub(super) fn template(&mut self, base: Option<&Base>) -> Result<Arc<Template>> {
        if let Some(base) = base
            && self.decoder.bit(&mut self.workspace.models.records.has_same_template)
        {
            let template = base.version().template;
            self.charge(template.bytes().len())?;
            return Ok(template.clone());
        }
        let last_new =
            if base.is_none() { self.workspace.recent_templates.record.take() } else { None };
        let mut outline = Outline::new(base, last_new.as_deref());

        let models = &mut self.workspace.models;
        let model = models.numbers.get(&mut models.records.header[usize::from(outline.is_new())]);
        let header = word(outline.record, 0).wrapping_add(self.decoder.signed(model) as u32);
        let mut record = Vec::with_capacity(base.map_or(HEADER_BYTES, |_| outline.record.len()));
        record.extend(header.to_le_bytes());
        while let Some(place) = self.place(&mut outline)? {
            self.part(place, outline.pass(place), &mut record)?;
        }
        let template = Arc::new(Template::new(record, self.layout));
        if base.is_none() {
            self.workspace.recent_templates.record = Some(template.clone());
        }
        Ok(template)
    }

    fn place(&mut self, outline: &mut Outline<'_>) -> Result<Option<u16>> {
        self.check_for_end()?;
        let models = &mut self.workspace.models;
        let (expected, model) = outline.expected(models);
        if self.decoder.bit(model) {
            return Ok(expected);
        }
        let model = &mut models.records.place_gap[usize::from(outline.is_new())];
        let Some(gap) = self.decoder.unsigned(models.numbers.get(model)).checked_sub(1) else {
            return Ok(None);
        };
        let place = outline.next_place.saturating_add(gap);
        if place >= self.layout.place_count() as u64 {
            return Err(malformed("a record has a part that the rules do not"));
        }
        Ok(Some(place as u16))
    }

    /// Adds a part to a record.
    fn part(&mut self, place: u16, base: Option<BasePart<'_>>, record: &mut Vec<u8>) -> Result {
        let Workspace { models, recent_templates, guess, .. } = &mut *self.workspace;
        let numbers = &mut models.numbers;
        let models = models.parts.get(place, base.is_none());
        let reference = base.as_ref().map_or_else(|| recent_templates.part(place), BasePart::bytes);

        let is_same = self.decoder.bit(&mut models.is_same);
        if !is_same && self.decoder.bit(&mut models.is_resized) {
            let length = self.decoder.unsigned(numbers.get(&mut models.length));
            let suffix_bytes = self.decoder.unsigned(numbers.get(&mut models.common_suffix));
            if length > self.free_bytes as u64 {
                return Err(too_large());
            }
            if suffix_bytes > length.min(reference.len() as u64) {
                return Err(malformed("a part ends with more bytes than it has"));
            }
            resize(reference, length as usize, suffix_bytes as usize, guess);
        } else {
            let is_extrapolated = !is_same
                && base.as_ref().is_some_and(|base| base.extrapolate(self.tick, guess))
                && self.decoder.bit(&mut models.is_extrapolated);
            if !is_extrapolated {
                reference.clone_into(guess);
            }
        }
        if !is_same {
            read_words(&mut self.decoder, models, numbers, guess);
            if base.is_none() {
                recent_templates.set_part(place, guess);
            }
        }
        let length_before = record.len();
        put_part(place, record, |record| {
            record.extend_from_slice(guess);
            true
        });
        self.charge(record.len() - length_before)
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
