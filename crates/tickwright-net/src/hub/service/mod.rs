//! A running hub: the directory and the relay, with their sockets, on one thread.
//!
//! It has one port. UDP there is the relay's. A TCP connection is told by its first byte: TLS or HTTP for the
//! WebSocket of a player or a server, and anything else for the relay.
//!
//! | File | Job |
//! |---|---|
//! | this one | The options, starting, and the statistics |
//! | `exchange.rs` | What the tasks share: the directory, the relay, and the way to each socket |
//! | `tasks.rs` | The task of each socket |

#![expect(clippy::disallowed_types, reason = "a hub runs no tick")]

mod exchange;
mod tasks;

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use sha2::{Digest, Sha256};
use socket2::Type;
use tickwright_core::Result;
use tokio::net::{TcpListener, UdpSocket};
use tokio_rustls::TlsAcceptor;

use self::exchange::SharedExchange;
use self::tasks::Encryption;
use super::directory::{Directory, Settings, limits};
use super::relay::{self, Relay};
use crate::background::Background;
use crate::error::error;
use crate::transport::sockets;
use crate::{Certificate, HubAddress, JoinAddress, Secrets};

/// How to run a [`Hub`].
///
/// ```
/// # use tickwright_net::*;
/// let hub = HubOptions::new().listen("127.0.0.1:0".parse().unwrap())?;
/// let way_there = HubConnection::to(hub.address())?;
/// # Ok::<(), tickwright_core::Error>(())
/// ```
#[must_use]
pub struct HubOptions {
    certificate: Option<Certificate>,
    host: Option<String>,
    rooms_per_address: u32,
    relay_bytes_per_second: u32,
    server_secret: Option<[u8; 32]>,
}

/// The service by which players find each other. It has a thread of its own, and stops when it is dropped.
/// `tickwright hub` runs one.
pub struct Hub {
    address: HubAddress,
    remote: HubRemote,
    _thread: Background,
}

/// A look at a [`Hub`] from any thread. Clones are the same.
#[derive(Clone)]
pub struct HubRemote(SharedExchange);

/// How a hub is doing. The totals are since it started.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct HubStats {
    /// How many rooms there are.
    pub rooms: u64,
    /// How many players and servers are connected.
    pub connections: u64,
    /// How many of those are servers.
    pub servers: u64,
    /// How many pairs of players the relay is ready to carry, whether or not they need it.
    pub routes: u64,
    /// The packets that it has relayed.
    pub relayed_packets: u64,
    /// Their bytes.
    pub relayed_bytes: u64,
    /// The bytes that it has dropped, since their address was over its limit.
    pub dropped_bytes: u64,
    /// How many requests it has refused.
    pub refusals: u64,
    /// How many times a room has changed its host.
    pub migrations: u64,
}

