//! A native client's end of WebTransport.
//!
//! Each [`WebClient`] has a task on a thread that all of the process's clients share. The task looks the host
//! up, connects, and puts the datagrams that come into a channel. When the connection is lost it starts again,
//! unless the failure is one that trying again cannot mend, such as the wrong certificate. Datagrams that are
//! sent while there is no connection are dropped.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use tickwright_core::Result;
use tokio::net::lookup_host;
use tokio::time::sleep;
use wtransport::Connection;

use super::happy_eyeballs::{Failure, race};
use super::{DATAGRAM_SIZE, JoinAddress, WAITING, send_unless_stale};
use crate::background::SharedThread;
use crate::error::error;
use crate::{Peer, Transport};

/// A client's end of WebTransport. It connects in the background, and again whenever the connection
/// is lost, so it can be made before its server is up.
pub struct WebClient {
    connection: Arc<Mutex<Option<Connection>>>,
    arrivals: mpsc::Receiver<Result<Vec<u8>>>,
    task: tokio::task::AbortHandle,
    thread: Arc<SharedThread>,
}

impl WebClient {
    /// Starts connecting. A server that cannot prove itself is an error from then on.
    pub fn connect(address: &JoinAddress) -> Result<Self> {
        let shared = SharedThread::get()?;
        let (sender, arrivals) = mpsc::sync_channel(4 * WAITING);
        let connection = Arc::default();
        let address = address.clone();
        let place = Arc::clone(&connection);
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
    let mut last_reached = None;
    loop {
        if let Some(connection) = connect(address, last_reached).await? {
            last_reached = Some(connection.remote_address());
            *place.lock().unwrap_or_else(PoisonError::into_inner) = Some(connection.clone());
            while let Ok(datagram) = connection.receive_datagram().await {
                _ = arrivals.try_send(Ok(datagram.to_vec()));
            }
        }
        sleep(Duration::from_millis(250)).await;
    }
}

/// Tries each of the host's addresses once. There is no error if trying again may mend it.
async fn connect(
    address: &JoinAddress,
    last_reached: Option<SocketAddr>,
) -> Result<Option<Connection>> {
    let candidates: Vec<_> = match lookup_host(address.authority()).await {
        Ok(found) => found.collect(),
        Err(cause) => return explain_lookup(address, &cause, last_reached).map(|()| None),
    };
    match race(address, &candidates).await {
        Ok(connection) => Ok(Some(connection)),
        Err(failures) => explain(address, &failures, last_reached).map(|()| None),
    }
}

fn explain_lookup(
    address: &JoinAddress,
    cause: &std::io::Error,
    last_reached: Option<SocketAddr>,
) -> Result {
    // The name was good, so it is the network that has gone.
    if last_reached.is_some() {
        return Ok(());
    }
    Err(error!(Network, "cannot connect to {}: {cause}", address.url()))
}

/// The error, unless trying again may mend it.
fn explain(
    address: &JoinAddress,
    failures: &[(SocketAddr, Failure)],
    last_reached: Option<SocketAddr>,
) -> Result {
    let url = address.url();
    let has_no_socket = failures.iter().all(|(_, why)| matches!(why, Failure::NoSocket(_)));
    // Once it is known where the server is, what is at the host's other addresses is of no account.
    let telling = failures.iter().filter(|(at, _)| last_reached.is_none_or(|known| known == *at));
    for (_, failure) in telling {
        return Err(match failure {
            Failure::Certificate(words) if address.pin.is_some() => {
                tracing::debug!("{url}: {words}");
                error!(
                    Network,
                    "the server at {url} is not the one in the join address; ask for its present address"
                )
            }
            Failure::Certificate(words) => error!(
                Network,
                "the certificate at {url} is not trusted; give the whole join address, with what follows `#` ({words})"
            ),
            Failure::Other(words) => error!(Network, "cannot connect to {url}: {words}"),
            Failure::NoSocket(cause) if has_no_socket => {
                error!(Io, "cannot open a socket for {url}: {cause}")
            }
            Failure::NoSocket(_) | Failure::NoAnswer => continue,
        });
    }
    Ok(())
}

impl Transport for WebClient {
    fn datagram_size(&self) -> usize {
        DATAGRAM_SIZE
    }

    fn send(&mut self, _: Peer, datagram: &[u8]) {
        self.with_connection(|connection| send_unless_stale(connection, datagram));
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
        let cause = std::io::Error::other("no route");
        assert!(explain_lookup(&address, &cause, None).is_err());
        assert!(explain_lookup(&address, &cause, Some(([127, 0, 0, 1], 4433).into())).is_ok());
    }

    #[test]
    fn a_system_without_ipv6_is_an_error_only_for_a_host_that_has_nothing_else() {
        let address = "https://localhost:4433".parse().unwrap();
        let no_socket = Failure::NoSocket(std::io::ErrorKind::Unsupported.into());
        let failures = [
            ("[::1]:4433".parse().unwrap(), no_socket),
            ("127.0.0.1:4433".parse().unwrap(), Failure::NoAnswer),
        ];
        assert!(explain(&address, &failures, None).is_ok());
        assert!(explain(&address, &failures[..1], None).is_err());
    }
}
