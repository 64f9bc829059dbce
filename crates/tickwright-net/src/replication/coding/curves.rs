//! A record's rounded floats, as a difference from the curves that the client has.
//!
//! Each float goes against its *reference*: its curve in the base, or else the last new curve of its kind
//! in the update. Most have not changed, which is all that is said. One that has usually keeps the
//! reference's newest points, so only the others are sent: each as its age, and the steps by which it
//! misses the curve so far. That is often a single step.

use tickwright_core::__replication::RoundedFloat;
use tickwright_core::Result;

use super::models::{CurveModels, NumberModels};
use super::numbers::NumberModel;
use super::range_coder::{BitModel, Decoder, Encoder};
use super::{RecordReader, RecordWriter, Workspace};
use crate::error::malformed;
use crate::replication::baseline::{Base, Version};
use crate::replication::precision::{Counterparts, Curve, MOST_POINTS, Point, Quantiser, Template};

/// Floats of one subject that are fewer than this apart, such as an x and a y, are not of one kind.
const KINDS_PER_SUBJECT: usize = 8;

/// The last new curve of each kind in an update.
#[derive(Default)]
pub struct RecentCurves(Vec<[Curve; KINDS_PER_SUBJECT]>);

impl RecentCurves {
    pub fn reset(&mut self, subject_count: usize) {
        self.0.clear();
        self.0.resize(subject_count, [Curve::ZERO; KINDS_PER_SUBJECT]);
    }

    fn of(&mut self, float: &RoundedFloat) -> &mut Curve {
        &mut self.0[usize::from(float.subject)][usize::from(float.ordinal) % KINDS_PER_SUBJECT]
    }
}

fn counterparts_in(base: Option<&Base>) -> Counterparts<'_, Curve> {
    match base.map(Base::version) {
        Some(version) => Counterparts::new(version.template.floats(), version.curves),
        None => Counterparts::new(&[], &[]),
    }
}

/// The coding of one curve that has changed.
struct CurveCoder<'a> {
    models: &'a mut CurveModels,
    numbers: &'a mut NumberModels,
    quantiser: Quantiser,
    reference: Curve,
    tick: u32,
}

impl RecordWriter<'_> {
    pub(super) fn curves(&mut self, base: Option<&Base>, version: Version<'_>) {
        let Workspace { models: all, recent_curves, .. } = &mut *self.workspace;
        let mut counterparts = counterparts_in(base);
        let mut has_changed = false;
        for (float, curve) in version.template.floats().iter().zip(version.curves) {
            let counterpart = counterparts.find(float);
            let reference = counterpart.unwrap_or_else(|| recent_curves.of(float));
            let models = all.curves.get(float.subject, counterpart.is_none());
            let model = &mut models.has_changed[reference.points().len()][usize::from(has_changed)];
            has_changed = curve != reference;
            self.encoder.bit(model, has_changed);
            if has_changed {
                let quantiser = Quantiser::new(float, self.layout);
                let numbers = &mut all.numbers;
                let tick = self.tick as u32;
                CurveCoder { models, numbers, quantiser, reference: *reference, tick }
                    .write(&mut self.encoder, curve);
            }
            if counterpart.is_none() {
                *recent_curves.of(float) = *curve;
            }
        }
    }
}

impl RecordReader<'_> {
    pub(super) fn curves(
        &mut self,
        base: Option<&Base>,
        template: &Template,
        curves: &mut Vec<Curve>,
    ) -> Result {
        let Workspace { models: all, recent_curves, .. } = &mut *self.workspace;
        let mut counterparts = counterparts_in(base);
        let mut has_changed = false;
        for float in template.floats() {
            let counterpart = counterparts.find(float);
            let mut curve = *counterpart.unwrap_or_else(|| recent_curves.of(float));
            let models = all.curves.get(float.subject, counterpart.is_none());
            let model = &mut models.has_changed[curve.points().len()][usize::from(has_changed)];
            has_changed = self.decoder.bit(model);
            if has_changed {
                let quantiser = Quantiser::new(float, self.layout);
                let numbers = &mut all.numbers;
                let tick = self.tick as u32;
                curve = CurveCoder { models, numbers, quantiser, reference: curve, tick }
                    .read(&mut self.decoder)?;
            }
            if counterpart.is_none() {
                *recent_curves.of(float) = curve;
            }
            curves.push(curve);
        }
        Ok(())
    }
}

