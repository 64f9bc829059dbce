//! What a client has of one rounded float, from which both ends work out its value at any tick.
//!
//! A curve goes through the last one, two or three *points* that the server has given, and so is a
//! constant, a line or a parabola. A point's value is a whole number of *steps*, each as large as the
//! precision. The arithmetic is only what IEEE 754 defines to the last bit, so every target agrees.

use tickwright_core::__replication::{Layout, RoundedFloat};
use tickwright_core::math;

pub const MOST_POINTS: usize = 3;

/// A float's value at a tick.
#[derive(Clone, Copy, Default, PartialEq)]
// A server has several curves for each float that each client sees.
#[repr(Rust, packed(4))]
pub struct Point {
    /// It wraps. A curve that is wrong for that is put right like any other.
    pub tick: u32,
    pub steps: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Curve {
    /// The newest is first, and those that are not in use are zero. With none in use, the first one's
    /// steps are the float's exact bits.
    points: [Point; MOST_POINTS],
    count: u32,
}

impl Curve {
    pub const ZERO: Self = Self::exact(0);

    /// One that is these bits at every tick.
    #[inline]
    pub const fn exact(bits: u64) -> Self {
        let mut points = [Point { tick: 0, steps: 0 }; MOST_POINTS];
        points[0].steps = bits.cast_signed();
        Self { points, count: 0 }
    }

    #[inline]
    pub fn exact_bits(&self) -> Option<u64> {
        (self.count == 0).then_some(self.points[0].steps.cast_unsigned())
    }

    /// The newest is first. An exact curve has none.
    #[inline]
    pub fn points(&self) -> &[Point] {
        &self.points[..self.count as usize]
    }

    /// Whether its value depends on the tick.
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.count > 1
    }

    /// The curve through a new point and the newest of its own, so many in all at most.
    #[inline]
    pub fn with_point(&self, point: Point, most: usize) -> Self {
        let count = most.min(self.count as usize + 1);
        let kept =
            |index: usize| if index + 1 < count { self.points[index] } else { Point::default() };
        Self { points: [point, kept(0), kept(1)], count: count as u32 }
    }

    /// Its value in steps, by Newton's divided differences. It has to have a point.
    #[inline]
    pub fn extrapolate(&self, tick: u32) -> f64 {
        let [newest, middle, oldest] = self.points;
        let ticks = |from: u32, to: u32| f64::from(to.wrapping_sub(from));
        let slope = |from: Point, to: Point| {
            to.steps.wrapping_sub(from.steps) as f64 / ticks(from.tick, to.tick)
        };
        if self.count == 1 {
            return newest.steps as f64;
        }
        let mut mean_slope = slope(middle, newest);
        if self.count == 3 {
            let bend = (mean_slope - slope(oldest, middle)) / ticks(oldest.tick, newest.tick);
            mean_slope += bend * ticks(middle.tick, tick);
        }
        newest.steps as f64 + mean_slope * ticks(newest.tick, tick)
    }

    /// The float that a client shows at a tick.
    #[inline]
    pub fn bits_at(&self, tick: u32, quantiser: Quantiser) -> u64 {
        match self.exact_bits() {
            Some(bits) => bits,
            None => quantiser.bits_of(self.extrapolate(tick)),
        }
    }

    /// The same, to the nearest step.
    #[inline]
    pub fn steps_at(&self, tick: u32, quantiser: Quantiser) -> i64 {
        match self.exact_bits() {
            Some(bits) => quantiser.nearest_steps(bits),
            None => round(self.extrapolate(tick)),
        }
    }
}

/// Converts between one float's bits, its value, and its steps.
#[derive(Clone, Copy)]
pub struct Quantiser {
    /// It is also the size of a step. So a new point is off by half of it at most, and has room to drift.
    precision: f64,
    is_f64: bool,
}

impl Quantiser {
    #[inline]
    pub fn new(float: &RoundedFloat, layout: &Layout) -> Self {
        Self { precision: layout.precisions()[usize::from(float.subject)], is_f64: float.is_f64 }
    }

    #[inline]
    pub fn value_of(self, bits: u64) -> f64 {
        value_of(bits, self.is_f64)
    }

    #[inline]
    fn bits_of_value(self, value: f64) -> u64 {
        if self.is_f64 { math::to_bits(value) } else { math::to_bits(value as f32).into() }
    }

    #[inline]
    pub fn bits_of(self, steps: f64) -> u64 {
        self.bits_of_value(steps * self.precision)
    }

    #[inline]
    pub fn nearest_steps(self, bits: u64) -> i64 {
        round(self.in_steps(self.value_of(bits)))
    }

    #[inline]
    pub fn in_steps(self, value: f64) -> f64 {
        value / self.precision
    }

    /// Whether a client may show the one for the other. It never may for a NaN or an infinity.
    #[inline]
    pub fn is_near(self, shown_bits: u64, true_bits: u64) -> bool {
        (self.value_of(shown_bits) - self.value_of(true_bits)).abs() <= self.precision
    }
}

#[inline]
pub fn value_of(bits: u64, is_f64: bool) -> f64 {
    if is_f64 { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() }
}

/// The cast takes a NaN to 0, and what is out of range to the nearest end.
#[inline]
fn round(value: f64) -> i64 {
    (value + if value < 0.0 { -0.5 } else { 0.5 }) as i64
}

/// The bits of a rotation's four floats as a client shows them. It is made a unit quaternion again,
/// unless all four are exact.
pub fn rotation_at(curves: &[Curve; 4], quantiser: Quantiser, tick: u32) -> [u64; 4] {
    let bits = curves.each_ref().map(|curve| curve.bits_at(tick, quantiser));
    if curves.iter().all(|curve| curve.exact_bits().is_some()) {
        return bits;
    }
    let values = bits.map(|bits| quantiser.value_of(bits));
    let [x, y, z, w] = values;
    let scale = 1.0 / (x * x + y * y + z * z + w * w).sqrt();
    values.map(|value| quantiser.bits_of_value(value * scale))
}
