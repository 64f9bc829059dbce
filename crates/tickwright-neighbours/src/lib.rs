//! Finding entities by where they are, in two dimensions or three.
//!
//! [`Neighbours`] is derived data that follows a component, and is all that most games need. It is a
//! [`SpatialIndex`], which can also be filled by hand.
//!
//! Every answer is in an order that follows from what the index holds, and never from how it came to
//! hold it. So it is the same after a rewind, from a save and on another machine.
//!
//! ```
//! use tickwright_core::math::{DVec3, Transform};
//! use tickwright_core::*;
//! use tickwright_neighbours::Neighbours;
//!
//! #[derive(State, Clone)]
//! struct Company(u32);
//!
//! fn count_company(mut folk: Query<(&Transform, &mut Company)>, near: Derived<Neighbours>) {
//!     folk.par_each(|_, (own, company)| {
//!         company.0 = near.within(own.translation, 2.0).count() as u32 - 1;
//!     });
//! }
//!
//! let mut sim = Simulation::new("fair", TickRate::hz(60), Rules::new().system(count_company))?;
//! let first = sim.spawn((Transform::at(DVec3::ZERO), Company(0)))?;
//! sim.spawn((Transform::at(DVec3::X), Company(0)))?;
//! sim.run_ticks(1)?;
//! assert_eq!(sim.world().require::<Company>(first)?.0, 1);
//! # Ok::<(), Error>(())
//! ```

mod cells;
mod finds;
mod found;
mod index;
mod layer;
mod neighbours;
mod point;
mod probes;
mod search;
mod shortlist;
mod tree;

pub use found::Found;
pub use index::{Neighbour, SpatialIndex};
pub use neighbours::{Neighbours, Place, moved};
pub use point::Point;
pub use search::{Crossing, Search};
