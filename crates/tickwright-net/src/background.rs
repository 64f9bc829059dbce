//! A thread that does asynchronous I/O, so that nothing else has to.
//!
//! The server and the client are plain synchronous code, but QUIC and the metrics page need Tokio. Each of
//! those starts a [`Background`]: a thread with a runtime of its own, which it talks to through channels.
//! So a game needs no runtime, and one that has its own is not disturbed.

use std::io;
use std::thread::JoinHandle;

use tokio::runtime::Builder;
use tokio::sync::oneshot;

/// Dropping it stops the thread, and waits for that.
pub struct Background(Option<(oneshot::Sender<()>, JoinHandle<()>)>);

impl Background {
    /// `prepare` runs here and now, and gives a value and the thread's work. That has to end soon
    /// after the receiver does. With a `thread_count` above one, the tasks that it spawns share so many.
    pub fn start<T, F: Future<Output = ()> + Send + 'static>(
        name: &str,
        thread_count: usize,
        prepare: impl FnOnce(oneshot::Receiver<()>) -> io::Result<(T, F)>,
    ) -> io::Result<(T, Self)> {
        let mut builder = if thread_count > 1 {
            Builder::new_multi_thread()
        } else {
            Builder::new_current_thread()
        };
        let runtime =
            builder.worker_threads(thread_count).thread_name(name).enable_all().build()?;
        let (stop, stopped) = oneshot::channel();
        let inside = runtime.enter();
        let (value, work) = prepare(stopped)?;
        drop(inside);
        let thread =
            std::thread::Builder::new().name(name.into()).spawn(move || runtime.block_on(work))?;
        Ok((value, Self(Some((stop, thread)))))
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

/// The one thread of all of a process's connections to servers and to hubs.
#[cfg(feature = "quic")]
pub struct SharedThread {
    pub runtime: tokio::runtime::Handle,
    _thread: Background,
}

#[cfg(feature = "quic")]
impl SharedThread {
    /// It runs for as long as anyone holds it.
    pub fn get() -> tickwright_core::Result<std::sync::Arc<Self>> {
        use std::sync::{Arc, Mutex, PoisonError, Weak};

        static SHARED: Mutex<Weak<SharedThread>> = Mutex::new(Weak::new());
        let mut known = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(shared) = known.upgrade() {
            return Ok(shared);
        }
        let started = Background::start("network", 1, |stopped| {
            // The last datagrams, which say goodbye, are given a moment to leave.
            Ok((tokio::runtime::Handle::current(), async {
                _ = stopped.await;
                tokio::time::sleep(std::time::Duration::from_millis(30)).await;
            }))
        });
        let (runtime, thread) = started
            .map_err(|cause| crate::error::error!(Io, "cannot start the network: {cause}"))?;
        let shared = Arc::new(Self { runtime, _thread: thread });
        *known = Arc::downgrade(&shared);
        Ok(shared)
    }
}
