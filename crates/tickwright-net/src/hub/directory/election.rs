//! The hub's side of host migration: deciding that a room's host is lost, and naming the next.
//!
//! Nothing is watched until a guest says that the host is silent. The hub then probes the host, and takes it
//! for lost if it has not answered and its lease has surely run out. `protocol/succession.rs` says why a host that
//! is only cut off has stopped by the time that the votes are in.

use std::collections::BTreeMap;

use tickwright_core::math;

use crate::hub::protocol::MemberId;
use crate::protocol::succession::{Ballot, VOTE_AFTER_SECONDS, is_quorum};

/// Guests repeat that the host is silent more often than this, for as long as it is.
const SUSPICION_SECONDS: f64 = 2.0;
const PROBE_EVERY_SECONDS: f64 = 0.4;
/// A host's machine has to answer within the first of these. Its game has longer, since a level may be loading.
const UNREACHABLE_SECONDS: f64 = 1.75;
const HUNG_SECONDS: f64 = 15.0;
/// For how long a quorum waits for the other votes, one of which may have a later tick.
const STRAGGLER_SECONDS: f64 = 1.0;
/// After a restart, the host has so much longer to find the hub again.
const RETURN_SECONDS: f64 = 1.0;
/// After a restart, a host that was cut off waits so long for anyone who knows of a later one.
const UNVOUCHED_SECONDS: f64 = 30.0;

/// One host's term. Its times are on the hub's clock.
pub struct Election {
    /// When the host was last given a lease, or may have been by a hub that has since restarted.
    renewed_at: f64,
    /// From when the host can be given a lease on its word alone.
    trusted_from: f64,
    /// When the host's machine last answered, and when its game did.
    reached_at: f64,
    answered_at: f64,
    has_resigned: bool,
    suspicion: Option<Suspicion>,
    /// It goes up each time that the host is taken for lost, so that no vote counts twice.
    round: u32,
    /// They are there while the host is lost.
    votes: Option<Votes>,
}

struct Suspicion {
    since: f64,
    reported_at: f64,
    probed_at: f64,
}

#[derive(Default)]
struct Votes {
    by_member: BTreeMap<MemberId, Vote>,
    quorum_since: Option<f64>,
}

pub struct Vote {
    pub ballot: Option<Ballot>,
    pub is_browser: bool,
}

pub enum Outcome {
    Undecided,
    Elected(MemberId),
    /// The host has resigned, and nobody can take over.
    Nobody,
}

impl Election {
    /// For a host that the hub has just made one.
    pub fn new(now: f64) -> Self {
        Self {
            renewed_at: f64::NEG_INFINITY,
            trusted_from: now,
            reached_at: now,
            answered_at: now,
            has_resigned: false,
            suspicion: None,
            round: 0,
            votes: None,
        }
    }

    /// For one that the hub knows of only by a member's word.
    pub fn recalled(now: f64) -> Self {
        Self {
            renewed_at: now + RETURN_SECONDS,
            trusted_from: now + UNVOUCHED_SECONDS,
            ..Self::new(now)
        }
    }

    /// The round of voting, while the host is lost.
    pub fn round(&self) -> Option<u32> {
        self.votes.is_some().then_some(self.round)
    }

    pub fn has_resigned(&self) -> bool {
        self.has_resigned
    }

    /// Whether it has to be [updated](Self::update) as time passes.
    pub fn is_watched(&self) -> bool {
        self.suspicion.is_some() || self.votes.is_some()
    }
}

/// What the host says.
impl Election {
    pub fn note_reached(&mut self, now: f64) {
        self.reached_at = now;
    }

    pub fn note_answered(&mut self, now: f64) {
        self.reached_at = now;
        self.answered_at = now;
    }

    /// Says whether it may have a lease.
    pub fn renew(&mut self, is_in_power: bool, now: f64) -> bool {
        if is_in_power {
            self.trusted_from = now;
        }
        let is_granted = now >= self.trusted_from && !self.has_resigned;
        if is_granted {
            self.renewed_at = math::max(self.renewed_at, now);
        }
        is_granted
    }

    pub fn resign(&mut self) {
        self.has_resigned = true;
    }
}

/// What the guests say.
impl Election {
    /// Notes that the host is silent to a guest, and says whether to probe it.
    pub fn suspect(&mut self, now: f64) -> bool {
        let fresh = Suspicion { since: now, reported_at: now, probed_at: f64::NEG_INFINITY };
        let suspicion = self.suspicion.get_or_insert(fresh);
        suspicion.reported_at = now;
        let is_time_to_probe = now - suspicion.probed_at >= PROBE_EVERY_SECONDS;
        if is_time_to_probe {
            suspicion.probed_at = now;
        }
        is_time_to_probe
    }

    pub fn vote(&mut self, member: MemberId, round: u32, vote: Vote) {
        if let Some(votes) = &mut self.votes
            && round == self.round
        {
            votes.by_member.insert(member, vote);
        }
    }

    /// A guest that has lost the hub could not be told that it had won.
    pub fn withdraw(&mut self, member: MemberId) {
        if let Some(votes) = &mut self.votes {
            votes.by_member.remove(&member);
        }
    }
}

/// Deciding.
impl Election {
    /// Opens or cancels the voting, and counts the votes of a room with so many guests.
    pub fn update(&mut self, is_host_connected: bool, guest_count: usize, now: f64) -> Outcome {
        self.suspicion.take_if(|suspicion| now - suspicion.reported_at > SUSPICION_SECONDS);
        if !self.is_host_lost(is_host_connected, now) {
            self.votes = None;
            return Outcome::Undecided;
        }
        if self.votes.is_none() {
            self.round += 1;
        }
        let votes = self.votes.get_or_insert_default();
        let has_everyone_voted = votes.by_member.len() >= guest_count;
        let Some(winner) = votes.best() else {
            return if self.has_resigned && has_everyone_voted {
                Outcome::Nobody
            } else {
                Outcome::Undecided
            };
        };
        let ballots = votes.by_member.values().filter_map(|vote| vote.ballot);
        if !self.has_resigned && !is_quorum(ballots.map(|ballot| ballot.quorum)) {
            votes.quorum_since = None;
            return Outcome::Undecided;
        }
        let quorum_since = *votes.quorum_since.get_or_insert(now);
        if has_everyone_voted || now - quorum_since >= STRAGGLER_SECONDS {
            return Outcome::Elected(winner);
        }
        Outcome::Undecided
    }

    fn is_host_lost(&self, is_connected: bool, now: f64) -> bool {
        if self.has_resigned {
            return true;
        }
        let Some(suspicion) = &self.suspicion else { return false };
        let unanswered_seconds = |last: f64| now - math::max(last, suspicion.since);
        let is_gone = !is_connected
            || unanswered_seconds(self.reached_at) > UNREACHABLE_SECONDS
            || unanswered_seconds(self.answered_at) > HUNG_SECONDS;
        is_gone && now - self.renewed_at > VOTE_AFTER_SECONDS
    }
}

impl Votes {
    /// Whoever has the most of the match. A tab is slower than a program and sooner closed, so it loses a tie.
    fn best(&self) -> Option<MemberId> {
        let bids = self
            .by_member
            .iter()
            .filter_map(|(member, vote)| Some((vote.ballot?.progress, !vote.is_browser, *member)));
        bids.max().map(|(.., member)| member)
    }
}
