//! What the clients are told that the server waits for.
//!
//! While a crowd joins, that changes with each arrival, and has a list of all who are loading. Told to
//! everyone each time, it would cost the cube of the crowd. So news of another kind of wait goes at once,
//! and news of the same kind less often the more clients there are.

use std::mem::discriminant;

use crate::Waiting;
use crate::protocol::ToClient;

/// The time between two versions of one kind, for each client.
const SECONDS_PER_CLIENT: f64 = 0.001;

#[derive(Default)]
pub struct WaitStatus {
    waiting: Option<Waiting>,
    changes: u64,
    /// On the server's clock.
    changed_at: f64,
}

impl WaitStatus {
    pub fn update(&mut self, waiting: Option<Waiting>, client_count: usize, now: f64) {
        let kind = |waiting: &Option<Waiting>| waiting.as_ref().map(discriminant);
        let is_too_soon = kind(&waiting) == kind(&self.waiting)
            && now - self.changed_at < SECONDS_PER_CLIENT * client_count as f64;
        if !is_too_soon && waiting != self.waiting {
            *self = Self { waiting, changes: self.changes + 1, changed_at: now };
        }
    }

    /// A number that is another whenever the news is. There is none while the server waits for nothing.
    pub fn version(&self) -> Option<u64> {
        self.waiting.is_some().then_some(self.changes)
    }

    pub fn message(&self) -> Vec<u8> {
        ToClient::Waiting(self.waiting.clone()).encode()
    }
}
