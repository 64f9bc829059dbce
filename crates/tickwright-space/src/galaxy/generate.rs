//! Making up a system.

use std::f64::consts::TAU;

use tickwright_core::math::{self, DVec3};

use super::luck::Luck;
use super::{Atmosphere, Elements, Facts, Surface};
use crate::ASTRONOMICAL_UNIT;

/// The gravity and the radius of what the others are measured by.
const SUN: (f64, f64) = (1.327e20, 6.957e8);
const EARTH: (f64, f64) = (3.986e14, 6.371e6);

pub fn system(name: &str, luck: &mut Luck) -> Facts {
    // Most stars are small.
    let suns = 0.1 * math::pow(80.0, luck.share() * luck.share());
    let star = Facts::new(name, SUN.0 * suns, SUN.1 * math::pow(suns, 0.8));
    let mut star = Facts { surface: Surface::Plasma, ..spun(star, luck, 200.0, 900.0) };
    // Where a planet is as warm as the Earth.
    let temperate = ASTRONOMICAL_UNIT * math::pow(suns, 1.75);
    let mut distance = math::max(temperate * luck.between(0.2, 0.5), 20.0 * star.radius);
    for letter in ('b'..).take(luck.between(0.0, 9.0) as usize) {
        let planet = planet(format!("{name} {letter}"), distance / temperate, luck);
        let planet = with_moons(Facts { orbit: orbit(distance, luck), ..planet }, &star, luck);
        star.satellites.push(planet);
        distance *= luck.between(1.7, 2.3);
    }
    star
}

fn planet(name: String, coldness: f64, luck: &mut Luck) -> Facts {
    if coldness > 3.0 && luck.share() < 0.7 {
        let earths = luck.scale(12.0, 400.0);
        let giant = Facts::new(name, EARTH.0 * earths, EARTH.1 * 1.6 * math::cbrt(earths));
        let atmosphere = Some(air(luck.between(0.1, 0.5), luck.between(20e3, 60e3)));
        return Facts { surface: Surface::Gas, atmosphere, ..spun(giant, luck, 9.0, 20.0) };
    }
    let earths = luck.scale(0.04, 3.0);
    let mut planet = rock(name, earths, luck);
    if earths > 0.3 && coldness > 0.4 {
        planet.atmosphere = Some(air(luck.scale(0.05, 5.0), luck.between(6e3, 12e3)));
        if (0.75..1.6).contains(&coldness) {
            planet.surface = Surface::Ocean;
        }
    }
    planet
}

fn with_moons(mut planet: Facts, star: &Facts, luck: &mut Luck) -> Facts {
    let (room, most) = (
        planet.sphere_radius(Some(star)) / 2.0,
        if planet.surface == Surface::Gas { 6.0 } else { 2.5 },
    );
    let mut distance = planet.radius * luck.between(5.0, 20.0);
    for number in 1..=luck.between(0.0, most) as u8 {
        if distance > room {
            break;
        }
        let earths =
            math::min(planet.gravitational_parameter / EARTH.0, 3.0) * luck.scale(1e-4, 1e-2);
        let moon = rock(format!("{} {number}", planet.name), earths, luck);
        planet = planet.with(moon, orbit(distance, luck));
        distance *= luck.between(1.8, 2.6);
    }
    planet
}

fn rock(name: String, earths: f64, luck: &mut Luck) -> Facts {
    let radius = EARTH.1 * math::pow(earths, 0.29);
    let relief = math::min(luck.between(4e3, 12e3), radius / 50.0);
    Facts { relief, ..spun(Facts::new(name, EARTH.0 * earths, radius), luck, 12.0, 600.0) }
}

fn air(density: f64, scale_height: f64) -> Atmosphere {
    Atmosphere { density, scale_height, top: 16.0 * scale_height }
}

fn spun(body: Facts, luck: &mut Luck, least_hours: f64, most_hours: f64) -> Facts {
    let pole = DVec3::new(luck.between(-0.4, 0.4), luck.between(-0.4, 0.4), 1.0).normalize();
    let spin = TAU / (3600.0 * luck.scale(least_hours, most_hours));
    Facts { pole, spin, meridian: luck.between(0.0, TAU), ..body }
}

fn orbit(semi_major_axis: f64, luck: &mut Luck) -> Elements {
    let (eccentricity, inclination) = (luck.between(0.0, 0.08), luck.between(0.0, 5.0));
    let [node, argument_of_periapsis, mean_anomaly] = (luck.point() * 360.0).to_array();
    Elements {
        semi_major_axis,
        eccentricity,
        inclination,
        node,
        argument_of_periapsis,
        mean_anomaly,
    }
}

/// Two or three syllables. Names repeat, as addresses do not.
pub fn name(luck: &mut Luck) -> String {
    let count = luck.between(2.0, 4.0) as usize;
    let mut pick = |among: &[&'static str]| among[(luck.share() * among.len() as f64) as usize];
    let mut name = String::new();
    for _ in 0..count {
        name += pick(&["b", "d", "h", "k", "l", "m", "n", "r", "s", "t", "v", "z", "th", "sh"]);
        name += pick(&["a", "e", "i", "o", "u", "ar", "en", "is", "or", "ul"]);
    }
    name[..1].to_uppercase() + &name[1..]
}
