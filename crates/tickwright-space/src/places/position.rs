//! A place in the galaxy, to a micrometre.

use std::ops::{Add, Sub};

use tickwright_core::State;
use tickwright_core::math::DVec3;

/// In metres.
pub const LIGHT_YEAR: f64 = 9_460_730_472_580_800.0;
/// In metres.
pub const ASTRONOMICAL_UNIT: f64 = 149_597_870_700.0;

const MICROMETRES: i128 = 1_000_000;

/// A place in the universe, in whole micrometres from the centre of the galaxy, along the axes of
/// the ecliptic of J2000.
///
/// Add metres to one, or subtract two for the metres between them.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[state(name = "space::Position")]
pub struct Position(pub [i128; 3]);

impl Position {
    /// The centre of the galaxy.
    pub const CENTRE: Self = Self([0; 3]);
    /// Where the Sun is, 26,000 light years from there.
    pub const SUN: Self = Self::from_light_years([1_427, 25_839, 2_510]);

    /// So many whole light years from the centre.
    pub const fn from_light_years([x, y, z]: [i32; 3]) -> Self {
        const SCALE: i128 = LIGHT_YEAR as i128 * MICROMETRES;
        Self([x as i128 * SCALE, y as i128 * SCALE, z as i128 * SCALE])
    }

    /// The metres to another.
    pub fn distance(self, other: Self) -> f64 {
        (other - self).length()
    }
}

impl Add<DVec3> for Position {
    type Output = Self;

    fn add(self, metres: DVec3) -> Self {
        // Whole metres apart, since a product in floats would lose what the integers can hold.
        let micrometres = |metres: f64| {
            let (whole, part) = (metres.trunc() as i128, (metres.fract() * 1e6).round() as i128);
            whole.saturating_mul(MICROMETRES).saturating_add(part)
        };
        Self([0, 1, 2].map(|axis| self.0[axis].saturating_add(micrometres(metres[axis]))))
    }
}

impl Sub for Position {
    type Output = DVec3;

    fn sub(self, other: Self) -> DVec3 {
        let metres = |own: i128| (own / MICROMETRES) as f64 + (own % MICROMETRES) as f64 / 1e6;
        DVec3::from([0, 1, 2].map(|axis| metres(self.0[axis].saturating_sub(other.0[axis]))))
    }
}
