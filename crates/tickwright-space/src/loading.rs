//! Which systems are at hand. The simulation makes whatever it needs, so none of this changes a result.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tickwright_core::Result;

use crate::error::error;
use crate::log::Log;
use crate::{Address, Body, Chart, Entry, Happening, LIGHT_YEAR, Position, Situation, lock};

const MOST_IN_FOCUS: usize = 4096;

#[derive(Default)]
pub struct Loaded {
    /// That of the galaxy which they are of.
    seed: u64,
    tick: u64,
    systems: BTreeMap<Address, Arc<Body>>,
    pub log: Log,
    /// What subscribers have yet to be told.
    news: Vec<Happening>,
}

impl Loaded {
    fn add(&mut self, system: Arc<Body>) {
        let address = system.address();
        if self.systems.insert(address, system).is_none() {
            self.note(Happening::Loaded(address));
        }
    }

    fn remove(&mut self, address: Address) -> bool {
        self.systems.remove(&address).map(|_| self.note(Happening::Unloaded(address))).is_some()
    }

    fn note(&mut self, happening: Happening) {
        self.log.add(Entry { tick: self.tick, entity: None, happening });
        self.news.push(happening);
    }

    /// Starts afresh, since the systems of another galaxy are other systems.
    fn change_galaxy(&mut self, seed: u64) {
        let news = self.systems.keys().copied().map(Happening::Unloaded).collect();
        *self = Self { seed, news, ..Self::default() };
    }
}

/// Loading. A system that has anything but structures in it is always loaded. What is loaded is not state,
/// so rules must not act on it. Each change is a [`Happening`] on the simulation's bus.
impl Chart<'_> {
    /// Loads the system that an address is in, and gives its star.
    pub fn load(&self, address: Address) -> Result<Arc<Body>> {
        let system = self.galaxy().body(address.system())?;
        self.with_loaded(|loaded| loaded.add(system.clone()));
        Ok(system)
    }

    /// Unloads it, and says whether that could be done.
    pub fn unload(&self, address: Address) -> Result<bool> {
        let is_held = self.load_held()?.contains(&address.system());
        Ok(!is_held && self.with_loaded(|loaded| loaded.remove(address.system())))
    }

    /// Loads the systems within a radius of a point, or else 6 light years, and unloads those beyond
    /// 1.25 times that. It refuses a radius with more than 4,096 in it.
    pub fn focus(&self, point: Position, radius: impl Into<Option<f64>>) -> Result {
        let radius = radius.into().unwrap_or(6.0 * LIGHT_YEAR);
        let (near, held) = (self.galaxy().stars_within(point, radius)?, self.load_held()?);
        if near.len() > MOST_IN_FOCUS {
            let count = near.len();
            return Err(error!(Limit, "{count} systems are in focus, and 4,096 is the most"));
        }
        self.with_loaded(|loaded| {
            let far = loaded
                .systems
                .values()
                .filter(|own| own.star_position().distance(point) > 1.25 * radius);
            let far: Vec<_> =
                far.map(|own| own.address()).filter(|own| !held.contains(own)).collect();
            far.into_iter().for_each(|address| _ = loaded.remove(address));
        });
        near.into_iter().try_for_each(|(address, _)| self.load(address).map(drop))
    }

    /// The stars of the systems that are loaded, by address.
    pub fn loaded(&self) -> Result<BTreeMap<Address, Arc<Body>>> {
        self.load_held()?;
        Ok(self.with_loaded(|loaded| loaded.systems.clone()))
    }

    fn load_held(&self) -> Result<BTreeSet<Address>> {
        let moving =
            self.entities().filter(|entity| self.situation(*entity) != Some(Situation::Placed));
        let held: BTreeSet<_> =
            moving.filter_map(|entity| Some(self.body_of(entity)?.system())).collect();
        held.iter().try_for_each(|address| self.load(*address).map(drop))?;
        Ok(held)
    }

    pub(crate) fn with_loaded<T>(&self, work: impl FnOnce(&mut Loaded) -> T) -> T {
        let (memo, seed) = (self.world.memo::<Loaded>(), self.galaxy().seed());
        let loaded = &mut *lock(&memo);
        if loaded.seed != seed {
            loaded.change_galaxy(seed);
        }
        loaded.tick = self.world.tick().number();
        let outcome = work(loaded);
        for happening in loaded.news.drain(..) {
            self.world.announce(happening);
        }
        outcome
    }
}
