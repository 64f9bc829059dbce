//! The simulation, through its public API.

mod behaviours;
mod blending;
mod bus;
mod classes;
mod construction;
mod events;
mod failure;
mod fingerprint;
mod fixture;
mod hash;
mod history;
mod journal;
mod math;
mod order;
mod phases;
mod players;
mod random;
mod rollback;
mod skipping;
mod snapshots;
mod time;
mod traps;
