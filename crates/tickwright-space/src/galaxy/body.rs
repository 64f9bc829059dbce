//! A star, a planet or a moon, ready to be flown around.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use tickwright_core::math::{self, DQuat, DVec3};

use super::luck::mix_text;
use super::terrain::Terrain;
use super::{Atmosphere, Facts};
use crate::places::turned;
use crate::{Address, Conic, Position};

/// A star, a planet or a moon: the gravity binding of its frame and of those beneath. A star stands for
/// its system. Times are seconds since J2000.
#[derive(Debug, PartialEq)]
pub struct Body {
    address: Address,
    /// Without its satellites.
    facts: Facts,
    satellites: Vec<Arc<Body>>,
    star_position: Position,
    /// The paths that lead to it from its star, of which the last is its own.
    orbits: Vec<Conic>,
    /// Its distances from its parent.
    distances: Range<f64>,
    sphere_radius: f64,
    tilt: DQuat,
    turning: DVec3,
    terrain: Terrain,
}

impl Body {
    /// The shares of a sphere's radius at which it is entered and left.
    pub(crate) const ENTRY: f64 = 0.95;
    pub(crate) const EXIT: f64 = 1.05;
    /// Nothing coasts within so many metres of the highest support.
    pub(crate) const CLEARANCE: f64 = 50.0;

    pub(super) fn system(
        seed: u64,
        address: Address,
        position: Position,
        star: &Facts,
    ) -> Arc<Self> {
        Self::build(seed, address, position, star, None, &[])
    }

    fn build(
        seed: u64,
        address: Address,
        star_position: Position,
        facts: &Facts,
        parent: Option<&Facts>,
        above: &[Conic],
    ) -> Arc<Self> {
        let own = parent.map(|parent| {
            facts.orbit.conic(parent.gravitational_parameter + facts.gravitational_parameter)
        });
        let orbits: Vec<_> = above.iter().copied().chain(own).collect();
        let addresses = (0..=u8::MAX).map_while(|number| address.satellite(number));
        let satellites = addresses.zip(&facts.satellites).map(|(address, satellite)| {
            Self::build(seed, address, star_position, satellite, Some(facts), &orbits)
        });
        let (pole, axis) = (facts.pole.normalize(), facts.orbit.semi_major_axis);
        Arc::new(Self {
            address,
            facts: Facts { name: facts.name.clone(), satellites: Vec::new(), ..*facts },
            satellites: satellites.collect(),
            star_position,
            distances: axis * (1.0 - facts.orbit.eccentricity)
                ..axis * (1.0 + facts.orbit.eccentricity),
            sphere_radius: facts.sphere_radius(parent),
            tilt: DQuat::from_rotation_arc(DVec3::Z, pole),
            turning: pole * facts.spin,
            terrain: Terrain::new(mix_text(seed, &address.to_string()), facts),
            orbits,
        })
    }

    /// Its address.
    pub fn address(&self) -> Address {
        self.address
    }

    /// All that there is to say of it, but for its [`satellites`](Self::satellites).
    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    /// What people call it.
    pub fn name(&self) -> &str {
        &self.facts.name
    }

    /// Its mass times the gravitational constant, in m³/s².
    pub fn gravitational_parameter(&self) -> f64 {
        self.facts.gravitational_parameter
    }

    /// That of its datum, in metres.
    pub fn radius(&self) -> f64 {
        self.facts.radius
    }

    /// That of its sphere of influence, which is entered at 0.95 of this and left at 1.05.
    pub fn sphere_radius(&self) -> f64 {
        self.sphere_radius
    }

    /// Its planets, or its moons.
    pub fn satellites(&self) -> &[Arc<Self>] {
        &self.satellites
    }

    /// It and all beneath it, each before its satellites.
    pub fn family(self: &Arc<Self>) -> Vec<Arc<Self>> {
        [self.clone()].into_iter().chain(self.satellites.iter().flat_map(Self::family)).collect()
    }

    /// Where its star is.
    pub fn star_position(&self) -> Position {
        self.star_position
    }

    /// Its path around its parent, with time 0 at J2000. A star has none.
    pub fn orbit(&self) -> Option<&Conic> {
        self.orbits.last()
    }

    /// What takes the axes that turn with it to those that do not.
    pub fn rotation(&self, seconds: f64) -> DQuat {
        turned(self.tilt, DVec3::Z * ((self.facts.meridian + self.facts.spin * seconds) % TAU))
    }

    /// Its spin, along its pole, in radians a second.
    pub fn turning(&self) -> DVec3 {
        self.turning
    }

    /// The density of its air at a height above its datum, in kg/m³.
    pub fn air_density(&self, height: f64) -> f64 {
        match self.facts.atmosphere {
            Some(Atmosphere { density, scale_height, top }) if height < top => {
                density * math::exp(math::min(-height / scale_height, 16.0))
            }
            _ => 0.0,
        }
    }

    /// How far its terrain is above its datum, in a direction of length 1 in the frame that turns with it.
    pub fn terrain_height(&self, direction: DVec3) -> f64 {
        self.terrain.height(direction)
    }

    pub(crate) fn terrain_radius(&self, direction: DVec3) -> f64 {
        self.radius() + self.terrain_height(direction)
    }

    pub(crate) fn orbits(&self) -> &[Conic] {
        &self.orbits
    }

    /// The distances from its parent at which its sphere can be entered.
    pub(crate) fn reach(&self) -> Range<f64> {
        self.distances.start - self.sphere_radius..self.distances.end + self.sphere_radius
    }

    /// The most that it accelerates towards a parent of this gravity.
    pub(crate) fn strongest_pull(&self, parent_gravity: f64) -> f64 {
        (parent_gravity + self.gravitational_parameter())
            / (self.distances.start * self.distances.start)
    }
}
