//! Delta baselines: the state that an update is a difference from.
//!
//! The baseline is the result of every update that the client has acknowledged. The server and the
//! client each keep a copy, and the copies stay the same because an [`Ack`] says exactly which updates
//! were applied. Each update names the baseline that it was written against. The client has usually
//! applied later updates by then, so it keeps those aside, and folds them into its baseline only
//! when the server shows that it has done so too.
//!
//! For each record a baseline has a [`Base`]: the record's last two values. From those both ends can
//! work out where it would be had it gone on changing evenly, and a delta from that guess is next to
//! nothing for whatever moves in a straight line.

use std::collections::VecDeque;

use tickwright_core::__replication::{Key, Record};

use super::{Ack, Lookup};
use crate::protocol::delta;

/// What an update says of one record.
#[derive(Clone, PartialEq)]
pub enum Change {
    Set(Record),
    /// The entity still exists, and the client may no longer see it.
    LeftView,
    Despawned,
}

impl Change {
    /// About what it takes to keep a change, besides its record.
    pub const BYTES: usize = 128;

    /// About the bytes that a list of changes holds.
    pub fn size_of(changes: &[(Key, Self)]) -> usize {
        changes.iter().map(|(_, change)| Self::BYTES + change.record_bytes()).sum()
    }

    fn record_bytes(&self) -> usize {
        match self {
            Self::Set(record) => record.len(),
            Self::LeftView | Self::Despawned => 0,
        }
    }

    pub fn into_record(self) -> Option<Record> {
        match self {
            Self::Set(record) => Some(record),
            Self::LeftView | Self::Despawned => None,
        }
    }
}

/// An update that has been sent, and is not yet part of the baseline.
pub struct PendingUpdate {
    pub number: u64,
    pub tick: u64,
    pub changes: Vec<(Key, Change)>,
}

/// One record of a baseline.
pub struct Base {
    latest: Version,
    previous: Option<Version>,
}

/// A record's value, and the tick of the update that brought it.
struct Version {
    record: Record,
    tick: u64,
}

impl Base {
    /// Makes a base what it is after a change that came at a tick. A record that is gone has none.
    pub fn apply(base: &mut Option<Self>, change: &Change, tick: u64) {
        let Change::Set(record) = change else {
            *base = None;
            return;
        };
        let latest = Version { record: record.clone(), tick };
        match base {
            Some(base) => {
                let replaced = std::mem::replace(&mut base.latest, latest);
                base.previous = Some(replaced);
            }
            None => *base = Some(Self { latest, previous: None }),
        }
    }

    pub fn record(&self) -> &Record {
        &self.latest.record
    }

    /// About the bytes that it holds.
    fn size(&self) -> usize {
        let previous_bytes = match &self.previous {
            Some(previous) => previous.record.len(),
            None => 0,
        };
        2 * Change::BYTES + self.latest.record.len() + previous_bytes
    }

    /// Replaces `guess` by the record as it will be at a tick if it goes on changing as it has. It
    /// says whether it could, which takes two values of one length.
    pub fn extrapolate(&self, tick: u64, guess: &mut Vec<u8>) -> bool {
        let latest = &self.latest;
        let Some(previous) = &self.previous else { return false };
        if previous.record.len() != latest.record.len() {
            return false;
        }
        let ticks_between = latest.tick.saturating_sub(previous.tick);
        let ticks_ahead = tick.saturating_sub(latest.tick);
        delta::extrapolate(&previous.record, &latest.record, (ticks_between, ticks_ahead), guess);
        true
    }
}

/// A client's baseline. The server keeps each base in that record's `TrackedRecord` instead.
#[derive(Default)]
pub struct Baseline {
    /// The update that the bases are the result of.
    number: u64,
    bases: Lookup<Key, Base>,
    /// The sum of the bases' sizes.
    bytes: usize,
    /// The updates that have been applied since, in order.
    pending: VecDeque<PendingUpdate>,
}

impl Baseline {
    pub fn get(&self, key: Key) -> Option<&Base> {
        self.bases.get(&key)
    }

    /// Keeps an update that has just been applied, until the server takes it for a baseline.
    pub fn push(&mut self, update: PendingUpdate) {
        self.pending.push_back(update);
    }

    /// Whether the update with this number is the baseline, or has been applied since.
    pub fn can_advance_to(&self, number: u64) -> bool {
        number == self.number || self.pending.iter().any(|update| update.number == number)
    }

    /// Folds in the pending updates up to the one with this number.
    pub fn advance_to(&mut self, number: u64) {
        self.number = number;
        while let Some(update) = self.pending.pop_front_if(|update| update.number <= number) {
            for (key, change) in update.changes {
                self.apply(key, &change, update.tick);
            }
        }
    }

    fn apply(&mut self, key: Key, change: &Change, tick: u64) {
        let mut base = self.bases.remove(&key);
        if let Some(old) = &base {
            self.bytes -= old.size();
        }
        Base::apply(&mut base, change, tick);
        if let Some(new) = base {
            self.bytes += new.size();
            self.bases.insert(key, new);
        }
    }

    /// About the bytes that it holds, with the pending updates.
    pub fn size(&self) -> usize {
        let pending = self.pending.iter().map(|update| Change::size_of(&update.changes));
        self.bytes + pending.sum::<usize>()
    }

    /// In a debug build, checks it against what the client acknowledges. Nothing that a server sends
    /// can upset it.
    pub fn validate(&self, ack: Ack) {
        if !cfg!(debug_assertions) {
            return;
        }
        let pending = self.pending.iter().map(|update| update.number);
        let since_baseline = (1..=ack.latest - self.number).map(|age| self.number + age);
        let applied = since_baseline.filter(|number| ack.has(*number));
        assert!(pending.eq(applied), "it keeps other updates than it applied");
        assert_eq!(self.bytes, self.bases.values().map(Base::size).sum::<usize>());
    }
}
