//! A record's exact bytes, as a difference from bytes that both ends have.
//!
//! Most records have the *outline* of their base: the same header, and the same parts with the same lengths.
//! One bit says so. Any other goes part by part, and is expected to have the parts of its base, or with no
//! base, those of the last new record.
//!
//! Each part goes against its *reference*: the same part of the base, or else the last new part of its
//! type in the update. One that differs from that is left to `parts.rs`.

use std::iter::Peekable;

use tickwright_core::__replication::{Parts, put_part};
use tickwright_core::Result;

use super::models::Models;
use super::parts::{PartCoder, Reference, difference};
use super::range_coder::BitModel;
use super::{RecordReader, RecordWriter, Workspace};
use crate::error::malformed;
use crate::protocol::delta::word;
use crate::replication::baseline::Base;
use crate::replication::precision::Template;

/// What was last new in an update.
#[derive(Default)]
pub struct RecentTemplates {
    record: Option<Template>,
    /// By place. An empty one is none.
    parts: Vec<Vec<u8>>,
}

impl RecentTemplates {
    pub fn clear(&mut self) {
        self.record = None;
        self.parts.iter_mut().for_each(Vec::clear);
    }

    fn part(&self, place: u16) -> Reference<'_> {
        Reference::without_base(self.parts.get(usize::from(place)).map_or(&[], Vec::as_slice))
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

impl<'a> Outline<'a> {
    fn new(base: Option<&'a Base>, last_new: Option<&'a Template>) -> Self {
        let template = base.map(|base| base.version().template).or(last_new);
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
    fn pass(&mut self, place: u16) -> Option<Reference<'a>> {
        self.next_place = u64::from(place) + 1;
        while self.parts.next_if(|part| part.place < place).is_some() {}
        let part = self.parts.next_if(|part| part.place == place)?;
        Some(Reference::in_base(self.base?, part.bytes))
    }
}

/// Whether two well-formed records differ only within their parts.
#[inline]
fn is_same_outline(one: &[u8], other: &[u8]) -> bool {
    let is_same_word = |index| word(one, index) == word(other, index);
    if one.len() != other.len() {
        return false;
    }
    let mut next_word = 0;
    for part in Parts::of(one) {
        if !(next_word..part.bytes.start / 4).all(is_same_word) {
            return false;
        }
        next_word = part.bytes.end.div_ceil(4);
    }
    (next_word..one.len() / 4).all(is_same_word)
}

impl RecordWriter<'_> {
    #[inline]
    pub(super) fn template(&mut self, base: Option<&Base>, template: &Template) {
        let Some(base) = base else {
            let last_new = self.workspace.recent_templates.record.replace(template.clone());
            return self.part_by_part(Outline::new(None, last_new.as_ref()), template.bytes());
        };
        let models = &mut self.workspace.models.records;
        let old = base.version().template;
        let is_same = old == template;
        self.encoder.bit(&mut models.has_same_template, is_same);
        if is_same {
            return;
        }
        let has_same_outline = is_same_outline(old.bytes(), template.bytes());
        self.encoder.bit(&mut models.has_same_outline, has_same_outline);
        if has_same_outline {
            self.within_outline(base, template.bytes());
        } else {
            self.part_by_part(Outline::new(Some(base), None), template.bytes());
        }
    }

    fn within_outline(&mut self, base: &Base, record: &[u8]) {
        let Workspace { models: all, guess, .. } = &mut *self.workspace;
        for part in Parts::of(record) {
            let models = all.parts.get(part.place, false);
            let bytes = &record[part.bytes.clone()];
            let reference = Reference::in_base(base, part.bytes);
            let is_same = reference.bytes == bytes;
            self.encoder.bit(&mut models.is_same, is_same);
            if !is_same {
                PartCoder { models, numbers: &mut all.numbers, guess, reference, tick: self.tick }
                    .write_same_length(&mut self.encoder, bytes);
            }
        }
    }

