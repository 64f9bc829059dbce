//! Host migration: what a guest has to know to take over, and the rules that keep two from hosting at once.
//!
//! In input sync every guest has the world. The rest of what a server has is its [`Inheritance`], which each
//! guest is sent in step with the ticks. So whichever tick a guest has last, it knows how many of each
//! player's commands had run by then, and a new server that starts there runs none twice and skips none.
//!
//! A guest with a seat is a *successor*. When the host falls silent the successors vote, and the hub names the
//! one that has the most ticks. The old host may only be cut off, and has to have stopped by then:
//!
//! - A successor votes only after [`VOTE_AFTER_SECONDS`] of silence, and drops its link as it does. So one that
//!   has acknowledged a packet within [`LEASE_SECONDS`] of its sending has not voted.
//! - The hub counts votes only when they are a [quorum](is_quorum), and it has not renewed the host's *lease*
//!   for [`VOTE_AFTER_SECONDS`].
//! - A host runs ticks only while the successors that may have voted are no quorum, or it has a lease.
//!
//! A healthy match therefore needs nothing of the hub.

use tickwright_core::State;

use crate::server::SavedRoster;

/// For how long the word of a successor or of the hub lets a host run, from when the host asked for it.
pub const LEASE_SECONDS: f64 = 2.0;
/// It is longer than a lease, by a margin for clocks that run at different rates.
pub const VOTE_AFTER_SECONDS: f64 = 2.5;
/// After so long a silence a successor no longer votes. A host forgets one a little later.
pub const VOTE_WITHIN_SECONDS: f64 = 30.0;
pub const FORGET_AFTER_SECONDS: f64 = 35.0;
/// After so long a silence both sides turn to the hub, so that its answer is in time.
pub const SUSPECT_AFTER_SECONDS: f64 = 0.7;

/// All that a server has besides its world.
#[derive(State, Clone)]
pub struct Inheritance {
    pub roster: SavedRoster,
    pub settings: Settings,
}

/// Those of the first host's choices that outlast it.
#[derive(State, Clone, Copy, PartialEq)]
pub struct Settings {
    /// The ticket's digest of the player who hosts.
    pub host: Option<u128>,
    /// The tick at which the server is to stop.
    pub last_tick: Option<u64>,
    pub speed: f64,
    pub is_lobby_open: bool,
    /// The seats that the first tick still waits for.
    pub awaited_seats: u16,
}

#[derive(State, Clone)]
pub enum InheritanceChange {
    Whole(Inheritance),
    /// Most changes are only of these.
    Handled(Vec<Handled>),
}

/// The commands of the roster's entry at an index have run or been rejected, up to a number.
#[derive(State, Clone, Copy)]
pub struct Handled {
    pub index: u16,
    pub number: u64,
}

/// A successor's vote, which is also its bid to be the next host.
#[derive(State, Clone, Copy, Debug)]
pub struct Ballot {
    pub progress: Progress,
    /// How many votes the host last told it that an election takes.
    pub quorum: u16,
}

/// How good a state is to go on from. The greatest wins.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Progress {
    /// Whether it has never differed from the host's.
    pub is_sound: bool,
    /// Counts the room's hosts, up to the one that the state is from.
    pub term: u32,
    pub epoch: u32,
    pub tick: u64,
}

/// Whether some of these successors are enough, each by the quorum that it was told. They may have been told
/// different ones, as players came and went.
pub fn is_quorum(quorums: impl Iterator<Item = u16>) -> bool {
    let mut quorums: Vec<_> = quorums.collect();
    quorums.sort();
    quorums.into_iter().zip(1..).any(|(quorum, count)| usize::from(quorum) <= count)
}