impl CurveCoder<'_> {
    fn write(&mut self, encoder: &mut Encoder, curve: &Curve) {
        let old_points = self.reference.points();
        let exact_bits = curve.exact_bits();
        encoder.bit(&mut self.models.is_exact[old_points.len()], exact_bits.is_some());
        if let Some(bits) = exact_bits {
            return self.write_exact(encoder, bits);
        }
        let points = curve.points();
        let count = points.len();
        let new_count = (1..count).find(|new| old_points.starts_with(&points[*new..]));
        let new_count = new_count.unwrap_or(count);
        write_count(
            encoder,
            &mut self.models.has_more_points[old_points.len()],
            count,
            MOST_POINTS,
        );
        write_count(encoder, &mut self.models.has_more_new_points[count], new_count, count);

        for index in (0..new_count).rev() {
            let point = points[index];
            let age = self.tick.wrapping_sub(point.tick);
            encoder.unsigned(self.numbers.get(&mut self.models.age[index]), age.into());
            let expected = self.reference.steps_at(point.tick, self.quantiser);
            encoder.signed(self.error_model(point.tick), point.steps.wrapping_sub(expected));
            self.reference = self.reference.with_point(point, count);
        }
        debug_assert!(self.reference == *curve, "a reader would come to another curve");
    }

    fn read(&mut self, decoder: &mut Decoder<'_>) -> Result<Curve> {
        let old_count = self.reference.points().len();
        if decoder.bit(&mut self.models.is_exact[old_count]) {
            return Ok(Curve::exact(self.read_exact(decoder)));
        }
        let count = read_count(decoder, &mut self.models.has_more_points[old_count], MOST_POINTS);
        let new_count = read_count(decoder, &mut self.models.has_more_new_points[count], count);
        if old_count + new_count < count {
            return Err(malformed("a curve keeps points that it never had"));
        }
        for index in (0..new_count).rev() {
            let age = decoder.unsigned(self.numbers.get(&mut self.models.age[index]));
            let tick = self.tick.wrapping_sub(age as u32);
            let expected = self.reference.steps_at(tick, self.quantiser);
            let steps = expected.wrapping_add(decoder.signed(self.error_model(tick)));
            self.reference = self.reference.with_point(Point { tick, steps }, count);
        }
        Ok(self.reference)
    }

    /// A curve that has held for long has only just drifted off. One that has not may be anywhere.
    fn error_model(&mut self, tick: u32) -> &mut NumberModel {
        let points = self.reference.points();
        let held_ticks = points.first().map_or(0, |newest| tick.wrapping_sub(newest.tick));
        let class = usize::from(held_ticks > 2) + usize::from(held_ticks > 6);
        self.numbers.get(&mut self.models.error[points.len()][class])
    }

    /// Much comes to rest at zero or some other round number, which is cheaper in steps than in bits.
    fn write_exact(&mut self, encoder: &mut Encoder, bits: u64) {
        let steps = self.quantiser.nearest_steps(bits);
        let is_a_whole_step = self.quantiser.bits_of(steps as f64) == bits;
        encoder.bit(&mut self.models.is_a_whole_step, is_a_whole_step);
        if is_a_whole_step {
            let error = steps.wrapping_sub(self.reference.steps_at(self.tick, self.quantiser));
            encoder.signed(self.numbers.get(&mut self.models.exact_steps), error);
        } else {
            let error = bits.wrapping_sub(self.reference.bits_at(self.tick, self.quantiser));
            encoder.signed(self.numbers.get(&mut self.models.exact_bits), error.cast_signed());
        }
    }

    fn read_exact(&mut self, decoder: &mut Decoder<'_>) -> u64 {
        if decoder.bit(&mut self.models.is_a_whole_step) {
            let error = decoder.signed(self.numbers.get(&mut self.models.exact_steps));
            let steps = self.reference.steps_at(self.tick, self.quantiser).wrapping_add(error);
            self.quantiser.bits_of(steps as f64)
        } else {
            let error = decoder.signed(self.numbers.get(&mut self.models.exact_bits));
            self.reference.bits_at(self.tick, self.quantiser).wrapping_add_signed(error)
        }
    }
}

/// A count from 1 to `most`, as whether it is more than each in turn.
fn write_count(encoder: &mut Encoder, models: &mut [BitModel], count: usize, most: usize) {
    for (so_far, model) in (1..most.min(count + 1)).zip(models) {
        encoder.bit(model, count > so_far);
    }
}

fn read_count(decoder: &mut Decoder<'_>, models: &mut [BitModel], most: usize) -> usize {
    let mut count = 1;
    while count < most && decoder.bit(&mut models[count - 1]) {
        count += 1;
    }
    count
}
