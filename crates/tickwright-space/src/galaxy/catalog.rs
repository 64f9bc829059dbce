//! Systems that are written down, and what there is to say of a body.

use std::collections::BTreeMap;

use tickwright_core::math::{self, DQuat, DVec3};
use tickwright_core::{Error, Result, State};

use super::Body;
use super::stars::BERTH;
use crate::error::{error, require, require_finite, require_within};
use crate::places::{Star, turned};
use crate::{Address, Conic, LIGHT_YEAR, Position};

/// The systems that are not generated. The default has the Sun, its eight planets and the Moon.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "space::Catalog")]
pub struct Catalog {
    pub(super) systems: BTreeMap<Address, (Position, Facts)>,
}

/// All that there is to say of a star, a planet or a moon.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "space::Facts")]
#[non_exhaustive]
pub struct Facts {
    /// What people call it.
    pub name: String,
    /// What its surface is.
    pub surface: Surface,
    /// Its mass times the gravitational constant, in m³/s².
    pub gravitational_parameter: f64,
    /// That of its datum, in metres.
    pub radius: f64,
    /// The most that its terrain is above or below its datum.
    pub relief: f64,
    /// Its air.
    pub atmosphere: Option<Atmosphere>,
    /// Its north pole.
    pub pole: DVec3,
    /// How fast it turns about that, in radians a second.
    pub spin: f64,
    /// How far it had turned at J2000, in radians.
    pub meridian: f64,
    /// Its path around its parent. A star's is not read.
    pub orbit: Elements,
    /// Its planets, or its moons.
    pub satellites: Vec<Facts>,
}

/// What a body's surface is.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "space::Surface")]
#[non_exhaustive]
pub enum Surface {
    /// That of a star.
    Plasma,
    /// The clouds of a giant.
    Gas,
    /// Land, with craters unless there is an atmosphere.
    Rock,
    /// Land, and seas at the datum. They bear a ship as land does.
    Ocean,
}

/// Air that thins exponentially, and turns with its body.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "space::Atmosphere")]
pub struct Atmosphere {
    /// At the datum, in kg/m³.
    pub density: f64,
    /// The metres over which that falls by a factor of e.
    pub scale_height: f64,
    /// The height above which there is none.
    pub top: f64,
}

/// An ellipse, as it was at J2000. Angles are in degrees, from the ecliptic and its X axis.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[state(name = "space::Elements")]
pub struct Elements {
    /// In metres.
    pub semi_major_axis: f64,
    /// From 0 up to 1.
    pub eccentricity: f64,
    /// Its tilt.
    pub inclination: f64,
    /// The longitude of its ascending node.
    pub node: f64,
    /// The angle from there to its periapsis.
    pub argument_of_periapsis: f64,
    /// The time since it was there, with a whole turn as 360.
    pub mean_anomaly: f64,
}

impl Catalog {
    /// One with no system at all.
    pub fn empty() -> Self {
        Self { systems: BTreeMap::new() }
    }

    /// Adds a system, in place of any with the same code: a capital letter, and then up to eleven of
    /// those, digits and hyphens. It has to be 2.1 light years from the others, and no star is
    /// generated nearer to it. Each satellite's sphere has to be inside its parent's, and clear of its ground.
    pub fn with(mut self, code: &str, position: Position, star: Facts) -> Result<Self> {
        let rule = "a capital letter, and then up to eleven of those, digits and hyphens";
        let listed = Star::listed(code)
            .ok_or_else(|| error!(Argument, "a system's code has to be {rule}, not {code:?}"))?;
        let light_years = (position - Position::CENTRE) / LIGHT_YEAR;
        let is_inside = light_years.abs().max_element() <= 250_000.0;
        require(is_inside, "a system", "within 250,000 light years each way", light_years)?;
        let mut others = self.systems.iter().filter(|(other, _)| **other != Address::of(listed));
        if let Some((other, _)) = others.find(|(_, (own, _))| own.distance(position) < BERTH) {
            return Err(error!(Argument, "`{code}` is within 2.1 light years of `{other}`"));
        }
        star.check(Address::of(listed), None)?;
        self.systems.insert(Address::of(listed), (position, star));
        Ok(self)
    }

    /// What it says of a system's star.
    pub fn star(&self, system: Address) -> Option<&Facts> {
        self.systems.get(&system).map(|(_, facts)| facts)
    }

    /// The body of this name, in capitals or not.
    pub fn find(&self, name: &str) -> Result<Address> {
        let mut bodies: Vec<_> =
            self.systems.iter().map(|(address, (_, star))| (*address, star)).collect();
        let mut at = 0;
        while let Some(&(address, facts)) = bodies.get(at) {
            if facts.name.eq_ignore_ascii_case(name) {
                return Ok(address);
            }
            bodies.extend(
                (0..=u8::MAX).map_while(|number| address.satellite(number)).zip(&facts.satellites),
            );
            at += 1;
        }
        Err(Error::unknown_name("body", name, bodies.iter().map(|(_, facts)| &facts.name)))
    }
}

