//! A client's end of WebTransport, in a browser.
//!
//! The browser's own WebTransport does the QUIC, and is asynchronous. So a task on the page's event loop owns
//! the session: it connects, passes datagrams both ways, and connects again when the session is lost, at the
//! pace that `backoff.rs` sets. The [`WebClient`] only talks to that task, through two bounded channels.

use std::cell::Cell;
use std::pin::pin;
use std::sync::mpsc;
use std::time::Duration;

use futures_channel::mpsc::{Receiver, Sender, channel};
use futures_util::future::{Either, select};
use futures_util::{FutureExt, StreamExt};
use gloo_timers::future::sleep;
use js_sys::{Array, Object, Promise, Reflect, Uint8Array};
use tickwright_core::Result;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::{DATAGRAM_SIZE, JoinAddress, WAITING, backoff, pin};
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
    #[wasm_bindgen(method)]
    fn read(this: &StreamEnd) -> Promise;
    #[wasm_bindgen(method)]
    fn write(this: &StreamEnd, datagram: &Uint8Array) -> Promise;
}

thread_local! {
    /// The page's handshakes that the browser still holds against it. See [`backoff`].
    static RECENT_FAILURES: Cell<u32> = const { Cell::new(0) };
}

/// A client's end of WebTransport. It connects in the background, and again whenever the connection
/// is lost, so it can be made before its server is up.
pub struct WebClient {
    /// The browser's objects cannot be sent to another thread, as a transport can, so they stay in a
    /// task that ends when this is dropped.
    requests: Sender<Request>,
    arrivals: mpsc::Receiver<Vec<u8>>,
}

enum Request {
    Send(Vec<u8>),
    Reconnect,
}

impl WebClient {
    /// Starts connecting. A browser does not say why that fails, so it goes on trying even where the
    /// server is not the one in the address.
    pub fn connect(address: &JoinAddress) -> Result<Self> {
        let first = open(address)?;
        let (requests, taken) = channel(WAITING);
        let (incoming, arrivals) = mpsc::sync_channel(4 * WAITING);
        spawn_local(Task { address: address.clone(), requests: taken, incoming }.run(first));
        Ok(Self { requests, arrivals })
    }
}

fn open(address: &JoinAddress) -> Result<WebTransport> {
    let options = Object::new();
    if let Some(pinned) = &address.pin {
        let hashes = Array::new();
        for digest in pin::digests(pinned, pin::this_week()) {
            let hash = Object::new();
            set(&hash, "algorithm", "sha-256");
            set(&hash, "value", Uint8Array::from(&digest[..]));
            hashes.push(&hash);
        }
        set(&options, "serverCertificateHashes", hashes);
    }
    let session = WebTransport::new(&address.url(), &options).map_err(|cause| {
        let cause = String::from(cause.message());
        error!(Network, "this browser cannot join: it needs WebTransport, on a page from HTTPS or this machine ({cause})")
    })?;
    forget(session.closed());
    Ok(session)
}

/// The task's client has been dropped.
struct Dropped;

struct Task {
    address: JoinAddress,
    requests: Receiver<Request>,
    incoming: mpsc::SyncSender<Vec<u8>>,
}

impl Task {
    async fn run(mut self, mut session: WebTransport) {
        loop {
            let outcome = self.use_session(&session).await;
            _ = session.close();
            match outcome.ok().and_then(|()| open(&self.address).ok()) {
                Some(next) => session = next,
                None => return,
            }
        }
    }

    /// It returns when it is time for another.
    async fn use_session(&mut self, session: &WebTransport) -> Result<(), Dropped> {
        let interval = sleep(backoff::interval(RECENT_FAILURES.get() + 1));
        // The browser ends a handshake that gets no answer. To give up sooner would be to give up
        // on one that it is only holding back.
        if self.wait_for(JsFuture::from(session.ready())).await?.is_err() {
            tracing::info!("{} gave no connection", self.address.url());
            count_failure();
            return self.wait_for(interval).await;
        }
        let outcome = self.carry(session).await;
        // The last datagrams, which say goodbye, are given a moment to leave.
        sleep(Duration::from_millis(250)).await;
        outcome
    }

    /// What is sent meanwhile is dropped, since it would be stale.
    async fn wait_for<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Dropped> {
        let discard = async { while self.requests.next().await.is_some() {} };
        match select(pin!(discard), pin!(work)).await {
            Either::Left(_) => Err(Dropped),
            Either::Right((outcome, _)) => Ok(outcome),
        }
    }

    /// Passes datagrams both ways until the connection is lost.
    async fn carry(&mut self, session: &WebTransport) -> Result<(), Dropped> {
        let datagrams = session.datagrams();
        // A frame sends and receives many at once, and by default few can wait, and not for long.
        // The limits have two names, of which a browser knows either.
        for direction in ["incoming", "outgoing"] {
            set(&datagrams, &format!("{direction}HighWaterMark"), WAITING as u32);
            set(&datagrams, &format!("{direction}MaxBufferedDatagrams"), WAITING as u32);
        }
        set(&datagrams, "outgoingMaxAge", 1000);
        let reader = datagrams.readable().reader();
        let writer = datagrams.writable().unwrap_or_else(|| datagrams.create_writable()).writer();
        let receive = async {
            while let Ok(read) = JsFuture::from(reader.read()).await
                && let Ok(datagram) = Reflect::get(&read, &"value".into())
                && let Ok(datagram) = datagram.dyn_into::<Uint8Array>()
            {
                _ = self.incoming.try_send(datagram.to_vec());
            }
            Ok(())
        };
        let send = async {
            while let Request::Send(datagram) = self.requests.next().await.ok_or(Dropped)? {
                // A write is done as soon as the browser has room for it. The writer's `desiredSize`
                // is no guide to that: in Chromium it is 0 after every write.
                _ = JsFuture::from(writer.write(&Uint8Array::from(&datagram[..]))).await;
            }
            Ok(())
        };
        select(pin!(receive), pin!(send)).await.factor_first().0
    }
}

fn count_failure() {
    RECENT_FAILURES.set(RECENT_FAILURES.get() + 1);
    spawn_local(sleep(backoff::MEMORY).map(|()| RECENT_FAILURES.set(RECENT_FAILURES.get() - 1)));
}

fn set(object: &JsValue, key: &str, value: impl Into<JsValue>) {
    _ = Reflect::set(object, &key.into(), &value.into());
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
        _ = self.requests.try_send(Request::Send(datagram.into()));
    }

    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        Ok(self.arrivals.try_recv().ok().map(|datagram| (Peer::SERVER, datagram)))
    }

    fn close(&mut self, _: Peer) {
        _ = self.requests.try_send(Request::Reconnect);
    }
}
