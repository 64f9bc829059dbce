//! A program's side of a room: tasks on the process's network thread.
//!
//! | File | Job |
//! |---|---|
//! | this one | Passing each request to the task that it is for |
//! | `hub_socket.rs` | The WebSocket to the hub |
//! | `sockets.rs` | One connection's sockets, and finding their addresses outside the NAT |
//! | `connection.rs` | One connection's ICE and DTLS. It does no I/O |
//! | `data_channel.rs` | The SCTP that a browser needs on top of those |

#![expect(clippy::disallowed_types, reason = "the clock times handshakes, outside any tick")]

mod connection;
mod data_channel;
mod hub_socket;
mod sockets;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_channel::mpsc::UnboundedReceiver;
use futures_util::StreamExt;
use tickwright_core::Result;
use tokio::net::TcpStream;
use tokio::sync::{mpsc, watch};
use tokio_util::codec::{Framed, LengthDelimitedCodec};

use self::hub_socket::HubRequest;
use self::sockets::ConnectionRequest;
use super::Events;
use crate::HubAddress;
use crate::background::SharedThread;
use crate::room::network::Request;

/// No packet of ICE or DTLS is longer.
const PACKET_BYTES: usize = 1500;

pub(super) fn start(
    address: HubAddress,
    requests: UnboundedReceiver<Request>,
    events: Events,
) -> Result<Arc<SharedThread>> {
    let thread = SharedThread::get()?;
    thread.runtime.spawn(dispatch(address, requests, events));
    Ok(thread)
}

/// Each task ends when its channel is dropped, having done what was in that.
async fn dispatch(address: HubAddress, mut requests: UnboundedReceiver<Request>, events: Events) {
    let (to_hub, hub_requests) = mpsc::unbounded_channel();
    let (found_at, hub_addresses) = watch::channel(Vec::new());
    tokio::spawn(hub_socket::keep_connected(address, hub_requests, found_at, events.clone()));

    let mut connections = BTreeMap::new();
    while let Some(request) = requests.next().await {
        let (id, request) = match request {
            Request::TellHub(bytes) => {
                _ = to_hub.send(HubRequest::Send(bytes));
                continue;
            }
            Request::ReconnectHub => {
                _ = to_hub.send(HubRequest::Reconnect);
                continue;
            }
            Request::Open(id, dial) => {
                let (sender, receiver) = mpsc::unbounded_channel();
                connections.retain(|_, open: &mut mpsc::UnboundedSender<_>| !open.is_closed());
                connections.insert(id, sender);
                let relays = hub_addresses.borrow().clone();
                tokio::spawn(sockets::run(id, dial, relays, receiver, events.clone()));
                continue;
            }
            Request::Close(id) => {
                connections.remove(&id);
                continue;
            }
            Request::Signal(id, signal) => (id, ConnectionRequest::Signal(signal)),
            Request::Send(id, datagram) => (id, ConnectionRequest::Send(datagram)),
        };
        if let Some(connection) = connections.get(&id) {
            _ = connection.send(request);
        }
    }
}

/// Packets over TCP, each after its length, as RFC 4571 has it.
pub fn framed(stream: TcpStream) -> Framed<TcpStream, LengthDelimitedCodec> {
    LengthDelimitedCodec::builder()
        .length_field_type::<u16>()
        .max_frame_length(PACKET_BYTES)
        .new_framed(stream)
}
