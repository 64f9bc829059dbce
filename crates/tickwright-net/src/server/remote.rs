//! Reaching a server from other threads.
//!
//! A server is not shared: one thread owns it and advances it. Other threads have a [`Remote`], which is a
//! mailbox behind a mutex. They leave requests there, which the server runs at the start of its next pass,
//! and it leaves a copy of its statistics at the end of each. The lock is never held while the server
//! works, so neither side can hold up the other.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickwright_core::Result;

use super::{Server, ServerStats};

pub(super) type Request = Box<dyn FnOnce(&mut Server) -> Result + Send>;

/// A hold on a [`Server`] from any thread. Clones are the same.
#[derive(Clone, Default)]
pub struct Remote(Arc<Mutex<Shared>>);

#[derive(Default)]
struct Shared {
    stats: ServerStats,
    /// How many times the server has been advanced.
    passes: u64,
    requests: Vec<Request>,
}

impl Remote {
    /// How many ticks the simulation has completed.
    pub fn tick(&self) -> u64 {
        self.lock().stats.tick
    }

    /// How the server is doing.
    pub fn stats(&self) -> ServerStats {
        self.lock().stats.clone()
    }

    /// Has the server [close](Server::close), which ends [`Server::run`].
    pub fn stop(&self) {
        self.ask(Server::stop);
    }

    /// Has the server do something before its next tick. An error is the server's failure.
    pub fn ask(&self, request: impl FnOnce(&mut Server) -> Result + Send + 'static) {
        self.lock().requests.push(Box::new(request));
    }

    /// A count that goes up for as long as the server is being advanced.
    #[cfg(all(feature = "metrics", not(target_family = "wasm")))]
    pub(super) fn passes(&self) -> u64 {
        self.lock().passes
    }

    pub(super) fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.lock().requests)
    }

    /// Ends a pass of the server's.
    pub(super) fn publish(&self, stats: &ServerStats) {
        let mut shared = self.lock();
        shared.stats = stats.clone();
        shared.passes += 1;
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
