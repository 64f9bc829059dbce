//! The path of what only gravity acts on: Kepler's problem in universal variables, so that circles,
//! parabolas, hyperbolas and straight falls are all one case.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use tickwright_core::Result;
use tickwright_core::math::{self, DVec3};

use crate::error::{require, require_within};

/// A path around one body, with a time 0 on it.
///
/// ```
/// # use tickwright_core::{Error, math::DVec3};
/// # use tickwright_space::Conic;
/// let orbit = Conic::new(3.986e14, DVec3::X * 7e6, DVec3::Y * 8e3)?;
/// let (position, _) = orbit.at(orbit.period().unwrap() / 2.0);
/// assert!((position.length() - orbit.apoapsis().unwrap()).abs() < 1e-3);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conic {
    gravity: f64,
    position: DVec3,
    velocity: DVec3,
    /// Twice the energy that it lacks to escape: above 0 on an ellipse.
    binding: f64,
    base: Base,
}

/// The point of the path from which the others are worked out. On an ellipse it is that of time 0. On
/// an open path it is the periapsis, since from far out the terms would be huge, and cancel.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Base {
    radius: f64,
    outward: DVec3,
    /// The velocity times the radius, which is finite even where a fall reaches the centre.
    sweep: DVec3,
    radial_speed: f64,
    /// The seconds from there to time 0.
    lead: f64,
}

impl Conic {
    /// The path through a position with a velocity. `gravity` is the body's mass times the
    /// gravitational constant, in m³/s², and with 0 the path is straight.
    pub fn new(gravity: f64, position: DVec3, velocity: DVec3) -> Result<Self> {
        require_within("a body's gravity", gravity, 0.0, 1e40)?;
        let is_clear = (1e-30..1e30).contains(&position.length());
        require(is_clear, "a position", "finite, and away from the centre", position)?;
        require(velocity.length() < 1e20, "a velocity", "finite", velocity)?;
        Ok(Self::through(gravity, position, velocity))
    }

    pub(crate) fn through(gravity: f64, position: DVec3, velocity: DVec3) -> Self {
        let radius = position.length();
        let outward = position / radius;
        let (sweep, radial_speed) = (velocity * radius, outward.dot(velocity));
        let base = Base { radius, outward, sweep, radial_speed, lead: 0.0 };
        let binding = 2.0 * gravity / radius - velocity.length_squared();
        let conic = Self { gravity, position, velocity, binding, base };
        if binding > 0.0 || gravity == 0.0 {
            conic
        } else {
            Self { base: conic.base_at_periapsis(), ..conic }
        }
    }

    fn base_at_periapsis(&self) -> Base {
        let (apse, radius) = (self.apse(), self.periapsis());
        let outward = apse.normalize();
        let [_, g1, _, g3] = stumpff(self.binding, self.anomaly());
        let (sweep, lead) = (self.momentum().cross(outward), radius * g1 + self.gravity * g3);
        Base { radius, outward, sweep, radial_speed: 0.0, lead }
    }

    /// The position and the velocity after so many seconds, or before if they are negative.
    pub fn at(&self, seconds: f64) -> (DVec3, DVec3) {
        if seconds == 0.0 {
            return (self.position, self.velocity);
        }
        if self.gravity == 0.0 {
            return (self.position + self.velocity * seconds, self.velocity);
        }
        let within_a_turn = match self.period() {
            Some(period) => seconds - period * (seconds / period).round(),
            None => seconds + self.base.lead,
        };
        self.at_anomaly(self.solve(within_a_turn))
    }

