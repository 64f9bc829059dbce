//! Reaching a server from other threads.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickwright_core::{Result, Seat};

use super::Server;

/// How a server is doing. The totals are since it started.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ServerStats {
    /// How many ticks its simulation has completed.
    pub tick: u64,
    /// Each seat whose player is connected, with the seconds of a round trip to them.
    pub players: Vec<(Seat, f64)>,
    /// How many spectators there are.
    pub spectators: u64,
    /// The bytes of the datagrams that have come.
    pub bytes_in: u64,
    /// The bytes of those that have gone.
    pub bytes_out: u64,
    /// How many times a client has desynced.
    pub desyncs: u64,
    /// How many commands have been rejected.
    pub rejected: u64,
    /// How many peers have been refused, dropped or lost.
    pub dropped: u64,
    /// Whether it is closing.
    pub is_closing: bool,
    /// Under [`Server::run`]: how long ticks took, with their receiving and sending.
    #[cfg_attr(target_family = "wasm", allow(dead_code, reason = "there is no `run` there"))]
    pub(super) times: Histogram,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(
    any(not(feature = "metrics"), target_family = "wasm"),
    allow(dead_code, reason = "only the metrics page reads it")
)]
pub(super) struct Histogram {
    /// How many were within each bound, and last how many there were.
    pub counts: [u64; Self::BOUNDS.len() + 1],
    pub seconds: f64,
}

impl Histogram {
    pub const BOUNDS: [f64; 10] =
        [0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.025, 0.05, 0.1, 0.5];
}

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
        self.ask(Server::close);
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
        counts.is_closing = self.closing.is_some();
        counts.bytes_in = self.gate.bytes_in;
        counts.bytes_out = self.gate.bytes_out;
        let mut shared = self.remote.lock();
        shared.stats = counts.clone();
        shared.pulse += 1;
    }
}
