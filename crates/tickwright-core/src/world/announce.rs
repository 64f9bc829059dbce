//! Events about what is not state.

use super::World;
use crate::events::Endpoint;
use crate::state::{Packed, State};

/// Announcing.
impl World {
    /// Tells the subscribers on the simulation's bus of something that is not state, such as a change in
    /// a [memo](Self::memo). They hear it at the next drain. Register its type as an event.
    ///
    /// The simulation's own handlers do not hear it, so it changes no tick. It is not recorded, sent to
    /// clients, or cancelled by a rewind.
    pub fn announce<E: State>(&self, event: E) {
        Endpoint::announce(&self.bus, || Packed::new(&event));
    }
}
