//! The hub: one small service by which the players of all of a studio's games find each other.
//!
//! It gives rooms their codes, lists the public ones, passes on what two players need to connect, relays for
//! those who cannot, and names a room's next host. It runs no game, and never has the keys of a match.
//!
//! All that it knows, the players know too. A hub that restarts is empty, and each player then tells it again
//! which room they are in. So it stores nothing, and a match that is not relayed does not notice.
//!
//! | File | Job |
//! |---|---|
//! | `protocol.rs` | what a player and the hub say to each other |
//! | `code.rs`, `address.rs` | a room's code, and the hub's address |
//! | `directory/` | the rooms, their elections, quick matching, and the limits for each address. It does no I/O |
//! | `relay.rs` | passing on the encrypted packets of two players. It does no I/O |
//! | `service/` | the sockets and the thread around those two |
//! | `simulated.rs` | a directory and its players' machines, on a virtual clock |
//! | `fuzzing.rs` | a directory and a relay that are given any bytes |
//!
//! The player's side is in `room/`.

#[cfg(feature = "hub")]
mod address;
mod code;
mod directory;
#[cfg(all(feature = "hub", not(target_family = "wasm"), any(test, feature = "fuzzing")))]
pub mod fuzzing;
pub mod protocol;
#[cfg(all(feature = "hub", not(target_family = "wasm")))]
mod relay;
#[cfg(all(feature = "hub", not(target_family = "wasm")))]
mod service;
mod simulated;
#[cfg(all(test, feature = "hub"))]
mod tests;

#[cfg(feature = "hub")]
pub use address::HubAddress;
pub use code::RoomCode;
pub use protocol::RoomListing;
#[cfg(all(feature = "hub", not(target_family = "wasm")))]
pub use service::{Hub, HubOptions, HubRemote, HubStats};
pub use simulated::{Machine, SimulatedHub};
