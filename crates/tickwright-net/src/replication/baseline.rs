//! Delta baselines: the state that an update is a difference from.
//!
//! A baseline is the result of some updates. The server and the client each keep a copy, and the copies
//! stay the same because an [`Ack`](super::Ack) says exactly which updates were applied. Each update names
//! the last that the server knew to be acknowledged. The client has usually applied later ones by then, so
//! it keeps those aside as [`PendingUpdate`]s, and folds them in only when the server shows that it has.
//!
//! There are two baselines, and each update says which it is [`Against`]. `optimism.rs` chooses.
//!
//! For each record a baseline has a [`Base`], with the record's last two templates. From those both ends
//! can work out where its exact words would be had they gone on changing evenly, and a delta from that
//! guess is next to nothing for whatever moves in a straight line.

use std::borrow::BorrowMut;
use std::ops::Range;

use tickwright_core::__replication::Key;

use super::coding::Models;
use super::precision::{Curve, Template};
use super::prefetch;
use crate::protocol::delta;

/// Which baseline an update is a difference from.
#[derive(Clone, Copy, PartialEq)]
pub enum Against {
    /// The result of the updates that were acknowledged. The client is sure to have it.
    Acknowledged,
    /// That, and then every update that has been sent since. The client has it unless one was lost.
    Sent,
}

/// A record as a client is to have it.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub template: &'a Template,
    /// One for each of the template's floats.
    pub curves: &'a [Curve],
}

impl Version<'_> {
    /// Whether it shows another record at each tick.
    #[inline]
    pub fn is_moving(self) -> bool {
        self.curves.iter().any(Curve::is_moving)
    }
}

/// One record of a baseline.
#[derive(Clone)]
pub struct Base {
    latest: Dated,
    previous: Option<Dated>,
    curves: Vec<Curve>,
}

/// A template, and the tick of the update that brought it.
#[derive(Clone)]
struct Dated {
    template: Template,
    tick: u64,
}

impl Base {
    /// Makes a base what it is after a change that came at a tick. A record that is gone has none. `B` is a
    /// base, or a box of one.
    #[inline]
    pub fn apply<B>(base: &mut Option<B>, change: Option<Version<'_>>, tick: u64)
    where
        B: From<Self> + BorrowMut<Self>,
    {
        match (base.as_mut(), change) {
            (Some(base), Some(version)) => base.borrow_mut().advance(version, tick),
            (None, Some(version)) => *base = Some(Self::new(version, tick).into()),
            (_, None) => *base = None,
        }
    }

    fn new(version: Version<'_>, tick: u64) -> Self {
        let latest = Dated { template: version.template.clone(), tick };
        Self { latest, previous: None, curves: version.curves.to_vec() }
    }

    #[inline]
    fn advance(&mut self, version: Version<'_>, tick: u64) {
        let latest = Dated { template: version.template.clone(), tick };
        self.previous = Some(std::mem::replace(&mut self.latest, latest));
        self.curves.clear();
        // Most records have none, and copying nothing still costs a call.
        if !version.curves.is_empty() {
            self.curves.extend_from_slice(version.curves);
        }
    }

    #[inline]
    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        [&self.latest].into_iter().chain(&self.previous).map(|dated| &dated.template)
    }

    #[inline]
    pub fn version(&self) -> Version<'_> {
        Version { template: &self.latest.template, curves: &self.curves }
    }

    /// Replaces `guess` by some of the template's bytes as they will be at a tick if they go on changing
    /// as they have. It says whether it could, which takes two templates of one length.
    #[inline]
    pub fn extrapolate(&self, bytes: Range<usize>, tick: u64, guess: &mut Vec<u8>) -> bool {
        let Some(previous) = &self.previous else { return false };
        let older = previous.template.bytes();
        let newer = self.latest.template.bytes();
        if older.len() != newer.len() {
            return false;
        }
        let ticks_between = self.latest.tick.saturating_sub(previous.tick);
        let ticks_ahead = tick.saturating_sub(self.latest.tick);
        delta::extrapolate(
            &older[bytes.clone()],
            &newer[bytes],
            (ticks_between, ticks_ahead),
            guess,
        );
        true
    }
}

/// An update that has been sent, and is not yet part of the acknowledged baseline. `R` names a record.
pub struct PendingUpdate<R = Key> {
    pub number: u64,
    pub tick: u64,
    changes: Vec<PendingChange<R>>,
    /// Those of all its records, end to end.
    curves: Vec<Curve>,
    /// What the coder had learned by its end, if it [keeps its models](Self::keeps_models).
    pub models: Option<Models>,
}

struct PendingChange<R> {
    record: R,
    /// A removal has none.
    template: Option<Template>,
}

impl<R> Default for PendingUpdate<R> {
    fn default() -> Self {
        Self { number: 0, tick: 0, changes: Vec::new(), curves: Vec::new(), models: None }
    }
}

impl<R: Copy> PendingUpdate<R> {
    /// Whether its models become the baseline's. One update in a few is plenty to learn from, and the rest
    /// need not keep theirs.
    pub fn keeps_models(&self) -> bool {
        self.number % 4 == 1
    }

    /// Drops its changes, and keeps the memory for about as many.
    pub fn clear(&mut self) {
        const SPARE_ITEMS: usize = 1024;
        self.changes.shrink_to(4 * self.changes.len() + SPARE_ITEMS);
        self.curves.shrink_to(4 * self.curves.len() + SPARE_ITEMS);
        self.changes.clear();
        self.curves.clear();
        self.models = None;
    }

    /// Starts bringing its changes into the cache.
    pub fn prefetch(&self) {
        self.changes.iter().for_each(prefetch);
    }

    /// How many changes it has the memory for.
    pub fn capacity(&self) -> usize {
        self.changes.capacity()
    }

    #[inline]
    pub fn push(&mut self, record: R, change: Option<Version<'_>>) {
        let template = change.map(|version| version.template.clone());
        self.changes.push(PendingChange { record, template });
        if let Some(version) = change.filter(|version| !version.curves.is_empty()) {
            self.curves.extend_from_slice(version.curves);
        }
    }

    /// Each record, and its new version unless it was removed. They are in order of key.
    #[inline]
    pub fn changes(&self) -> impl Iterator<Item = (R, Option<Version<'_>>)> {
        let mut curves_left = &self.curves[..];
        self.changes.iter().map(move |change| {
            let version = change.template.as_ref().map(|template| {
                let (curves, rest) = curves_left.split_at(template.floats().len());
                curves_left = rest;
                Version { template, curves }
            });
            (change.record, version)
        })
    }

    /// About the bytes that it holds.
    pub fn size(&self) -> usize {
        let templates = self.changes.iter().flat_map(|change| &change.template);
        size_of_val(&self.changes[..]) + templates.map(|template| template.size()).sum::<usize>()
    }
}
