//! The network of Tickwright: an authoritative [`Server`], and [`Client`]s that predict. Games use
//! it as `tickwright::net`.
//!
//! The rules that run alone run here unchanged. Neither side reads a clock or does I/O of its own:
//! each is given elapsed time, and datagrams through a [`Transport`].
//!
//! ```
//! # use tickwright_core::*;
//! use tickwright_net::{Joining, Server, in_process};
//!
//! #[derive(State, Clone)]
//! struct Coins(u32);
//!
//! fn pay_in(payments: Commands<Coins>, mut bank: ResMut<Coins>) {
//!     bank.0 += payments.iter().map(|(_, coins)| coins.0).sum::<u32>();
//! }
//!
//! let rules = Rules::new().resource(Coins(0)).system(pay_in);
//! let (host, guest) = in_process();
//! let mut server = Server::new(rules.clone(), host)?;
//! let (mut client, mut sim) = Joining::new(rules).connect(guest)?;
//! for tick in 0..40 {
//!     if tick == 10 {
//!         sim.send(client.seats()[0], Coins(5))?;
//!     }
//!     client.advance(&mut sim, 0.05)?;
//!     server.step()?;
//! }
//! assert_eq!(sim.world().resource::<Coins>()?.0, 5);
//! # Ok::<(), Error>(())
//! ```

// The map of the crate, from the bottom up. Each folder's `mod.rs` says how it works and which file does
// what, and `docs/protocol.md` gives the outline.
//
// transport/    Carries datagrams: in the process, on a simulated network, or over WebTransport.
// link/         Makes reliable and unreliable messages of them: acknowledgements, resending, congestion.
// protocol/     What the two sides say in those messages, and its encoding.
// sharing/      What a game's rules say of who sees what, and of what is predicted.
// replication/  State sync's updates: interest management, baselines, and the bandwidth budget.
// server/       The server: its half of the handshake, the roster, running ticks, and sending them.
// client/       The client: its half of the handshake, clock sync, prediction, reconciliation, interpolation.
// host.rs       A server and the hosting player's client, as one driver.
// room/         The same with a room code, in which the host can change: the player's side of a hub.
// hub/          The service that gives out the codes, introduces players and relays for them.
//
// The other files are small parts that several of those use: why a connection ended (`farewell.rs`), what a
// match waits for (`waiting.rs`), who is in it (`lobby.rs`, `text.rs`), a server's threads (`workers.rs`), the
// metrics page (`metrics.rs`), and the bounds on what a peer can cost
// (`limits.rs`, `rate_limit.rs`, `subnet.rs`).

#[cfg(all(any(feature = "quic", feature = "metrics"), not(target_family = "wasm")))]
mod background;
mod client;
#[cfg(not(target_family = "wasm"))]
mod cores;
mod error;
mod farewell;
mod host;
mod hub;
mod limits;
mod link;
mod lobby;
#[cfg(all(feature = "metrics", not(target_family = "wasm")))]
mod metrics;
mod overload;
mod protocol;
mod rate_limit;
mod replication;
mod room;
mod server;
mod sharing;
mod subnet;
mod text;
mod transport;
mod waiting;
mod workers;

pub use client::{Client, ClientStats, DesyncReport, InputDelay, Joining, News, PlayerKey, Ticket};
pub use farewell::{Farewell, Reason};
pub use host::Host;
#[cfg(feature = "hub")]
pub use hub::HubAddress;
#[cfg(all(feature = "fuzzing", not(target_family = "wasm")))]
#[doc(hidden)]
pub use hub::fuzzing::run_hub_script;
#[cfg(all(feature = "hub", not(target_family = "wasm")))]
pub use hub::{Hub, HubOptions, HubRemote, HubStats};
pub use hub::{Machine, RoomCode, RoomListing, SimulatedHub};
pub use lobby::{ChatLine, Lobby, LobbyPlayer, PlayerId};
#[cfg(all(feature = "metrics", not(target_family = "wasm")))]
pub use metrics::{MetricsPage, Monitored};
pub use room::{Found, HubConnection, Matchmaker, Path, Room, RoomOptions, ServerListing};
pub use server::{Applicant, Hosting, Mode, Remote, Server, ServerStats, Tokens};
#[cfg(not(target_family = "wasm"))]
pub use server::{Matches, MatchesRemote, MatchesStats, NewMatch};
pub use sharing::{Codec, Lags, Moment, Ownership, Secrets, Sharing, Trail};
#[cfg(feature = "quic")]
pub use transport::WebClient;
#[cfg(all(feature = "quic", not(target_family = "wasm")))]
pub use transport::{Certificate, WebHost};
pub use transport::{Conditions, JoinAddress, Peer, Port, SimulatedNetwork, Transport, in_process};
pub use waiting::Waiting;
