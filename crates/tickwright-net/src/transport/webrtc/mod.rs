//! The real [`Network`] of a room: a WebSocket to the hub, and WebRTC between players.
//!
//! WebRTC is what a browser has, so a page needs no code for it, and can host. ICE finds a path through the NATs,
//! and DTLS encrypts from one player to the other, whose certificate is known by the digest that the hub passed
//! on. The hub's address is one more candidate on each side, by UDP and by TCP, with the lowest priority. So ICE
//! takes the relay only while it has nothing better, and moves off it when it has.
//!
//! Either kind of machine does the work on a task of its own, which the frame talks to through two queues.
//!
//! | File | Job |
//! |---|---|
//! | `native/` | in a program, on the libraries that str0m is made of |
//! | `browser/` | in a page, on the browser's own |

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod native;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_channel::mpsc::{UnboundedSender, unbounded};
#[cfg(not(target_family = "wasm"))]
pub use native::framed;
use tickwright_core::Result;

#[cfg(target_family = "wasm")]
use self::browser as platform;
#[cfg(not(target_family = "wasm"))]
use self::native as platform;
use crate::HubAddress;
use crate::room::network::{Network, NetworkEvent, Request};

/// The most bytes of one connection's datagrams that SCTP is left to hold. Stale ones are better dropped.
const SEND_BUFFER_BYTES: usize = 128 << 10;

pub fn start(address: &HubAddress) -> Result<Box<dyn Network>> {
    let (requests, taken) = unbounded();
    let events = Events::default();
    let thread = platform::start(address.clone(), taken, events.clone())?;
    Ok(Box::new(Queues { requests, events, _thread: thread }))
}

/// The task ends when the requests do, having done them all.
struct Queues<Thread> {
    requests: UnboundedSender<Request>,
    events: Events,
    _thread: Thread,
}

impl<Thread: Send> Network for Queues<Thread> {
    fn request(&mut self, request: Request) {
        _ = self.requests.unbounded_send(request);
    }

    fn poll(&mut self) -> Option<NetworkEvent> {
        self.events.lock().pop_front()
    }
}

#[derive(Clone, Default)]
struct Events(Arc<Mutex<VecDeque<NetworkEvent>>>);

impl Events {
    /// While no frame comes to take them, datagrams are dropped past the first of these, and all else past the second.
    const MOST_FOR_DATAGRAMS: usize = 8192;
    const MOST: usize = 16384;

    fn push(&self, event: NetworkEvent) {
        let is_datagram = matches!(event, NetworkEvent::Datagram(..));
        let mut queue = self.lock();
        if queue.len() < if is_datagram { Self::MOST_FOR_DATAGRAMS } else { Self::MOST } {
            queue.push_back(event);
        }
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<NetworkEvent>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The wait before another try at the hub. It is short for as long as a restart takes, since a hub that is back
/// gives a host only seconds to show itself.
fn retry_delay(failures: u32) -> Duration {
    Duration::from_millis(if failures < 60 { 500 } else { 2000 })
}
