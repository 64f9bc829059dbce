//! Reaching a server from other threads.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickwright_core::Result;

use super::{Server, ServerStats};

type Errand = Box<dyn FnOnce(&mut Server) -> Result + Send>;

/// A hold on a [`Server`] from any thread. Clones are the same.
#[derive(Clone, Default)]
pub struct Remote(Arc<Mutex<Shared>>);

#[derive(Default)]
struct Shared {
    stats: ServerStats,
    /// How many times the server has been advanced.
    pulse: u64,
    errands: Vec<Errand>,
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
    pub fn ask(&self, errand: impl FnOnce(&mut Server) -> Result + Send + 'static) {
        self.lock().errands.push(Box::new(errand));
    }

    #[cfg(all(feature = "metrics", not(target_family = "wasm")))]
    pub(super) fn pulse(&self) -> u64 {
        self.lock().pulse
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Other threads.
impl Server {
    /// A hold on it for other threads, which also says how it is doing.
    pub fn remote(&self) -> Remote {
        self.remote.clone()
    }

    pub(super) fn do_errands(&mut self) -> Result {
        let errands = std::mem::take(&mut self.remote.lock().errands);
        errands.into_iter().try_for_each(|errand| errand(self))
    }

    pub(super) fn publish(&mut self) {
        self.counts.is_behind = self.is_behind();
        let counts = &mut self.counts;
        counts.players.clear();
        counts.spectators = 0;
        for member in self.members.values() {
            let Some(link) = member.connection().and_then(|own| self.gate.link(own.peer)) else {
                continue;
            };
            counts.players.extend(member.seats.iter().map(|seat| (*seat, link.quality.round_trip)));
            counts.spectators += u64::from(member.seats.is_empty());
        }
        counts.players.sort_by_key(|(seat, _)| *seat);
        counts.tick = self.simulation.tick();
        if let Some(recorder) = &self.recorder {
            counts.recording_failure = recorder.failure();
        }
        counts.is_closing = self.closing.is_some();
        counts.bytes_in = self.gate.bytes_in;
        counts.bytes_out = self.gate.bytes_out;
        let mut shared = self.remote.lock();
        shared.stats = counts.clone();
        shared.pulse += 1;
    }
}
