//! Keeping events for a client that may not have heard them, to send again when it is back.
//!
//! A state can be caught up with, but an event that was missed is gone. So each tick's events are kept
//! here, as the message that carries them. A client's hello says how far it has heard, and it is sent the
//! rest. State sync has a log for each client, which its acknowledgements trim. Input sync has one for
//! all, which is trimmed by age. Either way a log is bounded, and the oldest events make way.

use std::collections::VecDeque;

use tickwright_core::netcode::PackedEvent;

use crate::protocol::ToClient;
use crate::server::endpoint::Endpoint;
use crate::{Peer, limits};

/// The latest messages of events, of one epoch.
#[derive(Default)]
pub struct EventLog {
    /// In order of tick.
    entries: VecDeque<Entry>,
    /// The sums over the entries.
    bytes: usize,
    event_count: usize,
    /// The events before this tick have been dropped for want of room.
    overflowed_before: u64,
}

struct Entry {
    tick: u64,
    /// On the server's clock.
    added_at: f64,
    event_count: usize,
    message: Vec<u8>,
}

impl EventLog {
    /// Keeps a tick's events, and gives their message.
    pub fn add(&mut self, tick: u64, events: Vec<PackedEvent>, now: f64) -> &[u8] {
        let event_count = events.len();
        let message = ToClient::Events { tick, events }.encode();
        self.bytes += message.len();
        self.event_count += event_count;
        // The new entry is counted, and not yet in the list, so it is kept however large it is.
        while self.is_over_its_limits()
            && let Some(oldest) = self.entries.front()
        {
            self.overflowed_before = oldest.tick + 1;
            self.forget_before(self.overflowed_before);
        }
        self.entries.push_back(Entry { tick, added_at: now, event_count, message });
        &self.entries[self.entries.len() - 1].message
    }

    fn is_over_its_limits(&self) -> bool {
        self.bytes > limits::MISSED_EVENT_BYTES || self.event_count > limits::MISSED_EVENTS
    }

    /// Sends a peer the events from a tick on, and gives how many messages that took.
    pub fn resend(&self, endpoint: &mut Endpoint, peer: Peer, first_tick: u64) -> u64 {
        if first_tick < self.overflowed_before {
            tracing::warn!("peer {} has missed more events than are kept for it", peer.0);
        }
        let mut message_count = 0;
        for entry in self.entries.iter().filter(|entry| entry.tick >= first_tick) {
            endpoint.send(peer, &entry.message);
            message_count += 1;
        }
        message_count
    }

    pub fn forget_before(&mut self, tick: u64) {
        self.forget_while(|entry| entry.tick < tick);
    }

    pub fn forget_older_than(&mut self, time: f64) {
        self.forget_while(|entry| entry.added_at < time);
    }

    fn forget_while(&mut self, is_done: impl Fn(&Entry) -> bool) {
        while let Some(entry) = self.entries.pop_front_if(|entry| is_done(entry)) {
            self.bytes -= entry.message.len();
            self.event_count -= entry.event_count;
        }
    }
}
