//! What a server and a client say to each other over a link. `docs/protocol.md` gives the outline.
//!
//! What must not be lost goes as a reliable message: admission, commands, events, and in input sync the
//! ticks. What is soon out of date, or is sent again anyway, goes as an unreliable one: the server's time,
//! inputs, and the updates of state sync.
//!
//! An *epoch* lasts until the server changes level or is rewound, when every client loads the state again.
//! Messages carry its number, so that one which is late for an epoch is never taken for the next.
//!
//! | File | Job |
//! |---|---|
//! | `reliable.rs` | the reliable messages of each side, and their compression |
//! | `unreliable.rs` | the unreliable messages |
//! | `numbered_command.rs` | a command on its way to the server, and finding the entities that it names |
//! | `input_batch.rs` | the inputs of several ticks |
//! | `confirmed_tick.rs` | a tick as the server ran it, for input sync |
//! | `succession.rs` | what a guest has to know to take over from its host |
//! | `destination.rs` | which of a server's many matches a client wants |
//! | `delta.rs` | delta compression, which inputs, ticks and updates use |
//! | `wire.rs` | variable-length numbers, and reading bytes that cannot be trusted |

mod confirmed_tick;
pub mod delta;
mod destination;
mod input_batch;
mod numbered_command;
mod reliable;
pub mod succession;
mod unreliable;
pub mod wire;

pub use confirmed_tick::ConfirmedTick;
pub use destination::{Destination, NoMatch};
pub use input_batch::InputBatch;
pub use numbered_command::NumberedCommand;
pub use reliable::{Absence, EpochStart, EventsHeard, Hello, ToClient, ToServer};
pub use unreliable::{ServerTime, Unreliable};

/// Goes up whenever any bytes of the protocol change their meaning.
pub const VERSION: u32 = 4;
