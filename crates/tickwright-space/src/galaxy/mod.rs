//! Stars, planets and moons, as pure functions of a seed and an address.

mod body;
mod catalog;
mod generate;
mod luck;
mod solar_system;
mod stars;
mod terrain;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

pub use body::Body;
pub use catalog::{Atmosphere, Catalog, Elements, Facts, Surface};
use tickwright_core::Result;

use self::luck::{Luck, mix_text};
use crate::error::{error, require_within};
use crate::places::Star;
use crate::{Address, LIGHT_YEAR, Position, ReferenceFrame, lock};

/// So many systems are kept once they have been made, and so many more before those are let go.
const KEPT_SYSTEMS: usize = 128;

/// A galaxy: its catalog, and all that its seed generates. It never changes, and needs no world.
///
/// ```
/// # use tickwright_space::*;
/// let galaxy = Galaxy::new("andante", Catalog::default());
/// assert_eq!(galaxy.body("g:milky-way/s:SOL/b:2.0".parse()?)?.name(), "Moon");
/// let (nearest, _) = galaxy.stars_within(Position::SUN, 20.0 * LIGHT_YEAR)?[1];
/// assert!(galaxy.body(nearest)?.star_position().distance(Position::SUN) > 2.0 * LIGHT_YEAR);
/// # Ok::<(), tickwright_core::Error>(())
/// ```
pub struct Galaxy {
    root_seed: u64,
    seed: u64,
    catalog: Catalog,
    /// The systems that were asked for lately, and those before them.
    kept: Mutex<[BTreeMap<Address, Arc<Body>>; 2]>,
}

impl Galaxy {
    /// That of a seed text.
    pub fn new(seed: &str, catalog: Catalog) -> Self {
        let root_seed = mix_text(0, seed);
        Self { root_seed, seed: mix_text(root_seed, "milky-way"), catalog, kept: Mutex::default() }
    }

    /// What the seed text comes to.
    pub fn root_seed(&self) -> u64 {
        self.root_seed
    }

    /// The galaxy's own seed, which comes from that.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Its catalog.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The body at an address, whether or not its system is loaded.
    pub fn body(&self, address: Address) -> Result<Arc<Body>> {
        address.steps().try_fold(self.system(address.system())?, |parent, number| {
            parent.satellites().get(usize::from(number)).cloned().ok_or_else(|| {
                let (name, count) = (parent.name(), parent.satellites().len());
                error!(
                    Missing,
                    "there is no body `{address}`: {name} has {count} in orbit, counted from 0"
                )
            })
        })
    }

    /// The body whose gravity governs a frame. Between the stars there is none.
    pub fn binding(&self, frame: ReferenceFrame) -> Result<Option<Arc<Body>>> {
        frame.body().map(|body| self.body(body)).transpose()
    }

    /// The stars within a radius of at most 200 light years, nearest first.
    pub fn stars_within(&self, centre: Position, radius: f64) -> Result<Vec<(Address, Position)>> {
        require_within("a radius in light years", radius / LIGHT_YEAR, 0.0, 200.0)?;
        let mut stars = Vec::new();
        self.visit_stars(centre, radius, |address, position| stars.push((address, position)));
        stars.sort_by_cached_key(|(_, position)| centre.distance(*position) as u64);
        Ok(stars)
    }

    fn system(&self, address: Address) -> Result<Arc<Body>> {
        let [recent, earlier] = &mut *lock(&self.kept);
        if let Some(system) = recent.get(&address) {
            return Ok(system.clone());
        }
        let system = earlier.remove(&address).or_else(|| self.make(address));
        let system = system
            .ok_or_else(|| error!(Missing, "there is no system `{address}` in this galaxy"))?;
        if recent.len() == KEPT_SYSTEMS {
            *earlier = std::mem::take(recent);
        }
        recent.insert(address, system.clone());
        Ok(system)
    }

    fn make(&self, address: Address) -> Option<Arc<Body>> {
        let Star::Generated { cell, number } = address.star() else {
            let (position, star) = self.catalog.systems.get(&address)?;
            return Some(Body::system(self.seed, address, *position, star));
        };
        let position = self.generated_position(cell, number)?;
        let mut luck = Luck(mix_text(self.seed, &address.to_string()));
        let star = generate::system(&generate::name(&mut luck), &mut luck);
        Some(Body::system(self.seed, address, position, &star))
    }
}
