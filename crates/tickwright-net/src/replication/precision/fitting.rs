//! Keeping one client's curves within the precision of the truth.
//!
//! A curve is left alone for as long as it is near enough. Then it is given a point at the true value, and
//! keeps as many of its old points as best foretell where the float is heading. What the client would show
//! is always checked, and if rounding cannot get it near enough, the float goes exactly.

use tickwright_core::__replication::Layout;

use super::curve::{Curve, MOST_POINTS, Point, Quantiser, rotation_at};
use super::reading::{Reading, Sample, SendTime};

/// What a record's curves have to be like.
#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    /// They may move on by themselves.
    Extrapolated,
    /// They have to stay put, since the record may have to wait for its next turn.
    Constant,
    /// The client predicts from them.
    Exact,
}

/// The fitting of one record's curves, for one update.
pub struct Fitting<'a> {
    layout: &'a Layout,
    time: &'a SendTime,
    fit: Fit,
    pub has_changed: bool,
    /// Whether every curve is exactly the truth, and so will stay right until that changes.
    pub is_exact: bool,
}

impl<'a> Fitting<'a> {
    pub fn new(layout: &'a Layout, time: &'a SendTime, fit: Fit) -> Self {
        Self { layout, time, fit, has_changed: false, is_exact: true }
    }

    /// A curve for a float that the client has nothing of, which is yet to be fitted. It starts exact, since
    /// most of what comes into view is at rest, and whether it has been is not for the client to know. Only
    /// what has just been spawned starts rounded, since much of that is gone before it rests.
    pub fn first_curve(sample: &Sample, is_spawn: bool) -> Curve {
        /// Nothing is near it, and no canonical bytes have it.
        const STRANGE_NAN: u64 = u64::MAX;
        Curve::exact(if is_spawn { STRANGE_NAN } else { sample.bits })
    }

    /// There is a curve for each of the reading's floats.
    pub fn run(&mut self, reading: &Reading, curves: &mut [Curve]) {
        let floats = reading.template().floats();
        let samples = reading.samples();
        for ((float, sample), curve) in floats.iter().zip(samples).zip(&mut *curves) {
            if curve.exact_bits() != Some(sample.bits) {
                self.follow(curve, sample, Quantiser::new(float, self.layout));
            }
        }
        if self.is_exact {
            return;
        }
        for (index, float) in floats.iter().enumerate().filter(|(_, float)| float.begins_rotation) {
            if let Some(curves) = curves[index..].first_chunk_mut()
                && let Some(samples) = samples[index..].first_chunk()
            {
                self.follow_rotation(curves, samples, Quantiser::new(float, self.layout));
            }
        }
    }

    fn tick(&self) -> u32 {
        self.time.tick as u32
    }

    #[inline]
    fn follow(&mut self, curve: &mut Curve, sample: &Sample, quantiser: Quantiser) {
        if self.fit == Fit::Exact || sample.is_at_rest(self.time) {
            return self.make_exact(curve, sample);
        }
        let may_stay = self.fit == Fit::Extrapolated || !curve.is_moving();
        if may_stay && quantiser.is_near(curve.bits_at(self.tick(), quantiser), sample.bits) {
            self.is_exact = false;
        } else if curve.is_moving() && !sample.has_just_changed(self.time) {
            // It has stopped, and the curve has run on past it.
            self.make_exact(curve, sample);
        } else {
            self.correct(curve, sample, quantiser);
        }
    }

    /// Each of a rotation's floats is near enough by itself, but making them a unit quaternion moves them.
    fn follow_rotation(
        &mut self,
        curves: &mut [Curve; 4],
        samples: &[Sample; 4],
        quantiser: Quantiser,
    ) {
        let tick = self.tick();
        let truth = samples.each_ref().map(|sample| sample.bits);
        let is_near = |curves: &[Curve; 4]| {
            is_rotation_near(rotation_at(curves, quantiser, tick), truth, quantiser)
        };
        if is_near(curves) {
            return;
        }
        for (curve, sample) in curves.iter_mut().zip(samples) {
            let is_fresh = curve.points().first().is_some_and(|newest| newest.tick == tick);
            if !is_fresh && curve.exact_bits() != Some(sample.bits) {
                self.correct(curve, sample, quantiser);
            }
        }
        if !is_near(curves) {
            for (curve, sample) in curves.iter_mut().zip(samples) {
                self.make_exact(curve, sample);
            }
        }
    }

    fn make_exact(&mut self, curve: &mut Curve, sample: &Sample) {
        self.has_changed |= curve.exact_bits() != Some(sample.bits);
        *curve = Curve::exact(sample.bits);
    }

    /// Gives a curve a point at the truth.
    fn correct(&mut self, curve: &mut Curve, sample: &Sample, quantiser: Quantiser) {
        let point = Point { tick: self.tick(), steps: quantiser.nearest_steps(sample.bits) };
        let corrected = self.best_through(point, curve, sample, quantiser);
        if !quantiser.is_near(corrected.bits_at(point.tick, quantiser), sample.bits) {
            return self.make_exact(curve, sample);
        }
        *curve = corrected;
        self.has_changed = true;
        self.is_exact = false;
    }

    /// The constant, line or parabola that will be nearest the truth after as long again as the old curve
    /// has held. A poor choice only costs bytes, since the curve is then corrected sooner.
    fn best_through(
        &self,
        point: Point,
        old: &Curve,
        sample: &Sample,
        quantiser: Quantiser,
    ) -> Curve {
        let mut best = old.with_point(point, 1);
        let held_ticks =
            old.points().first().map_or(0, |newest| point.tick.wrapping_sub(newest.tick));
        if held_ticks == 0 || self.fit == Fit::Constant {
            return best;
        }
        // An acceleration comes of three values, and the first may have been hidden from the client.
        let has_seen_three = old.is_moving() || f64::from(held_ticks) > self.time.interval_ticks();
        let change = sample.foresee_change(held_ticks.into(), has_seen_three, self.time);
        let future_steps = quantiser.in_steps(quantiser.value_of(sample.bits) + change);
        let future_tick = point.tick.wrapping_add(held_ticks);
        let error_of = |curve: &Curve| (curve.extrapolate(future_tick) - future_steps).abs();

        let mut least_error = error_of(&best);
        for count in 2..=MOST_POINTS.min(old.points().len() + 1) {
            let candidate = old.with_point(point, count);
            let error = error_of(&candidate);
            if error < least_error {
                least_error = error;
                best = candidate;
            }
        }
        best
    }
}

/// It has to have the true length too. Four exact floats are shown as they are, and may be of different ticks.
fn is_rotation_near(shown: [u64; 4], truth: [u64; 4], quantiser: Quantiser) -> bool {
    /// What glam takes for normalised.
    const LENGTH_SQUARED_TOLERANCE: f64 = 2e-4;
    if shown == truth {
        return true;
    }
    let square = |bits| quantiser.value_of(bits) * quantiser.value_of(bits);
    let length_squared = |rotation: [u64; 4]| rotation.into_iter().map(square).sum::<f64>();
    (length_squared(shown) - length_squared(truth)).abs() <= LENGTH_SQUARED_TOLERANCE
        && shown.into_iter().zip(truth).all(|(shown, truth)| quantiser.is_near(shown, truth))
}
