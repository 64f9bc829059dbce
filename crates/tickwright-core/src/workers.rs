//! A simulation's thread pool, for parallel queries.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Result, error};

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
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(error!(Argument, "threads must be from 1 to {MAX_THREADS}, not {threads}"));
        }
        if threads == 1 {
            return Ok(Self::default());
        }
        match ThreadPoolBuilder::new().num_threads(threads - 1).build() {
            Ok(pool) => Ok(Self { pool: Some(pool), ..Self::default() }),
            Err(cause) => Err(error!(Limit, "cannot start {threads} threads: {cause}")),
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
                for turn in (0..self.helpers()).cycle() {
                    let found_work = pool.broadcast(|thread| thread.index() == turn && work());
                    if !found_work.contains(&true) {
                        break;
                    }
                }
            }
            Some(pool) => pool.in_place_scope(|scope| {
                for _ in 0..helpers {
                    scope.spawn(|_| work_all());
                }
                work_all();
            }),
        }
    }
}
