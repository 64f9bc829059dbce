//! Events, and the bus that carries them between a simulation and the code around it.
//!
//! Inside a tick, events are state: `world/events.rs` queues them and delivers them to the rules'
//! handlers. Once the tick is sealed they go to the simulation's [`EventLog`], which decides what
//! subscribers have yet to hear, and from there through its [`Endpoint`] to the [`Bus`].

mod bus;
mod endpoint;
mod event;
mod event_log;
mod notice;

pub use bus::{Bus, Subscription};
pub(crate) use endpoint::{Endpoint, EventTypes};
pub use event::{Event, PackedEvent};
pub use event_log::Confirm;
pub(crate) use event_log::EventLog;
pub use notice::{AnyEvent, Audience, Prediction};

/// How many times one drain goes back for the events that were emitted during it.
pub(crate) const MAX_PASSES: usize = 64;
