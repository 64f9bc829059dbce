//! A bad connection, on purpose.

use std::collections::BTreeMap;

use tickwright_core::Random;

/// What happens to each datagram, in either direction. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Conditions {
    delay: f64,
    jitter: f64,
    loss: f64,
    duplication: f64,
    reordering: f64,
}

impl Conditions {
    /// Every datagram arrives, at once.
    pub fn new() -> Self {
        Self::default()
    }

    /// None does.
    pub fn partition() -> Self {
        Self::new().loss(1.0)
    }

    /// Each takes so many seconds, so a round trip takes twice that.
    pub fn delay(self, seconds: f64) -> Self {
        Self { delay: seconds, ..self }
    }

    /// Each takes up to so many seconds more.
    pub fn jitter(self, seconds: f64) -> Self {
        Self { jitter: seconds, ..self }
    }

    /// This share of them, from 0 to 1, is lost.
    pub fn loss(self, share: f64) -> Self {
        Self { loss: share, ..self }
    }

    /// This share arrives twice.
    pub fn duplication(self, share: f64) -> Self {
        Self { duplication: share, ..self }
    }

    /// This share is held up by as much as a quarter of a second, and so is overtaken.
    pub fn reordering(self, share: f64) -> Self {
        Self { reordering: share, ..self }
    }
}

/// Datagrams on their way.
pub struct Wire<T> {
    /// By the microsecond in which each arrives, and then in order of sending.
    queue: BTreeMap<(u64, u64), T>,
    sent: u64,
}

impl<T> Default for Wire<T> {
    fn default() -> Self {
        Self { queue: BTreeMap::new(), sent: 0 }
    }
}

fn microseconds(seconds: f64) -> u64 {
    (seconds * 1e6).round() as u64
}

impl<T: Clone> Wire<T> {
    /// More are lost, as they are when a socket's buffer is full.
    const MOST: usize = 1 << 15;

    pub fn put(&mut self, now: f64, datagram: T, conditions: &Conditions, random: &mut Random) {
        const HELD_UP_SECONDS: f64 = 0.25;
        let Conditions { delay, jitter, loss, duplication, reordering } = *conditions;
        let copies =
            if random.float() < loss { 0 } else { 1 + usize::from(random.float() < duplication) };
        for datagram in std::iter::repeat_n(datagram, copies.min(Self::MOST - self.queue.len())) {
            let spread = jitter + if random.float() < reordering { HELD_UP_SECONDS } else { 0.0 };
            self.sent += 1;
            self.queue
                .insert((microseconds(now + delay + spread * random.float()), self.sent), datagram);
        }
    }

    pub fn take(&mut self, now: f64) -> Option<T> {
        Some(self.queue.first_entry().filter(|first| first.key().0 <= microseconds(now))?.remove())
    }
}
