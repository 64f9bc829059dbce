//! The open list of a search: nodes, to be taken in order of cost.
//!
//! On cheap ground nearly every new cost is just above the last one taken. Those go into a ring with a
//! bucket for each cost, as in Dial's algorithm, where adding and taking are a few instructions. The rest
//! go into a heap. A bucket gives its latest node first, which leads A* straight on among equal ways.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::Node;

const BUCKETS: usize = 4096;
const WORDS: usize = BUCKETS / 64;
const END: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Queued {
    pub cost: u32,
    pub node: Node,
}

#[derive(Clone, Copy)]
struct Link {
    node: Node,
    next: u32,
}

pub struct Queue {
    /// The ring has only costs from this one up to [`BUCKETS`] more.
    base: u32,
    in_ring: usize,
    /// A bit for each bucket that is not empty.
    occupied: [u64; WORDS],
    /// The first link of each bucket that is not empty.
    heads: Box<[u32; BUCKETS]>,
    links: Vec<Link>,
    /// The first of the links that are not in use.
    free: u32,
    heap: BinaryHeap<Reverse<Queued>>,
}

impl Default for Queue {
    fn default() -> Self {
        Self {
            base: 0,
            in_ring: 0,
            occupied: [0; WORDS],
            heads: Box::new([0; BUCKETS]),
            links: Vec::new(),
            free: END,
            heap: BinaryHeap::new(),
        }
    }
}

impl Queue {
    /// Makes it as a new one is, in all that decides an order.
    pub fn clear(&mut self) {
        self.base = 0;
        self.in_ring = 0;
        self.occupied = [0; WORDS];
        self.links.clear();
        self.free = END;
        self.heap.clear();
    }

    #[inline]
    pub fn push(&mut self, cost: u32, node: Node) {
        if cost.checked_sub(self.base).is_none_or(|above| above >= BUCKETS as u32) {
            return self.heap.push(Reverse(Queued { cost, node }));
        }
        let bucket = cost as usize % BUCKETS;
        let bit = 1 << (bucket % 64);
        let is_occupied = self.occupied[bucket / 64] & bit != 0;
        let link = Link { node, next: if is_occupied { self.heads[bucket] } else { END } };
        self.heads[bucket] = self.store(link);
        self.occupied[bucket / 64] |= bit;
        self.in_ring += 1;
    }

    /// Takes a cheapest node, if it costs less than `limit`.
    #[inline]
    pub fn pop_below(&mut self, limit: u32) -> Option<Queued> {
        let least_in_ring = self.least_in_ring().filter(|cost| *cost < limit);
        if let Some(&Reverse(top)) = self.heap.peek()
            && top.cost < least_in_ring.unwrap_or(limit)
        {
            self.heap.pop();
            if self.in_ring == 0 || top.cost > self.base {
                self.base = top.cost;
            }
            return Some(top);
        }
        let cost = least_in_ring?;
        let bucket = cost as usize % BUCKETS;
        let head = self.heads[bucket];
        let Link { node, next } = self.links[head as usize];
        self.heads[bucket] = next;
        self.occupied[bucket / 64] &= !(u64::from(next == END) << (bucket % 64));
        self.links[head as usize].next = self.free;
        self.free = head;
        self.in_ring -= 1;
        self.base = cost;
        Some(Queued { cost, node })
    }

    #[inline]
    fn store(&mut self, link: Link) -> u32 {
        let index = self.free;
        let Some(unused) = self.links.get_mut(index as usize) else {
            self.links.push(link);
            return self.links.len() as u32 - 1;
        };
        self.free = std::mem::replace(unused, link).next;
        index
    }

    #[inline]
    fn least_in_ring(&self) -> Option<u32> {
        if self.in_ring == 0 {
            return None;
        }
        let first = self.base as usize % BUCKETS;
        let mut word = first / 64;
        // The bits below the first are the very highest costs, and come round again last.
        let mut bits = self.occupied[word] & (u64::MAX << (first % 64));
        while bits == 0 {
            word = (word + 1) % WORDS;
            bits = self.occupied[word];
        }
        let bucket = word * 64 + bits.trailing_zeros() as usize;
        Some(self.base + ((bucket + BUCKETS - first) % BUCKETS) as u32)
    }
}
