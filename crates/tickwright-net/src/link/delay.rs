//! Holding back all that a link is given to send, as for a spectator who is shown the match late.
//!
//! Messages wait here in order, reliable and unreliable alike, and go into the link when their time is
//! up. Acknowledgements and keep-alives are not delayed, so the link measures the real path and does not
//! time out.

use std::collections::VecDeque;

use tickwright_core::math;

pub enum Held {
    Reliable(Vec<u8>),
    Unreliable(Vec<u8>),
}

struct Waiting {
    due_at: f64,
    held: Held,
}

pub struct Delay {
    seconds: f64,
    /// What has been given since the link was last flushed, which is when the time is next known.
    fresh: Vec<Held>,
    waiting: VecDeque<Waiting>,
    reliable_count: usize,
    /// The bytes that would still be waiting for the pace had they not been held. Whoever paces itself by
    /// the link's backlog then gives it no more than it will be able to send.
    backlog_bytes: f64,
    bytes_per_second: f64,
    flushed_at: f64,
}

impl Delay {
    pub fn new(seconds: f64, bytes_per_second: f64, now: f64) -> Self {
        Self {
            seconds,
            fresh: Vec::new(),
            waiting: VecDeque::new(),
            reliable_count: 0,
            backlog_bytes: 0.0,
            bytes_per_second,
            flushed_at: now,
        }
    }

    pub fn hold(&mut self, held: Held) {
        if let Held::Reliable(message) = &held {
            self.reliable_count += 1;
            self.backlog_bytes += message.len() as f64;
        }
        self.fresh.push(held);
    }

    pub fn backlog(&self) -> usize {
        self.backlog_bytes as usize
    }

    pub fn has_reliable(&self) -> bool {
        self.reliable_count > 0
    }

    /// The next message that has waited for long enough.
    pub fn release(&mut self, now: f64) -> Option<Held> {
        let sendable_bytes = (now - self.flushed_at) * self.bytes_per_second;
        self.backlog_bytes = math::max(self.backlog_bytes - sendable_bytes, 0.0);
        self.flushed_at = now;

        let due_at = now + self.seconds;
        self.waiting.extend(self.fresh.drain(..).map(|held| Waiting { due_at, held }));

        let next = self.waiting.pop_front_if(|next| next.due_at <= now)?;
        if let Held::Reliable(_) = next.held {
            self.reliable_count -= 1;
        }
        Some(next.held)
    }
}
