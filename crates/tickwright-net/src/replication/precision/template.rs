//! A record with holes where its rounded floats go.
//!
//! The holes are zero, so the template stays the same while only those floats change. A record with no
//! rounded floats is just its template.
//!
//! Each end holds a template many times over: in the baselines and the updates in flight, and on a server for
//! each client. One with no holes is a plain [`Record`], which is copied if it is short. Any other is shared.

use std::ops::Range;
use std::sync::Arc;

use prefetch_index::prefetch_index;
use tickwright_core::__replication::{Layout, Record, RoundedFloat};

use super::curve::{Curve, Quantiser, rotation_at};

/// Two are equal if their bytes are.
#[derive(Clone, PartialEq)]
pub struct Template(Storage);

/// Which it is follows from the bytes.
#[derive(Clone, PartialEq)]
enum Storage {
    Plain(Record),
    /// It has a part that can have holes.
    Holed(Arc<Holed>),
}

#[derive(Clone, Default)]
struct Holed {
    bytes: Vec<u8>,
    /// In order. They follow from the bytes.
    floats: Vec<RoundedFloat>,
}

impl PartialEq for Holed {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.bytes == other.bytes
    }
}

impl Holed {
    fn set(&mut self, record: &[u8], layout: &Layout) {
        self.bytes.clear();
        self.bytes.reserve_exact(record.len());
        self.bytes.extend_from_slice(record);
        layout.find_rounded(&self.bytes, &mut self.floats);
        for float in &self.floats {
            self.bytes[hole(float)].fill(0);
        }
    }
}

impl Default for Template {
    fn default() -> Self {
        Self(Storage::Plain(Record::default()))
    }
}

impl Template {
    /// From a record, whose bytes may be anything.
    #[inline]
    pub fn new(record: &[u8], layout: &Layout) -> Self {
        if !layout.may_round(record) {
            return Self(Storage::Plain(record.into()));
        }
        let mut holed = Holed::default();
        holed.set(record, layout);
        Self(Storage::Holed(Arc::new(holed)))
    }

    /// The same, in the memory that it has if that will do.
    pub fn set(&mut self, record: &[u8], layout: &Layout) {
        let may_round = layout.may_round(record);
        match &mut self.0 {
            Storage::Plain(plain) if !may_round => plain.set(record),
            Storage::Holed(holed) if may_round => Arc::make_mut(holed).set(record, layout),
            _ => *self = Self::new(record, layout),
        }
    }

    /// Whether it shares memory with its copies.
    #[inline]
    pub fn is_shared(&self) -> bool {
        self.plain().is_none_or(|record| Record::is_long(record))
    }

    /// How many copies of a shared one there are.
    #[inline]
    pub fn holder_count(&self) -> Option<usize> {
        match &self.0 {
            Storage::Plain(record) => record.holder_count(),
            Storage::Holed(holed) => Some(Arc::strong_count(holed)),
        }
    }

    /// The record that it is, unless it may have holes.
    #[inline]
    pub fn plain(&self) -> Option<&Record> {
        match &self.0 {
            Storage::Plain(record) => Some(record),
            Storage::Holed(_) => None,
        }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match &self.0 {
            Storage::Plain(record) => record,
            Storage::Holed(holed) => &holed.bytes,
        }
    }

    /// Starts bringing its first two cache lines of bytes into the cache.
    #[inline]
    pub fn prefetch_bytes(&self) {
        let bytes = self.bytes();
        prefetch_index(bytes, 0);
        prefetch_index(bytes, bytes.len().min(64));
    }

    #[inline]
    pub fn floats(&self) -> &[RoundedFloat] {
        match &self.0 {
            Storage::Plain(_) => &[],
            Storage::Holed(holed) => &holed.floats,
        }
    }

    /// About the bytes that it takes to keep its rounded floats.
    #[inline]
    pub fn rounded_bytes(&self) -> usize {
        self.floats().len() * (size_of::<RoundedFloat>() + size_of::<Curve>())
    }

    /// About the bytes that it holds outside itself, with a curve for each hole.
    #[inline]
    pub fn size(&self) -> usize {
        match &self.0 {
            Storage::Plain(record) if Record::is_long(record) => record.len(),
            Storage::Plain(_) => 0,
            Storage::Holed(holed) => size_of::<Holed>() + holed.bytes.len() + self.rounded_bytes(),
        }
    }

    /// Whether a record differs from it only in the holes.
    pub fn fits(&self, record: &[u8]) -> bool {
        let bytes = self.bytes();
        if record.len() != bytes.len() {
            return false;
        }
        let mut start = 0;
        for hole in self.floats().iter().map(hole) {
            if start < hole.start && record[start..hole.start] != bytes[start..hole.start] {
                return false;
            }
            start = hole.end;
        }
        record[start..] == bytes[start..]
    }

    /// Replaces `record` by what a client shows at a tick, which has a curve for each hole.
    pub fn fill(&self, curves: &[Curve], layout: &Layout, tick: u64, record: &mut Vec<u8>) {
        self.bytes().clone_into(record);
        let floats = self.floats();
        let mut put = |float: &RoundedFloat, bits: u64| {
            let hole = &mut record[hole(float)];
            let width = hole.len();
            hole.copy_from_slice(&bits.to_le_bytes()[..width]);
        };
        let mut index = 0;
        while let Some(float) = floats.get(index) {
            let quantiser = Quantiser::new(float, layout);
            if float.begins_rotation
                && let Some(rotation) = curves[index..].first_chunk()
            {
                for bits in rotation_at(rotation, quantiser, tick as u32) {
                    put(&floats[index], bits);
                    index += 1;
                }
            } else {
                put(float, curves[index].bits_at(tick as u32, quantiser));
                index += 1;
            }
        }
    }
}

#[inline]
fn hole(float: &RoundedFloat) -> Range<usize> {
    let start = float.offset as usize;
    start..start + if float.is_f64 { 8 } else { 4 }
}

/// A float's bits in a record.
#[inline]
pub fn bits_in(record: &[u8], float: &RoundedFloat) -> u64 {
    let rest = &record[float.offset as usize..];
    let bits = if float.is_f64 {
        rest.first_chunk().map(|bytes| u64::from_le_bytes(*bytes))
    } else {
        rest.first_chunk().map(|bytes| u32::from_le_bytes(*bytes).into())
    };
    bits.unwrap_or(0)
}

/// Finds, for each float of one template in turn, what goes with the same float in an earlier one.
pub struct Counterparts<'a, T> {
    floats: &'a [RoundedFloat],
    items: &'a [T],
    next: usize,
}

impl<'a, T> Counterparts<'a, T> {
    /// There is an item for each float.
    pub fn new(floats: &'a [RoundedFloat], items: &'a [T]) -> Self {
        debug_assert_eq!(floats.len(), items.len());
        Self { floats, items, next: 0 }
    }

    #[inline]
    pub fn find(&mut self, float: &RoundedFloat) -> Option<&'a T> {
        let order = |float: &RoundedFloat| (float.place, float.ordinal);
        while order(self.floats.get(self.next)?) < order(float) {
            self.next += 1;
        }
        let old = &self.floats[self.next];
        // An enum that is now another variant has other floats in the same position.
        let is_same = order(old) == order(float)
            && old.subject == float.subject
            && old.is_f64 == float.is_f64;
        is_same.then(|| &self.items[self.next])
    }
}
