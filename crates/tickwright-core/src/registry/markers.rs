//! The component and the relation that every game has.

use crate::state::State;

/// Marks an entity that per-entity systems skip.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inanimate;

/// The built-in hierarchical relation.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(hierarchy)]
pub struct ChildOf;
