//! A world as type-erased records, and writing records into a replica of it. State sync is built on this.
//!
//! It reaches into the store's columns, so it is no part of the API. Only `tickwright-net` uses it, as
//! `__replication`, and the two crates are released together.
//!
//! - `layout.rs` says what a record holds, and reads one out of a world.
//! - `record.rs` holds a record's bytes, and `parts.rs` gives their form.
//! - `rounding.rs` finds the floats in one that have a stated precision.
//! - `writes.rs` says which records a world has written to.
//! - `batch.rs` gathers the records that are written at one time.
//! - `write.rs` makes a replica's world what its records say.
//! - `sightings.rs` keeps what only came into view, or left it, from the replica's monitors.

mod batch;
mod layout;
mod parts;
mod record;
mod rounding;
mod sightings;
mod write;
mod writes;

pub use batch::Batch;
pub use layout::{Header, Key, Layout, PageKind, Secrecy};
pub use parts::{HEADER_BYTES, ORIGIN_BYTES, Part, Parts, put_part};
pub use record::Record;
pub use rounding::{RoundedFloat, precisions_of};
pub use write::{Replica, Written};
pub use writes::Writes;

pub use crate::matching::EarlierReports;
pub use crate::state::Precisions;
use crate::{Entity, Simulation, World};

/// Has each entity shown to `watcher` just before it is despawned, so that a server can judge who could
/// see an entity that is gone by the end of the tick. A world has one watcher, on which hiding depends.
///
/// `watcher` runs inside ticks, so a panic in it fails the tick. It may be given a handle that finds nothing.
pub fn watch_despawns(
    simulation: &mut Simulation,
    watcher: impl Fn(&World, Entity) + Send + Sync + 'static,
) {
    simulation.world.despawn_watcher = Some(Box::new(watcher));
}
