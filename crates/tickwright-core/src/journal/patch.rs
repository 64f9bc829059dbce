//! Edits between ticks, as data. `world/edits.rs` finds them and makes them again.

use crate::state::State;

#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tickwright::Patch")]
pub struct Patch {
    /// The entity counter before the edits, and how many numbers they used.
    pub counter: u64,
    pub spawned: u64,
    /// In order of key.
    pub columns: Vec<ColumnPatch>,
}

#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tickwright::ColumnPatch")]
pub struct ColumnPatch {
    pub key: u128,
    pub removed: Vec<u64>,
    pub set: Vec<u64>,
    /// A value for each of `set`, end to end.
    pub values: Vec<u8>,
}