    /// Points along a stretch of it, closest together where it bends most. Of an ellipse they cover one
    /// turn at most.
    pub fn points(&self, seconds: Range<f64>, count: usize) -> impl Iterator<Item = DVec3> {
        let (own, span) = (*self, seconds.end - seconds.start);
        let (first, last) = match self.period() {
            _ if self.gravity == 0.0 => (seconds.start, seconds.end),
            Some(period) => {
                let start = seconds.start.rem_euclid(period);
                (self.solve(start), self.solve(start + math::min(span, period)))
            }
            None => (
                self.solve(seconds.start + self.base.lead),
                self.solve(seconds.end + self.base.lead),
            ),
        };
        (0..count).map(move |number| {
            let at = first + (last - first) * number as f64 / (count.max(2) - 1) as f64;
            if own.gravity == 0.0 { own.at(at).0 } else { own.at_anomaly(at).0 }
        })
    }

    /// The angular momentum of a kilogram, which is at right angles to the path's plane.
    pub fn momentum(&self) -> DVec3 {
        // Where the two are all but parallel, rounding would leave some of it along them.
        self.position.cross(self.velocity).reject_from(self.position)
    }

    /// The energy of a kilogram, which is below 0 on an ellipse.
    pub fn energy(&self) -> f64 {
        -self.binding / 2.0
    }

    /// 0 for a circle, 1 for a parabola or a straight fall, and more for a hyperbola.
    pub fn eccentricity(&self) -> f64 {
        self.apse().length() / self.gravity
    }

    /// Its least distance from the centre.
    pub fn periapsis(&self) -> f64 {
        match self.gravity {
            0.0 => self.position.reject_from_normalized(self.velocity.normalize_or_zero()).length(),
            _ => self.momentum().length_squared() / (self.gravity + self.apse().length()),
        }
    }

    /// Its greatest, unless it is open.
    pub fn apoapsis(&self) -> Option<f64> {
        (self.binding > 0.0).then(|| 2.0 * self.gravity / self.binding - self.periapsis())
    }

    /// The seconds that a turn takes, unless it is open.
    pub fn period(&self) -> Option<f64> {
        (self.binding > 0.0).then(|| TAU * self.gravity / (self.binding * self.binding.sqrt()))
    }

    /// The seconds until the next periapsis, unless an open path has passed it.
    pub fn until_periapsis(&self) -> Option<f64> {
        let since = self.since_periapsis();
        if since <= 0.0 { Some(-since) } else { self.period().map(|period| period - since) }
    }

    /// The seconds until the next apoapsis, unless it is open.
    pub fn until_apoapsis(&self) -> Option<f64> {
        self.period().map(|period| period / 2.0 - self.since_periapsis())
    }

    fn since_periapsis(&self) -> f64 {
        if self.gravity == 0.0 {
            let speed = math::max(self.velocity.length_squared(), f64::MIN_POSITIVE);
            return self.position.dot(self.velocity) / speed;
        }
        let [_, g1, _, g3] = stumpff(self.binding, self.anomaly());
        self.periapsis() * g1 + self.gravity * g3
    }

    /// Towards the periapsis, as long as the eccentricity times the gravity.
    fn apse(&self) -> DVec3 {
        self.velocity.cross(self.momentum()) - self.position.normalize() * self.gravity
    }

    /// The universal anomaly of time 0, from the nearest periapsis.
    fn anomaly(&self) -> f64 {
        let (receding, root) = (self.position.dot(self.velocity), self.binding.abs().sqrt());
        match self.binding {
            0.0 => receding / self.apse().length(),
            0.0.. => {
                math::atan2(receding * root, self.gravity - self.binding * self.position.length())
                    / root
            }
            _ => math::asinh(receding * root / self.apse().length()) / root,
        }
    }

    fn at_anomaly(&self, anomaly: f64) -> (DVec3, DVec3) {
        let Base { radius, outward, sweep, radial_speed, .. } = self.base;
        let [g0, g1, g2, _] = stumpff(self.binding, anomaly);
        let distance = radius * (g0 + radial_speed * g1) + self.gravity * g2;
        let position = outward * (radius - self.gravity * g2) + sweep * (g1 + radial_speed * g2);
        let swept = sweep * (g0 + radial_speed * g1) - outward * (self.gravity * g1);
        (position, swept / math::max(distance, f64::MIN_POSITIVE.sqrt()))
    }

