//! Colliders that report what they touch.
//!
//! The lists are state, and events are their changes. So a solver that is built anew, as a predicting
//! client's is for every update, does not announce old contacts again.

use tickwright_core::{Entity, State};

/// Has the entity's collider report [`ContactBegan`](crate::ContactBegan) and
/// [`ContactEnded`](crate::ContactEnded).
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub struct Contacts {
    pub(crate) touching: Vec<Entity>,
}

impl Contacts {
    /// The colliders that it touches, in spawn order.
    pub fn touching(&self) -> &[Entity] {
        &self.touching
    }
}

/// Makes the entity's collider a region that stops nothing and weighs nothing, and that reports
/// [`TriggerBegan`](crate::TriggerBegan) and [`TriggerEnded`](crate::TriggerEnded).
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub struct Sensor {
    pub(crate) inside: Vec<Entity>,
}

impl Sensor {
    /// The colliders that overlap it, in spawn order.
    pub fn inside(&self) -> &[Entity] {
        &self.inside
    }
}
