//! The task of each of a hub's sockets. Anyone may be at the other end, so every wait has a limit.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_tungstenite::accept_async_with_config;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::exchange::{SharedExchange, Stream};
use crate::hub::directory::SocketId;
use crate::hub::protocol::TO_HUB_BYTES;
use crate::hub::relay::Address;
use crate::transport::webrtc::framed;

/// For each step of a handshake, and for a message to be taken.
const PATIENCE: Duration = Duration::from_secs(10);
const TIMERS_EVERY: Duration = Duration::from_millis(100);
/// The first byte of a TLS handshake.
const TLS: u8 = 22;

#[derive(Clone)]
pub struct Encryption {
    pub tls: Option<TlsAcceptor>,
    /// It is not if the certificate is the hub's own, which a browser's WebSocket cannot be made to trust.
    pub is_required: bool,
}

pub async fn serve(
    exchange: SharedExchange,
    listener: TcpListener,
    udp: Arc<UdpSocket>,
    encryption: Encryption,
) {
    tokio::spawn(relay_udp(exchange.clone(), udp));
    tokio::spawn(run_timers(exchange.clone()));
    loop {
        let Ok((tcp, address)) = listener.accept().await else {
            // As when the process has as many files open as it may.
            sleep(TIMERS_EVERY).await;
            continue;
        };
        if let Some(stream) = exchange.admit(address.ip()) {
            tokio::spawn(serve_tcp(stream, tcp, encryption.clone()));
        }
    }
}

async fn run_timers(exchange: SharedExchange) {
    loop {
        sleep(TIMERS_EVERY).await;
        exchange.lock().run_timers();
    }
}

async fn relay_udp(exchange: SharedExchange, udp: Arc<UdpSocket>) {
    let mut buffer = [0; 1500];
    loop {
        // On Windows, a packet that went to a closed port comes back as an error here.
        if let Ok((length, from)) = udp.recv_from(&mut buffer).await {
            exchange.lock().relay(Address::Udp(from), &buffer[..length]);
        }
    }
}

/// Each kind of work is boxed, so that a task has the size of its own.
async fn serve_tcp(stream: Stream, tcp: TcpStream, encryption: Encryption) -> Option<()> {
    tcp.set_nodelay(true).ok()?;
    let mut first = [0];
    timeout(PATIENCE, tcp.peek(&mut first)).await.ok()?.ok()?;
    match first {
        [TLS] => {
            let encrypted =
                timeout(PATIENCE, Box::pin(encryption.tls?.accept(tcp))).await.ok()?.ok()?;
            Box::pin(serve_player(stream, Box::new(encrypted))).await
        }
        [b'G'] if encryption.is_required => None,
        [b'G'] => Box::pin(serve_player(stream, tcp)).await,
        _ => Box::pin(serve_leg(stream, tcp)).await,
    }
}

async fn serve_player(stream: Stream, io: impl AsyncRead + AsyncWrite + Unpin) -> Option<()> {
    // A message that is a little too long is still read, so that its sender can be told so.
    let most_bytes = Some(4 * TO_HUB_BYTES);
    let config = WebSocketConfig::default()
        .read_buffer_size(512)
        .write_buffer_size(0)
        .max_message_size(most_bytes)
        .max_frame_size(most_bytes);
    let mut socket =
        timeout(PATIENCE, accept_async_with_config(io, Some(config))).await.ok()?.ok()?;
    let id = SocketId(stream.number);
    let mut outgoing = stream.exchange.lock().add_player(&stream);
    loop {
        tokio::select! {
            biased;
            message = outgoing.recv() => {
                let Some(message) = message else { break };
                timeout(PATIENCE, socket.send(message)).await.ok()?.ok()?;
            }
            message = socket.next() => {
                let message = message?.ok()?;
                stream.exchange.lock().with_directory(|directory| match message {
                    Message::Pong(_) => directory.pong(id),
                    Message::Close(_) => directory.hang_up(id),
                    // A ping has been answered already, and counts as a message that does nothing.
                    Message::Ping(_) => directory.charge(id),
                    message => directory.receive(id, &message.into_data()),
                });
            }
        }
    }
    // A socket that is dropped with bytes unread is reset, and the refusal would be lost with it.
    let close = async {
        _ = socket.close(None).await;
        while let Some(Ok(_)) = socket.next().await {}
    };
    timeout(Duration::from_secs(1), close).await.ok()
}

/// It is kept for as long as it is a leg of some route, or may be about to become one.
async fn serve_leg(stream: Stream, tcp: TcpStream) -> Option<()> {
    let address = Address::Tcp(stream.number);
    let mut outgoing = stream.exchange.lock().add_tcp_leg(&stream);
    let (mut writer, mut reader) = framed(tcp).split::<Bytes>();
    let write = async {
        while let Some(packet) = outgoing.recv().await {
            writer.send(packet.into()).await.ok()?;
        }
        None
    };
    let read = async {
        while let Some(Ok(packet)) = reader.next().await {
            stream.exchange.lock().relay(address, &packet);
        }
    };
    let outlive_route = async {
        sleep(PATIENCE).await;
        while stream.exchange.lock().is_leg(address) {
            sleep(PATIENCE).await;
        }
    };
    tokio::select! { written = write => written, () = read => None, () = outlive_route => None }
}
