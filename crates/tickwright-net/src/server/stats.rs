//! What a server counts.
//!
//! The main loop adds to the counts of desyncs, rejections and dropped peers as those happen. The rest is
//! read from the server's parts at the end of each pass, and a copy of the whole then goes to the
//! [`Remote`](super::Remote), where a game and the metrics page find it.

use tickwright_core::{Error, Seat};

use super::endpoint::Endpoint;
use super::roster::Roster;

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
    /// How many checkpoints could not be written.
    pub failed_checkpoints: u64,
    /// Why the latest checkpoint could not be written, if it could not.
    pub checkpoint_failure: Option<Error>,
    /// Why the recording has stopped, if it has.
    pub recording_failure: Option<Error>,
    /// Whether the recording or a checkpoint has waited for the disk for 30 seconds, with no headway.
    pub is_disk_stalled: bool,
    /// Whether it has failed to keep its rate in the last second.
    pub is_behind: bool,
    /// Whether it is closing.
    pub is_closing: bool,
    /// Under [`Server::run`](super::Server::run): how long ticks took, with their receiving and sending.
    #[cfg_attr(target_family = "wasm", allow(dead_code, reason = "there is no `run` there"))]
    pub(super) tick_times: Histogram,
}

impl ServerStats {
    /// Adds another server's totals to these.
    #[cfg(not(target_family = "wasm"))]
    pub(super) fn add_totals(&mut self, other: &Self) {
        self.bytes_in += other.bytes_in;
        self.bytes_out += other.bytes_out;
        self.desyncs += other.desyncs;
        self.rejected += other.rejected;
        self.dropped += other.dropped;
        self.tick_times.seconds += other.tick_times.seconds;
        for (count, more) in self.tick_times.counts.iter_mut().zip(other.tick_times.counts) {
            *count += more;
        }
    }

    /// Lists the players and counts the spectators that are connected.
    pub(super) fn count_clients(&mut self, roster: &Roster, endpoint: &Endpoint) {
        self.players.clear();
        self.spectators = 0;
        for (_, client) in roster.iter() {
            let Some(link) = client.peer().and_then(|peer| endpoint.link(peer)) else { continue };
            if client.is_spectator() {
                self.spectators += 1;
            }
            for seat in client.seats() {
                self.players.push((*seat, link.quality().round_trip_seconds));
            }
        }
        self.players.sort_by_key(|(seat, _)| *seat);
    }
}

/// A histogram of times, with cumulative buckets, as Prometheus has them.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    any(not(feature = "metrics"), target_family = "wasm"),
    allow(dead_code, reason = "only the metrics page reads it")
)]
pub(super) struct Histogram {
    /// How many were within each bound, and last how many there were.
    pub counts: [u64; Self::BOUNDS.len() + 1],
    /// The sum of them all.
    pub seconds: f64,
}

impl Histogram {
    pub const BOUNDS: [f64; 10] =
        [0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.025, 0.05, 0.1, 0.5];

    /// Counts so many times of one length.
    #[cfg(not(target_family = "wasm"))]
    pub fn add(&mut self, seconds: f64, count: u64) {
        let first_bucket = Self::BOUNDS.partition_point(|bound| *bound < seconds);
        for bucket in &mut self.counts[first_bucket..] {
            *bucket += count;
        }
        self.seconds += seconds * count as f64;
    }
}
