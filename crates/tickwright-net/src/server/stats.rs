//! What a server counts.

use tickwright_core::{Error, Seat};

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
    /// Whether it has failed to keep its rate in the last second.
    pub is_behind: bool,
    /// Whether it is closing.
    pub is_closing: bool,
    /// Under [`Server::run`](super::Server::run): how long ticks took, with their receiving and sending.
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
