//! Whether a tick's line comes down on the ground.

use std::ops::Range;

use tickwright_core::math::{self, DQuat, DVec3};

use super::Supports;
use crate::Body;
use crate::flight::{Landed, chord};
use crate::places::Kinematics;

/// The ground is sampled about this often along a line, in metres, and at most this many times.
const SPACING: f64 = 8.0;
const MOST_SAMPLES: f64 = 256.0;

/// A line in a body's sphere, and the part of it that is to be looked at.
pub struct Approach {
    pub from: DVec3,
    pub end: Kinematics,
    /// The times at its two ends.
    pub seconds: [f64; 2],
    pub shares: Range<f64>,
}

impl Approach {
    /// What descends more slowly than this over the ground lands once it is this near.
    pub const SOFT_SPEED: f64 = 12.0;
    const SOFT_HEIGHT: f64 = 4.0;
    /// Heights within this are taken to be equal.
    pub const TOUCH: f64 = 1e-3;

    /// Where it lands, if it does, standing on its tail; and its speed over the ground.
    pub fn landing(&self, body: &Body, supports: &Supports) -> Option<(Landed, f64)> {
        let shell = body.radius() + supports.contact_height(body) + Self::SOFT_HEIGHT;
        let (first, last) = chord(self.from, self.end.position, shell)?;
        let inside = math::max(first, self.shares.start)..math::min(last, self.shares.end);
        if inside.is_empty() {
            return None;
        }
        let altitude = |share| supports.altitude(body, self.on_the_body(body, share).position);
        let (end, end_altitude) = (self.on_the_body(body, inside.end), altitude(inside.end));
        // One that is put down at rest counts as descending, whichever way rounding has gone.
        let is_settling = end.velocity.dot(end.position.normalize_or_zero()) < 1e-6
            && end.velocity.length() < Self::SOFT_SPEED
            && end_altitude <= Self::SOFT_HEIGHT;
        let is_under =
            |share| -Self::TOUCH > if share == inside.end { end_altitude } else { altitude(share) };
        let contact =
            self.first_under(inside.clone(), is_under).map(|share| self.on_the_body(body, share));
        let Kinematics { position, velocity, rotation, .. } =
            contact.or(is_settling.then_some(end))?;

        let up = position.normalize_or(DVec3::Z);
        let rotation =
            (DQuat::from_rotation_arc(rotation * DVec3::NEG_Z, up) * rotation).normalize();
        let landed =
            Landed { body: body.address(), position: up * supports.radius(body, up), rotation };
        Some((landed, velocity.length()))
    }

    fn first_under(&self, shares: Range<f64>, is_under: impl Fn(f64) -> bool) -> Option<f64> {
        let (stride, span) = (self.end.position - self.from, shares.end - shares.start);
        let count = (stride.length() * span / SPACING).ceil().clamp(1.0, MOST_SAMPLES) as u32;
        let samples =
            (0..count).rev().map(|left| shares.end - span * f64::from(left) / f64::from(count));
        // However coarse the samples are, a line through the body is under its ground there.
        let deepest = Some(-self.from.dot(stride) / stride.length_squared())
            .filter(|own| shares.contains(own));
        let mut under = samples.chain(deepest).find(|share| is_under(*share))?;
        let mut clear = math::max(under - span / f64::from(count), shares.start);
        for _ in 0..24 {
            let middle = (clear + under) / 2.0;
            *(if is_under(middle) { &mut under } else { &mut clear }) = middle;
        }
        Some(under)
    }

    /// The state at a share of the line, in the frame that turns with the body.
    fn on_the_body(&self, body: &Body, share: f64) -> Kinematics {
        let seconds = self.seconds[0] + (self.seconds[1] - self.seconds[0]) * share;
        let state = Kinematics { position: self.from.lerp(self.end.position, share), ..self.end };
        state.into_turning(body.rotation(seconds), body.turning())
    }
}
