//! Buffers for pages' values, reused so that steady churn allocates nothing.
//!
//! Where entities are spawned and despawned all the time, new pages grow at the end of a column
//! while old ones shrink and vanish. The pool passes the old pages' buffers to the new. It keeps a
//! few empty buffers of each *size class*, which is a power of two from 1 to a whole run. A page
//! moves to another buffer when it outgrows its own, or fills less than a quarter of it. That
//! margin keeps a page whose size wavers from moving in every tick.

use super::mask::RUN;

/// Capacities double, from 1 to a whole run.
const CLASSES: usize = RUN.ilog2() as usize + 1;
/// The most spare buffers kept of each capacity.
const MOST_SPARE: usize = 64;

pub struct Pool<T>([Vec<Vec<T>>; CLASSES]);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T> Pool<T> {
    /// Moves `items` to another buffer if theirs is too small for `count`, or far too large.
    #[inline]
    pub fn fit(&mut self, items: &mut Vec<T>, count: usize) {
        if size_of::<T>() > 0 && (count > items.capacity() || count * 4 < items.capacity()) {
            self.rehouse(items, count);
        }
    }

    /// Makes room for one more, unless that is more than a page holds.
    #[cold]
    pub fn enlarge(&mut self, items: &mut Vec<T>) {
        self.fit(items, RUN.min(items.len() + 1));
    }

    #[cold]
    fn rehouse(&mut self, items: &mut Vec<T>, count: usize) {
        let mut buffer = match count {
            0 => Vec::new(),
            _ => {
                let class = class(count);
                self.0[class].pop().unwrap_or_else(|| Vec::with_capacity(1 << class))
            }
        };
        debug_assert!(buffer.is_empty(), "spare buffers hold no values");
        buffer.append(items);
        let old = std::mem::replace(items, buffer);
        if let Some(spare) = self.0.get_mut(class(old.capacity()))
            && old.capacity() > 0
            && spare.len() < MOST_SPARE
        {
            spare.push(old);
        }
    }
}

/// The size class of the smallest buffer that holds so many.
fn class(count: usize) -> usize {
    count.next_power_of_two().ilog2() as usize
}
