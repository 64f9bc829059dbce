//! The real solar system.
//!
//! Orbits are the osculating elements at J2000 of JPL's ephemeris DE421, with each planet at the
//! barycentre of it and its moons. Poles and spins are the IAU's.

use std::f64::consts::TAU;

use tickwright_core::math::{self, DQuat, DVec3};

use super::{Atmosphere, Catalog, Elements, Facts, Surface};
use crate::places::turned;
use crate::{Address, Position};

impl Default for Catalog {
    fn default() -> Self {
        Self { systems: [(Address::SUN, (Position::SUN, sun()))].into() }
    }
}

#[rustfmt::skip]
fn sun() -> Facts {
    use Surface::*;
    //                          m³/s²            radius     relief    pole             hours
    let sun     = body("Sun",     Plasma, 1.32712440041e20, 695_700e3,    0.0, [286.13,  63.87],  609.12);
    let mercury = body("Mercury", Rock,   2.203209e13,      2_439.7e3, 5000.0, [281.01,  61.41],  1407.51);
    let venus   = body("Venus",   Rock,   3.24858592e14,    6_051.8e3, 9000.0, [272.76,  67.16], -5832.44);
    let earth   = body("Earth",   Ocean,  3.986004418e14,   6_371.0e3, 8800.0, [  0.00,  90.00],  23.9344696);
    let moon    = body("Moon",    Rock,   4.9028001e12,     1_737.4e3, 9000.0, [266.86,  65.64],  655.71986);
    let mars    = body("Mars",    Rock,   4.2828375e13,     3_389.5e3, 12e3,   [317.68,  52.89],  24.622962);
    let jupiter = body("Jupiter", Gas,    1.267127648e17,    69_911e3,    0.0, [268.06,  64.50],  9.92492);
    let saturn  = body("Saturn",  Gas,    3.79405852e16,     58_232e3,    0.0, [ 40.59,  83.54],  10.65622);
    let uranus  = body("Uranus",  Gas,    5.7945486e15,      25_362e3,    0.0, [257.31, -15.18], -17.24);
    let neptune = body("Neptune", Gas,    6.836535e15,       24_622e3,    0.0, [299.36,  43.46],  16.11);

    let earth = Facts { meridian: 280.46f64.to_radians(), ..with_air(earth, 1.225, 8_500.0, 140e3) };
    let moon = Facts { meridian: 38.32f64.to_radians(), ..moon };
    let earth = earth.with(moon,                     orbit([3.8187452e08, 0.063147, 5.2403, 123.9581, 308.9227, 146.6733]));
    sun.with(mercury,                                orbit([5.7909068e10, 0.205630, 7.0050,  48.3305,  29.1243, 174.7959]))
        .with(with_air(venus, 65.0, 15_900.0, 320e3), orbit([1.0820817e11, 0.006756, 3.3946,  76.6784,  55.1860,  50.1148]))
        .with(earth,                                 orbit([1.4959734e11, 0.016702, 0.0001, 140.3283, 322.5897, 357.5452]))
        .with(with_air(mars, 0.020, 11_100.0, 135e3), orbit([2.2793913e11, 0.093315, 1.8499,  49.5620, 286.5374,  19.3565]))
        .with(with_air(jupiter, 0.16, 27e3, 390e3),  orbit([7.7854721e11, 0.048775, 1.3046, 100.4918, 275.0658,  18.8185]))
        .with(with_air(saturn, 0.19, 59.5e3, 870e3), orbit([1.4334494e12, 0.055723, 2.4853, 113.6430, 336.0136, 320.3479]))
        .with(with_air(uranus, 0.42, 27.7e3, 430e3), orbit([2.8766794e12, 0.044406, 0.7726,  73.9904,  96.5405, 142.9559]))
        .with(with_air(neptune, 0.45, 19.7e3, 305e3), orbit([4.5034415e12, 0.011215, 1.7680, 131.7941, 265.6479, 267.7666]))
}

/// Its pole is a right ascension and a declination, in degrees. One that turns backwards has negative hours.
fn body(
    name: &str,
    surface: Surface,
    gravity: f64,
    radius: f64,
    relief: f64,
    pole: [f64; 2],
    hours: f64,
) -> Facts {
    const OBLIQUITY: f64 = 23.439_291;
    let [around, above] = pole.map(f64::to_radians);
    let across = math::cos(above);
    let pole = DVec3::new(across * math::cos(around), across * math::sin(around), math::sin(above));
    let pole = turned(DQuat::IDENTITY, DVec3::X * -OBLIQUITY.to_radians()) * pole;
    Facts {
        surface,
        relief,
        pole,
        spin: TAU / (hours * 3600.0),
        ..Facts::new(name, gravity, radius)
    }
}

fn with_air(body: Facts, density: f64, scale_height: f64, top: f64) -> Facts {
    Facts { atmosphere: Some(Atmosphere { density, scale_height, top }), ..body }
}

fn orbit(
    [semi_major_axis, eccentricity, inclination, node, argument_of_periapsis, mean_anomaly]: [f64;
        6],
) -> Elements {
    Elements {
        semi_major_axis,
        eccentricity,
        inclination,
        node,
        argument_of_periapsis,
        mean_anomaly,
    }
}
