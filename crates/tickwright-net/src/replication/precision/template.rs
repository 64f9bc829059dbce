//! A record with holes where its rounded floats go.
//!
//! The holes are zero, so the template stays the same while only those floats change. A record with no
//! rounded floats is just its template.

use std::ops::Range;
use std::sync::Arc;

use prefetch_index::prefetch_index;
use tickwright_core::__replication::{Layout, RoundedFloat};

use super::curve::{Curve, Quantiser, rotation_at};

#[derive(Default)]
pub struct Template {
    bytes: Vec<u8>,
    /// In order. They follow from the bytes.
    floats: Vec<RoundedFloat>,
}

impl Template {
    /// From a record, whose bytes may be anything.
    pub fn new(record: Vec<u8>, layout: &Layout) -> Self {
        let mut template = Self { bytes: record, floats: Vec::new() };
        template.make_holes(layout);
        template
    }

    /// The same, in the memory that it has.
    pub fn set(&mut self, record: &[u8], layout: &Layout) {
        self.bytes.clear();
        self.bytes.reserve_exact(record.len());
        self.bytes.extend_from_slice(record);
        self.make_holes(layout);
    }

    fn make_holes(&mut self, layout: &Layout) {
        if layout.precisions().is_empty() {
            return;
        }
        layout.find_rounded(&self.bytes, &mut self.floats);
        for float in &self.floats {
            self.bytes[hole(float)].fill(0);
        }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Starts bringing its first two cache lines of bytes into the cache.
    #[inline]
    pub fn prefetch_bytes(&self) {
        prefetch_index(&self.bytes, 0);
        prefetch_index(&self.bytes, self.bytes.len().min(64));
    }

    #[inline]
    pub fn floats(&self) -> &[RoundedFloat] {
        &self.floats
    }

    /// About the bytes that it takes to keep its rounded floats.
    pub fn rounded_bytes(&self) -> usize {
        self.floats.len() * (size_of::<RoundedFloat>() + size_of::<Curve>())
    }

    /// About the bytes that it holds, with a curve for each hole.
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.bytes.len() + self.rounded_bytes()
    }

    #[inline]
    pub fn is_same(one: &Arc<Self>, other: &Arc<Self>) -> bool {
        Arc::ptr_eq(one, other) || one.bytes == other.bytes
    }

    /// Whether a record differs from it only in the holes.
    pub fn fits(&self, record: &[u8]) -> bool {
        if record.len() != self.bytes.len() {
            return false;
        }
        let mut start = 0;
        for hole in self.floats.iter().map(hole) {
            if start < hole.start && record[start..hole.start] != self.bytes[start..hole.start] {
                return false;
            }
            start = hole.end;
        }
        record[start..] == self.bytes[start..]
    }

    /// Replaces `record` by what a client shows at a tick, which has a curve for each hole.
    pub fn fill(&self, curves: &[Curve], layout: &Layout, tick: u64, record: &mut Vec<u8>) {
        record.clone_from(&self.bytes);
        let mut put = |float: &RoundedFloat, bits: u64| {
            let hole = &mut record[hole(float)];
            let width = hole.len();
            hole.copy_from_slice(&bits.to_le_bytes()[..width]);
        };
        let mut index = 0;
        while let Some(float) = self.floats.get(index) {
            let quantiser = Quantiser::new(float, layout);
            if float.begins_rotation
                && let Some(rotation) = curves[index..].first_chunk()
            {
                for bits in rotation_at(rotation, quantiser, tick as u32) {
                    put(&self.floats[index], bits);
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
