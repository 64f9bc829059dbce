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