    fn part_by_part(&mut self, mut outline: Outline<'_>, record: &[u8]) {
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

    fn part(&mut self, place: u16, in_base: Option<Reference<'_>>, bytes: &[u8]) {
        let Workspace { models: all, recent_templates, guess, .. } = &mut *self.workspace;
        let is_new = in_base.is_none();
        let models = all.parts.get(place, is_new);
        let reference = in_base.unwrap_or_else(|| recent_templates.part(place));
        let is_same = reference.bytes == bytes;
        self.encoder.bit(&mut models.is_same, is_same);
        if is_same {
            return;
        }
        PartCoder { models, numbers: &mut all.numbers, guess, reference, tick: self.tick }
            .write(&mut self.encoder, bytes);
        if is_new {
            recent_templates.set_part(place, bytes);
        }
    }
}

impl RecordReader<'_> {
    #[inline]
    pub(super) fn template(&mut self, base: Option<&Base>) -> Result<Template> {
        let Some(base) = base else {
            let last_new = self.workspace.recent_templates.record.take();
            self.part_by_part(Outline::new(None, last_new.as_ref()))?;
            let template = Template::new(&self.workspace.record, self.layout);
            self.workspace.recent_templates.record = Some(template.clone());
            return Ok(template);
        };
        let models = &mut self.workspace.models.records;
        let old = base.version().template;
        if self.decoder.bit(&mut models.has_same_template) {
            self.charge(old.bytes().len())?;
            return Ok(old.clone());
        }
        if self.decoder.bit(&mut models.has_same_outline) {
            self.charge(old.bytes().len())?;
            self.within_outline(base);
        } else {
            self.part_by_part(Outline::new(Some(base), None))?;
        }
        Ok(Template::new(&self.workspace.record, self.layout))
    }

    /// Reads the workspace's record.
    fn within_outline(&mut self, base: &Base) {
        let Workspace { models: all, guess, record, .. } = &mut *self.workspace;
        let old = base.version().template.bytes();
        old.clone_into(record);
        for part in Parts::of(old) {
            let models = all.parts.get(part.place, false);
            if !self.decoder.bit(&mut models.is_same) {
                let reference = Reference::in_base(base, part.bytes.clone());
                PartCoder { models, numbers: &mut all.numbers, guess, reference, tick: self.tick }
                    .read_same_length(&mut self.decoder);
                record[part.bytes].copy_from_slice(guess);
            }
        }
    }

    /// Reads the workspace's record.
    fn part_by_part(&mut self, mut outline: Outline<'_>) -> Result {
        let Workspace { models, record, .. } = &mut *self.workspace;
        let model = models.numbers.get(&mut models.records.header[usize::from(outline.is_new())]);
        let header = word(outline.record, 0).wrapping_add(self.decoder.signed(model) as u32);
        record.clear();
        record.extend(header.to_le_bytes());
        while let Some(place) = self.place(&mut outline)? {
            self.part(place, outline.pass(place))?;
        }
        Ok(())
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

    /// Adds a part to the workspace's record.
    fn part(&mut self, place: u16, in_base: Option<Reference<'_>>) -> Result {
        let Workspace { models: all, recent_templates, guess, record, .. } = &mut *self.workspace;
        let is_new = in_base.is_none();
        let models = all.parts.get(place, is_new);
        let reference = in_base.unwrap_or_else(|| recent_templates.part(place));
        if self.decoder.bit(&mut models.is_same) {
            reference.bytes.clone_into(guess);
        } else {
            PartCoder { models, numbers: &mut all.numbers, guess, reference, tick: self.tick }
                .read(&mut self.decoder, self.free_bytes)?;
            if is_new {
                recent_templates.set_part(place, guess);
            }
        }
        let length_before = record.len();
        put_part(place, record, |record| {
            record.extend_from_slice(guess);
            true
        });
        let added_bytes = record.len() - length_before;
        self.charge(added_bytes)
    }
}

#[cfg(test)]
mod tests {
    use tickwright_core::Random;

    use super::*;

    /// A header, and each part's place and length.
    type Shape = (u8, Vec<(u16, u8)>);

    fn draw_shape(random: &mut Random) -> Result<Shape> {
        let mut parts = Vec::new();
        for place in 0..3 {
            if random.chance(0.7)? {
                parts.push((place, [0, 3, 4][usize::from(random.whole(0..=2u8)?)]));
            }
        }
        Ok((random.whole(0..=1)?, parts))
    }

    fn draw_record((header, parts): &Shape, random: &mut Random) -> Vec<u8> {
        let mut record = vec![*header, 0, 0, 0];
        for (place, length) in parts {
            put_part(*place, &mut record, |part| {
                part.extend((0..*length).map(|_| random.word() as u8));
                true
            });
        }
        record
    }

    #[test]
    fn records_have_one_outline_only_if_their_headers_places_and_lengths_agree() -> Result {
        let mut random = Random::new(1);
        for _ in 0..5000 {
            let one = draw_shape(&mut random)?;
            let other = if random.chance(0.2)? { one.clone() } else { draw_shape(&mut random)? };
            let records = [&one, &other].map(|shape| draw_record(shape, &mut random));
            assert_eq!(
                is_same_outline(&records[0], &records[1]),
                one == other,
                "{one:?}, {other:?}"
            );
        }
        Ok(())
    }
}
