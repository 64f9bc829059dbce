//! Spreading the work for clients over the server's threads.
//!
//! What is done for one client, or one group of records, reads what all share and writes only its own. So
//! they are cut into batches, which any thread may take. The server's own thread works too, and between
//! batches it takes the results, always in the order of the clients. Nothing that is sent can therefore
//! depend on the threads, and a transport is sending the first datagrams while the rest are made.
//!
//! The threads start when there is first more than one batch, so a small match never has any. Nor has a
//! browser.
//!
//! To free or grow memory that another thread allocated takes a lock in most allocators. So what a client keeps
//! from one sending to the next is used again, and what a batch needs is given its size at the start.

#[cfg(not(target_family = "wasm"))]
use self::threads::Threads;

pub struct Workers {
    #[cfg(not(target_family = "wasm"))]
    threads: Threads,
}

impl Workers {
    /// The count takes in the server's own thread. The default is one for each core.
    #[cfg_attr(target_family = "wasm", expect(unused_variables, reason = "there is one thread"))]
    pub fn new(thread_count: Option<usize>) -> Self {
        Self {
            #[cfg(not(target_family = "wasm"))]
            threads: Threads::new(thread_count),
        }
    }

    /// Has `work` done on the items, so many at a time, and gives `finish` each result in order, on this
    /// thread. A panic in `work` is passed on.
    pub fn run<T: Send, R: Send>(
        &mut self,
        items: &mut [T],
        batch_size: usize,
        work: impl Fn(&mut [T]) -> R + Sync,
        finish: impl FnMut(R),
    ) {
        #[cfg(not(target_family = "wasm"))]
        if items.len() >= 2 * batch_size
            && let Some(pool) = self.threads.pool()
        {
            return threads::share(pool, items.chunks_mut(batch_size), work, finish);
        }
        items.chunks_mut(batch_size).map(work).for_each(finish);
    }
}

#[cfg(not(target_family = "wasm"))]
mod threads {
    use std::sync::{Mutex, MutexGuard, PoisonError};

    use rayon::{ThreadPool, ThreadPoolBuilder};

    pub struct Threads {
        count: usize,
        /// Those besides the server's own.
        pool: Option<ThreadPool>,
    }

    impl Threads {
        pub fn new(count: Option<usize>) -> Self {
            Self { count: count.unwrap_or_else(crate::cores::count), pool: None }
        }

        pub fn pool(&mut self) -> Option<&ThreadPool> {
            if self.pool.is_none() && self.count > 1 {
                let builder = ThreadPoolBuilder::new().num_threads(self.count - 1);
                match builder.thread_name(|_| "server".into()).build() {
                    Ok(pool) => self.pool = Some(pool),
                    Err(cause) => {
                        tracing::warn!("the server goes on with one thread: {cause}");
                        self.count = 1;
                    }
                }
            }
            self.pool.as_ref()
        }
    }

    pub fn share<B, R: Send>(
        pool: &ThreadPool,
        batches: impl ExactSizeIterator<Item = B> + Send,
        work: impl Fn(B) -> R + Sync,
        mut finish: impl FnMut(R),
    ) {
        let helper_count = pool.current_num_threads().min(batches.len() - 1);
        let results: Vec<_> = (0..batches.len()).map(|_| Mutex::new(None)).collect();
        let batches = Mutex::new(batches.zip(&results));
        let work_on_next = || {
            let Some((batch, result)) = lock(&batches).next() else { return false };
            let outcome = work(batch);
            *lock(result) = Some(outcome);
            true
        };
        let mut finished_count = 0;
        let mut finish_those_ready = || {
            while let Some(outcome) = results.get(finished_count).and_then(|next| lock(next).take())
            {
                finished_count += 1;
                finish(outcome);
            }
        };
        pool.in_place_scope(|scope| {
            for _ in 0..helper_count {
                scope.spawn(|_| while work_on_next() {});
            }
            while work_on_next() {
                finish_those_ready();
            }
        });
        finish_those_ready();
        debug_assert!(finished_count == results.len(), "a batch has no result");
    }

    fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
        mutex.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
