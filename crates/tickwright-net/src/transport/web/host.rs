//! The server's end of WebTransport.
//!
//! A background thread accepts QUIC connections, gives each a [`Peer`] number, and runs a task that puts its
//! datagrams into one channel, which the server drains. To encrypt and send a crowd's packets is more work than
//! to make them, so the connections share several threads.
//!
//! Strangers are bounded before they reach the server: in the handshakes that may be under way, in the
//! connections from one address, and in the datagrams of one connection that may wait in the channel.

use std::collections::BTreeMap;
use std::io;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use bytes::Bytes;
use socket2::Type;
use tickwright_core::Result;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use wtransport::endpoint::IncomingSession;
use wtransport::endpoint::endpoint_side::Server;
use wtransport::tls::rustls;
use wtransport::{Connection, Endpoint, ServerConfig};

use super::{Certificate, DATAGRAM_SIZE, JoinAddress, WAITING, quic_settings, send_unless_stale};
use crate::background::Background;
use crate::error::error;
use crate::subnet::Subnet;
use crate::transport::sockets;
use crate::{Peer, Transport, cores, limits};

/// The most QUIC connections.
const CONNECTIONS: usize = 4096;
/// Those of them that may be from one address, but for loopback. A LAN party fits.
const CONNECTIONS_PER_ADDRESS: usize = 256;
/// How long a connection has for its handshake, and then to get an answer from the server.
const PATIENCE: Duration = Duration::from_secs(10);
/// The most threads that the connections share. They have one socket, which bounds what more would gain.
const THREADS: usize = 8;

/// A server's end of WebTransport.
///
/// ```
/// # use tickwright_net::*;
/// let host = WebHost::listen("127.0.0.1:0".parse().unwrap(), Certificate::new()?)?;
/// let client = WebClient::connect(host.address())?;
/// # Ok::<(), tickwright_core::Error>(())
/// ```
pub struct WebHost {
    address: JoinAddress,
    sessions: BTreeMap<Peer, Arc<Session>>,
    arrivals: mpsc::Receiver<(Peer, Arrival)>,
    _thread: Background,
}

struct Session {
    connection: Connection,
    /// Its datagrams that are in the queue. Each connection has a share, so none crowds out another.
    waiting: AtomicUsize,
    is_answered: AtomicBool,
}

enum Arrival {
    Opened(Arc<Session>),
    Datagram(Bytes),
    Closed,
}

impl WebHost {
    /// Listens on a UDP address. With port 0 the system picks one. `[::]` is every interface, by
    /// IPv4 and, if the system has it, by IPv6.
    pub fn listen(address: SocketAddr, certificate: Certificate) -> Result<Self> {
        let failed = |cause| error!(Io, "cannot listen on {address}: {cause}");
        let pin = certificate.pin();
        let mut tls = certificate.into_tls()?;
        tls.alpn_protocols = vec![wtransport::tls::WEBTRANSPORT_ALPN.to_vec()];
        let (sender, arrivals) = mpsc::channel();
        let (bound, thread) =
            Background::start("webtransport", cores::count().min(THREADS), |stopped| {
                let endpoint = bind(address, &tls)?;
                Ok((endpoint.local_addr()?, async move {
                    tokio::select! { () = accept(&endpoint, sender) => {}, _ = stopped => {} }
                    endpoint.close(0u8.into(), b"");
                    _ = timeout(Duration::from_millis(200), endpoint.wait_idle()).await;
                }))
            })
            .map_err(failed)?;
        let address = JoinAddress { host: sockets::host_of(bound), port: bound.port(), pin };
        Ok(Self { address, sessions: BTreeMap::new(), arrivals, _thread: thread })
    }

    /// The address to give players. If it listens on every interface this has the loopback one:
    /// see [`JoinAddress::at_host`].
    pub fn address(&self) -> &JoinAddress {
        &self.address
    }
}

fn bind(address: SocketAddr, tls: &rustls::ServerConfig) -> io::Result<Endpoint<Server>> {
    sockets::bind(address, Type::DGRAM, &|socket| {
        let builder = ServerConfig::builder().with_bind_socket(socket.into());
        Endpoint::server(
            builder.with_custom_tls_and_transport(tls.clone(), quic_settings()).build(),
        )
    })
}

