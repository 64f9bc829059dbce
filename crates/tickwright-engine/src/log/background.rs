//! Calling the back end on a thread of its own, so that a slow disk or a full pipe holds up nobody who logs.
//!
//! Entries wait in a bounded queue. Those that find it full are counted, and the log says how many.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

use tickwright_core::{Error, ErrorKind, Result};

use super::{Backend, Level, Record, backend, set_backend};

const MOST_WAITING: usize = 8192;

/// See [`in_background`].
#[must_use = "the log goes back to how it was when this is dropped"]
pub struct Background {
    backend: Backend,
    /// `None` in the queue ends the thread.
    queue: SyncSender<Option<Record>>,
    thread: Option<JoinHandle<()>>,
}

/// Has the present back end called on a thread of its own, as a dedicated server needs. With 8,192 entries
/// waiting, more are counted and dropped. Dropping the result waits for the rest to be written.
///
/// ```
/// use tickwright_engine::log::{self, Level, Logger};
///
/// let _background = log::in_background()?;
/// Logger::new("match").log(Level::Info, "this does not wait for the console");
/// # Ok::<(), tickwright_core::Error>(())
/// ```
///
/// # Errors
/// A browser has no threads.
pub fn in_background() -> Result<Background> {
    let (background, enqueue) = Background::start(backend())?;
    set_backend(enqueue);
    Ok(background)
}

impl Background {
    /// Also gives the back end that puts entries in its queue.
    fn start(backend: Backend) -> Result<(Self, impl Fn(&Record) + Send + Sync + 'static)> {
        let (queue, waiting) = sync_channel(MOST_WAITING);
        let dropped = Arc::new(AtomicU64::new(0));
        let work = {
            let backend = backend.clone();
            let dropped = dropped.clone();
            move || write_all(&waiting, &backend, &dropped)
        };
        let thread =
            std::thread::Builder::new().name("log".into()).spawn(work).map_err(|cause| {
                Error::new(
                    ErrorKind::Io,
                    format_args!("cannot start a thread for the log: {cause}"),
                )
            })?;
        let background = Self { backend, queue: queue.clone(), thread: Some(thread) };
        let enqueue = move |record: &Record| {
            if queue.try_send(Some(record.clone())).is_err() {
                dropped.fetch_add(1, Relaxed);
            }
        };
        Ok((background, enqueue))
    }
}

fn write_all(waiting: &Receiver<Option<Record>>, backend: &Backend, dropped: &AtomicU64) {
    while let Ok(Some(record)) = waiting.recv() {
        backend(&record);
        let count = dropped.swap(0, Relaxed);
        if count > 0 {
            let message = format!("{count} later entries were dropped, since the log was behind");
            backend(&Record { level: Level::Warn, category: "log".into(), message, ..record });
        }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let backend = self.backend.clone();
        set_backend(move |record| backend(record));
        _ = self.queue.send(None);
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_back_end_that_is_stuck_holds_nobody_up_and_every_entry_is_written_or_counted() -> Result {
        let written = Arc::new(Mutex::new(Vec::new()));
        let backend = {
            let written = written.clone();
            Arc::new(move |record: &Record| written.lock().unwrap().push(record.message.clone()))
        };
        let (background, enqueue) = Background::start(backend)?;
        let stuck = written.lock().unwrap();
        for _ in 0..MOST_WAITING + 100 {
            let (category, message) = ("test".into(), "1".into());
            enqueue(&Record { time: Duration::ZERO, level: Level::Info, category, message });
        }
        drop(stuck);
        drop(background);

        let written = written.lock().unwrap();
        let count_in = |line: &String| line.split(' ').next().unwrap().parse::<usize>().unwrap();
        assert_eq!(written.iter().map(count_in).sum::<usize>(), MOST_WAITING + 100);
        assert!(written.len() <= MOST_WAITING + 2);
        Ok(())
    }
}
