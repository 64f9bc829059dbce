//! A galaxy to fly in, land on and walk on, as ordinary state: it rewinds, saves, replays and is
//! served like any other. Its promise is that time warp never changes what happens.
//!
//! ```
//! use tickwright_core::{math::DVec3, *};
//! use tickwright_space::*;
//!
//! let mut sim = Simulation::new("orbit", Space::TICK_RATE, Rules::new().plugin(Space::new()))?;
//! let start = Motion::at(Address::EARTH, DVec3::X * 7e6).moving(DVec3::Y * 7.6e3);
//! let ship = sim.world_mut().verbs().spawn_ship(start, Ship::default())?;
//!
//! sim.run_ticks(64 * 86_400 * 365)?; // A year, of which one tick runs.
//! assert_eq!(sim.metrics().ticks_run, 1);
//! assert!(sim.world().chart()?.altitude(ship)? > Some(600e3));
//! # Ok::<(), Error>(())
//! ```
//!
//! Read through a [`Chart`], and change things through [`Verbs`]. Units are SI, but for latitudes,
//! longitudes and headings, which are in degrees. Forward is -Z.

mod access;
mod chart;
mod conic;
mod error;
mod flight;
mod galaxy;
mod ground;
mod loading;
mod log;
mod on_foot;
mod places;
mod plugin;
mod surroundings;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use access::{InSpace, Verbs};
pub use chart::{Chart, Situation};
pub use conic::Conic;
pub use flight::{Apsis, Drive, Helm, Leg, Path, Ship};
pub use galaxy::{Atmosphere, Body, Catalog, Elements, Facts, Galaxy, Surface};
pub use ground::Structure;
pub use log::{Entry, Happening};
pub use on_foot::{Character, Gait};
pub use places::{ASTRONOMICAL_UNIT, Address, LIGHT_YEAR, Motion, Position, ReferenceFrame, Site};
pub use plugin::Space;
pub use surroundings::{Clock, Universe};

/// No game's code runs under these locks, and what they guard can always be made again.
fn lock<T>(guarded: &Mutex<T>) -> MutexGuard<'_, T> {
    guarded.lock().unwrap_or_else(PoisonError::into_inner)
}