async fn accept(endpoint: &Endpoint<Server>, arrivals: mpsc::Sender<(Peer, Arrival)>) {
    let handshakes = Arc::new(Semaphore::new(limits::HANDSHAKES));
    let mut addresses = BTreeMap::<Subnet, Arc<Share>>::new();
    for peer in (1..).map(Peer) {
        let incoming = endpoint.accept().await;
        addresses.retain(|_, share| Arc::strong_count(share) > 1);
        let share = match Subnet::of(incoming.remote_address()) {
            Some(subnet) => addresses.entry(subnet).or_insert_with(Share::limited).clone(),
            None => Share::unlimited(),
        };
        let is_busy = handshakes.available_permits() < limits::HANDSHAKES / 2
            || share.handshakes.available_permits() < limits::HANDSHAKES_PER_ADDRESS / 2;
        // The map and this loop have one each, and so has each connection.
        let is_address_full = Arc::strong_count(&share) >= CONNECTIONS_PER_ADDRESS + 2;
        if is_address_full || endpoint.open_connections() >= CONNECTIONS {
            incoming.refuse();
            continue;
        }
        // The rest are kept for peers that have shown that they are at their address.
        if is_busy && !incoming.remote_address_validated() {
            incoming.retry();
            continue;
        }
        let permits =
            [&handshakes, &share.handshakes].map(|limit| limit.clone().try_acquire_owned());
        if permits.iter().any(|permit| permit.is_err()) {
            incoming.ignore();
            continue;
        }
        let arrivals = arrivals.clone();
        tokio::spawn(async move {
            let opened = timeout(PATIENCE, open(incoming)).await;
            drop(permits);
            let Ok(Some(session)) = opened else { return };
            _ = arrivals.send((peer, Arrival::Opened(session.clone())));
            relay(&session, |datagram| {
                _ = arrivals.send((peer, Arrival::Datagram(datagram)));
            })
            .await;
            _ = arrivals.send((peer, Arrival::Closed));
            drop(share);
        });
    }
}

/// What one address has of the server. Each of its connections holds it.
struct Share {
    handshakes: Arc<Semaphore>,
}

impl Share {
    fn limited() -> Arc<Self> {
        Arc::new(Self { handshakes: Semaphore::new(limits::HANDSHAKES_PER_ADDRESS).into() })
    }

    fn unlimited() -> Arc<Self> {
        Arc::new(Self { handshakes: Semaphore::new(limits::HANDSHAKES).into() })
    }
}

async fn open(incoming: IncomingSession) -> Option<Arc<Session>> {
    let connection = incoming.await.ok()?.accept().await.ok()?;
    Some(Arc::new(Session { connection, waiting: 0.into(), is_answered: false.into() }))
}

async fn relay(session: &Session, pass_on: impl Fn(Bytes)) {
    let receive = async {
        while let Ok(datagram) = session.connection.receive_datagram().await {
            if datagram.len() <= *limits::DATAGRAM_BYTES.end()
                && session.waiting.load(Relaxed) < WAITING
            {
                session.waiting.fetch_add(1, Relaxed);
                pass_on(datagram.payload());
            }
        }
    };
    let ignored = async {
        tokio::time::sleep(PATIENCE).await;
        if session.is_answered.load(Relaxed) {
            std::future::pending::<()>().await;
        }
    };
    tokio::select! { () = receive => {}, () = ignored => {} }
    session.connection.close(0u8.into(), b"");
}

impl Transport for WebHost {
    fn datagram_size(&self) -> usize {
        DATAGRAM_SIZE
    }

    fn send(&mut self, to: Peer, datagram: &[u8]) {
        if let Some(session) = self.sessions.get(&to) {
            session.is_answered.store(true, Relaxed);
            send_unless_stale(&session.connection, datagram);
        }
    }

    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        for (peer, arrival) in self.arrivals.try_iter() {
            match (arrival, self.sessions.get(&peer)) {
                (Arrival::Opened(session), _) => _ = self.sessions.insert(peer, session),
                (Arrival::Closed, _) => _ = self.sessions.remove(&peer),
                (Arrival::Datagram(datagram), Some(session)) => {
                    session.waiting.fetch_sub(1, Relaxed);
                    return Ok(Some((peer, datagram.to_vec())));
                }
                (Arrival::Datagram(_), None) => {}
            }
        }
        Ok(None)
    }

    fn address(&self, peer: Peer) -> Option<SocketAddr> {
        self.sessions.get(&peer).map(|session| session.connection.remote_address())
    }

    fn close(&mut self, peer: Peer) {
        if let Some(session) = self.sessions.remove(&peer) {
            session.connection.close(0u8.into(), b"");
        }
    }
}