    /// The anomaly at so many seconds from the base, by Laguerre's method within a bracket.
    fn solve(&self, seconds: f64) -> f64 {
        const MOST_STEPS: usize = 100;
        if seconds == 0.0 {
            return 0.0;
        }
        // Going back is going forward with the velocity reversed.
        let (sign, time) = (math::copysign(1.0, seconds), seconds.abs());
        let (radius, gravity, binding) = (self.base.radius, self.gravity, self.binding);
        let receding = sign * radius * self.base.radial_speed;
        let (mut low, (mut anomaly, mut high)) = (0.0, self.guess_and_bound(time));
        for _ in 0..MOST_STEPS {
            let [g0, g1, g2, g3] = stumpff(binding, anomaly);
            let excess = radius * g1 + receding * g2 + gravity * g3 - time;
            let slope = radius * g0 + receding * g1 + gravity * g2;
            let bend = receding * g0 + (gravity - binding * radius) * g1;
            *(if excess > 0.0 { &mut high } else { &mut low }) = anomaly;
            let step =
                5.0 * excess / (slope + (16.0 * slope * slope - 20.0 * excess * bend).abs().sqrt());
            // Each step triples the digits that are right, so the next would be lost in rounding.
            if step.abs() <= 1e-9 * anomaly {
                return sign * (anomaly - step);
            }
            anomaly = Some(anomaly - step)
                .filter(|next| low < *next && *next < high)
                .unwrap_or((low + high) / 2.0);
        }
        sign * anomaly
    }

    fn guess_and_bound(&self, time: f64) -> (f64, f64) {
        let (radius, gravity, root) = (self.base.radius, self.gravity, self.binding.abs().sqrt());
        let (straight, fall) = (time / radius, || math::cbrt(6.0 * time / gravity));
        if self.binding > 0.0 {
            let mean = time * self.binding / gravity;
            let guess = match mean * root {
                0.5.. => mean,
                _ if gravity * straight * straight < radius => straight,
                _ => fall(),
            };
            let bound = mean + PI / root;
            return (math::min(guess, bound), bound);
        }
        // Each of the two terms of the time gives a bound, and the hyperbola's own equation a better.
        let mut bound = math::min(straight, fall());
        if root * bound > 1.0 {
            let axis = gravity / -self.binding;
            bound = math::asinh(root * (time + axis * bound) / (radius + axis)) / root;
        }
        (bound, 2.0 * bound)
    }
}

/// Stumpff's first four functions, each times the anomaly to its own power.
fn stumpff(binding: f64, anomaly: f64) -> [f64; 4] {
    let square = anomaly * anomaly;
    let (g2, g3) = match binding * square {
        z @ -1.0..1.0 => {
            let series =
                |factors: [f64; 8]| factors.iter().fold(1.0, |sum, factor| 1.0 - z * factor * sum);
            (
                square * series(const { factors(2.0) }) / 2.0,
                square * anomaly * series(const { factors(3.0) }) / 6.0,
            )
        }
        _ => {
            let root = binding.abs().sqrt();
            let half = root * anomaly / 2.0;
            let (sine, cosine) = match binding > 0.0 {
                true => (math::sin(half), math::cos(half)),
                false => (math::sinh(half), math::cosh(half)),
            };
            let (g1, g2) = (2.0 * sine * cosine / root, 2.0 * sine * sine / binding.abs());
            return [1.0 - binding * g2, g1, g2, (anomaly - g1) / binding];
        }
    };
    [1.0 - binding * g2, anomaly - binding * g3, g2, g3]
}

/// The ratios between the terms of the series for the function of this order, last first.
const fn factors(order: f64) -> [f64; 8] {
    let (mut factors, mut at) = ([0.0; 8], 0);
    while at < 8 {
        let top = order + 2.0 * (8 - at) as f64;
        factors[at] = 1.0 / (top * (top - 1.0));
        at += 1;
    }
    factors
}
