//! What a server and a client say to each other. `docs/protocol.md` gives the outline.

pub mod delta;
mod message;
mod note;
pub mod wire;

pub use message::{Absence, Begin, Confirmed, EventsHeard, Hello, Order, ToClient, ToServer};
pub use note::{Inputs, Note, Stamp};

/// Goes up whenever any bytes of the protocol change their meaning.
pub const VERSION: u32 = 2;
