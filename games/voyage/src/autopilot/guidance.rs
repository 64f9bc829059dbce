//! Flying under power near the ground. Each gives the acceleration that the drive should add now.

use tickwright::prelude::*;
use tickwright::space::{Address, Motion};

use super::{EARTH_PARKING, Flight};
use crate::helmsman;

/// From the Earth to the Moon, roughly.
const TRIP_SECONDS: f64 = 3.0 * 86_400.0;
/// How hard it plans to brake on the way down, and the speed at which it means to touch.
const BRAKING: f64 = 5.0;
const TOUCHDOWN: f64 = 1.5;

impl Flight<'_> {
    /// Up out of the air, and over into a circle in the plane where the Moon will be.
    pub(super) fn climb(&self) -> Result<DVec3> {
        let (Motion { position, velocity, .. }, galaxy) =
            (helmsman::inertial(&self.chart, self.ship)?, self.chart.galaxy());
        let (earth, drive) =
            (galaxy.body(Address::EARTH)?, self.chart.drive(self.ship)?.ship.main_drive);
        let (up, distance, rising) =
            (position.normalize(), position.length(), velocity.dot(position.normalize()));
        let (height, level) = (distance - self.radius, velocity - up * rising);
        let moon = galaxy.reframe(
            Motion::at(Address::MOON, DVec3::ZERO),
            Address::EARTH,
            self.chart.seconds() + TRIP_SECONDS,
        )?;
        // Of the two ways round that plane, the one that it is already going.
        let towards = moon.position.reject_from(up).normalize_or_zero();
        let heading = if level.length() > 4e3 {
            level.normalize()
        } else {
            towards * math::copysign(1.0, towards.dot(level))
        };

        let weight = earth.gravitational_parameter() / (distance * distance)
            - level.length_squared() / distance;
        let room = EARTH_PARKING - height;
        let wanted_rise =
            math::copysign(math::min((8.0 * room.abs()).sqrt(), room.abs() / 12.0), room);
        let lift = (weight + (wanted_rise - rising) / 4.0).clamp(-0.5 * drive, drive);
        // It leans over no sooner than the air thins.
        let lean = math::min(
            math::max((drive * drive - lift * lift).sqrt(), 0.6 * drive),
            drive * height / 60e3,
        );
        let lacking = heading * (earth.gravitational_parameter() / distance).sqrt() - level;
        Ok(up * lift + (lacking / 2.0).clamp_length_max(lean))
    }

    /// Straight down, no faster than it can stop from.
    pub(super) fn descend(&self) -> Result<DVec3> {
        let (motion, moon) =
            (helmsman::inertial(&self.chart, self.ship)?, self.chart.galaxy().body(Address::MOON)?);
        let (up, drift) =
            (motion.position.normalize(), motion.velocity - moon.turning().cross(motion.position));
        let room = math::max(self.chart.altitude(self.ship)?.unwrap_or_default() - 8.0, 0.0);
        let allowed = TOUCHDOWN + math::min((2.0 * BRAKING * room).sqrt(), room / 3.0);
        let lift = moon.gravitational_parameter() / motion.position.length_squared()
            + 1.5 * (-drift.dot(up) - allowed);
        let lift = math::max(lift, 0.0);
        Ok(up * lift - (drift.reject_from(up) / 3.0).clamp_length_max(lift / 2.0))
    }
}
