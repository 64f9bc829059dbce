//! A page's WebSocket to the hub, which is opened again whenever it is lost.
//!
//! A WebSocket cannot be given a pin. So a hub that made its own certificate is reached without encryption, which
//! the browser allows only to a page that came without any itself, or to its own machine.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use gloo_timers::future::sleep;
use tickwright_core::Result;
use wasm_bindgen_futures::spawn_local;
use web_sys::{BinaryType, WebSocket};

use super::{Events, Handler};
use crate::HubAddress;
use crate::error::error;
use crate::room::network::NetworkEvent;
use crate::transport::webrtc::retry_delay;

pub struct HubSocket(Rc<Shared>);

struct Shared {
    url: String,
    events: Events,
    attempt: RefCell<Option<Attempt>>,
    failures: Cell<u32>,
}

struct Attempt {
    socket: WebSocket,
    _handlers: [Handler; 3],
}

impl HubSocket {
    pub fn open(address: &HubAddress, events: Events) -> Result<Self> {
        let scheme = if address.is_encrypted && address.place.pin.is_none() { "wss" } else { "ws" };
        let url = format!("{scheme}://{}/", address.place.authority());
        let shared =
            Rc::new(Shared { url, events, attempt: RefCell::default(), failures: Cell::new(0) });
        shared.connect()?;
        Ok(Self(shared))
    }

    pub fn send(&self, bytes: &[u8]) {
        if let Some(Attempt { socket, .. }) = &*self.0.attempt.borrow()
            && socket.ready_state() == WebSocket::OPEN
        {
            _ = socket.send_with_u8_array(bytes);
        }
    }

    pub fn reconnect(&self) {
        self.0.events.push(NetworkEvent::HubLost("it has stopped answering".into()));
        _ = self.0.connect();
    }
}

impl Shared {
    fn connect(self: &Rc<Self>) -> Result {
        let socket = WebSocket::new(&self.url).map_err(|_| {
            error!(
                Network,
                "this page may not connect to {}: the hub needs a certificate that browsers trust",
                self.url
            )
        })?;
        socket.set_binary_type(BinaryType::Arraybuffer);

        let own = Rc::downgrade(self);
        let opened = Handler::new(move |_| {
            let Some(own) = own.upgrade() else { return };
            own.failures.set(0);
            own.events.push(NetworkEvent::HubConnected);
        });
        let events = self.events.clone();
        let received = Handler::of_bytes(move |bytes| events.push(NetworkEvent::FromHub(bytes)));
        let own = Rc::downgrade(self);
        let closed = Handler::new(move |_| spawn_local(retry(own.clone())));
        socket.set_onopen(opened.function());
        socket.set_onmessage(received.function());
        socket.set_onclose(closed.function());
        self.attempt.replace(Some(Attempt { socket, _handlers: [opened, received, closed] }));
        Ok(())
    }
}

async fn retry(shared: Weak<Shared>) {
    let Some(own) = shared.upgrade() else { return };
    own.events.push(NetworkEvent::HubLost("the browser gives no cause".into()));
    own.failures.set(own.failures.get() + 1);
    let delay = retry_delay(own.failures.get());
    drop(own);
    sleep(delay).await;
    if let Some(own) = shared.upgrade() {
        _ = own.connect();
    }
}

impl Drop for Attempt {
    fn drop(&mut self) {
        self.socket.set_onopen(None);
        self.socket.set_onmessage(None);
        self.socket.set_onclose(None);
        _ = self.socket.close();
    }
}
