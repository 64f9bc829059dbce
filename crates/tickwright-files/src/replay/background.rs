//! Writing a replay on a thread of its own, so that no tick waits for the disk.
//!
//! Jobs wait in a queue, which cannot hold the ticks back and so has to be bounded in another way. A keyframe
//! is a whole world, and all but a segment's first only make seeking quicker. So those are left out while the
//! disk is behind. If the rest still outgrows its bounds the recording stops, with an error, and what is
//! queued makes a replay that plays up to there.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use tickwright_core::{Error, Result, catch_panic};

use super::sink::Sink;
use super::writer::{Job, Writer};
use crate::error::{cannot, error};

/// With so many keyframes waiting the disk is behind.
const KEYFRAMES_WHEN_BEHIND: usize = 4;
/// The most that can wait.
const MOST_KEYFRAMES: usize = 16;
const MOST_BYTES: usize = 64 << 20;

/// Dropping it waits for all that is queued to be written.
pub struct BackgroundWriter {
    /// The thread ends when this has gone.
    jobs: Option<Sender<Job>>,
    thread: Option<JoinHandle<()>>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    progress: Mutex<Progress>,
    has_advanced: Condvar,
}

/// Its lock is never held while the disk is used.
#[derive(Default)]
struct Progress {
    /// It counts the job that is being done.
    waiting: Load,
    failure: Option<Error>,
    earlier: Option<PathBuf>,
}

#[derive(Clone, Copy, Default)]
struct Load {
    jobs: usize,
    keyframes: usize,
    bytes: usize,
}

impl Load {
    fn of(job: &Job) -> Self {
        let one = Self { jobs: 1, keyframes: 0, bytes: size_of::<Job>() };
        match job {
            Job::Header { bytes, .. } | Job::Steps { bytes, .. } => {
                Self { bytes: one.bytes + bytes.capacity(), ..one }
            }
            Job::Keyframe { .. } => Self { keyframes: 1, ..one },
            Job::TakeThePath | Job::End { .. } => one,
        }
    }

    fn add(&mut self, other: Self) {
        self.jobs += other.jobs;
        self.keyframes += other.keyframes;
        self.bytes += other.bytes;
    }

    fn remove(&mut self, other: Self) {
        self.jobs -= other.jobs;
        self.keyframes -= other.keyframes;
        self.bytes -= other.bytes;
    }
}

impl BackgroundWriter {
    /// `open` is called on the new thread.
    pub fn start(open: impl FnOnce() -> Result<Writer> + Send + 'static) -> Result<Self> {
        let (jobs, queue) = channel();
        let shared = Arc::<Shared>::default();
        let work = {
            let shared = shared.clone();
            move || {
                if let Err(error) = catch_panic(|| shared.write_all(open()?, &queue)).flatten() {
                    shared.lock().failure = Some(error);
                    shared.has_advanced.notify_all();
                }
            }
        };
        let thread = std::thread::Builder::new().name("recording".into()).spawn(work);
        let thread = thread.map_err(cannot("start a thread for the replay"))?;
        Ok(Self { jobs: Some(jobs), thread: Some(thread), shared })
    }
}

impl Sink for BackgroundWriter {
    fn push(&mut self, job: Job) -> Result {
        let mut progress = self.shared.lock();
        if progress.waiting.keyframes >= MOST_KEYFRAMES || progress.waiting.bytes >= MOST_BYTES {
            let most = MOST_BYTES >> 20;
            return Err(error!(
                Limit,
                "the disk is too slow for the replay: {most} MiB of ticks or {MOST_KEYFRAMES} keyframes \
                 were waiting for it"
            ));
        }
        progress.waiting.add(Load::of(&job));
        if let Some(jobs) = &self.jobs {
            // A thread that has gone has left its failure.
            _ = jobs.send(job);
        }
        Ok(())
    }

    fn is_behind(&self) -> bool {
        self.shared.lock().waiting.keyframes >= KEYFRAMES_WHEN_BEHIND
    }

    fn backlog(&self) -> usize {
        let progress = self.shared.lock();
        if progress.failure.is_some() { 0 } else { progress.waiting.jobs }
    }

    fn failure(&self) -> Option<Error> {
        self.shared.lock().failure.clone()
    }

    fn earlier(&self) -> Option<PathBuf> {
        self.shared.lock().earlier.clone()
    }

    fn wait(&self) -> Result {
        let is_busy = |own: &mut Progress| own.waiting.jobs > 0 && own.failure.is_none();
        let progress = self.shared.has_advanced.wait_while(self.shared.lock(), is_busy);
        progress.unwrap_or_else(PoisonError::into_inner).outcome()
    }
}

impl Drop for BackgroundWriter {
    fn drop(&mut self) {
        self.jobs = None;
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}

impl Progress {
    fn outcome(&self) -> Result {
        self.failure.clone().map_or(Ok(()), Err)
    }
}

impl Shared {
    fn write_all(&self, mut writer: Writer, queue: &Receiver<Job>) -> Result {
        for job in queue {
            let load = Load::of(&job);
            let is_the_end = matches!(job, Job::End { .. });
            writer.run(job)?;
            let mut progress = self.lock();
            progress.waiting.remove(load);
            progress.earlier = writer.moved_replay();
            self.has_advanced.notify_all();
            if is_the_end {
                break;
            }
        }
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
