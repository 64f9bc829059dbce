//! A bad connection, on purpose.
//!
//! [`Conditions`] say how bad. A [`DelayLine`] applies them to one direction of a connection: as each datagram
//! is put in, it draws whether that is lost or duplicated and when each copy arrives, and it gives them out
//! in order of arrival. A bottleneck comes before all of that, as a queue that is emptied at a steady rate.
//! The draws come from the caller's generator, so one seed gives one run of faults.

use std::collections::BTreeMap;

use tickwright_core::{Random, math};

/// What happens to each datagram, in either direction. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Conditions {
    delay: f64,
    jitter: f64,
    loss: f64,
    duplication: f64,
    reordering: f64,
    bottleneck: Option<Bottleneck>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Bottleneck {
    bytes_per_second: f64,
    queue_seconds: f64,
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

    /// Only so many bytes get through in a second, each way. The rest queue up, and a datagram that would
    /// wait for more than `queue_seconds` is lost.
    pub fn bottleneck(self, bytes_per_second: u32, queue_seconds: f64) -> Self {
        let bytes_per_second = bytes_per_second.max(1).into();
        Self { bottleneck: Some(Bottleneck { bytes_per_second, queue_seconds }), ..self }
    }
}

/// For a simulated hub.
impl Conditions {
    /// These, and then some others.
    pub(crate) fn then(self, next: Self) -> Self {
        let either = |one: f64, other: f64| 1.0 - (1.0 - one) * (1.0 - other);
        Self {
            delay: self.delay + next.delay,
            jitter: self.jitter + next.jitter,
            loss: either(self.loss, next.loss),
            duplication: either(self.duplication, next.duplication),
            reordering: either(self.reordering, next.reordering),
            bottleneck: None,
        }
    }

    /// How long a message takes on a stream that sends again whatever is lost, each time after twice the wait.
    pub(crate) fn stream_delay(&self, random: &mut Random) -> f64 {
        const FIRST_RESEND_SECONDS: f64 = 0.2;
        const LONGEST_SECONDS: f64 = 60.0;
        let mut seconds = self.delay + self.jitter * random.float();
        let mut wait_seconds = FIRST_RESEND_SECONDS + 2.0 * self.delay;
        while seconds < LONGEST_SECONDS && random.float() < self.loss {
            seconds += wait_seconds;
            wait_seconds *= 2.0;
        }
        seconds
    }
}

/// One direction of one connection's bottleneck.
#[derive(Default)]
pub struct BottleneckQueue {
    /// When all that is in its queue will have got through.
    empty_at: f64,
}

impl BottleneckQueue {
    /// How long a datagram that comes `now` would wait for its turn.
    pub fn wait_seconds(&self, now: f64) -> f64 {
        math::max(self.empty_at - now, 0.0)
    }

    /// When a datagram that comes `now` will have got through, unless there is no room for it.
    pub fn pass(&mut self, now: f64, bytes: usize, conditions: &Conditions) -> Option<f64> {
        let Some(bottleneck) = conditions.bottleneck else { return Some(now) };
        let wait_seconds = self.wait_seconds(now);
        if wait_seconds > bottleneck.queue_seconds {
            return None;
        }
        self.empty_at = now + wait_seconds + bytes as f64 / bottleneck.bytes_per_second;
        Some(self.empty_at)
    }
}

/// Datagrams on their way.
pub struct DelayLine<T> {
    queue: BTreeMap<Arrival, T>,
    copies_sent: u64,
}

/// Datagrams that arrive in the same microsecond do so in order of sending.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    microseconds: u64,
    sequence: u64,
}

impl<T> Default for DelayLine<T> {
    fn default() -> Self {
        Self { queue: BTreeMap::new(), copies_sent: 0 }
    }
}

fn microseconds(seconds: f64) -> u64 {
    (seconds * 1e6).round() as u64
}

impl<T: Clone> DelayLine<T> {
    /// More datagrams than this are lost, as they are when a socket's buffer is full.
    const CAPACITY: usize = 1 << 15;

    pub fn put(&mut self, now: f64, datagram: T, conditions: &Conditions, random: &mut Random) {
        const HELD_UP_SECONDS: f64 = 0.25;
        if random.float() < conditions.loss {
            return;
        }
        let copies = if random.float() < conditions.duplication { 2 } else { 1 };
        let room = Self::CAPACITY - self.queue.len();
        for copy in std::iter::repeat_n(datagram, room.min(copies)) {
            let mut spread_seconds = conditions.jitter;
            if random.float() < conditions.reordering {
                spread_seconds += HELD_UP_SECONDS;
            }
            let due_at = now + conditions.delay + spread_seconds * random.float();
            self.copies_sent += 1;
            let arrival =
                Arrival { microseconds: microseconds(due_at), sequence: self.copies_sent };
            self.queue.insert(arrival, copy);
        }
    }

    /// The next datagram that has arrived by now.
    pub fn take(&mut self, now: f64) -> Option<T> {
        let first = self.queue.first_entry()?;
        if first.key().microseconds > microseconds(now) {
            return None;
        }
        Some(first.remove())
    }
}
