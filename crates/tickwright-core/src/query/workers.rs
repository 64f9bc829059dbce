//! A simulation's threads.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Result;
use crate::error::error;

const MAX_THREADS: usize = 256;

/// The threads besides the caller's, which works too, and so starts while they are still waking.
#[derive(Default)]
pub struct Workers {
    pool: Option<ThreadPool>,
    /// For check mode: pages go to the other threads in turn, last first. Left to chance, the
    /// caller would often have done them all in order before any other thread woke.
    pub is_contrary: bool,
    has_shared: AtomicBool,
}

impl Workers {
    pub fn new(threads: usize) -> Result<Self> {
        match threads {
            1 => Ok(Self::default()),
            2..=MAX_THREADS => (ThreadPoolBuilder::new().num_threads(threads - 1).build())
                .map(|pool| Self { pool: Some(pool), ..Self::default() })
                .map_err(|cause| error!(Limit, "cannot start {threads} threads: {cause}")),
            _ => Err(error!(Argument, "threads must be from 1 to {MAX_THREADS}, not {threads}")),
        }
    }

    pub fn helpers(&self) -> usize {
        self.pool.as_ref().map_or(0, ThreadPool::current_num_threads)
    }

    /// Whether any work was shared since this was last asked.
    pub fn take_has_shared(&self) -> bool {
        self.has_shared.swap(false, Ordering::Relaxed)
    }

    /// Calls `work` until it says that there is none left, on this thread and on that many others.
    pub fn share(&self, helpers: usize, work: &(dyn Fn() -> bool + Sync)) {
        self.has_shared.store(true, Ordering::Relaxed);
        let work_all = || while work() {};
        match &self.pool {
            None => work_all(),
            Some(pool) if self.is_contrary => {
                let take_turn = |turn| pool.broadcast(|thread| thread.index() == turn && work());
                (0..self.helpers()).cycle().find(|turn| !take_turn(*turn).contains(&true));
            }
            Some(pool) => pool.in_place_scope(|scope| {
                (0..helpers).for_each(|_| scope.spawn(|_| work_all()));
                work_all();
            }),
        }
    }
}
