//! A program's WebSocket to the hub, which is opened again whenever it is lost.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::net::{TcpStream, lookup_host};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{WebSocketStream, client_async_with_config};
use tokio_util::either::Either;
use wtransport::tls::client::{ServerHashVerification, build_default_tls_config};
use wtransport::tls::{Sha256Digest, build_native_cert_store, rustls};

use super::Events;
use crate::HubAddress;
use crate::hub::protocol::FROM_HUB_BYTES;
use crate::room::network::NetworkEvent;
use crate::transport::pin;
use crate::transport::webrtc::retry_delay;

/// For each of the hub's IP addresses, and for a message to be taken.
const PATIENCE: Duration = Duration::from_secs(3);

type Socket = WebSocketStream<Either<TcpStream, TlsStream<TcpStream>>>;

pub enum HubRequest {
    Send(Vec<u8>),
    Reconnect,
}

/// The requests have ended.
struct Dropped;

/// `found_at` is given the address that answered, and one of the other family if the hub has that too.
pub async fn keep_connected(
    address: HubAddress,
    mut requests: mpsc::UnboundedReceiver<HubRequest>,
    found_at: watch::Sender<Vec<SocketAddr>>,
    events: Events,
) {
    let mut failures = 0;
    loop {
        let attempt = async {
            if failures > 0 {
                sleep(retry_delay(failures)).await;
            }
            connect(&address).await
        };
        let discard = async { while requests.recv().await.is_some() {} };
        let outcome = tokio::select! { outcome = attempt => outcome, () = discard => return };
        failures += 1;
        let lost = match outcome {
            Ok((socket, addresses)) => {
                found_at.send_replace(addresses);
                events.push(NetworkEvent::HubConnected);
                failures = 1;
                match carry(socket, &mut requests, &events).await {
                    Ok(cause) => NetworkEvent::HubLost(cause),
                    Err(Dropped) => return,
                }
            }
            Err(cause) => explain(&address, &cause),
        };
        events.push(lost);
    }
}

fn explain(address: &HubAddress, cause: &io::Error) -> NetworkEvent {
    let tls_error = cause.get_ref().and_then(|inner| inner.downcast_ref());
    if !matches!(tls_error, Some(rustls::Error::InvalidCertificate(_))) {
        return NetworkEvent::HubLost(cause.to_string());
    }
    NetworkEvent::HubUntrusted(match address.place.pin {
        Some(_) => "it is not the one in the address; ask for its present address".into(),
        None => format!("{cause}; give its whole address, with what follows `#`"),
    })
}

async fn connect(address: &HubAddress) -> io::Result<(Socket, Vec<SocketAddr>)> {
    let candidates: Vec<_> = lookup_host(address.place.authority()).await?.collect();
    let mut last_failure = io::Error::from(io::ErrorKind::NotFound);
    for &candidate in &candidates {
        let attempt = timeout(PATIENCE, open(address, candidate)).await;
        match attempt.unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into())) {
            Ok(socket) => {
                let other_family =
                    candidates.iter().find(|other| other.is_ipv4() != candidate.is_ipv4());
                return Ok((
                    socket,
                    [candidate].into_iter().chain(other_family.copied()).collect(),
                ));
            }
            Err(failure) => last_failure = failure,
        }
    }
    Err(last_failure)
}

async fn open(address: &HubAddress, at: SocketAddr) -> io::Result<Socket> {
    let tcp = TcpStream::connect(at).await?;
    tcp.set_nodelay(true)?;
    let stream = if address.is_encrypted {
        let name = address.host().to_owned().try_into().map_err(io::Error::other)?;
        Either::Right(TlsConnector::from(Arc::new(tls_for(address))).connect(name, tcp).await?)
    } else {
        Either::Left(tcp)
    };
    let config = WebSocketConfig::default()
        .read_buffer_size(4096)
        .max_message_size(Some(FROM_HUB_BYTES))
        .max_frame_size(Some(FROM_HUB_BYTES));
    let url = format!("ws://{}/", address.place.authority());
    let opened = client_async_with_config(url, stream, Some(config)).await;
    Ok(opened.map_err(io::Error::other)?.0)
}

fn tls_for(address: &HubAddress) -> rustls::ClientConfig {
    let mut tls = match &address.place.pin {
        Some(pinned) => {
            let digests = pin::digests(pinned, pin::this_week()).into_iter().map(Sha256Digest::new);
            let verifier = Arc::new(ServerHashVerification::new(digests));
            build_default_tls_config(Arc::new(rustls::RootCertStore::empty()), Some(verifier))
        }
        None => build_default_tls_config(Arc::new(build_native_cert_store()), None),
    };
    tls.alpn_protocols.clear();
    tls
}

/// Passes messages both ways, and gives why that has stopped. The library answers pings as it reads.
async fn carry(
    mut socket: Socket,
    requests: &mut mpsc::UnboundedReceiver<HubRequest>,
    events: &Events,
) -> Result<String, Dropped> {
    loop {
        tokio::select! {
            request = requests.recv() => match request.ok_or(Dropped)? {
                HubRequest::Send(bytes) => {
                    if !matches!(timeout(PATIENCE, socket.send(Message::binary(bytes))).await, Ok(Ok(()))) {
                        return Ok("a message could not be sent".into());
                    }
                }
                HubRequest::Reconnect => return Ok("it has stopped answering".into()),
            },
            message = socket.next() => match message {
                Some(Ok(Message::Binary(bytes))) => events.push(NetworkEvent::FromHub(bytes.into())),
                Some(Ok(_)) => {}
                Some(Err(cause)) => return Ok(cause.to_string()),
                None => return Ok("the connection was closed".into()),
            },
        }
    }
}
