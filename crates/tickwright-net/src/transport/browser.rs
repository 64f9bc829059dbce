//! A client's end of WebTransport, in a browser.

use std::sync::mpsc;

use futures_channel::mpsc::{Receiver, Sender, channel};
use futures_util::future::{Either, select};
use futures_util::{FutureExt, StreamExt};
use gloo_timers::future::TimeoutFuture;
use js_sys::{Array, Object, Promise, Reflect, Uint8Array};
use tickwright_core::Result;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::{DATAGRAM_SIZE, JoinAddress, WAITING};
use crate::error::error;
use crate::{Peer, Transport};

// `web-sys` has these only behind a flag that every game would have to give its compiler.
#[wasm_bindgen]
extern "C" {
    type WebTransport;
    #[wasm_bindgen(constructor, catch)]
    fn new(url: &str, options: &Object) -> Result<WebTransport, js_sys::Error>;
    #[wasm_bindgen(method, getter)]
    fn ready(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    fn closed(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    fn datagrams(this: &WebTransport) -> Datagrams;
    #[wasm_bindgen(method, catch)]
    fn close(this: &WebTransport) -> Result<(), JsValue>;

    type Datagrams;
    #[wasm_bindgen(method, getter)]
    fn readable(this: &Datagrams) -> Stream;
    #[wasm_bindgen(method, getter)]
    fn writable(this: &Datagrams) -> Option<Stream>;
    #[wasm_bindgen(method, js_name = createWritable)]
    fn create_writable(this: &Datagrams) -> Stream;

    type Stream;
    #[wasm_bindgen(method, js_name = getReader)]
    fn reader(this: &Stream) -> StreamEnd;
    #[wasm_bindgen(method, js_name = getWriter)]
    fn writer(this: &Stream) -> StreamEnd;

    type StreamEnd;
    #[wasm_bindgen(method, getter = desiredSize)]
    fn room(this: &StreamEnd) -> Option<f64>;
    #[wasm_bindgen(method)]
    fn read(this: &StreamEnd) -> Promise;
    #[wasm_bindgen(method)]
    fn write(this: &StreamEnd, datagram: &Uint8Array) -> Promise;
}

/// A client's end of WebTransport. It connects in the background, and again whenever the connection
/// is lost, so it can be made before its server is up.
pub struct WebClient {
    /// `None` asks for a new connection. The browser's objects cannot be sent to another thread, as a
    /// transport can, so they stay in a task that ends when this is dropped.
    departures: Sender<Option<Vec<u8>>>,
    arrivals: mpsc::Receiver<Vec<u8>>,
}

impl WebClient {
    /// Starts connecting. A browser does not say why that fails, so a wrong certificate only warns.
    pub fn connect(address: &JoinAddress) -> Result<Self> {
        let first = open(address)?;
        let ((departures, mut outgoing), (incoming, arrivals)) =
            (channel(WAITING), mpsc::sync_channel(4 * WAITING));
        let address = address.clone();
        spawn_local(async move {
            let (mut session, mut has_warned) = (Some(first), false);
            while let Some(own) = session {
                let ending = carry(&own, &mut outgoing, &incoming).await;
                // The last datagrams, which say goodbye, are given a moment to leave.
                TimeoutFuture::new(250).await;
                _ = own.close();
                if ending == Ending::NoAnswer && !std::mem::replace(&mut has_warned, true) {
                    let url = address.url();
                    tracing::warn!(
                        "{url} does not answer, or its certificate is not the one in the join address"
                    );
                }
                session = (ending != Ending::Dropped).then(|| open(&address).ok()).flatten();
            }
        });
        Ok(Self { departures, arrivals })
    }
}

fn open(address: &JoinAddress) -> Result<WebTransport> {
    let object = |fields: &[(&str, JsValue)]| {
        let object = Object::new();
        fields.iter().for_each(|(key, value)| _ = Reflect::set(&object, &(*key).into(), value));
        object
    };
    let hashes = address.pin.map(|pin| {
        let hash = object(&[
            ("algorithm", "sha-256".into()),
            ("value", Uint8Array::from(&pin[..]).into()),
        ]);
        ("serverCertificateHashes", Array::of1(&hash).into())
    });
    WebTransport::new(&address.url(), &object(hashes.as_slice())).map_err(|cause| {
        let cause = String::from(cause.message());
        error!(Network, "this browser cannot join: it needs WebTransport, on a page from HTTPS or this machine ({cause})")
    })
}

#[derive(PartialEq)]
enum Ending {
    NoAnswer,
    Lost,
    Dropped,
}

async fn carry(
    session: &WebTransport,
    outgoing: &mut Receiver<Option<Vec<u8>>>,
    incoming: &mpsc::SyncSender<Vec<u8>>,
) -> Ending {
    const ATTEMPT_MILLISECONDS: u32 = 4000;
    forget(session.closed());
    let ready = select(JsFuture::from(session.ready()), TimeoutFuture::new(ATTEMPT_MILLISECONDS));
    let is_ready = matches!(ready.await, Either::Left((Ok(_), _)));
    // What was sent meanwhile is stale.
    while let Some(departure) = outgoing.next().now_or_never() {
        if departure.is_none() {
            return Ending::Dropped;
        }
    }
    if !is_ready {
        return Ending::NoAnswer;
    }
    let datagrams = session.datagrams();
    // A frame sends and receives many at once, and by default few can wait.
    for queue in ["incomingHighWaterMark", "outgoingHighWaterMark"] {
        _ = Reflect::set(&datagrams, &queue.into(), &(WAITING as u32).into());
    }
    let reader = datagrams.readable().reader();
    let writer = datagrams.writable().unwrap_or_else(|| datagrams.create_writable()).writer();
    let receive = async {
        while let Ok(read) = JsFuture::from(reader.read()).await
            && let Ok(datagram) = Reflect::get(&read, &"value".into())
            && let Ok(datagram) = datagram.dyn_into::<Uint8Array>()
        {
            _ = incoming.try_send(datagram.to_vec());
        }
        Ending::Lost
    };
    let send = async {
        loop {
            match outgoing.next().await {
                Some(Some(_)) if writer.room().is_some_and(|room| room <= 0.0) => {}
                Some(Some(datagram)) => forget(writer.write(&Uint8Array::from(&datagram[..]))),
                Some(None) => return Ending::Lost,
                None => return Ending::Dropped,
            }
        }
    };
    select(std::pin::pin!(receive), std::pin::pin!(send)).await.factor_first().0
}

/// A promise that fails with nothing waiting for it is an error in the page.
fn forget(promise: Promise) {
    spawn_local(JsFuture::from(promise).map(drop));
}

impl Transport for WebClient {
    fn datagram_size(&self) -> usize {
        DATAGRAM_SIZE
    }

    fn send(&mut self, _: Peer, datagram: &[u8]) {
        _ = self.departures.try_send(Some(datagram.into()));
    }

    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        Ok(self.arrivals.try_recv().ok().map(|datagram| (Peer::SERVER, datagram)))
    }

    fn close(&mut self, _: Peer) {
        _ = self.departures.try_send(None);
    }
}
