//! A client's statistics.
//!
//! Most are read, when asked for, from the link and the epoch that the client has at the time. Both of those
//! come and go, so what has to outlast them is put by as each one ends.

use super::Client;
use super::epoch::Epoch;
use crate::link::Link;

/// How a client is doing. The totals are since it started.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ClientStats {
    /// How many of the server's ticks are final here.
    pub confirmed_tick: u64,
    /// The seconds of a round trip.
    pub round_trip: f64,
    /// The share of its packets that are lost.
    pub loss: f64,
    /// The bytes of the datagrams that have come.
    pub bytes_in: u64,
    /// The bytes of those that have gone.
    pub bytes_out: u64,
    /// How many times it has gone back to run ticks again.
    pub rollbacks: u64,
    /// How many times it has desynced.
    pub desyncs: u64,
    /// How many times it has [started](crate::News::Started) from the server's state. Its confirmed tick
    /// can jump then, either way.
    pub starts: u64,
}

impl ClientStats {
    pub(super) fn add_epoch(&mut self, epoch: &Epoch) {
        self.rollbacks += epoch.rollbacks();
        if epoch.desync_tick().is_some() {
            self.desyncs += 1;
        }
    }

    pub(super) fn measure_link(&mut self, link: &Link) {
        let quality = link.quality();
        self.round_trip = quality.round_trip_seconds;
        self.loss = quality.loss;
    }
}

impl Client {
    /// How it is doing.
    pub fn stats(&self) -> ClientStats {
        let mut stats = self.earlier_stats;
        stats.bytes_in = self.connection.bytes_in;
        stats.bytes_out = self.connection.bytes_out;
        if let Some(link) = &self.connection.link {
            stats.measure_link(link);
        }
        if let Some(epoch) = &self.epoch {
            stats.confirmed_tick = epoch.sync.confirmed_ticks();
            stats.add_epoch(epoch);
        }
        stats
    }
}
