//! The state that an update is a difference from. A server and a client each keep one, and keep them
//! the same: an acknowledgement says exactly which updates the client has applied.

use std::collections::VecDeque;

use tickwright_core::__net::{Key, Record};

use super::Lookup;
use crate::protocol::delta;

#[derive(Clone, PartialEq)]
pub enum Change {
    Set(Record),
    LeftView,
    Despawned,
}

impl Change {
    /// About what it takes to keep one, besides its record.
    pub const BYTES: usize = 128;

    /// About the bytes that some hold.
    pub fn size_of(changes: &[(Key, Self)]) -> usize {
        let length = |change: &Self| if let Self::Set(record) = change { record.len() } else { 0 };
        changes.iter().map(|(_, change)| Self::BYTES + length(change)).sum()
    }

    pub fn into_record(self) -> Option<Record> {
        if let Self::Set(record) = self { Some(record) } else { None }
    }
}

/// The updates that a client has applied. It applies none that is older than its latest.
#[derive(Clone, Copy, Default)]
pub struct Ack {
    /// They are numbered from 1.
    pub latest: u64,
    /// A bit for each of the 64 before that which it has not, latest first.
    pub missed: u64,
}

impl Ack {
    pub fn has(self, number: u64) -> bool {
        number == self.latest
            || self
                .latest
                .checked_sub(number + 1)
                .is_some_and(|at| at < 64 && self.missed >> at & 1 == 0)
    }

    pub fn add(&mut self, number: u64) {
        let step = (number - self.latest).min(65) as u32;
        let skipped = !u64::MAX.unbounded_shl(step - 1);
        *self = Self { latest: number, missed: self.missed.unbounded_shl(step) | skipped };
    }
}

pub struct Sent {
    pub number: u64,
    pub tick: u64,
    pub changes: Vec<(Key, Change)>,
}

/// A record, and the one before it, each with its tick.
pub struct Base {
    pub record: Record,
    tick: u64,
    earlier: Option<(Record, u64)>,
}

impl Base {
    /// Makes a base what it is after the change that came at a tick.
    pub fn follow(base: &mut Option<Self>, change: &Change, tick: u64) {
        match (base.as_mut(), change) {
            (Some(base), Change::Set(record)) => {
                base.earlier =
                    Some((std::mem::replace(&mut base.record, record.clone()), base.tick));
                base.tick = tick;
            }
            (None, Change::Set(record)) => {
                *base = Some(Self { record: record.clone(), tick, earlier: None });
            }
            (_, Change::LeftView | Change::Despawned) => *base = None,
        }
    }

    fn size(&self) -> usize {
        2 * Change::BYTES
            + self.record.len()
            + self.earlier.as_ref().map_or(0, |(own, _)| own.len())
    }

    /// Replaces `out` by the record as it will be at a tick if it goes on as it has, if that is known.
    pub fn extrapolate(&self, tick: u64, out: &mut Vec<u8>) -> Option<()> {
        let (earlier, then) =
            self.earlier.as_ref().filter(|(earlier, _)| earlier.len() == self.record.len())?;
        let ticks = (self.tick.saturating_sub(*then), tick.saturating_sub(self.tick));
        delta::extrapolate(earlier, &self.record, ticks, out);
        Some(())
    }
}

/// A client's. The server has each base beside the rest of what it knows of that record.
#[derive(Default)]
pub struct Baseline {
    /// The update that it is the result of.
    pub number: u64,
    pub bases: Lookup<Key, Base>,
    bytes: usize,
    /// Those that have been applied since, in order.
    pub later: VecDeque<Sent>,
}

impl Baseline {
    pub fn move_to(&mut self, number: u64) {
        self.number = number;
        while let Some(sent) = self.later.pop_front_if(|sent| sent.number <= number) {
            for (key, change) in sent.changes {
                let mut base = self.bases.remove(&key);
                self.bytes -= base.as_ref().map_or(0, Base::size);
                Base::follow(&mut base, &change, sent.tick);
                self.bytes += base.as_ref().map_or(0, Base::size);
                self.bases.extend(base.map(|base| (key, base)));
            }
        }
    }

    /// In a debug build, checks it against what the client acknowledges. Nothing that a server sends
    /// can upset it.
    pub fn validate(&self, ack: Ack) {
        if !cfg!(debug_assertions) {
            return;
        }
        let later = self.later.iter().map(|sent| sent.number);
        let applied = (1..=ack.latest - self.number).map(|age| self.number + age);
        assert!(later.eq(applied.filter(|own| ack.has(*own))), "it keeps others than it applied");
        assert_eq!(self.bytes, self.bases.values().map(Base::size).sum::<usize>());
    }

    /// About the bytes that it holds.
    pub fn size(&self) -> usize {
        self.bytes + self.later.iter().map(|sent| Change::size_of(&sent.changes)).sum::<usize>()
    }
}
