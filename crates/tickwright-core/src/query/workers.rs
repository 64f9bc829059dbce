//! A simulation's threads.

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Result;
use crate::error::error;

const MAX_THREADS: usize = 256;

/// The threads besides the caller's, which works too, and so starts while they are still waking.
#[derive(Default)]
pub struct Workers(Option<ThreadPool>);

impl Workers {
    pub fn new(threads: usize) -> Result<Self> {
        match threads {
            1 => Ok(Self(None)),
            2..=MAX_THREADS => (ThreadPoolBuilder::new().num_threads(threads - 1).build())
                .map(|pool| Self(Some(pool)))
                .map_err(|cause| error!(Limit, "cannot start {threads} threads: {cause}")),
            _ => Err(error!(Argument, "threads must be from 1 to {MAX_THREADS}, not {threads}")),
        }
    }

    pub fn helpers(&self) -> usize {
        self.0.as_ref().map_or(0, ThreadPool::current_num_threads)
    }

    /// Runs `work` on this thread and on that many others, and waits for all of them.
    pub fn share(&self, helpers: usize, work: &(dyn Fn() + Sync)) {
        let Some(pool) = &self.0 else { return work() };
        pool.in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| work()));
            work();
        });
    }
}
