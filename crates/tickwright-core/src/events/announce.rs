//! Events about what is not state.

use super::Queued;
use super::bus::lock;
use super::notice::{Audience, Notice, Source};
use crate::state::Packed;
use crate::{Origin, State, World};

/// Announcing.
impl World {
    /// Tells the subscribers on the simulation's bus of something that is not state, such as a change in
    /// a [memo](Self::memo). They hear it at the next drain. Register its type as an event.
    ///
    /// The simulation's own handlers do not hear it, so it changes no tick. It is not recorded, sent to
    /// clients, or cancelled by a rewind.
    pub fn announce<E: State>(&self, event: E) {
        let hub = lock(&self.bus.0);
        let is_heard = hub.outer.is_some() || hub.has_subscribers();
        let Some(member) = hub.owner.clone().filter(|_| is_heard) else { return };
        drop(hub);
        let event = Queued {
            payload: Packed::new(&event),
            sender: None,
            target: None,
            origin: Origin(0),
            is_foreign: false,
        };
        let notice = Notice { event, audience: Audience::All, source: Source::Simulation(member) };
        lock(&self.bus.carrier().0).queue.push_back(notice);
    }
}