impl Default for HubOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl HubOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self {
            certificate: None,
            host: None,
            rooms_per_address: limits::DEFAULT_ROOMS_PER_ADDRESS,
            relay_bytes_per_second: relay::DEFAULT_BYTES_PER_SECOND,
            server_secret: None,
        }
    }

    /// What it proves itself with. The default is a new one of its own, or on loopback none.
    pub fn certificate(self, certificate: Certificate) -> Self {
        Self { certificate: Some(certificate), ..self }
    }

    /// The name or IP address that players reach it by, if that is not the one that it listens on.
    pub fn host(self, host: impl Into<String>) -> Self {
        Self { host: Some(host.into()), ..self }
    }

    /// How many rooms one address may have. The default is 16. Its connections and messages are limited in
    /// proportion.
    pub fn rooms_per_address(self, rooms: u32) -> Self {
        Self { rooms_per_address: rooms, ..self }
    }

    /// How many bytes the relay carries from one address in a second. The default is 1,000,000.
    pub fn relay_rate(self, bytes_per_second: u32) -> Self {
        Self { relay_bytes_per_second: bytes_per_second, ..self }
    }

    /// Lets [servers](crate::ServerListing) that have this secret register. With none, only those on the hub's
    /// own machine can.
    pub fn server_secret(self, secret: &[u8]) -> Self {
        Self { server_secret: Some(Sha256::digest(secret).into()), ..self }
    }

    /// Starts it, on this port for both TCP and UDP. With port 0 the system picks one.
    pub fn listen(mut self, at: SocketAddr) -> Result<Hub> {
        if self.rooms_per_address == 0 || self.relay_bytes_per_second < 1000 {
            return Err(error!(
                Argument,
                "an address has to be allowed a room, and 1,000 bytes in a second"
            ));
        }
        let is_private = at.ip().is_loopback() && self.host.is_none();
        if self.certificate.is_none() && !is_private {
            self.certificate = Some(Certificate::new()?);
        }
        let pin = self.certificate.as_ref().and_then(Certificate::pin);
        let tls = self.certificate.map(Certificate::into_tls).transpose()?;
        let encryption = Encryption {
            is_required: tls.is_some() && pin.is_none(),
            tls: tls.map(|tls| TlsAcceptor::from(Arc::new(tls))),
        };

        let failed = |cause| error!(Io, "cannot listen on {at}: {cause}");
        let (listener, udp) = bind(at).map_err(failed)?;
        let bound = listener.local_addr().map_err(failed)?;
        let mut place = JoinAddress { host: sockets::host_of(bound), port: bound.port(), pin };
        if let Some(host) = &self.host {
            place = place.at_host(host)?;
        }
        // A name that is not known yet leaves browsers to look it up for themselves.
        let relay_ips = place
            .authority()
            .to_socket_addrs()
            .into_iter()
            .flatten()
            .map(|own| own.ip())
            .take(4)
            .collect();
        let address = HubAddress { place, is_encrypted: encryption.tls.is_some() };

        let settings = Settings {
            rooms_per_address: self.rooms_per_address,
            server_secret: self.server_secret,
            relay_ips,
        };
        let directory = Directory::new(settings, Secrets::from_entropy()?);
        let relay = Relay::new(self.relay_bytes_per_second);
        let started = Background::start("hub", 1, |stopped| {
            let listener = TcpListener::from_std(listener)?;
            let udp = Arc::new(UdpSocket::from_std(udp)?);
            let exchange = SharedExchange::new(directory, relay, Arc::downgrade(&udp));
            let work = tasks::serve(exchange.clone(), listener, udp, encryption);
            Ok((exchange, async move {
                tokio::select! { () = work => {}, _ = stopped => {} }
            }))
        });
        let (exchange, thread) = started.map_err(failed)?;
        Ok(Hub { address, remote: HubRemote(exchange), _thread: thread })
    }
}

/// One port for both.
fn bind(at: SocketAddr) -> io::Result<(std::net::TcpListener, std::net::UdpSocket)> {
    const BACKLOG: i32 = 4096;
    // A port that the system has picked for TCP may be in use for UDP.
    let mut tries_left = if at.port() == 0 { 20 } else { 1 };
    loop {
        let listener: std::net::TcpListener = sockets::bind(at, Type::STREAM, &|socket| {
            socket.listen(BACKLOG)?;
            socket.set_nonblocking(true).map(|()| socket.into())
        })?;
        let udp = sockets::bind(listener.local_addr()?, Type::DGRAM, &|socket| {
            socket.set_nonblocking(true).map(|()| socket.into())
        });
        tries_left -= 1;
        if udp.is_ok() || tries_left == 0 {
            return Ok((listener, udp?));
        }
    }
}

impl Hub {
    /// The address to give to games.
    pub fn address(&self) -> &HubAddress {
        &self.address
    }

    /// A look at it for other threads.
    pub fn remote(&self) -> HubRemote {
        self.remote.clone()
    }
}

impl HubRemote {
    /// How the hub is doing.
    pub fn stats(&self) -> HubStats {
        self.0.lock().stats()
    }
}

#[cfg(feature = "metrics")]
impl crate::Monitored for HubRemote {
    fn metrics(&self) -> String {
        let stats = self.stats();
        let mut page = crate::metrics::Page::default();
        page.gauge("hub_rooms", "Rooms.", stats.rooms);
        page.gauge("hub_connections", "Players and servers that are connected.", stats.connections);
        page.gauge("hub_servers", "Servers that have registered.", stats.servers);
        page.gauge("hub_routes", "Pairs of players that the relay is ready for.", stats.routes);
        page.counter("hub_relayed_packets_total", "Packets relayed.", stats.relayed_packets);
        page.counter("hub_relayed_bytes_total", "Bytes relayed.", stats.relayed_bytes);
        page.counter(
            "hub_dropped_bytes_total",
            "Bytes over an address's limit.",
            stats.dropped_bytes,
        );
        page.counter("hub_refusals_total", "Requests refused.", stats.refusals);
        page.counter("hub_migrations_total", "Changes of host.", stats.migrations);
        page.into_text()
    }

    fn problem(&self) -> Option<&'static str> {
        None
    }

    fn progress(&self) -> u64 {
        self.0.lock().timer_runs
    }
}
