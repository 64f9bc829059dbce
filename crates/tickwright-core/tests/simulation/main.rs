//! The simulation, through its public API.

mod behaviours;
mod blending;
mod bus;
mod check;
mod classes;
mod construction;
mod diff;
mod events;
mod failure;
mod fingerprint;
mod fixture;
mod hash;
mod history;
mod journal;
mod math;
mod migrations;
mod order;
mod phases;
mod players;
mod random;
mod rollback;
mod skipping;
mod snapshots;
mod time;
mod timeline;
mod traps;
