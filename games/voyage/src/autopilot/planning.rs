//! Working out burns from conics.

use tickwright::math::DMat3;
use tickwright::prelude::*;
use tickwright::space::{Address, Conic, Motion};

use super::{Flight, MOON_PARKING};
use crate::helmsman::Burn;

/// The least time that it leaves itself before a burn.
const NOTICE: f64 = 120.0;
/// The far end of the ellipse that takes it to the Moon.
const TRANSFER_APOAPSIS: f64 = 5.2e8;
/// It means to pass this far from the Moon's centre, before that bends its path, and is content with less
/// than four times that.
const AIM_OFF: f64 = 4e6;
/// The sine of the Sun's height where it would like to land.
const SUNSHINE: f64 = 0.42;

impl Flight<'_> {
    pub(super) fn meets_the_moon(&self) -> bool {
        let path = self.chart.path(self.ship, 10.0 * 86_400.0);
        let is_near = |(body, leg): (Address, &tickwright::space::Leg)| {
            body == Address::MOON && leg.conic.periapsis() < 4.0 * AIM_OFF
        };
        path.is_ok_and(|path| path.encounters().any(is_near))
    }

    /// Forwards, from the point of the next turn from which that leads nearest to the Moon.
    pub(super) fn leave_the_earth(&self) -> Result<Burn> {
        let gravity = self.chart.galaxy().body(Address::EARTH)?.gravitational_parameter();
        let transfer = |seconds: f64| -> Result<_> {
            let (position, velocity) = self.orbit.at(seconds);
            let speed = (2.0
                * gravity
                * (1.0 / position.length() - 1.0 / (position.length() + TRANSFER_APOAPSIS)))
                .sqrt();
            let wanted = velocity.reject_from(position).normalize() * speed;
            Ok((Conic::new(gravity, position, wanted)?, wanted - velocity))
        };
        let miss = |seconds| Ok(self.nearest_to_the_moon(&transfer(seconds)?.0, seconds)?.1);
        let seconds = best(2.0 * NOTICE, self.orbit.period().unwrap_or_default(), miss)?;
        Ok(self.burn(seconds, transfer(seconds)?.1))
    }

    /// The burn that has it just beside the Moon at the time when it would be nearest anyway, by Newton's
    /// method.
    pub(super) fn aim_at_the_moon(&self) -> Result<Burn> {
        const WAIT: f64 = 3.0 * 3600.0;
        let (gravity, (position, velocity)) = (
            self.chart.galaxy().body(Address::EARTH)?.gravitational_parameter(),
            self.orbit.at(WAIT),
        );
        let (trip, _) =
            self.nearest_to_the_moon(&Conic::new(gravity, position, velocity)?, WAIT)?;
        let arrival = |change| {
            Ok::<_, tickwright::Error>(Conic::new(gravity, position, velocity + change)?.at(trip))
        };
        let moon = self.moon(WAIT + trip)?;
        let aside =
            moon.position.cross(moon.velocity).cross(moon.velocity - arrival(DVec3::ZERO)?.1);
        let (target, mut change) =
            (moon.position + aside.normalize_or_zero() * AIM_OFF, DVec3::ZERO);
        for _ in 0..12 {
            let end = arrival(change)?.0;
            let [x, y, z] = DVec3::AXES.map(|axis| arrival(change + axis).map(|own| own.0 - end));
            let step = DMat3::from_cols(x?, y?, z?).inverse() * (target - end);
            change += if step.is_finite() { step.clamp_length_max(300.0) } else { DVec3::ZERO };
        }
        Ok(self.burn(WAIT, change))
    }

    /// Brings the periapsis to the parking height, and once it is there, makes a circle of it.
    pub(super) fn capture(&self) -> Result<Burn> {
        let (gravity, parking) = (
            self.chart.galaxy().body(Address::MOON)?.gravitational_parameter(),
            self.radius + MOON_PARKING,
        );
        let is_on_course = (self.orbit.periapsis() - parking).abs() < MOON_PARKING / 4.0;
        let ahead = self.orbit.until_periapsis().filter(|_| is_on_course);
        let seconds = ahead.unwrap_or(NOTICE / 4.0);
        let (position, velocity) = self.orbit.at(seconds);
        let (up, distance) = (position.normalize(), position.length());
        let along = velocity.reject_from(up).normalize_or(up.any_orthonormal_vector());
        if ahead.is_some() {
            return Ok(self.burn(seconds, along * (gravity / distance).sqrt() - velocity));
        }
        // With this speed of falling, the speed across that makes the parking height an apsis.
        let falling =
            if distance > 2.0 * parking { math::max(-velocity.dot(up), 0.0) } else { 0.0 };
        let share = parking * parking / (distance * distance - parking * parking);
        let across = match falling {
            0.0 => (2.0 * gravity * parking / (distance * (distance + parking))).sqrt(),
            _ => (share * (falling * falling + 2.0 * gravity * (1.0 / parking - 1.0 / distance)))
                .sqrt(),
        };
        Ok(self.burn(seconds, along * across - up * falling - velocity))
    }

    /// Stops it over the ground, where the Sun is low enough to show the shape of that and the Earth is up.
    pub(super) fn brake(&self) -> Result<Burn> {
        let (galaxy, now) = (self.chart.galaxy(), self.chart.seconds());
        let towards = |body| {
            galaxy
                .reframe(Motion::at(body, DVec3::ZERO), Address::MOON, now)
                .map(|own| own.position.normalize())
        };
        let (sun, earth) = (towards(Address::SUN)?, towards(Address::EARTH)?);
        let fault = |seconds| {
            let up = self.orbit.at(seconds).0.normalize();
            Ok((up.dot(sun) - SUNSHINE).abs() + if up.dot(earth) > 0.0 { 0.0 } else { 0.1 })
        };
        let seconds = best(NOTICE, self.orbit.period().unwrap_or_default(), fault)?;
        let (position, velocity) = self.orbit.at(seconds);
        Ok(self.burn(seconds, galaxy.body(Address::MOON)?.turning().cross(position) - velocity))
    }

    /// When a path that begins after so many seconds is nearest to the Moon, from its start, and how near.
    fn nearest_to_the_moon(&self, path: &Conic, start: f64) -> Result<(f64, f64)> {
        let distance =
            |seconds: f64| Ok(path.at(seconds).0.distance(self.moon(start + seconds)?.position));
        let seconds = best(0.5 * 86_400.0, 4.0 * 86_400.0, distance)?;
        Ok((seconds, distance(seconds)?))
    }

    fn moon(&self, seconds: f64) -> Result<Motion> {
        self.chart.galaxy().reframe(
            Motion::at(Address::MOON, DVec3::ZERO),
            Address::EARTH,
            self.chart.seconds() + seconds,
        )
    }

    fn burn(&self, seconds: f64, change: DVec3) -> Burn {
        Burn { tick: self.world.tick().after(seconds), change }
    }
}

/// The time within a span at which a cost is least, by ever finer combs.
fn best(first: f64, span: f64, cost: impl Fn(f64) -> Result<f64>) -> Result<f64> {
    const TEETH: u8 = 24;
    let (mut low, mut high, mut found) = (first, first + span, (f64::INFINITY, first));
    for _ in 0..3 {
        let gap = (high - low) / f64::from(TEETH);
        for time in (0..=TEETH).map(|tooth| low + gap * f64::from(tooth)) {
            found = Some((cost(time)?, time)).filter(|own| own.0 < found.0).unwrap_or(found);
        }
        (low, high) = (math::max(found.1 - gap, first), found.1 + gap);
    }
    Ok(found.1)
}
