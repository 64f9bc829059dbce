//! A page's side of a room, on the browser's own WebSocket and `RTCPeerConnection`.
//!
//! The browser's objects cannot be sent to another thread, as a [`Network`](crate::room::network::Network) can.
//! So they stay in a task on the page's event loop, and their handlers queue the events.
//!
//! | File | Job |
//! |---|---|
//! | this one | Passing each request to what it is for |
//! | `hub_socket.rs` | The WebSocket to the hub |
//! | `connection.rs` | One connection to another player |
//! | `sdp.rs` | The text that the browser wants, to and from the fields that the hub passes on |

mod connection;
mod hub_socket;
mod sdp;

use std::collections::BTreeMap;
use std::time::Duration;

use futures_channel::mpsc::UnboundedReceiver;
use futures_util::StreamExt;
use gloo_timers::future::sleep;
use js_sys::{Function, Uint8Array};
use tickwright_core::Result;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::MessageEvent;

use self::connection::Connection;
use self::hub_socket::HubSocket;
use super::Events;
use crate::HubAddress;
use crate::room::network::{NetworkEvent, Request};

/// The last datagrams, which say goodbye, are given so long to leave.
const LINGER: Duration = Duration::from_millis(250);

/// What runs the task. Unlike a program's thread, it goes on without being kept.
pub struct EventLoop;

pub(super) fn start(
    address: HubAddress,
    requests: UnboundedReceiver<Request>,
    events: Events,
) -> Result<EventLoop> {
    let hub = HubSocket::open(&address, events.clone())?;
    spawn_local(dispatch(address, hub, requests, events));
    Ok(EventLoop)
}

async fn dispatch(
    address: HubAddress,
    hub: HubSocket,
    mut requests: UnboundedReceiver<Request>,
    events: Events,
) {
    let mut connections = BTreeMap::new();
    while let Some(request) = requests.next().await {
        match request {
            Request::TellHub(bytes) => hub.send(&bytes),
            Request::ReconnectHub => hub.reconnect(),
            Request::Open(id, dial) => match Connection::open(id, dial, &address, events.clone()) {
                Ok(connection) => _ = connections.insert(id, connection),
                Err(cause) => {
                    tracing::warn!("this browser cannot connect to another player: {cause:?}");
                    events.push(NetworkEvent::Closed(id));
                }
            },
            Request::Signal(id, signal) => {
                if let Some(connection) = connections.get_mut(&id) {
                    connection.signal(signal);
                }
            }
            Request::Send(id, datagram) => {
                if let Some(connection) = connections.get_mut(&id) {
                    connection.send(&datagram);
                }
            }
            Request::Close(id) => {
                let closing = connections.remove(&id);
                spawn_local(async move {
                    sleep(LINGER).await;
                    drop(closing);
                });
            }
        }
    }
    sleep(LINGER).await;
}

/// The browser can call it for as long as this is kept.
struct Handler(Closure<dyn FnMut(JsValue)>);

impl Handler {
    fn new(handle: impl FnMut(JsValue) + 'static) -> Self {
        Self(Closure::new(handle))
    }

    /// For the `message` event of a socket or a channel.
    fn of_bytes(mut handle: impl FnMut(Vec<u8>) + 'static) -> Self {
        Self::new(move |event| {
            handle(Uint8Array::new(&event.unchecked_into::<MessageEvent>().data()).to_vec());
        })
    }

    fn function(&self) -> Option<&Function> {
        Some(self.0.as_ref().unchecked_ref())
    }
}
