//! Holding back all that a link is given to send, as for a spectator who is shown the match late.

use std::collections::VecDeque;

use tickwright_core::math;

pub enum Held {
    Message(Vec<u8>),
    Note(Vec<u8>),
}

pub struct Delay {
    seconds: f64,
    /// What has been given since the link was last flushed, which is when the time is next known.
    fresh: Vec<Held>,
    /// Each with the time at which it may go.
    waiting: VecDeque<(f64, Held)>,
    messages: usize,
    /// The bytes that would still wait had they not been held, at so many in a second. Whoever paces
    /// itself by the link's backlog then gives it no more than it will be able to send.
    backlog: f64,
    pace: f64,
    flushed_at: f64,
}

impl Delay {
    pub fn new(seconds: f64, pace: f64, now: f64) -> Self {
        let (fresh, waiting) = Default::default();
        Self { seconds, fresh, waiting, messages: 0, backlog: 0.0, pace, flushed_at: now }
    }

    pub fn hold(&mut self, held: Held) {
        if let Held::Message(message) = &held {
            self.messages += 1;
            self.backlog += message.len() as f64;
        }
        self.fresh.push(held);
    }

    pub fn backlog(&self) -> usize {
        self.backlog as usize
    }

    pub fn has_messages(&self) -> bool {
        self.messages > 0
    }

    /// The next thing that has waited for long enough.
    pub fn release(&mut self, now: f64) -> Option<Held> {
        self.backlog = math::max(self.backlog - (now - self.flushed_at) * self.pace, 0.0);
        self.flushed_at = now;
        self.waiting.extend(self.fresh.drain(..).map(|held| (now + self.seconds, held)));
        let (_, held) = self.waiting.pop_front_if(|(due, _)| *due <= now)?;
        if let Held::Message(_) = held {
            self.messages -= 1;
        }
        Some(held)
    }
}
