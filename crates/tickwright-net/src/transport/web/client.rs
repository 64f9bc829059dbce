//! A client's end.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak, mpsc};
use std::time::Duration;

use tickwright_core::Result;
use tokio::time::{sleep, timeout};
use wtransport::error::ConnectingError;
use wtransport::quinn::TransportConfig;
use wtransport::tls::Sha256Digest;
use wtransport::{ClientConfig, Connection, Endpoint};

use super::{DATAGRAM_SIZE, JoinAddress, WAITING, quic_settings};
use crate::background::Background;
use crate::error::error;
use crate::{Peer, Transport};

/// A client's end of WebTransport. It connects in the background, and again whenever the connection
/// is lost, so it can be made before its server is up.
pub struct WebClient {
    connection: Arc<Mutex<Option<Connection>>>,
    arrivals: mpsc::Receiver<Result<Vec<u8>>>,
    task: tokio::task::AbortHandle,
    thread: Arc<Shared>,
}

/// The thread of all the clients that there are.
struct Shared {
    runtime: tokio::runtime::Handle,
    _thread: Background,
}

impl Shared {
    fn get() -> std::io::Result<Arc<Self>> {
        static SHARED: OnceLock<Mutex<Weak<Shared>>> = OnceLock::new();
        let mut known =
            SHARED.get_or_init(Mutex::default).lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(shared) = known.upgrade() {
            return Ok(shared);
        }
        let (runtime, thread) = Background::start("webtransport", |stopped| {
            // The last datagrams, which say goodbye, are given a moment to leave.
            Ok((tokio::runtime::Handle::current(), async {
                _ = stopped.await;
                sleep(Duration::from_millis(30)).await;
            }))
        })?;
        Ok(Arc::new(Self { runtime, _thread: thread })).inspect(|new| *known = Arc::downgrade(new))
    }
}

impl WebClient {
    /// Starts connecting. A server that cannot prove itself is an error from then on.
    pub fn connect(address: &JoinAddress) -> Result<Self> {
        let shared =
            Shared::get().map_err(|cause| error!(Io, "cannot start the network: {cause}"))?;
        let ((sender, arrivals), connection) = (mpsc::sync_channel(4 * WAITING), Arc::default());
        let (address, place) = (address.clone(), Arc::clone(&connection));
        let task = shared.runtime.spawn(async move {
            if let Err(failure) = keep_connected(&address, &place, &sender).await {
                _ = sender.try_send(Err(failure));
            }
        });
        Ok(Self { connection, arrivals, task: task.abort_handle(), thread: shared })
    }

    fn with_connection(&self, work: impl FnOnce(&Connection)) {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner).as_ref().map(work);
    }
}

async fn keep_connected(
    address: &JoinAddress,
    place: &Mutex<Option<Connection>>,
    arrivals: &mpsc::SyncSender<Result<Vec<u8>>>,
) -> Result {
    const ATTEMPT: Duration = Duration::from_secs(4);
    let config = ClientConfig::builder().with_bind_default();
    let config = match address.pin {
        Some(pin) => config.with_server_certificate_hashes([Sha256Digest::new(pin)]),
        None => config.with_native_certs(),
    };
    let mut config = config.build();
    config.quic_config_mut().transport_config(Arc::<TransportConfig>::new(quic_settings()));
    let endpoint =
        Endpoint::client(config).map_err(|cause| error!(Io, "cannot open a socket: {cause}"))?;
    let mut has_connected = false;
    loop {
        match timeout(ATTEMPT, endpoint.connect(address.url())).await {
            Ok(Ok(connection)) => {
                has_connected = true;
                *place.lock().unwrap_or_else(PoisonError::into_inner) = Some(connection.clone());
                while let Ok(datagram) = connection.receive_datagram().await {
                    _ = arrivals.try_send(Ok(datagram.to_vec()));
                }
            }
            Ok(Err(cause)) => explain(address, &cause, has_connected)?,
            Err(_) => {}
        }
        sleep(Duration::from_millis(250)).await;
    }
}

/// The error, unless trying again may mend it.
fn explain(address: &JoinAddress, cause: &ConnectingError, has_connected: bool) -> Result {
    let (url, words) = (address.url(), cause.to_string());
    match cause {
        ConnectingError::ConnectionError(_) if words.contains("certificate") => {
            Err(match address.pin {
                Some(_) => error!(
                    Network,
                    "the certificate at {url} is not the one in the join address, or has run out; ask for the server's present address ({words})"
                ),
                None => error!(
                    Network,
                    "the certificate at {url} is not trusted; give the whole join address, with what follows `#` ({words})"
                ),
            })
        }
        ConnectingError::ConnectionError(_) => Ok(()),
        // The name was good, so it is the network that has gone.
        ConnectingError::DnsLookup(_) | ConnectingError::DnsNotFound if has_connected => Ok(()),
        _ => Err(error!(Network, "cannot connect to {url}: {words}")),
    }
}

impl Transport for WebClient {
    fn datagram_size(&self) -> usize {
        DATAGRAM_SIZE
    }

    fn send(&mut self, _: Peer, datagram: &[u8]) {
        self.with_connection(|connection| _ = connection.send_datagram(datagram));
    }

    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        Ok(self.arrivals.try_recv().ok().transpose()?.map(|datagram| (Peer::SERVER, datagram)))
    }

    fn close(&mut self, _: Peer) {
        self.with_connection(|connection| connection.close(0u8.into(), b""));
    }
}

impl Drop for WebClient {
    /// Closing at once would throw away the datagrams that have yet to leave.
    fn drop(&mut self) {
        let task = self.task.clone();
        self.thread.runtime.spawn(async move {
            sleep(Duration::from_millis(15)).await;
            task.abort();
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_does_not_resolve_is_an_error_only_if_it_never_has() {
        let address = "https://localhost:4433".parse().unwrap();
        let lookup = ConnectingError::DnsLookup(std::io::Error::other("no route"));
        for cause in [ConnectingError::DnsNotFound, lookup] {
            assert!(explain(&address, &cause, false).is_err());
            assert!(explain(&address, &cause, true).is_ok());
        }
    }
}