impl Facts {
    /// A smooth, airless ball of rock that does not turn.
    pub fn new(name: impl Into<String>, gravitational_parameter: f64, radius: f64) -> Self {
        Self {
            name: name.into(),
            surface: Surface::Rock,
            gravitational_parameter,
            radius,
            relief: 0.0,
            atmosphere: None,
            pole: DVec3::Z,
            spin: 0.0,
            meridian: 0.0,
            orbit: Elements::default(),
            satellites: Vec::new(),
        }
    }

    /// Adds a satellite.
    #[must_use]
    pub fn with(mut self, satellite: Self, orbit: Elements) -> Self {
        self.satellites.push(Self { orbit, ..satellite });
        self
    }

    /// The radius that all its terrain and air are within.
    pub(super) fn outer_radius(&self) -> f64 {
        self.radius + math::max(self.relief, self.atmosphere.map_or(0.0, |air| air.top))
    }

    /// That of its sphere of influence. A body too light for one that clears its ground is given one that does.
    pub(super) fn sphere_radius(&self, parent: Option<&Self>) -> f64 {
        parent.map_or(LIGHT_YEAR, |parent| {
            let radius = self.orbit.semi_major_axis
                * math::pow(self.gravitational_parameter / parent.gravitational_parameter, 0.4);
            math::max(radius, 2.0 * (self.outer_radius() + Body::CLEARANCE))
        })
    }

    fn check(&self, address: Address, parent: Option<&Self>) -> Result {
        let name = self.name.escape_debug();
        self.check_own(parent).map_err(|cause| error!(Argument, "`{name}`: {cause}"))?;
        self.satellites.iter().enumerate().try_for_each(|(number, satellite)| {
            let own = u8::try_from(number).ok().and_then(|number| address.satellite(number));
            let refusal = || {
                error!(
                    Limit,
                    "`{name}`: a star or a planet has at most 256 satellites, and a moon none"
                )
            };
            satellite.check(own.ok_or_else(refusal)?, Some(self))?;
            self.check_room(satellite, self.sphere_radius(parent))
        })
    }

    fn check_room(&self, satellite: &Self, sphere_radius: f64) -> Result {
        let Elements { semi_major_axis: axis, eccentricity, .. } = satellite.orbit;
        let reach = axis * eccentricity + Body::EXIT * satellite.sphere_radius(Some(self));
        let fault = if axis - reach < self.outer_radius() {
            "reaches down to"
        } else if axis + reach > Body::EXIT * sphere_radius {
            "reaches out of that of"
        } else {
            return Ok(());
        };
        let [name, parent] = [satellite, self].map(|own| own.name.escape_debug());
        Err(error!(Argument, "`{name}`: its sphere of influence {fault} `{parent}`"))
    }

    fn check_own(&self, parent: Option<&Self>) -> Result {
        require_within("its gravitational parameter", self.gravitational_parameter, 1e-6, 1e30)?;
        require_within("its radius", self.radius, 1.0, 1e13)?;
        require_within("its relief", self.relief, 0.0, self.radius / 2.0)?;
        require(self.pole.try_normalize().is_some(), "its pole", "finite and not zero", self.pole)?;
        require_within("its spin", self.spin, -1e3, 1e3)?;
        require_finite("its meridian", self.meridian)?;
        if let Some(Atmosphere { density, scale_height, top }) = self.atmosphere {
            require_within("its air's density", density, 0.0, 1e6)?;
            require_within("its air's scale height", scale_height, 1.0, 1e13)?;
            require_within("the top of its air", top, 0.0, 1e13)?;
        }
        let Some(parent) = parent else { return Ok(()) };
        let Elements {
            semi_major_axis,
            eccentricity,
            inclination,
            node,
            argument_of_periapsis,
            mean_anomaly,
        } = self.orbit;
        require_within("its eccentricity", eccentricity, 0.0, 0.999)?;
        let nearest = (parent.outer_radius() + self.outer_radius()) / (1.0 - eccentricity);
        require_within("its semi-major axis", semi_major_axis, nearest, LIGHT_YEAR / 4.0)?;
        [inclination, node, argument_of_periapsis, mean_anomaly]
            .into_iter()
            .try_for_each(|own| require_finite("an angle of its orbit", own))
    }
}

impl Elements {
    /// A circle in the ecliptic, with the body on the X axis at J2000.
    pub fn circle(radius: f64) -> Self {
        Self { semi_major_axis: radius, ..Self::default() }
    }

    /// As a path whose time 0 is J2000, where two bodies have this gravity between them.
    pub(super) fn conic(&self, gravity: f64) -> Conic {
        let turns = [
            (DVec3::Z, self.node),
            (DVec3::X, self.inclination),
            (DVec3::Z, self.argument_of_periapsis),
        ];
        let plane = turns.iter().fold(DQuat::IDENTITY, |sum, (axis, own)| {
            turned(sum, axis * (own % 360.0).to_radians())
        });
        let (axis, nearest) =
            (self.semi_major_axis, self.semi_major_axis * (1.0 - self.eccentricity));
        let speed = (gravity * (1.0 + self.eccentricity) / nearest).sqrt();
        let since = (self.mean_anomaly % 360.0).to_radians() * axis * (axis / gravity).sqrt();
        let (position, velocity) =
            Conic::through(gravity, plane * DVec3::X * nearest, plane * DVec3::Y * speed).at(since);
        Conic::through(gravity, position, velocity)
    }
}
